"""A list of files, in any mix of formats, as one source of batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

import polars as pl

from rankcut.intake.column import Batch, Column, Piece, Table
from rankcut.intake.files import File
from rankcut.intake.ledger import Ledger
from rankcut.intake.wanted import Wanted, folded

READERS = {"parquet": "columnar", "arrow": "columnar", "ndjson": "ndjson", "excel": "excel", "delimited": "delimited"}


@dataclass(frozen=True)
class Source:
    origin: str  # its name in messages
    pieces: Callable[[], Iterator[Piece]]
    cheap_to_reload: bool = False
    ledger: Ledger = field(default_factory=Ledger)  # rows that are in none of its batches


def open_file(file: File, wanted: Wanted) -> Table:
    """Each file is read by its own schema, so a type that differs between files is never cast to the first one's."""
    partition = {folded(key): value for key, value in file.partition.items()}
    constants = {name: partition[folded(name)] for name in wanted.columns if folded(name) in partition}
    constants = constants if wanted.columns else file.partition
    reader = import_module(f"rankcut.intake.{READERS[file.format or 'delimited']}")  # only the one that is needed
    table: Table = reader.open_table(file, replace(wanted, optional=wanted.optional | set(constants)))
    if constants:
        pieces = table.pieces
        table.pieces = lambda: (partial(_with_constants, piece, constants) for piece in pieces())
    return table


def _with_constants(piece: Piece, constants: dict[str, str | None]) -> Batch:
    batch = piece()
    first = next(iter(batch.values()))
    for name, value in constants.items():
        values = pl.repeat(value, len(first.values), dtype=pl.String, eager=True).alias(name)
        batch.setdefault(name, Column(name, values, first.place, "point"))
    return batch


def source_of(tables: Sequence[Table], origin: str) -> Source:
    return Source(
        origin,
        lambda: (piece for table in tables for piece in table.pieces()),
        all(table.cheap_to_reload for table in tables),
    )
