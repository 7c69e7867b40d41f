import io

import numpy as np
import openpyxl
import polars as pl

from rankcut import Report
from rankcut.report.documents import draw
from rankcut.report.stable_keys import sheet_name
from tests.render.reading import by_headings, review, stated
from tests.support import classes, results_of, synthetic


def workbook(results):
    return openpyxl.load_workbook(io.BytesIO(draw(results, ["xlsx"])["report.xlsx"]))


def test_each_sheet_is_the_table_of_the_same_name():
    book, frames = workbook(review()), by_headings(review())
    assert book.sheetnames == ["what-if", "contents", *map(sheet_name, Report(review()).tables), "what-if working"]
    for name, frame in zip(book.sheetnames[2:-1], frames.values(), strict=True):
        header, *rows = book[name].iter_rows(min_row=4, values_only=True)
        assert list(header) == frame.columns
        for row, expected in zip(rows, frame.rows(), strict=True):
            assert all(a == b or abs(a - b) <= 1e-14 * abs(b) for a, b in zip(row, expected, strict=True)), name


def test_a_sheet_keeps_its_name_when_columns_are_added_whatever_they_are_called():
    names = ["race", "the region where the customer lived", "the region where the customer worked", "[?]", "'"]
    rows = synthetic() | dict.fromkeys(names, synthetic()["g"])
    few, more = (workbook(results_of(rows, data={"segments": columns})) for columns in (names[1::-1], names))
    assert "auc-by-race" in few.sheetnames
    assert set(few.sheetnames) < set(more.sheetnames)
    links = {cell.value: cell.hyperlink.location for cell in more["contents"]["A"] if cell.hyperlink}
    assert list(links.values()) == [f"'{name}'!A1" for name in more.sheetnames[1:]]
    assert "auc-by-the-region-where-the-customer-worked" in links


def test_numbers_are_numbers_and_unrounded():
    frame = by_headings(review())["auc"]
    assert frame["AUC"].to_list() == [model.auc for model in review().ranking.models]
    assert frame["95% interval, upper"][0] == review().ranking.models[0].auc_interval[1]
    assert by_headings(review())["pair-counts"]["Pairs"].dtype == pl.Int64


def test_a_table_that_the_page_abridges_is_whole():
    results = results_of(synthetic() | {"g": np.arange(600) % 50}, data={"segments": ["g"]})
    assert by_headings(results)["auc-by-1"].height == 50


def test_a_null_keeps_its_reason():
    results = results_of(classes([1], [0]))
    row = by_headings(results)["auc"].row(0, named=True)
    assert row["Standard error"] is None
    assert results.ranking.models[0].undefined["auc_se"] in row["Why undefined"]


def test_users_text_is_never_a_formula_or_a_link():
    names = ["=1+1", "{=SUM(A1)}", "https://example.org"]
    book = workbook(stated(*names, report={"title": "=2+2"}))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.value for cell in cells} >= {*names, "=2+2"}
    assert not [cell for cell in cells if cell.hyperlink and cell.hyperlink.target]
    formulas = [cell for cell in cells if cell.data_type == "f"]
    assert {cell.parent.title for cell in formulas} == {"what-if", "what-if working"}
    assert not [cell for cell in formulas if any(name in cell.value for name in (*names, "=2+2"))]
