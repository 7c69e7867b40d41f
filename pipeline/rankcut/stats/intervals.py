"""The intervals that more than one section uses. `alpha` is the chance that one misses: 0.05 gives a 95% interval."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Any

Z = NormalDist().inv_cdf(0.975)
LEVEL = 0.05
MANY_DEGREES = 20_000  # past this, a short series gives Student's t to the last digits, and SciPy need not load


def upper_tail(z: float) -> float:
    """The chance that a standard normal variable exceeds z."""
    return math.erfc(z / math.sqrt(2)) / 2


@lru_cache(maxsize=64)
def critical_value(alpha: float, degrees_of_freedom: float = math.inf) -> float:
    """The two-sided critical value of Student's t or, by default, of the normal distribution."""
    if degrees_of_freedom > MANY_DEGREES:  # Abramowitz and Stegun (1964), formula 26.7.5
        z = NormalDist().inv_cdf(1 - alpha / 2)
        terms = (z * z + 1) / 4, (5 * z**4 + 16 * z * z + 3) / 96, (3 * z**6 + 19 * z**4 + 17 * z * z - 15) / 384
        return z + z * sum(term / degrees_of_freedom**power for power, term in enumerate(terms, 1))
    from scipy.special import stdtrit  # slow to load

    return float(stdtrit(max(degrees_of_freedom, 1), 1 - alpha / 2))


def wilson_ends(share: Any, size: Any, z: float = Z) -> tuple[Any, Any]:
    """Wilson's score interval, for numbers or arrays: every p with (share − p)² ≤ z² × p × (1 − p) / size.

    Wilson (1927), Journal of the American Statistical Association 22, 209–212.
    """
    shrinkage = z * z / size
    centre = (share + shrinkage / 2) / (1 + shrinkage)
    half = (shrinkage * share * (1 - share) + shrinkage * shrinkage / 4) ** 0.5 / (1 + shrinkage)
    return centre - half, centre + half


def wilson(
    share: float, size: float, alpha: float = LEVEL, degrees_of_freedom: float = math.inf
) -> tuple[float, float]:
    """Wilson's interval for one share, with its ends exact at 0 and 1.

    A size that was itself estimated, from few clusters, has degrees of freedom (Korn and Graubard, 1998).
    """
    low, high = wilson_ends(share, size, critical_value(alpha, degrees_of_freedom))
    return 0.0 if share == 0 else max(low, 0.0), 1.0 if share == 1 else min(high, 1.0)


def wald(estimate: float, error: float | None, floor: float = 0.0) -> tuple[float, float] | None:
    """estimate ± 1.96 standard errors, kept between `floor` and 1. None without a standard error."""
    return None if error is None else (max(estimate - Z * error, floor), min(estimate + Z * error, 1.0))


def spanning(*intervals: tuple[float, float]) -> tuple[float, float]:
    """The shortest interval that holds all of these."""
    return min(low for low, _ in intervals), max(high for _, high in intervals)
