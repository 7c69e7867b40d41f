"""Excel, NDJSON and frames, and the same numbers from every format."""

import hashlib
import io
import sqlite3
import struct
from contextlib import closing
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pytest

from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import FOUR_SCORES, assert_same_numbers, job, numbers_of, read, refusal, scores, slices
from tests.intake.synthetic import SETTINGS, synthetic

ROWS = synthetic(300)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return numbers_of(evaluate(job(tmp_path_factory.mktemp("rows"), {"s.parquet": ROWS}, **SETTINGS)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        *({f"s.{ending}": ROWS} for ending in ["csv", "arrow", "arrows", "ndjson", "xlsx"]),
        {"s.csv": ROWS.write_csv(separator=";", decimal_comma=True)},
        {"a.parquet": ROWS[:100], "b.csv": ROWS[100:200], "c.xlsx": ROWS[200:]},
    ],
    ids=",".join,
)
def test_every_format_gives_the_same_numbers(tmp_path, expected, files):
    assert_same_numbers(numbers_of(evaluate(job(tmp_path, files, path=list(files), **SETTINGS))), expected, 1e-11)


@pytest.mark.slow
@pytest.mark.parametrize(
    "convert", [pl.DataFrame.clone, pl.DataFrame.lazy, lambda rows: rows.to_pandas().set_index("id")]
)
def test_a_frame_gives_the_same_numbers(tmp_path, expected, convert):
    results = evaluate(job(tmp_path, {}, path="frame", **SETTINGS), frame=convert(ROWS))
    assert_same_numbers(numbers_of(results), expected, 1e-11)


@pytest.mark.slow
def test_a_query_gives_the_same_numbers(tmp_path, expected, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "db")) as database, database:
        database.execute(f"create table t ({', '.join(ROWS.columns)})")
        database.executemany(f"insert into t values ({', '.join('?' * ROWS.width)})", ROWS.cast({"day": str}).rows())
    monkeypatch.setenv("SCORES", f"sqlite:///{tmp_path}/db")
    results = evaluate(job(tmp_path, {}, query="select * from t", connection_env="SCORES", **SETTINGS))
    assert_same_numbers(numbers_of(results), expected, 1e-11)


@pytest.mark.slow
def test_float32_gives_the_same_counts_and_ranks(tmp_path, expected):
    single = numbers_of(evaluate(job(tmp_path, {"s.parquet": ROWS.cast({"s": pl.Float32})}, **SETTINGS)))

    def counted(numbers):
        ranked = [(model["auc"], model["auc_se"], model["ks"]) for model in numbers["ranking"]["models"]]
        return ranked, [[rule[key] for key in ("tp", "fp", "fn", "tn")] for rule in numbers["decision"]["rules"]]

    assert 0.3 in ROWS["s"]
    assert_same_numbers(counted(single), counted(expected), 1e-12)


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return {"s.xlsx": saved.getvalue()}


def test_the_sheet_and_its_header_are_found_by_their_columns(tmp_path):
    data = [[], [None, "March"], [], [None, " Y", "s"], [None, 1, 0.9], [], [None, True, "40%"], [None, 0, 0.6]]
    rows = read(tmp_path, workbook(Notes=[["Read me"]], Data=[*data, [None, "0", " 0.1"]]))
    assert (scores(rows), rows.inputs[0].reading) == (FOUR_SCORES, "Excel, sheet Data, header on row 4")


def test_two_sheets_that_fit_need_a_name(tmp_path):
    files = workbook(A=[["y", "s"], [1, 1], [0, 0]], B=[["y", "s"], [1, 5], [0, 4]])
    assert "must name a sheet" in refusal(tmp_path, files)
    assert "no such sheet" in refusal(tmp_path, files, sheet="C")
    assert scores(read(tmp_path, files, sheet="b")) == ([5], [4])


@pytest.mark.parametrize(("typed", "value"), [("NA", None), ("0,25", 0.25), ("0.25", 0.25)])
def test_numbers_keep_their_digits_beside_text(tmp_path, typed, value):
    files = workbook(A=[["y", "s", "g"], [1, 2e-12, "007"], [0, 1.234, 7], [0, typed, 7]])
    rows = read(tmp_path, files, missing="exclude", segments="g", min_group=0)
    assert scores(rows) == ([2e-12], [1.234, value] if value else [1.234])
    assert rows.sample.slices["g"] == ["007", "7"]


@pytest.mark.parametrize(
    ("cell", "words"), [("high", "'high'"), (date(2026, 5, 1), "2026-05-01"), ("#DIV/0!", "missing")]
)
def test_a_bad_cell_far_down_is_refused_with_its_row(tmp_path, cell, words):
    message = refusal(tmp_path, workbook(A=[[], ["y", "s"], *[[1, 0.5]] * 1100, [0, cell]]))
    assert "sheet 'A', row 1103" in message and words in message


def test_a_number_typed_as_text_follows_the_mark_of_its_column(tmp_path):
    assert scores(read(tmp_path, workbook(A=[["y", "s"], [1, "3.945"], [0, "1.781,04"]]))) == ([3945], [1781.04])
    assert "data.decimal" in refusal(tmp_path, workbook(A=[["y", "s"], [1, "3.945"], [0, 0.5]]))


@pytest.mark.parametrize("gap", ["null", "NaN"])
def test_ndjson_types_may_change_from_line_to_line(tmp_path, gap):
    lines = ['{"Y":1,"s":1,"g":"007"}', "", '{"s":0.30000000000000004,"Y":false,"g":7}', f'{{"Y":0,"s":{gap}}}']
    rows = read(tmp_path, {"s.jsonl": "\r\n".join(lines)}, missing="exclude", segments="g", min_group=0)
    assert (scores(rows), slices(rows, "g")) == (([1], [0.30000000000000004]), (["007"], ["7"]))
    assert "s.jsonl, line 4" in refusal(tmp_path, {"s.jsonl": "\r\n".join(lines)})


@pytest.mark.parametrize("line", ['{"y":0,"s":0.', "[0, 0.1]", '{"y":0,"s":[0.1]}'])
def test_damaged_ndjson_names_the_line(tmp_path, line):
    assert "s.ndjson, line 2" in refusal(tmp_path, {"s.ndjson": '{"y":1,"s":0.9}\n' + line})


def test_a_frame_is_checked_like_a_file(tmp_path):
    frame = pd.DataFrame({"y": [1, "0", 0], "s": [0.9, 0.1, float("nan")], "other": [object()] * 3})
    assert "the frame, row 3" in refusal(tmp_path, {}, path="frame", frame=frame)
    assert "Polars or pandas" in refusal(tmp_path, {}, path="frame", frame=[1, 2])


def test_the_digest_of_a_frame_is_the_documented_one(tmp_path):
    frame = pl.DataFrame({"y": [1, 0], "s": [0.5, 0.25], "g": ["é", None], "unused": 0})
    laid_out = [
        struct.pack("<q", 2),
        b"g\0t\0\1" + struct.pack("<q", 2) + "é".encode(),
        b"s\0f\0\0" + struct.pack("<2d", 0.5, 0.25),
        b"y\0i\0\0" + struct.pack("<2q", 1, 0),
    ]
    (record,) = read(tmp_path, {}, path="frame", frame=frame, segments="g").inputs
    assert record.sha256 == hashlib.sha256(b"".join(laid_out)).hexdigest()
