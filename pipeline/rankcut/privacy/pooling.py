"""Which groups to pool, so that neither a published group nor a difference between some describes only a few cases."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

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


def pools_of(
    cases: Mapping[str, Cases], within: Mapping[tuple[str, str], Parents], least: int, spared: Mapping[str, str | None]
) -> dict[str, set[str]]:
    """The values to pool in each column of `cases`.

    `within` names each pair of columns in which the first subdivides the second, as a cross does its margins and a
    branch its region. A margin less its named subdivisions is then as good as published, so it too must be large.
    """
    pools = {column: small_values(counts, least, spared=spared.get(column)) for column, counts in cases.items()}
    while True:
        before = sum(map(len, pools.values()))
        for column, counts in cases.items():
            margins = [
                {value: POOL if parent in pools.get(other, ()) else parent for value, parent in parents.items()}
                for (inner, other), parents in within.items()
                if inner == column
            ]
            while joining := _cover(counts, pools[column], margins, least, spared.get(column)):
                pools[column].add(joining)
        if before == sum(map(len, pools.values())):
            return pools


def _cover(cases: Cases, pool: set[str], margins: Sequence[Parents], least: int, spared: str | None) -> str | None:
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
