"""The sampling error of a total, and the interval that follows from it at any level."""

import math
from dataclasses import dataclass

from rankcut.records.base import Interval
from rankcut.stats.intervals import LEVEL, critical_value


@dataclass(frozen=True)
class SamplingError:
    """Of a cost, or of the difference of two, in one scenario."""

    variance: float
    shift: float  # how far the imaginary cases move the estimate
    fall: float  # how far one unseen case with a very large amount could lower it
    rise: float  # and how far it could raise it
    degrees_of_freedom: float = math.inf  # finite with clusters

    def __neg__(self) -> "SamplingError":
        return SamplingError(self.variance, -self.shift, self.rise, self.fall, self.degrees_of_freedom)

    def margins(self, alpha: float = LEVEL, growth: float = 1.0) -> tuple[float, float]:
        """How far the interval reaches below and above the estimate, in a sample `growth` times as large.

        On each side, margin = d ∓ shift + z × √(variance + d²), where d is that side's `fall` or `rise`.
        """
        z, shift = critical_value(alpha, growth * self.degrees_of_freedom), self.shift / growth
        below, above = (
            unseen + z * math.sqrt(self.variance / growth + unseen**2)
            for unseen in (self.fall / growth, self.rise / growth)
        )
        return max(below - shift, 0.0), max(above + shift, 0.0)

    def around(self, value: float, alpha: float = LEVEL) -> Interval:
        """The interval at the level 1 − alpha. It always holds the estimate."""
        below, above = self.margins(alpha)
        return value - below, value + above
