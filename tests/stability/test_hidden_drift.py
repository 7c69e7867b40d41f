"""Drift that PSI alone would miss, and changes of spelling or of dates that are no drift."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from rankcut.errors import InputError
from tests.stability.oracles import MONTHLY, NO_LABEL, psi_by_definition
from tests.support import one, results_of


def months(*values, column="x", watched="x", data=None, **config):
    """A month for each list of values. Unless they are the scores, they are an input."""
    rows = {column: pl.Series([value for month in values for value in month], strict=False)}
    rows["d"] = [f"2026-{number:02}" for number, month in enumerate(values, 1) for _ in month]
    rows.setdefault("s", [0.5] * len(rows["d"]))
    data = {"period": MONTHLY, "inputs": [watched] if column == "x" else None, **NO_LABEL, **(data or {})}
    return results_of(rows, data=data, **config)


def line(results, subject="m"):
    return one(results.summary.fitness, subject=subject, topic="stability")


def codes(results):
    return [notice.code for notice in results.notices]


@pytest.mark.parametrize("digits", [12, 15])
@pytest.mark.parametrize("distinct", [3, 10, 40])
def test_saving_scores_with_fewer_digits_moves_nothing(digits, distinct):
    rng = np.random.default_rng(distinct)
    scores = np.repeat(rng.normal(size=distinct) * 10.0 ** rng.integers(-8, 8, distinct), 40).tolist()
    saved = [float(f"{score:.{digits}g}") for score in scores]
    for first, second in ((scores, saved), (saved, scores), (scores + saved, scores)):
        stability = months(first, second, column="s").stability
        assert (stability.psi[-1].value, stability.drifted) == (pytest.approx(0, abs=1e-12), [])


def test_values_that_differ_in_the_twelfth_digit_stay_apart():
    first, second = [1.00000000001] * 50 + [1.00000000002] * 50, [1.00000000001] * 80 + [1.00000000002] * 20
    assert months(first, second, column="s").stability.psi[-1].value == pytest.approx(psi_by_definition(first, second))


@pytest.mark.parametrize(("stray", "reference"), [(49, "2026-02"), (50, "2026-01")])
def test_the_default_reference_has_a_tenth_of_the_median_periods_cases(stray, reference):
    scores = np.linspace(0, 1, 500).tolist()
    assert months(scores[:stray], scores, scores, scores, column="s").stability.reference == reference


def test_a_tiny_reference_settles_no_limit_and_finds_no_drift():
    rng, named = np.random.default_rng(0), {"period": MONTHLY | {"reference": "2026-01"}}
    limits = [{"metric": "psi", "red": 0.25}]
    results = months(rng.random(8), rng.random(2000), column="s", data=named, limits=limits)
    assert results.limits[0].value > 5
    assert (results.limits[0].status, results.stability.drifted, line(results).status) == (
        "not_assessed",
        [],
        "cannot_tell",
    )


DAYS = [date(2025, 1, 1) + timedelta(days) for days in range(200)]


@pytest.mark.parametrize(
    ("spell", "watched"),
    [
        (lambda day: day, "x"),
        (lambda day: datetime(day.year, day.month, day.day, 13, 5), "x"),
        (lambda day: f"{day}", "x"),
        (lambda day: f"{day}T13:05:00Z", "x"),
        (lambda day: f"{day:%d%b%Y}".upper(), "x"),
        (lambda day: f"{day:%d/%m/%Y}", {"column": "x", "format": "%d/%m/%Y"}),
    ],
)
def test_dates_are_binned_as_numbers_and_named_as_dates(spell, watched):
    first, second = DAYS[::2], DAYS[41::2]
    stability = months([*map(spell, first), None], [*map(spell, second), None], watched=watched).stability
    expected = psi_by_definition(*([*(day.toordinal() for day in days), None] for days in (first, second)))
    assert stability.input_psi[-1].value == pytest.approx(expected)
    assert (stability.input_shares[0].kind, stability.input_shares[0].bins[0].name) == ("dates", "(−∞, 2025-01-19]")


@pytest.mark.parametrize(
    ("watched", "words"),
    [
        ("x", "day-first or month-first.*format: '%d/%m/%Y'"),
        ({"column": "x", "format": "%m/%d/%Y"}, "'13/01/2025', which is not a date of the format"),
        ({"column": "x", "format": "%Q"}, "format '%Q'"),
        ({"column": "x", "format": "%d/%m/%Y", "kind": "text"}, "Remove one of the two"),
    ],
)
def test_dates_that_cannot_be_read_are_refused(watched, words):
    with pytest.raises(InputError, match=words):
        months(["01/01/2025"], ["13/01/2025"], watched=watched)


def test_a_new_code_in_the_lowest_bin_is_drift():
    values = np.tile(np.arange(1, 41), 50)
    results = months(values, np.where(values <= 4, -999, values))
    (drift,) = results.stability.drifted
    assert (drift.value, drift.tail.side, drift.tail.reference_share, drift.tail.share) == (0, "low", 0, 0.1)
    assert line(results).status == "concern"
    assert line(results).text.endswith("Very low values went from 0.0% to 10.0% of cases in 2026-02.")
    withheld = months(values, np.where(values <= 4, -999, values), privacy={"min_cell": 5})
    assert withheld.stability.drifted[0].tail.share is None
    assert "withheld" in one(withheld.notices, code="inputs_drifted").message


@pytest.mark.parametrize(("zeros", "times"), [(0.92, 100), (0.92, 0.01), (0.993, 100)])
def test_a_change_behind_a_mass_of_zeros_is_drift(zeros, times):
    rng = np.random.default_rng(1)
    first, second = (rng.lognormal(size=20_000) * (rng.random(20_000) > zeros) for _ in range(2))
    (drift,) = months(first, second * times, block_rows=7000).stability.drifted
    assert drift.value < 0.01
    edges = np.quantile(first, [0.95, 0.99, 0.999], method="inverted_cdf")
    assert (drift.tail.reference_share, drift.tail.share) in [
        ((first > e).mean(), (second * times > e).mean()) for e in edges
    ]


@pytest.mark.slow
def test_steady_tails_are_not_drift():
    """Short references, whose far quantiles are their extremes, against long periods."""
    rng = np.random.default_rng(2)
    runs = [months(rng.lognormal(size=size), rng.lognormal(size=9 * size)) for size in [40, 100, 400] * 70]
    assert sum(bool(results.stability.drifted) for results in runs) <= 2


def test_na_is_a_value_of_a_text_input():
    first, second = ["NA", "EU"] * 200, ["", "EU"] * 200
    assert months(first, second).stability.drifted == []
    assert "inputs_drifted" in codes(months(first, second, watched={"column": "x", "kind": "text"}))


@pytest.mark.parametrize("empty", [None, "NA", float("nan")])
def test_an_input_that_is_always_empty_gets_a_notice(empty):
    assert "input_always_empty" in codes(months([empty] * 20, [empty] * 20))
    assert "input_always_empty" not in codes(months([empty] * 20, [empty] * 19 + [1.0]))


@pytest.mark.parametrize(
    ("threshold", "highest", "warned"),
    [("5%", 30, True), ({"fixed": "5%"}, 30, True), (0.05, 30, False), ("5%", 0.3, False), ("90%", 2.5, False)],
)
def test_a_threshold_in_percent_warns_of_scores_that_are_plain_percentages(threshold, highest, warned):
    models = [{"name": "m", "score": "s", "threshold": threshold}]
    assert ("threshold_in_percent" in codes(months(np.linspace(0, highest, 50), column="s", models=models))) == warned


def test_a_policys_threshold_in_percent_warns_too():
    policies = [{"name": "p", "model": "m", "thresholds": {"flag": "5%"}}]
    assert "threshold_in_percent" in codes(months(np.linspace(0, 30, 50), column="s", policies=policies))


@pytest.mark.parametrize(
    ("size", "shifts", "status"),
    [
        (5000, [0], "no_finding"),
        (50, [0], "cannot_tell"),
        (5000, [0.2], "watch"),
        (5000, [0.8], "concern"),
        (5000, [0.8, 0], "watch"),
    ],
)
def test_the_line_follows_the_size_and_clearness_of_the_shift(size, shifts, status):
    rng = np.random.default_rng(3)
    assert line(months(*(rng.normal(shift, size=size) for shift in [0, *shifts]), column="s")).status == status


def test_a_month_that_has_only_begun_does_not_end_the_drift():
    rng = np.random.default_rng(3)
    assert line(months(rng.normal(size=3000), rng.normal(1, size=3000), [1.0] * 3, column="s")).status == "concern"


def test_one_models_drift_does_not_mark_another():
    rng, later = np.random.default_rng(4), np.arange(6000) >= 3000
    rows = {"s": rng.normal(size=6000), "t": rng.normal(later), "d": np.where(later, "2026-02", "2026-01")}
    models = [{"name": "a", "score": "s"}, {"name": "b", "score": "t"}]
    results = results_of(rows, data={"period": MONTHLY, **NO_LABEL}, models=models)
    assert (line(results, "a").status, line(results, "b").status) == ("no_finding", "concern")
