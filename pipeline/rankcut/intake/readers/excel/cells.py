"""A sheet's cells, which may each be of another type, as one column."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from types import NoneType
from typing import Any

import polars as pl
from python_calamine import CellError

from rankcut.intake.batch import RowLocator, SourceColumn
from rankcut.intake.request import ReadRequest
from rankcut.intake.values import numbers


def as_text(cell: Any) -> str | None:
    """A cell as a CSV file would spell it, with every digit of a number. An error is its code, such as #N/A."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell).removesuffix(" 00:00:00" if isinstance(cell, datetime) else ".0")


def filled_rows(rows: Sequence[Sequence[Any]], likely: int) -> list[bool]:
    """Whether each row holds anything. The cell at `likely` is tried first, since it nearly always settles that."""
    return [type(row[likely]) is float or any(map(_is_filled, row)) for row in rows]


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def as_column(name: str, cells: list[Any], place: RowLocator, request: ReadRequest) -> SourceColumn:
    """Floats if every cell is a number, and otherwise text."""
    kinds = set(map(type, cells)) - {NoneType}
    if kinds and kinds <= {float, int}:
        return SourceColumn(name, pl.Series(cells, dtype=pl.Float64, strict=False), place)
    text = pl.Series(cells if kinds == {str} else list(map(as_text, cells)), dtype=pl.String).replace("", None)
    column = SourceColumn(name, text, place, request.decimal)
    if not kinds & {float, int}:
        return column
    # A number typed as text, such as 1.234, may have either decimal mark. The real numbers are spelled to match.
    is_number = pl.Series([type(cell) in (float, int) for cell in cells])
    typed_in = replace(column, values=text.set(is_number, None))
    if name in request.numbers:
        mark = numbers.decimal_mark_of(typed_in)
    else:  # it may be a column of codes, where a doubtful mark is no fault
        mark = max(numbers.decimal_marks_in([typed_in.values]), default="point")
    if mark == "comma":
        text = text.str.replace(".", ",", literal=True).zip_with(is_number, text)
    return replace(column, values=text, mark=mark)
