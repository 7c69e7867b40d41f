"""What would change the answer, in words, against worked break-evens.

Per case, at prevalence p and cost ratio r, A costs 0.2 r p + 0.1 (1 - p) and B costs 0.3 r p + 0.04 (1 - p).
They break even where r p / (1 - p) = 0.6. Flagging everybody costs 1 - p, and meets A where r p / (1 - p) = 4.5.
"""

import pytest

from tests.decision.tiers import tiered
from tests.render.reading import by_headings, page, words
from tests.support import SCHEME, one, results_of, synthetic

A = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}
B = {"name": "B", "sensitivity": 0.7, "specificity": 0.96}
MISS, PREVALENCE = "the cost of a missed event", "the event rate"
EVERYBODY = "the blanket rule “flag everybody”"


def at(prevalence, models=(A, B), **scenario):
    scenarios = [{"name": "s", "prevalence": prevalence, "population": 1000, **scenario}]
    return results_of(models=list(models), scenarios=scenarios, cost_schemes=[SCHEME | {"false_negative": 10}])


def sentences(*endings):
    return [f"{ending}." for ending in endings]


@pytest.mark.parametrize(
    ("assumption", "endings"),
    [
        (
            "scenario-s",
            [
                f"If {PREVALENCE} falls from 10.0% to below 5.7%, “B” becomes cheaper",  # odds of 0.06
                f"If {PREVALENCE} rises from 10.0% to above 31.0%, {EVERYBODY} becomes cheaper",  # odds of 0.45
            ],
        ),
        (
            "costs-c",
            [
                f"If {MISS} falls from 10 cost units to below 5.4 cost units, “B” becomes cheaper",
                f"If {MISS} rises from 10 cost units to above 40.5 cost units, {EVERYBODY} becomes cheaper",
            ],
        ),
        (
            "rates-carry-over",  # A leads by 46, which is 4.6 of the 100 events or 46 of the 900 non-events
            [
                "If the catch rate of “A” falls from 80.0% to below 75.4%, “B” becomes cheaper",
                "If the false-alarm rate of “A” rises from 10.0% to above 15.1%, “B” becomes cheaper",
            ],
        ),
    ],
)
def test_each_tipping_point_names_its_direction_and_the_nearest_is_on_the_first_page(assumption, endings):
    results = at(0.1)
    assert one(results.assumptions, id=assumption).tipping_points == sentences(*endings)
    assert next(f.statement for f in results.summary.flips if f.assumption == assumption) == sentences(endings[0])[0]


def test_a_nearer_change_to_a_baseline_does_not_hide_the_one_between_the_models():
    statements = [flip.statement for flip in at(0.25).summary.flips if flip.assumption == "scenario-s"]
    assert statements == sentences(
        f"If {PREVALENCE} rises from 25.0% to above 31.0%, {EVERYBODY} becomes cheaper",
        f"If {PREVALENCE} falls from 25.0% to below 5.7%, “B” becomes cheaper",
    )


def test_the_table_gives_the_same_tipping_points():
    (row,) = by_headings(at(0.1))["tipping-points"].to_dicts()
    expected = {
        "Prevalence: Now": 0.1,
        "Prevalence: Below": 0.06 / 1.06,
        "Prevalence: Above": 0.45 / 1.45,
        "Cost ratio: Now": 10,
        "Cost ratio: Below": 5.4,
        "Cost ratio: Above": 40.5,
        "Sensitivity: Below": 0.754,
        "Specificity: Below": 0.9 - 46 / 900,
    }
    assert {heading: row[heading] for heading in expected} == pytest.approx(expected)
    assert (row["Prevalence: Below, to"], row["Prevalence: Above, to"]) == ("B", "flag everybody")


@pytest.mark.parametrize(
    ("capacity", "sentence"),
    [
        (100, "If the capacity rises from 100 to above 159, “A” becomes cheaper."),
        (500, "If the capacity falls from 500 to below 159, “B” becomes cheaper."),
    ],
)
def test_the_capacity_named_is_where_the_worked_cases_save_the_same(capacity, sentence):
    """A's 170 flags save 710, and B's 106 save 664."""
    results = at(0.1, capacity=capacity)
    assert one(results.decision.cells[0].tipping_points, quantity="capacity").value == pytest.approx(170 * 664 / 710)
    assert sentence in [flip.statement for flip in results.summary.flips]


def test_a_threshold_chosen_for_the_costs_is_said_to_stay_where_it_is():
    threshold = {"min_cost": {"scenario": "s", "cost_scheme": "c"}}
    models, scenarios = [{"name": "m", "score": "s", "threshold": threshold}], [{"name": "s", "prevalence": 0.2}]
    results = results_of(synthetic(), models=models, scenarios=scenarios, cost_schemes=[SCHEME])
    assert "One thing moves at a time, thresholds stay where they are" in words(page(results))


def test_more_capacity_is_not_offered_for_a_rule_that_costs_more():
    """Flagging everybody is over capacity, and dearer than A."""
    assert not any("capacity rises" in flip.statement for flip in at(0.1, capacity=500).summary.flips)


def test_at_a_break_even_any_move_tips_the_choice():
    (wanted,) = sentences(f"If {PREVALENCE} rises at all, “A” becomes cheaper")
    assert wanted in [flip.statement for flip in at(0.06 / 1.06).summary.flips]


def test_a_price_that_is_a_whole_column_tips_at_a_share_of_it():
    """Flagging catches 300 events of 10 each, with 1,200 false alarms of 1. So it pays down to 40% of their amount."""
    rows = [(0.9, 300, 1200, {"amount": 10}), (0.1, 100, 8400, {"amount": 10})]
    scheme = SCHEME | {"false_negative": {"column": "amount"}}
    results = tiered(rows, models=[{"name": "m", "score": "s", "threshold": 0.5}], cost_schemes=[scheme])
    wanted = f"If {MISS} falls from 100% of amount to below 40%, the blanket rule “flag nobody” becomes cheaper."
    assert wanted in one(results.assumptions, id="costs-c").tipping_points
