"""Exact deciles in two passes and little memory: a sketch brackets each one, and a second look pins it."""

from dataclasses import dataclass

import numpy as np

from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.columns import FollowedColumn
from rankcut.tally.curves import running
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, run_starts

SKETCH_POINTS = 2048
MOST_DISTINCT = 10

Weighted = list[tuple[Floats, Floats]]  # pieces, each of values and their weights


@dataclass(frozen=True)
class Deciles:
    edges: list[float]  # edge k is the smallest score with at least k tenths of the weight at or below it
    few_values: list[float] | None  # all the distinct scores, if there are at most ten


def _distinct(prepared: PreparedBlock, column: FollowedColumn) -> tuple[Floats, Floats]:
    """The distinct values, and the weight below each; a last entry holds all the weight."""
    values, weights = column.ascending(prepared)
    starts = run_starts(values)
    below = np.append(starts, len(values))
    return values[starts], below.astype(np.float64) if weights is None else running(weights)[below]


@dataclass(frozen=True)
class _Sketch:
    column: FollowedColumn

    def __call__(self, prepared: PreparedBlock) -> tuple[Weighted, list[float]]:
        values, below = _distinct(prepared, self.column)
        if not len(values):
            return [], []
        marks = np.linspace(0, below[-1], SKETCH_POINTS + 1)[1:]
        points = values.take(below[1:].searchsorted(marks), mode="clip")
        return [(points, np.full(SKETCH_POINTS, below[-1] / SKETCH_POINTS))], values[: MOST_DISTINCT + 1].tolist()


@dataclass(frozen=True)
class _ValuesInBrackets:
    column: FollowedColumn
    brackets: list[tuple[float, float]]

    def __call__(self, prepared: PreparedBlock) -> tuple[float, tuple[tuple[float, Weighted], ...]]:
        values, below = _distinct(prepared, self.column)
        spans = [(values.searchsorted(low), values.searchsorted(high, "right")) for low, high in self.brackets]
        return below[-1], tuple((below[a], [(values[a:b].copy(), np.diff(below[a : b + 1]))]) for a, b in spans)


def _merged(pieces: Weighted) -> tuple[Floats, Floats]:
    values, weights = (np.concatenate(column) for column in zip(*pieces, strict=True))
    ascending = values.argsort(kind="stable")
    return values[ascending], weights[ascending].cumsum()


def find_deciles(scope: Scope, column: FollowedColumn) -> Inquiry[Deciles]:
    """Of the numbers in every kept row, with an outcome or not."""
    if not column.contents(scope.sample).bits:
        return Deciles([], [])
    sketch, first_values = yield from scope.of_all(_Sketch(column))
    if len(distinct := sorted(set(first_values))) <= MOST_DISTINCT:
        return Deciles([], distinct)
    points, reached = _merged(sketch)
    tenths = np.arange(1, 10) / 10
    # Each block's sketch is off by at most one of its points, so the merged one is off by one point's share.
    low, high = (points[reached.searchsorted((tenths + side / SKETCH_POINTS) * reached[-1])] for side in (-2, 2))
    total, found = yield from scope.of_all(_ValuesInBrackets(column, list(zip(low, high, strict=True))))
    edges = []
    for tenth, (below, pieces) in zip(tenths, found, strict=True):
        values, reached = _merged(pieces)
        edges.append(float(values[(below + reached).searchsorted(tenth * total * (1 - RELATIVE))]))
    return Deciles(edges, None)
