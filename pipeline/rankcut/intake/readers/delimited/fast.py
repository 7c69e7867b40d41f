"""The fast path: Polars parses a chunk, once the chunk is proved to be regular.

Polars pads short rows, overlooks long ones and can run two rows together at a stray quote, all without an error.
So the chunk's structure is checked first, on its bytes, and Polars must then give one row for each record found.
"""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake.readers.delimited import bitmaps
from rankcut.intake.readers.delimited.bitmaps import Bitmap
from rankcut.intake.readers.delimited.careful import ParsedChunk
from rankcut.intake.readers.delimited.layout import CsvLayout
from rankcut.intake.readers.delimited.quoting import ends_open, quoted_bytes, records
from rankcut.intake.readers.text import NEWLINE
from rankcut.intake.values.numbers import is_huge


@dataclass(frozen=True)
class _Structure:
    data: bytes  # without empty lines
    field_ends: Bitmap  # the separators and line ends that are outside quotes
    record_ends: Bitmap  # the line ends among them
    lines: NDArray[np.intp] | range  # on which each record starts in the chunk as it was given

    @cached_property
    def empty_fields(self) -> NDArray[np.bool_]:
        """For each record and field, whether it has no byte at all."""
        lengths = np.diff(bitmaps.positions(self.field_ends), prepend=-1) - 1
        return (lengths == 0).reshape(len(self.lines), -1)

    def texts(self, rows: Iterable[int]) -> Iterator[str]:
        ends = bitmaps.positions(self.record_ends)
        return (self.data[ends[row - 1] + 1 if row else 0 : ends[row]].decode() for row in rows)


def parse(data: bytes, layout: CsvLayout, numbers: frozenset[str]) -> ParsedChunk | None:
    """The requested columns, or None if the chunk is not regular. `data` is UTF-8 and ends with a line end."""
    structure = _prove_regular(data, layout)
    if structure is None or structure.data.startswith(BOM_UTF8):  # which Polars would drop
        return None
    if not all(structure.empty_fields[:, place].all() for place in layout.unnamed_places):
        return None
    places = set(layout.places.values())
    # Even with `decimal_comma`, Polars takes a point for a decimal mark, where it would group thousands.
    plain = layout.mark == "point" or (layout.mark == "comma" and layout.separator != "," and b"." not in data)
    floats = places - {place for name, place in layout.places.items() if name not in numbers} if plain else set()
    columns = _read(structure, layout, places, floats)
    if columns is None:
        return None
    # A column with anything but plain numbers, such as NA or 57%, is left as text for the number parser.
    unparsed = {place for place in floats if not _holds_every_value(columns[place], structure, place)}
    if unparsed:
        if (as_text := _read(structure, layout, unparsed, set())) is None:
            return None
        columns |= as_text
    frame = pl.DataFrame({name: columns[place] for name, place in layout.places.items()})
    return _without_blank_rows(frame, structure, layout)


def _prove_regular(data: bytes, layout: CsvLayout) -> _Structure | None:
    """The chunk's structure, if every quote is regular and closed and every record has the layout's width."""
    separators, line_ends = bitmaps.find(data, ord(layout.separator)), bitmaps.find(data, NEWLINE)
    inside = quoted_bytes(data, separators | line_ends)
    if inside is None or ends_open(inside):
        return None
    field_ends, record_ends = (separators | line_ends) & ~inside, line_ends & ~inside
    if not record_ends.any():
        return None
    is_regular = bitmaps.is_every_nth(record_ends, field_ends, layout.width)
    if is_regular and not (line_ends & inside).any():  # one record on each line
        return _Structure(data, field_ends, record_ends, range(bitmaps.count(record_ends)))

    ends = bitmaps.positions(record_ends)
    starts = np.concatenate([[0], ends[:-1] + 1])
    is_empty = starts == ends
    lines = bitmaps.count_before(line_ends, starts[~is_empty])
    if is_empty.any():
        structure = _prove_regular(np.delete(np.frombuffer(data, np.uint8), starts[is_empty]).tobytes(), layout)
        return structure and replace(structure, lines=lines)
    return _Structure(data, field_ends, record_ends, lines) if is_regular else None


def _read(structure: _Structure, layout: CsvLayout, places: set[int], floats: set[int]) -> dict[int, pl.Series] | None:
    """The columns at `places`, unless Polars disagrees about the records. A value that is no float becomes null."""
    schema = {f"column_{place}": pl.Float64 if place in floats else pl.String for place in range(layout.width)}
    try:
        frame = pl.read_csv(
            structure.data,
            has_header=False,
            separator=layout.separator,
            schema=schema,
            columns=[f"column_{place}" for place in sorted(places)],
            decimal_comma=bool(floats) and layout.mark == "comma",
            ignore_errors=True,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    return {place: frame[f"column_{place}"] for place in places} if frame.height == len(structure.lines) else None


def _holds_every_value(floats: pl.Series, structure: _Structure, place: int) -> bool:
    nulls = floats.null_count()
    return not is_huge(floats) and (not nulls or nulls == np.count_nonzero(structure.empty_fields[:, place]))


def _without_blank_rows(frame: pl.DataFrame, structure: _Structure, layout: CsvLayout) -> ParsedChunk:
    """Drop rows such as ",,,". Only a row whose requested columns are all blank needs a closer look."""
    suspects = pl.repeat(True, frame.height, eager=True)
    for values in sorted((values.alias("") for values in frame), key=lambda values: values.dtype == pl.String):
        is_text = values.dtype == pl.String
        suspects &= values.str.contains(r"^[\s\x1c-\x1f]*$").fill_null(True) if is_text else values.is_null()
        if not suspects.any():
            return frame, structure.lines
    kept = np.ones(frame.height, bool)
    rows = suspects.arg_true().to_list()
    kept[rows] = [any(records(text, layout.separator, strict=True)) for text in structure.texts(rows)]
    return frame.filter(kept), np.asarray(structure.lines)[kept]
