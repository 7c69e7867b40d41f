"""A test of the assumption that sensitivity and specificity carry over: did they hold from period to period?"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from rankcut.assumptions.declarations import AssumptionTest, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Status
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.slices import SliceFlags
from rankcut.sections.decision.records.rules import CarryOver
from rankcut.sections.decision.wording import level
from rankcut.stats.intervals import LEVEL
from rankcut.stats.two_rates import difference_ends, ratio_ends
from rankcut.tally.sorting import Floats
from rankcut.text.messages import say, sentences
from rankcut.text.spelling import apart, counted, fixed, percent, quoted, significant, stated

Rate = Literal["sensitivity", "specificity"]
RATES: tuple[Rate, ...] = ("sensitivity", "specificity")
ERROR_RATES = {"sensitivity": "miss rate", "specificity": "false-alarm rate"}
MATERIAL_RATIO = 1.5  # of two periods' miss rates, or of their false-alarm rates
WITHHELD_RATES = "The rates are withheld for privacy."

CARRY_OVER_TEST = MethodDeclaration(
    name="Whether the rates held across periods",
    formula="Each rate of each rule is compared between every two periods, and between the periods before and after "
    "every date: as a difference, with Newcombe's interval, and as the ratio of the miss rates or of the false-alarm "
    "rates, with Donner and Zou's. It is contradicted when, after Bonferroni's correction for all these comparisons, "
    "an interval lies wholly beyond the material change, or wholly outside 2/3 to 3/2 for a ratio. It is checked when "
    "every period has the rate and every 95% interval excludes both. Otherwise it stays declared. A change is dated "
    "where the rates before and after differ by the most standard errors.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890; Donner and Zou (2012), Statistical Methods in "
    "Medical Research 21, 347–359.",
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
        return CarryOver.span(periods[self.starts[index]], periods[self.stops[index] - 1])


def _comparisons(periods: int) -> tuple[_Spans, _Spans]:
    earlier, later = np.triu_indices(periods, 1)
    dates = np.arange(1, periods) if periods > 2 else np.arange(0)
    return (
        _Spans(np.append(earlier, 0 * dates), np.append(earlier + 1, dates)),
        _Spans(np.append(later, dates), np.append(later + 1, 0 * dates + periods)),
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
                if not period.is_tiny
                and (found := MeasuredOutcomes(period.flags, rule.name).correct_rate(rate == "sensitivity"))
            }
            untested = CarryOver(
                assumptions=ids,
                rule=rule.name,
                rate=rate,
                status="declared",
                material_change=material,
                material_ratio=MATERIAL_RATIO,
            )
            tests = len(measured) * len(RATES)
            records.append(_tested(untested, known, len(known) == len(periods), tests))
    return records


@dataclass(frozen=True)
class _Intervals:
    """For every comparison, the intervals of the change in a rate and of the ratio of its error rates."""

    alpha: float
    change: tuple[Floats, Floats]
    ratio: tuple[Floats, Floats]

    @classmethod
    def of(cls, before: tuple[Floats, Floats], after: tuple[Floats, Floats], alpha: float) -> "_Intervals":
        z, errors = -NormalDist().inv_cdf(alpha / 2), [(1 - rate, size) for rate, size in (after, before)]
        return cls(alpha, difference_ends(after, before, z), ratio_ends(errors[0], errors[1], z))

    def at_least(self, material: float) -> Floats:
        """The move that each comparison proves, as a multiple of a material one: above 1, it contradicts."""
        (low, high), (down, up) = self.change, self._log_ratio()
        return np.maximum(np.maximum(low, -high) / material, np.maximum(down, -up))

    def at_most(self, material: float) -> Floats:
        """The move that each comparison leaves possible, on the same scale: below 1, the rate held."""
        (low, high), (down, up) = self.change, self._log_ratio()
        return np.maximum(np.maximum(-low, high) / material, np.maximum(-down, up))

    def _log_ratio(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.ratio) / np.log(MATERIAL_RATIO)


def _tested(record: CarryOver, known: dict[str, tuple[float, float, float]], complete: bool, tests: int) -> CarryOver:
    """`known` holds each period's rate, sample size and weight. `tests` counts the rates of all rules."""
    if len(known) < 2:
        return record.model_copy(update={"undefined": {"change": f"Fewer than two periods have a {record.rate}."}})
    columns, periods, material = np.array(list(known.values())).T, list(known), record.material_change
    earlier, later = _comparisons(len(known))
    before, after = earlier.pooled(*columns), later.pooled(*columns)
    intervals = _Intervals.of(before, after, LEVEL)
    status: Status = "checked"
    moves = intervals.at_most(material)
    if not complete or moves.max() >= 1:
        intervals = _Intervals.of(before, after, LEVEL / (tests * len(earlier.starts)))
        moves = intervals.at_least(material)
        status = "contradicted" if moves.max() > 1 else "declared"
    shown = int(moves.argmax())
    then, now = float(before[0][shown]), float(after[0][shown])
    return record.model_copy(
        update={
            "status": status,
            "earlier": earlier.name(shown, periods),
            "later": later.name(shown, periods),
            "earlier_rate": then,
            "later_rate": now,
            "change": now - then,
            "interval": tuple(float(ends[shown]) for ends in intervals.change),
            "level": 1 - intervals.alpha,
            "since": periods[_change_point(columns)] if status == "contradicted" else None,
            **_error_ratio(then, now, [float(ends[shown]) for ends in intervals.ratio]),
        }
    )


def _error_ratio(then: float, now: float, ends: list[float]) -> dict[str, Any]:
    if then == 1 or not np.isfinite(ends[1]):
        return {"undefined": {"error_ratio": "The earlier periods have no such error."}}
    return {"error_ratio": (1 - now) / (1 - then), "error_ratio_interval": tuple(ends)}


def _change_point(columns: Floats) -> int:
    """The first period after the date with the largest (p₁ − p₂)² / (1 / n₁ + 1 / n₂), and so the largest z."""
    dates = np.arange(1, columns.shape[1])
    (before, n_before), (after, n_after) = (
        spans.pooled(*columns)
        for spans in (_Spans(0 * dates, dates), _Spans(dates, np.full_like(dates, dates[-1] + 1)))
    )
    return int(dates[((after - before) ** 2 / (1 / n_before + 1 / n_after)).argmax()])


def largest_change(tests: list[CarryOver]) -> CarryOver | None:
    """Of the rates that changed, the one that moved most."""
    changed = (test for test in tests if test.status == "contradicted")
    return max(changed, key=lambda test: abs(test.change or 0), default=None)


def carry_over_evidence(tests: list[CarryOver]) -> AssumptionTest:
    """What the tests of all rules, taken together, say about the assumption."""
    if largest := largest_change(tests):
        others = sum(test.status == "contradicted" for test in tests) - 1
        more = others > 0 and say("{others} moved too.", others=counted(others, "other rate"))
        return AssumptionTest("contradicted", sentences(_change_in_words(largest), more))
    material = {"points": stated(100 * tests[0].material_change), "factor": stated(MATERIAL_RATIO)}
    if all(test.status == "checked" for test in tests):
        message = (
            "For every measured rule, the intervals exclude a change of {points} points, or of {factor} times in an "
            "error rate, between any two periods."
        )
        return AssumptionTest("checked", say(message, **material))
    message = "The periods cannot tell whether a rate moved by {points} points, or an error rate by {factor} times."
    return AssumptionTest("declared", say(message, **material))


def _change_in_words(test: CarryOver) -> str:
    """It speaks of the error rate when only the ratio shows the change to be material."""
    if test.withheld:
        return f"The {test.rate} of {quoted(test.rule)} in {test.later} is not that of {test.earlier}. {WITHHELD_RATES}"
    assert test.earlier_rate is not None and test.later_rate is not None and test.interval and test.level
    what, then, now, ends = str(test.rate), test.earlier_rate, test.later_rate, test.interval
    by_ratio = max(ends[0], -ends[1]) <= test.material_change
    if by_ratio:
        what, then, now, ends = ERROR_RATES[test.rate], 1 - then, 1 - now, (-ends[1], -ends[0])
    size = "{} to {} points".format(*(fixed(100 * end, apart(100 * end, 0, 1)) for end in ends))
    if by_ratio and test.error_ratio_interval:
        size = "{} to {} times".format(*(significant(end) for end in test.error_ratio_interval))
    return say(
        "The {rate} of {rule} {moved} from {then} in {earlier} to {now} in {later} ({level} interval {size}, widened "
        "for the number of comparisons).",
        rate=what,
        rule=quoted(test.rule),
        moved="rose" if now > then else "fell",
        then=percent(then),
        earlier=test.earlier,
        now=percent(now),
        later=test.later,
        level=level(test.level),
        size=size,
    )
