"""Survey an OpenDocument workbook for merged cells, errors, formulas without a result and sheets too large to load."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from rankcut.intake.readers.excel.survey import CellRange, SheetSurvey, WorkbookSurvey, far_cell

CONTENT = "content.xml"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
SUSPECT = re.compile(rb"number-rows-spanned|:formula=|-repeated=.\d{3}")
TABLE_START = re.compile(rb"(?=<table:table[\s/>])")
REPEATS = re.compile(rb"""table:number-(?:rows|columns)-repeated=["']\d+["']""")


def survey(path: Path) -> WorkbookSurvey | None:
    """Survey the workbook's sheets. None if the file is in another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as package:
        if CONTENT not in package.namelist():
            return None
        xml = package.read(CONTENT)
        sheets = _survey_sheets(xml) if SUSPECT.search(xml) else {}
        is_far = [bool(sheet.far_cell) for sheet in sheets.values()]
        content = _without_gaps(package, xml, is_far) if any(is_far) else path
    return WorkbookSurvey(content, sheets, lists_merged_cells=True)


def _without_gaps(package: ZipFile, xml: bytes, is_far: list[bool]) -> io.BytesIO:
    """A copy in which each sheet that is too large repeats no row or cell. calamine loads them all on opening."""
    opening, *tables = TABLE_START.split(xml)
    if len(tables) != len(is_far):
        raise ElementTree.ParseError("its sheets cannot be told apart")
    closed_up = (REPEATS.sub(b"", table) if far else table for table, far in zip(tables, is_far, strict=True))
    content = io.BytesIO()
    with ZipFile(content, "w") as copy:
        for part in dict.fromkeys(package.namelist()):
            copy.writestr(part, b"".join([opening, *closed_up]) if part == CONTENT else package.read(part))
    content.seek(0)
    return content


def _survey_sheets(xml: bytes) -> dict[str, SheetSurvey]:
    sheets = {}
    merged: list[CellRange] = []
    uncalculated: dict[int, list[int]] = {}
    error_rows: set[int] = set()
    row, last_row, last_column = 0, 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{TABLE}table":
            corner = far_cell(last_row, last_column, len(xml))
            sheets[element.get(f"{TABLE}name", "")] = SheetSurvey(merged, uncalculated, frozenset(error_rows), corner)
            merged, uncalculated, error_rows = [], {}, set()
            row, last_row, last_column = 0, 0, 0
        elif element.tag == f"{TABLE}table-row":
            column, repeats = 0, _count(element, "number-rows-repeated")
            for cell in element:
                if (span := _count(cell, "number-rows-spanned")) > 1:
                    merged.append(((row, column), (row + span - 1, column)))
                if cell.get(f"{CALC}value-type") == "error":
                    error_rows.update(range(row, row + repeats))
                elif cell.get(f"{TABLE}formula") and not cell.get(f"{OFFICE}value-type") and not len(cell):
                    uncalculated.setdefault(column, []).append(row)
                column += _count(cell, "number-columns-repeated")
                if cell.get(f"{OFFICE}value-type") or cell.get(f"{TABLE}formula"):
                    last_row, last_column = row + repeats - 1, max(last_column, column - 1)
            row += repeats
            element.clear()
    return sheets


def _count(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(f"{TABLE}{attribute}", 1))
