"""Parquet and Arrow IPC files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, TableReader, batch_of, row_locator
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile
from rankcut.tally.rows import BLOCK_ROWS


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    kind = "Parquet" if file.format == "parquet" else "Arrow IPC"
    with readable(file, kind):
        if file.path.suffix.lower() == ".arrows":
            scan = pl.read_ipc_stream(file.path.read_bytes()).lazy()
        else:
            scan = (pl.scan_parquet if kind == "Parquet" else pl.scan_ipc)(
                file.path, glob=False, hive_partitioning=False
            )
        places = request.locate(scan.collect_schema().names(), file.name)
        size = scan.select(pl.len()).collect().item()

    def load(start: int) -> Batch:
        with readable(file, kind):
            frame = select_columns(scan.slice(start, BLOCK_ROWS), places)
        return batch_of(frame, row_locator(start + 1, file.name), request.decimal)

    return TableReader(
        lambda: (partial(load, start) for start in range(0, size, BLOCK_ROWS)), kind, cheap_to_reload=True
    )


def select_columns(rows: pl.LazyFrame, places: dict[str, int]) -> pl.DataFrame:
    """Columns by position, under the config's names. Polars would take a name such as ^a.*$ for a pattern."""
    frame = rows.select(pl.nth(place).alias(f"c{index}") for index, place in enumerate(places.values()))
    return pl.DataFrame(dict(zip(places, frame.collect(engine="in-memory"), strict=True)))


@contextmanager
def readable(file: InputFile, kind: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0].replace(str(file.path), file.name)
        raise InputError(f"{file.name} cannot be read as {kind}: {reason}. Is it cut off, or another format?") from None
