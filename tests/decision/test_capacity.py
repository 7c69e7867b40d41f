"""The interval of the number flagged, and full queues: their costs, sentences, tipping points and maps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from tests.decision.tiers import BY_ACTION, THREE, advised, at, banded, tiered, with_capacity
from tests.render.reading import by_headings
from tests.support import NO_PRIVACY, SCHEME, classes, one, results_of, synthetic, two_models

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


@pytest.mark.parametrize("capacity", [400, 520, 560, 700])
def test_tied_cases_share_the_places_and_the_choice_does_not_hang_on_the_last_one(capacity):
    """Flagging nobody costs 6,000, and working all 540 saves 12 × 350 − 190."""
    (cell,) = at_capacity(capacity).decision.cells
    own = one(cell.costs, rule="m")
    assert (cell.preferred, cell.verdict, own.feasible) == ("m", "clear", capacity > 540)
    assert (own.cost, own.overflow) == pytest.approx((6000 - 4010 * min(capacity / 540, 1), max(540 - capacity, 0)))


# The rule flags 80 cases that each save 8.75, and then 240 that each save 2.25. Flagging nobody costs 2,400.
QUEUE = [(3, 60, 20, {"t": 2}), (2, 60, 180, {"t": 3}), (0, 80, 1800, {"t": 0})]


@pytest.mark.parametrize(
    ("capacity", "saved", "next_place"),
    [
        (40, 40 * 8.75, 8.75),
        (76, 76 * 8.75, (4 * 8.75 + 3.6 * 2.25) / 7.6),  # over the next tenth of the capacity
        (180, 700 + 100 * 2.25, 2.25),
        (315, 700 + 235 * 2.25, 2.25),  # over the five that are left
        (320, 700 + 240 * 2.25, None),
    ],
)
def test_the_riskiest_are_worked_and_the_next_place_has_its_worth(capacity, saved, next_place):
    config = {"models": [at(1)], "scenarios": with_capacity(capacity), "cost_schemes": [DEAR_MISSES]}
    own = one(tiered(QUEUE, **config).decision.cells[0].costs, rule="m")
    assert (own.cost, own.actions[1].next_place_saves) == pytest.approx((2400 - saved, next_place))


@pytest.mark.parametrize(("miss", "worth"), [(13, 2.5), (2, -0.25)])
def test_the_advice_gives_the_overflow_and_the_record_what_a_place_is_worth(miss, worth):
    """The next place goes to a tier in which one case in four is an event."""
    policy = {"name": "live", "model": "m", "steps": [{"action": "flag", "when": "s > 1"}]}
    schemes = [SCHEME | {"false_negative": miss}]
    results = tiered(QUEUE, policies=[policy], champion="live", scenarios=with_capacity(180), cost_schemes=schemes)
    assert advised(results) == ("keep", "live")
    assert results.summary.advice[-1] == (
        "“live” would flag 320 of the 2,200 cases, but there is room for only 180. "
        "The figures assume that the excess goes to “pass”."
    )
    assert one(results.decision.cells[0].costs, rule="live").actions[1].next_place_saves == pytest.approx(worth)


def test_a_saving_from_the_order_of_the_queue_alone_is_called_so():
    """Both flag the same 3,200 cases, but `b` works those that save 2.25 first."""
    config = {"models": two_models(threshold=1), "champion": "b", "cost_schemes": [DEAR_MISSES], "scale": 10}
    results = tiered(QUEUE, scenarios=with_capacity(1800), **config)
    saving = one(results.decision.savings, rule="a")
    assert (saving.saving, saving.from_queue_order) == (pytest.approx(800 * (8.75 - 2.25)), True)
    assert advised(results) == ("switch", "a")
    assert "The saving comes only from the order in which a full queue is worked." in results.summary.advice
    roomy = tiered(QUEUE, scenarios=with_capacity(3200), **config)
    assert advised(roomy) == ("keep", "b") and not one(roomy.decision.savings, rule="a").from_queue_order


@pytest.mark.parametrize(
    ("thresholds", "capacity", "done", "overflow"),
    [
        ({"review": 0.6, "decline": 0.9}, {"decline": 200}, [(400, 8600), (450, 350), (150, 50)], [0, 0, 200]),
        ({"decline": 0.9}, {"decline": 200}, [(850, 8950), (0, 0), (150, 50)], [0, 0, 200]),
        (
            {"review": 0.6, "decline": 0.9},
            {"review": 350, "decline": 200},
            [(600, 8850), (250, 100), (150, 50)],
            [0, 450, 200],
        ),
    ],
)
def test_those_turned_away_head_the_next_milder_queue_that_the_rule_uses(thresholds, capacity, done, overflow):
    decision = tiered(scenarios=with_capacity(capacity), **banded(**thresholds)).decision
    loads = one(decision.projections, rule="live").actions
    assert np.array([(each.events, each.non_events) for each in loads]) == pytest.approx(np.array(done))
    assert [each.overflow for each in loads] == pytest.approx(overflow)
    cost = (np.array(done) * [(10, 0), (6, 1), (0, 8)]).sum()
    assert one(decision.cells[0].costs, rule="live").cost == pytest.approx(cost)


def test_the_advice_names_the_action_whose_queue_is_fullest():
    """The last places go to the tier of 0.7, where a review saves 5 × 2/3 − 1."""
    steps = [{"action": "decline", "when": "s > 0.8"}, {"action": "review", "when": "s > 0.5"}]
    config = {"actions": THREE, "cost_schemes": [BY_ACTION], "champion": "live", "privacy": NO_PRIVACY}
    policies = [{"name": "live", "model": "m", "steps": steps}]
    results = tiered(policies=policies, scenarios=with_capacity({"review": 350, "decline": 200}), **config)
    assert results.summary.advice[-1] == (
        "“live” would send 800 of the 10,000 cases to “review”, which can handle only 350. "
        "The figures assume that the excess goes to “approve”."
    )
    assert one(results.decision.cells[0].costs, rule="live").actions[1].next_place_saves == pytest.approx(7 / 3)


@pytest.mark.slow
def test_thresholds_that_were_fitted_to_a_capacity_have_no_overflow_whatever_their_folds_did():
    config = banded(min_cost={"scenario": "s", "cost_scheme": "c"}) | {"scenarios": with_capacity({"review": 60})}
    held_out = []
    for seed in range(6):
        decision = results_of(synthetic(seed=seed), **config).decision
        own = one(decision.cells[0].costs, rule="live")
        assert (own.feasible, own.overflow) == (True, 0)
        held_out.append(one(decision.projections, rule="live").actions[1].load)
    assert max(held_out) == pytest.approx(60)  # in some, the folds filled the queue


def test_a_tipping_point_allows_for_the_queue_filling():
    """Per case, A flags 0.1 + 0.7 p to save 9.7 p − 0.1, and B saves 8.44 p − 0.04. There are places for 0.18."""
    results = results_of(models=[A, B], scenarios=scenario(1800, 0.1), cost_schemes=[DEAR_MISSES])
    tip = results.decision.cells[0].robustness.prevalence_above
    meeting = np.roots(np.polysub(np.polymul([8.44, -0.04], [0.7, 0.1]), [0.18 * 9.7, -0.018])).max()
    assert (tip.value, tip.successor) == (pytest.approx(meeting), "B")


def test_break_even_cost_ratios_work_the_queues_and_break_even_prevalences_do_not():
    """A works 16 in 17 of its 800 events and 900 non-events. B has room for its 700 and 360."""
    tables = by_headings(results_of(models=[A, B], scenarios=scenario(1600, 0.1), cost_schemes=[DEAR_MISSES]))
    ratio, prevalence = (tables[f"break-even-{name}"].row(0) for name in ("cost-ratios", "prevalences"))
    assert ratio[:5] == ("A", "B", "A", "s", pytest.approx((900 * 16 / 17 - 360) / (800 * 16 / 17 - 700)))
    assert prevalence[:5] == ("A", "B", "A", "c", pytest.approx(0.06 / 1.26))


def test_a_rule_that_cannot_be_preferred_has_no_region_on_the_map():
    """With one event there are no folds, so its perfect threshold is barred."""
    config = {"cost_schemes": [SCHEME], "privacy": NO_PRIVACY}
    decision = results_of(classes([9], range(6)), models=[at("youden")], **config).decision
    assert decision.rules[0].barred and decision.rules[0].fp == 0
    assert [region.rule for region in decision.preference_map.regions] == ["flag nobody", "flag everybody"]


@pytest.mark.slow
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
