"""The test of the assumption that the rows with an outcome are typical of all the rows."""

from collections.abc import Iterator, Sequence
from typing import Literal

from rankcut.assumptions.declarations import AssumptionTest, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import Notice
from rankcut.sections.stability.records import UnlabelledCheck
from rankcut.sections.stability.wording import flag_rates_in_words
from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.stats.two_rates import difference_ends
from rankcut.tally.volumes import LABELLED, Volume
from rankcut.text.messages import say

SLIGHT = 0.1  # of the labelled rows' share that is flagged, or that is passed if that is smaller
REASONS: tuple[Literal["no_outcome", "immature", "excluded"], ...] = ("no_outcome", "immature", "excluded")
METHOD = MethodDeclaration(
    name="Are the labelled rows typical?",
    formula="Each rule's share flagged among rows with no outcome, less that among labelled rows, with Newcombe's "
    "interval widened for the number of comparisons. A clear gap of a tenth of the labelled share contradicts it.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890.",
    limits="It can never confirm the assumption: rows that are flagged equally often may differ in their outcomes.",
)


def check_unlabelled(whole: Volume, config: Config, cites: Citations) -> list[UnlabelledCheck]:
    unlabelled = {reason: whole.pooled([reason]) for reason in REASONS if whole.rows(reason)}
    if not (unlabelled and whole.rules):
        return []
    labelled, checks = whole.pooled(LABELLED), []
    z = critical_value(LEVEL / (len(unlabelled) * len(whole.rules)))
    for rule in (rule for rule in config.rules if rule.name in whole.rules):
        base = labelled.flag_rate(rule.name)
        for reason, rows in unlabelled.items():
            rate = rows.flag_rate(rule.name)
            low, high = map(float, difference_ends(rate, base, z))
            is_slight = abs(rate[0] - base[0]) < SLIGHT * min(base[0], 1 - base[0])
            checks.append(
                UnlabelledCheck(
                    assumptions=cite(cites.of_rule(rule), cites.variance),
                    rule=rule.name,
                    reason=reason,
                    rows=rows.rows,
                    share=rate[0],
                    labelled_share=base[0],
                    interval=(low, high),
                    verdict="could_be_noise" if low <= 0 <= high else "differs_slightly" if is_slight else "differs",
                )
            )
    return checks


def _most_telling(checks: Sequence[UnlabelledCheck]) -> UnlabelledCheck:
    gravity = {"could_be_noise": 0, "differs_slightly": 1, "differs": 2}
    return max(checks, key=lambda check: (gravity[check.verdict], abs(check.share - check.labelled_share)))


def evidence(checks: Sequence[UnlabelledCheck]) -> AssumptionTest:
    if not checks:
        return AssumptionTest(
            "declared", say("It is not tested: that needs a rule, and the other rows in the labels' source.")
        )
    check = _most_telling(checks)
    rates = flag_rates_in_words(check)
    if check.verdict == "differs":
        return AssumptionTest(
            "contradicted",
            say("Costs, error rates and ranking hold only for {cases} like the labelled ones: {rates}.", rates=rates),
        )
    if check.verdict == "differs_slightly":
        return AssumptionTest("declared", say("{rates}. The difference is slight, but more than noise.", rates=rates))
    rates += say(", the widest gap") if len(checks) > 1 else ""
    return AssumptionTest(
        "declared", say("{rates}. That could be noise, but their outcomes may still differ.", rates=rates)
    )


def notices(checks: Sequence[UnlabelledCheck]) -> Iterator[Notice]:
    if any(check.verdict != "could_be_noise" for check in checks):
        message = evidence(checks).evidence
        yield Notice(code="unlabelled_rows_differ", section="stability", message=message, warning=True)
