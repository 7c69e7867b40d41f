"""Whether an estimate has changed between two independent samples, from each one's value and 95% interval alone.

A change is clear when a one-sided test at the caller's level says so, and material by its estimate. It is ruled out
when the 95% interval of the change stops short of a material one.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeVar

from rankcut.stats.intervals import Z
from rankcut.stats.tolerance import at_most
from rankcut.stats.two_rates import difference_ends, ratio_ends

T = TypeVar("T")
ChangeVerdict = Literal["material", "slight", "ruled_out", "inconclusive"]
CLEAR = ("material", "slight")
NEXT_TO_NO_CASES = 1e-9  # the size behind an interval from 0 to 1
MATERIAL_FALL = 0.02  # in AUC
MATERIAL_RATIO = 1.5  # of two error rates, or of two flag rates


def _critical(alpha: float) -> float:
    return -NormalDist().inv_cdf(alpha)


def either_side(
    running: Callable[[Sequence[T], Sequence[float]], list[T]], estimates: Sequence[T], weights: Sequence[float]
) -> Iterator[tuple[T, T]]:
    """For each date between two periods: all the estimates before it joined, and all those after it."""
    return zip(running(estimates, weights)[:-1], running(estimates[::-1], weights[::-1])[-2::-1], strict=True)


class SampledAuc(NamedTuple):
    """An AUC with a standard error for each side, since its interval is lopsided near 1."""

    value: float
    error_below: float
    error_above: float

    @classmethod
    def of(cls, auc: float, interval: tuple[float, float], error: float | None = None) -> "SampledAuc":
        """DeLong's `error` is only a floor: it is too small where a few events rank well, and 0 if all scores tie."""
        return cls(auc, *(max(error or 0.0, abs(end - auc) / Z) for end in interval))

    @classmethod
    def running_means(cls, aucs: Sequence["SampledAuc"], weights: Sequence[float]) -> list["SampledAuc"]:
        """The first AUC, the mean of the first two, and so on: Σ w × AUC / Σ w, with errors √Σ (w × error)² / Σ w."""
        means, total, value, below, above = [], 0.0, 0.0, 0.0, 0.0
        for auc, weight in zip(aucs, weights, strict=True):
            total, value = total + weight, value + weight * auc.value
            below, above = math.hypot(below, weight * auc.error_below), math.hypot(above, weight * auc.error_above)
            means.append(cls(value / total, below / total, above / total))
        return means


def fall_z(before: SampledAuc, now: SampledAuc) -> float:
    """A fall is noise if the earlier AUC was truly lower or the later one higher, so those sides' errors count."""
    fall = before.value - now.value
    return fall / math.hypot(before.error_below, now.error_above) if fall > 0 else 0.0


def auc_fall(before: SampledAuc, now: SampledAuc, alpha: float) -> ChangeVerdict:
    """The errors are joined as in Zou and Donner (2008), Statistics in Medicine 27, 1693–1702."""
    fall = before.value - now.value
    if fall_z(before, now) > _critical(alpha):
        return "material" if at_most(MATERIAL_FALL, fall) else "slight"
    return "ruled_out" if fall + Z * math.hypot(before.error_above, now.error_below) < MATERIAL_FALL else "inconclusive"


class SampledRate(NamedTuple):
    """A share, and the number of independent cases that it is worth."""

    share: float
    size: float

    @classmethod
    def of(cls, share: float, interval: tuple[float, float]) -> "SampledRate":
        """Wilson's interval solved for its size, which so carries any allowance for weights, clusters and folds."""
        end = interval[1] if share < 0.5 else interval[0]
        return cls(share, max(Z * Z * end * (1 - end) / (share - end) ** 2, NEXT_TO_NO_CASES))

    @classmethod
    def running_pools(cls, rates: Sequence["SampledRate"], weights: Sequence[float]) -> list["SampledRate"]:
        """The first rate, the first two pooled, and so on. A pool is worth (Σ w)² / Σ (w² / size) cases."""
        pools, total, share, squares = [], 0.0, 0.0, 0.0
        for rate, weight in zip(rates, weights, strict=True):
            total, share, squares = total + weight, share + weight * rate.share, squares + weight**2 / rate.size
            pools.append(cls(min(share / total, 1.0), total**2 / squares))
        return pools

    @property
    def complement(self) -> "SampledRate":
        return SampledRate(1 - self.share, self.size)


def rate_rise(before: SampledRate, now: SampledRate, alpha: float, material: float = math.inf) -> ChangeVerdict:
    """A rise is material at `MATERIAL_RATIO` times, or at a difference of `material`."""
    if difference_ends(now, before, _critical(alpha))[0] > 0:
        is_large = at_most(material, now.share - before.share) or at_most(MATERIAL_RATIO * before.share, now.share)
        return "material" if is_large else "slight"
    is_small = difference_ends(now, before)[1] < material and ratio_ends(now, before)[1] < MATERIAL_RATIO
    return "ruled_out" if is_small else "inconclusive"


def flag_rate_change(before: SampledRate, now: SampledRate, alpha: float) -> ChangeVerdict:
    """Two-sided. Where most cases are flagged, the ratio is that of the shares that pass, which is the larger."""
    if before.share + now.share > 1:
        before, now = before.complement, now.complement
    verdicts = rate_rise(before, now, alpha / 2), rate_rise(now, before, alpha / 2)
    gravest_first: tuple[ChangeVerdict, ...] = ("material", "slight", "inconclusive", "ruled_out")
    return min(verdicts, key=gravest_first.index)
