"""The calibration metrics. Each is a function of one model's `CalibrationSums`, in the whole sample or in a slice."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rankcut.sections.metric import Estimate

if TYPE_CHECKING:
    from rankcut.tally.moments import JointMoments

# Quantities of one case, as coefficients of the features of an event and of a non-event.
Quantity = tuple[tuple[float, ...], tuple[float, ...]]
CASE: Quantity = ((1, 0, 0, 0), (1, 0, 0, 0))
OUTCOME: Quantity = ((1, 0, 0, 0), (0, 0, 0, 0))
PROBABILITY: Quantity = ((0, 1, 0, 0), (0, 1, 0, 0))
SQUARED_ERROR: Quantity = ((0, 0, 1, 0), (0, 0, 1, 0))
LOSS: Quantity = ((0, 0, 0, 1), (0, 0, 0, 1))  # -ln(the probability of what happened), or 0 if that is infinite


@dataclass(frozen=True)
class CalibrationSums:
    """Weighted sums over the cases, and the two logistic fits."""

    moments: "JointMoments"
    impossible: int  # rows whose outcome was given probability 0
    intercept: Estimate
    slope: Estimate

    def total(self, quantity: Quantity) -> float:
        return float(self.moments.events.sums @ quantity[0] + self.moments.non_events.sums @ quantity[1])

    def ratio(self, top: Quantity, bottom: Quantity) -> float:
        return self.total(top) / self.total(bottom)

    def variance_of_ratio(self, top: Quantity, bottom: Quantity) -> float:
        """Σ over units of (top − ratio × bottom)² / (Σ bottom)², by linearisation. Cochran (1977), chapter 6."""
        ratio, total = self.ratio(top, bottom), self.total(bottom)
        events, non_events = (
            [(a - ratio * b) / total for a, b in zip(*of_class, strict=True)]
            for of_class in zip(top, bottom, strict=True)
        )
        return self.moments.variance_of_total(events, non_events)
