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


def stored_names(file: InputFile) -> dict[str, str]:
    """For each column of the table, its name in this file. A column that the file lacks has one that matches none."""
    assert file.delta
    columns = file.delta.columns
    if all(column.field_id is None for column in columns.values()):
        return {name: column.stored_name for name, column in columns.items()}
    if not (by_id := columnar.names_by_field_id(file)):
        raise InputError(f"{file.name} has no field ids, though {file.delta.table} maps its columns by id. Rewrite it.")
    return {name: by_id.get(column.field_id or 0, f"\0{name}") for name, column in columns.items()}


def _as_table_type(column: SourceColumn, kind: str) -> SourceColumn:
    """A file written before a column was widened holds floats. One with INT96 times does not say that they are UTC."""
    values = column.values
    if kind == "double" and values.dtype == pl.Float32:
        return replace(column, values=values.cast(pl.Float64))
    if kind == "timestamp" and isinstance(values.dtype, pl.Datetime) and not values.dtype.time_zone:
        return replace(column, values=values.dt.replace_time_zone("UTC"))
    return column


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    entry = file.delta
    assert entry
    header = list(entry.columns)
    found = {name: header[place] for name, place in request.locate(header, entry.table).items()}
    stored_as = stored_names(file)
    wanted = {stored_as[column]: entry.table for column in found.values()}  # a file lacks those added after it
    parquet = columnar.open_table(file, replace(request, columns=wanted, optional=frozenset(wanted)))
    deleted = None if entry.live_rows is None else (~entry.live_rows).arg_true().to_numpy()

    def load(load_stored: BatchLoader, start: int) -> Batch:
        if not (stored := load_stored()):
            raise InputError(f"{file.name} was written before {entry.table} had any of the columns used. Rewrite it.")
        size, place = row_count(stored), next(iter(stored.values())).place
        empty = SourceColumn("", pl.repeat(None, size, dtype=pl.String, eager=True), place)
        batch = {
            name: _as_table_type(replace(stored.get(stored_as[column], empty), name=name), entry.columns[column].type)
            for name, column in found.items()
        }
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
