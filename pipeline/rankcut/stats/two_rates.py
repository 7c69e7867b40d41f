"""Intervals that compare two independent rates. Each rate is given as (share, sample size), in numbers or arrays."""

from typing import Any

import numpy as np

from rankcut.stats.intervals import Z, wilson_ends

Sampled = tuple[Any, Any]


def difference_ends(rate: Sampled, other: Sampled, z: float = Z) -> tuple[Any, Any]:
    """The interval of rate − other.

    Each end is the difference ± the root of the summed squares of the distances to the two Wilson ends on that side.
    Newcombe (1998), Statistics in Medicine 17, 873–890, method 10.
    """
    (low, high), (other_low, other_high) = wilson_ends(*rate, z), wilson_ends(*other, z)
    gap = rate[0] - other[0]
    return gap - np.hypot(rate[0] - low, other_high - other[0]), gap + np.hypot(high - rate[0], other[0] - other_low)


def ratio_ends(rate: Sampled, other: Sampled, z: float = Z, correlation: float = 0.0) -> tuple[Any, Any]:
    """The interval of rate / other: every R for which Newcombe's interval of rate − R × other holds 0.

    It starts at 0 when `rate` is 0, and has no upper end (infinity) when `other` is 0.
    Donner and Zou (2012), Statistical Methods in Medical Research 21, 347–359.
    """
    with np.errstate(divide="ignore"):
        return _lowest_ratio(rate, other, z, correlation), 1 / _lowest_ratio(other, rate, z, correlation)


def _lowest_ratio(rate: Sampled, other: Sampled, z: float, correlation: float) -> Any:
    """The smaller root of (p − Rq)² = d² + R²u² − 2 × correlation × Rdu, in a form that never divides by zero.

    Wilson's interval reaches d below p, and u above q.
    """
    p, q, low, high = rate[0], other[0], wilson_ends(*rate, z)[0], wilson_ends(*other, z)[1]
    constant, square = np.maximum(low * (2 * p - low), 0), high * (2 * q - high)
    middle = p * q - correlation * (p - low) * (high - q)
    divisor = middle + np.sqrt(np.maximum(middle**2 - constant * square, 0))
    return np.where(p > 0, constant / np.maximum(divisor, np.finfo(float).tiny), 0.0)
