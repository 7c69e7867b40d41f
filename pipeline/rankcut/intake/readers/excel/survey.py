"""What a look at a workbook's XML finds that calamine does not report."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

CellPosition = tuple[int, int]  # row and column, from 0
CellRange = tuple[CellPosition, CellPosition]  # its first and last cell


@dataclass(frozen=True)
class SheetSurvey:
    merged: list[CellRange] = field(default_factory=list)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # by column, the rows whose formula has no result
    error_rows: frozenset[int] = frozenset()  # rows with an error that calamine gives as an empty cell
    far_cell: str | None = None  # the corner of a sheet that is too large to load

    def first_uncalculated(self, column: int, from_row: int) -> int | None:
        return next((row for row in self.uncalculated.get(column, ()) if row >= from_row), None)


@dataclass(frozen=True)
class WorkbookSurvey:
    content: Path | io.BytesIO  # what calamine can safely be given
    sheets: dict[str, SheetSurvey] = field(default_factory=dict)
    lists_merged_cells: bool = False  # whether `sheets` lists them; for the binary formats, calamine must


def cell_name(row: int, column: int) -> str:
    """Such as B7."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = ascii_uppercase[letter] + letters, column - 1
    return f"{letters}{row + 1}"


def cell_position(name: str) -> CellPosition:
    letters = name.rstrip("0123456789")
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))
    return int(name[len(letters) :]) - 1, column - 1
