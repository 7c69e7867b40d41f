"""Each model's curve, with the variances that its metrics' intervals need."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from rankcut.sections.ranking.analysis.delong import auc_variance
from rankcut.sections.ranking.metrics import CurveVariances, MeasuredCurve
from rankcut.sections.ranking.metrics.average_precision import average_precision
from rankcut.sections.ranking.metrics.ks import widest_gap
from rankcut.tally.curve_moments import curve_moments
from rankcut.tally.curves import Curve, Curves
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.sorting import Floats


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
