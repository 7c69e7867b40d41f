"""The measures that depend on the sample's prevalence: precision against recall, and gains."""

from bisect import bisect_right

import numpy as np

from rankcut.records.base import Points
from rankcut.sections.ranking.records import Decile
from rankcut.tally.curves import Curve
from rankcut.tally.drawing import knots_to_draw, points, vertices_to_draw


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
        Decile(decile=k, events=found, event_rate=found / tenth, lift=10 * found / events, captured=caught[k] / events)
        for k, found in enumerate(np.diff(caught).tolist(), 1)
    ]
