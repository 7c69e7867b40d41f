"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from typing import Literal

import fastexcel
import numpy as np
import polars as pl

from rankcut.errors import InputError
from rankcut.intake import numbers
from rankcut.intake.column import Batch, Column, Table, counted_from
from rankcut.intake.files import File
from rankcut.intake.wanted import HEADER_WITHIN, Wanted, folded
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import listed


def open_table(file: File, wanted: Wanted) -> Table:
    try:
        book = fastexcel.read_excel(file.path)
        sheet, text, top = _sheet(book, file, wanted)
        origin = f"{file.name}, sheet {sheet!r}"
        places = wanted.locate(_cells(text.row(top)), origin)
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
            column = Column(name, text.to_series(place), counted_from(1, origin), wanted.decimal).take(rows)
            real = floats.to_series(place).set(truths.to_series(place).is_null(), None)
            batch[name] = _restored(column, real.gather(rows), name in wanted.numbers)
        return batch

    details = f"Excel, sheet {sheet}" + f", header on row {top + 1}" * (top > 0)
    return Table(lambda: iter([load] * bool(len(rows))), details)


def _load(book: fastexcel.ExcelReader, sheet: str, kind: Literal["string", "float", "boolean"]) -> pl.DataFrame:
    """Every cell as one type, since a guessed type turns the cells that do not fit it into nulls."""
    return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()


def _cells(row: tuple[str | None, ...]) -> list[str]:
    return [cell or "" for cell in row]


def _sheet(book: fastexcel.ExcelReader, file: File, wanted: Wanted) -> tuple[str, pl.DataFrame, int]:
    """The sheet's name, its cells as text, and the row of its header."""
    names = [name for name in book.sheet_names if not wanted.sheet or folded(name) == folded(wanted.sheet)]
    if wanted.sheet and not names:
        hint = did_you_mean(wanted.sheet, book.sheet_names)
        raise InputError(f"{wanted.sheet_setting} is {wanted.sheet!r}, but {file.name} has no such sheet. {hint}")
    found = []
    for name in names:
        if (text := _load(book, name, "string")).height:
            rows = [_cells(row) for row in text.head(HEADER_WITHIN).rows()]
            top = wanted.header_among(rows)
            found.append((wanted.fit(rows[top]), name, text, top))
    if not found:
        raise InputError(f"{file.name} is empty." if not wanted.sheet else f"{file.name}: that sheet is empty.")
    if len(whole := [repr(name) for fit, name, _, _ in found if fit[0]]) > 1:
        raise InputError(f"{wanted.sheet_setting} must name a sheet: {listed(whole)} of {file.name} have the columns.")
    return max(found, key=lambda sheet: sheet[0])[1:]


def _restored(column: Column, floats: pl.Series, numeric: bool) -> Column:
    """The column with each number's digits. `floats` is null where a cell holds text, even text such as 1.234."""
    text, is_number = column.values, floats.is_not_null()
    typed_in = replace(column, values=text.set(is_number, None).replace("", None))
    if numeric and typed_in.values.null_count() == len(text) and not numbers.is_huge(floats):
        return replace(column, values=floats)
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)  # as text, it has only nine decimals
    text = floats.cast(pl.String).zip_with(rounded, text).str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
    if not is_number.any():
        return replace(column, values=text)
    mark = numbers.mark_of(typed_in) if numeric else "point"
    if mark == "comma":  # real numbers take the mark of the text among them
        text = text.str.replace(".", ",", literal=True).zip_with(is_number, text)
    return replace(column, values=text, mark=mark)
