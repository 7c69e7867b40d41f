"""What a workbook holds besides plain values: merged cells, errors, formulas, hidden sheets and stray cells."""

import io
import re
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from tests.intake.reading import FOUR_SCORES, excluded, read, refusal, scores, slices

FOUR = [["y", "s"], [1, 0.9], [1, 0.4], [0, 0.6], [0, 0.1]]


def workbook(change=lambda *_: None, **sheets):
    """`change` is given the sheets, after their rows are written."""
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        change(*book.worksheets())
    return {"s.xlsx": saved.getvalue()}


def edited(files, edit):
    saved = io.BytesIO()
    with ZipFile(io.BytesIO(files["s.xlsx"])) as old, ZipFile(saved, "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(name, old.read(name).decode()))
    return {"s.xlsx": saved.getvalue()}


def with_prefixes(name, xml):
    """As the Open XML SDK writes a sheet."""
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=") if "worksheets/" in name else xml


def as_written(_, xml):
    return xml


def opendocument(*rows):
    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    spaces += ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    saved = io.BytesIO()
    with ZipFile(saved, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f'<office:document-content{spaces}><office:body><office:spreadsheet><table:table table:name="A">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return {"s.ods": saved.getvalue()}


def ods_cell(value, more=""):
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell office:value-type={kind} {more}><text:p>{value}</text:p></table:table-cell>"


@pytest.mark.parametrize("edit", [as_written, with_prefixes])
def test_a_merged_cell_belongs_to_every_row_that_it_spans(tmp_path, edit):
    def merge(sheet):
        sheet.merge_range("B1:D1", "March")
        sheet.merge_range("D3:D6", "north")

    rows = [[], [None, "y", "s", "g"], [None, 1, 0.9], [None, 0, 0.6], [], [None, 1, 0.4], [None, 0, 0.1]]
    found = read(tmp_path, edited(workbook(merge, A=rows), edit), segments="g", min_group=0)
    assert slices(found, "g") == (["north", "north"], ["north", "(empty)"])


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#REF!"])
def test_rows_of_errors_are_refused_or_counted(tmp_path, error):
    files = workbook(lambda sheet: [sheet.write_formula(5, at, "=NA()", None, error) for at in (0, 1)], A=FOUR)
    assert f"row 6: column 'y' is '{error}'" in refusal(tmp_path, files)
    assert excluded(read(tmp_path, files, missing="exclude")) == {"missing label": 1}


def test_a_condition_reads_decimal_commas_typed_beside_real_numbers(tmp_path):
    files = workbook(A=[["y", "s", "n"], [1, 0.9, "1.234,5"], [0, 0.1, 2.5], [0, 0.2, "0,5"]])
    assert scores(read(tmp_path, files, where="n > 1")) == ([0.9], [0.1])


def test_an_error_is_no_id(tmp_path):
    files = workbook(
        lambda sheet: sheet.write_formula("C3", "=NA()", None, "#N/A"), A=[["y", "s", "c"], [1, 1, 7], [0, 0]]
    )
    assert "the cluster is missing" in refusal(tmp_path, files, cluster="c")


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    files = workbook(lambda _, old: old.hide(), new=[["y", "s_new"], [1, 1], [0, 0]], old=FOUR)
    assert "'s_new'" in refusal(tmp_path, files)
    assert scores(read(tmp_path, files, sheet="old")) == FOUR_SCORES
    assert scores(read(tmp_path, workbook(lambda _, old: old.hide(), new=FOUR[::2], old=FOUR))) == ([0.4], [0.1])
    assert "hidden" in refusal(tmp_path, workbook(lambda _, old: old.hide(), new=[], old=FOUR))


@pytest.mark.parametrize("edit", [as_written, with_prefixes])
def test_formulas_stored_as_zero_by_a_program_that_cannot_calculate(tmp_path, edit):
    files = edited(workbook(A=[["y", "s", "t"], [1, "=1/2", 0.9], [0, "=1/4", 0.1]]), edit)
    assert "cell B2: column 's' holds formulas that were never calculated" in refusal(tmp_path, files)
    assert scores(read(tmp_path, files, models=[{"name": "m", "score": "t"}])) == ([0.9], [0.1])


def test_formulas_stored_without_a_result(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.calculation.fullCalcOnLoad = False
    for row in [*FOUR, [1, "=1/2"]]:
        book.active.append(row)
    book.save(saved)
    assert "cell B6" in refusal(tmp_path, {"s.xlsx": saved.getvalue()}, missing="exclude")


def test_a_calculated_zero_is_a_value(tmp_path):
    files = workbook(lambda sheet: sheet.write_formula("B2", "=1/2", None, 0.5), A=[["y", "s"], [1], [0, "=1-1"]])
    assert scores(read(tmp_path, files)) == ([0.5], [0])
    as_excel_saves = edited(workbook(A=[*FOUR, [0, "=1-1"]]), lambda _, xml: xml.replace(' fullCalcOnLoad="1"', ""))
    assert scores(read(tmp_path, as_excel_saves))[1] == [0.6, 0.1, 0]


@pytest.mark.slow
@pytest.mark.parametrize("edit", [as_written, with_prefixes, lambda _, xml: re.sub("<dimension[^>]*>", "", xml)])
def test_a_far_cell_is_never_loaded(tmp_path, edit):
    def stray(*sheets):
        sheets[-1].write("XFD1048576", "x")

    assert scores(read(tmp_path, edited(workbook(stray, A=FOUR, notes=[["Read me"]]), edit))) == FOUR_SCORES
    assert "reaches to XFD1048576" in refusal(tmp_path, edited(workbook(stray, A=FOUR), edit))
    assert "must name a sheet" in refusal(tmp_path, edited(workbook(stray, A=FOUR, B=FOUR), edit))


def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    far = '<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    assert (
        scores(read(tmp_path, edited(workbook(A=FOUR), lambda _, xml: xml.replace("</sheetData>", far)))) == FOUR_SCORES
    )


def test_opendocument_merged_cells_and_errors(tmp_path):
    error = ods_cell("#N/A", 'table:formula="of:=NA()" office:string-value="" calcext:value-type="error"')
    files = opendocument(
        map(ods_cell, "gys"),
        [ods_cell("north", 'table:number-rows-spanned="2"'), ods_cell(1), ods_cell(0.9)],
        ["<table:covered-table-cell/>", ods_cell(0), ods_cell(0.1)],
        [error] * 3,
    )
    rows = read(tmp_path, files, segments="g", missing="exclude", min_group=0)
    assert (slices(rows, "g"), excluded(rows)) == ((["north"], ["north"]), {"missing label": 1})


def test_opendocument_formulas_without_a_result(tmp_path):
    rows = [list(map(ods_cell, row)) for row in FOUR]
    assert scores(read(tmp_path, opendocument(*rows))) == FOUR_SCORES
    files = opendocument(*rows, [ods_cell(1), '<table:table-cell table:formula="of:=1/2"/>'])
    assert "cell B6" in refusal(tmp_path, files, missing="exclude")


@pytest.mark.parametrize("damage", [lambda content: content[:-30], lambda _: b"y,s\n1,0.9\n"])
def test_a_damaged_workbook(tmp_path, damage):
    assert "cannot be read as a workbook" in refusal(tmp_path, {"s.xlsx": damage(workbook(A=FOUR)["s.xlsx"])})


def test_opendocument_far_cells_are_never_loaded(tmp_path):
    def gap(rows, last):
        return (
            f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell/></table:table-row>'
            f'<table:table-row><table:table-cell table:number-columns-repeated="16383"/>{last}</table:table-row>'
        )

    def ending_in(more):
        files = {"s.xlsx": opendocument(*(map(ods_cell, row) for row in FOUR))["s.ods"]}
        return {"s.ods": edited(files, lambda _, xml: xml.replace("</table:table>", f"{more}</table:table>"))["s.xlsx"]}

    notes = f'</table:table><table:table table:name="B"><table:table-row>{ods_cell("Read me")}</table:table-row>'
    assert scores(read(tmp_path, ending_in(notes + gap(1_048_574, ods_cell("x"))))) == FOUR_SCORES
    assert scores(read(tmp_path, ending_in(gap(1_048_570, "<table:table-cell/>")))) == FOUR_SCORES
    assert "reaches to XFD1048576" in refusal(tmp_path, ending_in(gap(1_048_570, ods_cell("x"))))
