"""Which groups to pool, so that neither a published group nor a difference between some describes only a few cases."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rankcut.records.base import POOL

Cases = Mapping[str, float]  # by value
Parents = Mapping[str, str]  # for each value of one column, the one value of another column that all its rows have


def small_values(cases: Cases, least: int, pooled: Collection[str] = (), spared: str | None = None) -> set[str]:
    """The values with fewer than `least` cases and, while they have too few between them, the next smallest.

    `pooled` are in the pool already. `spared` is the last to join it. Ties go by name, so row order changes nothing.
    """
    pool = {value for value, count in cases.items() if count < least}.union(pooled)
    if pool and POOL in cases:  # the data came with a pool of its own
        pool.add(POOL)
    for value in _in_joining_order(cases.keys() - pool, cases, spared):
        if not 0 < sum(cases[member] for member in pool) < least:
            break
        pool.add(value)
    return pool


@dataclass(frozen=True)
class TinyPeriods:
    """Periods cannot be pooled without losing their order, so a tiny one keeps its name and loses its outcomes."""

    labelled: Sequence[str] = ()  # all the periods that have outcomes, in time order
    tiny: Collection[str] = ()  # those with under `min_group` cases
    withheld: Collection[str] = ()  # the tiny ones, and enough others that they do not follow from the totals

    @classmethod
    def of(cls, cases: Cases, least: int) -> "TinyPeriods":
        if len(cases) < 2:  # the only period is the whole sample
            return cls(list(cases))
        return cls(list(cases), {period for period, n in cases.items() if n < least}, small_values(cases, least))

    def __contains__(self, period: object) -> bool:
        return period in self.tiny


def pools_of(
    cases: Mapping[str, Cases],
    within: Mapping[tuple[str, str], Parents],
    least: int,
    spared: Mapping[str, str | None],
    scales: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, set[str]]:
    """The values to pool in each column of `cases`.

    `within` names each pair of columns in which the first subdivides the second, as a cross does its margins and a
    branch its region. A margin less its named subdivisions is then as good as published, so it too must be large.
    `scales` gives, for each column of grades, its values in the order of their scores.
    """
    pools = {column: small_values(counts, least, spared=spared.get(column)) for column, counts in cases.items()}
    while True:
        before = sum(map(len, pools.values()))
        for column, scale in (scales or {}).items():
            while joining := _neighbour_of_small_run(cases[column], pools[column], scale, least):
                pools[column].add(joining)
        for (inner, outer), parents in within.items():
            if (outer, inner) in within and inner in pools and outer in pools:  # the same groups under two names
                pools[outer].update(parents[value] for value in pools[inner] if value in parents)
        for column, counts in cases.items():
            margins = [
                {value: POOL if parent in pools.get(other, ()) else parent for value, parent in parents.items()}
                for (inner, other), parents in within.items()
                if inner == column
            ]
            while joining := _value_covering_margins(counts, pools[column], margins, least, spared.get(column)):
                pools[column].add(joining)
        if before == sum(map(len, pools.values())):
            return pools


def _neighbour_of_small_run(cases: Cases, pool: set[str], scale: Sequence[str], least: int) -> str | None:
    """A grade that must join the pool, because pooled grades that lie side by side have too few cases between them.

    A curve has a point at each end of a named grade, so it gives the outcomes of any run of grades between two.
    """
    for is_pooled, members in groupby(range(len(scale)), key=lambda place: scale[place] in pool):
        run = list(members)
        if is_pooled and sum(cases[scale[place]] for place in run) < least:
            neighbours = [scale[place] for place in (run[0] - 1, run[-1] + 1) if 0 <= place < len(scale)]
            return next(iter(_in_joining_order(neighbours, cases, None)), None)
    return None


def _value_covering_margins(
    cases: Cases, pool: set[str], margins: Sequence[Parents], least: int, spared: str | None
) -> str | None:
    """A value that must join the pool, because the margins give away a small part of it."""
    named = _in_joining_order(cases.keys() - pool, cases, spared)
    for parents in margins:
        rest: defaultdict[str, float] = defaultdict(float)
        for value in pool:
            rest[parents[value]] += cases[value]
        if joining := next((value for value in named if 0 < rest[parents[value]] < least), None):
            return joining
    if len(margins) < 2 or not (exposed := _exposed(cases, pool, margins, least)):
        return None
    # The value that closes the gap shares its margins with pooled ones. Failing that, one is pooled as a step to it.
    touched = [{parents[value] for value in pool} for parents in margins]
    closing = (value for value in named if all(p[value] in seen for p, seen in zip(margins, touched, strict=True)))
    helpful = (value for value in closing if _exposed(cases, pool | {value}, margins, least) < exposed)
    return next(helpful, named[0] if named else None)


def _exposed(cases: Cases, pool: set[str], margins: Sequence[Parents], least: int) -> set[str]:
    """The small pooled values that follow from adding and subtracting the slices of several margins.

    A value follows exactly when its unit vector lies in the span of the slices, so that projection keeps its length.
    """
    if not (values := sorted(pool)):
        return set()
    slices = [[p[value] == parent for value in values] for p in margins for parent in {p[value] for value in values}]
    sums = np.array(slices, dtype=float)
    kept = (np.linalg.pinv(sums, rcond=1e-9) @ sums).diagonal()
    return {value for value, length in zip(values, kept, strict=True) if length > 1 - 1e-9 and cases[value] < least}


def _in_joining_order(values: Collection[str], cases: Cases, spared: str | None) -> list[str]:
    return sorted(values, key=lambda value: (value == spared, cases[value], value))
