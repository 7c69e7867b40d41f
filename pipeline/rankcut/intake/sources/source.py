"""A list of files, in any mix of formats, as one source of batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

import polars as pl

from rankcut.intake.batch import Batch, BatchLoader, SourceColumn, TableReader
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources.files import READERS, InputFile
from rankcut.records.base import Notice
from rankcut.tally.rows import Timelines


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
    """Each file is read by its own schema, so a type that differs between files is never cast to the first one's."""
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
