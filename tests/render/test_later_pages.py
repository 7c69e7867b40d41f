"""Headings, notes and assumptions after page one, against the config and the numbers that they speak of."""

import pytest

from rankcut.report import contents
from rankcut.sections.comparison.limits import limit_changes
from rankcut.sections.limits.exhibits import tally_in_words
from rankcut.text.money import with_unit
from tests.render.reading import SCENARIOS, by_headings, page, titles, words
from tests.support import SCHEME, one, results_of, synthetic, two_models

ROWS = synthetic(2000)
THREE_ACTIONS = {
    "actions": ["leave", "call", "visit"],
    "policies": [{"name": "p", "model": "m", "thresholds": {"call": 0.2, "visit": 0.5}}],
}


def table(results, key):
    return one([each for own in contents.tables(results).values() for each in own], key=key)


def test_counts_stand_under_the_names_of_their_actions():
    results = results_of(ROWS, actions=["pay", "check"], models=two_models(threshold=0.3), champion="a")
    tables, events, by_a, by_b = by_headings(results), ROWS["y"] == 1, ROWS["s"] >= 0.3, ROWS["t"] >= 0.3
    counts, swaps = tables["confusion"].row(0, named=True), tables["swaps"].row(0, named=True)
    assert counts["Events: Check (TP)"] == (events & by_a).sum()
    assert counts["Non-events: Pay (TN)"] == (~events & ~by_a).sum()
    assert swaps["From “pay” to “check”: Events"] == (events & by_b & ~by_a).sum()
    assert swaps["From “check” to “pay”: Events"] == (events & by_a & ~by_b).sum()
    assert "Flagged means “check”, and passed means “pay”." in table(results, "rates").notes


@pytest.mark.parametrize(
    ("scenarios", "schemes", "heading"),
    [(1, 1, ""), (2, 1, "calm: "), (1, 2, "c: "), (2, 2, "calm, c: ")],
)
def test_a_scenario_or_a_cost_scheme_is_named_only_among_several(scenarios, schemes, heading):
    priced = {"scenarios": SCENARIOS[:scenarios], "cost_schemes": [SCHEME, SCHEME | {"name": "d"}][:schemes]}
    savings = table(results_of(ROWS, models=two_models(threshold=0.3), champion="a", **priced), "savings")
    assert savings.group(savings.records[0]) == f"{heading}cost units per 1,000 cases"


def test_a_limit_on_an_action_names_it_in_its_row_and_in_the_comparison():
    limits = [{"metric": "flag_rate", "action": "visit", "amber": 0.01}, {"metric": "flag_rate", "red": 0.9}]
    results = results_of(ROWS, **THREE_ACTIONS, limits=limits)
    assert dict(by_headings(results)["limits"].select("Of", "Value").rows()) == pytest.approx(
        {"p, at “visit” or stronger": (ROWS["s"] >= 0.5).mean(), "p": (ROWS["s"] >= 0.2).mean()}
    )
    assert tally_in_words(results.limits) == "The 2 checks give 1 amber and 1 green."
    assert tally_in_words(results.limits[:1]) == "The one check is amber."
    assert [change.statement for change in limit_changes(results.limits, [])] == [
        "Flag rate of “p” at “visit” or stronger had amber at 0.01, and now has no limit.",
        "Flag rate of “p” had red at 0.9, and now has no limit.",
    ]


def test_a_scenario_and_its_chart_count_a_capacity_in_places():
    scenario = {"name": "s", "prevalence": 0.3, "population": 1000, "capacity": {"call": 200, "visit": 1}}
    scheme = {"name": "c", "loss": 50, "actions": {"call": {"cost": 1, "stops": 0.2}, "visit": {"cost": 5, "stops": 1}}}
    results = results_of(ROWS, **THREE_ACTIONS, scenarios=[scenario], cost_schemes=[scheme])
    assert one(results.assumptions, id="scenario-s").statement == (
        "The event rate is 30%. Figures are for 1,000 cases. Capacity is 200 places for “call” and 1 place for “visit”."
    )
    action = results.decision.capacity_curves[0].action
    saves = one(one(results.decision.cells[0].costs, rule="p").actions, action=action).next_place_saves
    title = f"“p” would save about {saves:.2g} cost units with each further place for “{action}”"
    assert titles(results)["capacity-chart"] == title


def test_one_cost_unit_is_singular():
    scheme = SCHEME | {"false_positive": {"between": [1, 2]}}
    assert "between 1 cost unit and 2 cost units" in words(page(results_of(ROWS, cost_schemes=[scheme])))
    assert with_unit("1", "points") == "1 points"
