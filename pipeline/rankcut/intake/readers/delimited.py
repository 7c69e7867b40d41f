"""CSV and its kin. Polars parses each chunk that is provably regular; any other is read row by row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, TableReader, batch_of, shown
from rankcut.intake.readers.layout import CsvLayout, find_layout, records
from rankcut.intake.readers.text import TextFile
from rankcut.intake.request import ReadRequest
from rankcut.intake.sources.files import InputFile
from rankcut.intake.values.numbers import is_huge
from rankcut.text.spelling import counted

UNENDED = ", no line end after the last row"


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    text = TextFile(file, request.encoding)
    layout = find_layout(text, request)
    reader = _ChunkParser(text, layout, request.numbers)

    def loaders() -> Iterator[BatchLoader]:
        for index, chunk in enumerate(text.chunks()):
            if not chunk.endswith(b"\n") and not table.reading.endswith(UNENDED):
                table.reading += UNENDED
            yield partial(reader.load, chunk, index)

    table = TableReader(loaders, text.described("CSV", *layout.details))
    return table


@dataclass(frozen=True)
class _ChunkParser:
    text: TextFile
    layout: CsvLayout
    numbers: frozenset[str]

    def load(self, chunk: bytes, index: int) -> Batch:
        body = self._body(chunk, index)
        if re.search(rb"\d[.,]\Z", body[-2:]) and body[-1:] != self.layout.separator.encode():
            line = self._line(index, body.count(b"\n") + 1)
            raise InputError(f"{line}: the file ends in the middle of a number. It is cut off: export it again.")
        frame = self._regular(body, typed=True)
        if frame is None and b"\n\n" in body and b'"' not in body:  # some Windows programs double every line end
            frame = self._regular(re.sub(rb"\n\n+", b"\n", body).lstrip(b"\n"), typed=True)
        frame = self._regular(body, typed=False) if frame is None else frame
        frame = self._row_by_row(body, index) if frame is None else frame
        return batch_of(frame, partial(self._place, index), self.layout.mark)

    def _body(self, chunk: bytes, index: int) -> bytes:
        """The chunk without the header, and without empty lines at its end."""
        if index == 0:
            chunk = b"".join(chunk.split(b"\n", self.layout.header_line)[self.layout.header_line :])
        return chunk.rstrip(b"\n\x1a") + b"\n" if chunk.endswith((b"\n\n", b"\x1a", b"\x1a\n")) else chunk

    def _regular(self, body: bytes, *, typed: bool) -> pl.DataFrame | None:
        """The wanted columns, if every row has the right number of fields and none is blank."""
        layout, separator = self.layout, self.layout.separator
        quoted = b'"' in body
        if (quoted and f'{separator} "'.encode() in body) or body.startswith(b' "') or (quoted and b'\n "' in body):
            return None
        # With decimal_comma, Polars still reads a point as decimal, though it then groups thousands.
        if typed and not (layout.mark == "point" or (layout.mark == "comma" and separator != "," and b"." not in body)):
            return None
        as_text = {place for name, place in layout.places.items() if name not in self.numbers}
        floats = set(layout.places.values()) - as_text if typed else set()
        schema = {f"c{place}": pl.Float64 if place in floats else pl.String for place in range(layout.width)}
        try:  # every column is read, because only then does Polars notice an extra field
            frame = pl.read_csv(
                body,
                has_header=False,
                separator=separator,
                schema=schema,
                decimal_comma=typed and layout.mark == "comma",
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        columns = frame.get_columns()
        if any(is_huge(columns[place]) for place in floats) or self._is_ragged(body, columns, quoted):
            return None
        blank = None
        for values in sorted(columns, key=lambda values: values.dtype == pl.String):
            empty = values.is_null() if values.dtype != pl.String else _is_blank(values)
            if not (blank := empty if blank is None else blank & empty).any():
                return pl.DataFrame({name: columns[place] for name, place in layout.places.items()})
        return None

    def _is_ragged(self, body: bytes, columns: list[pl.Series], quoted: bool) -> bool:
        layout = self.layout
        if not all(_is_blank(values).all() for values in columns[layout.header_width :]):
            return True
        if not columns[-1].null_count():  # Polars pads a short row with nulls
            return False
        texts = [values for values in columns if quoted and values.dtype == pl.String]
        inside = sum(values.str.count_matches(layout.separator, literal=True).sum() for values in texts)
        return body.count(layout.separator.encode()) - inside != len(columns[0]) * (layout.width - 1)

    def _row_by_row(self, body: bytes, index: int) -> pl.DataFrame:
        layout = self.layout
        try:
            text = body.decode()
        except UnicodeDecodeError as error:
            raise self.text.wrong_encoding(self._line(index, body.count(b"\n", 0, error.start) + 1)) from None
        rows = []
        for line, _, fields in records(text, layout.separator, strict=True):
            if fields is None or len(fields) != layout.width or "".join(fields[layout.header_width :]).strip():
                raise InputError(f"{self._line(index, line)}: {self._fault(fields, text.split(chr(10))[line - 1])}")
            rows.append(fields)
        columns = {name: [row[place] or None for row in rows] for name, place in layout.places.items()}
        return pl.DataFrame({name: pl.Series(values, dtype=pl.String) for name, values in columns.items()})

    def _fault(self, fields: list[str] | None, line: str) -> str:
        if fields is None:
            return f"a quote is not closed, or text follows it, in {shown(line)}. Double any quote inside a field."
        width = self.layout.width if len(fields) != self.layout.width else self.layout.header_width
        advice = (
            "Put quotes round a value that holds the separator, such as a decimal comma."
            if len(fields) > width
            else "If the file is cut off, export it again; if this is a note or a total, remove it."
        )
        return f"the row {shown(line)} has {counted(len(fields), 'field')}, but {width} are expected. {advice}"

    def _line(self, index: int, line: int) -> str:
        before = self.text.lines_before(index) if index else self.layout.header_line
        return f"{self.text.file.name}, line {before + line}"

    def _place(self, index: int, row: int) -> str:
        text = self._body(self.text.chunk(index), index).decode(errors="replace")
        line, *_ = next(islice(records(text, self.layout.separator, strict=False), row, None), (1,))
        return self._line(index, line)


def _is_blank(values: pl.Series) -> pl.Series:
    return values.str.strip_chars().fill_null("") == ""
