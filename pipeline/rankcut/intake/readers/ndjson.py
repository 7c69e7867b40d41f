"""One JSON object on each line. Values are read as text, so no type is guessed from the first rows."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, TableReader, batch_of, shown
from rankcut.intake.readers.text import TextFile
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    text = TextFile(file, request.encoding)
    keys = list(dict.fromkeys(key for row in _objects(text, text.head(), 0) for key in row))
    found = {name: keys[place] for name, place in request.locate(keys, file.name).items()}

    def place(index: int, row: int) -> str:
        lines = (number for number, line in enumerate(text.chunk(index).split(b"\n"), 1) if line.strip())
        return f"{file.name}, line {text.lines_before(index) + next(islice(lines, row, None), 1)}"

    def load(chunk: bytes, index: int) -> Batch:
        try:
            frame = pl.read_ndjson(chunk, schema=dict.fromkeys(found.values(), pl.String))
            columns = {name: frame.get_column(key) for name, key in found.items()}
        except (pl.exceptions.PolarsError, OSError):  # damage, or the NaN that Python writes
            rows = list(_objects(text, text.decoded(chunk, index), index))
            columns = {
                name: pl.Series([_spelled(row.get(key)) for row in rows], dtype=pl.String)
                for name, key in found.items()
            }
        return batch_of(pl.DataFrame(columns), partial(place, index), "point")

    return TableReader(
        lambda: (partial(load, chunk, index) for index, chunk in enumerate(text.chunks())), text.described("NDJSON")
    )


def _objects(text: TextFile, lines: str, index: int) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(
                f"{text.file.name}, line {text.lines_before(index) + number}: {shown(line)} is not a whole JSON "
                "object. Write one object on each line, with no array around them. Is the file cut off?"
            )
        yield row


def _spelled(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value).removesuffix(".0")
