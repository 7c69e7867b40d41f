"""Survey an .xlsb workbook for formulas that were never calculated, and sheets too large to load.

The records are those of Microsoft's specification [MS-XLSB]. Only a suspect sheet is walked cell by cell.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from struct import unpack_from
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

from rankcut.intake.readers.excel.survey import (
    SheetSurvey,
    StoredCell,
    WorkbookSurvey,
    far_cell,
    survey_cells,
    survey_package,
)
from rankcut.intake.request import HEADER_WITHIN

WORKBOOK, RELATIONS = "xl/workbook.bin", "xl/_rels/workbook.bin.rels"
ROW, NUMBER_FORMULA, ROWS_START, ROWS_END, DIMENSION, SHEET, CALCULATION = 0, 9, 145, 146, 148, 156, 157
VALUES, FORMULAS = range(2, 12), range(8, 12)
CALCULATION_FLAGS, FULL_CALC_ON_LOAD = 24, 1  # their place in that record, and the bit


class _BinaryRecord(NamedTuple):
    kind: int
    start: int
    body: bytes


def survey(path: Path) -> WorkbookSurvey | None:
    """Survey the workbook's sheets. None if the file is in another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as package:
        if not {WORKBOOK, RELATIONS} <= set(package.namelist()):
            return None
        names, is_stale = {}, False
        for kind, _, body in _records(package.read(WORKBOOK)):
            if kind == SHEET:
                relation, end = _text(body, 8)
                names[relation] = _text(body, end)[0]
            elif kind == CALCULATION:
                is_stale = bool(unpack_from("<B", body, CALCULATION_FLAGS)[0] & FULL_CALC_ON_LOAD)
        return survey_package(package, RELATIONS, names, partial(_survey_sheet, is_stale=is_stale), _first_rows)


def _survey_sheet(sheet: bytes, is_stale: bool) -> SheetSurvey:
    first = next((record for record in _records(sheet) if record.kind in (DIMENSION, ROWS_START)), None)
    if first and first.kind == DIMENSION and not is_stale:
        _, last_row, _, last_column = unpack_from("<4I", first.body)
        if last_row and not far_cell(last_row, last_column, len(sheet)):  # a writer that streams may state only A1
            return SheetSurvey()
    return survey_cells(_cells(sheet), is_stale, len(sheet))


def _cells(sheet: bytes) -> Iterator[StoredCell]:
    row = 0
    for kind, _, body in _records(sheet):
        if kind == ROW:
            (row,) = unpack_from("<I", body)
        elif kind in VALUES:
            is_zero = kind == NUMBER_FORMULA and unpack_from("<d", body, 8) == (0,)
            yield StoredCell(row, unpack_from("<I", body)[0], kind in FORMULAS, may_be_placeholder=is_zero)


def _first_rows(sheet: bytes) -> bytes:
    """The sheet without the rows below those in which a header may stand."""
    cut = None
    for kind, start, body in _records(sheet):
        if cut is None and kind == ROW and unpack_from("<I", body)[0] >= HEADER_WITHIN:
            cut = start
        elif kind == ROWS_END:
            return sheet[: cut or start] + sheet[start:]
    raise EOFError("a sheet's rows have no end")


def _records(part: bytes) -> Iterator[_BinaryRecord]:
    start = 0
    while start < len(part):
        kind, at = _short_number(part, start)
        size, at = _short_number(part, at)
        yield _BinaryRecord(kind, start, part[at : at + size])
        start = at + size


def _short_number(part: bytes, start: int) -> tuple[int, int]:
    """A number in up to four bytes of seven bits each, and where it ends."""
    number = 0
    for place, byte in enumerate(part[start : start + 4]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, start + place + 1
    raise EOFError("a record has no end")


def _text(body: bytes, start: int) -> tuple[str, int]:
    """A text that follows its length, and where it ends. A length of -1 stands for none."""
    end = start + 4 + 2 * max(unpack_from("<i", body, start)[0], 0)
    return body[start + 4 : end].decode("utf-16-le", "replace"), end
