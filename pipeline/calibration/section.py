"""The calibration section."""

from dataclasses import dataclass
from typing import Any

from pipeline.assumptions.declarations import SAMPLE_PREVALENCE, Declaration, Findings, cite
from pipeline.assumptions.settings import Citations
from pipeline.calibration.fit import FIT, fit_line
from pipeline.calibration.reliability import FINE_EDGES, RELIABILITY, reliability_bins
from pipeline.results.base import as_count
from pipeline.results.monitoring import CalibratedModel, CalibratedSlice, Calibration
from pipeline.spelling import counted
from pipeline.tally.bins import Binned, count_bins
from pipeline.tally.likelihood import Losses, sum_losses
from pipeline.tally.passes import ByClass, Inquiry, Scope, both, together
from pipeline.tally.slices import SliceScope

SCORES = Declaration(
    name="Brier score, log loss, observed and expected",
    formula="Brier score is the mean of (probability − outcome)². Log loss is the mean of −ln(the probability given to "
    "what happened). Expected events are the sum of the probabilities.",
    reference="Brier (1950), Monthly Weather Review 78, 1–3.",
    limits="All hold at the sample's prevalence only. Brier score and log loss reward good ranking too.",
    premises=(SAMPLE_PREVALENCE,),
)


@dataclass(frozen=True)
class _Scored:
    fields: dict[str, Any]  # of CalibrationScores, with `undefined`
    bins: ByClass[Binned]


def _cannot_fit(losses: ByClass[Losses]) -> dict[str, str]:
    if impossible := sum(side.impossible for side in losses):
        reason = f"In {counted(impossible, 'row')}, the outcome that happened was given probability 0."
        return dict.fromkeys(["log_loss", "intercept", "slope"], reason)
    events, non_events = (side.extremes for side in losses)
    if not (events and non_events):
        return dict.fromkeys(["intercept", "slope"], "It needs both outcomes among probabilities between 0 and 1.")
    if min(events + non_events) == max(events + non_events):
        return {"slope": "The probabilities between 0 and 1 are all equal, so there is no slope."}
    if min(events) >= max(non_events) or max(events) <= min(non_events):
        return {"slope": "Events and non-events overlap in at most one probability, so no finite slope fits."}
    return {}


def _score(scope: Scope, model: str) -> Inquiry[_Scored]:
    edges = [scope.as_stored(model, edge) for edge in FINE_EDGES]
    bins, losses = yield from both(count_bins(scope, model, edges, sum_scores=True), sum_losses(scope, model))
    undefined = _cannot_fit(losses)
    names = [name for name in ("intercept", "slope") if name not in undefined]
    lines = yield from together(fit_line(scope, model, bins, name == "slope") for name in names)
    fitted: dict[str, float | None] = {"intercept": None, "slope": None}
    for name, line in zip(names, lines, strict=True):
        if line is None:
            undefined[name] = "The fit does not settle on a value."
        else:
            fitted[name] = float(line[int(name == "slope")])
    observed = float(bins.events.weight.sum())
    cases, expected = observed + float(bins.non_events.weight.sum()), sum(float(side.scores.sum()) for side in bins)
    if expected < 1e-200:
        undefined["observed_to_expected"] = "No event was expected."
    fields = {
        "observed": as_count(observed),
        "expected": expected,
        "observed_to_expected": None if "observed_to_expected" in undefined else observed / expected,
        "brier": sum(side.squared_error for side in losses) / cases,
        "log_loss": None if "log_loss" in undefined else sum(side.log_loss for side in losses) / cases,
        "undefined": undefined,
    }
    return _Scored(fields | fitted, bins)


def _model(scope: Scope, model: str, cites: Citations) -> Inquiry[CalibratedModel]:
    scored = yield from _score(scope, model)
    ids = cite(cites.scores[model], cites.variance, SCORES.ids)
    return CalibratedModel(assumptions=ids, name=model, bins=reliability_bins(scored.bins), **scored.fields)


def _slice(part: SliceScope, model: str, cites: Citations) -> Inquiry[CalibratedSlice]:
    header, scored = yield from both(part.header(), _score(part.scope, model))
    ids = cite(cites.scores[model], cites.slices[part.column])
    return CalibratedSlice(assumptions=ids, model=model, **header, **scored.fields)


def calibrate(
    scope: Scope, models: list[str], slices: list[tuple[SliceScope, str]], cites: Citations
) -> Inquiry[Findings[Calibration]]:
    """`slices` pairs each slice that a limit watches with the model that it watches."""
    whole, sliced = yield from both(
        together(_model(scope, model, cites) for model in models),
        together(_slice(part, model, cites) for part, model in slices),
    )
    return Findings(Calibration(models=whole, slices=sliced), [SCORES, FIT, RELIABILITY] if models else [])
