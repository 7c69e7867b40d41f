"""The slow path, which reads a chunk one record at a time and so can say what is wrong with one."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.errors import InputError
from rankcut.intake.readers.delimited.layout import CsvLayout
from rankcut.intake.readers.delimited.quoting import records
from rankcut.intake.readers.text import Chunk, TextFile
from rankcut.text.spelling import counted

ParsedChunk = tuple[pl.DataFrame, NDArray[np.intp] | range]  # the columns, and each row's line in the chunk, from 0


def parse(text: TextFile, chunk: Chunk, layout: CsvLayout) -> ParsedChunk:
    """The requested columns as text. A message gives a row's line and never its values, which may be personal."""
    columns: dict[str, list[str | None]] = {name: [] for name in layout.places}
    lines = []
    for record in records(text.decoded(chunk), layout.separator, strict=True):
        fields = record.fields
        if len(fields) != layout.width or "".join(fields[layout.named_width :]).strip():
            raise InputError(
                f"{text.place(chunk.first_line + record.lines.start)}: {_fault(fields, layout)}",
                cause="unreadable_file",
            )
        for name, place in layout.places.items():
            columns[name].append(fields[place] or None)
        lines.append(record.lines.start)
    frame = pl.DataFrame({name: pl.Series(values, dtype=pl.String) for name, values in columns.items()})
    return frame, np.array(lines, np.intp)


def _fault(fields: list[str], layout: CsvLayout) -> str:
    if not fields:
        return (
            "a quote in this row is not closed, or text follows the closing quote. "
            'Write a quote inside a quoted field as "" throughout the file.'
        )
    expected = layout.width if len(fields) != layout.width else layout.named_width
    if len(fields) < expected:
        advice = "If the file is cut off, export it again; if this is a note or a total, remove it."
    else:
        advice = "Put quotes round a value that holds the separator, such as a decimal comma."
        if len(fields) == expected + 1:
            advice += " If every row starts with R's row names, write the file with `row.names = FALSE`."
    return f"this row has {counted(len(fields), 'field')}, but {expected} are expected. {advice}"
