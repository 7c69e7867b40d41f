"""Rows that are already in memory: a Polars or pandas frame, or what a query gave."""

import hashlib
from functools import partial
from typing import Any

import polars as pl

from rankcut.errors import InputError, RankcutError
from rankcut.intake.batch import Batch, DecimalMark, RowLocator, TableReader, as_text, batch_of
from rankcut.intake.readers.columnar import select_columns
from rankcut.intake.request import STORED_INDEX, ReadRequest
from rankcut.intake.values.stored_types import fixed_offset, readable_values
from rankcut.tally.rows import BLOCK_ROWS

FRAME = "the frame"


def requested_columns(frame: Any, request: ReadRequest, origin: str = FRAME) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        try:
            return select_columns(frame.lazy(), request.locate(frame.collect_schema().names(), origin))
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{origin.capitalize()} cannot be collected: {error}") from None
    if not any(kind.__module__.startswith("pandas") and kind.__name__ == "DataFrame" for kind in type(frame).__mro__):
        raise InputError(f"{origin.capitalize()} is a {type(frame).__name__}, but must be a Polars or pandas frame.")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif request.asks_for_index and frame.index.names == [None] and STORED_INDEX not in frame.columns:
        frame = frame.rename_axis(STORED_INDEX).reset_index()
    places = request.locate([str(name) for name in frame.columns], origin)
    return pl.DataFrame({name: _from_pandas(frame.iloc[:, place]) for name, place in places.items()})


def _from_pandas(values: Any) -> pl.Series:
    if values.dtype == object or str(values.dtype).startswith(("interval", "category")):
        values = values.astype("string")  # these may hold anything, and their text says what
    elif (zone := getattr(values.dtype, "tz", None)) and fixed_offset(str(zone)) is not None:
        values = values.dt.tz_localize(None)  # the time on the clock there, since Polars knows only named zones
    try:
        return pl.Series(values, nan_to_null=True)
    except ImportError:
        raise RankcutError(
            "Reading a pandas frame needs pyarrow. Install rankcut[pandas].", cause="missing_library"
        ) from None


def table_of(frame: pl.DataFrame, place: RowLocator, mark: DecimalMark | None, reading: str) -> TableReader:
    def load(start: int) -> Batch:
        return batch_of(frame.slice(start, BLOCK_ROWS), lambda row: place(start + row), mark)

    return TableReader(lambda: (partial(load, start) for start in range(0, frame.height, BLOCK_ROWS)), reading)


def digest(frame: pl.DataFrame) -> str:
    """SHA-256 of the values, laid out as docs/inputs.md says, so that no library's own format is part of it."""
    total = hashlib.sha256(frame.height.to_bytes(8, "little"))
    for name in sorted(frame.columns):
        values = readable_values(frame.get_column(name).alias(""))
        if values.dtype.is_float():
            kind, values = b"f", values.cast(pl.Float64).fill_nan(None)
        elif values.dtype.is_integer() and values.cast(pl.Int64, strict=False).null_count() == values.null_count():
            kind, values = b"i", values.cast(pl.Int64)
        else:
            kind, values = b"t", as_text(values)
        total.update(name.encode() + b"\0" + kind + values.is_null().to_numpy().tobytes())
        values = values.drop_nulls()
        if kind == b"t":
            total.update(values.str.len_bytes().to_numpy().astype("<i8").data)
        for start in range(0, len(values), BLOCK_ROWS):
            part = values.slice(start, BLOCK_ROWS)
            if kind == b"t":
                total.update(part.str.join("")[0].encode())
            else:
                total.update((part.to_numpy() + 0).astype(f"<{kind.decode()}8", copy=False).data)  # -0 + 0 is 0
    return total.hexdigest()
