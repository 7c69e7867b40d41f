"""Each cluster's weight in each band of a model's scores, from which the bands' design effects follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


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
