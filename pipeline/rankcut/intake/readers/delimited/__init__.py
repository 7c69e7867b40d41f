"""CSV and its kin.

Python's `csv` module defines what the records of a file are. Each chunk goes to `fast`, which hands it to Polars only
after proving that it is regular. Any other chunk goes to `careful`, which reads it with `csv` and names what is wrong.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, BatchLoader, TableReader, batch_of
from rankcut.intake.readers.delimited import careful, fast
from rankcut.intake.readers.delimited.layout import CsvLayout, find_layout
from rankcut.intake.readers.delimited.quoting import Quoting
from rankcut.intake.readers.text import Chunk, TextFile, count_lines
from rankcut.intake.request import ReadRequest, noting_totals
from rankcut.intake.sources.files import InputFile

UNENDED = ", no line end after the last row"
BACKSLASHES = ", quotes escaped with a backslash"
TAIL_BYTES = 1 << 12  # in which to look for a row of totals
DOS_END = b"\x1a"  # old programs end a file with Ctrl-Z


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    text = TextFile(file, request.encoding)
    layout = find_layout(text, request)

    def note(detail: str) -> None:
        if detail not in table.reading:
            table.reading += detail

    def loaders() -> Iterator[BatchLoader]:
        quoting = Quoting(layout.separator)
        for chunk in text.chunks(quoting.last_record_end, skip_lines=layout.lines_before_rows):
            data = quoting.standardised(chunk.data)
            if quoting.backslashes:
                note(BACKSLASHES)
            if data.endswith((DOS_END, DOS_END + b"\n")):
                data = data.removesuffix(b"\n").rstrip(DOS_END)
            if data and not data.endswith(b"\n"):
                _refuse_cut_number(text, replace(chunk, data=data), layout)
                note(UNENDED)
                data += b"\n"
            yield partial(_load, text, replace(chunk, data=data), layout, request.numbers)

    table = TableReader(loaders, text.described("CSV", *layout.details))
    return table


def _load(text: TextFile, chunk: Chunk, layout: CsvLayout, numbers: frozenset[str]) -> Batch:
    if not chunk.data.isascii():
        text.decoded(chunk)  # refuses bytes that are not UTF-8
    frame, lines = fast.parse(chunk.data, layout, numbers) or careful.parse(text, chunk, layout)
    first_line = chunk.first_line  # so that the batch does not keep the chunk alive
    tail = chunk.data[-TAIL_BYTES:].decode(errors="ignore").rstrip(f"\n {layout.separator}")
    last_row = tail.rpartition("\n")[2].replace('"', "").split(layout.separator)
    place = noting_totals(lambda row: text.place(first_line + int(lines[row])), frame.height - 1, last_row)
    return batch_of(frame, place, layout.mark)


def _refuse_cut_number(text: TextFile, last: Chunk, layout: CsvLayout) -> None:
    if re.fullmatch(rb"\d[.,]", last.data[-2:]) and not last.data.endswith(layout.separator.encode()):
        place = text.place(last.first_line + count_lines(last.data))
        raise InputError(
            f"{place}: the file ends in the middle of a number. It is cut off: export it again.",
            cause="unreadable_file",
        )
