"""Rows with no outcome, as intake sorts, counts and streams them."""

from datetime import date
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from dateutil.relativedelta import relativedelta

from rankcut.errors import InputError
from rankcut.intake import local
from rankcut.intake.batch import SourceColumn
from rankcut.intake.values.maturity import MaturityRule
from tests.intake.reading import excluded, read, refusal

TODAY = date.today()
MONTHLY = {"column": "d", "every": "month"}
OLD = "y,s,d\n1,0.9,2001-01-10\n0,0.1,2001-01-20\n"
RULE = [{"name": "m", "score": "s", "threshold": 0.5}]


def scores_of(rows, kind):
    return rows.sample.fold(lambda block: block.scores["m"].tolist(), list.__add__, [kind])


def immature(values, length, as_of, format=None):
    column = SourceColumn("d", pl.Series(values), lambda row: f"row {row}")
    return MaturityRule("d", format, length, as_of).is_immature(column).to_list()


def test_an_empty_label_is_refused_by_default_with_both_ways_out(tmp_path):
    message = refusal(tmp_path, OLD + ",0.5,2001-02-01\n")
    assert "line 4" in message and "`unlabelled: keep`" in message and "`missing: exclude`" in message


def test_kept_rows_are_counted_apart_and_bring_their_periods(tmp_path):
    rows = read(tmp_path, OLD + ",0.5,2001-02-01\nNA,0.6,2001-01-01\n", unlabelled="keep", period=MONTHLY)
    (kept,) = rows.data.unlabelled
    assert (rows.data.rows_used, excluded(rows)) == (2, {})
    assert (kept.reason, kept.rows, kept.periods) == ("no_outcome", 2, ["2001-01", "2001-02"])
    assert (scores_of(rows, "no_outcome"), scores_of(rows, False)) == ([0.5, 0.6], [0.1])
    assert rows.sample.unlabelled_slices == {("d", "2001-02")}


def test_an_immature_label_is_never_looked_at_but_a_mature_one_still_follows_missing(tmp_path):
    young = "".join(f"{label},0.5,{TODAY}\n" for label in ("pending", "1", "0", ""))
    settings = {"outcome_window": "12 months", "period": MONTHLY}
    rows = read(tmp_path, OLD + young, **settings)
    assert (rows.data.events, [(each.reason, each.rows) for each in rows.data.unlabelled]) == (1, [("immature", 4)])
    assert "the label is missing" in refusal(tmp_path, OLD + ",0.5,2001-02-01\n", **settings)
    assert "the date is missing" in refusal(tmp_path, OLD + "1,0.5,\n", outcome_window={"length": "1 day", "from": "d"})


def test_excluded_rows_are_kept_only_to_be_flagged(tmp_path):
    text = OLD + ",0.7,2001-05-01\n,0.8,\n,,2001-01-01\n1,,2001-01-01\n"
    rows = read(tmp_path, text, models=RULE, missing="exclude", period=MONTHLY)
    assert excluded(rows) == {"missing label": 3, "missing score of m": 1}
    assert (scores_of(rows, "excluded"), rows.data.unlabelled) == ([0.7, 0.8], [])
    assert (rows.sample.slices, rows.sample.score_ranges) == ({"d": ["2001-01"]}, {"m": (0.1, 0.9)})


@pytest.mark.parametrize(
    ("length", "step"),
    [
        ("45 days", relativedelta(days=45)),
        ("2 weeks", relativedelta(weeks=2)),
        ("1 month", relativedelta(months=1)),
        ("1 quarter", relativedelta(months=3)),
        ("1 year", relativedelta(years=1)),
    ],
)
@pytest.mark.parametrize("as_of", [date(2025, 2, 28), date(2024, 2, 29), date(2024, 4, 30)])
def test_a_window_ends_where_the_calendar_says(length, step, as_of):
    days = pl.date_range(date(2023, 1, 1), date(2025, 6, 1), eager=True).to_list()
    expected = [day + step > as_of for day in days]
    assert immature(days, length, as_of) == immature(list(map(str, days)), length, as_of) == expected


@pytest.mark.parametrize(
    ("value", "format", "last_day"),
    [
        ("2025-06", None, date(2025, 6, 30)),
        (202506, None, date(2025, 6, 30)),
        ("06/2025", "%m/%Y", date(2025, 6, 30)),
        ("2025-Q1", None, date(2025, 3, 31)),
        (202503, "%Y%q", date(2025, 9, 30)),
        (202502, "%G%V", date(2025, 1, 12)),
        ("2025-W02", None, date(2025, 1, 12)),
        ("2025", None, date(2025, 12, 31)),
        ("03/06/2025 14:00", "%d/%m/%Y", date(2025, 6, 3)),
    ],
)
def test_a_month_without_a_day_stands_for_its_last_day(value, format, last_day):
    found = [immature([value, None], "1 day", last_day + relativedelta(days=days), format) for days in (0, 1)]
    assert found == [[True, None], [False, None]]


def test_a_date_that_cannot_be_read_names_the_windows_own_setting():
    with pytest.raises(InputError, match=r"row 0.*data\.outcome_window\.format"):
        immature(["03/06/2025"], "1 day", TODAY)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"outcome_window": "12 months"}, "has no date to count from"),
        ({"outcome_window": {"length": "a while", "from": "d"}}, "such as '90 days' or '12 months'"),
        ({"outcome_window": {"length": "1 year", "from": "opened"}}, "names the column 'opened'"),
        ({"outcome_window": {"length": "900 years", "from": "d"}}, "no row has an outcome. Too recent for an outcome"),
        ({"label": None}, "data.event needs outcomes"),
        ({"label": None, "event": None}, "there is nothing to report"),
        ({"label": None, "event": None, "models": [RULE[0] | {"threshold": "youden"}]}, "threshold needs outcomes"),
        ({"label": None, "event": None, "models": RULE, "segments": "d"}, "segments needs outcomes"),
    ],
)
def test_refusals(tmp_path, settings, words):
    assert words in refusal(tmp_path, OLD, **settings)


def test_rows_with_no_label_are_read_again_from_parquet_and_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "KEPT_BYTES", 0)
    frame = pl.DataFrame({"s": np.linspace(0, 1, 50)})
    rows = read(tmp_path, {"scores.parquet": frame}, models=RULE, label=None, event=None)
    with patch.object(local, "check_batch", wraps=local.check_batch) as reads:
        assert scores_of(rows, "no_outcome") == frame["s"].to_list()
    assert reads.call_count == 1
