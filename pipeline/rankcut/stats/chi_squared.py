"""The chi-squared test of whether two samples share one distribution, and the interval that inverting it gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

NEARLY_NORMAL = 1e4  # past this, the root of a non-central chi-squared variable is normal with variance 1


@dataclass(frozen=True, slots=True)
class TwoSampleTest:
    statistic: float
    degrees_of_freedom: int
    size: float  # 1 / (1 / m + 1 / n), for samples of m and n

    @classmethod
    def of(cls, shares: Sequence[float], size: float, others: Sequence[float], other_size: float) -> "TwoSampleTest":
        """Pearson's X² = Σ (share − other share)² / (pooled share × (1 / m + 1 / n)), over the bins with any case.

        With weights or clusters, m and n are effective sizes. That is the first-order correction of Rao and Scott
        (1981), Journal of the American Statistical Association 76, 221–230.
        """
        weight, joint = size / (size + other_size), 1 / (1 / size + 1 / other_size)
        pairs = [(a, b) for a, b in zip(shares, others, strict=True) if a or b]
        distance = math.fsum((a - b) ** 2 / (weight * a + (1 - weight) * b) for a, b in pairs)
        return cls(joint * distance, max(len(pairs) - 1, 1), joint)

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc  # slow to load

        return float(chdtrc(self.degrees_of_freedom, self.statistic))

    def noncentrality(self, alpha: float) -> tuple[float, float]:
        """The interval for λ, the part of X² that is a real difference. It starts at 0 if the test finds none."""
        from scipy.special import chndtrinc, ndtri

        statistic, degrees = self.statistic, self.degrees_of_freedom
        if statistic > NEARLY_NORMAL + 2 * degrees:
            root, z = math.sqrt(statistic - degrees + 1), -float(ndtri(alpha / 2))
            return (root - z) ** 2, (root + z) ** 2
        low = float(chndtrinc(statistic, degrees, 1 - alpha / 2)) if self.p_value < alpha / 2 else 0.0
        # A statistic that chance has left below its mean would otherwise rule out every difference.
        return low, float(chndtrinc(max(statistic, degrees), degrees, alpha / 2))
