"""Checked rows of one class, and how they are gathered into the tally's blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake import ids
from rankcut.tally.rows import BLOCK_ROWS, Block, T

Array = NDArray[Any]


@dataclass(frozen=True)
class Part:
    """What one batch gave. Until every batch is in, its slice codes are places in its own `names`."""

    block: Block
    names: dict[str, list[str]]
    clusters: pl.Series | None

    def coded(self, slices: Mapping[str, list[str]]) -> Block:
        codes = dict(self.block.slices)
        for column, names in self.names.items():
            if names != slices[column]:
                codes[column] = np.array([slices[column].index(name) for name in names], np.uint8).take(codes[column])
        return replace(self.block, slices=codes)


def _combined(blocks: Sequence[Block], size: int, combine: Callable[[list[Any]], Array]) -> Block:
    first = blocks[0]
    return Block(
        first.event,
        size,
        {name: combine([block.scores[name] for block in blocks]) for name in first.scores},
        {name: combine([block.flags[name] for block in blocks]) for name in first.flags},
        {name: combine([block.amounts[name] for block in blocks]) for name in first.amounts},
        {name: combine([block.slices[name] for block in blocks]) for name in first.slices},
        None if first.weight is None else combine([block.weight for block in blocks]),
        None if first.cluster is None else combine([block.cluster for block in blocks]),
    )


def merged(blocks: Sequence[Block]) -> Block:
    return blocks[0] if len(blocks) == 1 else _combined(blocks, sum(block.size for block in blocks), np.concatenate)


def byte_size(block: Block) -> int:
    arrays = [*block.scores.values(), *block.flags.values(), *block.amounts.values(), *block.slices.values()]
    return sum(array.nbytes for array in arrays) + (0 if block.weight is None else block.weight.nbytes)


def grouped(items: Iterable[T], size: Callable[[T], int], events: int = 0) -> Iterator[list[T]]:
    """Runs of items that make up about a block. Each block sweeps the events, so with many it pays to be larger."""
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


def by_cluster(events: Block, rest: Block, clusters: Sequence[pl.Series]) -> tuple[Block, list[Block]]:
    """Order each class by cluster, and cut the non-events only between clusters. `clusters` has the events' first.

    Clusters are numbered in the order of their names as text, so neither row order nor format changes a number.
    """
    names = pl.concat(ids.alike(clusters))
    distinct = names.unique()
    numbers = names.replace_strict(distinct, distinct.cast(pl.String).rank("ordinal").cast(pl.Int64) - 1).to_numpy()
    events, rest = _sorted(events, numbers[: events.size]), _sorted(rest, numbers[events.size :])
    assert rest.cluster is not None
    cuts = [*np.unique(np.searchsorted(rest.cluster, rest.cluster[::BLOCK_ROWS])).tolist(), rest.size]
    return events, [_cut(rest, start, end) for start, end in pairwise(cuts)]


def _sorted(block: Block, numbers: Array) -> Block:
    order = (
        pl.DataFrame({"number": numbers}).select(pl.arg_sort_by("number", maintain_order=True)).to_series().to_numpy()
    )
    return _combined([replace(block, cluster=numbers)], block.size, lambda arrays: arrays[0].take(order))


def _cut(block: Block, start: int, end: int) -> Block:
    return _combined([block], end - start, lambda arrays: arrays[0][start:end])
