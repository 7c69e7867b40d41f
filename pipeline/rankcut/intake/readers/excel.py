"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from typing import Literal

import fastexcel
import numpy as np
import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn, TableReader, row_locator
from rankcut.intake.request import HEADER_WITHIN, ReadRequest, name_key
from rankcut.intake.sources.files import InputFile
from rankcut.intake.values import numbers
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import listed


def open_table(file: InputFile, request: ReadRequest) -> TableReader:
    try:
        book = fastexcel.read_excel(file.path)
        sheet, text, top = _sheet(book, file, request)
        origin = f"{file.name}, sheet {sheet!r}"
        places = request.locate(_cells(text.row(top)), origin)
        # Text such as 007 reads as a float too, but only a real number also reads as true or false.
        floats, truths = _load(book, sheet, "float"), _load(book, sheet, "boolean")
    except (fastexcel.FastExcelError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{file.name} cannot be read as a workbook: {reason}. Is it cut off, locked by a password, or text?"
        ) from None
    filled = text.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series().fill_null(False)
    rows = np.flatnonzero(filled.to_numpy())
    rows = rows[rows > top]

    def load() -> Batch:
        batch = {}
        for name, place in places.items():
            column = SourceColumn(name, text.to_series(place), row_locator(1, origin), request.decimal).take(rows)
            real = floats.to_series(place).set(truths.to_series(place).is_null(), None)
            batch[name] = _with_exact_numbers(column, real.gather(rows), name in request.numbers)
        return batch

    details = f"Excel, sheet {sheet}" + (f", header on row {top + 1}" if top else "")
    return TableReader(lambda: iter([load] if len(rows) else []), details)


def _load(book: fastexcel.ExcelReader, sheet: str, kind: Literal["string", "float", "boolean"]) -> pl.DataFrame:
    """Every cell as one type, since a guessed type turns the cells that do not fit it into nulls."""
    return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()


def _cells(row: tuple[str | None, ...]) -> list[str]:
    return [cell or "" for cell in row]


def _sheet(book: fastexcel.ExcelReader, file: InputFile, request: ReadRequest) -> tuple[str, pl.DataFrame, int]:
    """The sheet's name, its cells as text, and the row of its header."""
    names = [name for name in book.sheet_names if not request.sheet or name_key(name) == name_key(request.sheet)]
    if request.sheet and not names:
        hint = did_you_mean(request.sheet, book.sheet_names)
        raise InputError(f"{request.sheet_setting} is {request.sheet!r}, but {file.name} has no such sheet. {hint}")
    found = []
    for name in names:
        if (text := _load(book, name, "string")).height:
            rows = [_cells(row) for row in text.head(HEADER_WITHIN).rows()]
            top = request.find_header(rows)
            found.append((request.header_fit(rows[top]), name, text, top))
    if not found:
        raise InputError(f"{file.name} is empty." if not request.sheet else f"{file.name}: that sheet is empty.")
    if len(whole := [repr(name) for fit, name, _, _ in found if fit[0]]) > 1:
        raise InputError(f"{request.sheet_setting} must name a sheet: {listed(whole)} of {file.name} have the columns.")
    return max(found, key=lambda sheet: sheet[0])[1:]


def _with_exact_numbers(column: SourceColumn, floats: pl.Series, numeric: bool) -> SourceColumn:
    """The column with each number's digits. `floats` is null where a cell holds text, even text such as 1.234."""
    text, is_number = column.values, floats.is_not_null()
    typed_in = replace(column, values=text.set(is_number, None).replace("", None))
    if numeric and typed_in.values.null_count() == len(text) and not numbers.is_huge(floats):
        return replace(column, values=floats)
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)  # as text, it has only nine decimals
    text = floats.cast(pl.String).zip_with(rounded, text).str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
    if not is_number.any():
        return replace(column, values=text)
    mark = numbers.decimal_mark_of(typed_in) if numeric else "point"
    if mark == "comma":  # real numbers take the mark of the text among them
        text = text.str.replace(".", ",", literal=True).zip_with(is_number, text)
    return replace(column, values=text, mark=mark)
