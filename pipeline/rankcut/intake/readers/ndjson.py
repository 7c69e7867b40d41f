"""JSON records: one object on each line, or one array of objects.

Values are read as text, so no type is guessed from the first rows. A message never quotes a record.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import polars as pl

from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, RowLocator, TableReader, batch_of
from rankcut.intake.readers.text import HEAD_BYTES, NEWLINE, Chunk, TextFile
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources.files import InputFile

JsonObject = dict[str, Any]
SAMPLED_RECORDS = 1000
ARRAY_BATCH_RECORDS = 1 << 16
PUNCTUATION = re.compile(r"\s*([\[\],]?)\s*")
ADVICE = (
    "The file must hold one object for each case, either one on each line or all in one array, "
    'as pandas writes with orient="records".'
)


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    text = TextFile(file, request.encoding)
    if next(text.blocks(HEAD_BYTES), b"").lstrip().startswith(b"["):
        keys = _find_keys(text, _array_objects(text), request)
        return TableReader(partial(_array_loaders, text, keys), text.described("JSON array"))
    text.head()  # refuses an empty file, or one that is not text
    objects = (row for chunk in text.chunks(size=HEAD_BYTES) for row in _line_objects(text, chunk))
    keys = _find_keys(text, objects, request)
    return TableReader(
        lambda: (partial(_load_lines, text, chunk, keys) for chunk in text.chunks()), text.described("NDJSON")
    )


def _find_keys(text: TextFile, objects: Iterator[JsonObject], request: ReadRequest) -> dict[str, str]:
    """The file's spelling of each requested column. Writers leave out a null's key, so one may first occur late."""
    sample = list(islice(objects, SAMPLED_RECORDS))
    if not sample:
        raise InputError(f"{text.file.name} is empty: it has no rows.", cause="no_rows")
    if len(sample) == 1 and any(isinstance(value, list | dict) for value in sample[0].values()):
        raise InputError(f"{text.file.name} is a single JSON object that holds lists or objects. {ADVICE}")
    seen = dict.fromkeys(key for row in sample for key in row)
    lacking = {name_key(name) for name in request.columns.keys() - request.optional} - set(map(name_key, seen))
    while lacking and (row := next(objects, None)) is not None:
        for key in row.keys() - seen.keys():
            seen[key] = None
            lacking.discard(name_key(key))
    keys = list(seen)
    return {name: keys[place] for name, place in request.locate(keys, text.file.name).items()}


def _load_lines(text: TextFile, chunk: Chunk, keys: dict[str, str]) -> Batch:
    codes = np.frombuffer(chunk.data, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(codes[:-1] == NEWLINE) + 1])
    first_line = chunk.first_line
    if (codes.take(starts) == ord("{")).all():
        try:
            frame = pl.read_ndjson(chunk.data, schema=dict.fromkeys(keys.values(), pl.String))
        except (pl.exceptions.PolarsError, OSError):
            pass  # damage, or the NaN that Python writes
        else:
            if frame.height == len(starts):  # every line gave one row
                columns = pl.DataFrame({name: frame.get_column(key) for name, key in keys.items()})
                return batch_of(columns, lambda row: text.place(first_line + row), "point")
    lines = np.flatnonzero([bool(line.strip()) for line in text.decoded(chunk).split("\n")])
    return _batch(_values(_line_objects(text, chunk), keys), keys, lambda row: text.place(first_line + int(lines[row])))


def _line_objects(text: TextFile, chunk: Chunk) -> Iterator[JsonObject]:
    for number, line in enumerate(text.decoded(chunk).split("\n"), chunk.first_line):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(
                f"{text.place(number)}: this is not a whole JSON object. Is the file cut off? {ADVICE}",
                cause="unreadable_file",
            )
        yield row


def _array_loaders(text: TextFile, keys: dict[str, str]) -> Iterator[BatchLoader]:
    objects = _array_objects(text)
    for first in count(1, ARRAY_BATCH_RECORDS):
        if not (rows := _values(islice(objects, ARRAY_BATCH_RECORDS), keys)):
            return
        yield partial(_batch, rows, keys, partial(_record_place, text, first))


def _array_objects(text: TextFile) -> Iterator[JsonObject]:
    """The objects of an array, decoded one at a time, since the whole of it is often a single huge line."""
    blocks, decoder = codecs.iterdecode(text.blocks(), "utf-8"), json.JSONDecoder()
    pending, position, done = "", 0, 0
    while True:
        mark = PUNCTUATION.match(pending, position)
        assert mark
        try:
            row, end = decoder.raw_decode(pending, mark.end())
        except (ValueError, RecursionError):
            row, end = None, position
        if isinstance(row, dict) and mark[1] == ("," if done else "["):
            yield row
            position, done = end, done + 1
            continue
        pending, position = pending[position:], 0
        try:
            block = next(blocks, None) if len(pending) <= bounds.RECORD_BYTES else None
        except UnicodeDecodeError:
            raise text.wrong_encoding(text.file.name) from None
        if block is None:
            break
        pending += block
    if not re.fullmatch(r"\s*\]\s*" if done else r"\s*\[\s*\]\s*", pending):
        raise InputError(
            f"{_record_place(text, 1, done)}: this is not a whole JSON object of at most "
            f"{bounds.RECORD_BYTES >> 20} MiB, nor the end of the array. Is the file cut off? {ADVICE}",
            cause="unreadable_file",
        )


def _record_place(text: TextFile, first: int, row: int) -> str:
    return f"{text.file.name}, record {first + row}"


def _values(objects: Iterable[JsonObject], keys: dict[str, str]) -> list[list[str | None]]:
    return [[_spelled(row.get(key)) for key in keys.values()] for row in objects]


def _batch(rows: list[list[str | None]], keys: dict[str, str], place: RowLocator) -> Batch:
    columns = {name: pl.Series([row[index] for row in rows], dtype=pl.String) for index, name in enumerate(keys)}
    return batch_of(pl.DataFrame(columns), place, "point")


def _spelled(value: Any) -> str | None:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()  # half a surrogate pair
    return None if value is None else json.dumps(value).removesuffix(".0")
