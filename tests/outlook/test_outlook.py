"""The outlook, against hand calculations and scikit-learn, and its intervals by simulation."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import rankcut
from tests.benchmarks import outlook as simulated
from tests.benchmarks.outlook import WINDOW, outlook_of, portfolio
from tests.support import assert_same_numbers, one, results_of

RULE = [{"name": "m", "score": "s", "threshold": 2}]
COUNTED = {"weight": {"column": "n", "kind": "frequency"}}
ASSUMPTION = "scores-keep-their-meaning"


def graded(*rows):
    """Each row is a month, a score, an outcome and a number of cases."""
    return dict(zip(["month", "s", "y", "n"], map(list, zip(*rows, strict=True)), strict=True))


MATURE = [
    ("2026-01", s, y, n) for s, y, n in [(1, 1, 20), (1, 0, 380), (2, 1, 30), (2, 0, 170), (3, 1, 40), (3, 0, 60)]
]
OPEN = [("2026-12", 1, None, 100), ("2026-12", 2, None, 300), ("2026-12", 3, None, 200)]


def test_three_grades_worked_by_hand():
    outlook = results_of(graded(*MATURE, *OPEN), data=WINDOW | COUNTED, models=RULE).outlook
    (period,), (rule,) = outlook.periods, outlook.rules
    risk, earlier, later = np.array([0.05, 0.15, 0.4]), np.array([400, 200, 100]), np.array([100, 300, 200])
    weights = np.r_[later * risk, later * (1 - risk)]
    assert (period.period, period.cases, period.to_come) == ("2026-12", 600, 600)
    assert period.event_rate == pytest.approx(130 / 600)
    assert period.auc == pytest.approx(roc_auc_score([1, 1, 1, 0, 0, 0], [1, 2, 3] * 2, sample_weight=weights))
    assert (rule.flagged, rule.catches) == (500, pytest.approx(125))

    spread = risk * (1 - risk) * earlier / (earlier - 1)
    error = np.sqrt(spread @ (later**2 / earlier + later) + (300 / 200 * 0.85) ** 2) / 600
    half = 1.959964 * error / (2 * np.sqrt(130 / 600 * 470 / 600))
    ends = np.sin(np.arcsin(np.sqrt(130 / 600)) + np.array([-half, half])) ** 2 + np.array([-0.5, 0.5]) / 600
    assert period.event_rate_interval == pytest.approx(ends)


def test_a_period_with_the_earlier_scores_is_expected_to_repeat_their_results():
    rng = np.random.default_rng(1)
    s = rng.normal(size=6000)
    y = (rng.random(6000) < 1 / (1 + np.exp(2 - 2 * s))).astype(int)
    columns = {"y": np.r_[y, 0 * y], "s": np.r_[s, s], "month": np.repeat(["2026-01", "2026-12"], 6000)}
    outlook = outlook_of(columns, WINDOW)
    assert outlook.periods[0].event_rate == pytest.approx(y.mean())
    assert outlook.periods[0].auc == pytest.approx(roc_auc_score(y, s), abs=1e-4)
    assert outlook.rules[0].catches == pytest.approx(y[s >= 1].sum())


def test_known_outcomes_count_as_they_turned_out():
    rows = [*MATURE, ("2026-09-01", 3, 1, 60), ("2026-09-01", 3, 0, 40), ("2026-09-30", 3, None, 100)]
    rows = [(month if len(month) > 7 else f"{month}-01", *rest) for month, *rest in rows]
    data = WINDOW | COUNTED | {"outcome_window": "100 days"}
    outlook = results_of(graded(*rows), data=data, models=RULE).outlook
    assert (outlook.periods[0].cases, outlook.periods[0].to_come) == (200, 100)
    assert outlook.periods[0].event_rate == pytest.approx((60 + 100 * 100 / 200) / 200)
    assert outlook.rules[0].catches == pytest.approx(110)


def test_a_like_share_is_left_out_where_earlier_cases_never_got_an_outcome():
    rows = graded(*MATURE, ("2026-01", 3, None, 100), *OPEN)
    outlook = results_of(rows, data=WINDOW | COUNTED | {"unlabelled": "keep"}, models=RULE).outlook
    assert outlook.allows_for_unknown
    assert outlook.periods[0].event_rate == pytest.approx((5 + 45 + 40) / 500)


def test_without_a_window_only_the_periods_after_the_last_outcome_are_to_come():
    rows = graded(("2025-12", 1, None, 50), *MATURE, *OPEN)
    data = {"period": WINDOW["period"], "unlabelled": "keep"} | COUNTED
    assert [each.period for each in results_of(rows, data=data).outlook.periods] == ["2026-12"]
    assert results_of(graded(("2025-12", 1, None, 50), *MATURE), data=data).outlook is None


def test_a_rule_that_knows_more_than_the_score_is_judged_on_its_own_flags():
    rows = graded(*MATURE, *OPEN) | {"referred": [0, 0, 1, 0, 1, 0, 0, 0, 1]}
    models = [{"name": "m", "score": "s"}, {"name": "desk", "flag": "referred"}]
    (rule,) = results_of(rows, data=WINDOW | COUNTED, models=models).outlook.rules
    assert (rule.rule, rule.flagged, rule.catches) == ("desk", 200, pytest.approx(200))
    assert 180 < rule.catches_interval[0] < rule.catches_interval[1] == 200


@pytest.mark.parametrize("stored", [pl.Float64, pl.Float32])
def test_a_reference_gives_the_scores_their_meaning_when_no_row_has_an_outcome(stored):
    def frame(rows):
        return pl.DataFrame(graded(*rows)).with_columns(pl.col("s") * 0.7 / 3)

    data = {"period": WINDOW["period"], "reference": {"label": "y", "event": 1}} | COUNTED
    today = frame(OPEN).drop("y").with_columns(pl.col("s").cast(stored))
    config = {"data": data, "models": [{**RULE[0], "threshold": 0.4}]}
    found = rankcut.evaluate_frame(today, config, reference=frame(MATURE))
    outlook = found.results.outlook
    assert outlook.reference_sample == "reference"
    assert outlook.periods[0].event_rate == pytest.approx(130 / 600)
    assert outlook.rules[0].catches == pytest.approx(125)
    assert "reference-sample" in outlook.periods[0].assumptions


def test_a_reference_stands_in_for_too_few_outcomes_and_is_back_tested_on_them():
    today = pl.DataFrame(graded(("2026-01", 1, 1, 25), ("2026-01", 1, 0, 25), *OPEN))
    config = {"data": WINDOW | COUNTED | {"label": "y", "event": 1}, "models": RULE}
    found = rankcut.evaluate_frame(today, config, reference=pl.DataFrame(graded(*MATURE)), as_of="2026-12-31")
    outlook = found.results.outlook
    assert outlook.periods[0].event_rate == pytest.approx(130 / 600)
    assert [(test.expected, test.observed, test.holds) for test in outlook.back_tests] == [
        (pytest.approx(0.05), 0.5, False)
    ]


def test_a_policy_of_steps_has_an_outlook_unless_it_must_come_from_the_reference():
    policies = [{"name": "p", "steps": [{"action": "flag", "when": "s >= 2"}]}]
    (rule,) = results_of(graded(*MATURE, *OPEN), data=WINDOW | COUNTED, policies=policies).outlook.rules
    assert (rule.flagged, rule.catches) == (500, pytest.approx(500 * 70 / 300))

    data = COUNTED | {"reference": {"label": "y", "event": 1}}
    config = {"data": data, "models": [{"name": "m", "score": "s"}], "policies": policies}
    found = rankcut.evaluate_frame(pl.DataFrame(graded(*OPEN)), config, reference=pl.DataFrame(graded(*MATURE)))
    assert "cannot be applied to the reference" in found.results.outlook.rules[0].undefined["catches"]


def test_scores_beyond_the_earlier_ones_widen_the_interval_and_then_leave_no_outlook():
    def period(beyond):
        return results_of(graded(*MATURE, *OPEN, ("2026-12", 9, None, beyond)), data=WINDOW | COUNTED).outlook.periods[
            0
        ]

    assert period(100).event_rate == pytest.approx(170 / 700)
    assert period(100).event_rate_interval[1] > 230 / 700
    assert period(200).event_rate is None
    assert "beyond the range" in period(200).undefined["auc"]


def test_too_few_outcomes_give_no_outlook():
    assert results_of(graded(*MATURE[:2], *OPEN), data=WINDOW | COUNTED).outlook is None


@pytest.fixture(scope="module")
def sample():
    columns, data = portfolio(np.random.default_rng(3), earlier=4000, later=1500)
    return columns, data, outlook_of(columns, data)


def test_the_scores_scale_and_direction_and_the_blocks_change_nothing(sample):
    columns, data, outlook = sample
    models = [{"name": "m", "score": "s", "direction": "lower", "threshold": float(np.exp(-1))}]
    turned = results_of(columns | {"s": np.exp(-columns["s"])}, data=data, models=models, block_rows=700).outlook
    assert_same_numbers(turned, outlook)


def test_no_threshold_enters_the_expected_ranking(sample):
    columns, data, outlook = sample
    assert results_of(columns, data=data, models=RULE).outlook.periods == outlook.periods


def test_frequency_weights_are_repeated_rows(sample):
    columns, data, _ = sample
    repeats = np.random.default_rng(4).integers(1, 4, len(columns["y"]))
    repeated = outlook_of({name: values.repeat(repeats) for name, values in columns.items()}, data)
    assert_same_numbers(outlook_of(columns | {"n": repeats}, data | COUNTED), repeated, skip=["assumptions"])


def test_copies_of_a_row_in_one_cluster_add_no_precision(sample):
    columns, data, outlook = sample
    copied = outlook_of({name: values.repeat(4) for name, values in columns.items()}, data | {"cluster": "customer"})
    for found, expected in [
        (copied.periods[0].event_rate_interval, outlook.periods[0].event_rate_interval),
        (copied.periods[0].auc_interval, outlook.periods[0].auc_interval),
        (np.divide(copied.rules[0].catches_interval, 4), outlook.rules[0].catches_interval),
    ]:
        assert np.ptp(found) == pytest.approx(np.ptp(expected), rel=0.1)


@pytest.mark.parametrize(
    ("settings", "verdict", "status"),
    [
        ({"earlier": 30_000}, "checked", "checked"),
        ({"earlier": 1000}, "too_few", "declared"),
        ({"earlier": 8000, "later_slope": 0.45}, "contradicted", "contradicted"),
    ],
)
def test_the_back_test_sets_the_assumptions_status(settings, verdict, status):
    columns, data = portfolio(np.random.default_rng(2), later=500, **settings)
    results = results_of(columns, data=data)
    assumption, test = (
        one(results.assumptions, id=ASSUMPTION),
        one(results.outlook.back_tests, period="2026-04", measure="auc"),
    )
    assert (results.outlook.models[0].verdict, assumption.status) == (verdict, status)
    april = columns["month"] == "2026-04"
    assert test.observed == pytest.approx(roc_auc_score(columns["y"][april], columns["s"][april]), abs=2e-4)
    if verdict == "contradicted":
        assert assumption.evidence.endswith(f"the AUC of 2026-04 at {test.expected:.3f}. It was {test.observed:.3f}.")


def test_a_held_out_period_plays_no_part_in_its_own_forecast():
    rows = graded(*MATURE, ("2026-02", 3, 1, 90), ("2026-02", 3, 0, 10), *OPEN)
    test = one(results_of(rows, data=WINDOW | COUNTED).outlook.back_tests, measure="event_rate")
    assert (test.expected, test.observed, test.holds) == (pytest.approx(0.4), 0.9, False)


def test_a_period_of_a_few_people_has_no_figures():
    outlook = results_of(graded(*MATURE, ("2026-12", 3, None, 4)), data=WINDOW | COUNTED, models=RULE).outlook
    assert (outlook.periods[0].withheld, outlook.periods[0].event_rate, outlook.rules[0].catches) == (True, None, None)


def test_a_few_flagged_people_have_no_expected_catches():
    rows = graded(*MATURE, OPEN[0], ("2026-12", 3, None, 4))
    (rule,) = results_of(rows, data=WINDOW | COUNTED, models=RULE).outlook.rules
    assert (rule.flagged, rule.catches, rule.undefined) == (4, None, {"catches": "Withheld for privacy."})


def test_a_back_test_does_not_tell_withheld_periods_apart():
    rows = [*MATURE, *(("2026-02", s, y, n // 2) for _, s, y, n in MATURE), ("2026-03", 1, 1, 1), *OPEN]
    results = results_of(graded(*rows), data=WINDOW | COUNTED)
    assert {each.value for each in results.ranking.slices if each.withheld} == {"2026-02", "2026-03"}
    assert {(test.period, test.expected, test.observed) for test in results.outlook.back_tests} == {
        ("2026-02", None, None)
    }


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["800 earlier cases", "clusters of 10", "case-control weights"])
def test_the_intervals_hold_their_level(setting):
    rates = simulated.rates(80, **simulated.SETTINGS[setting] | {"later": 2000})
    assert rates.pop("contradicted") <= 0.1
    assert min(rates.values()) >= 0.9
