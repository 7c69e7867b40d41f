"""The Kolmogorov–Smirnov statistic."""

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.sections.metric import Estimate, Metric
from rankcut.sections.ranking.metrics import MeasuredCurve

METHOD = MethodDeclaration(
    name="KS",
    formula="The largest gap, in either direction, between the share of events and the share of non-events beyond a "
    "score.",
    limits="It describes one point of the score range, which need not be near any that is used.",
)


def ks(measured: MeasuredCurve) -> Estimate:
    curve = measured.curve
    tpr = curve.tp / curve.events.total
    fpr = curve.non_events.running / curve.non_events.total
    # The curve is highest above the diagonal just after a knot, and lowest just before the next.
    return Estimate(float(max((tpr - fpr[::2]).max(), (fpr[1::2] - tpr).max())))


KS = Metric(key="ks", title="KS", estimate=ks, methods=(METHOD,), format=DECIMAL, bad="low")
