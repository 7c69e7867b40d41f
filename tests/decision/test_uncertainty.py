import numpy as np
import polars as pl
import pytest
from scipy.stats import norm, sem, t
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from tests.support import NO_PRIVACY, SCHEME, classes, one, results_of, synthetic, two_models

Z = norm.ppf(0.975)
MISSES_ONLY = {"name": "c", "false_positive": 0, "false_negative": 1}
PERIODS = {"period": {"column": "d", "every": "month"}}
FIXED = [{"name": "m", "score": "s", "threshold": 0.5}]


def test_rates_have_wilson_intervals():
    rule = results_of(synthetic(), models=two_models(threshold=0.3)).decision.rules[0]
    total = rule.tp + rule.fp + rule.fn + rule.tn
    for name, hits, cases in [
        ("sensitivity", rule.tp, rule.tp + rule.fn),
        ("specificity", rule.tn, rule.tn + rule.fp),
        ("precision", rule.tp, rule.tp + rule.fp),
        ("accuracy", rule.tp + rule.tn, total),
        ("flag_rate", rule.tp + rule.fp, total),
    ]:
        assert getattr(rule, name) == pytest.approx(hits / cases)
        assert getattr(rule, f"{name}_interval") == pytest.approx(proportion_confint(hits, cases, method="wilson"))


def test_cost_intervals_reduce_to_agresti_coull_and_to_bonett_price():
    rows = synthetic(3000)
    scenario = {"name": "s", "prevalence": float(rows["y"].mean())}
    config = {"models": two_models(threshold=0.21), "cost_schemes": [MISSES_ONLY]}
    cell = results_of(rows, scenarios=[scenario], **config).decision.cells[0]
    a, b = (rows[column][rows["y"] == 1] < 0.21 for column in "st")
    n = len(a)
    expected = n * np.array(proportion_confint(a.sum(), n, method="agresti_coull"))
    assert cell.costs[0].interval == pytest.approx(expected, rel=1e-3)

    cell = results_of(rows, scenarios=[scenario | {"capacity": 2999}], **config).decision.cells[0]
    only_b, only_a = ((b & ~a).sum() + 1) / (n + 2), ((a & ~b).sum() + 1) / (n + 2)
    half = Z * np.sqrt((only_a + only_b - (only_b - only_a) ** 2) / (n + 2))
    assert cell.preferred == "a"
    assert cell.costs[1].excess_interval == pytest.approx(n * (only_b - only_a + np.array([-half, half])), rel=1e-3)


def test_a_perfect_rule_on_four_cases_is_not_a_confident_verdict():
    cell = results_of(classes([0.9, 0.8], [0.1, 0.2]), models=FIXED, cost_schemes=[SCHEME]).decision.cells[0]
    low, high = cell.costs[0].interval
    assert (cell.preferred, cell.too_close_to_call, low) == ("m", True, 0) and high > 1


def test_rules_that_flag_the_same_rows_count_as_one():
    rows = synthetic(3000)
    models = [{"name": "a", "score": "s", "threshold": 0.25}, {"name": "b", "score": "t", "threshold": 0.5}]
    cell = results_of(rows | {"t": 2 * rows["s"]}, models=models, cost_schemes=[SCHEME]).decision.cells[0]
    assert (cell.preferred, cell.same_as, cell.tied_with, cell.too_close_to_call) == ("a", ["b"], [], False)


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    rows = pl.DataFrame(synthetic(300)).with_row_index("case")
    config = {"models": two_models(threshold=0.3), "cost_schemes": [SCHEME]}
    config["scenarios"] = [{"name": "s", "prevalence": 0.2, "population": 1000}]
    once, copied = results_of(rows, **config), results_of(pl.concat([rows] * 4), data={"cluster": "case"}, **config)
    assert copied.ranking.pairs[0].z == pytest.approx(once.ranking.pairs[0].z)
    for repeated, single in zip(copied.decision.cells[0].costs[:2], once.decision.cells[0].costs, strict=False):
        assert repeated.interval == pytest.approx(single.interval, abs=1)
        assert (repeated.excess_interval or ()) == pytest.approx(single.excess_interval or (), abs=1.5)
    interval = once.decision.rules[0].sensitivity_interval
    assert copied.decision.rules[0].sensitivity_interval == pytest.approx(interval, rel=0.01)


def months(*caught, events=400):
    """Months with so many events caught, and with a steady specificity."""
    parts = [
        pl.DataFrame(classes([1] * hits + [0] * (events - hits), [1] * events + [0] * 9 * events)).with_columns(
            d=pl.lit(f"2026-{month:02}")
        )
        for month, hits in enumerate(caught, 1)
    ]
    return pl.concat(parts)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        (months(3200, 3200, 3180, events=4000), "checked"),
        (months(320, 320, 240), "contradicted"),
        (months(320, 320, 300), "declared"),  # material, but not significant
        (months(16, 16, events=20), "declared"),  # no change, but too few to rule one out
        (months(16_000, 15_400, events=20_000), "checked"),  # significant, but not material
        (months(320), "declared"),
    ],
)
def test_the_carry_over_assumption_is_tested_across_periods(rows, status):
    results = results_of(rows, data=PERIODS, models=FIXED)
    assert one(results.assumptions, id="rates-carry-over").status == status


def test_the_evidence_is_newcombes_interval_corrected_for_the_comparisons():
    results = results_of(months(320, 240), data=PERIODS, models=FIXED)
    test = one(results.decision.carry_over, rate="sensitivity")
    assert test.interval == pytest.approx(confint_proportions_2indep(240, 400, 320, 400, "newcomb", alpha=0.025))
    assert "fell from 80.0% in 2026-01 to 60.0% in 2026-02" in one(results.assumptions, id="rates-carry-over").evidence


def test_a_period_without_events_keeps_the_assumption_from_being_checked():
    rows = pl.concat([months(3200, 3200, events=4000), pl.DataFrame({"y": [0], "s": [0.0], "d": ["2026-03"]})])
    test = one(results_of(rows, data=PERIODS, models=FIXED).decision.carry_over, rate="sensitivity")
    assert test.status == "declared"


def test_groups_are_compared_with_the_largest():
    rows = classes([1, 1, 1, 0, 1, 0], [1, 0, 0, 0, 1, 0]) | {"g": list("xxxxzz") * 2}
    large, small = results_of(rows, data={"segments": ["g"]}, models=FIXED, privacy=NO_PRIVACY).decision.slices
    assert (large.largest, large.flag_rate_ratio, small.largest) == (True, 1, False)
    assert (small.flag_rate_ratio, small.false_negative_rate_ratio, small.false_positive_rate_ratio) == (1, 2, 2)


def test_heavy_rows_that_happen_to_agree_do_not_narrow_a_rates_interval():
    weights = np.array([20, 20, *[1] * 18])
    rows = classes([1] * 14 + [0] * 6, [0, 1]) | {"u": [*weights, 1, 1]}
    rule = results_of(rows, data={"weight": {"column": "u", "kind": "sampling"}}, models=FIXED).decision.rules[0]
    kish = weights.sum() ** 2 / (weights @ weights)
    assert rule.sensitivity_interval == pytest.approx(proportion_confint(kish * 52 / 58, kish, method="wilson"))


def test_large_clusters_of_unrelated_rows_leave_a_cost_interval_about_as_it_was():
    rows = synthetic(10_000) | {"branch": np.arange(10_000) % 20}
    config = {"models": two_models(threshold=0.2), "cost_schemes": [SCHEME]}
    plain, clustered = (results_of(rows, data=data, **config).decision.cells[0] for data in ({}, {"cluster": "branch"}))
    assert clustered.costs[0].interval == pytest.approx(plain.costs[0].interval, rel=0.03)
    assert not clustered.too_close_to_call


def test_one_observed_amount_gives_no_confident_verdict():
    rows = classes([0.9], [0.6, 0.7, 0.8]) | {"amount": [50, 1, 1, 1]}
    scheme = SCHEME | {"false_negative": {"column": "amount"}}
    assert results_of(rows, models=FIXED, cost_schemes=[scheme]).decision.cells[0].too_close_to_call


def test_tiny_sampling_weights_are_not_rounded_out_of_any_count():
    rows, data = synthetic(), {"weight": {"column": "u", "kind": "sampling"}}
    models = [{"name": "m", "score": "s", "threshold": "youden"}]
    plain, tiny = (results_of(rows | {"u": rows["u"] * k}, data=data, models=models).decision.rules for k in (1, 1e-10))
    for whole, scaled in [(plain[0].cross_validated, tiny[0].cross_validated), (plain[-1], tiny[-1])]:
        assert (1e10 * scaled.tp, 1e10 * scaled.fp) == pytest.approx((whole.tp, whole.fp))


def test_with_five_clusters_a_rate_has_students_multiple_on_four_degrees():
    caught = np.array([10, 25, 30, 45, 40])  # of each cluster's 50 events
    rows = {"y": [1] * 250 + [0] * 5, "c": [*np.repeat(range(5), 50), *range(5)]}
    rows["s"] = [*(np.arange(50) < caught[:, None]).ravel() * 1.0, *[0.0] * 5]
    results = results_of(rows, data={"cluster": "c"}, models=[{"name": "m", "score": "s", "threshold": 0.5}])
    size = 0.6 * 0.4 / sem(caught / 50) ** 2
    expected = proportion_confint(0.6 * size, size, 2 * norm.sf(t.isf(0.025, 4)), "wilson")
    assert results.decision.rules[0].sensitivity_interval == pytest.approx(expected)
