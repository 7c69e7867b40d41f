"""Swap sets and the cut-off table, against counting the rows one rule at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rankcut.stats.rounding import shortest_between
from tests.render.reading import by_headings, titles
from tests.support import NO_PRIVACY, SCHEME, one, results_of, synthetic, tables, two_models

BY_AMOUNT = [SCHEME | {"false_negative": {"column": "amount", "times": 2}}]
WEIGHTED = {"weight": {"column": "w", "kind": "frequency"}}


@pytest.mark.parametrize("data", [{}, WEIGHTED, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_the_swap_set_counts_the_cases_on_which_two_rules_differ(data):
    rows = synthetic()
    weight = rows[data["weight"]["column"]] if data else np.ones(len(rows["y"]))
    models = [{"name": "a", "score": "s", "threshold": 0.3}, {"name": "b", "score": "t", "threshold": "youden"}]
    decision = results_of(rows, data=data, champion="a", models=models, cost_schemes=BY_AMOUNT, block_rows=90).decision
    old, new, event = rows["s"] >= 0.3, rows["t"] >= decision.rules[1].threshold, rows["y"] == 1
    (swap,) = decision.swaps
    expected = [weight[cases & outcome].sum() for cases in (new & ~old, old & ~new) for outcome in (event, ~event)]
    assert min(expected) > 0
    assert [swap.added_events, swap.added_non_events, swap.dropped_events, swap.dropped_non_events] == approx(expected)
    amounts = [(weight * rows["amount"])[cases & event].sum() for cases in (new & ~old, old & ~new)]
    assert [(a.column, a.of_events, [a.added, a.dropped]) for a in swap.amounts] == [("amount", True, approx(amounts))]


@pytest.mark.parametrize(("swapped", "amounts"), [(1, [None, None]), (9, [None, None]), (10, [700, 1500])])
def test_by_default_a_swap_of_few_events_keeps_their_amounts_to_itself(swapped, amounts):
    kinds = [(1, 1, 1, 100, 60), (1, 0, 0, 100, 40), (1, 0, 1, 70, swapped), (1, 1, 0, 100, 15), (0, 0, 0, 100, 800)]
    rows = dict(zip(["y", "s", "t", "amount", "w"], zip(*kinds, strict=True), strict=True))
    models = two_models(threshold=0.5)
    (swap,) = results_of(rows, data=WEIGHTED, champion="a", models=models, cost_schemes=BY_AMOUNT).decision.swaps
    assert [[each.added, each.dropped] for each in swap.amounts] == [amounts]


def test_a_switch_from_flagging_everybody_only_drops_cases():
    decision = results_of(synthetic(), champion="flag everybody", models=two_models(threshold=0.3)).decision
    swap, rule = decision.swaps[0], decision.rules[0]
    assert (swap.added_events, swap.added_non_events) == (0, 0)
    assert (swap.dropped_events, swap.dropped_non_events) == (rule.fn, rule.tn)


def test_a_champion_with_stated_rates_has_no_swap_set_and_the_method_says_why():
    models = [*two_models(threshold=0.3), {"name": "manual", "sensitivity": 0.7, "specificity": 0.8}]
    results = results_of(synthetic(), champion="manual", models=models)
    assert results.decision.swaps == []
    assert "A rule known only by its rates has no swap set." in one(results.methods, name="Swap sets").limits


def test_the_swap_table_puts_each_count_under_its_heading():
    rows = {"y": [1, 1, 0, 0], "s": [0, 1, 0, 1], "t": [1, 0, 1, 0], "w": [1, 2, 3, 4], "amount": [10, 7, 0, 0]}
    results = results_of(
        rows, data=WEIGHTED, champion="a", models=two_models(threshold=0.5), cost_schemes=BY_AMOUNT, privacy=NO_PRIVACY
    )
    assert by_headings(results)["swaps"].row(0) == ("b", 1, 3, 10, 2, 4, 14)


@pytest.mark.slow
@given(tables(), st.sampled_from(["higher", "lower"]))
def test_every_step_is_what_its_printed_threshold_flags(rows, direction):
    models = [{"name": "m", "score": "s", "direction": direction, "threshold": 0.3}]
    decision = results_of(rows, data=WEIGHTED, models=models, cost_schemes=BY_AMOUNT, block_rows=5).decision
    weight, event, before = rows["w"], rows["y"] == 1, np.zeros(len(rows["y"]), bool)

    def event_rate(cases):
        return approx(weight[cases & event].sum() / weight[cases].sum()) if cases.any() else None

    (table,) = decision.cutoffs
    assert sum(step.rules == ["m"] for step in table.steps) == 1
    for step in table.steps:
        flagged = rows["s"] >= step.threshold if direction == "higher" else rows["s"] <= step.threshold
        assert (step.flag_rate, step.pass_rate) == approx(
            np.array([weight @ flagged, weight @ ~flagged]) / weight.sum()
        )
        assert step.sensitivity == approx(weight[flagged & event].sum() / weight[event].sum())
        assert step.event_rate_passed == event_rate(~flagged)
        assert step.marginal_event_rate == event_rate(flagged & ~before)
        assert step.costs == approx([weight @ (flagged & ~event) + 2 * (weight * rows["amount"]) @ (event & ~flagged)])
        assert (flagged >= before).all()
        before = flagged


def test_the_steps_suit_a_one_percent_alert_rate_and_are_round():
    rows = synthetic(40_000, prevalence=0.01)
    threshold = round(float(np.quantile(rows["s"], 0.99)), 3)
    results = results_of(rows, champion="m", models=[{"name": "m", "score": "s", "threshold": threshold}])
    steps = results.decision.cutoffs[0].steps
    assert [step.flag_rate for step in steps if not step.rules][-1] == approx(0.02, abs=0.002)
    assert len(steps) >= 7
    assert all(step.threshold == round(step.threshold, 3) for step in steps)
    in_use = one(steps, rules=["m"])
    assert (
        f"catches {in_use.sensitivity:.1%} of events by flagging 1.0% of cases, and {steps[-1].sensitivity:.1%}"
        in titles(results)["cutoffs-chart"]
    )
    assert by_headings(results)["cutoffs"].filter(Note="in use")["Threshold"].to_list() == [threshold]


def test_costs_are_for_the_scenario_nearest_to_the_sample_and_show_its_capacity():
    scenarios = [
        {"name": "far", "prevalence": 0.01},
        {"name": "near", "prevalence": 0.25, "population": 100, "capacity": 30},
    ]
    decision = results_of(
        synthetic(), models=two_models(threshold=0.3), scenarios=scenarios, cost_schemes=[SCHEME]
    ).decision
    table = decision.cutoffs[0]
    assert table.scenario == "near"
    assert one(table.steps, rules=["a"]).costs == approx(
        [one(one(decision.cells, scenario="near").costs, rule="a").cost]
    )
    assert (table.steps[0].within_capacity, table.steps[-1].within_capacity) == (True, False)


@pytest.mark.parametrize(
    ("low", "high", "shortest"),
    [
        (0.1234, 0.1391, 0.13),
        (0.1, 0.2, 0.2),
        (-3, 0.004, 0),
        (-0.57, -0.5312, -0.54),
        (619, 640.5, 640),
        (0.3, 0.1 + 0.2, 0.1 + 0.2),
    ],
)
def test_the_shortest_number_between_two_scores(low, high, shortest):
    assert shortest_between(low, high) == shortest


def test_a_strict_rule_is_told_from_a_round_threshold_of_the_same_number():
    rows = synthetic(decimals=1)
    table = by_headings(results_of(rows, models=[{"name": "m", "score": "s", "threshold": 0.3, "inclusive": False}]))
    found = [
        (row["Note"], row["Share of cases: Flagged"]) for row in table["cutoffs"].to_dicts() if row["Threshold"] == 0.3
    ]
    assert [note for note, _ in found] == ["its rule, strict", None]
    assert [share for _, share in found] == pytest.approx([np.mean(rows["s"] > 0.3), np.mean(rows["s"] >= 0.3)])
