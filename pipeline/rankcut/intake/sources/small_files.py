"""Thousands of small files, joined into a few batches. Checking a batch takes milliseconds, however few its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import polars as pl

from rankcut.intake.batch import Batch, BatchLoader, TableReader, row_count
from rankcut.intake.values import ids
from rankcut.runtime import threads

SMALL_BYTES = 1 << 18
MANY = 100  # small files in a row; fewer are left apart
JOINED_ROWS, JOINED_FILES = 1 << 16, 1_000  # a batch is full at either


def with_small_ones_joined(tables: Sequence[TableReader], sizes: Sequence[int]) -> list[TableReader]:
    """The same rows in the same order. `sizes` has the bytes of each table's file."""
    found: list[TableReader] = []
    for is_small, pairs in groupby(zip(tables, sizes, strict=True), lambda pair: pair[1] <= SMALL_BYTES):
        run = [table for table, _ in pairs]
        found += [_as_one(run)] if is_small and len(run) >= MANY else run
    return found


def _as_one(tables: Sequence[TableReader]) -> TableReader:
    def loaders() -> Iterator[BatchLoader]:
        each = (load for table in tables for load in table.loaders())
        for _, alike in groupby(
            threads.in_order(lambda load: (load, load()), each), lambda loaded: _how_stored(loaded[1])
        ):
            group, rows = [], 0
            for load, batch in alike:
                group.append((load, batch))
                rows += row_count(batch) if batch else 0
                if rows >= JOINED_ROWS or len(group) == JOINED_FILES:
                    yield _loader_of(group)
                    group, rows = [], 0
            if group:
                yield _loader_of(group)

    return replace(tables[0], loaders=loaders, cheap_to_reload=all(table.cheap_to_reload for table in tables))


def _how_stored(batch: Batch) -> object:
    """Equal for batches whose values are read alike. One file's text must not settle another's decimal mark."""
    unsettled = (
        c.values for c in batch.values() if not c.mark and c.values.dtype in (pl.String, pl.Categorical, pl.Enum)
    )
    if not batch or any(values.cast(pl.String).str.contains("[.,]").any() for values in unsettled):
        return object()
    return [(key, column.values.dtype, column.mark, column.value_labels) for key, column in batch.items()]


def _loader_of(group: Sequence[tuple[BatchLoader, Batch]]) -> BatchLoader:
    """It hands over the rows that are loaded already, and keeps none. A later call reads the files again."""
    loaders, ready = [load for load, _ in group], [[batch for _, batch in group]]
    return lambda: _joined(ready.pop() if ready else [load() for load in loaders])


def _joined(batches: Sequence[Batch]) -> Batch:
    joined = {}
    for key, first in batches[0].items():
        columns = [batch[key] for batch in batches]
        whole = ids.joined(columns, [column.values for column in columns])
        joined[key] = replace(first, values=whole.values.rechunk(), place=whole.place)
    return joined
