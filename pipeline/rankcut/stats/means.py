"""Intervals for a mean, or for anything else that has a variance."""

import math

from rankcut.stats.intervals import critical_value


def student_interval(value: float, variance: float, degrees_of_freedom: float, alpha: float) -> tuple[float, float]:
    """value ± t standard errors."""
    half = critical_value(alpha, degrees_of_freedom) * math.sqrt(variance)
    return value - half, value + half


def skewed_interval(
    value: float, variance: float, degrees_of_freedom: float, steps: tuple[float, float], alpha: float
) -> tuple[float, float]:
    """An interval for a mean that a few rare cases can move, which the sample may happen to lack.

    `steps` says how far one such case would move it down, and how far up. If the true mean is a distance d away because
    of them, their number is about Poisson and adds d × step to the variance. Each end therefore solves

        d² = t² × variance + z² × d × step.

    For a count of rare events, the upper end is that of the Poisson score interval.
    """
    squared = critical_value(alpha, degrees_of_freedom) ** 2 * variance
    down, up = (critical_value(alpha) ** 2 * step / 2 for step in steps)
    return value - down - math.sqrt(squared + down * down), value + up + math.sqrt(squared + up * up)


def paired_interval(
    difference: float, variance: float, size: float, degrees_of_freedom: float, stake: float, alpha: float
) -> tuple[float, float]:
    """An interval for the mean difference between two measurements of the same `size` cases.

    Two imaginary cases are added, which differ by `stake` one way and the other, so that a few disagreements never
    look certain. For two shares the stake is 1, and this is the adjusted Wald interval of Bonett and Price (2012),
    Journal of Educational and Behavioral Statistics 37, 479–488.
    """
    padded = size + 2
    centre = difference * size / padded
    squares = size * size * variance + size * (difference - centre) ** 2 + 2 * (stake * stake + centre * centre)
    low, high = student_interval(centre, squares / padded**2, degrees_of_freedom, alpha)
    return min(low, difference), max(high, difference)
