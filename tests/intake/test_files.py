"""Finding files, recording them, and reading them in parts."""

import hashlib
import os
import time

import polars as pl
import pytest

from rankcut import intake
from rankcut.errors import RankcutError
from rankcut.intake import blocks, local
from rankcut.intake.readers import columnar
from tests.intake.reading import FOUR, FOUR_SCORES, job, non_events, read, refusal, scores, slices
from tests.intake.synthetic import SETTINGS, synthetic

PAIR = pl.DataFrame({"y": [1, 0], "s": [0.9, 0.1]})


def test_a_partitioned_folder(tmp_path):
    files = {
        "t/code=007/part-0.parquet": PAIR,
        "t/code=a%20b/part-0.parquet": PAIR,
        "t/code=a%20b/part-1.parquet": PAIR.clear(),
        "t/code=a%20b/part-2.parquet": PAIR.clear(),
        "t/code=__HIVE_DEFAULT_PARTITION__/part-0.parquet": PAIR,
        "t/_SUCCESS": "",
        "t/_temporary/part-9.parquet": PAIR,
        "t/.part-0.parquet.crc": "x",
    }
    for path in ("t", "t/**/*.parquet", "t/*", "t/**"):
        rows = read(tmp_path, files, path=path, segments="code", min_group=0)
        assert slices(rows, "code")[0] == ["007", "(empty)", "a b"]
        assert rows.inputs[0].name == "t/code=007/part-0.parquet"


def test_each_file_is_read_by_its_own_types(tmp_path):
    files = {
        "a.parquet": pl.DataFrame({"y": [True, False], "s": [1, 0]}),
        "b.arrow": pl.DataFrame({"S": [0.75, 0.25], "Y": ["1", "0"]}),
    }
    assert scores(read(tmp_path, files, path="?.*")) == ([1, 0.75], [0, 0.25])
    files["c.parquet"] = PAIR.cast({"s": pl.Float32})
    assert "in only some files" in refusal(tmp_path, files, path="?.*")


@pytest.mark.parametrize("name", ["s[1].csv", "s[1].parquet"])
def test_names_are_not_patterns(tmp_path, name):
    files = {name: PAIR.rename({"s": "^s.*$"}).with_columns(s2=0), name.replace("[1]", "1"): PAIR}
    assert scores(read(tmp_path, files, models=[{"name": "m", "score": "^s.*$"}])) == ([0.9], [0.1])


def test_a_label_or_segment_may_be_named_like_a_pattern(tmp_path):
    rows = read(tmp_path, "^y.*$,s,*\n1,0.9,a\n0,0.1,b\n", label="^y.*$", segments="*", min_group=0)
    assert slices(rows, "*") == (["a"], ["b"])


@pytest.mark.parametrize(
    ("files", "settings", "words"),
    [
        ({"scores.csv": FOUR}, {"path": "score.csv"}, "Did you mean 'scores.csv'"),
        ({"a.csv": FOUR}, {"path": ["a.csv", "*.csv"]}, "twice"),
        ({"t/a.csv": FOUR, "t/000000_0": FOUR}, {"path": "t"}, "no known format"),
        ({"t/a.csv": FOUR, "t/a (1).csv": FOUR}, {"path": "t"}, "is a copy of"),
        ({"t/_SUCCESS": ""}, {"path": "t"}, "empty folder"),
        ({"a.csv": ""}, {}, "a.csv is empty"),
        ({"a.csv": FOUR}, {"sheet": "x"}, "not a workbook"),
        ({}, {"path": "ftp://127.0.0.1/a.parquet"}, "Use s3://, gs:// or az://"),
        ({"a.parquet": FOUR}, {}, "cannot be read as Parquet"),
        ({"a.arrow": FOUR}, {}, "cannot be read as Arrow"),
        ({"a.xlsx": FOUR}, {}, "cannot be read as a workbook"),
    ],
)
def test_files_that_are_refused(tmp_path, files, settings, words):
    assert words in refusal(tmp_path, files, **settings)


def test_an_input_is_recorded_by_its_written_name_and_its_bytes(tmp_path, monkeypatch):
    content = "Title\ny;s\n1;0,9\n0;0,1\n"
    monkeypatch.chdir("/")
    (record,) = read(tmp_path, {"in/s.csv": content}).inputs
    assert (record.name, record.bytes) == ("in/s.csv", len(content))
    assert record.sha256 == hashlib.sha256(content.encode()).hexdigest()
    assert record.reading == "CSV, semicolons, decimal comma, header on line 2"


def test_a_stale_file_is_refused(tmp_path):
    (tmp_path / "s.csv").write_text(FOUR)
    os.utime(tmp_path / "s.csv", (0, time.time() - 8 * 86400))
    assert "s.csv was last changed 8 days ago" in refusal(tmp_path, {}, path="s.csv", max_age="7 days")
    assert scores(read(tmp_path, {}, path="s.csv", max_age="2 weeks")) == FOUR_SCORES


def replace_keeping_size_and_time(path):
    before = path.stat()
    path.with_name(".new").write_text(FOUR.replace("0.9", "0.2"))
    os.utime(path.with_name(".new"), ns=(before.st_atime_ns, before.st_mtime_ns))
    path.with_name(".new").replace(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_text(FOUR + "1,0.5\n"),
        lambda path: path.unlink(),
        lambda path: path.with_name("b.csv").write_text(FOUR),
        replace_keeping_size_and_time,
    ],
)
def test_an_input_that_changes_fails_the_run(tmp_path, change):
    with pytest.raises(RankcutError, match="changed during"), intake.read(job(tmp_path, {"t/a.csv": FOUR}, path="t")):
        change(tmp_path / "t/a.csv")


@pytest.mark.slow
def test_rows_read_again_are_the_rows_that_would_have_been_kept(tmp_path, monkeypatch):
    def seen():
        rows = read(tmp_path, {"s.parquet": synthetic(400)}, **SETTINGS)
        return rows.data, scores(rows), slices(rows, "region"), slices(rows, "day"), non_events(rows.sample)

    whole = seen()
    monkeypatch.setattr(columnar, "BLOCK_ROWS", 17)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 50)
    monkeypatch.setattr(local, "KEPT_BYTES", 1000)
    parted = seen()
    assert parted[:-1] == whole[:-1]
    assert len(parted[-1]) > 2 and all(0 < block.size < 70 for block in parted[-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "extra", [{}, {"cluster": "band"}, {"period": {"column": "day", "every": "month", "format": "%F"}}]
)
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_file_may_give_no_rows_or_only_empty_cells(tmp_path, ending, extra):
    rows = synthetic(60)
    files = {
        f"a.{ending}": rows.with_columns(amount=0),
        f"b.{ending}": rows.clear(),
        f"c.{ending}": rows[:5].select(
            *(pl.lit(None).alias(c) for c in rows.columns if c not in ("day", "amount")), "day", "amount"
        ),
        f"d.{ending}": rows,
    }
    settings = SETTINGS | extra
    assert scores(read(tmp_path, files, path=list(files), **settings)) == scores(
        read(tmp_path, {"e.csv": rows}, **settings)
    )
