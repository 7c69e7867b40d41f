"""The Kolmogorov–Smirnov statistic."""

import math
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.privacy.summaries import ScoreSummary
from rankcut.records.base import Interval
from rankcut.sections.metric import TOO_FEW, Estimate, Metric
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.stats.intervals import critical_value
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve

METHOD = MethodDeclaration(
    name="KS",
    formula="The largest gap, in either direction, between the share of {events} and the share of {non_events} beyond "
    "a score. The interval is Newcombe's for the difference of those two shares. Because the largest of many gaps "
    "flatters, its lower end takes Kolmogorov's multiple, 2.96 at 95%, in place of 1.96.",
    reference="Newcombe (1998), Statistics in Medicine 17, 873–890.",
    limits="It describes one point of the score range, which need not be near any that is used.",
)


def widest_gap(curve: "Curve") -> int:
    """The vertex of the ROC curve that is furthest from the diagonal, as a number of flagged non-event bins."""
    tpr = curve.tp / curve.events.total
    fpr = curve.non_events.running / curve.non_events.total
    # The curve is highest above the diagonal just after a knot, and lowest just before the next.
    above, below = tpr - fpr[::2], fpr[1::2] - tpr
    return 2 * int(above.argmax()) if above.max() >= below.max() else 2 * int(below.argmax()) + 1


def ks(measured: MeasuredCurve) -> Estimate:
    curve, vertex = measured.curve, widest_gap(measured.curve)
    shares = (
        float(curve.tp[vertex // 2] / curve.events.total),
        float(curve.non_events.running[vertex] / curve.non_events.total),
    )
    gap = abs(shares[0] - shares[1])
    if measured.variances is None:
        return Estimate(gap, reason=say(TOO_FEW))
    higher, lower = sorted(zip(shares, measured.variances.ks_sizes, strict=True), reverse=True)

    def interval_at(alpha: float) -> Interval:
        from rankcut.stats.two_rates import difference_ends  # it loads NumPy

        # Somewhere on the curve, the error passes k times its largest standard error with chance 2 exp(-k² / 2).
        low, _ = difference_ends(higher, lower, math.sqrt(2 * math.log(4 / alpha)))
        _, high = difference_ends(higher, lower, critical_value(alpha))
        return max(float(low), 0.0), min(float(high), 1.0)

    return Estimate(gap, interval_at)


KS = Metric(
    key="ks", title="KS", estimate=ks, methods=(METHOD,), format=DECIMAL, bad="low", summary=ScoreSummary("order", 2)
)
