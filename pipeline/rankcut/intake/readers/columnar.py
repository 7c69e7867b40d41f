"""Parquet and Arrow IPC files.

Polars reads fastest, but fails on a whole file if one column has a type that it lacks. So the schema is read first,
with arro3, which knows every Arrow type. A file with such a column, and any stream, is then read with arro3 as well.
"""

import mmap
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import arro3.io
import polars as pl
from arro3.core import Array, DataType, Field, RecordBatchReader, Schema

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, TableReader, batch_of, row_locator
from rankcut.intake.blocks import grouped
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile
from rankcut.intake.values.stored_types import fixed_offset, is_named_zone, readable_values
from rankcut.tally.rows import BLOCK_ROWS

PARQUET, ARROW_FILE, ARROW_STREAM = "Parquet", "Arrow IPC", "Arrow IPC stream"
ARROW_FILE_START = b"ARROW1"
MESSAGE_START = b"\xff" * 4
STREAM_END = MESSAGE_START + bytes(4)
DECODED_ROWS = 1 << 14  # at a time by arro3, which decodes the unused columns too
PLAIN_TYPES = ("null", "boolean", "integer", "floating", "date", "time", "duration", "decimal128", "fixed_size_binary")
TEXT_TYPES = ("string", "large_string", "string_view", "binary", "large_binary", "binary_view")
DECODE = """
import sys, arro3.io
for _ in getattr(arro3.io, sys.argv[1])(sys.argv[2]):
    pass
"""


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    with readable(file, PARQUET if file.format == "parquet" else ARROW_FILE):
        kind = _kind_of(file)
        if kind == ARROW_STREAM:
            _refuse_broken_stream(file)
        if kind != PARQUET:
            _decode_in_another_process(file.path, "read_ipc" if kind == ARROW_FILE else "read_ipc_stream")
        schema = _open(file.path, kind).schema
    places = request.locate(schema.names, file.name)
    if not request.columns:  # every column that can be read
        places = {name: place for name, place in places.items() if _is_readable(schema.field(place))}
    if kind != ARROW_STREAM and _polars_scans(schema, kind):
        return _scan_with_polars(file, kind, places, request)
    if kind == PARQUET:
        with readable(file, kind):
            _decode_in_another_process(file.path, "read_parquet")
    return TableReader(
        partial(_decode_with_arro3, file, kind, places, request), PARQUET if kind == PARQUET else ARROW_FILE
    )


def stored_types(file: InputFile) -> dict[str, pl.DataType]:
    """The types of a Parquet file's columns. One that Polars lacks is given as Object."""
    with readable(file, PARQUET):
        fields = _fields(_open(file.path, PARQUET).schema)
    return {
        field.name: pl.Schema(Schema([field]))[field.name] if _polars_reads(field.type) else pl.Object()
        for field in fields
    }


def names_by_field_id(file: InputFile) -> dict[int, str]:
    """The columns of a Parquet file that have a field id."""
    with readable(file, PARQUET):
        fields = _fields(_open(file.path, PARQUET).schema)
    return {int(number): field.name for field in fields if (number := field.metadata.get(b"PARQUET:field_id"))}


def select_columns(rows: pl.LazyFrame, places: dict[str, int]) -> pl.DataFrame:
    """Columns by position, under the config's names. Polars would take a name such as ^a.*$ for a pattern."""
    frame = rows.select(pl.nth(place).alias(f"c{index}") for index, place in enumerate(places.values()))
    return pl.DataFrame(dict(zip(places, frame.collect(engine="in-memory"), strict=True)))


@contextmanager
def readable(file: InputFile, kind: str) -> Iterator[None]:
    """Turn a library's failure to read the file into an InputError."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except BaseException as error:
        # arro3 raises a bare Exception, and each Rust library has a PanicException of its own.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = str(error).partition("\n")[0].replace(str(file.path), file.name)
        raise InputError(
            f"{file.name} cannot be read as {kind}: {reason}. Is it cut off, or another format?",
            cause="unreadable_file",
        ) from None


def _kind_of(file: InputFile) -> str:
    """Arrow's two layouts are told apart by their first bytes, since programs give either one any ending."""
    if file.format == "parquet":
        return PARQUET
    with file.path.open("rb") as stream:
        start = stream.read(len(ARROW_FILE_START))
    if not start.startswith((ARROW_FILE_START, MESSAGE_START)):
        raise ValueError("it starts like neither an Arrow file nor an Arrow stream")
    return ARROW_FILE if start == ARROW_FILE_START else ARROW_STREAM


def _open(path: Path, kind: str) -> RecordBatchReader:
    if kind == PARQUET:
        return arro3.io.read_parquet(path, batch_size=DECODED_ROWS)
    return arro3.io.read_ipc(path) if kind == ARROW_FILE else arro3.io.read_ipc_stream(path)


def _fields(schema: Schema) -> list[Field]:
    return [schema.field(index) for index in range(len(schema))]


def _refuse_broken_stream(file: InputFile) -> None:
    """Readers take the end of the file for the end of a stream, and stop at the first of two streams."""
    with file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[-len(STREAM_END) :] != STREAM_END:
            raise InputError(
                f"{file.name} lacks the mark that ends an Arrow stream, so it may be cut off. "
                "Export it again, and close the writer.",
                cause="unreadable_file",
            )
        if content.find(STREAM_END + content[:32]) >= 0:
            raise InputError(f"{file.name} holds several Arrow streams. Give each one a file of its own.")


def _decode_in_another_process(path: Path, reader: str) -> None:
    """Raise ValueError unless `reader`, a function of arro3.io, gives valid arrays for every batch of the file.

    A corrupt length makes arro3, and Polars in an Arrow file, abort the process, which no handler can catch.
    """
    command = [sys.executable, "-P", "-c", DECODE, reader, str(path)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}  # a notebook may have added to it
    if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode:
        raise ValueError("some of its bytes are damaged or missing")


def _is_readable(field: Field) -> bool:
    """Whether the checks can read a column, as far as its type says."""
    if not _polars_reads(field.type):
        return DataType.is_numeric(field.type) or (
            DataType.is_timestamp(field.type) and fixed_offset(field.type.tz) is not None
        )
    try:
        readable_values(pl.Series(dtype=pl.Schema(Schema([field]))[field.name]))
    except ValueError:
        return False
    return True


def _polars_scans(schema: Schema, kind: str) -> bool:
    types = [field.type for field in _fields(schema)]
    if kind == ARROW_FILE and any(map(DataType.is_dictionary, types)):
        return False  # Polars fails on the code -1, which pandas leaves under a missing category
    return len(set(schema.names)) == len(schema) and all(map(_polars_reads, types))


def _polars_reads(kind: DataType) -> bool:
    if DataType.is_timestamp(kind):
        return kind.tz is None or is_named_zone(kind.tz)
    if DataType.is_struct(kind):
        return all(_polars_reads(field.type) for field in kind.fields)
    if DataType.is_list(kind) or DataType.is_large_list(kind) or DataType.is_dictionary(kind):
        return kind.value_type is not None and _polars_reads(kind.value_type)
    return any(getattr(DataType, f"is_{name}")(kind) for name in (*PLAIN_TYPES, *TEXT_TYPES))


def _scan_with_polars(file: InputFile, kind: str, places: dict[str, int], request: ReadRequest) -> TableReader:
    with readable(file, kind):
        scan = (
            _scan_parquet(file.path) if kind == PARQUET else pl.scan_ipc(file.path, glob=False, hive_partitioning=False)
        )
        size = scan.select(pl.len()).collect().item()

    def load(start: int) -> Batch:
        with readable(file, kind):
            frame = select_columns(scan.slice(start, BLOCK_ROWS), places)
        return batch_of(frame, row_locator(start + 1, file.name), request.decimal)

    starts = range(0, size, BLOCK_ROWS)
    return TableReader(lambda: (partial(load, start) for start in starts), kind, cheap_to_reload=True)


def _scan_parquet(path: Path) -> pl.LazyFrame:
    """Times are read in microseconds. Spark's INT96 times would be nanoseconds, which end in the year 2262."""
    scan = partial(pl.scan_parquet, path, glob=False, hive_partitioning=False)
    stored = scan().collect_schema()
    coarser = {
        name: pl.Datetime("us", kind.time_zone)
        for name, kind in stored.items()
        if isinstance(kind, pl.Datetime) and kind.time_unit == "ns"
    }
    if not coarser:
        return scan()
    return scan(schema=dict(stored) | coarser, cast_options=pl.ScanCastOptions(datetime_cast="nanosecond-downcast"))


def _decode_with_arro3(
    file: InputFile, kind: str, places: dict[str, int], request: ReadRequest
) -> Iterator[BatchLoader]:
    def frames() -> Iterator[pl.DataFrame]:
        with readable(file, kind):
            for arrays in _open(file.path, kind):
                yield pl.DataFrame({name: _series(arrays.column(at), name, file) for name, at in places.items()})

    if not places:  # the caller asked only for optional columns, and must still learn that there are rows
        yield dict
    first = 1
    for group in grouped(frames(), len):
        for frame in pl.concat(group).iter_slices(BLOCK_ROWS):
            yield partial(batch_of, frame, row_locator(first, file.name), request.decimal)
            first += frame.height


def _series(array: Array, name: str, file: InputFile) -> pl.Series:
    kind = array.type
    if DataType.is_timestamp(kind) and (offset := fixed_offset(kind.tz)) is not None:
        # The time on the clock at that offset, so that it falls in the period of its own time zone.
        in_utc = pl.Series(array.cast(DataType.timestamp("us", tz="UTC")))
        return in_utc.dt.replace_time_zone(None) + offset
    if _polars_reads(kind):
        return pl.Series(array)
    if DataType.is_numeric(kind):  # a decimal of a width that Polars lacks
        return pl.Series(array.cast(DataType.string()))
    spelled = str(kind).strip().removeprefix("arro3.core.DataType<").removesuffix(">")
    raise InputError(
        f"{file.name}: column {name!r} has the type {spelled}. Store it as numbers, text or dates.",
        cause="bad_value",
        columns=[name],
    )
