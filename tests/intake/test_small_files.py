"""Many small files are checked as a few batches, and read just as they are apart."""

from unittest.mock import patch

import polars as pl
import pytest

from rankcut.intake import local
from rankcut.intake.sources import source
from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import job, refusal
from tests.support import assert_same_numbers, synthetic

ROWS = pl.DataFrame(synthetic(120)).with_row_index("id")


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(source, "MANY_FILES", 2)
    monkeypatch.setattr(source, "JOINED_FILES", 4)


@pytest.mark.slow
@pytest.mark.parametrize("kept_bytes", [0, local.KEPT_BYTES], ids=["read again", "kept"])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_numbers_are_the_same_from_fewer_batches(tmp_path, monkeypatch, ending, kept_bytes):
    monkeypatch.setattr(local, "KEPT_BYTES", kept_bytes)
    files = {f"rows/part={n % 2}/{n:02}.{ending}": rows for n, rows in enumerate(ROWS.iter_slices(10))}
    files[f"rows/part=1/11.{ending}"] = ROWS[110:].cast({"y": pl.Boolean if ending == "parquet" else pl.Int64})
    made = job(tmp_path, files, path="rows", id="id", segments=["g", "part"])
    found = []
    for many in (2, 100):
        monkeypatch.setattr(source, "MANY_FILES", many)
        with patch.object(local, "check_batch", wraps=local.check_batch) as checked:
            found.append((evaluate(made), checked.call_count))
    (joined, few), (apart, more) = found
    assert_same_numbers(joined, apart)
    assert len(joined.provenance.inputs) == 12
    assert few <= more / 3


def test_a_bad_value_is_named_by_its_own_file_and_line(tmp_path):
    files = {f"rows/{n}.csv": f"y,s\n1,0.9\n0,{'' if n == 2 else f'0.{n}'}\n" for n in range(4)}
    assert "rows/2.csv, line 3" in refusal(tmp_path, files, path="rows")


def test_one_files_text_does_not_settle_anothers_decimal_mark(tmp_path):
    texts = {"a": ["0.5", "0.25"], "b": ["1,234", "2,345"]}
    files = {f"rows/{name}.parquet": pl.DataFrame({"y": [1, 0], "s": scores}) for name, scores in texts.items()}
    assert "may be decimal or may group thousands" in refusal(tmp_path, files, path="rows")


def test_scores_of_two_precisions_are_still_refused(tmp_path):
    files = {"rows/a.parquet": ROWS[:60], "rows/b.parquet": ROWS[60:].cast({"s": pl.Float32})}
    assert "in only some files" in refusal(tmp_path, files, path="rows")
