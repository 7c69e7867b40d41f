"""An interval for AUC that holds its level with few events, and near 0 or 1."""

import math
from dataclasses import dataclass

from rankcut.stats.intervals import critical_value, spanning

FEW_CASES = 200  # in the rarer class. Below this, DeLong's variance is too unsteady to be relied on alone.
FEW_MISRANKED = 10  # those cases times (1 - AUC). Near 1, a handful decide the variance, however large the sample.
HALVINGS = 44


@dataclass(frozen=True, slots=True)
class AucVariance:
    """DeLong's variance of an AUC, or of a difference between two, and what it rests on."""

    total: float
    degrees_of_freedom: float
    events: float  # the effective number of them
    non_events: float


def auc_interval(auc: float, variance: AucVariance, alpha: float) -> tuple[float, float]:
    """DeLong's interval on the logit scale. Where few cases bear on the variance, it holds Newcombe's too."""
    if not (variance.total and 0 < auc < 1):
        return _newcombe(auc, variance, alpha)
    half = critical_value(alpha, variance.degrees_of_freedom) * math.sqrt(variance.total) / (auc * (1 - auc))
    factor = math.exp(-half)  # by which the odds may differ
    logit = auc * factor / (auc * factor + 1 - auc), auc / (auc + (1 - auc) * factor)
    cases = min(variance.events, variance.non_events)
    few = cases < FEW_CASES or cases * min(auc, 1 - auc) < FEW_MISRANKED
    return spanning(logit, _newcombe(auc, variance, alpha)) if few else logit


def _newcombe(auc: float, sizes: AucVariance, alpha: float) -> tuple[float, float]:
    """Every θ with (AUC − θ)² ≤ z² V(θ), for m events and n non-events, where

        V(θ) = θ (1 − θ) × [1 + ((m + n) / 2 − 1) × ((1 − θ) / (2 − θ) + θ / (1 + θ))] / (m n).

    Method 5 of Newcombe (2006), Statistics in Medicine 25, 559–573.
    """
    scale = critical_value(alpha) ** 2 / (sizes.events * sizes.non_events)
    others = (sizes.events + sizes.non_events) / 2 - 1

    def end(outside: float) -> float:
        inside = auc
        for _ in range(HALVINGS):
            x = (inside + outside) / 2
            if (auc - x) ** 2 <= scale * x * (1 - x) * (1 + others * ((1 - x) / (2 - x) + x / (1 + x))):
                inside = x
            else:
                outside = x
        return inside

    return end(0.0), end(1.0)
