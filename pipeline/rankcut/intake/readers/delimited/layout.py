"""How a delimited file is laid out. The config names the columns, so the header and separator need no guess."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import DecimalMark
from rankcut.intake.readers.delimited.quoting import CsvRecord, Quoting, records
from rankcut.intake.readers.text import TextFile
from rankcut.intake.request import HEADER_WITHIN, ReadRequest
from rankcut.intake.values.numbers import decimal_marks_in

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
SAMPLED_ROWS = 1000
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
UNDERLINE = re.compile(r"[\s:+]*[-=][-=\s:+]*")  # the fields of the row that sqlcmd and psql put under the header


@dataclass(frozen=True)
class CsvLayout:
    separator: str
    header_line: int  # the last line of the header, from 1
    lines_before_rows: int  # more than `header_line` if dashes underline the header
    named_width: int  # the fields of a row that the header accounts for
    width: int  # of a row: a trailing separator on only the header, or only the rows, makes it differ
    places: dict[str, int]
    mark: DecimalMark | None
    row_names: bool

    @property
    def unnamed_places(self) -> range:
        """The fields past the header's end, which must be empty."""
        return range(self.named_width, self.width)

    @property
    def details(self) -> list[str]:
        return [
            SEPARATORS[self.separator],
            "decimal comma" if self.mark == "comma" else "",
            f"header on line {self.header_line}" if self.header_line > 1 else "",
            "dashes under the header" if self.lines_before_rows > self.header_line else "",
            "row names before the first column" if self.row_names else "",
        ]


def find_layout(text: TextFile, request: ReadRequest) -> CsvLayout:
    head = text.head()
    trials = [(separator, *_header_and_rows(head, separator, request, HEADER_WITHIN)) for separator in SEPARATORS]
    separator = max(trials, key=lambda trial: request.header_fit(trial[1].fields))[0]
    header, rows = _header_and_rows(head, separator, request, SAMPLED_ROWS)
    if not request.header_fit(header.fields)[0]:
        _refuse_json(text, head)
        for mark in SEPARATORS:
            later = islice(records(head, mark, strict=False), HEADER_WITHIN, None)
            request.refuse_late_header(header.fields, ((text.place(row.lines.stop), row.fields) for row in later))
    places = request.locate(header.fields, text.file.name, may_be_data=True)
    underline = rows.pop(0) if rows and UNDERLINE.fullmatch("".join(rows[0].fields)) else None

    names = header.fields
    row_names = _has_row_names(head, header, rows)
    if row_names:
        names, places = ["", *names], {name: place + 1 for name, place in places.items()}
    width = _usual_width(names, rows)
    sample = [row.fields for row in rows if len(row.fields) == width]
    if width == len(names) + 1 and len(names) - 1 not in places.values() and _could_be_row_names(sample):
        raise InputError(
            f"{text.place(header.lines.stop)}: the rows have one field more than the header. If they start with R's "
            "row names, put a separator at the start of the header, or write the file with `row.names = FALSE`. "
            "If they only end with a separator, put one at the end of the header too.",
            cause="unreadable_file",
        )
    numeric = [place for name, place in places.items() if name in request.numbers]
    cells = pl.Series([fields[place].strip() for fields in sample for place in numeric], dtype=pl.String)
    return CsvLayout(
        separator=separator,
        header_line=header.lines.stop,
        lines_before_rows=(underline or header).lines.stop,
        named_width=len(names),
        width=width,
        places=places,
        mark=request.decimal or (_decimal_mark(cells, separator) if request.columns else None),
        row_names=row_names,
    )


def _refuse_json(text: TextFile, head: str) -> None:
    if JSON_START.match(head):
        raise InputError(
            f"{text.file.name} holds JSON, but its ending has it read as CSV. "
            "Give it the ending .jsonl, or set `format: ndjson` under data."
        )


def _header_and_rows(head: str, separator: str, request: ReadRequest, most: int) -> tuple[CsvRecord, list[CsvRecord]]:
    """The record that is most like the header, and those after it, among the first `most`."""
    standard = Quoting(separator).standardised(head.encode()).decode()
    found = list(islice(records(standard, separator, strict=False), most)) or [CsvRecord(range(1), [])]
    index = request.find_header([record.fields for record in found[:HEADER_WITHIN]])
    return found[index], found[index + 1 :]


def _usual_width(names: list[str], rows: list[CsvRecord]) -> int:
    """The commonest width among the rows that fill the header's names and have nothing past them."""
    named = max((index + 1 for index, name in enumerate(names) if name.strip()), default=0)
    fitting = (row.fields for row in rows if len(row.fields) >= named and not "".join(row.fields[len(names) :]).strip())
    widths = Counter(map(len, fitting))
    return max(widths, key=lambda width: (widths[width], width == len(names)), default=len(names))


def _has_row_names(head: str, header: CsvRecord, rows: list[CsvRecord]) -> bool:
    """Whether R's `write.table` wrote the file: it quotes the header and the row names, and gives them no heading.

    Without those quotes, an extra field could as well be a decimal comma, so the rows are refused as too long.
    """
    if not rows or any(len(row.fields) != len(header.fields) + 1 for row in rows):
        return False
    lines = head.split("\n")
    return (
        all(lines[record.lines.start].startswith('"') for record in (header, *rows))
        and any(row.fields[-1].strip() for row in rows)
        and _could_be_row_names([row.fields for row in rows])
    )


def _could_be_row_names(rows: list[list[str]]) -> bool:
    """Row names are never empty and never repeat, and R numbers them from 1."""
    firsts = [fields[0].strip() for fields in rows]
    return len(set(firsts)) == len(firsts) and not any(re.fullmatch(r"|0|-?0[.,]\d+", first) for first in firsts)


def _decimal_mark(cells: pl.Series, separator: str) -> DecimalMark | None:
    """The mark that the sampled numbers prove. None leaves each column to prove its own."""
    if separator == "," and not cells.str.contains(",", literal=True).any():
        return "point"
    marks = decimal_marks_in([cells])
    return marks.pop() if len(marks) == 1 else None
