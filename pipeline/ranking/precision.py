"""The measures that depend on the sample's prevalence: precision against recall, and gains."""

from bisect import bisect_right

import numpy as np

from pipeline.assumptions.declarations import SAMPLE_PREVALENCE, Declaration
from pipeline.results.base import Points
from pipeline.results.ranking import Decile
from pipeline.tally.curves import Curve
from pipeline.tally.drawing import knots_to_draw, points, vertices_to_draw

AVERAGE_PRECISION = Declaration(
    name="Average precision and gains",
    formula="Average precision is the sum, over distinct scores, of the rise in recall times the precision there, "
    "without interpolation. Gains give the share of events among the riskiest tenths of the cases; cases that tie "
    "across a border are shared out in proportion.",
    limits="Both change with prevalence, so they do not carry over to a scenario with another one.",
    premises=(SAMPLE_PREVALENCE,),
)


def average_precision(curve: Curve) -> float:
    tp = curve.tp[1:]
    return min(float(curve.events.weight @ (tp / (tp + curve.fp[1:]))) / curve.events.total, 1.0)


def precision_recall_points(curve: Curve) -> Points:
    knots = knots_to_draw(curve)[1:]
    tp = curve.tp[knots]
    return points(tp / curve.events.total, tp / (tp + curve.fp[knots]))


def gains_points(curve: Curve) -> Points:
    vertices = vertices_to_draw(curve)
    caught = curve.tp[vertices // 2]
    cases = caught + curve.non_events.running[vertices]
    return points(cases / cases[-1], caught / curve.events.total)


def _events_among_riskiest(curve: Curve, cases: float) -> float:
    def reached(vertex: int) -> float:
        return float(curve.tp[vertex // 2] + curve.non_events.running[vertex])

    after = bisect_right(range(len(curve.non_events.running)), cases, key=reached)
    return float(np.interp(cases, [reached(after - 1), reached(after)], curve.tp[[(after - 1) // 2, after // 2]]))


def deciles(curve: Curve) -> list[Decile]:
    events = curve.events.total
    tenth = (events + curve.non_events.total) / 10
    caught = [0.0, *(_events_among_riskiest(curve, k * tenth) for k in range(1, 10)), events]
    return [
        Decile(decile=k, events=own, event_rate=own / tenth, lift=10 * own / events, captured=caught[k] / events)
        for k, own in enumerate(np.diff(caught).tolist(), 1)
    ]
