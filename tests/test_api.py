import json
from datetime import datetime

import altair as alt
import polars as pl
import pytest

import rankcut
from tests.support import SCHEME, assert_same_numbers, synthetic, two_models

CONFIG = {"data": {"label": "y", "event": 1}, "models": two_models(threshold=0.3), "cost_schemes": [SCHEME]}
ROWS = pl.DataFrame(synthetic())


@pytest.fixture
def on_disk(tmp_path):
    ROWS.write_parquet(tmp_path / "scores.parquet")
    return CONFIG | {
        "report": {"title": "Model review"},
        "data": CONFIG["data"] | {"path": tmp_path / "scores.parquet"},
    }


@pytest.mark.parametrize("frame", [ROWS, ROWS.lazy(), ROWS.to_pandas()], ids=["eager", "lazy", "pandas"])
def test_a_frame_gives_what_its_file_gives(frame, on_disk):
    from_file = rankcut.evaluate_config(on_disk, as_of="2026-12-31").results
    from_frame = rankcut.evaluate_frame(frame, CONFIG, as_of=datetime(2026, 12, 31, 6)).results
    assert_same_numbers(from_frame, from_file, skip=["provenance"])


def test_a_run_is_sealed_and_opens_again(on_disk, tmp_path):
    report = rankcut.run_config(on_disk, out=tmp_path / "out", formats=["json"])
    assert json.loads((report.folder / "results.json").read_bytes())["summary"]["best_ranked"] == "a"
    assert rankcut.open_run(report.folder).results == report.results


@pytest.mark.slow
def test_tables_are_frames_and_charts_are_altair_objects():
    report = rankcut.evaluate_frame(ROWS, CONFIG)
    auc = report.results.ranking.models[0].auc
    assert any(auc in row for table in report.tables.values() for row in table.rows())
    assert report.charts and all(isinstance(chart, alt.TopLevelMixin) for chart in report.charts.values())
    assert "orders the cases best" in repr(report) and "The lead " in report.html()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda config: rankcut.evaluate_frame(ROWS.drop("t"), CONFIG), "'t'"),
        (lambda config: rankcut.evaluate_frame(ROWS, {"models": []}), "needs a data section"),
        (lambda config: rankcut.run_config(config, formats=["xls"]), "Did you mean 'xlsx'"),
        (lambda config: rankcut.run_config(config, as_of="31/12/2026"), "must be a date"),
        (lambda config: rankcut.run_config(config, as_of=20261231), "must be a date"),
        (lambda config: rankcut.run_config(config, send=True), "no email section"),
    ],
)
def test_bad_input_raises_an_input_error(call, words, on_disk):
    with pytest.raises(rankcut.InputError, match=words):
        call(on_disk)
