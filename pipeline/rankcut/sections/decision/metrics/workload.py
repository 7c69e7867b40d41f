"""What a pass is worth, and how much work it takes to find one event."""

import math

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import NUMBER
from rankcut.records.base import Interval
from rankcut.sections.decision.metrics import Outcomes
from rankcut.sections.decision.metrics.rates import PRECISION, RATES, rate
from rankcut.sections.metric import Estimate, Metric
from rankcut.text.messages import say

METHOD = MethodDeclaration(
    name="NPV and flags per {event}",
    formula="The negative predictive value (NPV) is correct passes / passed, with Wilson's interval. Flags per {event} "
    "found, the number needed to evaluate, is 1 / precision, and so are the ends of its interval.",
    limits="Both change with the {event} rate.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def _flags_per_event(outcomes: Outcomes) -> Estimate:
    precision = PRECISION.estimate(outcomes)
    if precision.value is None:
        return Estimate(None, reason=precision.reason)

    def interval_at(alpha: float) -> Interval:
        assert precision.interval_at
        low, high = precision.interval_at(alpha)
        return 1 / high, 1 / low if low else math.inf

    bounds = interval_at if precision.interval_at else None
    if precision.value == 0:  # a few flags with no event among them do not show that a limit is passed
        return Estimate(None, bounds, say("No flagged {case} is {an_event}."), infinite=True)
    return Estimate(1 / precision.value, bounds, precision.reason)


NPV = rate("npv", "NPV", ("tn",), ("tn", "fn"), "No {case} is passed.", methods=(RATES, METHOD))
FLAGS_PER_EVENT = Metric(
    key="flags_per_event",
    title="Flags per {event}",
    estimate=_flags_per_event,
    methods=(RATES, METHOD),
    format=NUMBER,
    bad="high",
    span=(1.0, math.inf),
)
