"""Observed against predicted rates, in bins of probability."""

from itertools import pairwise

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.calibration.analysis.jeffreys import GroupSums, jeffreys_fields
from rankcut.sections.calibration.records import ReliabilityBin
from rankcut.tally.bands import sum_cluster_squares
from rankcut.tally.bins import FINE_EDGES, Binned, count_bins
from rankcut.tally.grid import Grid
from rankcut.tally.passes import ByClass, Inquiry, Scope

BINS = 10

RELIABILITY = MethodDeclaration(
    name="Reliability and the Jeffreys test",
    formula="Cases fall into up to ten bins of about equal size, with round probabilities as edges. In each, "
    "p = BetaCDF(mean probability; events + ½, non-events + ½). A small p means that risk is underestimated, and a "
    "small 1 − p that it is overestimated. A bin is marked when either is below 5% divided by twice the number of "
    "bins, and the observed rate lies on that side. With sampling weights, counts are scaled to the size "
    "W / ((1 − m) × w1 + m × w0), where W is the bin's weight, m its mean probability, and w1 and w0 are Σw² / Σw of "
    "its events and non-events. With clusters, that size is divided by the bin's design effect.",
    reference="Brown, Cai and DasGupta (2001), Statistical Science 16, 101–133.",
    limits="In a large sample it marks gaps too small to matter. With few events or few clusters it marks less "
    "often than it might.",
)


def _borders(weight: np.ndarray) -> list[int]:
    """Where to cut the fine bins so that the groups are about equal, and none is empty."""
    reached = weight.cumsum()
    targets = reached[-1] * np.arange(1, BINS) / BINS
    nearest = abs(reached[:, None] - targets).argmin(axis=0)
    filled = np.flatnonzero(weight)
    cuts = {int(filled[filled.searchsorted(at, "right") - 1]) + 1 for at in nearest if filled[0] <= at < filled[-1]}
    return [0, *sorted(cuts), len(weight)]


def reliability_bins(scope: Scope, model: str, fine: ByClass[Binned], grid: Grid) -> Inquiry[list[ReliabilityBin]]:
    """Join the fine bins into bands that end on the grid, and test each. With clusters this takes one more pass."""
    wanted = _borders(fine.events.weight + fine.non_events.weight)[1:-1]
    ends = grid.snapped(FINE_EDGES[border - 1] for border in wanted)
    inner = sorted({*FINE_EDGES, *ends})
    if len(inner) > len(FINE_EDGES):  # some band now ends inside a fine bin
        fine = yield from count_bins(scope, model, [scope.as_stored(model, edge) for edge in inner], sum_scores=True)
    borders, edges = [0, *(inner.index(end) + 1 for end in ends), len(inner) + 1], [0.0, *inner, 1.0]
    clusters = yield from sum_cluster_squares(scope, model, [scope.as_stored(model, edges[b]) for b in borders[1:-1]])
    spans = list(pairwise(borders))
    bands = [GroupSums.of(fine, slice(*span), clusters[i] if clusters else None) for i, span in enumerate(spans)]
    return [
        ReliabilityBin(lower=edges[start], upper=edges[stop], **fields)
        for (start, stop), fields in zip(spans, jeffreys_fields(bands), strict=True)
    ]
