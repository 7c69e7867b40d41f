"""Which stretches of a model's scores to withhold, so that no band with a small count can be worked out.

Every table and curve of one model counts the cases down the same order, so any of them would give away what another
withholds. They are therefore all held to one list of stretches, and none shows a point inside a stretch.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rankcut.records.base import SliceName

SLACK = 0.25  # of a case: rates are rounded, so counts that come from them are not quite whole


class RocPoint(NamedTuple):
    """Where a threshold lies in a model's order: the shares of the events and of the non-events that it flags."""

    sensitivity: float
    false_positive_rate: float


@dataclass(frozen=True)
class BandTable:
    """A table whose rows follow one model's order of the cases, such as its grades or its tenths."""

    model: str
    borders: Sequence[RocPoint]  # of the rows, riskiest first, from (0, 0) to (1, 1)
    scores: Mapping[int, float] = field(default_factory=dict)  # at the borders that have one, by their place
    slices: Sequence[SliceName] = ()  # the same rows as slices, should their column also be a segment
    # If its borders may cut through tied scores, points that do not. A share of a tie would give away the whole of it.
    between_ties: Sequence[RocPoint] = ()
    is_public: bool = False  # its borders are the rules' thresholds, whose counts are always published

    @classmethod
    def of_rows(cls, model: str, rows: Sequence[tuple[float, float]], scores: Mapping[int, float]) -> "BandTable":
        """The table whose rows hold these events and non-events, riskiest first and in any unit."""
        totals, borders = [sum(side) for side in zip(*rows, strict=True)], [RocPoint(0.0, 0.0)]
        for row in rows:
            borders.append(RocPoint(*(at + n / total for at, n, total in zip(borders[-1], row, totals, strict=True))))
        return cls(model, borders, scores)


@dataclass(frozen=True)
class WithheldStretches:
    """The stretches of one model's order in which no point may be published. A position counts the riskier cases."""

    events: float = 0  # in the whole sample, as cases
    non_events: float = 0
    spans: Sequence[tuple[float, float]] = ()  # of positions, without their ends
    scored: Sequence[tuple[float, float]] = ()  # scores whose position is known, with it, ascending
    small: Collection[tuple[RocPoint, RocPoint]] = ()  # the borders of the rows that had to be withheld

    def position(self, point: RocPoint) -> float:
        return point.sensitivity * self.events + point.false_positive_rate * self.non_events

    def cases(self, start: RocPoint, end: RocPoint) -> tuple[float, float]:
        """The events and the non-events between two points."""
        return (end[0] - start[0]) * self.events, (end[1] - start[1]) * self.non_events

    def hides(self, point: RocPoint) -> bool:
        return self._overlaps(self.position(point), self.position(point))

    def hides_rows(self, table: BandTable) -> list[bool]:
        return [row in self.small or any(map(self.hides, row)) for row in pairwise(table.borders)]

    def hides_score(self, score: float) -> bool:
        """Whether a threshold may lie in a stretch, going by the nearest known scores on either side of it."""
        if not self.spans:
            return False
        below = [position for known, position in self.scored if known < score] or [self.scored[0][1]]
        above = [position for known, position in self.scored if known > score] or [self.scored[-1][1]]
        return self._overlaps(*sorted((below[-1], above[0])))

    def _overlaps(self, first: float, last: float) -> bool:
        return any(low + SLACK < last and first < high - SLACK for low, high in self.spans)


def stretches_of(
    tables: Sequence[BandTable], events: float, non_events: float, least: int, hidden: Collection[SliceName]
) -> WithheldStretches:
    """What to withhold of one model, given all its tables.

    A row is withheld if one of its counts is below `least`, or if it is one of the `hidden` slices.
    """
    scale = WithheldStretches(events, non_events)
    public = [
        RocPoint(0.0, 0.0),
        RocPoint(1.0, 1.0),
        *(b for table in tables if table.is_public for b in table.borders),
    ]
    small: set[tuple[RocPoint, RocPoint]] = set()
    spans: list[tuple[float, float]] = []
    for table in (table for table in tables if not table.is_public):
        for place, row in enumerate(pairwise(table.borders)):
            is_hidden = bool(table.slices) and table.slices[place] in hidden
            if is_hidden or any(SLACK < count < least - SLACK for count in scale.cases(*row)):
                small.add(row)
                spans += _stretches_around(row, table, sorted(public, key=scale.position), scale, least)
    scored = [(score, scale.position(table.borders[at])) for table in tables for at, score in table.scores.items()]
    return WithheldStretches(events, non_events, sorted(set(spans)), sorted(scored), small)


def _stretches_around(
    row: tuple[RocPoint, RocPoint], table: BandTable, public: Sequence[RocPoint], scale: WithheldStretches, least: int
) -> Iterator[tuple[float, float]]:
    """The row and its neighbours, until they have `least` cases of each class. A run never passes a public point."""
    start, end = map(scale.position, row)
    for first, last in pairwise(public):
        low, high = scale.position(first), scale.position(last)
        if min(end, high) - max(start, low) <= SLACK:
            continue
        points = [
            first,
            *(point for point in table.borders if low + SLACK < scale.position(point) < high - SLACK),
            last,
        ]
        positions = [scale.position(point) for point in points]
        left = bisect_right(positions, max(start, low) + SLACK) - 1
        right = left + 1
        while not _is_wide_enough(points[left : right + 1], positions[left : right + 1], (start, end), scale, least):
            steps = [(a, b) for a, b in ((left - 1, right), (left, right + 1)) if a >= 0 and b < len(points)]
            if not steps:
                break
            left, right = max(steps, key=lambda s: (min(least, *scale.cases(points[s[0]], points[s[1]])), s[0]))
        ends = [low, high, *(map(scale.position, table.between_ties) if table.between_ties else positions)]
        yield max(p for p in ends if p < positions[left] + SLACK), min(p for p in ends if p > positions[right] - SLACK)


def _is_wide_enough(
    points: Sequence[RocPoint],
    positions: Sequence[float],
    row: tuple[float, float],
    scale: WithheldStretches,
    least: int,
) -> bool:
    has_another = positions[0] < row[0] - SLACK or positions[-1] > row[1] + SLACK  # an empty neighbour hides nothing
    return has_another and min(scale.cases(points[0], points[-1])) >= least - SLACK
