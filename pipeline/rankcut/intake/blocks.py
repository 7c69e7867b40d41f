"""Checked rows of one kind, and how they are gathered into the tally's blocks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake.values import ids
from rankcut.records.base import POOL
from rankcut.tally.rows import BLOCK_ROWS, Block, ColumnType, InputColumn, RowKind, T, Timelines

Array = NDArray[Any]


@dataclass(frozen=True)
class SampleContents:
    """What is known of a sample once every row is checked. The tally's `Sample` explains each field."""

    slices: Mapping[str, list[str]]
    score_ranges: Mapping[str, tuple[float, float]]
    score_bits: Mapping[str, int]
    unlabelled_slices: frozenset[tuple[str, str]]
    sizes: Mapping[RowKind, int]
    inputs: Mapping[str, InputColumn]
    subdivisions: Mapping[str, Sequence[Mapping[str, str]]]
    column_types: Mapping[str, ColumnType]
    timelines: Timelines | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class CheckedRows:
    """The usable rows of one kind from one batch.

    The block's slice codes index `names`, which lists only the slices that this batch has. Its codes for the
    inputs' texts index `texts` in the same way.
    """

    block: Block
    names: dict[str, list[str]]
    clusters: pl.Series | None
    texts: Mapping[str, list[str]] = field(default_factory=dict)  # by input
    groups: Mapping[str, str] = field(default_factory=dict)  # by policy: its `group_key` among the block's slices

    def with_final_codes(self, contents: SampleContents) -> Block:
        """The block, with codes that index the slice names and the inputs' texts of the whole sample."""
        slices, inputs, codes = contents.slices, contents.inputs, dict(self.block.slices)
        for column, names in self.names.items():
            if names != slices[column]:
                places = {name: code for code, name in enumerate(slices[column])}
                final = [places[name if name in places else POOL] for name in names]
                codes[column] = np.array(final, np.uint8).take(codes[column])
        branches = {**self.block.branches, **{policy: codes[key] for policy, key in self.groups.items()}}
        block = replace(self.block, slices=codes, branches=branches)
        if block.kind == "excluded":
            return block
        numbers = {name: self._numbers(name) for name, column in inputs.items() if column.bits}
        texts = {name: self._text_codes(name, column.texts) for name, column in inputs.items() if column.texts}
        return replace(block, input_numbers=numbers, input_texts=texts)

    def _numbers(self, name: str) -> Array:
        found = self.block.input_numbers.get(name)
        return np.full(self.block.size, np.nan) if found is None else found

    def _text_codes(self, name: str, texts: list[str]) -> Array:
        if (codes := self.block.input_texts.get(name)) is None:
            return np.zeros(self.block.size, np.uint16)
        if self.texts[name] == texts:
            return codes
        final = {text: code for code, text in enumerate(texts, 1)}
        return np.array([0, *(final[text] for text in self.texts[name])], np.uint16).take(codes)


def grouped(items: Iterable[T], size: Callable[[T], int], rows_wanted: int = 0) -> Iterator[list[T]]:
    """Group consecutive items so that each group has about one block of rows, or up to three if more are wanted.

    Empty items are dropped.
    """
    most = 1.25 * min(max(BLOCK_ROWS, rows_wanted), 3 * BLOCK_ROWS)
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


def by_cluster(kinds: Sequence[Block], clusters: Sequence[pl.Series]) -> list[Block]:
    """Each kind's block, ordered by cluster. `clusters` has the rows' clusters, in the order of the blocks.

    Clusters are numbered in the order of their names as text, so neither row order nor format changes a number.
    Those with no outcome come last, as their blocks do, so that they move no other cluster to another fold.
    """
    names = pl.concat(ids.alike(clusters))
    labelled = sum(block.size for block in kinds if not block.unlabelled)
    both = (part.unique() for part in (names[:labelled], names[labelled:]))
    distinct = pl.concat([part.gather(part.cast(pl.String).arg_sort()) for part in both]).unique(maintain_order=True)
    numbers = names.replace_strict(distinct, pl.int_range(len(distinct), eager=True)).to_numpy()
    ends = np.cumsum([block.size for block in kinds])
    return [_sorted(block, numbers[end - block.size : end]) for block, end in zip(kinds, ends, strict=True)]


def cut_between_clusters(block: Block) -> list[Block]:
    """Blocks of about the usual size, from one that is ordered by cluster."""
    assert block.cluster is not None
    cuts = [*np.unique(np.searchsorted(block.cluster, block.cluster[::BLOCK_ROWS])).tolist(), block.size]
    return [block.take(slice(start, end)) for start, end in pairwise(cuts)]


def _sorted(block: Block, numbers: Array) -> Block:
    order = (
        pl.DataFrame({"number": numbers}).select(pl.arg_sort_by("number", maintain_order=True)).to_series().to_numpy()
    )
    return replace(block, cluster=numbers).take(order)
