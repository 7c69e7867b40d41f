"""Survey an OpenDocument workbook for merged cells, errors, and formulas without a result."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from rankcut.intake.readers.excel.survey import CellRange, SheetSurvey, WorkbookSurvey

CONTENT = "content.xml"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
SUSPECT = re.compile(rb"number-rows-spanned|:formula=")


def survey(path: Path) -> WorkbookSurvey | None:
    """None if the file is in another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as package:
        if CONTENT not in package.namelist():
            return None
        xml = package.read(CONTENT)
    return WorkbookSurvey(path, _survey_sheets(xml) if SUSPECT.search(xml) else {}, lists_merged_cells=True)


def _survey_sheets(xml: bytes) -> dict[str, SheetSurvey]:
    sheets = {}
    merged: list[CellRange] = []
    uncalculated: dict[int, list[int]] = {}
    error_rows: set[int] = set()
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == f"{TABLE}table":
            sheets[element.get(f"{TABLE}name", "")] = SheetSurvey(merged, uncalculated, frozenset(error_rows))
            merged, uncalculated, error_rows, row = [], {}, set(), 0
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
            row += repeats
            element.clear()
    return sheets


def _count(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(f"{TABLE}{attribute}", 1))
