"""The share of the events' amount that a rule catches. A rule can catch few events and most of the money."""

from dataclasses import dataclass

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import PERCENT
from rankcut.records.base import Interval
from rankcut.sections.metric import Estimate, Metric
from rankcut.stats.intervals import spanning, wilson
from rankcut.text.messages import say

METHOD = MethodDeclaration(
    name="Amount caught",
    formula="The amounts of the flagged {events} over those of all. The interval is Wilson's, for the smaller of two "
    "sample sizes: that which gives the ratio's linearised variance, and Kish's, (Σ amounts)² / Σ amounts², which "
    "allows for one unseen amount of twice the largest. For a cross-validated rule it holds the intervals around "
    "both the held-out and the in-sample share.",
    limits="Amounts far larger than any in the sample may be caught more or less often than those seen.",
)


@dataclass(frozen=True)
class CaughtAmount:
    """One rule and one amount column."""

    share: float | None  # cross-validated, where the threshold was chosen on these rows; None if all amounts are 0
    in_sample: float = 0.0
    effective_events: float = 1.0


def _amount_caught(caught: CaughtAmount) -> Estimate:
    share = caught.share
    if share is None:
        return Estimate(None, reason=say("The amounts of the {events} are all zero."))

    def interval_at(alpha: float) -> Interval:
        return spanning(*(wilson(centre, caught.effective_events, alpha) for centre in (share, caught.in_sample)))

    return Estimate(share, interval_at)


AMOUNT_CAUGHT = Metric(
    key="amount_caught", title="Amount caught", estimate=_amount_caught, methods=(METHOD,), format=PERCENT, bad="low"
)
