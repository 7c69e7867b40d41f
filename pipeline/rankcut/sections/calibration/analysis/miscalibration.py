"""Where a model's predicted risk is clearly and materially off. This needs no limit."""

from collections.abc import Mapping, Sequence

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.calibration.metrics import CalibrationSums
from rankcut.sections.calibration.metrics.scores import OBSERVED_TO_EXPECTED
from rankcut.sections.calibration.records import CalibratedModel, CalibratedSlice, Grade, Miscalibration
from rankcut.sections.metric import Place
from rankcut.stats.intervals import LEVEL
from rankcut.stats.tolerance import at_most

MATERIAL = 1.25  # a factor between observed and expected events, either way

MISCALIBRATION = MethodDeclaration(
    name="Findings of miscalibration",
    formula="A model has one in the whole sample, a slice or a grade when observed over expected events is above 1.25 "
    "or below 0.8, and the gap is more than noise. For that, the ratio's interval must exclude 1, with 5% shared "
    "among the whole sample and all its slices; a grade must be marked by its Jeffreys test.",
    limits="The factor of 1.25 is a convention. A limit on observed / expected sets one of your own.",
)


def miscalibrations(
    model: CalibratedModel,
    slices: Sequence[CalibratedSlice],
    grades: Sequence[Grade],
    bases: Mapping[Place, CalibrationSums],
) -> list[Miscalibration]:
    """The findings of one model, the largest gap between observed and expected events first."""
    gaps: list[tuple[float, Miscalibration]] = []
    places: dict[Place, CalibratedModel | CalibratedSlice] = {Place(model.name): model}
    places |= {Place(model.name, record.by, record.value): record for record in slices if record.model == model.name}
    alpha = LEVEL / len(places)
    for place, record in places.items():
        estimate = OBSERVED_TO_EXPECTED.estimate(bases[place])
        if estimate.value is not None and estimate.interval_at and _is_material(estimate.value):
            low, high = estimate.interval_at(alpha)
            if not low <= 1 <= high:
                is_period = isinstance(record, CalibratedSlice) and record.is_period
                assert record.observed is not None and record.expected is not None
                gaps.append((abs(record.observed - record.expected), _finding(place, is_period, estimate.value)))
    for grade in grades:
        assert grade.events is not None and grade.expected is not None
        if grade.finding and grade.expected > 1e-100 and _is_material(ratio := grade.events / grade.expected):
            place = Place(model.name, model.grade_column, grade.grade)
            gaps.append((abs(grade.events - grade.expected), _finding(place, False, ratio)))
    return [finding for _, finding in sorted(gaps, key=lambda gap: -gap[0])]


def may_be_material(model: CalibratedModel) -> bool:
    interval = model.observed_to_expected_interval
    return interval is None or any(map(_is_material, interval))


def _is_material(ratio: float) -> bool:
    return not (at_most(1 / MATERIAL, ratio) and at_most(ratio, MATERIAL))


def _finding(place: Place, is_period: bool, ratio: float) -> Miscalibration:
    return Miscalibration(
        model=place.subject,
        by=place.by,
        value=place.slice,
        is_period=is_period,
        observed_to_expected=ratio,
        finding="too low" if ratio > 1 else "too high",
    )
