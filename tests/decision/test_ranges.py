"""Prevalences and prices that are known only as a range."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rankcut.errors import InputError
from tests.decision.test_champion_config import config_with
from tests.render.reading import by_headings
from tests.support import SCHEME, one, results_of, synthetic, two_models

A, B = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}


def between(ends):
    return {"between": list(ends)}


def ranged(prevalence, miss, models=(A, B), alarm=1, capacity=None, **config):
    scenario = {"name": "s", "prevalence": prevalence, "population": 1000, "capacity": capacity}
    scheme = {"name": "c", "false_positive": alarm, "false_negative": miss}
    return results_of(models=list(models), scenarios=[scenario], cost_schemes=[scheme], **config)


def spans(low, high):
    return st.tuples(st.floats(low, high), st.floats(1.05, 4)).map(lambda pair: (pair[0], pair[0] * pair[1]))


@pytest.mark.slow
@given(
    st.lists(st.tuples(st.floats(0.3, 0.95), st.floats(0.6, 0.99)), min_size=1, max_size=4),
    spans(0.01, 0.2),
    spans(2, 20),
    spans(0.5, 1),
    st.one_of(st.just(1000), st.floats(50, 600)),
)
@example([(0.8, 0.9), (0.7, 0.96)], (0.04, 0.12), (9.9, 10.0), (0.99, 1.0), 150)  # A wins only between the corners
def test_the_verdict_and_the_regret_agree_with_a_dense_grid(pairs, prevalences, misses, alarms, capacity):
    models = [{"name": f"r{i}", "sensitivity": a, "specificity": b} for i, (a, b) in enumerate(pairs)]
    cell = ranged(between(prevalences), between(misses), models, between(alarms), capacity).decision.cells[0]
    caught, passed = np.array([*pairs, (0, 1), (1, 0)]).T
    axes = np.linspace(*prevalences, 2001), np.linspace(*misses, 5), np.linspace(*alarms, 5)
    p, miss, alarm = (axis[..., None] for axis in np.meshgrid(*axes))
    worked = np.minimum(capacity / np.maximum(1000 * (p * caught + (1 - p) * (1 - passed)), 1e-9), 1)
    costs = 1000 * (p * miss * (1 - worked * caught) + (1 - p) * alarm * worked * (1 - passed))
    costs = costs if capacity == 1000 else costs[..., :-1]  # there is no room to flag everybody
    best = [cost.rule for cost in cell.costs].index(cell.preferred)
    regret = (costs[..., best] - costs.min(axis=-1)).max()
    step = 1000 * np.ptp(prevalences) / 2000 * (misses[1] + alarms[1])  # the most that one step can move an excess
    assert cell.regret_across_ranges == pytest.approx(regret, abs=step if capacity < 1000 else 1e-6)
    assert cell.holds_across_ranges == (regret < 1e-6)


def test_it_says_where_the_choice_changes_and_the_most_that_it_can_lose():
    """At the midpoints B costs 188 and A 195. They break even at a prevalence of 3 / 53, or with a miss at 11.4."""
    results = ranged(between(["2%", "8%"]), between([6, 14]), champion="A")
    cell = results.decision.cells[0]
    assert (cell.preferred, cell.cost, cell.regret_across_ranges) == ("B", pytest.approx(188), pytest.approx(56.8))
    assert [(c.quantity, c.rising, c.value, c.successor) for c in cell.changes_in_ranges] == [
        ("prevalence", True, pytest.approx(3 / 53), "A"),
        ("false_negative", True, pytest.approx(11.4), "A"),
    ]
    assert by_headings(results)["ranges"]["The most that it can lose: Where"].to_list() == [
        "Against “A”, with the event rate at 8.0% and the cost of a missed event at 14."
    ]
    assert results.summary.decision.endswith(
        "Within the stated ranges, the choice changes to “A” once the event rate is above 5.7%. "
        "Holding to it can lose up to 56.8 cost units per 1,000 cases."
    )
    assert "rests on the midpoints" in results.summary.advice[-1]
    (point,) = results.decision.preference_map.points
    assert (point.prevalence_range, point.cost_ratio_range) == ((0.02, 0.08), (6, 14))


def test_two_ranges_can_change_a_choice_that_neither_changes_alone():
    results = ranged(between([0.035, 0.055]), between([8, 12]))
    assert results.decision.cells[0].holds_across_ranges is False
    assert by_headings(results)["ranges"]["Where it changes"][0] == "Only when several values move together."


def test_a_choice_that_holds_says_so_and_each_range_is_an_assumption():
    results = ranged(between([0.02, 0.03]), between([8, 12]))
    assert results.summary.decision.endswith("The choice holds across the stated ranges.")
    for name, words in [
        ("range-prevalence-s", "between 2% and 3%"),
        ("range-false-negative-c", "between 8 cost units and 12 cost units"),
    ]:
        assert words in one(results.assumptions, id=name).statement and name in results.decision.cells[0].assumptions
    assert ranged(0.02, 10).decision.cells[0].holds_across_ranges is None


def test_a_factor_on_a_column_can_be_a_range():
    def cell(times):
        scheme = SCHEME | {"false_negative": {"column": "amount", "times": times}}
        return results_of(synthetic(), models=two_models(threshold=[0.2, 0.5]), cost_schemes=[scheme]).decision.cells[0]

    found = cell(between([0.05, 0.55]))
    assert [cost.cost for cost in found.costs] == pytest.approx([cost.cost for cost in cell(0.3).costs])
    worst = max(one(cell(end).costs, rule=found.preferred).excess for end in (0.05, 0.55))
    assert found.regret_across_ranges == pytest.approx(worst) and worst > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scenarios: [{name: s, prevalence: {between: [8%, 2%]}}]", r"prevalence.between runs from 0.08 down to 0.02"),
        ("scenarios: [{name: s, prevalence: {between: [2, 8]}}]", r"between\[0\] is 2, .* write 0.02 or 2%"),
        ("scenarios: [{name: s, prevalence: [2%, 8%]}]", r"prevalence is a list. For a range, write \{between"),
        ("cost_schemes: {name: c, false_positive: 1, false_negative: {between: [1,000, 3,000]}}", "two numbers"),
        ("cost_schemes: {name: c, false_positive: 1, false_negative: {between: [5, 5]}}", "negative.between has 5 at"),
        ("cost_schemes: {name: c, false_positive: 1, false_negative: {column: a, between: [1, 2]}}", "write times"),
        (
            "cost_schemes: {name: c, false_positive: 1, true_positive: 3, false_negative: {between: [2, 9]}}",
            "true_positive is above false_negative.*both ends of each range",
        ),
    ],
)
def test_a_bad_range_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=f"a.yaml:7: .*{message}"):
        config_with(line)


@pytest.mark.slow
def test_the_choice_is_not_lost_to_a_rule_that_flags_the_same_rows():
    """A chosen threshold's folds give it other rates than its fixed twin's."""
    rows, models = synthetic(), [{"name": "chosen", "score": "s", "threshold": "youden"}]
    twin = {"name": "twin", "score": "s", "threshold": results_of(rows, models=models).decision.rules[0].threshold}
    for miss in np.geomspace(1, 6, 8).tolist():
        scheme = SCHEME | {"false_negative": between([miss, 1.5 * miss])}
        (cell,) = results_of(rows, models=[*models, twin], cost_schemes=[scheme]).decision.cells
        assert cell.holds_across_ranges or cell.worst_in_ranges.cheapest not in cell.same_as
