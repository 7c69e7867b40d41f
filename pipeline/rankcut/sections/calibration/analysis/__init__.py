"""The calibration section."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import ModelConfig
from rankcut.records.base import Notice, as_count
from rankcut.sections.calibration.analysis.fit import fit_coefficient
from rankcut.sections.calibration.analysis.grades import back_test
from rankcut.sections.calibration.analysis.miscalibration import MISCALIBRATION, may_be_material, miscalibrations
from rankcut.sections.calibration.analysis.reliability import RELIABILITY, reliability_bins
from rankcut.sections.calibration.metrics import OUTCOME, PROBABILITY, CalibrationSums
from rankcut.sections.calibration.metrics.grades import GRADES
from rankcut.sections.calibration.metrics.scores import impossible_outcomes
from rankcut.sections.calibration.records import CalibratedModel, CalibratedSlice, Calibration, CalibrationScores, Grade
from rankcut.sections.metric import Estimate, Place, methods_of, metric_fields
from rankcut.tally.bins import FINE_EDGES, Binned, count_bins
from rankcut.tally.grid import Grids
from rankcut.tally.likelihood import Losses, sum_losses
from rankcut.tally.moments import JointMoments
from rankcut.tally.passes import ByClass, Inquiry, Scope, SharedInquiry, all_three, both, together
from rankcut.tally.slices import SliceScope
from rankcut.text.spelling import quoted

NOT_FITTED = Estimate(None, reason="It is fitted only in the slices of a column that a calibration limit names.")


@dataclass(frozen=True)
class ScoredCalibration:
    fields: dict[str, Any]  # of CalibrationScores, with `undefined`
    sums: CalibrationSums


@dataclass(frozen=True)
class _WholeSample:
    record: CalibratedModel
    sums: CalibrationSums
    grades: list[Grade]


def _cannot_fit(losses: ByClass[Losses]) -> dict[str, str]:
    events, non_events = (of_class.extremes for of_class in losses)
    if not (events and non_events):
        return dict.fromkeys(["intercept", "slope"], "It needs both outcomes among probabilities between 0 and 1.")
    if min(events + non_events) == max(events + non_events):
        return {"slope": "The probabilities between 0 and 1 are all equal, so there is no slope."}
    if min(events) >= max(non_events) or max(events) <= min(non_events):
        return {"slope": "Events and non-events overlap in at most one probability, so no finite slope fits."}
    return {}


def _scored(scope: Scope, losses: ByClass[Losses], fitted: dict[str, Estimate]) -> ScoredCalibration:
    sums = CalibrationSums(
        JointMoments(losses.events.moments, losses.non_events.moments, scope.design.simple),
        impossible=sum(of_class.impossible for of_class in losses),
        **fitted,
    )
    fields = {"observed": as_count(sums.total(OUTCOME)), "expected": sums.total(PROBABILITY)}
    return ScoredCalibration(fields | metric_fields(CalibrationScores, sums), sums)


def _score_and_fit(scope: Scope, model: str) -> Inquiry[tuple[ScoredCalibration, ByClass[Binned]]]:
    edges = [scope.as_stored(model, edge) for edge in FINE_EDGES]
    bins, losses = yield from both(count_bins(scope, model, edges, sum_scores=True), sum_losses(scope, model))
    undefined = _cannot_fit(losses)
    names = [name for name in ("intercept", "slope") if name not in undefined]
    found = yield from together(fit_coefficient(scope, model, bins, name == "slope") for name in names)
    fitted = {name: Estimate(None, reason=reason) for name, reason in undefined.items()}
    return _scored(scope, losses, fitted | dict(zip(names, found, strict=True))), bins


def score_calibration(scope: Scope, model: str) -> Inquiry[ScoredCalibration]:
    scored, _ = yield from _score_and_fit(scope, model)
    return scored


def _model(scope: Scope, model: ModelConfig, grids: SharedInquiry[Grids], cites: Citations) -> Inquiry[_WholeSample]:
    ids = cite(cites.scores[model.name], cites.variance, *(method.ids for method in methods_of(CalibrationScores)))
    graded = [back_test(scope, model.name, model.grade_key, cite(ids, cites.grades[model.name]))] if model.grade else []
    (scored, fine), scales, laid = yield from all_three(
        _score_and_fit(scope, model.name), together(graded), grids.result()
    )
    bins = yield from reliability_bins(scope, model.name, fine, laid[model.name])
    of_grades = scales[0].model_fields(model.grade) if model.grade else {}
    ids = cite(ids, cites.grades.get(model.name, []), cites.pooling)
    record = CalibratedModel(assumptions=ids, name=model.name, bins=bins, **scored.fields, **of_grades)
    return _WholeSample(record, scored.sums, scales[0].grades if scales else [])


def _slice(
    sliced: SliceScope, model: str, fit: bool, cites: Citations
) -> Inquiry[tuple[CalibratedSlice, CalibrationSums]]:
    """Without the fits, a slice takes no sorting and no pass but the first."""
    if fit:
        header, scored = yield from both(sliced.header(), score_calibration(sliced.scope, model))
    else:
        header, losses = yield from both(sliced.header(), sum_losses(sliced.scope, model))
        scored = _scored(sliced.scope, losses, {"intercept": NOT_FITTED, "slope": NOT_FITTED})
    ids = cite(cites.scores[model], cites.variance, cites.slices[sliced.column])
    return CalibratedSlice(assumptions=ids, model=model, **header, **scored.fields), scored.sums


def calibrate(
    scope: Scope,
    models: list[ModelConfig],
    grids: SharedInquiry[Grids],
    slices: Sequence[SliceScope],
    watched: Collection[tuple[str | None, str | None]],
    cites: Citations,
) -> Inquiry[SectionResult[Calibration]]:
    """`watched` holds each column and model that a limit names. Their slices get an intercept and a slope."""
    whole, sliced = yield from both(
        together(_model(scope, model, grids, cites) for model in models),
        together(_slice(s, m.name, (s.column, m.name) in watched, cites) for s in slices for m in models),
    )
    bases = {Place(model.record.name): model.sums for model in whole}
    bases |= {Place(record.model, record.by, record.value): sums for record, sums in sliced}
    records = [record for record, _ in sliced]
    calibration = Calibration(
        models=[model.record for model in whole],
        slices=records,
        grades=[grade for model in whole for grade in model.grades],
        unsettled=[model.record.name for model in whole if may_be_material(model.record)],
        findings=[found for model in whole for found in miscalibrations(model.record, records, model.grades, bases)],
    )
    methods = [*methods_of(CalibrationScores), RELIABILITY, *([GRADES] if calibration.grades else []), MISCALIBRATION]
    notices = [_impossible_notice(model.record.name, model.sums) for model in whole if model.sums.impossible]
    return SectionResult(calibration, methods if models else [], notices, bases=bases)


def _impossible_notice(model: str, sums: CalibrationSums) -> Notice:
    message = (
        f"{quoted(model)} calls some outcomes impossible. {impossible_outcomes(sums.impossible)} Its log loss is "
        "infinite, and its slope and intercept are fitted on the other rows. Check whether the scores were rounded."
    )
    return Notice(code="impossible_outcomes", section="calibration", message=message, warning=True)
