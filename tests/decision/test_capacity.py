"""The interval of the number flagged, and all that capacity changes: verdicts, tipping points, tables and maps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from tests.render.reading import by_headings
from tests.support import SCHEME, classes, one, results_of, synthetic, two_models

FIXED = [{"name": "m", "score": "s", "threshold": 0.5}]
ROWS = classes([1] * 140 + [0] * 60, [1] * 40 + [0] * 1960)  # at 5% of 10,000 cases it flags 350 + 190
DEAR_MISSES = SCHEME | {"false_negative": 12}
A, B = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}


def scenario(capacity, prevalence=0.05):
    return [{"name": "s", "prevalence": prevalence, "population": 10_000, "capacity": capacity}]


def at_capacity(capacity, scheme=DEAR_MISSES, prevalence=0.05):
    return results_of(ROWS, models=FIXED, scenarios=scenario(capacity, prevalence), cost_schemes=[scheme])


def test_the_interval_joins_the_wilson_intervals_of_the_two_rates():
    caught = 500 * np.array(proportion_confint(140, 200, method="wilson")) - 350
    alarms = 9500 * np.array(proportion_confint(40, 2000, method="wilson")) - 190
    expected = 540 + np.array([-1, 1]) * np.hypot(caught, alarms)
    assert one(at_capacity(600).decision.projections, rule="m").flagged_interval == pytest.approx(expected)


def test_at_an_observed_prevalence_it_is_wilsons_for_the_share_flagged():
    projections = at_capacity(600, prevalence="observed").decision.projections
    expected = 10_000 * np.array(proportion_confint(180, 2200, method="wilson"))
    assert one(projections, rule="m").flagged_interval == pytest.approx(expected)
    assert one(projections, rule="flag everybody").flagged_interval is None


@pytest.mark.parametrize(
    ("capacity", "preferred", "verdict"),
    [(400, "flag nobody", "no_rival"), (520, "flag nobody", "too_close"), (560, "m", "too_close"), (700, "m", "clear")],
)
def test_a_choice_that_hangs_on_capacity_is_too_close_to_call(capacity, preferred, verdict):
    results = at_capacity(capacity)
    cell, close = results.decision.cells[0], verdict == "too_close"
    assert (cell.preferred, cell.verdict, cell.too_close_to_call) == (preferred, verdict, close)
    assert ("too close to call: “m” may lie either side of the capacity." in results.summary.decision) == close
    assert results.summary.agreement_is_clear != close


def test_a_rule_near_capacity_that_is_clearly_dearer_leaves_no_doubt():
    decision = at_capacity(520, SCHEME | {"false_negative": 0.1}).decision
    assert one(decision.projections, rule="m").capacity_in_doubt and not decision.cells[0].too_close_to_call


def test_a_threshold_fitted_to_a_capacity_may_exceed_it():
    model = {"name": "m", "score": "s", "threshold": {"min_cost": {"scenario": "s", "cost_scheme": "c"}}}
    for seed in range(5):
        results = results_of(
            synthetic(seed=seed), models=[model], scenarios=scenario(900, 0.2), cost_schemes=[DEAR_MISSES]
        )
        assert results.decision.cells[0].capacity_in_doubt == ["m"]


@pytest.mark.parametrize(
    ("capacity", "side", "value", "cause", "words"),
    [
        (1800, "above", 0.08 / 0.7, "over_capacity", "because the former goes over capacity"),
        (1600, "below", 0.06 / 0.7, "within_capacity", "because the latter comes within capacity"),
    ],
)
def test_a_tipping_point_says_when_capacity_causes_it(capacity, side, value, cause, words):
    results = results_of(models=[A, B], scenarios=scenario(capacity, 0.1), cost_schemes=[DEAR_MISSES])
    moves = results.decision.cells[0].robustness
    tip = getattr(moves, f"prevalence_{side}")
    assert (tip.value, tip.cause, moves.cost_ratio_below.cause) == (pytest.approx(value), cause, "cost")
    assert any(flip.statement.endswith(f"{value:.1%}, {words}.") for flip in results.summary.flips)
    assert f"prevalence {side}" in by_headings(results)["tipping-points"]["Caused by capacity"][0]


def test_the_break_even_tables_say_where_the_cheaper_rule_is_over_capacity():
    results = results_of(models=[A, B], scenarios=scenario(1600, 0.1), cost_schemes=[DEAR_MISSES])
    for name in ("break-even-cost-ratios", "break-even-prevalences"):
        assert by_headings(results)[name].select("Cheaper above it", "Note").row(0) == (
            "A",
            "A is over capacity in s",
        )


@given(st.integers(0, 10**6), st.floats(0.02, 0.4), st.floats(500, 9000), st.floats(0.1, 3))
def test_maps_and_break_evens_agree_with_each_cell_under_capacity_and_per_case_costs(seed, prevalence, capacity, times):
    rows = synthetic(200, seed=seed)
    rows["amount"] = rows["amount"] * (0.2 + 3 * rows["t"])  # the weaker ranker catches the larger amounts
    per_case = {
        "name": "each",
        "false_positive": 2,
        "true_positive": 0.1,
        "false_negative": {"column": "amount", "times": times},
    }
    scenarios = [*scenario(capacity, prevalence), {"name": "free", "prevalence": prevalence}]
    config = {"models": two_models(threshold=[0.2, 0.5]), "scenarios": scenarios, "cost_schemes": [SCHEME, per_case]}
    decision = results_of(rows, **config).decision
    charts = [decision.preference_map, *decision.further_preference_maps]
    assert [len(chart.points) for chart in charts] == [1] * 4
    for chart in charts:
        (point,) = chart.points
        cell = one(decision.cells, scenario=point.scenario, cost_scheme=point.cost_scheme)
        region, grid = one(chart.regions, rule=cell.preferred), np.log(chart.prevalences)
        lower, upper = (np.exp(np.interp(np.log(prevalence), grid, np.log(y))) for y in (region.lower, region.upper))
        assert 0.995 * lower <= point.cost_ratio <= 1.005 * upper
        cost = {entry.rule: entry.cost for entry in cell.costs}
        for pair in decision.break_even_cost_ratios:
            if (pair.scenario, pair.cost_scheme) == (cell.scenario, chart.cost_scheme) and pair.cheaper_above:
                winner = min if cell.cost_ratio > (pair.ratio or 0) else max
                assert cost[pair.cheaper_above] == pytest.approx(winner(cost[pair.a], cost[pair.b]))
