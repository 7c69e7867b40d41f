"""One data file of a Delta table, read with the table's columns and without its deleted rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, SourceColumn, TableReader, row_count
from rankcut.intake.readers import columnar
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile
from rankcut.text.spelling import counted


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    entry = file.delta
    assert entry
    header = list(entry.columns)
    stored_as = {name: entry.columns[header[place]] for name, place in request.locate(header, entry.table).items()}
    wanted = dict.fromkeys(stored_as.values(), entry.table)  # a file lacks the columns that were added after it
    parquet = columnar.open_table(file, replace(request, columns=wanted, optional=frozenset(wanted)))
    deleted = None if entry.live_rows is None else (~entry.live_rows).arg_true().to_numpy()

    def load(load_stored: BatchLoader, start: int) -> Batch:
        if not (stored := load_stored()):
            raise InputError(f"{file.name} was written before {entry.table} had any of the columns used. Rewrite it.")
        size, place = row_count(stored), next(iter(stored.values())).place
        empty = SourceColumn("", pl.repeat(None, size, dtype=pl.String, eager=True), place)
        batch = {name: replace(stored.get(key, empty), name=name) for name, key in stored_as.items()}
        if deleted is None:
            return batch
        rows = np.flatnonzero(~np.isin(np.arange(start, start + size), deleted))
        return {name: column.take(rows) for name, column in batch.items()}

    def loaders() -> Iterator[BatchLoader]:
        start = 0
        for load_stored in parquet.loaders():
            if deleted is not None:  # a deletion vector counts rows from the start of the file
                stored = load_stored()
                yield partial(load, stored.copy, start)
                start += row_count(stored) if stored else 0
            else:
                yield partial(load, load_stored, start)

    reading = "Parquet" if deleted is None else f"Parquet, less {counted(len(deleted), 'deleted row')}"
    return TableReader(loaders, reading, parquet.cheap_to_reload and deleted is None)
