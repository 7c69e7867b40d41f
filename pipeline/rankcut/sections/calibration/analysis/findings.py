"""Where a model's predicted risk is off, and how gravely. This needs no limit.

A gap is material when observed over expected events, or the slope, lies outside 0.8 to 1.25. It is firm when it is
clear at the level that the line on fitness can afford. A concern is both. A gap that is only firm is one to watch,
and so is a material one that is clear only at the tables' 5%.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.records.fitness import FALSE_CONCERN_RATE, FitStatus
from rankcut.sections.calibration.analysis.one_factor import Binomial
from rankcut.sections.calibration.metrics import CASE, OBSERVED_TO_EXPECTED, OUTCOME, PROBABILITY, CalibrationSums
from rankcut.sections.calibration.records import CalibratedSlice, Grade, Miscalibration, OneFactorTest, Severity
from rankcut.sections.metric import Estimate, Place
from rankcut.stats.intervals import LEVEL
from rankcut.stats.tolerance import at_most

MATERIAL = 1.25  # a factor either way
FIRM_WHOLE = 0.4 * FALSE_CONCERN_RATE["calibration"]
FIRM_OTHERS = 0.15 * FALSE_CONCERN_RATE["calibration"]  # for each of the slope, the grades, the bands and the slices
MOST_TIPPING_POINTS = 5  # of a model's findings, besides the whole sample's

MISCALIBRATION = MethodDeclaration(
    name="Findings of miscalibration",
    formula="Observed over expected {events} lies outside 0.8 to 1.25, and the gap is clear at 5%, shared among the "
    "slices, the grades or the bands. For a concern, that or the slope must be clear at its part of 2%.",
    limits="The factor of 1.25 is a convention. A limit on observed / expected sets one of your own.",
)


def is_material(ratio: float) -> bool:
    return not (at_most(1 / MATERIAL, ratio) and at_most(ratio, MATERIAL))


def severity(*, material: bool, firm: bool, clear: bool) -> Severity | None:
    if material and firm:
        return "concern"
    return "watch" if firm or (material and clear) else None


@dataclass(frozen=True)
class Level:
    """Observed against expected events, in the whole sample or a slice."""

    ratio: Estimate
    count: Binomial
    correlation: float | None

    @classmethod
    def of(cls, sums: CalibrationSums, correlation: float | None) -> "Level":
        rate, size = sums.proportion(OUTCOME, CASE)
        count = Binomial(size, rate, min(sums.ratio(PROBABILITY, CASE), 1.0))
        return cls(OBSERVED_TO_EXPECTED.estimate(sums), count, correlation)

    @property
    def is_material(self) -> bool:
        return self.ratio.value is not None and is_material(self.ratio.value)

    def is_clear(self, alpha: float) -> bool:
        if self.correlation is None:
            return _excludes_one(self.ratio, alpha)
        return self.count.is_clear(self.correlation, alpha)

    def status(self, alpha: float) -> FitStatus:
        """Of the whole sample, whose gap the tables test at `alpha`."""
        found = severity(material=self.is_material, firm=self.is_clear(FIRM_WHOLE), clear=self.is_clear(alpha))
        return found or ("no_finding" if self.rules_out_material_gap() else "cannot_tell")

    def rules_out_material_gap(self) -> bool:
        if self.ratio.interval is None or any(map(is_material, self.ratio.interval)):
            return False
        if self.correlation is None:
            return True
        probability = self.count.probability
        low, high = (replace(self.count, probability=min(probability * by, 1.0)) for by in (1 / MATERIAL, MATERIAL))
        return max(low.at_least(self.correlation), high.at_most(self.correlation)) < LEVEL / 2

    def one_factor_test(self) -> OneFactorTest | None:
        if self.correlation is None:
            return None
        needed = (self.count.clear_from(correlation, FIRM_WHOLE) for correlation in (self.correlation, 0.0))
        correlated, independent = (ratio and max(ratio, MATERIAL) for ratio in needed)
        return OneFactorTest(
            asset_correlation=self.correlation,
            p_with_correlation=self.count.at_least(self.correlation),
            concern_from=correlated,
            concern_from_if_independent=independent,
        )


def _excludes_one(estimate: Estimate, alpha: float) -> bool:
    low, high = estimate.interval_at(alpha) if estimate.interval_at else (1, 1)
    return not low <= 1 <= high


def slope_severity(slope: Estimate, correlation: float | None) -> Severity | None:
    """A shock that all cases share tilts the slope a little, so with a correlation only a material one counts."""
    material = slope.value is not None and is_material(slope.value)
    if correlation and not material:
        return None
    return severity(material=material, firm=_excludes_one(slope, FIRM_OTHERS), clear=_excludes_one(slope, LEVEL))


class _Gap(NamedTuple):
    events: float  # between observed and expected
    finding: Miscalibration
    binomial: Binomial
    alpha: float  # at which it is clear


def miscalibrations(
    model: str,
    whole: Level,
    slices: Sequence[CalibratedSlice],
    grades: Sequence[tuple[Grade, Binomial]],
    grade_column: str | None,
    bases: Mapping[Place, CalibrationSums],
) -> list[Miscalibration]:
    """The findings of one model, the largest gap between observed and expected events first."""
    gaps: list[_Gap] = []
    places = [(Place(model), False), *((Place(model, each.by, each.value), each.is_period) for each in slices)]
    for place, is_period in places:
        sums = bases[place]
        level = Level.of(sums, whole.correlation) if place.by else whole
        firm = FIRM_OTHERS / len(slices) if place.by else FIRM_WHOLE
        alpha = max(LEVEL / len(places), firm)
        if place.by and not _excludes_one(level.ratio, alpha):  # unlike its count, this allows for few clusters
            continue
        if level.ratio.value is not None and level.is_material and level.is_clear(alpha):
            finding = _finding(place, is_period, level.ratio.value, "concern" if level.is_clear(firm) else "watch")
            gaps.append(_Gap(abs(sums.total(OUTCOME) - sums.total(PROBABILITY)), finding, level.count, alpha))
    for grade, count in grades:
        assert grade.events is not None and grade.expected is not None
        if grade.severity and grade.expected > 1e-100 and is_material(ratio := grade.events / grade.expected):
            finding = _finding(Place(model, grade_column, grade.grade), False, ratio, grade.severity)
            gaps.append(_Gap(abs(grade.events - grade.expected), finding, count, LEVEL / len(grades)))
    gaps.sort(key=lambda gap: -gap.events)
    return [
        gap.finding.model_copy(update={"chance_from_correlation": gap.binomial.chance_from(gap.alpha)})
        if whole.correlation is None and (rank < MOST_TIPPING_POINTS or gap.finding.by is None)
        else gap.finding
        for rank, gap in enumerate(gaps)
    ]


def _finding(place: Place, is_period: bool, ratio: float, severity: Severity) -> Miscalibration:
    return Miscalibration(
        model=place.subject,
        by=place.by,
        value=place.slice,
        is_period=is_period,
        observed_to_expected=ratio,
        finding="too low" if ratio > 1 else "too high",
        severity=severity,
    )
