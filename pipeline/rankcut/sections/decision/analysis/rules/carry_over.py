"""A test of the assumption that sensitivity and specificity carry over: did they hold from period to period?"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from rankcut.assumptions.declarations import AssumptionTest, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Status
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.slices import SliceFlags
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.stats.intervals import LEVEL, Z, wilson_ends
from rankcut.stats.tolerance import at_most
from rankcut.tally.sorting import Floats
from rankcut.text.spelling import apart, counted, fixed, percent, quoted, stated

Rate = Literal["sensitivity", "specificity"]
RATES: tuple[Rate, ...] = ("sensitivity", "specificity")

CARRY_OVER_TEST = MethodDeclaration(
    name="Whether the rates held across periods",
    formula="Each rate of each rule is compared between every two periods, and between the periods before and after "
    "every date, with Newcombe's interval for a difference. It is contradicted when a change is material and its "
    "interval excludes 0 after Bonferroni's correction for all these comparisons. It is checked when every period has "
    "the rate and every 95% interval excludes a material change. Otherwise it stays declared.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890.",
    limits="Periods are treated as independent. Rates that held in the past may still not hold in a new scenario.",
)


@dataclass(frozen=True)
class _Spans:
    """Runs of consecutive periods, each from `starts` up to but not including `stops`."""

    starts: np.ndarray
    stops: np.ndarray

    def pooled(self, rate: Floats, size: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """Each run's rate, and the number of independent cases that it is worth."""
        index = np.arange(len(rate))
        inside = (self.starts[:, None] <= index) & (index < self.stops[:, None])
        total = inside @ weight
        return (inside @ (weight * rate) / total).clip(0, 1), total**2 / (inside @ (weight**2 / size))

    def name(self, index: int, periods: list[str]) -> str:
        first, last = periods[self.starts[index]], periods[self.stops[index] - 1]
        return first if first == last else f"{first} to {last}"


def _comparisons(periods: int) -> tuple[_Spans, _Spans]:
    earlier, later = np.triu_indices(periods, 1)
    dates = np.arange(1, periods) if periods > 2 else np.arange(0)
    return (
        _Spans(np.append(earlier, 0 * dates), np.append(earlier + 1, dates)),
        _Spans(np.append(later, dates), np.append(later + 1, 0 * dates + periods)),
    )


def _newcombe(before: tuple[Floats, Floats], after: tuple[Floats, Floats], z: float) -> tuple[Floats, Floats]:
    """The interval of a difference of two independent rates, each given as (rate, sample size).

    Each end is the difference ± the root of the summed squares of the distances to the two Wilson ends on that side.
    Newcombe (1998), Statistics in Medicine 17, 873–890, method 10.
    """
    (low_before, high_before), (low_after, high_after) = wilson_ends(*before, z), wilson_ends(*after, z)
    change = after[0] - before[0]
    return (
        change - np.hypot(after[0] - low_after, high_before - before[0]),
        change + np.hypot(high_after - after[0], before[0] - low_before),
    )


def carry_over(
    periods: list[SliceFlags], rules: list[EvaluatedRule], material: float, cites: Citations
) -> list[CarryOver]:
    measured, records = [rule for rule in rules if rule.measured and periods], []
    for rule in measured:
        ids = cite(rule.assumptions, cites.variance, cites.slices[periods[0].header["by"]], cites.material_change)
        for rate in RATES:
            known = {
                period.header["value"]: (*found, period.flags.side(rate == "sensitivity").sums[0])
                for period in periods
                if (found := MeasuredOutcomes(period.flags, rule.name).correct_rate(rate == "sensitivity"))
            }
            untested = CarryOver(
                assumptions=ids, rule=rule.name, rate=rate, status="declared", material_change=material
            )
            tests = len(measured) * len(RATES)
            records.append(_tested(untested, known, len(known) == len(periods), tests))
    return records


def _tested(record: CarryOver, known: dict[str, tuple[float, float, float]], complete: bool, tests: int) -> CarryOver:
    if len(known) < 2:
        return record.model_copy(update={"undefined": {"change": f"Fewer than two periods have a {record.rate}."}})
    columns = np.array(list(known.values())).T
    earlier, later = _comparisons(len(known))
    before, after = earlier.pooled(*columns), later.pooled(*columns)
    change = after[0] - before[0]
    low, high = _newcombe(before, after, Z)
    reach = np.maximum(-low, high)
    status: Status = "checked"
    shown = int(reach.argmax())
    if not complete or at_most(record.material_change, reach.max()):
        low, high = _newcombe(before, after, -NormalDist().inv_cdf(LEVEL / 2 / (tests * len(change))))
        proven = np.maximum(low, -high)  # how much of the change is beyond doubt
        contradicts = (proven > 0) & at_most(record.material_change, abs(change))
        status = "contradicted" if contradicts.any() else "declared"
        shown = int(np.where(contradicts, proven + 2, proven).argmax())
    return record.model_copy(
        update={
            "status": status,
            "earlier": earlier.name(shown, list(known)),
            "later": later.name(shown, list(known)),
            "earlier_rate": float(before[0][shown]),
            "later_rate": float(after[0][shown]),
            "change": float(change[shown]),
            "interval": (float(low[shown]), float(high[shown])),
        }
    )


def carry_over_evidence(tests: list[CarryOver]) -> AssumptionTest:
    """What the tests of all rules, taken together, say about the assumption."""
    material = f"{stated(100 * tests[0].material_change)} points"
    if failed := [test for test in tests if test.status == "contradicted"]:
        worst = max(failed, key=lambda test: abs(test.change or 0))
        others = f" {counted(len(failed) - 1, 'other rate')} moved too." if len(failed) > 1 else ""
        return AssumptionTest("contradicted", _change_in_words(worst) + others)
    if all(test.status == "checked" for test in tests):
        evidence = f"For every measured rule, the intervals exclude a change of {material} between any two periods."
        return AssumptionTest("checked", evidence)
    evidence = f"No change of {material} or more between periods is proven, but the periods cannot rule one out."
    return AssumptionTest("declared", evidence)


def _change_in_words(test: CarryOver) -> str:
    assert test.earlier_rate is not None and test.later_rate is not None and test.interval
    low, high = (fixed(100 * end, apart(100 * end, 0, 1)) for end in test.interval)
    return (
        f"The {test.rate} of {quoted(test.rule)} {'rose' if test.later_rate > test.earlier_rate else 'fell'} from "
        f"{percent(test.earlier_rate)} in {test.earlier} to {percent(test.later_rate)} in {test.later} "
        f"({low} to {high} points, allowing for the number of comparisons)."
    )
