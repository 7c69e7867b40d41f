"""Complementary suppression: which slices to withhold beside the small ones, so that none follows from the totals."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from rankcut.records.base import SliceName

Name = TypeVar("Name")
Counts = Mapping[Hashable, float]  # a slice's cases of each kind, such as its events or a rule's false alarms
# The finest parts of a column that subdivides others: for each part, the slice that holds it in each of those columns.
Subdivision = Sequence[Mapping[str, str]]


def has_small(counts: Counts, least: int) -> bool:
    return any(0 < count < least for count in counts.values())


def with_complements(
    rows: Mapping[Name, Counts], hidden: Collection[Name], least: int, spared: Collection[Name] = (), zeros: bool = True
) -> set[Name]:
    """`hidden`, and enough other rows of a table whose totals are known.

    The totals give away the withheld rows' sum of each kind. So that sum must be at least `least`, and be shared by two
    rows or more. A case can then always be moved between them, and none of their counts is fixed. Without `zeros`, a
    kind that no withheld row has may stay at 0. The `spared` rows join last.
    """
    found = {name for name in rows if name in hidden}
    while found and (lacking := _shortfalls([rows[name] for name in found], least, zeros)):
        helpful = [name for name, counts in rows.items() if name not in found and any(map(counts.get, lacking))]
        if not helpful:
            break

        def cost(name: Name) -> tuple[bool, int, float]:
            still = sum(rows[name].get(kind, 0) < max(need, 1) for kind, need in lacking.items())
            return name in spared, still, sum(rows[name].values())

        found.add(min(helpful, key=cost))
    return found


def _shortfalls(rows: Sequence[Counts], least: int, zeros: bool) -> dict[Hashable, float]:
    """The kinds that these rows do not yet hide, each with the number of cases that it is short of."""
    held = {kind: [n for counts in rows if (n := counts.get(kind))] for kind in {k for counts in rows for k in counts}}
    return {
        kind: least - sum(counts)
        for kind, counts in held.items()
        if (counts or zeros) and (len(counts) < 2 or sum(counts) < least)
    }


def slices_with_complements(
    slices: Mapping[SliceName, Counts],
    subdivisions: Mapping[str, Subdivision],
    hidden: Collection[SliceName],
    least: int,
    spared: Collection[SliceName],
) -> set[SliceName]:
    """`with_complements`, for every column. A published slice is one more total for any column that subdivides it."""
    found = set(hidden)
    while True:
        before = len(found)
        for members in _with_known_total(slices, subdivisions, found):
            found |= with_complements({name: slices[name] for name in members}, found, least, spared)
        for column, parts in subdivisions.items() if len(found) == before else ():
            if telling := _slices_that_disclose(slices, column, parts, found):
                found.add(min(telling, key=lambda n: (n in spared, n[0] != column, sum(slices[n].values()), n)))
        if len(found) == before:
            return found


def _with_known_total(
    slices: Mapping[SliceName, Counts], subdivisions: Mapping[str, Subdivision], hidden: Collection[SliceName]
) -> Iterator[list[SliceName]]:
    """The slices of each column, then those that lie wholly within each published slice of another."""
    for column in dict.fromkeys(column for column, _ in slices):
        yield [name for name in slices if name[0] == column]
    for column, parts in subdivisions.items():
        for outer in (outer for outer in parts[0] if outer != column):
            parents: dict[str, set[str]] = {}
            for part in parts:
                parents.setdefault(part[column], set()).add(part[outer])
            for parent in sorted({part[outer] for part in parts if (outer, part[outer]) not in hidden}):
                yield [(column, value) for value, own in parents.items() if own == {parent}]


def _slices_that_disclose(
    slices: Mapping[SliceName, Counts], column: str, parts: Subdivision, hidden: Collection[SliceName]
) -> list[SliceName]:
    """The published slices from which some withheld count follows by adding and subtracting.

    A count follows when its slice, as a set of parts, lies in the span of the published slices. Parts that have no case
    of that kind are left out, since no count can fall below 0 to make room for another answer.
    """
    names = sorted({name for part in parts for name in part.items()})
    is_hidden = np.array([name in hidden for name in names])
    if not is_hidden.any():
        return []
    holds = np.array([[part[by] == value for part in parts] for by, value in names], dtype=float)
    published = [name for name in names if name not in hidden]
    counts = [slices[column, part[column]] for part in parts]
    kinds = dict.fromkeys(kind for of_part in counts for kind in of_part)
    for filled in dict.fromkeys(tuple(bool(of_part.get(kind)) for of_part in counts) for kind in kinds):
        known = np.vstack([holds[~is_hidden], np.ones(len(parts))])[:, list(filled)]
        wanted = holds[is_hidden][:, list(filled)]
        factors = np.linalg.lstsq(known.T, wanted.T, rcond=None)[0].T
        for used in factors[np.isclose(factors @ known, wanted).all(axis=1)]:
            if telling := [n for n, factor in zip(published, used, strict=False) if abs(factor) > 1e-9 and n in slices]:
                return telling
    return []
