"""The one-factor test: how likely a count of events is when a shock that all cases share makes good and bad years."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration

NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(10)
FACTOR_STEPS = np.arange(-12.0, 13.0)  # in standard deviations; the chance beyond them is under 1e-32
COUNT_STEPS = np.arange(-8.0, 9.0)
CORRELATIONS = (0.0001, 0.001, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)  # among which a tipping point is bracketed

ONE_FACTOR = MethodDeclaration(
    name="The one-factor test",
    formula="Given a standard normal factor Z, {events} are binomial with the chance Φ((Φ⁻¹(p) − √ρ × Z) / √(1 − ρ)), "
    "where p is the mean probability and ρ the asset correlation. The test averages that binomial's tail over Z.",
    reference="Vasicek (2002), Risk 15(12), 160–162.",
    limits="All {cases} share one draw of Z, so the test is cautious for a sample of several years.",
)


@dataclass(frozen=True)
class Binomial:
    """A group's outcome as a count. With sampling weights or clusters, `size` is its effective number of cases."""

    size: float
    rate: float
    probability: float

    def at_least(self, correlation: float) -> float:
        """The chance of at least so many events."""
        return _upper_tail(self.size * self.rate, self.size, self.probability, correlation)

    def at_most(self, correlation: float) -> float:
        return _upper_tail(self.size * (1 - self.rate), self.size, 1 - self.probability, correlation)

    def is_clear(self, correlation: float, alpha: float) -> bool:
        """Whether the rate differs from the probability, by a two-sided test."""
        tail = self.at_least if self.rate > self.probability else self.at_most
        return tail(correlation) < alpha / 2

    def chance_from(self, alpha: float) -> float | None:
        """The least correlation at which the gap is not clear, rounded up to two digits. None if none up to 90% is."""
        above = next((each for each in CORRELATIONS if not self.is_clear(each, alpha)), None)
        if above is None or above == CORRELATIONS[0]:
            return above
        below = CORRELATIONS[CORRELATIONS.index(above) - 1]
        least = _first(lambda correlation: not self.is_clear(correlation, alpha), below, above)
        return float(Context(prec=2, rounding=ROUND_CEILING).plus(Decimal(repr(least))))

    def clear_from(self, correlation: float, alpha: float) -> float | None:
        """The multiple of the predicted events from which an excess is clear. None if not even all the cases are."""

        def is_clear(rate: float) -> bool:
            return replace(self, rate=rate).at_least(correlation) < alpha / 2

        if self.probability < 1e-100 or not is_clear(1.0):
            return None
        return _first(is_clear, self.probability, 1.0) / self.probability


def _first(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition starts to hold, to four digits. Both ends are above 0, and it holds at `high`."""
    while high > low * 1.0001:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _upper_tail(count: float, size: float, probability: float, correlation: float) -> float:
    """P(X ≥ count), by Gauss–Legendre quadrature over the factor.

    In a large group the binomial tail is nearly a step in the factor, so the panels also part along that step.
    """
    from scipy.special import betainc, betaincinv, ndtr, ndtri  # slow to load, and only calibration needs it

    if count <= 0:
        return 1.0
    shape = count, size - count + 1
    if correlation == 0 or not 0 < probability < 1:
        return float(betainc(*shape, probability))
    centre, loading, rest = ndtri(probability), math.sqrt(correlation), math.sqrt(1 - correlation)
    along_step = (centre - rest * ndtri(betaincinv(*shape, ndtr(COUNT_STEPS)))) / loading
    ends = np.unique(np.append(FACTOR_STEPS, along_step[abs(along_step) < FACTOR_STEPS[-1]]))
    half = np.diff(ends)[:, None] / 2
    factor = ends[:-1, None] + half * (NODES + 1)
    tails = betainc(*shape, ndtr((centre - loading * factor) / rest))
    return min(float((half * NODE_WEIGHTS * tails * np.exp(-(factor**2) / 2)).sum()) / math.sqrt(2 * math.pi), 1.0)
