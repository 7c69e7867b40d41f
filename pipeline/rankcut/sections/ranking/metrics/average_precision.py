"""Average precision: the area under the precision-recall curve, as a step-wise sum."""

from functools import partial
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.privacy.summaries import ScoreSummary
from rankcut.sections.metric import TOO_FEW, Estimate, Metric
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.stats.means import skewed_interval
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve

METHOD = MethodDeclaration(
    name="Average precision and gains",
    formula="Average precision is the sum, over distinct scores, of the rise in recall times the precision there, "
    "without interpolation. Its interval rests on each {case}'s influence on it. "
    "Gains give the share of {events} among the riskiest tenths of the {cases}; {cases} that tie "
    "across a border are shared out in proportion.",
    limits="Both change with the {event} rate, so they do not carry over to a scenario with another one.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def average_precision(curve: "Curve") -> float:
    tp = curve.tp[1:]
    return min(float(curve.events.weight @ (tp / (tp + curve.fp[1:]))) / curve.events.total, 1.0)


def _estimate(measured: MeasuredCurve) -> Estimate:
    value, sizes = average_precision(measured.curve), measured.auc_variance
    if measured.variances is None or sizes is None:
        return Estimate(value, reason=say(TOO_FEW))
    # One more event moves it by about 1 / events of the way to 0 or to 1.
    steps = value / sizes.events / 2, (1 - value) / sizes.events / 2
    degrees = min(sizes.events, sizes.non_events) - 1
    return Estimate(
        value, partial(skewed_interval, value, measured.variances.average_precision, degrees, steps)
    ).within(0, 1)


AVERAGE_PRECISION = Metric(
    key="average_precision",
    title="Average precision",
    estimate=_estimate,
    methods=(METHOD,),
    format=DECIMAL,
    bad="low",
    summary=ScoreSummary("order"),
)
