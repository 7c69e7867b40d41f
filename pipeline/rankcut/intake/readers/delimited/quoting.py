"""How quotes divide a delimited file into records: by parsing them, or on the bytes alone, which is far quicker."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rankcut.config import bounds
from rankcut.intake.readers.delimited import bitmaps
from rankcut.intake.readers.delimited.bitmaps import Bitmap
from rankcut.intake.readers.text import NEWLINE

QUOTE = ord('"')
ODD_QUOTES = re.compile(rb'"(?<!"")(?:"")*+(?!")')  # a whole run of one, three, five... quotes
FIRST_SEARCH_BYTES = 1 << 12


@dataclass(frozen=True, slots=True)
class CsvRecord:
    lines: range  # counted from 0
    fields: list[str]  # none if its quotes are broken


def records(text: str, separator: str, *, strict: bool) -> Iterator[CsvRecord]:
    """Each record that is not blank, up to and including the first whose quotes are broken."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * bounds.RECORD_BYTES))
    if '" ' in text:  # `csv` allows spaces before a quoted field, but not after it
        border = re.escape(separator) + r"\n"
        text = re.sub(rf'(?<![^{border}])( *+"(?:[^"]++|"")*+") *+(?![^{border}])', r"\1", text)
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield CsvRecord(range(line, reader.line_num), fields)
            line = reader.line_num
    except csv.Error:
        yield CsvRecord(range(line, reader.line_num), [])


def quoted_bytes(data: bytes, borders: Bitmap) -> Bitmap | None:
    """The bytes inside quoted fields, or None unless the quotes are as RFC 4180 prescribes.

    Every quote must open a field, close one, or be half of a doubled quote inside one. Quotes then alternate between
    opening and closing, so a byte is inside a quoted field exactly when an odd number of quotes come before it.
    The last field may still be open. `data` holds whole lines, and `borders` marks its separators and line ends.
    """
    if b'"' not in data:
        return np.zeros_like(borders)
    quotes = bitmaps.find(data, QUOTE)
    inside = bitmaps.odd_so_far(quotes)
    opening, closing, neighbours = quotes & inside, quotes & ~inside, borders | quotes
    may_open = bitmaps.following(neighbours)
    may_open[0] |= 1
    return None if (opening & ~may_open).any() or (bitmaps.following(closing) & ~neighbours).any() else inside


def ends_open(inside: Bitmap) -> bool:
    return bool(inside[-1] >> 63)


@dataclass
class Quoting:
    """Follows a file's quotes from chunk to chunk.

    Spark and R write a quote inside a field as \\", where the standard has "". The two ways agree until the first \\"
    in a file, so that is where it is settled which of them the file follows.
    """

    separator: str
    backslashes: bool | None = None

    def standardised(self, data: bytes) -> bytes:
        """The same records, with any escaped quote doubled instead. No byte changes its position."""
        if self.backslashes is False or b"\\" not in data or b'\\"' not in data:
            return data
        doubled = b"\\\\".join(part.replace(b'\\"', b'""') for part in data.split(b"\\\\"))
        if self.backslashes is None and doubled != data:
            self.backslashes = self._regularity(doubled) > self._regularity(data)
        return doubled if self.backslashes else data

    def last_record_end(self, data: bytes) -> int:
        """The position after the last line end that is not inside a quoted field, or 0."""
        end = data.rfind(b"\n") + 1
        if b'"' not in data:
            return end
        data = self.standardised(data[:end])
        while end and (opening := self._open_quote(data, end)) is not None:
            end = data.rfind(b"\n", 0, opening) + 1
        return end

    def _regularity(self, data: bytes) -> int:
        """2 if the quotes are regular and all closed, 1 if the last is still open, and 0 if they are irregular."""
        data += b"\n"
        inside = quoted_bytes(data, bitmaps.find(data, ord(self.separator)) | bitmaps.find(data, NEWLINE))
        return 0 if inside is None else 1 if ends_open(inside) else 2

    def _open_quote(self, data: bytes, end: int) -> int | None:
        """The position of the quote that opens the field in which `end` lies, if it lies in a quoted field.

        An even run of quotes never opens or closes a field. An odd run in the middle of a field either closes it or
        is plain text, such as an inch mark, so nothing is open after it. Each later odd run opens or closes in turn.
        The search therefore goes back only as far as the last run in the middle of a field.
        """
        reach = FIRST_SEARCH_BYTES
        while True:
            start = max(0, end - reach)
            runs = [run.start() for run in ODD_QUOTES.finditer(data, start, end)]
            later = next((n for n, run in enumerate(reversed(runs)) if not self._starts_field(data, run)), None)
            if later is not None or not start:
                return runs[-1] if (len(runs) if later is None else later) % 2 else None
            reach *= 16

    def _starts_field(self, data: bytes, position: int) -> bool:
        while position and data[position - 1] == ord(" "):
            position -= 1
        return not position or data[position - 1] in (ord(self.separator), NEWLINE)
