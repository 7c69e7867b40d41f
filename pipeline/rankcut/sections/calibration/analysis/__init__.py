"""The calibration section."""

from dataclasses import dataclass
from typing import Any

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Notice, as_count
from rankcut.sections.calibration.analysis.fit import fit_coefficient
from rankcut.sections.calibration.analysis.reliability import FINE_EDGES, RELIABILITY, reliability_bins
from rankcut.sections.calibration.metrics import OUTCOME, PROBABILITY, CalibrationSums
from rankcut.sections.calibration.metrics.scores import impossible_outcomes
from rankcut.sections.calibration.records import CalibratedModel, CalibratedSlice, Calibration, CalibrationScores
from rankcut.sections.metric import Estimate, Place, methods_of, metric_fields
from rankcut.tally.bins import Binned, count_bins
from rankcut.tally.likelihood import Losses, sum_losses
from rankcut.tally.moments import JointMoments
from rankcut.tally.passes import ByClass, Inquiry, Scope, both, together
from rankcut.tally.slices import SliceScope
from rankcut.text.spelling import quoted


@dataclass(frozen=True)
class ScoredCalibration:
    fields: dict[str, Any]  # of CalibrationScores, with `undefined`
    bins: ByClass[Binned]
    sums: CalibrationSums


def _cannot_fit(losses: ByClass[Losses]) -> dict[str, str]:
    events, non_events = (of_class.extremes for of_class in losses)
    if not (events and non_events):
        return dict.fromkeys(["intercept", "slope"], "It needs both outcomes among probabilities between 0 and 1.")
    if min(events + non_events) == max(events + non_events):
        return {"slope": "The probabilities between 0 and 1 are all equal, so there is no slope."}
    if min(events) >= max(non_events) or max(events) <= min(non_events):
        return {"slope": "Events and non-events overlap in at most one probability, so no finite slope fits."}
    return {}


def score_calibration(scope: Scope, model: str) -> Inquiry[ScoredCalibration]:
    edges = [scope.as_stored(model, edge) for edge in FINE_EDGES]
    bins, losses = yield from both(count_bins(scope, model, edges, sum_scores=True), sum_losses(scope, model))
    undefined = _cannot_fit(losses)
    names = [name for name in ("intercept", "slope") if name not in undefined]
    found = yield from together(fit_coefficient(scope, model, bins, name == "slope") for name in names)
    fitted = {name: Estimate(None, reason=reason) for name, reason in undefined.items()}
    sums = CalibrationSums(
        JointMoments(losses.events.moments, losses.non_events.moments, scope.events.design.simple),
        impossible=sum(of_class.impossible for of_class in losses),
        **fitted | dict(zip(names, found, strict=True)),
    )
    fields = {"observed": as_count(sums.total(OUTCOME)), "expected": sums.total(PROBABILITY)}
    return ScoredCalibration(fields | metric_fields(CalibrationScores, sums), bins, sums)


def _model(scope: Scope, model: str, cites: Citations) -> Inquiry[tuple[CalibratedModel, CalibrationSums]]:
    scored = yield from score_calibration(scope, model)
    ids = cite(cites.scores[model], cites.variance, *(method.ids for method in methods_of(CalibrationScores)))
    bins = yield from reliability_bins(scope, model, scored.bins)
    return CalibratedModel(assumptions=ids, name=model, bins=bins, **scored.fields), scored.sums


def _slice(slice_scope: SliceScope, model: str, cites: Citations) -> Inquiry[tuple[CalibratedSlice, CalibrationSums]]:
    header, scored = yield from both(slice_scope.header(), score_calibration(slice_scope.scope, model))
    ids = cite(cites.scores[model], cites.variance, cites.slices[slice_scope.column])
    return CalibratedSlice(assumptions=ids, model=model, **header, **scored.fields), scored.sums


def calibrate(
    scope: Scope, models: list[str], slices: list[tuple[SliceScope, str]], cites: Citations
) -> Inquiry[SectionResult[Calibration]]:
    """`slices` pairs each slice that a limit watches with the model that it watches."""
    whole, sliced = yield from both(
        together(_model(scope, model, cites) for model in models),
        together(_slice(slice_scope, model, cites) for slice_scope, model in slices),
    )
    methods = [*methods_of(CalibrationScores), RELIABILITY]
    bases = {Place(record.name): sums for record, sums in whole}
    bases |= {Place(record.model, record.by, record.value): sums for record, sums in sliced}
    calibration = Calibration(models=[record for record, _ in whole], slices=[record for record, _ in sliced])
    notices = [_impossible_notice(record.name, sums) for record, sums in whole if sums.impossible]
    return SectionResult(calibration, methods if models else [], notices, bases=bases)


def _impossible_notice(model: str, sums: CalibrationSums) -> Notice:
    message = (
        f"{quoted(model)} calls some outcomes impossible. {impossible_outcomes(sums.impossible)} Its log loss is "
        "infinite, and its slope and intercept are fitted on the other rows. Check whether the scores were rounded."
    )
    return Notice(code="impossible_outcomes", section="calibration", message=message, warning=True)
