"""Average precision: the area under the precision-recall curve, as a step-wise sum."""

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.sections.metric import Estimate, Metric
from rankcut.sections.ranking.metrics import MeasuredCurve

METHOD = MethodDeclaration(
    name="Average precision and gains",
    formula="Average precision is the sum, over distinct scores, of the rise in recall times the precision there, "
    "without interpolation. Gains give the share of events among the riskiest tenths of the cases; cases that tie "
    "across a border are shared out in proportion.",
    limits="Both change with prevalence, so they do not carry over to a scenario with another one.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def average_precision(measured: MeasuredCurve) -> Estimate:
    curve = measured.curve
    tp = curve.tp[1:]
    return Estimate(min(float(curve.events.weight @ (tp / (tp + curve.fp[1:]))) / curve.events.total, 1.0))


AVERAGE_PRECISION = Metric(
    key="average_precision",
    title="Average precision",
    estimate=average_precision,
    methods=(METHOD,),
    format=DECIMAL,
    bad="low",
)
