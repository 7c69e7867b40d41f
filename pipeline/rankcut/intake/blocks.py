"""Checked rows of one class, and how they are gathered into the tally's blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake.values import ids
from rankcut.tally.rows import BLOCK_ROWS, Block, T

Array = NDArray[Any]


@dataclass(frozen=True)
class CheckedRows:
    """The usable rows of one class from one batch.

    The block's slice codes index `names`, which lists only the slices that this batch has.
    """

    block: Block
    names: dict[str, list[str]]
    clusters: pl.Series | None

    def with_final_codes(self, slices: Mapping[str, list[str]]) -> Block:
        """The block, with codes that index `slices`, the slice names of the whole sample."""
        codes = dict(self.block.slices)
        for column, names in self.names.items():
            if names != slices[column]:
                codes[column] = np.array([slices[column].index(name) for name in names], np.uint8).take(codes[column])
        return replace(self.block, slices=codes)


def grouped(items: Iterable[T], size: Callable[[T], int], events: int = 0) -> Iterator[list[T]]:
    """Group consecutive items so that each group has about one block of rows. Empty items are dropped.

    Tallying a block takes time in proportion to the number of `events`, so with many events the groups are larger.
    """
    most = 1.25 * min(max(BLOCK_ROWS, events // 3), 3 * BLOCK_ROWS)
    group: list[T] = []
    rows = 0
    for item in filter(size, items):
        if group and rows + size(item) > most:
            yield group
            group, rows = [], 0
        group.append(item)
        rows += size(item)
    if group:
        yield group


def by_cluster(events: Block, non_events: Block, clusters: Sequence[pl.Series]) -> tuple[Block, list[Block]]:
    """Order each class by cluster, and cut the non-events only between clusters. `clusters` has the events' first.

    Clusters are numbered in the order of their names as text, so neither row order nor format changes a number.
    """
    names = pl.concat(ids.alike(clusters))
    distinct = names.unique()
    numbers = names.replace_strict(distinct, distinct.cast(pl.String).rank("ordinal").cast(pl.Int64) - 1).to_numpy()
    events, non_events = _sorted(events, numbers[: events.size]), _sorted(non_events, numbers[events.size :])
    assert non_events.cluster is not None
    cuts = [*np.unique(np.searchsorted(non_events.cluster, non_events.cluster[::BLOCK_ROWS])).tolist(), non_events.size]
    return events, [non_events.take(slice(start, end)) for start, end in pairwise(cuts)]


def _sorted(block: Block, numbers: Array) -> Block:
    order = (
        pl.DataFrame({"number": numbers}).select(pl.arg_sort_by("number", maintain_order=True)).to_series().to_numpy()
    )
    return replace(block, cluster=numbers).take(order)
