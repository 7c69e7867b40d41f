import csv
import gzip
import io

import pandas as pd
import polars as pl
import pytest
import pyzstd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rankcut.errors import InputError
from rankcut.intake.readers import text
from rankcut.intake.readers.delimited import careful, fast
from tests.intake.reading import FOUR, FOUR_SCORES, read, refusal, scores, slices

seeded = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize(
    "content",
    [
        FOUR.replace(",", ";").replace(".", ","),
        FOUR.replace(",", ";"),
        FOUR.replace(",", "\t"),
        FOUR.replace(",", "|"),
        "\ufeff" + FOUR.replace("\n", "\r\n"),
        FOUR.replace("\n", "\r"),
        FOUR.replace("\n", "\r\r\n"),
        FOUR.rstrip(),
        FOUR + "\x1a",
        'Scores, "March"\n,\n\n' + FOUR,
        "sep=,\n" + FOUR,
        "y,s\n\n1,0.9\n  \n1,0.4\n0,0.6\n,\n0,0.1\n,\n\n",
        FOUR.replace("\n", ",\n"),
        "y,s,\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n",
        "y,s\n1,0.9,\n1,0.4,\n0,0.6,\n0,0.1,\n",
        ' Y , "S" \n1, "0.9"\n 1,0.4 \n"0" ,\xa00.6\n0, 0.1\n',
        'y,s\n1,"0,9"\n1,"0,4"\n0,"0,6"\n0,"0,1"\n',
        "y,s\n1,90%\n1,40 %\n0,60.0%\n0,10%\n",
        ',y,s,note,note\n0,1,0.9,5" nail,\n1,1,0.4,"a,\nb",\n2,0,0.6,,\n3,0,0.1,6" nail,\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, content):
    assert scores(read(tmp_path, content)) == FOUR_SCORES


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("s,y,note\n0.9,1,x\n0.1,0,x\n0,1,0,x\n", ["line 4", "4 fields"]),
        ("s,y,note\n0.9,1,\n0.1,0,\n0,1,0,\n", ["line 4", "4 fields"]),
        ("y,s\n1,0,9\n0,0,1\n", ["line 2", "3 fields"]),
        ("y,s,note\n1,0.9,x\n0,0.1\n0,0.2,x\n", ["line 3", "2 fields"]),
        ("y,s,note\n1,0.9,x\n0,0.1,x\n1,0.5", ["line 4", "cut off"]),
        ("y,s\n1,0.9\n0,0.1\n1,0.", ["line 4", "cut off"]),
        (FOUR + "Total,2.0\n", ["line 6", "'Total'", "row of totals"]),
        ("id,y,s\na,1,0.9\nb,0,0.1\nc,1,0.2\nd,0,0.1\n,Grand Total:,1.3\n,,\n", ["line 6", "row of totals"]),
        ('id;y;s\na;1;0,9\nb;0;0,1\n"Summe";1;\n', ["line 4", "row of totals"]),
        (FOUR + "37,2.0\n", ["line 6", "if it holds totals"]),
        ('{"y": 1, "s": 0.9}\n{"y": 0, "s": 0.1}\n', ["holds JSON", "format: ndjson"]),
        ("note;a setting\n" * 150 + FOUR, ["line 151", "first 100 rows"]),
        (FOUR + FOUR, ["line 6", "repeats the header"]),
        ('title\ny,s,n\n1,0.9,"a\nb"\n\n0,about 0.4,\n', ["line 6", "'s'", "about 0.4"]),
        ('y,s,n\n1,0.9,"a\n0,0.1,b\n0,0.2,c\n', ["line 2", "quote"]),
        ("y,s,s\n1,0.9,0.1\n0,0.1,0.9\n", ["columns 2 and 3"]),
        ("y;score\n1;0,9\n", ["models[0].score", "'score'"]),
        ("y,s\n", ["no rows"]),
        (" \n\n", ["empty"]),
        (FOUR.encode("utf-16"), ["data.encoding"]),
        (FOUR.encode("utf-16-le"), ["data.encoding"]),
        ("y,s,n\n1,0.9,a\n0,0.1,Zürich\n".encode("cp1252"), ["line 3", "data.encoding"]),
    ],
)
def test_damage_is_refused_with_its_place(tmp_path, content, words):
    message = refusal(tmp_path, content)
    assert [word for word in ["scores.csv", *words] if word not in message] == []


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_named_encoding(tmp_path, encoding):
    rows = read(
        tmp_path,
        "y,s,g\r\n1,0.9,Zürich\r\n0,0.1,Genève\r\n".encode(encoding),
        encoding=encoding,
        segments="g",
        min_group=0,
    )
    assert slices(rows, "g") == (["Zürich"], ["Genève"])


@pytest.mark.parametrize(("name", "compress"), [("s.csv.gz", gzip.compress), ("s.tsv.zst", pyzstd.compress)])
def test_compressed_text_is_read_whole_or_refused(tmp_path, name, compress):
    assert scores(read(tmp_path, {name: compress(FOUR.encode())})) == FOUR_SCORES
    assert "cut off" in refusal(tmp_path, {name: compress(FOUR.encode())[:-5]})


def test_a_workbooks_totals_and_late_header_are_named(tmp_path):
    rows = pl.DataFrame({"who": ["a", "b", "Total"], "y": [1, 0, 1], "s": [0.9, 0.2, 1.1]})
    models = [{"name": "m", "score": "s", "probability": True}]
    assert "row 4 (it looks like a row of totals" in refusal(tmp_path, {"s.xlsx": rows}, models=models)
    rows.write_excel(tmp_path / "late.xlsx", position="C120")
    assert "row 120: the header is here" in refusal(tmp_path, {}, path="late.xlsx")


@pytest.mark.parametrize("name", ["index", "Unnamed: 0"])
@pytest.mark.parametrize("ending", ["csv", "parquet", "excel", "frame"])
def test_the_unnamed_index_of_pandas_can_be_the_id(tmp_path, ending, name):
    outcomes = pd.DataFrame({"y": [1, 1, 0, 0]}, index=[7, 3, 9, 5])
    pd.DataFrame({"s": [0.1, 0.6, 0.4, 0.9]}, index=[5, 9, 3, 7]).to_csv(tmp_path / "model.csv")
    settings = {"id": name, "models": [{"name": "m", "score": "s", "path": "model.csv"}]}
    if ending == "frame":
        settings |= {"frame": outcomes, "path": "unused.csv"}
    else:
        settings["path"] = f"s.{ending.replace('excel', 'xlsx')}"
        getattr(outcomes, f"to_{ending}")(tmp_path / settings["path"])
    assert scores(read(tmp_path, {}, **settings)) == FOUR_SCORES


def test_only_the_id_is_taken_for_an_unnamed_index(tmp_path):
    content = ",y,s\n0,1,0.9\n1,0,0.1\n"
    assert "`id: index`" in refusal(tmp_path, content, id="row")
    assert "does not have" in refusal(tmp_path, content, models=[{"name": "m", "score": "index"}])


def test_an_exact_header_wins_over_another_case(tmp_path):
    assert scores(read(tmp_path, "y,S,s\n1,0,0.9\n0,1,0.1\n")) == ([0.9], [0.1])


@pytest.mark.parametrize(
    "content", [FOUR + "\n\n", "y;s;n\r\n1;0,9;\r\n0;0,1;x\r\n", 'y,s,n\n1,0.9,"a,b"\n0,NA,\n0,0.1,\n']
)
def test_regular_files_are_never_read_row_by_row(tmp_path, monkeypatch, content):
    monkeypatch.delattr(careful, "parse")
    assert scores(read(tmp_path, content, missing="exclude"))[0][0] == 0.9


def test_lines_are_counted_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 64)
    rows = ['1,0.5,"two\nlines"', "0,0.25,x"] * 50
    assert "line 152:" in refusal(tmp_path, "\r\n".join(["y,s,n", *rows, "0,oops,x", *rows]))


ROW = st.tuples(st.booleans(), st.floats(allow_nan=False, allow_infinity=False), st.text('ab,;"\n é|\t', max_size=4))


@pytest.mark.slow
@seeded
@given(
    rows=st.lists(ROW, max_size=12),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
    gap=st.integers(0, 20),
    chunk=st.sampled_from([100, 1 << 20]),
)
def test_any_way_of_saving_gives_the_rows_back(
    tmp_path, monkeypatch, rows, separator, mark, line_end, quoting, title, gap, chunk
):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk)
    rows = [(True, 0.5, "a"), (False, 0.25, "b"), *rows]
    lines = [[int(event), repr(score).replace(".", mark), f"<{note}>"] for event, score, note in rows]
    lines.insert(gap, [])
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, lineterminator="\r\n", quoting=quoting)
    writer.writerows([["Scores", "", ""]] * title + [["y", "s", "g"], *lines])
    found = read(tmp_path, saved.getvalue().replace("\r\n", line_end), segments="g", min_group=0)
    assert scores(found) == tuple([score for event, score, _ in rows if event == side] for side in (True, False))
    assert slices(found, "g") == tuple([f"<{g}>" for event, _, g in rows if event == side] for side in (True, False))


@pytest.mark.slow
@seeded
@given(st.lists(st.tuples(st.integers(8, 60), st.integers(0, 2), st.text(',;"\n\r 01.%e\0é', max_size=3)), max_size=3))
def test_damaged_text_gives_a_clear_error_or_what_the_row_by_row_reader_gives(tmp_path, monkeypatch, edits):
    content = 'n,y,s,g\nx,1,0.9,a\nx,1,0.4,"b,c"\n,0,0.6,\nx,0,0.1,a\nx,0,0.2,b\n'
    for start, cut, inserted in edits:
        content = content[:start] + inserted + content[start + cut :]

    def outcome():
        try:
            rows = read(tmp_path, content, segments="g", missing="exclude")
        except InputError as error:
            assert "scores.csv" in str(error)
            return None
        return scores(rows), slices(rows, "g"), rows.data

    quick = outcome()
    with monkeypatch.context() as patch:
        patch.setattr(fast, "parse", lambda *_, **__: None)
        assert quick == outcome()
