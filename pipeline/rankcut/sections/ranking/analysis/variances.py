"""The variances behind the ranking metrics' intervals and tests: DeLong's for AUC, and those of KS and precision."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.metric import TOO_FEW
from rankcut.sections.ranking.metrics import CurveVariances, MeasuredCurve
from rankcut.sections.ranking.metrics.average_precision import average_precision
from rankcut.sections.ranking.metrics.ks import widest_gap
from rankcut.stats.auc_interval import AucVariance
from rankcut.tally.curves import Curve, Curves, curve_moments
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.sorting import Floats
from rankcut.text.messages import say

BASELINE_TEST = MethodDeclaration(
    name="AUC against the initial validation",
    formula="z = (baseline AUC − current AUC) / current standard error, one-sided. A small p means a decline.",
    limits="It treats the baseline as exact, so it overstates the evidence if the baseline came from a small sample.",
)


def auc_variance(curves: Curves, contrast: Mapping[str, float]) -> AucVariance | None:
    """The variance of a weighted sum of models' AUCs, such as {a: 1, b: -1} for a difference.

    variance = Var(events' placements) / events + Var(non-events' placements) / non-events, from DeLong et al. (1988).
    None if a class has one independent case.
    """
    assert curves.paired or len(contrast) == 1
    placements = curves.placements
    if not placements.has_variance:
        return None
    coefficients = np.array([0.0, *(contrast.get(model, 0.0) for model in curves.by_model)])
    variance = placements.variance_of_means(coefficients, coefficients)
    sizes = placements.events.effective_size, placements.non_events.effective_size
    return AucVariance(variance.total, placements.degrees_of_freedom(variance), *sizes)


def standard_error(variance: AucVariance | None) -> float | None:
    """None when the variance is zero or undefined."""
    return math.sqrt(variance.total) if variance and variance.total else None


def why_no_error(curves: Curves) -> str:
    return "The sample shows no variance to estimate it from." if curves.placements.has_variance else say(TOO_FEW)


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's (1979) adjusted p-values: the k-th smallest of n is multiplied by n − k + 1, and their order is kept."""
    adjusted: list[float | None] = [None] * len(p_values)
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(max(highest, (len(tested) - rank) * p), 1.0)
    return adjusted


def measure(
    scope: Scope, curves: Curves, signs: Mapping[str, int], every_interval: bool
) -> Inquiry[dict[str, MeasuredCurve]]:
    """Without `every_interval`, only AUC and Gini get one."""
    wanted = list(signs) if every_interval and curves.placements.has_variance else []
    found = yield from together(_variances(scope, curves, model, signs[model]) for model in wanted)
    variances, of_aucs = dict(zip(wanted, found, strict=True)), partial(auc_variance, curves)
    return {
        model: MeasuredCurve(model, curve, of_aucs({model: 1}), of_aucs, variances.get(model))
        for model, curve in curves.by_model.items()
    }


def _variances(scope: Scope, curves: Curves, model: str, sign: int) -> Inquiry[CurveVariances]:
    """The curve's counts are enough for independent cases. Sampling weights and clusters take a pass over the rows."""
    curve = curves.by_model[model]
    of_events, of_non_events = _influence_on_average_precision(curve)
    if curves.placements.simple:
        cases = curve.events.total + curve.non_events.total
        squares = (
            curve.events.weight @ of_events**2 + np.diff(curve.fp, append=curve.non_events.total) @ of_non_events**2
        )
        return CurveVariances((curve.events.total, curve.non_events.total), float(squares) * cases / (cases - 1))
    joint = yield from curve_moments(scope, model, sign, curve, (of_events, of_non_events), widest_gap(curve))
    (case, influence, flagged), nothing = np.eye(3), np.zeros(3)
    events = joint.proportion((flagged, nothing), (case, nothing))
    non_events = joint.proportion((nothing, flagged), (nothing, case))
    assert events and non_events
    return CurveVariances((events[1], non_events[1]), joint.variance_of_total(influence, influence))


def _influence_on_average_precision(curve: Curve) -> tuple[Floats, Floats]:
    """The derivative of AP in the weight of an event, and of a non-event, that knot j is the first to flag.

    With P events in all, e at each knot, and tp and fp flagged there, they are

        (precision at j − AP + Σ e × fp / (tp + fp)²) / P    and    −Σ e × tp / (tp + fp)² / P,

    summed over the knots from j on. The variance is the sum of their squares, so it includes the prevalence's error.
    This is the infinitesimal jackknife: Efron (1982), The Jackknife, the Bootstrap and Other Resampling Plans, ch. 6.
    """
    flagged = curve.tp[1:] + curve.fp[1:]
    precision, rise = curve.tp[1:] / flagged, curve.events.weight / flagged
    of_non_events = np.zeros(len(flagged) + 1)
    np.cumsum((rise * precision)[::-1], out=of_non_events[-2::-1])
    of_events = precision - average_precision(curve) + np.cumsum(rise[::-1])[::-1] - of_non_events[:-1]
    return of_events / curve.events.total, of_non_events / -curve.events.total
