"""Cost intervals in samples where they reduce to Agresti and Coull's interval for one share."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.regression.linear_model import WLS

from tests.decision.test_capacity import DEAR_MISSES, QUEUE
from tests.decision.tiers import at, tiered, with_capacity
from tests.support import SCHEME, classes, one, results_of, synthetic, two_models

Z = stats.norm.ppf(0.975)
FIXED = [{"name": "m", "score": "s", "threshold": 0.5}]
MISSES_ONLY = {"name": "c", "false_positive": 0, "false_negative": 1}


def padded(share, size):
    """A share and its variance, after adding two hits and two misses."""
    centre = (share * size + 2) / (size + 4)
    return centre, centre * (1 - centre) / (size + 4)


def around(centre, variance, multiple):
    return centre + multiple * np.sqrt(variance) * np.array([-1, 1])


def cost_of(rule, rows, models=FIXED, scheme=MISSES_ONLY, **config):
    """By default the scenario states the sample's prevalence, so that it is exact."""
    config.setdefault("scenarios", [{"name": "s", "prevalence": float(np.mean(list(rows["y"])))}])
    return one(results_of(rows, models=models, cost_schemes=[scheme], **config).decision.cells[0].costs, rule=rule)


@pytest.mark.parametrize("of_non_events", [range(10), range(5, 15), range(10, 20)])
def test_with_clusters_the_multiple_is_students(of_non_events):
    """Ten events in ten clusters are worth nine cases. Clusters that bear no cost add no degree of freedom."""
    rows = classes([1] * 6 + [0] * 4, [0] * 10) | {"c": [*range(10), *of_non_events]}
    expected = 10 * around(*padded(0.4, 9), stats.t.ppf(0.975, 9))
    assert cost_of("m", rows, data={"cluster": "c"}).interval == pytest.approx(expected)


def test_errors_that_come_together_in_a_cluster_count_as_one_larger_error():
    """Each cluster has an event and a non-event, and the rule gets both right or both wrong."""
    rows = classes([1] * 30 + [0] * 20, [0] * 30 + [1] * 20) | {"c": [*range(50)] * 2}
    cost = cost_of("m", rows, scheme=MISSES_ONLY | {"false_positive": 1}, data={"cluster": "c"})
    assert cost.interval == pytest.approx(100 * around(*padded(0.4, 49), stats.t.ppf(0.975, 49)))


def test_the_lead_over_flagging_nobody_has_the_interval_of_the_events_caught():
    scenarios = [{"name": "s", "prevalence": 0.5, "capacity": 200}]
    cost = cost_of("flag nobody", classes([1] * 190 + [0] * 10, [0] * 200), scenarios=scenarios)
    assert cost.excess == pytest.approx(190)
    assert cost.excess_interval == pytest.approx(200 * around(*padded(0.95, 200), Z), abs=0.05)


def test_choosing_the_threshold_doubles_the_variance():
    """With two scores, every fold chooses the same threshold."""
    rows = classes([1] * 300 + [0] * 100, [0] * 400)
    centre, variance = padded(0.25, 400)
    cost = cost_of("m", rows, [{"name": "m", "score": "s", "threshold": "youden"}])
    assert cost.interval == pytest.approx(400 * around(centre, 2 * variance, Z), abs=0.05)


def test_cases_that_the_folds_treat_differently_add_to_the_variance():
    """The final threshold catches every event. The fold that holds the lowest event misses it."""
    rows = classes(range(1, 401), [0] * 400)
    cost = cost_of("m", rows, [{"name": "m", "score": "s", "threshold": "youden"}])
    missed = cost.cost / 400
    shift, in_sample_variance = padded(0, 400)
    assert cost.in_sample_cost == 0 < missed
    upper = around(missed + shift, 2 * (in_sample_variance + missed / 400), Z)[1]
    assert cost.interval[1] == pytest.approx(400 * upper)


def test_a_lead_is_less_sure_when_it_is_the_preferred_rule_that_was_chosen():
    rows = classes([1] * 300 + [0] * 100, [0] * 400) | {"t": [1.0] * 200 + [0.0] * 600}
    scenarios = [{"name": "s", "prevalence": 0.5, "capacity": 400}]
    widths = []
    for threshold in (0.5, "youden"):
        models = [{"name": "a", "score": "s", "threshold": threshold}, {"name": "b", "score": "t", "threshold": 0.5}]
        widths.append(np.ptp(cost_of("b", rows, models, scenarios=scenarios).excess_interval))
    assert widths[1] == pytest.approx(np.sqrt(2) * widths[0])


def test_a_pair_of_rules_is_worth_the_fewer_cases_of_the_two():
    """`a` misses whole clusters of ten, so 200 events are worth 19. `b` misses half of each, and is worth more."""
    rows = classes([1] * 160 + [0] * 40, [0] * 200) | {"t": [1.0, 0.0] * 100 + [0.0] * 200}
    rows["c"] = [i // 10 for i in range(200)] * 2
    scenarios = [{"name": "s", "prevalence": 0.5, "capacity": 200}]
    cost = cost_of("b", rows, two_models(threshold=0.5), scenarios=scenarios, data={"cluster": "c"})
    centre = 0.3 * 19 / 21  # with one imaginary case that each rule alone flags
    squares = 19 * (0.2 * 0.8 + (0.3 - centre) ** 2) + (1 - centre) ** 2 + (1 + centre) ** 2
    assert cost.excess_interval == pytest.approx(200 * around(centre, squares / 21**2, stats.t.ppf(0.975, 19)))


def test_amounts_that_happen_to_agree_still_leave_a_baselines_cost_uncertain():
    """Eight amounts of 10 gain an imaginary 0 and 20."""
    rows = classes([1] * 8, [0] * 8) | {"amount": [10] * 16}
    cost = cost_of("flag nobody", rows, scheme=MISSES_ONLY | {"false_negative": {"column": "amount"}})
    assert cost.interval[0] == pytest.approx(8 * around(10, (10**2 + 10**2) / 10**2, Z)[0])


OBSERVED = [{"name": "s", "prevalence": "observed"}]


def test_at_an_observed_prevalence_flagging_nobody_has_the_interval_of_the_event_count():
    cost = cost_of("flag nobody", classes([1] * 30, [0] * 970), scenarios=OBSERVED)
    assert cost.interval == pytest.approx(1000 * around(*padded(0.03, 1000), Z))
    assert cost_of("flag nobody", classes([1] * 30, [0] * 970)).interval is None


@pytest.mark.parametrize("data", [{}, {"weight": {"column": "u", "kind": "sampling"}}, {"cluster": "c"}])
def test_at_an_observed_prevalence_a_cost_is_one_mean_over_all_rows(data):
    """The oracle is the sandwich estimator of a regression on a constant. Weights and clusters follow the score."""
    rows = synthetic(40_000)
    rows["u"] = np.where(rows["s"] > 0.3, 1.0, 4.0)
    rows["c"] = np.argsort(np.argsort(rows["s"] + np.random.default_rng(0).normal(0, 0.1, 40_000))) // 5
    costs = np.where(rows["y"], 5.0 * (rows["s"] < 0.5), rows["s"] >= 0.5)
    weights = rows["u"] if "weight" in data else np.ones(len(costs))
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": rows["c"]}} if "cluster" in data else {"cov_type": "HC0"}
    fit = WLS(costs, np.ones(len(costs)), weights).fit(**robust)
    cost = cost_of("m", rows, scheme=SCHEME, data=data, scenarios=OBSERVED)
    assert np.ptp(cost.interval) == pytest.approx(2 * Z * fit.bse[0] * weights.sum(), rel=2e-3)


PER_CASE = {"name": "c", "false_positive": 1, "false_negative": {"column": "amount"}}


def test_a_per_case_cost_allows_for_an_unseen_case_of_twice_the_largest_amount():
    amounts = np.random.default_rng(0).lognormal(0, 1.5, 5000)
    rows = classes([1] * 5000, [0] * 5000) | {"amount": [*amounts, *[None] * 5000]}
    cost, unseen = cost_of("flag nobody", rows, scheme=PER_CASE), 2 * amounts.max()
    variance = 5000 * amounts.var()
    assert cost.cost - cost.interval[0] == pytest.approx(Z * np.sqrt(variance), rel=1e-3)
    assert cost.interval[1] - cost.cost == pytest.approx(unseen + Z * np.sqrt(variance + unseen**2), rel=1e-3)


def test_an_amount_that_a_clusters_rows_share_counts_once_with_all_its_weight():
    rows = pl.DataFrame(synthetic(2000)).with_row_index("case")
    config = {"scheme": PER_CASE, "scenarios": [{"name": "s", "prevalence": 0.2, "population": 1000}]}
    once = cost_of("m", rows, **config)
    copied = cost_of("m", pl.concat([rows] * 4), data={"cluster": "case"}, block_rows=700, **config)
    assert copied.interval[1] - copied.cost == pytest.approx(once.interval[1] - once.cost, rel=0.1)


def test_large_amounts_that_both_rules_catch_do_not_widen_a_clustered_saving():
    rows, rng = synthetic(6000), np.random.default_rng(0)
    a, b, event = rows["s"] >= 0.3, rows["t"] >= 0.3, rows["y"] == 1
    rows["amount"][np.flatnonzero(a & b & event)[:5]] *= 3000
    scheme = {"name": "c", "false_positive": 1, "false_negative": {"column": "amount"}}
    config = {"models": two_models(threshold=0.3), "champion": "b", "cost_schemes": [scheme]}
    saving = one(results_of(rows, data={"cluster": "customer"}, **config).decision.savings, rule="a")
    by_customer = np.bincount(rows["customer"], np.where(event, rows["amount"], -1) * (1.0 * a - b))
    drawn = rng.choice(by_customer, (1000, len(by_customer))).sum(axis=1)
    assert saving.saving == pytest.approx(by_customer.sum()) and saving.clear
    assert 0.9 < np.ptp(saving.interval) / np.ptp(np.quantile(drawn, [0.025, 0.975])) < 1.7


def test_a_full_queues_saving_allows_for_the_error_in_where_it_ends():
    """Against samples drawn afresh, in each of which the second tier gets the places that the first leaves."""
    config = {"models": [at(1)], "scenarios": with_capacity(18_000), "cost_schemes": [DEAR_MISSES]}
    saving = one(tiered(QUEUE, scale=100, **config).decision.cells[0].costs, rule="flag nobody")
    drawn = np.random.default_rng(0).multinomial(220_000, np.array([60, 20, 60, 180, 1880]) / 2200, 20_000)
    events, others, next_events, next_others, _ = drawn.T
    worked = (18_000 - events - others) / (next_events + next_others)
    saved = 12 * events - others + worked * (12 * next_events - next_others)
    assert np.ptp(saving.excess_interval) == pytest.approx(2 * Z * saved.std(), rel=0.03)


def test_a_scenario_with_a_full_queue_has_the_intervals_that_it_would_have_alone():
    models = [at(0.8), {"name": "vendor", "sensitivity": 0.8, "specificity": 0.9}]
    tight, roomy = with_capacity(600), [{"name": "roomy", "prevalence": "observed"}]
    alone, beside = (tiered(models=models, scenarios=own).decision.cells[-1] for own in (tight, roomy + tight))
    assert one(beside.costs, rule="vendor").excess_interval == one(alone.costs, rule="vendor").excess_interval
