"""A threshold is compared with scores at the precision at which they are stored."""

import polars as pl
import pytest

from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import job, refusal
from tests.support import one


@pytest.mark.parametrize("kind", [pl.Float16, pl.Float32, pl.Float64])
@pytest.mark.parametrize("threshold", [0.1, 0.7, 0.123456789])
@pytest.mark.parametrize("path", [None, "m.parquet"])
def test_a_stored_score_meets_the_threshold_that_it_was_rounded_from(tmp_path, kind, threshold, path):
    rows = pl.DataFrame({"id": range(4), "y": [1, 1, 0, 0], "s": [threshold, 0.9, threshold - 0.001, 0]})
    files = dict.fromkeys(["s.parquet", "m.parquet"], rows.cast({"s": kind}))
    model = {"name": "m", "score": "s", "threshold": threshold} | ({"path": path} if path else {})
    rule = one(evaluate(job(tmp_path, files, id="id", models=[model])).decision.rules, name="m")
    assert (rule.tp, rule.fp) == (2, 0)


def test_two_narrow_types_cannot_be_mixed(tmp_path):
    rows = pl.DataFrame({"y": [1, 0], "s": [0.7, 0.1]})
    files = {"a.parquet": rows.cast({"s": pl.Float16}), "b.parquet": rows.cast({"s": pl.Float32})}
    assert "one type" in refusal(tmp_path, files, path=list(files))
