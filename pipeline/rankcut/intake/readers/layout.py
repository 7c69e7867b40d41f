"""How a delimited file is laid out. The config names the columns, so the header and separator need no guess."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from rankcut.intake.batch import DecimalMark
from rankcut.intake.readers.text import TextFile
from rankcut.intake.request import HEADER_WITHIN, ReadRequest
from rankcut.intake.values.numbers import decimal_marks_in

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
SAMPLED_ROWS = 1000


@dataclass(frozen=True)
class CsvLayout:
    separator: str
    header_line: int  # the last line of the header, from 1
    header_width: int
    width: int  # of a row: a trailing separator on only the header, or only the rows, makes it differ
    places: dict[str, int]
    mark: DecimalMark | None

    @property
    def details(self) -> list[str]:
        return [
            SEPARATORS[self.separator],
            "decimal comma" if self.mark == "comma" else "",
            f"header on line {self.header_line}" if self.header_line > 1 else "",
        ]


def records(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, int, list[str] | None]]:
    """Each row that is not blank, with its first and last line. Its fields are None if its quotes are broken."""
    if '" ' in text:
        text = re.sub(rf'" +(?=[{separator}\n]|$)', '"', text)
    reader = csv.reader(re.findall(r".*\n|.+", text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield line + 1, reader.line_num, fields
            line = reader.line_num
    except csv.Error:
        yield line + 1, reader.line_num, None


def find_layout(text: TextFile, request: ReadRequest) -> CsvLayout:
    head = text.head()
    trials = []
    for separator in SEPARATORS:
        rows = [(last, row) for _, last, row in islice(records(head, separator, strict=False), HEADER_WITHIN) if row]
        index = request.find_header([row for _, row in rows]) if rows else 0
        line, header = rows[index] if rows else (1, [])
        trials.append((request.header_fit(header), separator, line, header))
    _, separator, line, header = max(trials, key=lambda trial: trial[0])
    places = request.locate(header, text.file.name)

    sampled = islice(records(head, separator, strict=False), SAMPLED_ROWS)
    body = [row for first, _, row in sampled if row and first > line]
    named = max((index + 1 for index, cell in enumerate(header) if cell.strip()), default=0)
    widths = Counter(len(row) for row in body if len(row) >= named and not "".join(row[len(header) :]).strip())
    width = max(widths, key=lambda size: (widths[size], size == len(header)), default=len(header))
    numeric = [place for name, place in places.items() if name in request.numbers]
    cells = pl.Series([row[place].strip() for row in body if len(row) == width for place in numeric], dtype=pl.String)
    mark = request.decimal or (_mark(cells, separator) if request.columns else None)
    return CsvLayout(separator, line, len(header), width, places, mark)


def _mark(cells: pl.Series, separator: str) -> DecimalMark | None:
    """None leaves each column to prove its own mark."""
    if separator == "," and not cells.str.contains(",", literal=True).any():
        return "point"
    marks = decimal_marks_in([cells])
    return marks.pop() if len(marks) == 1 else None
