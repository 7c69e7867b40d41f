"""Counts between given edges of a model's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


class Binned(NamedTuple):
    weight: Floats
    variance_weight: Floats  # Σw² under sampling weights, else Σw. The effective size is weight² / this.
    scores: Floats  # weight times score; zeros unless asked for
    squared_scores: Floats  # weight times the square of the score; likewise


def effective_size(weight: Floats, squares: Floats) -> float:
    """The number of independent cases that would make the bins' shares as steady: Σw / the bins' mean of Σw² / Σw."""
    return float(weight.sum() / np.mean(squares[weight > 0] / weight[weight > 0]))


@dataclass(frozen=True)
class _CountBins:
    model: str
    edges: Floats
    sum_scores: bool

    def __call__(self, prepared: PreparedBlock) -> Binned:
        values, weights = prepared.ascending(self.model), prepared.ordered_weights(self.model)
        starts = np.concatenate([[0], values.searchsorted(self.edges)])
        rows = np.diff(starts, append=len(values))

        def sums(of: Floats | None) -> Floats:
            totals = rows.astype(np.float64)
            if of is not None and len(of):
                totals[rows > 0] = np.add.reduceat(of, starts[rows > 0])
            return totals

        weight = sums(weights)
        squared = sums(weights**2) if prepared.design.sampling_weights and weights is not None else weight
        if not self.sum_scores:
            return Binned(weight, squared, np.zeros(len(rows)), np.zeros(len(rows)))
        weighted = values if weights is None else values * weights
        return Binned(weight, squared, sums(weighted), sums(weighted * values))


def count_bins(scope: Scope, model: str, edges: Sequence[float], sum_scores: bool = False) -> Inquiry[ByClass[Binned]]:
    """Bin i holds the scores from edge i - 1 up to, but not including, edge i. Both ends are open."""
    return scope.of_both(_CountBins(model, np.array(edges, dtype=np.float64), sum_scores))
