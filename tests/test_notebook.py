import html
import json
import re

import polars as pl
import pytest
import yaml

import rankcut
from rankcut.archive.stored import open_run
from rankcut.report.notebook import first_page
from rankcut.workflow.recomputation import recompute
from tests.render.reading import page, review, stated, words
from tests.support import SCHEME, assert_same_numbers, results_of, synthetic, two_models

ROWS = pl.DataFrame(synthetic())
JUDGED, OTHER = ROWS[:300], ROWS[300:]
DATA = {"label": "y", "event": 1}
CONFIG = {"data": DATA, "models": two_models(threshold="youden"), "cost_schemes": [SCHEME]}


@pytest.mark.slow
def test_a_report_displays_as_its_first_page_in_a_frame_of_its_own():
    results = stated(report={"title": 'Q4 "><main> review'})
    (inner,) = re.fullmatch(
        r'<iframe sandbox title="[^"<]*" srcdoc="([^"<]*)" [^<]*></iframe>', rankcut.Report(results)._repr_html_()
    ).groups()
    shown, whole = words(html.unescape(inner)), words(page(results))
    assert shown.count('Q4 "><main> review') == 2 and "Provenance" not in shown and len(shown) > 300
    assert whole.startswith(shown) and 'href="#' not in html.unescape(inner)


def test_the_first_page_ends_before_the_evidence():
    shown = first_page(page(stated()), "Title")
    assert "What would change the answer" in shown and "Sign-off" not in shown and "Table 1" not in shown


def test_keys_name_the_column_whatever_its_place():
    rows = synthetic() | {"Home Region": synthetic()["g"], "home_region": synthetic()["g"]}
    data = {"segments": ["Home Region", "g", "home_region"], "period": {"column": "d", "every": "month"}}
    report = rankcut.Report(results_of(rows, data=data, models=two_models(threshold=0.3)))
    by = {key: table["by"][0] for key, table in report.tables.items() if key.startswith("auc-by-")}
    assert by == {
        "auc-by-home-region": "Home Region",
        "auc-by-g": "g",
        "auc-by-home-region-2": "home_region",
        "auc-by-month": "d",
    }
    assert {"auc-chart-by-g", "rates-chart-by-month"} <= report.charts.keys()


def test_a_models_grades_bear_its_name():
    results = results_of(synthetic(), models=two_models(probability=True, grade="g"))
    assert rankcut.Report(results).tables["grades-b"]["model"][0] == "b"


def without_nulls(node):
    """A frame has a column of nulls for a field that only earlier releases stored."""
    if isinstance(node, dict):
        return {key: without_nulls(value) for key, value in node.items() if value is not None}
    return list(map(without_nulls, node)) if isinstance(node, list) else node


def test_tables_have_the_fields_and_types_of_the_results():
    tables, stored = rankcut.Report(review()).tables, json.loads(review().to_json())
    assert not [key for key in tables if key[-1].isdigit()]
    assert tables["limits"].to_dicts() == stored["limits"]
    assert without_nulls(tables["preferred"].to_dicts()) == without_nulls(stored["decision"]["cells"])
    assert without_nulls(tables["rules"].to_dicts()) == without_nulls(stored["decision"]["rules"])
    assert tables["auc-by-g"].to_dicts() == [each for each in stored["ranking"]["slices"] if each["by"] == "g"]
    schema = tables["rates-by-g"].schema
    assert (schema["small"], schema["tp"], schema["precision_interval"]) == (pl.Boolean, pl.Int64, pl.List(pl.Float64))


def test_a_column_of_nulls_keeps_its_type():
    tables = rankcut.Report(stated()).tables
    assert tables["rules"]["threshold"].dtype == tables["costs"]["in_sample_cost"].dtype == pl.Float64
    assert tables["costs"]["in_sample_cost"].is_null().all()
    assert rankcut.Report(review()).tables["rows"]["weight"].dtype == pl.Float64


@pytest.mark.parametrize("key", ["choose_on", "reference"])
def test_a_frame_of_other_rows_gives_what_its_file_gives(key, tmp_path):
    OTHER.write_parquet(tmp_path / "other.parquet")
    from_file = rankcut.evaluate_frame(JUDGED, CONFIG | {"data": DATA | {key: tmp_path / "other.parquet"}}).results
    from_frame = rankcut.evaluate_frame(JUDGED, CONFIG, **{key: OTHER.to_pandas()}).results
    assert_same_numbers(from_frame, from_file, skip=["provenance", "assumptions"])
    assert len({each.sha256 for each in from_frame.provenance.inputs}) == 2
    with pytest.raises(rankcut.InputError, match="the very rows that the report judges"):
        rankcut.evaluate_frame(JUDGED, CONFIG, **{key: JUDGED.lazy()})
    with pytest.raises(rankcut.InputError, match=f"(?i)the frame for data.{key}"):
        rankcut.evaluate_frame(JUDGED, CONFIG, **{key: OTHER.drop("t")})
    with pytest.raises(rankcut.InputError, match="cannot hold a frame"):
        rankcut.evaluate_frame(JUDGED, CONFIG | {"data": DATA | {key: OTHER}})


def test_a_frame_takes_the_place_of_the_file_in_a_scheduled_config(tmp_path):
    path = tmp_path / "monthly.yaml"
    path.write_text("# Monthly\n\n" + yaml.safe_dump(CONFIG | {"data": DATA | {"path": "gone.xlsx", "sheet": "May"}}))
    results = rankcut.evaluate_frame(ROWS, path).results
    assert_same_numbers(results, rankcut.evaluate_frame(ROWS, CONFIG).results, skip=["provenance"])
    assert "gone.xlsx" not in results.to_json().decode()
    path.write_text(path.read_text() + "colour: red\n")
    with pytest.raises(rankcut.InputError, match=f"monthly.yaml:{len(path.read_text().splitlines())}: colour"):
        rankcut.evaluate_frame(ROWS, str(path))


def test_a_frames_run_is_sealed_and_compared_with_the_last(tmp_path):
    config = CONFIG | {"report": {"compare_with": "previous"}}
    rankcut.run_frame(OTHER, config, out=tmp_path, formats=["json"], as_of="2026-11-30")
    report = rankcut.run_frame(JUDGED, config, choose_on=OTHER, out=tmp_path, formats=["json"], as_of="2026-12-31")
    assert rankcut.open_run(report.folder).results == report.results
    assert rankcut.verify_run(report.folder).filed == []
    assert report.results.provenance.inputs[-1].role == "previous report"
    with pytest.raises(rankcut.InputError, match="came from a data frame"):
        recompute(open_run(report.folder))
