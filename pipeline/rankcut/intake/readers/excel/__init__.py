"""Excel and OpenDocument workbooks. calamine parses each sheet once, and each format's survey finds what it cannot."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress, count, islice
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, TableReader
from rankcut.intake.readers.excel import cells, ods, xls, xlsb, xlsx
from rankcut.intake.readers.excel.survey import SheetSurvey, WorkbookSurvey, cell_name
from rankcut.intake.request import HEADER_WITHIN, ReadRequest, name_key, noting_totals
from rankcut.intake.sources.files import InputFile
from rankcut.runtime.process import gc_paused
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import listed

LATE_HEADER_WITHIN = 5_000  # rows that are searched only to say why no header was found
ROWS_AT_A_TIME = 1 << 12  # so that the unused columns' cells are never all in memory as Python objects


@dataclass(frozen=True)
class _Sheet:
    name: str
    grid: CalamineSheet
    header_row: int  # from 0, like every row and column here
    header: list[str]  # from the first column that the sheet uses


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    with _readable(file), gc_paused():
        surveys = (module.survey(file.path) for module in (xlsx, ods, xlsb, xls))
        survey: WorkbookSurvey = next(filter(None, surveys), WorkbookSurvey(file.path))
        with CalamineWorkbook.from_object(survey.content) as book:
            sheet = _choose_sheet(book, survey, file, request)
        origin = f"{file.name}, sheet {sheet.name!r}"
        found = survey.sheets.get(sheet.name, SheetSurvey())
        if not survey.lists_merged_cells:
            found = replace(found, merged=sheet.grid.merged_cell_ranges)
        if found.far_cell:
            raise InputError(
                f"{origin} is almost empty but reaches to {found.far_cell}, which is too far to load. "
                "Delete the stray cells beyond the table, and save the workbook again."
            )
        if not request.header_fit(sheet.header)[0]:
            later = islice(enumerate(_rows(sheet.grid), 1), HEADER_WITHIN, LATE_HEADER_WITHIN)
            request.refuse_late_header(sheet.header, ((f"{origin}, row {n}", _texts(row)) for n, row in later))
        left = sheet.grid.start[1] if sheet.grid.start else 0
        places = {name: left + at for name, at in request.locate(sheet.header, origin, may_be_data=True).items()}
        batch = _read_rows(sheet, found, places, origin, request)
    details = f"Excel, sheet {sheet.name}" + (f", header on row {sheet.header_row + 1}" if sheet.header_row else "")
    return TableReader(lambda: iter([batch.copy] if batch else []), details, sheet=sheet.name)


@contextmanager
def _readable(file: InputFile) -> Iterator[None]:
    try:
        yield
    except (CalamineError, BadZipFile, zlib.error, struct.error, ParseError, EOFError, OSError) as error:
        reason = str(error).partition("\n")[0].replace(str(file.path), file.name)
        raise InputError(
            f"{file.name} cannot be read as a workbook: {reason}. Is it cut off, locked by a password, or text?",
            cause="unreadable_file",
        ) from None


def _choose_sheet(book: CalamineWorkbook, survey: WorkbookSurvey, file: InputFile, request: ReadRequest) -> _Sheet:
    """The sheet that the config names, or else the one visible sheet that has the columns."""
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if request.sheet:
        names = [sheet.name for sheet in worksheets if name_key(sheet.name) == name_key(request.sheet)]
        if not names:
            hint = did_you_mean(request.sheet, [sheet.name for sheet in worksheets])
            raise InputError(f"{request.sheet_setting} is {request.sheet!r}, but {file.name} has no such sheet. {hint}")
    else:
        names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    best, complete = None, []
    for name in names:
        # calamine parses a sheet a second time for its merged cells, so it is asked only if the survey did not look.
        grid = book.get_sheet_by_name(name, load_merged_cells=not survey.lists_merged_cells)
        rows = list(map(_texts, islice(_rows(grid), HEADER_WITHIN)))
        if grid.start and rows:
            top = request.find_header(rows)
            sheet = _Sheet(name, grid, top, rows[top])
            if request.header_fit(sheet.header)[0]:
                complete.append(repr(name))
            if best is None or request.header_fit(sheet.header) > request.header_fit(best.header):
                best = sheet
    if len(complete) > 1:
        sheets = listed(complete, len(complete))
        raise InputError(f"{request.sheet_setting} must name a sheet: {sheets} of {file.name} have the columns.")
    if best:
        return best
    if request.sheet:
        raise InputError(f"{file.name}: that sheet is empty.", cause="no_rows")
    if len(names) < len(worksheets):
        raise InputError(
            f"{file.name} is empty, but for hidden sheets. To read one, name it in {request.sheet_setting}.",
            cause="no_rows",
        )
    raise InputError(f"{file.name} is empty.", cause="no_rows")


def _rows(grid: CalamineSheet) -> Iterator[list[Any]]:
    """Every row from the sheet's first, with the cells from its first used column."""
    return grid.iter_rows(preserve_errors=True, empty_as_none=True) if grid.start else iter([])


def _texts(row: list[Any]) -> list[str]:
    return [cells.as_text(cell) or "" for cell in row]


def _read_rows(sheet: _Sheet, found: SheetSurvey, places: dict[str, int], origin: str, request: ReadRequest) -> Batch:
    """The requested columns of the rows below the header, without the rows that are wholly blank."""
    assert sheet.grid.start
    left, top = sheet.grid.start[1], sheet.header_row + 1
    for name, place in places.items():
        if (first := found.first_uncalculated(place, top)) is not None:
            raise InputError(
                f"{origin}, cell {cell_name(first, place)}: column {name!r} holds formulas that were never calculated. "
                "Recalculate the workbook in a spreadsheet program and save it, or write the values in their place.",
                cause="bad_value",
                columns=[name],
            )
    columns: dict[str, list[Any]] = {name: [] for name in places}
    numbers: list[int] = []
    last_row: list[Any] = []
    rows, start = islice(_rows(sheet.grid), top, None), top
    while places and (some := list(islice(rows, ROWS_AT_A_TIME))):
        is_kept = cells.filled_rows(some, next(iter(places.values())) - left)
        for number in found.error_rows.intersection(range(start, start + len(some))):
            is_kept[number - start] = True
        numbers += compress(count(start), is_kept)
        start += len(some)
        last_row = next(compress(reversed(some), reversed(is_kept)), last_row)
        for name, place in places.items():
            columns[name] += map(itemgetter(place - left), compress(some, is_kept))
    if not numbers:
        return {}
    row_numbers = np.array(numbers)
    locator = noting_totals(lambda row: f"{origin}, row {row_numbers[row] + 1}", len(numbers) - 1, _texts(last_row))
    batch = {}
    for name, place in places.items():
        values = columns.pop(name)
        for (first, column), (last, _) in found.merged:
            if column == place and first >= top:  # a merged cell shows its value beside every row that it spans
                start, stop = row_numbers.searchsorted([first, last + 1])
                values[start:stop] = values[start : start + 1] * (stop - start)
        batch[name] = cells.as_column(name, values, locator, request)
    return batch
