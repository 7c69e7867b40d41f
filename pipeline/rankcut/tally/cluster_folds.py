"""Folds that keep each cluster whole, and a model's counts among its knots in each of them."""

from dataclasses import dataclass

import numpy as np

from rankcut.tally.knots import BinnedScores
from rankcut.tally.measures import Measures
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places


@dataclass(frozen=True)
class ClusterFolds:
    """Gives each row its cluster's fold. There are no more folds than clusters with an event."""

    count: int
    of_event_clusters: Places

    @classmethod
    def dealt(cls, scope: Scope, folds: int, seed: int) -> "ClusterFolds":
        """The clusters with an event are shuffled and dealt round the folds, so that every fold has events."""
        with_events = scope.design.event_clusters
        assert with_events is not None
        folds = min(folds, len(with_events))
        return cls(folds, np.random.default_rng(seed).permutation(len(with_events)) % folds)

    def __call__(self, prepared: PreparedBlock) -> Places:
        """The clusters without an event continue the deal, in the order of their numbers."""
        clusters, with_events = prepared.block.cluster, prepared.design.event_clusters
        assert clusters is not None and with_events is not None
        before = with_events.searchsorted(clusters)
        has_event = with_events.take(before, mode="clip") == clusters
        others = (clusters - before + len(with_events)) % self.count
        return np.where(has_event, self.of_event_clusters.take(before, mode="clip"), others)


@dataclass(frozen=True)
class _CountFolds:
    model: str
    knots: Floats  # ascending
    measures: Measures
    folds: ClusterFolds

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, ...]:
        ordered, size = prepared.ordered(self.model), 2 * len(self.knots) + 1
        places = size * self.folds(prepared).take(ordered.rows) + BinnedScores(self.knots, ordered.values).bins
        columns = self.measures.of_rows(prepared.block, ordered.rows)
        sums = (np.bincount(places, values, self.folds.count * size) for _, values in columns)
        return tuple(np.asarray(each, dtype=np.float64).reshape(self.folds.count, size) for each in sums)


def count_cluster_folds(
    scope: Scope, model: str, knots: Floats, sign: int, measures: Measures, folds: ClusterFolds
) -> Inquiry[ByClass[list[Floats]]]:
    """For each class, its count and then each of its amounts: by fold, and by bin of a `Curve`, riskiest first."""
    ascending = np.ascontiguousarray(knots[::-sign])
    events, non_events = yield from scope.of_both(_CountFolds(model, ascending, measures, folds))
    return ByClass([sums[:, 1::2][:, ::-sign] for sums in events], [sums[:, ::-sign] for sums in non_events])
