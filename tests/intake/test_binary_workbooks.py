"""Formulas and stray cells in .xls and .xlsb workbooks."""

import io
import struct
from zipfile import ZipFile

import pytest
import xlwt

from tests.intake.reading import FOUR_SCORES, read, refusal, scores

FOUR = {(0, 0): "y", (0, 1): "s", (1, 0): 1, (1, 1): 0.9, (2, 0): 1, (2, 1): 0.4}
FOUR |= {(3, 0): 0, (3, 1): 0.6, (4, 0): 0, (4, 1): 0.1}
UNCALCULATED = bytes([3, 0, 0, 0, 0, 0, 255, 255])  # xlwt's result for every formula: an empty text


class Formula(float):
    """A formula with this stored result."""


def xls(cells, has_results=True):
    book, saved = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("Notes")
    sheet = book.add_sheet("Résumé №1")
    for place, value in sorted(cells.items()):
        sheet.write(*place, xlwt.Formula("1/2") if isinstance(value, Formula) else value)
    book.save(saved)
    content = saved.getvalue()
    for _, value in sorted(cells.items()):
        if isinstance(value, Formula) and has_results:
            content = content.replace(UNCALCULATED, struct.pack("<d", value), 1)
    return {"s.xls": content}


def record(kind, body=b""):
    return b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in (kind, len(body))) + body


def text(value):
    return struct.pack("<I", len(value)) + value.encode("utf-16-le")


def xlsb_sheet(cells):
    last_row, last_column = map(max, zip(*cells, strict=True))
    records = [record(129), record(148, struct.pack("<4I", 0, last_row, 0, last_column)), record(145)]
    for row in sorted({row for row, _ in cells}):
        records.append(record(0, struct.pack("<I13x", row)))
        for (_, column), value in sorted(item for item in cells.items() if item[0][0] == row):
            cell = struct.pack("<I4x", column)
            if isinstance(value, str):
                records.append(record(6, cell + text(value)))
            elif isinstance(value, Formula):
                records.append(record(9, cell + struct.pack("<d10x", value)))
            else:
                records.append(record(5, cell + struct.pack("<d", value)))
    return b"".join([*records, record(146), record(130)])


def xlsb(*sheets, recalculate=False):
    names = [f"sheet{number}" for number in range(len(sheets))]
    listed = [record(156, struct.pack("<II", 0, n + 1) + text(name) + text(name)) for n, name in enumerate(names)]
    calculation = record(157, struct.pack("<24xH", 0x6A | recalculate))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
    relations = "".join(f'<Relationship Id="{name}" Type="{kind}" Target="worksheets/{name}.bin"/>' for name in names)
    saved = io.BytesIO()
    with ZipFile(saved, "w") as package:
        package.writestr("xl/workbook.bin", b"".join([record(131), *listed, record(144), calculation, record(132)]))
        package.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{relations}</Relationships>")
        for name, cells in zip(names, sheets, strict=True):
            package.writestr(f"xl/worksheets/{name}.bin", xlsb_sheet(cells))
    return {"s.xlsb": saved.getvalue()}


def with_formulas(*results):
    return FOUR | {(row, 1): Formula(result) for row, result in enumerate(results, 1)}


@pytest.mark.parametrize(
    "files",
    [xls(with_formulas(0, 0)), xls(with_formulas(0, 0), False), xlsb(with_formulas(0, 0), recalculate=True)],
    ids=["xls with zeros", "xls with empty texts", "xlsb"],
)
def test_formulas_that_were_never_calculated_are_refused(tmp_path, files):
    message = refusal(tmp_path, files, missing="exclude")
    assert "cell B2: column 's' holds formulas that were never calculated" in message


@pytest.mark.parametrize("write", [xls, xlsb, lambda cells: xlsb(cells, recalculate=True)])
def test_a_calculated_zero_is_a_value_and_an_unused_formula_does_no_harm(tmp_path, write):
    assert scores(read(tmp_path, write(with_formulas(0.5, 0)))) == ([0.5, 0], [0.6, 0.1])
    assert scores(read(tmp_path, write(FOUR | {(0, 2): "unused", (1, 2): Formula(0)}))) == FOUR_SCORES


def test_a_far_cell_is_never_loaded(tmp_path):
    stray = {(1_048_575, 16_383): "x"}
    assert scores(read(tmp_path, xlsb(FOUR, {(0, 0): "Read me"} | stray))) == FOUR_SCORES
    assert "reaches to XFD1048576" in refusal(tmp_path, xlsb(FOUR | stray))


@pytest.mark.parametrize("kept", [100, 600, 2000])
def test_a_cut_xls_is_refused(tmp_path, kept):
    assert "cannot be read as a workbook" in refusal(tmp_path, {"s.xls": xls(FOUR)["s.xls"][:kept]})
