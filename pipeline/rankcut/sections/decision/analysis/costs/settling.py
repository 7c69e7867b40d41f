"""For a choice that is too close to call: the events that would settle it, and what choosing now may lose."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.decision.analysis.costs.uncertainty import SamplingError
from rankcut.stats.intervals import upper_tail

POWER = 0.8
MOST_GROWTH = 1e6  # times the sample's size; a lead that needs more is as good as none

SETTLING = MethodDeclaration(
    name="What would settle a close call",
    formula="If a lead L is true, a sample t times as large shows it clearly with the chance Φ((L − m) × √t / s), "
    "where s is today's standard error and m the margin at that size. The {events} to settle make these chances "
    "multiply to 80%. The expected loss from choosing now is s × (φ(z) − z × (1 − Φ(z))), with z = L / s.",
    reference="Raiffa and Schlaifer (1961), Applied Statistical Decision Theory, Harvard University.",
    limits="The true lead may be smaller than the one observed, and then needs far more {events}.",
)


@dataclass(frozen=True)
class Lead:
    """The preferred rule's lead in cost over one rival, which must be shown to lie above 0."""

    size: float
    error: SamplingError

    def chance_of_showing(self, growth: float) -> float:
        """The power of a sample `growth` times as large, if the true lead is the one observed."""
        margin = self.error.margins(growth=growth)[0]
        return upper_tail((margin - self.size) / math.sqrt(self.error.variance / growth))

    @property
    def expected_loss(self) -> float:
        """E[max(0, −lead)], for a true lead that is normal around the estimate."""
        error = math.sqrt(self.error.variance + self.error.fall**2)
        z = self.size / error
        return error * (NormalDist().pdf(z) - z * upper_tail(z))


def growth_to_settle(leads: Sequence[Lead]) -> float | None:
    """How many times larger a sample must be for an 80% chance of a clear result, or None if no size will do.

    Multiplying the leads' chances errs towards more events, since one rule's leads tend to rise and fall together.
    """

    def is_enough(growth: float) -> bool:
        return math.prod(lead.chance_of_showing(growth) for lead in leads) >= POWER

    return _smallest(is_enough) if is_enough(MOST_GROWTH) else None


def _smallest(is_enough: Callable[[float], bool]) -> float:
    low, high = 1.0, MOST_GROWTH
    while high > 1.0001 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high
