"""Sums between given edges of a model's scores: counts, and the clusters' squares that give design effects."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats

HISTOGRAM_BINS = 30
HUNDREDTHS = [number / 100 for number in range(1, 100)]  # dividing gives the nearest double to each decimal
_LOW = [digits / 10**power for power in range(2, 8) for digits in range(10, 100)]
FINE_EDGES = sorted({*_LOW, *(round(1 - edge, 9) for edge in _LOW if edge < 0.1)})  # two digits, from either end


class Binned(NamedTuple):
    weight: Floats
    variance_weight: Floats  # Σw² under sampling weights, else Σw. The effective size is weight² / this.
    scores: Floats  # weight times score; zeros unless asked for
    squared_scores: Floats  # weight times the square of the score; likewise


def histogram_edges(low: float, high: float) -> list[float]:
    """Round edges around the scores. Whole-number scores then fall evenly into bins, without false spikes."""
    rough = high / HISTOGRAM_BINS - low / HISTOGRAM_BINS
    if not 1e-300 < rough < 1e300 or rough < 1e-9 * max(abs(low), abs(high)):
        return [low, high]
    power = math.floor(math.log10(rough))
    step = next(step for step in (1, 2, 5, 10) if step * 10.0**power >= rough)
    if low.is_integer() and high.is_integer() and 4 < high - low <= HISTOGRAM_BINS:  # most likely a rating scale
        step, power = 1, 0
    first, last = math.floor(low / (step * 10.0**power)), math.floor(high / (step * 10.0**power))
    return [float(f"{k * step}e{power}") for k in range(first, last + 2)]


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


@dataclass(frozen=True)
class _CountClusterFolds:
    model: str
    edges: Floats
    folds: int
    seed: int

    def __call__(self, prepared: PreparedBlock) -> Floats:
        block, bins = prepared.block, len(self.edges) + 1
        assert block.cluster is not None
        # Multiplying by a large odd number scatters the ids, and gives a cluster the same fold in every block.
        scattered = block.cluster.astype(np.uint64) * (
            np.random.default_rng(self.seed).integers(2**63, dtype="uint64") * 2 + 1
        )
        fold = ((scattered ^ scattered >> 29) * 0x9E3779B97F4A7C15 >> 32) % self.folds
        places = fold.astype(np.intp) * bins + self.edges.searchsorted(block.scores[self.model], "right")
        return np.bincount(places, block.weight, self.folds * bins).astype(np.float64).reshape(self.folds, bins)


def count_cluster_folds_in_bins(
    scope: Scope, model: str, edges: Sequence[float], folds: int, seed: int
) -> Inquiry[ByClass[Floats]]:
    """The weight in each bin, with a line for each of some random folds that keep every cluster whole."""
    return scope.of_both(_CountClusterFolds(model, np.array(edges, dtype=np.float64), folds, seed))


def count_bins(scope: Scope, model: str, edges: Sequence[float], sum_scores: bool = False) -> Inquiry[ByClass[Binned]]:
    """Bin i holds the scores from edge i - 1 up to, but not including, edge i. Both ends are open."""
    return scope.of_both(_CountBins(model, np.array(edges, dtype=np.float64), sum_scores))


class ClusterSquares(NamedTuple):
    """Sums over the clusters, for one band. A cluster has the weight W in the band, of which E belongs to events."""

    weights: float  # Σ W²
    residuals: float  # Σ (E - the band's event rate * W)²


@dataclass(frozen=True)
class _BandMoments:
    model: str
    edges: Floats

    def __call__(self, prepared: PreparedBlock) -> Moments:
        def fill(matrix: Floats, rows: slice) -> None:
            bands = self.edges.searchsorted(prepared.block.scores[self.model][rows], "right")
            matrix[:] = bands == np.arange(len(matrix))[:, None]

        return moments(prepared, len(self.edges) + 1, fill)


def sum_cluster_squares(scope: Scope, model: str, edges: Sequence[float]) -> Inquiry[list[ClusterSquares] | None]:
    """One entry for each band, with edges as in `count_bins`. Without clusters it is None, and takes no pass."""
    if scope.design.event_clusters is None:
        return None
    events, non_events = yield from scope.of_both(_BandMoments(model, np.array(edges, dtype=np.float64)))
    joint, squares = JointMoments(events, non_events, simple=False), []
    for band in np.eye(len(edges) + 2)[1:]:
        rate = float(band @ events.sums / (band @ (events.sums + non_events.sums)))
        residuals = joint.square_of_sum((1 - rate) * band, -rate * band)
        squares.append(ClusterSquares(joint.square_of_sum(band, band), residuals))
    return squares
