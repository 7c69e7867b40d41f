"""How much clusters widen a forecast's interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.sections.outlook.analysis.forecast import ClusterEffects, ScoreMeaning, Statistic
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.score_cells import CellCounts, RowKinds, ScoreCells, sum_cell_values
from rankcut.tally.volumes import count_volume


@dataclass(frozen=True)
class Clustering:
    """How the outcomes of a cluster's labelled rows go together, beyond what their scores explain."""

    design_effect: float
    cluster_size: float
    clusters: float  # the effective number in the rarer class

    def effects(self, cluster_size: float) -> ClusterEffects:
        """For a period with clusters of this size, by Kish's design effect, 1 + correlation × (size − 1).

        If the labelled rows are all alone in their clusters, the correlation is unknown and is taken to be 1.
        """
        excess = self.cluster_size - 1
        correlation = min((self.design_effect - 1) / excess, 1.0) if excess > 1e-9 else 1.0
        return ClusterEffects(self.design_effect, 1 + correlation * max(cluster_size - 1, 0), self.clusters - 1)


def measure_clustering(
    scope: Scope, cells: ScoreCells, settled: CellCounts, statistics: Sequence[Statistic]
) -> Inquiry[list[Clustering]]:
    """For each statistic: the variance of its summed residuals by cluster, over that by row."""
    labelled = ScoreMeaning(CellCounts(*(part * np.array([[1], [1], [0]]) for part in settled)))
    weight, squares = (part[:2] for part in labelled.counts)
    residuals = [labelled.residuals(statistic(*weight).gradient)[:2] for statistic in statistics]
    values = np.array([np.ones_like(weight), *residuals])
    joint = yield from sum_cell_values(scope, cells, values)
    features = np.eye(len(values) + 1)[1:]
    by_row = (values**2 * squares).sum(axis=(1, 2)).tolist()
    size, *effects = (
        max(joint.square_of_sum(feature, feature) / alone, 1.0) if alone else 1.0
        for feature, alone in zip(features, by_row, strict=True)
    )
    return [Clustering(effect, size, joint.fewest_effective) for effect in effects]


def cluster_size(scope: Scope, cells: ScoreCells, kinds: RowKinds) -> Inquiry[float]:
    """The size of the cluster that the average counted row of these kinds is in."""
    volume = yield from count_volume(scope, {"": cells.flagged_by} if cells.flagged_by else {})
    sums = volume.pooled(kinds).sums
    return float(sums.products[-1, -1] / sums.row_squares[-1]) if sums.row_squares[-1] else 1.0
