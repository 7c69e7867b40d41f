"""The clusters that have rows in several slices of one column. They tie those slices' rates together."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rankcut.tally.flags import Cut
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places

CODES = 256  # a slice's code is one byte


class ClusterSums(NamedTuple):
    """For each cluster within each slice: the sum of the weights, then of the weights of each rule's flagged rows."""

    keys: Places  # cluster * CODES + the slice's code
    sums: Floats  # one line for each feature, as in `Flags`


@dataclass(frozen=True)
class _SumByCluster:
    column: str
    cuts: tuple[Cut, ...]

    def __call__(self, prepared: PreparedBlock) -> list[ClusterSums]:
        block = prepared.block
        assert block.cluster is not None and prepared.design.event_clusters is not None
        keys, places = np.unique(block.cluster * CODES + block.slices[self.column], return_inverse=True)
        _, of_key, slices = np.unique(keys // CODES, return_inverse=True, return_counts=True)
        # A cluster's non-events all lie in this block. So with one slice here and no event, it has no other slice.
        kept = (slices[of_key] > 1) | np.isin(keys // CODES, prepared.design.event_clusters)
        weight = np.ones(block.size) if block.weight is None else block.weight
        features = [weight, *(weight * cut.flags(block) for cut in self.cuts)]
        return [ClusterSums(keys[kept], np.array([np.bincount(places, feature)[kept] for feature in features]))]


@dataclass(frozen=True)
class SharedClusters:
    values: list[str]  # the column's slices, by code
    parts: ByClass[list[ClusterSums]]

    @cached_property
    def _by_slice(self) -> dict[str, tuple[Places, Floats]]:
        """Each slice's clusters, with a row for each: the events' features and then the non-events'."""
        keys = np.unique(np.concatenate([part.keys for parts in self.parts for part in parts]))
        width = len(self.parts.events[0].sums)
        table = np.zeros((len(keys), 2, width))
        for side, parts in enumerate(self.parts):
            for part in parts:
                table[keys.searchsorted(part.keys), side] = part.sums.T
        rows = {value: np.flatnonzero(keys % CODES == code) for code, value in enumerate(self.values)}
        return {value: (keys[own] // CODES, table[own].reshape(-1, 2 * width)) for value, own in rows.items()}

    def sum_of_products(self, coefficients: Mapping[str, tuple[Floats, Floats]]) -> float:
        """Σ over clusters of a × b, where a and b are weighted sums of the cluster's features in each of two slices."""
        (ids, first), (other_ids, second) = (
            (self._by_slice[value][0], self._by_slice[value][1] @ np.concatenate(of_classes))
            for value, of_classes in coefficients.items()
        )
        _, here, there = np.intersect1d(ids, other_ids, assume_unique=True, return_indices=True)
        return float(first[here] @ second[there])


def shared_clusters(scope: Scope, column: str, cuts: Mapping[str, Cut]) -> Inquiry[SharedClusters | None]:
    """None when rows are independent, since slices then are too."""
    if scope.design.event_clusters is None or not cuts:
        return None
    parts = yield from scope.of_both(_SumByCluster(column, tuple(cuts.values())))
    return SharedClusters(scope.sample.slices[column], parts)
