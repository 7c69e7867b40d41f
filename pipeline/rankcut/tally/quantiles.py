"""Exact quantiles in two passes and little memory: a sketch brackets each one, and a second pass pins it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.columns import FollowedColumn, first_distinct
from rankcut.tally.curves import running
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places, run_starts

SKETCH_POINTS = 8192
MOST_DISTINCT = 10
TAILS = (0.001, 0.01, 0.05)  # shares of the weight at either end

Weighted = list[tuple[Floats, Floats]]  # pieces, each of values and their weights
Bracket = tuple[float, float]  # the lowest and the highest value, both included


@dataclass(frozen=True)
class Quantiles:
    deciles: list[float]  # edge k is the smallest score with at least k tenths of the weight at or below it
    few_values: list[float] | None  # all the distinct scores, if there are at most ten
    lower_tails: list[float]  # the quantiles at TAILS or, with few values, the lowest
    upper_tails: list[float]


def _sketch(values: Floats, weights: Floats | None) -> Weighted:
    """A block's ascending values at equal steps of its weight."""
    if len(values) <= SKETCH_POINTS:
        return [(values, np.ones(len(values)) if weights is None else weights)]
    reached = None if weights is None else weights.cumsum()
    total = len(values) if reached is None else reached[-1]
    marks = np.linspace(0, total, SKETCH_POINTS + 1)[1:]
    places = np.ceil(marks).astype(np.int64) - 1 if reached is None else reached.searchsorted(marks)
    return [(values.take(places, mode="clip"), np.full(SKETCH_POINTS, total / SKETCH_POINTS))]


@dataclass(frozen=True)
class _SketchScores:
    model: str

    def __call__(self, prepared: PreparedBlock) -> Weighted:
        return _sketch(prepared.ascending(self.model), prepared.ordered_weights(self.model))


@dataclass(frozen=True)
class _SketchWithLowest:
    """A sketch, and enough of the lowest distinct values to tell whether there are only a few."""

    column: FollowedColumn

    def __call__(self, prepared: PreparedBlock) -> tuple[Weighted, list[float]]:
        values, weights = self.column.ascending(prepared)
        return _sketch(values, weights), first_distinct(values, MOST_DISTINCT + 1)


def _merged(pieces: Weighted) -> tuple[Floats, Floats]:
    """The pieces' values in order, and the weight up to and including each."""
    values, weights = (np.concatenate(column) for column in zip(*pieces, strict=True))
    ascending = values.argsort(kind="stable")
    return values[ascending], weights[ascending].cumsum()


def bracket_scores(scope: Scope, model: str, shares: Floats) -> Inquiry[list[Bracket]]:
    """Brackets for these quantiles of a model's scores, among the rows with an outcome."""
    return _brackets((yield from scope.of_kinds([True, False], _SketchScores(model))), shares)


def _brackets(sketch: Weighted, shares: Floats) -> list[Bracket]:
    """For each share, a narrow range that holds the smallest value with that share of the weight at or below it."""
    points, reached = _merged(sketch)
    # Each block's sketch falls short by less than one of its steps, so the merged one by less than a step's share.
    low, high = (reached.searchsorted((shares + steps / SKETCH_POINTS) * reached[-1]) for steps in (-1.1, 0.1))
    lows = np.where(low > 0, points[low], -np.inf)
    return list(zip(lows.tolist(), points.take(high, mode="clip").tolist(), strict=True))


def kept_in_brackets(ascending: Floats, brackets: Sequence[Bracket]) -> Places:
    """Where the runs of equal values end: those in a bracket, the next on either side of each, the first and last."""
    if not len(ascending):
        return np.zeros(1, np.int64)
    lows, highs = np.array(sorted([*brackets, (-np.inf, -np.inf), (np.inf, np.inf)])).T
    starts: Places = np.searchsorted(ascending, lows.tolist())
    stops = np.maximum.accumulate(ascending.searchsorted(highs, "right"))
    starts[1:] = np.maximum(starts[1:], stops[:-1])  # so that brackets which overlap are looked through once
    lengths = stops - starts + 1
    inside = np.repeat(stops + 1 - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    is_end = ascending.take(inside - 1, mode="clip") != ascending.take(inside, mode="clip")
    beyond = ascending.searchsorted(ascending.take(stops, mode="clip"), "right")
    ends = np.sort(np.concatenate([inside[is_end], beyond]))
    return ends[run_starts(ends)]


@dataclass(frozen=True)
class _WeighBrackets:
    """Each value that `kept_in_brackets` keeps, with the weight since the one before it."""

    column: FollowedColumn
    brackets: list[Bracket]

    def __call__(self, prepared: PreparedBlock) -> Weighted:
        values, weights = self.column.ascending(prepared)
        if not len(values):
            return []
        ends = kept_in_brackets(values, self.brackets)
        reached = ends.astype(np.float64) if weights is None else running(weights)[ends]
        return [(values[ends - 1], np.diff(reached, prepend=0))]


def find_quantiles(scope: Scope, column: FollowedColumn) -> Inquiry[Quantiles]:
    """The deciles and tails of the numbers in every kept row, with an outcome or not."""
    if not column.contents(scope.sample).bits:
        return Quantiles([], [], [], [])
    shares = np.array([*np.arange(1, 10) / 10, *TAILS, *(1 - tail for tail in TAILS)])
    sketch, lowest = yield from scope.of_all(_SketchWithLowest(column))
    if len(distinct := first_distinct(np.sort(lowest), MOST_DISTINCT + 1)) <= MOST_DISTINCT:
        return Quantiles([], distinct, distinct[:1], distinct[-1:])
    values, reached = _merged((yield from scope.of_all(_WeighBrackets(column, _brackets(sketch, shares)))))
    edges = values[reached.searchsorted(shares * reached[-1] * (1 - RELATIVE))].tolist()
    return Quantiles(edges[:9], None, edges[9 : -len(TAILS)], edges[-len(TAILS) :])
