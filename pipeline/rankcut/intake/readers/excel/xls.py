"""Survey an .xls workbook for formulas that were never calculated. Its 65,536 rows are never too many to load.

The records are those of Microsoft's specification [MS-XLS].
"""

from collections.abc import Iterator
from pathlib import Path
from struct import unpack_from

from rankcut.intake.readers.excel.survey import StoredCell, WorkbookSurvey, survey_cells

STREAM = "Workbook"
FORMULA, END, SHEET, ENCRYPTED, START = 0x06, 0x0A, 0x85, 0x2F, 0x809
EMPTY_TEXT = (3, 0xFFFF)  # the first byte and the last two of such a result


def survey(path: Path) -> WorkbookSurvey | None:
    """Survey the workbook's sheets. None if the file is in another format, or locked."""
    import olefile

    with path.open("rb") as stored:
        if stored.read(len(olefile.MAGIC)) != olefile.MAGIC:
            return None
        with olefile.OleFileIO(stored) as container:
            if not container.exists(STREAM):
                return None
            book = container.openstream(STREAM).read()
    formulas = {}
    for kind, body in _records(book, 0):
        if kind == ENCRYPTED:
            return None
        if kind == SHEET:
            start, length, is_wide = unpack_from("<I2xBB", body)
            name = body[8:].decode("utf-16-le" if is_wide & 1 else "latin-1", "replace")[:length]
            formulas[name] = [_formula(cell) for of_cell, cell in _records(book, start) if of_cell == FORMULA]
    # No flag tells of a program that cannot calculate. It stores 0, or an empty text, as the result of every formula.
    is_stale = all(cell.may_be_placeholder for cells in formulas.values() for cell in cells)
    return WorkbookSurvey(path, {name: survey_cells(cells, is_stale, len(book)) for name, cells in formulas.items()})


def _formula(body: bytes) -> StoredCell:
    row, column, number = unpack_from("<HH2xd", body)
    return StoredCell(row, column, True, may_be_placeholder=number == 0 or unpack_from("<B5xH", body, 6) == EMPTY_TEXT)


def _records(book: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record of the part that starts here. A chart is a part within its sheet."""
    depth = 0
    while True:
        kind, size = unpack_from("<HH", book, start)
        yield kind, book[start + 4 : start + 4 + size]
        start += 4 + size
        depth += (kind == START) - (kind == END)
        if depth <= 0:
            return
