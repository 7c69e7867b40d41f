"""Survey an .xlsx or .xlsm workbook for merged cells, formulas without a result, and sheets too large to load.

A few searches of a sheet's bytes clear nearly every sheet. Only a suspect one is walked cell by cell.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from rankcut.intake.readers.excel.survey import CellRange, SheetSurvey, WorkbookSurvey, cell_name, cell_position
from rankcut.intake.request import HEADER_WITHIN

WORKBOOK, RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
# calamine takes 32 bytes for every cell up to a sheet's last, and aborts the process if it cannot have them.
# A sheet may span this many cells, or one for each byte of its XML, which no sheet full of values comes near.
SPANNED_CELLS = 1 << 25
MERGED = re.compile(rb'mergeCell\s+ref=["\']([A-Z]+\d+):([A-Z]+\d+)')
ROW_NUMBER = re.compile(rb'row\s[^>]*?\br=["\'](\d+)')
PAST_COLUMN_Z = re.compile(rb'r="([A-Z]{2,3})\d')
FORMULA_END = re.compile(rb"f>(?<![^/:]f>)")  # </f>, with or without a prefix
WITHOUT_RESULT = re.compile(rb"f>(?<![^/:]f>)(?!<(?:\w+:)?v>[^<])")


@dataclass(frozen=True, slots=True)
class _StoredCell:
    row: int
    column: int
    is_formula: bool
    value: str | None  # as stored; None if there is none


def survey(path: Path) -> WorkbookSurvey | None:
    """None if the file is in another format."""
    if not is_zipfile(path):
        return None
    with ZipFile(path) as package:
        if not {WORKBOOK, RELATIONS} <= set(package.namelist()):
            return None
        book = ElementTree.fromstring(package.read(WORKBOOK))
        # Programs that cannot calculate store 0 as each result, and set this flag. Excel clears it when it saves.
        is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.findall("{*}calcPr"))
        names = _sheet_names(book, package)
        sheets, content = {}, io.BytesIO()
        with ZipFile(content, "w") as copy:  # uncompressed, so that calamine does not inflate it all again
            for part in dict.fromkeys(package.namelist()):
                if not part.endswith((".xml", ".rels")):
                    continue
                xml = package.read(part)
                if (name := names.get(part.casefold())) is not None:
                    sheets[name] = _survey_sheet(xml, is_stale)
                    xml = _first_rows(xml) if sheets[name].far_cell else xml
                copy.writestr(part, xml)
    content.seek(0)
    return WorkbookSurvey(content, sheets, lists_merged_cells=True)


def _sheet_names(book: ElementTree.Element, package: ZipFile) -> dict[str, str]:
    """Each sheet's name, by the path of its XML in lower case."""
    targets = {each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(package.read(RELATIONS))}
    names = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        relation = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        path = posixpath.normpath(posixpath.join("/xl", targets.get(relation, "")))
        names[path.lstrip("/").casefold()] = sheet.get("name", "")
    return names


def _survey_sheet(xml: bytes, is_stale: bool) -> SheetSurvey:
    after_rows = max(0, xml.rfind(b"sheetData"))
    merged: list[CellRange] = [
        (cell_position(first.decode()), cell_position(last.decode())) for first, last in MERGED.findall(xml, after_rows)
    ]
    most_cells = max(SPANNED_CELLS, len(xml))
    if _fits(xml, most_cells) and not (FORMULA_END if is_stale else WITHOUT_RESULT).search(xml):
        return SheetSurvey(merged)

    last_row, last_column = 0, 0
    without_result: dict[int, list[int]] = {}
    zeros: dict[int, list[int]] = {}
    calculated = set()
    for cell in _cells(xml):
        if cell.value is not None:
            last_row, last_column = max(last_row, cell.row), max(last_column, cell.column)
        if cell.is_formula and cell.value is None:
            without_result.setdefault(cell.column, []).append(cell.row)
        elif cell.is_formula and is_stale and cell.value == "0":
            zeros.setdefault(cell.column, []).append(cell.row)
        elif cell.is_formula:
            calculated.add(cell.column)
    # A 0 is a real result if the writer gave other formulas in its column one.
    uncalculated = {column: rows for column, rows in zeros.items() if column not in calculated} | without_result
    is_too_large = (last_row + 1) * (last_column + 1) > most_cells
    return SheetSurvey(merged, uncalculated, far_cell=cell_name(last_row, last_column) if is_too_large else None)


def _fits(xml: bytes, most_cells: int) -> bool:
    """Whether the sheet surely spans no more. Its <dimension> is no help, since some programs always write A1."""
    last_tag = max(xml.rfind(b"<row "), 0) or max(xml.rfind(b":row "), 0)
    last_row = ROW_NUMBER.search(xml, last_tag, last_tag + 1000)
    rows = int(last_row[1]) if last_row else 1 << 20
    letters = {b"Z", *PAST_COLUMN_Z.findall(xml)}
    columns = max(cell_position(f"{each.decode()}1")[1] for each in letters) + 1
    return rows * columns <= most_cells


def _cells(xml: bytes) -> Iterator[_StoredCell]:
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        space = element.tag.removesuffix("row")
        row, column = int(element.get("r", row + 2)) - 1, -1  # a row or cell without an address follows the last
        for cell in element:
            column = cell_position(name)[1] if (name := cell.get("r")) else column + 1
            value = cell.findtext(f"{space}v") or None
            if value is None and cell.get("t") in ("str", "inlineStr"):  # an empty text is a result too
                value = ""
            yield _StoredCell(row, column, cell.find(f"{space}f") is not None, value)
        element.clear()


def _first_rows(xml: bytes) -> bytes:
    """The sheet without the rows below those in which a header may stand."""
    later = next((row for row in ROW_NUMBER.finditer(xml) if int(row[1]) > HEADER_WITHIN), None)
    end = xml.rfind(b"<", 0, xml.rfind(b"sheetData"))
    return xml[: xml.rfind(b"<", 0, later.start()) if later else end] + xml[end:]
