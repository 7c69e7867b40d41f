"""A list of files, in any mix of formats, as one source of batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import groupby

import polars as pl

from rankcut.intake.batch import Batch, BatchLoader, SourceColumn, TableReader, row_count
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources.files import READERS, InputFile
from rankcut.intake.values import ids
from rankcut.records.base import Notice
from rankcut.runtime import threads
from rankcut.tally.rows import Timelines

SMALL_BYTES = 1 << 18
MANY_FILES = 100  # small files in a row; fewer are left apart
JOINED_ROWS, JOINED_FILES = 1 << 16, 1_000  # a batch is full at either


@dataclass(frozen=True)
class Source:
    """All the rows behind one setting, such as data.path, as a series of batches."""

    origin: str  # its name in messages
    loaders: Callable[[], Iterator[BatchLoader]]
    cheap_to_reload: bool = False
    ledger: Ledger = field(default_factory=Ledger)  # rows that are in none of its batches
    timelines: Timelines | None = None  # the rows behind its own, if each of those is a case with `data.timing`
    notices: Sequence[Notice] = ()  # from making one row of several


def open_file(file: InputFile, request: ReadRequest) -> TableReader:
    """Open a file, with the columns that its folders give. It keeps its own types, whatever other files have."""
    partition = {name_key(key): value for key, value in file.partition.items()}
    constants = {name: partition[name_key(name)] for name in request.columns if name_key(name) in partition}
    constants = constants if request.columns else file.partition
    module = "delta" if file.delta else READERS[file.format or "csv"]
    reader = import_module(f"rankcut.intake.readers.{module}")  # only the one that is needed
    table: TableReader = reader.open_table(file, replace(request, optional=request.optional | set(constants)))
    if constants:
        loaders = table.loaders
        table.loaders = lambda: (partial(_with_constants, load_batch, constants) for load_batch in loaders())
    return table


def _with_constants(load_batch: BatchLoader, constants: dict[str, str | None]) -> Batch:
    batch = load_batch()
    first = next(iter(batch.values()))
    for name, value in constants.items():
        values = pl.repeat(value, len(first.values), dtype=pl.String, eager=True).alias(name)
        batch.setdefault(name, SourceColumn(name, values, first.place, "point"))
    return batch


def source_of(tables: Sequence[TableReader], origin: str) -> Source:
    return Source(
        origin,
        lambda: (load_batch for table in tables for load_batch in table.loaders()),
        all(table.cheap_to_reload for table in tables),
    )


def with_small_ones_joined(tables: Sequence[TableReader], sizes: Sequence[int]) -> list[TableReader]:
    """The same rows in the same order, with thousands of small files joined into a few batches.

    Checking a batch takes milliseconds, however few its rows. `sizes` has the bytes of each table's file.
    """
    found: list[TableReader] = []
    for is_small, pairs in groupby(zip(tables, sizes, strict=True), lambda pair: pair[1] <= SMALL_BYTES):
        run = [table for table, _ in pairs]
        found += [_as_one(run)] if is_small and len(run) >= MANY_FILES else run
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
    """A key that is equal for batches that may be joined. One file's text must not settle another's decimal mark."""
    unsettled = (
        c.values for c in batch.values() if not c.mark and c.values.dtype in (pl.String, pl.Categorical, pl.Enum)
    )
    if not batch or any(values.cast(pl.String).str.contains("[.,]").any() for values in unsettled):
        return object()
    return [(key, column.values.dtype, column.mark, column.value_labels) for key, column in batch.items()]


def _loader_of(group: Sequence[tuple[BatchLoader, Batch]]) -> BatchLoader:
    """A loader whose first call hands over the rows that are loaded already. A later call reads the files again."""
    loaders, ready = [load for load, _ in group], [[batch for _, batch in group]]
    return lambda: _joined(ready.pop() if ready else [load() for load in loaders])


def _joined(batches: Sequence[Batch]) -> Batch:
    joined = {}
    for key, first in batches[0].items():
        columns = [batch[key] for batch in batches]
        whole = ids.joined(columns, [column.values for column in columns])
        joined[key] = replace(first, values=whole.values.rechunk(), place=whole.place)
    return joined
