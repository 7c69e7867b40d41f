"""Survey an .xlsx or .xlsm workbook for merged cells, formulas without a result, and sheets too large to load.

A few searches of a sheet's bytes clear nearly every sheet. Only a suspect one is walked cell by cell.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from rankcut.intake.readers.excel.survey import (
    CellRange,
    SheetSurvey,
    StoredCell,
    WorkbookSurvey,
    cell_position,
    far_cell,
    survey_cells,
    survey_package,
)
from rankcut.intake.request import HEADER_WITHIN

WORKBOOK, RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
MERGED = re.compile(rb'mergeCell\s+ref=["\']([A-Z]+\d+):([A-Z]+\d+)')
ROW_NUMBER = re.compile(rb'row\s[^>]*?\br=["\'](\d+)')
PAST_COLUMN_Z = re.compile(rb'r="([A-Z]{2,3})\d')
FORMULA_END = re.compile(rb"f>(?<![^/:]f>)")  # </f>, with or without a prefix
WITHOUT_RESULT = re.compile(rb"f>(?<![^/:]f>)(?!<(?:\w+:)?v>[^<])")


def survey(path: Path) -> WorkbookSurvey | None:
    """Survey the workbook's sheets. None if the file is in another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as package:
        if not {WORKBOOK, RELATIONS} <= set(package.namelist()):
            return None
        book = ElementTree.fromstring(package.read(WORKBOOK))
        # Programs that cannot calculate store 0 as each result, and set this flag. Excel clears it when it saves.
        is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.findall("{*}calcPr"))
        names = {
            next((value for key, value in sheet.items() if key.endswith("}id")), ""): sheet.get("name", "")
            for sheet in book.iterfind("{*}sheets/{*}sheet")
        }
        found = survey_package(package, RELATIONS, names, partial(_survey_sheet, is_stale=is_stale), _first_rows)
    return replace(found, lists_merged_cells=True)


def _survey_sheet(xml: bytes, is_stale: bool) -> SheetSurvey:
    after_rows = max(0, xml.rfind(b"sheetData"))
    merged: list[CellRange] = [
        (cell_position(first.decode()), cell_position(last.decode())) for first, last in MERGED.findall(xml, after_rows)
    ]
    if _fits(xml) and not (FORMULA_END if is_stale else WITHOUT_RESULT).search(xml):
        return SheetSurvey(merged)
    return replace(survey_cells(_cells(xml), is_stale, len(xml)), merged=merged)


def _fits(xml: bytes) -> bool:
    """Whether the sheet is surely small enough. Its <dimension> is no help, since some programs always write A1."""
    last_tag = max(xml.rfind(b"<row "), 0) or max(xml.rfind(b":row "), 0)
    last_row = ROW_NUMBER.search(xml, last_tag, last_tag + 1000)
    rows = int(last_row[1]) if last_row else 1 << 20
    letters = {b"Z", *PAST_COLUMN_Z.findall(xml)}
    columns = max(cell_position(f"{each.decode()}1")[1] for each in letters) + 1
    return not far_cell(rows - 1, columns - 1, len(xml))


def _cells(xml: bytes) -> Iterator[StoredCell]:
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        space = element.tag.removesuffix("row")
        row, column = int(element.get("r", row + 2)) - 1, -1  # a row or cell without an address follows the last
        for cell in element:
            column = cell_position(name)[1] if (name := cell.get("r")) else column + 1
            value = cell.findtext(f"{space}v")
            has_value = bool(value) or cell.get("t") in ("str", "inlineStr")  # an empty text is a result too
            yield StoredCell(row, column, cell.find(f"{space}f") is not None, has_value, value == "0")
        element.clear()


def _first_rows(xml: bytes) -> bytes:
    """The sheet without the rows below those in which a header may stand."""
    later = next((row for row in ROW_NUMBER.finditer(xml) if int(row[1]) > HEADER_WITHIN), None)
    end = xml.rfind(b"<", 0, xml.rfind(b"sheetData"))
    return xml[: xml.rfind(b"<", 0, later.start()) if later else end] + xml[end:]
