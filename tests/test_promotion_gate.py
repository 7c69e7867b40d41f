"""Limits with `versus`."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from rankcut import InputError
from tests.render.reading import page, words
from tests.support import SCHEME, one, results_of, synthetic, two_models

RULES = two_models(threshold=0.3)
STATED = {"name": "r", "sensitivity": 0.6, "specificity": 0.7}
SCENARIOS = [{"name": "rare", "prevalence": 0.05, "population": 1000}, {"name": "common", "prevalence": 0.4}]


def gate(metric, rows=None, *, red=0, models=RULES, data=None, limit=None, **config):
    limits = [{"metric": metric, "model": "b", "versus": "a", "red": red} | (limit or {})]
    return results_of(synthetic() if rows is None else rows, data=data, models=models, limits=limits, **config)


@pytest.mark.parametrize(("metric", "label"), [("sensitivity", 1), ("specificity", 0)])
def test_a_difference_in_rates_has_bonett_and_prices_interval(metric, label):
    rows = synthetic()
    a, b = ((rows[score] >= 0.3)[rows["y"] == label] == label for score in "st")
    gained, lost = (((x & ~y).sum() + 1) / (len(a) + 2) for x, y in [(b, a), (a, b)])
    error = ((gained + lost - (gained - lost) ** 2) / (len(a) + 2)) ** 0.5
    (limit,) = gate(metric).limits
    assert limit.value == pytest.approx(b.mean() - a.mean())
    assert limit.interval == pytest.approx(stats.norm.interval(0.95, gained - lost, error), abs=1e-4)


@pytest.mark.parametrize("data", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_in_a_large_sample_a_difference_in_auc_has_the_paired_tests_interval(data):
    auc, gini = (gate(metric, synthetic(6000), data=data) for metric in ("auc", "gini"))
    (pair,), (limit,) = auc.ranking.pairs, auc.limits
    assert limit.value == pytest.approx(-pair.difference)
    assert limit.interval == pytest.approx([-end for end in reversed(pair.interval)], abs=3e-4)
    assert gini.limits[0].interval == pytest.approx([2 * end for end in limit.interval])


def test_a_challenger_must_show_that_it_is_no_worse():
    rows = synthetic() | {"t": synthetic(seed=1)["s"] + np.random.default_rng(0).normal(0, 0.03, 600)}
    low, _ = gate("auc", rows).limits[0].interval
    unproven, proven = gate("auc", rows, red=low + 0.001), gate("auc", rows, red=low - 0.001)
    assert (unproven.red_limit_breached, proven.red_limit_breached) == (True, False)
    assert unproven.limits[0].could_be_noise
    assert "AUC of “b” less that of “a” is" in words(page(unproven)) and "but may be below" in words(page(unproven))
    assert not gate("auc", rows, red=low + 0.001, limit={"breach_when": "estimate"}).red_limit_breached


def test_a_recalibrated_champion_passes():
    rows = synthetic()
    (limit,) = gate("auc", rows | {"t": rows["s"] ** 2}, red=-0.01).limits
    assert (limit.value, limit.status) == (0, "green") and limit.interval[0] < 0


@pytest.mark.parametrize("metric", ["auc", "sensitivity"])
def test_each_slice_is_compared_on_its_own_rows_with_a_wider_interval(metric):
    rows, design = pl.DataFrame(synthetic(1500)), {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}
    for limit in gate(metric, rows, data=design | {"segments": ["g"]}, limit={"by": "g"}).limits:
        (alone,) = gate(metric, rows.filter(pl.col("g") == limit.slice), data=design).limits
        assert limit.value == pytest.approx(alone.value)
        assert np.ptp(limit.interval) / np.ptp(alone.interval) == pytest.approx(
            stats.norm.isf(0.025 / 3) / 1.96, rel=0.01
        )


def test_a_chosen_threshold_is_compared_at_its_cross_validated_rate():
    results = gate("sensitivity", models=[RULES[0], RULES[1] | {"threshold": "youden"}])
    a, b = results.decision.rules[:2]
    assert results.limits[0].value == pytest.approx(b.cross_validated.sensitivity - a.sensitivity)
    assert "cross-validated" in results.limits[0].statement


@pytest.mark.parametrize(("model", "versus", "sign"), [("a", "r", 1), ("r", "a", -1)])
def test_a_stated_rate_adds_no_error(model, versus, sign):
    results = gate("sensitivity", models=[RULES[0], STATED], limit={"model": model, "versus": versus})
    rule = results.decision.rules[0]
    ends = sorted(sign * (end - 0.6) for end in proportion_confint(rule.tp, rule.tp + rule.fn, method="wilson"))
    assert results.limits[0].interval == pytest.approx(ends)


def test_cost_is_compared_in_each_cell_with_its_paired_interval():
    results = gate("cost", scenarios=SCENARIOS, cost_schemes=[SCHEME])
    assert [limit.scenario for limit in results.limits] == ["rare", "common"]
    for limit, cell in zip(results.limits, results.decision.cells, strict=True):
        assert limit.value == pytest.approx(one(cell.costs, rule="b").cost - one(cell.costs, rule="a").cost)
    cell = gate("cost", cost_schemes=[SCHEME | {"false_negative": 2.5}])
    (limit,), (cell,) = cell.limits, cell.decision.cells
    assert cell.preferred == "a" and limit.interval == pytest.approx(one(cell.costs, rule="b").excess_interval)


def test_stated_costs_are_exact_and_a_full_queue_is_priced_as_it_is_worked():
    """`a` flags 315 and saves −135. `b` flags 330 and saves −60, of which 320 places give 32 in 33."""
    models = [STATED | {"name": "a"}, STATED | {"name": "b", "sensitivity": 0.9}]
    scenarios = [SCENARIOS[0], SCENARIOS[0] | {"name": "tight", "capacity": 320}]
    limits = [{"metric": "cost", "versus": "a", "red": 0}]
    results = results_of(models=models, scenarios=scenarios, cost_schemes=[SCHEME], limits=limits)
    roomy, tight = results.limits
    assert (roomy.value, roomy.status, roomy.interval) == (pytest.approx(-75), "green", None)
    assert (tight.value, tight.status) == (pytest.approx(60 * 32 / 33 - 135), "green")


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ({"metric": "ks"}, "does not apply to ks. It applies to auc, gini, sensitivity, specificity and cost."),
        ({"metric": "auc", "versus": "r"}, "is 'r', which is not a scored model"),
        ({"metric": "auc", "model": "a"}, "compared with itself"),
        ({"metric": "sensitivity", "versus": "b"}, "which has several rules"),
        ({"metric": "sensitivity", "by": "g"}, "'r' has stated rates"),
        ({"metric": "cost", "by": "g"}, "scenarios have no slices"),
        ({"metric": "cost"}, "needs a cost scheme"),
        ({"metric": "cost", "versus": None}, "needs `versus`"),
        ({"metric": "auc", "red": -2}, "between -1 and 1"),
    ],
)
def test_what_cannot_be_compared_is_refused_by_name(limit, said):
    models = [RULES[0], RULES[1] | {"threshold": [0.2, 0.4]}, STATED]
    limit = {key: value for key, value in ({"versus": "a", "red": 0} | limit).items() if value is not None}
    with pytest.raises(InputError) as error:
        results_of(synthetic(), data={"segments": ["g"]}, models=models, limits=[limit])
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("capacity", "excess", "status"), [(240, -152, "green"), (200, 1368 - 1520 * 200 / 240, "red")]
)
def test_a_challenger_fails_when_its_full_queue_makes_it_dearer(capacity, excess, status):
    """`a` flags 172 and saves 1,368. `b` flags 240, which would save 1,520."""
    models = [
        {"name": "a", "sensitivity": 0.7, "specificity": 0.96},
        {"name": "b", "sensitivity": 0.8, "specificity": 0.9},
    ]
    scenarios = [{"name": "s", "prevalence": 0.2, "population": 1000, "capacity": capacity}]
    schemes, limits = [SCHEME | {"false_negative": 10}], [{"metric": "cost", "versus": "a", "red": 0}]
    results = results_of(models=models, scenarios=scenarios, cost_schemes=schemes, limits=limits)
    assert (results.limits[0].value, results.limits[0].status) == (pytest.approx(excess), status)
    assert results.red_limit_breached == (status == "red")
