"""The test of the assumption that the rows with an outcome are typical of all the rows."""

from collections.abc import Iterator, Sequence

from rankcut.assumptions.declarations import AssumptionTest, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import Notice
from rankcut.sections.stability.records import UnlabelledCheck
from rankcut.sections.stability.wording import difference_in_words, flag_rates_in_words
from rankcut.tally.volumes import Volume
from rankcut.text.messages import say

METHOD = MethodDeclaration(
    name="Are the labelled rows typical?",
    formula="Each rule's share flagged among rows with no outcome, less that among labelled rows, with Newcombe's "
    "interval widened for the number of comparisons. A clear gap of a tenth of the labelled share contradicts it.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890.",
    limits="It can never confirm the assumption: rows that are flagged equally often may differ in their outcomes.",
)


def check_unlabelled(whole: Volume, config: Config, cites: Citations) -> list[UnlabelledCheck]:
    rules = {rule.name: rule for rule in config.rules}
    return [
        UnlabelledCheck(
            assumptions=cite(cites.of_rule(rules[gap.rule]), cites.variance),
            rule=gap.rule,
            reason=gap.kind,
            rows=gap.rows,
            share=gap.share,
            labelled_share=gap.labelled_share,
            interval=gap.interval,
            verdict=gap.verdict,
        )
        for gap in whole.unlabelled_gaps()
    ]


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
        return AssumptionTest("contradicted", f"{difference_in_words(check)} {rates}")
    if check.verdict == "differs_slightly":
        return AssumptionTest("declared", say("{rates} The difference is slight, but more than noise.", rates=rates))
    if checks[1:]:
        message = "{rates} That is the widest gap, and could be noise, but their outcomes may still differ."
    else:
        message = "{rates} That could be noise, but their outcomes may still differ."
    return AssumptionTest("declared", say(message, rates=rates))


def notices(checks: Sequence[UnlabelledCheck]) -> Iterator[Notice]:
    if any(check.verdict != "could_be_noise" for check in checks):
        check = _most_telling(checks)
        message = difference_in_words(check) if check.verdict == "differs" else evidence(checks).evidence
        yield Notice(code="unlabelled_rows_differ", section="stability", message=message, warning=True)
