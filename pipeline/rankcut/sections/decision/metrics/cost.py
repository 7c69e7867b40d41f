"""Cost, as the subject of a limit. It is only ever one rule's less another's, in one cell."""

import math

from rankcut.exhibits.formats import AMOUNT
from rankcut.sections.metric import Estimate, Metric

COST_DIFFERENCE: Metric[Estimate] = Metric(
    key="cost",
    title="Cost",
    estimate=lambda difference: difference,  # the cost grid has already worked it out
    methods=(),
    format=AMOUNT,
    bad="high",
    span=(-math.inf, math.inf),
    only_versus=True,
)
