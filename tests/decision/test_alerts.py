"""Alerts in time, against a plain loop over each case's rows."""

from datetime import datetime, timedelta
from statistics import median

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from rankcut.errors import InputError
from rankcut.tally.alerts import after_snooze
from tests.benchmarks import alerts as simulated
from tests.benchmarks.alerts import TIMING, alerts_of, stays
from tests.support import assert_same_numbers, one, results_of

ROWS, DATA = stays(np.random.default_rng(1), 150)
RULE = [{"name": "m", "score": "s", "threshold": 1.5}]
START = datetime(2026, 3, 1)


def by_loop(rows, is_flagged, snooze=6, useful=(1, 12)):
    alerts, hours, leads = 0, 0, []
    for case in rows.sort("hour").partition_by("stay"):
        onset = case["onset"][0] if case["y"][0] else np.inf
        seen, raised = [row for row in case.to_dicts() if row["hour"] <= onset], []
        for row in seen:
            if is_flagged(row) and (not raised or row["hour"] - raised[-1] >= snooze):
                raised.append(row["hour"])
        alerts, hours = alerts + len(raised), hours + (seen[-1]["hour"] - seen[0]["hour"] if seen else 0)
        leads += [onset - hour for hour in raised if useful[0] <= onset - hour <= useful[1]][:1]
    return pytest.approx((alerts, 2400 * alerts / hours, len(leads), median(leads)))


def figures(found):
    return found.alerts, found.per_100_case_days, found.events_in_time, found.median_lead_hours


def tiny(*rows, models=RULE, data=None, **timing):
    frame = pl.DataFrame(list(rows), schema=["stay", "hour", "onset", "y", "s"], orient="row")
    timing = {key: value for key, value in (TIMING | timing).items() if value is not None}
    data = {"one_case_per": "stay", "timing": timing, **(data or {})}
    return results_of(frame, data=data, models=models, privacy={"min_group": 0})


def test_every_kind_of_rule_is_followed_at_its_own_threshold():
    rows = ROWS.with_columns(low=-pl.col("s"), paged=(pl.col("s") > 1).cast(int)).sample(
        fraction=1, shuffle=True, seed=1
    )
    models = [
        {"name": "m", "score": "s", "threshold": [1.5, "youden"]},
        {"name": "low", "score": "low", "direction": "lower", "threshold": -2},
        {"name": "pager", "flag": "paged"},
    ]
    decision = results_of(rows, data=DATA, models=models, block_rows=20).decision
    thresholds = [1.5, decision.rules[1].threshold, 2, 1]
    for found, threshold in zip(decision.alerts, thresholds, strict=True):
        assert figures(found) == by_loop(ROWS, lambda row, t=threshold: row["s"] >= t)
    assert [found.is_chosen for found in decision.alerts] == [False, True, False, False]


def test_a_policy_alerts_from_its_mildest_threshold_in_each_group():
    rows = ROWS.with_columns(side=pl.col("stay") % 2)
    policy = {"name": "p", "model": "m", "thresholds": {"page": 1, "treat": 3}}
    policy |= {"by": "side", "group_thresholds": {"1": {"page": 2, "treat": 3}}}
    (found,) = results_of(rows, data=DATA, actions=["wait", "page", "treat"], policies=[policy]).decision.alerts
    assert figures(found) == by_loop(rows, lambda row: row["s"] >= 1 + row["side"])


def test_by_default_every_flagged_row_alerts_and_helps_up_to_the_onset():
    found = alerts_of(ROWS, DATA | {"timing": {key: TIMING[key] for key in ("at", "onset", "unit")}})
    assert figures(found) == by_loop(ROWS, lambda row: row["s"] >= 1.5, 0, (0, 1000))


@pytest.mark.parametrize("snooze", [1, 3, 50])
def test_the_snooze_follows_long_chains_and_equal_times(snooze):
    rng = np.random.default_rng(snooze)
    cases, at = np.sort(rng.integers(0, 4, 3000)), rng.integers(-400, 400, 3000)
    at, expected, last = at[np.lexsort((at, cases))], [], {}
    for case, time in zip(cases, at, strict=True):
        expected.append(time - last.get(case, -np.inf) >= snooze)
        last |= {case: time} if expected[-1] else {}
    assert after_snooze(cases, at, snooze).tolist() == expected


def test_a_case_takes_its_riskiest_score_up_to_the_last_useful_time():
    in_time = pl.col("s").filter((pl.col("y") == 0) | (pl.col("hour") <= pl.col("onset") - 1))
    cases = ROWS.group_by("stay").agg(pl.col("y").max(), s=in_time.max())
    assert cases["s"].null_count() > 0
    results = results_of(ROWS, data=DATA, models=RULE)
    assert results.ranking.models[0].auc == pytest.approx(roc_auc_score(cases["y"], cases["s"].fill_null(-99)))
    assert (results.data.events, results.decision.rules[0].tp) == (
        cases["y"].sum(),
        len(cases.filter(pl.col("s") >= 1.5, y=1)),
    )


@pytest.mark.parametrize(
    ("model", "late", "other"),
    [
        ({"score": "s", "threshold": 0, "probability": True}, 0.9, 0.0),
        ({"score": "s", "threshold": 0.2}, 0.9, 0.5),
        ({"score": "s", "threshold": 7, "direction": "lower"}, 1.0, 5.0),
        ({"flag": "s"}, 1, 1),
    ],
)
def test_an_event_with_no_row_in_time_stays_and_is_missed(model, late, other):
    results = tiny(("a", 5, 3, 1, late), ("b", 0, None, 0, other), models=[{"name": "m", **model}])
    rule = results.decision.rules[0]
    assert (rule.tp, rule.fn, rule.fp, results.decision.alerts[0].alerts) == (0, 1, 1, 1)
    assert [model.auc for model in results.ranking.models] == [0] * ("score" in model)


def test_a_lower_threshold_can_lose_a_catch_to_the_snooze():
    rows = ("a", 0, 15, 1, 1.0), ("a", 5, 15, 1, 2.0), ("b", 0, None, 0, 0.0)
    found = tiny(*rows, snooze="8 hours", models=[{"name": "m", "score": "s", "threshold": [1.5, 0.5]}])
    assert [each.events_in_time for each in found.decision.alerts] == [1, 0]


def test_the_ends_of_the_window_are_met_exactly_in_any_unit():
    rows = ("a", 0.2, 0.7, 1, 2.0), ("b", 0.1, 0.6, 1, 2.0), ("c", 0.1, 0.6001, 1, 2.0), ("d", 0.0, None, 0, 0.0)
    (found,) = tiny(*rows, unit="days", useful={"between": ["12 hours", "12 hours"]}).decision.alerts
    assert (found.events_in_time, found.median_lead_hours, found.per_100_case_days) == (2, 12, None)


@pytest.mark.parametrize(
    ("spell", "more"),
    [
        (lambda time: time, {}),
        (lambda time: time.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Berlin"), {}),
        (lambda time: time.dt.strftime("%Y-%m-%dT%H:%M:%S"), {}),
        (lambda time: time.dt.strftime("%Y-%m-%dT%H:%M:%SZ"), {}),
        (
            lambda time: time.dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Kolkata").dt.strftime("%F %T%:z"),
            {},
        ),
        (lambda time: time.dt.strftime("%d/%m/%Y %H:%M:%S"), {"format": "%d/%m/%Y %H:%M:%S"}),
        (lambda time: time.dt.epoch("s").cast(pl.String), {"unit": "seconds"}),
    ],
)
def test_times_give_what_numbers_do(spell, more):
    seconds = [(pl.col(name).fill_nan(None) * 3600).round().cast(int) for name in ("hour", "onset")]
    hour, onset = (spell(START + pl.duration(seconds=each)) for each in seconds)
    timing = {key: value for key, value in DATA["timing"].items() if key != "unit"} | more
    found = alerts_of(ROWS.with_columns(hour=hour, onset=onset), DATA | {"timing": timing})
    assert figures(found) == by_loop(ROWS, lambda row: row["s"] >= 1.5)


def test_frequency_weights_are_repeated_cases_and_copies_in_a_cluster_add_no_precision():
    copies = pl.concat(ROWS.with_columns(stay=pl.col("stay") * 3 + copy, ward="stay") for copy in range(3))
    weighted = alerts_of(ROWS.with_columns(n=3), DATA | {"weight": {"column": "n", "kind": "frequency"}})
    assert_same_numbers(weighted, alerts_of(copies, DATA), skip=["assumptions"])
    clustered, plain = alerts_of(copies, DATA | {"cluster": "ward"}), alerts_of(ROWS, DATA)
    assert clustered.per_100_case_days_interval == pytest.approx(plain.per_100_case_days_interval)
    assert clustered.share_in_time_interval == pytest.approx(plain.share_in_time_interval, rel=0.02)
    assert 1 <= np.ptp(clustered.median_lead_hours_interval) / np.ptp(plain.median_lead_hours_interval) < 1.5


def test_the_lead_of_a_few_people_is_withheld():
    found = alerts_of(ROWS.filter(pl.col("stay") < 30), DATA)
    assert 0 < found.events_in_time < 10
    assert (found.median_lead_hours, found.undefined["median_lead_hours"]) == (None, "Withheld for privacy.")


def test_the_first_page_gives_the_figures_of_the_rule_in_use():
    results = tiny(("a", 0, 3, 1, 2.0), ("b", 0, 9, 1, 0.0), ("c", 0, None, 0, 0.0), ("c", 48, None, 0, 0.0))
    assert [alert.text for alert in results.alerts(leading=False)] == [
        "“m” alerts in time for 50.0% of events, a median 3 hours ahead. It raises 50 alerts per 100 case-days."
    ]


def test_a_case_whose_outcome_is_not_known_needs_no_onset_and_raises_no_alert():
    rows = ("a", 0, 3, 1, 2.0), ("b", 0, None, 0, 0.0), ("c", 0, None, 1, 2.0)
    assert tiny(*rows, data={"outcome_known_if": "stay <> 'c'"}).decision.alerts[0].alerts == 1


def test_an_onset_ends_the_scores_of_such_a_case_too():
    rows = ("a", 0, 3, 1, 2.0), ("b", 0, None, 0, 0.0), ("c", 0, 3, 1, 0.0), ("c", 4, 3, 1, 2.0)
    assert tiny(*rows, data={"outcome_known_if": "stay <> 'c'"}).stability.flags[0].flagged == 1


def test_a_row_with_no_time_can_be_left_out_and_its_label_still_counts():
    rows = ("a", None, 3, 1, 2.0), ("a", 0, None, 0, 0.5), ("b", 0, None, 0, 0.0), ("c", None, None, 0, 9.0)
    results = tiny(*rows, data={"missing": "exclude"})
    assert (results.data.events, results.data.non_events, results.decision.rules[0].tp) == (1, 1, 0)


@pytest.mark.parametrize(
    ("rows", "timing", "message"),
    [
        ([("a", 0, 3, 1, 2.0)], {"unit": None}, "row 1: column 'hour' is 0, a number with no unit"),
        ([("a", 0, 3, 1, 2.0)], {"snooze": 8}, "snooze is '8', but must be a length of time"),
        ([("a", 0, 3, 1, 2.0)], {"useful": {"between": ["6 hours", "1 hour"]}}, "has the longer lead first"),
        ([("a", 0, 3, 1, 2.0), ("a", 1, 4, 1, 2.0)], {}, "row 2: column 'onset' is 4, but it differs at .* row 1"),
        ([("a", 0, None, 1, 2.0)], {}, "row 1: column 'onset' is empty, but this stay is an event"),
        ([("a", 0, 3, 1, 2.0), ("a", None, 3, 1, 2.0)], {}, "row 2: column 'hour' is empty, so the row has no time"),
        ([("a", 10**12, 3, 1, 2.0)], {}, "over 3,000 years"),
        ([("a", START, 3, 1, 2.0)], {}, "column 'onset' is 3, one of some numbers, but column 'hour' has times"),
        ([("a", "2026-03-01 10:00", "2026-03-01 12:00Z", 1, 2.0)], {}, "times with a time zone, but column 'hour'"),
        ([("a", "01/03/2026 10:00", START + timedelta(1), 1, 2.0)], {"unit": None}, "set data.timing.format"),
        ([("a", "10:00", "11:00", 1, 2.0)], {"unit": None, "format": "%H:%M"}, "data.timing.format"),
    ],
)
def test_refusals(rows, timing, message):
    with pytest.raises(InputError, match=message):
        tiny(*rows, ("z", rows[0][1], None, 0, 0.0), **timing)


def test_timing_needs_cases():
    with pytest.raises(InputError, match=r"timing needs data\.one_case_per"):
        results_of(ROWS, data={"timing": TIMING})


def test_a_cases_highest_probability_is_not_calibrated():
    rows = ROWS.with_columns(p=1 / (1 + (-pl.col("s")).exp()), grade=pl.col("s").round())
    settings = {
        "data": {"one_case_per": "stay"},
        "models": [{"name": "m", "score": "p", "probability": True, "grade": "grade"}],
    }
    results = results_of(rows, **settings)
    assert (results.calibration.models, results.calibration.grades, results.decision.net_benefit) == ([], [], [])
    assert "is not that case's probability" in one(results.notices, code="combined_probabilities").message
    with pytest.raises(InputError, match="is not the case's probability"):
        results_of(rows, limits=[{"metric": "brier", "red": 0.2}], **settings)


@pytest.mark.parametrize(
    ("where", "code", "is_warning", "count"),
    [
        ("y = 0 or hour <= onset - 6", "where_removes_events", True, pl.col("onset") < 6),
        ("y = 0 or onset >= 6", "where_removes_events", True, pl.col("onset") < 6),
        ("stay >= 50", "where_removes_events", False, pl.col("stay") < 50),
        ("hour < 30", "where_removes_labels", True, pl.col("onset") > 29),
    ],
)
def test_a_filter_that_loses_events_is_reported(where, code, is_warning, count):
    rows = ROWS.fill_nan(None)
    if code == "where_removes_labels":
        rows = rows.with_columns(y=(pl.col("hour") >= pl.col("onset")).fill_null(False).cast(int))
    (notice,) = (
        n for n in results_of(rows, data={"one_case_per": "stay", "where": where}).notices if "where" in n.code
    )
    assert (notice.code, notice.warning) == (code, is_warning)
    assert f" {rows.filter(count, y=1)['stay'].n_unique()} events" in notice.message


def test_a_filter_that_keeps_every_event_is_not():
    assert not [
        n for n in results_of(ROWS, data={"one_case_per": "stay", "where": "hour < 30"}).notices if "where" in n.code
    ]


@pytest.mark.slow
def test_the_intervals_hold_their_level():
    truth = simulated.population()
    for settings in simulated.SETTINGS.values():
        assert min(simulated.coverage(60, truth, **settings)) >= 0.88
