from datetime import date, datetime

import polars as pl
import pytest

from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import excluded, job, read, refusal, slices


def with_column(values):
    """The first row is a non-event with the first value. Each value then has an event."""
    column = pl.Series(values)
    rows = {"y": [0] + [1] * len(column), "s": 0.5, "g": pl.concat([column.head(1), column])}
    return {"s.parquet": pl.DataFrame(rows)}


def test_segment_values_stay_text_and_empty_is_a_slice_of_its_own(tmp_path):
    rows = read(tmp_path, "y,s,g\n1,1,007\n1,1,7\n1,1,NA\n0,1,\n0,1, \n0,1,(empty)\n", segments="g", min_group=0)
    assert slices(rows, "g") == (["007", "7", "NA"], ["(empty)", "(empty)", '"(empty)"'])


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([10.0, 2.0, 2.5, float("nan"), None], ["2", "2.5", "10", "(empty)"]),
        ([True, False], ["false", "true"]),
        (["Zu\u0308rich ", "Zürich"], ["Zürich"]),
        ([None, None], ["(empty)"]),
        (pl.Series(["b", "a"], dtype=pl.Enum(["b", "a", "unused"])), ["a", "b"]),
    ],
)
def test_segments_are_named_alike_in_any_type_and_sorted(tmp_path, values, names):
    assert read(tmp_path, with_column(values), segments="g", min_group=0).sample.slices == {"g": names}


def test_segments_that_differ_only_in_case_get_a_notice(tmp_path):
    rows = read(tmp_path, with_column(["North", "north", "south"]), segments="g", min_group=0)
    assert [notice.code for notice in rows.notices] == ["segments_spelled_alike"]


def test_a_value_of_only_excluded_rows_is_no_slice(tmp_path):
    rows = read(tmp_path, "y,s,g\n1,1,b\n0,1,c\n0,,a\n", segments="g", missing="exclude", min_group=0)
    assert (rows.sample.slices, slices(rows, "g")) == ({"g": ["b", "c"]}, (["b"], ["c"]))


def test_the_limit_on_slices(tmp_path):
    assert slices(read(tmp_path, with_column(range(250)), segments="g", min_group=0), "g")[0] == [
        str(n) for n in range(250)
    ]
    assert "limit is 250" in refusal(tmp_path, with_column(range(251)), segments="g")
    assert "limit is 250" in refusal(tmp_path, with_column(range(70_000)), segments="g")


@pytest.mark.parametrize(
    ("value", "period", "name"),
    [
        (date(2026, 2, 10), {"every": "week"}, "2026-W07"),
        (date(2027, 1, 1), {"every": "week"}, "2026-W53"),
        (datetime(2026, 3, 31, 23, 59), {"every": "quarter"}, "2026-Q1"),
        ("2026-03-31T23:30:00.5-05:00", {}, "2026-03"),
        ("2026/3/1 9:05", {}, "2026-03"),
        ("2026-03", {"every": "year"}, "2026"),
        (20260331, {}, "2026-03"),
        (202611, {}, "2026-11"),
        ("31MAR2026", {}, "2026-03"),
        ("March 31, 2026", {}, "2026-03"),
        ("2026-W07", {"every": "week"}, "2026-W07"),
        ("2026Q2", {"every": "quarter"}, "2026-Q2"),
        ("03/04/2026", {"format": "%d/%m/%Y"}, "2026-04"),
        (202601, {"every": "week", "format": "%G%V"}, "2026-W01"),
        ("2026-53", {"every": "week", "format": "%Y-%V"}, "2026-W53"),
        ("7/2026", {"every": "week", "format": "%V/%G"}, "2026-W07"),
        ("2026-W07-3", {"every": "week", "format": "%G-W%V-%u"}, "2026-W07"),
        ("1.2026", {"format": "%m.%Y"}, "2026-01"),
        (1.2026, {"format": "%m.%Y"}, "2026-01"),
        ("1.2026", {}, "2026-01"),
        (10.2020, {"format": "%m.%Y"}, "2020-10"),
        ("3.203", {}, "2030-03"),
        ("202611.0", {}, "2026-11"),
        ("20260331.0", {}, "2026-03"),
        ("202552.0", {"every": "week", "format": "%G%V"}, "2025-W52"),
        ("Mar-26", {"format": "%b-%y"}, "2026-03"),
        ("FY2026", {"every": "year", "format": "FY%Y"}, "2026"),
        ("2026-3", {"every": "quarter", "format": "%Y-%q"}, "2026-Q3"),
        (202604, {"every": "quarter", "format": "%Y%q"}, "2026-Q4"),
        ("Q2 26", {"every": "quarter", "format": "Q%q %y"}, "2026-Q2"),
        (202604, {"every": "quarter", "format": "%Y%m"}, "2026-Q2"),
        ("2026-04", {"every": "quarter"}, "2026-Q2"),
        ("3/4/26", {"format": "%m/%d/%y"}, "2026-03"),
        ("03/04/2026 10:30", {"format": "%d/%m/%Y"}, "2026-04"),
    ],
)
def test_periods(tmp_path, value, period, name):
    rows = read(tmp_path, with_column([value]), period={"column": "g", "every": "month"} | period)
    assert slices(rows, "g") == ([name], [name])


def test_a_time_falls_in_the_period_of_its_own_zone(tmp_path):
    moment = pl.Series([datetime(2026, 4, 1, 0, 30)]).dt.replace_time_zone("Europe/Paris")
    assert read(tmp_path, with_column(moment), period={"column": "g", "every": "month"}).sample.slices["g"] == [
        "2026-04"
    ]


@pytest.mark.parametrize(
    ("value", "period", "words"),
    [
        ("03/04/2026", {}, "data.period.format"),
        ("2026-02-30", {}, "not a date"),
        (46112, {}, "Excel's serial number"),
        (46112.5, {"format": "%d/%m/%Y"}, "Excel's serial number"),
        ("2026-1", {"every": "quarter"}, "format to '%Y-%q'"),
        (202604, {"every": "quarter"}, "format to '%Y%q'"),
        ("202604.0", {"every": "quarter"}, "format to '%Y%q'"),
        ("3/2026", {"every": "quarter"}, "format to '%q/%Y'"),
        ("2026-5", {"every": "quarter", "format": "%Y-%q"}, "not a date of the format"),
        ("202553", {"every": "week", "format": "%G%V"}, "not a date of the format"),
        (202601, {"every": "week"}, "'%G%V'"),
        ("2026-03", {"every": "week"}, "names a month"),
        ("03/2026", {"every": "week", "format": "%m/%Y"}, "names a month"),
        ("2026", {"format": "%Y"}, "names a year"),
        ("03/04/26", {"format": "%d/%m/%Y"}, "not a date of the format"),
        ("2026-03-01", {"reference": "2026-04"}, "data.period.reference"),
    ],
)
def test_doubtful_periods_are_refused(tmp_path, value, period, words):
    assert words in refusal(tmp_path, with_column([value]), period={"column": "g", "every": "month"} | period)


def test_numbered_periods_are_months_if_any_file_has_a_number_above_4(tmp_path):
    files = {f"{period}.csv": f"y,s,g\n1,1,{period}\n0,0,{period}\n" for period in (202504, 202601, 202605)}
    period = {"column": "g", "every": "quarter"}
    assert read(tmp_path, files, path="*.csv", period=period).sample.slices["g"] == ["2025-Q2", "2026-Q1", "2026-Q2"]
    period["every"] = "month"
    assert "may be quarters" in refusal(tmp_path, files, path=["202504.csv", "202601.csv"], period=period)


@pytest.mark.parametrize("zeros", ["", ".0"])
def test_an_outcome_window_does_not_take_quarters_for_months(tmp_path, zeros):
    content, window = f"y,s,q\n1,0.9,202003{zeros}\n0,0.1,202103{zeros}\n", {"length": "3 months", "from": "q"}
    assert "outcome_window.format to '%Y%q'" in refusal(tmp_path, content, outcome_window=window)
    assert read(tmp_path, content, outcome_window=window | {"format": "%Y%q"}).data.rows_used == 2


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_whole_number_is_one_code_however_it_is_written(tmp_path, separator, mark):
    codes = ["1", "1.0", "1.00", "-2.0", "1.10", "1.1", "01", "10"]
    content = "y;s;g\n0;0.5;1\n" + "".join(f"1;0.5;{code}\n" for code in codes)
    content = content.replace(".", mark).replace(";", separator)
    models = [{"name": "m", "score": "s", "probability": True, "grade": "g"}]
    rows = read(tmp_path, content, segments="g", models=models, cluster="g", min_group=0)
    names = {name.replace(".", mark) for name in ["1", "-2", "1.10", "1.1", "01", "10"]}
    assert [set(found) for found in rows.sample.slices.values()] == [names, names]
    assert read(tmp_path, content, where="g in ('1', '-2')", min_group=0).data.events == 4
    assert "line 4: the id '1'" in refusal(tmp_path, content.replace(f"{separator}1\n", f"{separator}0\n", 1), id="g")


@pytest.mark.parametrize("zeros", [["0", "-0.0", "0.0", "-0"], [0.0, -0.0]])
def test_a_zero_that_was_rounded_from_below_is_the_same_code(tmp_path, zeros):
    assert slices(read(tmp_path, with_column(zeros), segments="g", min_group=0), "g") == (["0"] * len(zeros), ["0"])


def test_the_config_may_spell_a_code_as_the_file_does(tmp_path):
    content = "y,s,g,h\n" + "1,0.4,1.0,a\n0,0.4,1.0,a\n1,0.4,2.0,a\n0,0.2,2.0,a\n" * 10
    segments = [{"column": "g", "reference": "2.0"}, {"cross": ["g", "h"], "reference": "2.0 × a"}]
    policy = {
        "name": "p",
        "model": "m",
        "by": "g",
        "thresholds": {"flag": 0.5},
        "group_thresholds": {"2.0": {"flag": 0.3}},
    }
    decision = evaluate(job(tmp_path, content, segments=segments, config={"policies": [policy]})).decision
    assert (decision.rules[0].tp, decision.rules[0].fp) == (10, 0)


def test_a_missing_date_is_a_missing_value(tmp_path):
    settings = {"period": {"column": "g", "every": "month"}}
    assert "row 3" in refusal(tmp_path, with_column(["2026-03-01", None, "NA"]), **settings)
    rows = read(tmp_path, with_column(["2026-03-01", None, "NA"]), missing="exclude", **settings)
    assert excluded(rows) == {"missing date": 2}


@pytest.mark.parametrize("absent", ["NA", "<NA>", "\\N", "NaT"])
def test_every_spelling_of_a_missing_value_is_a_missing_date(tmp_path, absent):
    content = f"y,s,d\n1,0.9,2026-01-05\n0,0.1,2026-01-06\n0,0.5,{absent}\n"
    rows = read(tmp_path, content, period={"column": "d", "every": "month"}, missing="exclude")
    assert (rows.data.rows_used, [each.reason for each in rows.data.excluded]) == (2, ["missing date"])
