"""The fast path: Polars parses a chunk, once the chunk is proved to be regular.

Polars pads short rows, overlooks long ones and can run two rows together at a stray quote, all without an error.
So the chunk's structure is checked first, on its bytes, and Polars must then give one row for each record found.
"""

from codecs import BOM_UTF8
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake.readers.delimited.careful import ParsedChunk, records
from rankcut.intake.readers.delimited.layout import CsvLayout
from rankcut.intake.readers.delimited.quoting import regular_quotes
from rankcut.intake.readers.text import NEWLINE
from rankcut.intake.values.numbers import is_huge


@dataclass(frozen=True)
class _Structure:
    data: bytes  # without empty lines
    ends: NDArray[np.intp]  # for each record and field, the position of the separator or line end that follows it
    lines: NDArray[np.intp] | range  # on which each record starts in the chunk as it was given

    def is_empty(self, place: int) -> NDArray[np.bool_]:
        before = self.ends[:, place - 1] if place else np.concatenate([[-1], self.ends[:-1, -1]])
        return self.ends[:, place] == before + 1

    def record(self, row: int) -> str:
        return self.data[self.ends[row - 1, -1] + 1 if row else 0 : self.ends[row, -1]].decode()


def parse(data: bytes, layout: CsvLayout, numbers: frozenset[str]) -> ParsedChunk | None:
    """The requested columns, or None if the chunk is not regular. `data` is UTF-8 and ends with a line end."""
    structure = _prove_regular(data, layout)
    if structure is None or structure.data.startswith(BOM_UTF8):  # which Polars would drop
        return None
    if not all(structure.is_empty(place).all() for place in layout.unnamed_places):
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
    """The fields' positions, if every quote is regular and closed and every record has the layout's width."""
    quotes = regular_quotes(data, layout.separator)
    if quotes is None or len(quotes) % 2:
        return None
    codes = np.frombuffer(data, np.uint8)
    is_line_end = codes == NEWLINE
    line_count = int(np.count_nonzero(is_line_end))
    is_end = codes == ord(layout.separator)
    is_end |= is_line_end
    ends = np.flatnonzero(is_end)
    if len(quotes):
        ends = _outside_quotes(ends, quotes, is_end)
    last_fields = ends[layout.width - 1 :: layout.width]
    if len(ends) == line_count * layout.width > 0 and is_line_end.take(last_fields).all():  # one record on each line
        return _Structure(data, ends.reshape(-1, layout.width), range(line_count))

    record_ends = ends[is_line_end.take(ends)]
    starts = np.concatenate([[0], record_ends[:-1] + 1])[: len(record_ends)]
    is_empty = starts == record_ends
    lines = np.flatnonzero(is_line_end).searchsorted(starts[~is_empty])
    if is_empty.any():
        structure = _prove_regular(np.delete(codes, record_ends[is_empty]).tobytes(), layout)
        return structure and _Structure(structure.data, structure.ends, lines)
    if not len(ends) or not np.array_equal(last_fields, record_ends):
        return None
    return _Structure(data, ends.reshape(-1, layout.width), lines)


def _outside_quotes(ends: NDArray[np.intp], quotes: NDArray[np.intp], is_end: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Those of `ends` that have an even number of quotes before them."""
    is_marked = is_end.copy()
    is_marked[quotes] = True
    is_quote = ~is_end.take(np.flatnonzero(is_marked))  # of the quotes and ends together, in order
    return ends[~np.logical_xor.accumulate(is_quote)[~is_quote]]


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
    return {place: frame[f"column_{place}"] for place in places} if frame.height == len(structure.ends) else None


def _holds_every_value(floats: pl.Series, structure: _Structure, place: int) -> bool:
    nulls = floats.null_count()
    return not is_huge(floats) and (not nulls or nulls == np.count_nonzero(structure.is_empty(place)))


def _without_blank_rows(frame: pl.DataFrame, structure: _Structure, layout: CsvLayout) -> ParsedChunk:
    """Drop rows such as ",,,". Only a row whose requested columns are all blank needs a closer look."""
    suspects = pl.repeat(True, frame.height, eager=True)
    for values in sorted((values.alias("") for values in frame), key=lambda values: values.dtype == pl.String):
        is_text = values.dtype == pl.String
        suspects &= values.str.contains(r"^[\s\x1c-\x1f]*$").fill_null(True) if is_text else values.is_null()
        if not suspects.any():
            return frame, structure.lines
    kept = np.ones(frame.height, bool)
    for row in suspects.arg_true():
        kept[row] = any(records(structure.record(row), layout.separator, strict=True))
    return frame.filter(kept), np.asarray(structure.lines)[kept]
