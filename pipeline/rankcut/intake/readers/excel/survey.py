"""A survey of a workbook's own records, for what calamine does not report or cannot survive.

It finds merged cells, formulas that were never calculated, and sheets too large to load.
"""

import io
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from xml.etree import ElementTree
from zipfile import ZipFile

CellPosition = tuple[int, int]  # row and column, from 0
CellRange = tuple[CellPosition, CellPosition]  # its first and last cell
# calamine takes 32 bytes for every cell up to a sheet's last, and aborts the process if it cannot have them.
# A sheet may span this many cells, or one for each of its own bytes, which no sheet full of values comes near.
SPANNED_CELLS = 1 << 25


@dataclass(frozen=True, slots=True)
class StoredCell:
    row: int
    column: int
    is_formula: bool = False
    has_value: bool = True
    may_be_placeholder: bool = False  # its value is what a program that cannot calculate would store, such as 0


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


def survey_package(
    package: ZipFile,
    relations: str,
    names: Mapping[str, str],
    survey_sheet: Callable[[bytes], SheetSurvey],
    first_rows: Callable[[bytes], bytes],
) -> WorkbookSurvey:
    """Survey the sheets in the zip archive of an .xlsx or .xlsb workbook, and make a copy that is safe to load.

    The copy has only the `first_rows` of a sheet that is too large.
    `names` gives each sheet's name by its id in the part `relations`, which says where the sheet is.
    """
    by_part = {
        posixpath.normpath(posixpath.join("/xl", each.get("Target", ""))).lstrip("/").casefold(): names[key]
        for each in ElementTree.fromstring(package.read(relations))
        if (key := each.get("Id", "")) in names
    }
    endings = (".rels", posixpath.splitext(relations.removesuffix(".rels"))[1])  # and so no pictures
    sheets, content = {}, io.BytesIO()
    with ZipFile(content, "w") as copy:  # uncompressed, so that calamine does not inflate it all again
        for part in dict.fromkeys(package.namelist()):
            if not part.endswith(endings):
                continue
            stored = package.read(part)
            if (name := by_part.get(part.casefold())) is not None:
                sheets[name] = survey_sheet(stored)
                stored = first_rows(stored) if sheets[name].far_cell else stored
            copy.writestr(part, stored)
    content.seek(0)
    return WorkbookSurvey(content, sheets)


def survey_cells(cells: Iterable[StoredCell], is_stale: bool, sheet_bytes: int) -> SheetSurvey:
    """Survey one sheet from its cells. `is_stale` says that its writer may not have calculated its formulas."""
    last_row, last_column = 0, 0
    without_result: dict[int, list[int]] = {}
    placeholders: dict[int, list[int]] = {}
    calculated = set()
    for cell in cells:
        if cell.has_value:
            last_row, last_column = max(last_row, cell.row), max(last_column, cell.column)
        if cell.is_formula and not cell.has_value:
            without_result.setdefault(cell.column, []).append(cell.row)
        elif cell.is_formula and is_stale and cell.may_be_placeholder:
            placeholders.setdefault(cell.column, []).append(cell.row)
        elif cell.is_formula:
            calculated.add(cell.column)
    # A 0 is a real result if the writer gave other formulas in its column one.
    uncalculated = {column: rows for column, rows in placeholders.items() if column not in calculated} | without_result
    return SheetSurvey(uncalculated=uncalculated, far_cell=far_cell(last_row, last_column, sheet_bytes))


def far_cell(last_row: int, last_column: int, sheet_bytes: int) -> str | None:
    """The name of a sheet's corner, if the sheet is too large to load."""
    is_too_large = (last_row + 1) * (last_column + 1) > max(SPANNED_CELLS, sheet_bytes)
    return cell_name(last_row, last_column) if is_too_large else None


def cell_name(row: int, column: int) -> str:
    """The cell's name in a spreadsheet, such as B7."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = ascii_uppercase[letter] + letters, column - 1
    return f"{letters}{row + 1}"


def cell_position(name: str) -> CellPosition:
    letters = name.rstrip("0123456789")
    column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))
    return int(name[len(letters) :]) - 1, column - 1
