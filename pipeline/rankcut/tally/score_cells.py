"""Counts in a few hundred cells down a model's order, whose edges are the scores of some of the events.

Cells run from the least risky to the riskiest. Each odd cell is one score, a knot, and the even cells lie between the
knots. The lowest and highest scores of the rows that placed the knots are knots too, so the two end cells hold none
of those rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rankcut.tally.boundaries import Boundary
from rankcut.tally.knots import BinnedScores
from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope, together
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import RowKind
from rankcut.tally.sorting import Floats, order, run_starts

RowKinds = Sequence[RowKind]
MOST_KNOTS = 256
FRACTION_BITS = {16: 10, 32: 23, 64: 40}  # to compare two samples at; the last leaves out the noise of arithmetic


@dataclass(frozen=True)
class ScoreCells:
    """The cells of one model, for all the rows or for those that a rule flags. With no model, there is one knot."""

    model: str | None = None
    sign: int = 1
    knots: tuple[float, ...] = (0.0,)  # ascending scores
    flagged_by: Boundary | None = None
    bits: int | None = None  # where two samples are compared, the narrower of their scores' precisions

    def rounded(self, scores: Floats) -> Floats:
        """So that a Float32 copy of a grade's score falls in that grade's cell. The order is kept."""
        if self.bits is None:
            return scores
        unit = 1 << (52 - FRACTION_BITS[self.bits])
        return ((scores.view(np.int64) + unit // 2) & -unit).view(np.float64)

    @property
    def size(self) -> int:
        return 2 * len(self.knots) + 1


class CellCounts(NamedTuple):
    weight: Floats
    variance_weight: Floats  # Σw² under sampling weights, else Σw


@dataclass(frozen=True)
class _ScoreRange:
    model: str

    def __call__(self, prepared: PreparedBlock) -> list[float]:
        scores = prepared.block.scores[self.model]
        return [float(scores.min()), float(scores.max())] if len(scores) else []


def place_cells(scope: Scope, parts: Sequence[Scope], model: str, sign: int, bits: int | None) -> Inquiry[ScoreCells]:
    """Knots at the events of `scope`, and at both ends of its labelled rows and of its `parts`' rows with no outcome.

    Past `MOST_KNOTS` distinct scores, the knots are quantiles of the events that lie closer towards both ends.
    """
    ranges = yield from together(part.of_kinds(["no_outcome"], _ScoreRange(model)) for part in parts)
    ends = [score for found in (scope.sample.score_ranges[model], *ranges) for score in found]
    events = scope.events()
    scores, weights = events.ascending(model), events.ordered_weights(model)
    knots = scores[run_starts(scores)]
    if len(knots) > MOST_KNOTS:
        reached = np.arange(1, len(scores) + 1) if weights is None else weights.cumsum()
        shares = np.sin((np.arange(MOST_KNOTS) + 0.5) / MOST_KNOTS * np.pi / 2) ** 2
        knots = scores[reached.searchsorted(shares * reached[-1])]
    cells = ScoreCells(model, sign, bits=bits)
    return replace(cells, knots=tuple(np.unique(cells.rounded(np.array([min(ends), *knots, max(ends)]))).tolist()))


@dataclass(frozen=True)
class _CountCells:
    cells: ScoreCells

    def __call__(self, prepared: PreparedBlock) -> CellCounts:
        scores, weights = self._ascending(prepared)
        if not len(scores):
            return CellCounts(*np.zeros((2, self.cells.size)))
        binned = BinnedScores(np.array(self.cells.knots), self.cells.rounded(scores))

        def sums(values: Floats | None) -> Floats:
            return binned.sums(values).dense().astype(np.float64)[:: self.cells.sign]

        weight = sums(weights)
        if prepared.design.sampling_weights and weights is not None:
            return CellCounts(weight, sums(weights**2))
        return CellCounts(weight, weight)

    def _ascending(self, prepared: PreparedBlock) -> tuple[Floats, Floats | None]:
        """The scores of the rows that count, with their weights."""
        cells, block = self.cells, prepared.block
        if cells.model and not cells.flagged_by:
            return prepared.ascending(cells.model), prepared.ordered_weights(cells.model)
        rows = np.flatnonzero(cells.flagged_by.flags(block)) if cells.flagged_by else np.arange(block.size)
        scores = block.scores[cells.model].take(rows) if cells.model else np.zeros(len(rows))
        if block.weight is None:
            return np.sort(scores), None
        ordered = order(scores)
        return ordered.values, block.weight.take(rows.take(ordered.rows))


def count_cells(scope: Scope, cells: ScoreCells, kinds: RowKinds) -> Inquiry[CellCounts]:
    """Each count has a line for each of these kinds of row, and a column for each cell."""
    question, nothing = _CountCells(cells), np.zeros((2, cells.size))
    found = yield [(scope.where, [kind], question) for kind in kinds]
    return CellCounts(*np.stack([nothing if counts is None else counts for counts in found], axis=1))


@dataclass(frozen=True)
class _SumValues:
    cells: ScoreCells
    values: Floats

    def __call__(self, prepared: PreparedBlock) -> Moments:
        cells, block = self.cells, prepared.block
        knots = np.array(cells.knots)
        scores = cells.rounded(block.scores[cells.model]) if cells.model else np.zeros(block.size)
        places = knots.searchsorted(scores)
        places = 2 * places + (knots.take(places, mode="clip") == scores)
        by_row = self.values[:, 0 if block.event else 1, :: cells.sign].take(places, axis=1)
        if cells.flagged_by:
            by_row *= cells.flagged_by.flags(block)
        return moments(prepared, len(by_row), lambda features, span: np.copyto(features, by_row[:, span]))


def sum_cell_values(scope: Scope, cells: ScoreCells, values: Floats) -> Inquiry[JointMoments]:
    """The moments of features that follow from a row's class and cell, and are 0 for a row that is not counted.

    `values` is indexed by the feature, then by the class with the events first, and then by the cell.
    """
    found = yield from scope.of_both(_SumValues(cells, values))
    return JointMoments(found.events, found.non_events, scope.design.simple)
