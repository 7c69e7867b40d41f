"""A model's counts among its knots, in folds that keep each cluster whole."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankcut.tally.knots import BinnedScores
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places

FoldSums = Mapping[str | None, Floats]  # by amount column, with None for weight: a line for each fold, by bin


@dataclass(frozen=True)
class _CountFolds:
    model: str
    knots: Floats  # ascending
    columns: ByClass[list[str]]
    folds: int
    event_folds: Places  # the fold of each cluster that holds an event

    def _fold_of(self, clusters: Places, with_events: Places) -> Places:
        """The clusters without an event continue the deal, in the order of their numbers."""
        before = with_events.searchsorted(clusters)
        has_event = with_events.take(before, mode="clip") == clusters
        others = (clusters - before + len(with_events)) % self.folds
        return np.where(has_event, self.event_folds.take(before, mode="clip"), others)

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, ...]:
        block, ordered, size = prepared.block, prepared.ordered(self.model), 2 * len(self.knots) + 1
        assert block.cluster is not None and prepared.design.event_clusters is not None
        places = size * self._fold_of(block.cluster, prepared.design.event_clusters)
        places[ordered.rows] += BinnedScores(self.knots, ordered.values).bins
        weight = np.ones(block.size) if block.weight is None else block.weight
        values = [weight, *(weight * block.amounts[name] for name in self.columns.of(block.event))]
        sums = (np.bincount(places, each, self.folds * size) for each in values)
        return tuple(np.asarray(each, dtype=np.float64).reshape(self.folds, size) for each in sums)


def count_cluster_folds(
    scope: Scope, model: str, knots: Floats, sign: int, columns: ByClass[list[str]], folds: int, seed: int
) -> Inquiry[ByClass[FoldSums]]:
    """The bins of a `Curve`, riskiest first, for each fold. There are no more folds than clusters with an event.

    Those clusters are shuffled and dealt round the folds, so that every fold has events.
    """
    with_events = scope.design.event_clusters
    assert with_events is not None
    folds = min(folds, len(with_events))
    dealt = np.random.default_rng(seed).permutation(len(with_events)) % folds
    ascending = np.ascontiguousarray(knots[::-sign])
    events, non_events = yield from scope.of_both(_CountFolds(model, ascending, columns, folds, dealt))
    return ByClass(
        {key: sums[:, 1::2][:, ::-sign] for key, sums in zip([None, *columns.events], events, strict=True)},
        {key: sums[:, ::-sign] for key, sums in zip([None, *columns.non_events], non_events, strict=True)},
    )
