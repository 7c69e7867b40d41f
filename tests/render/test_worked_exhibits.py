"""The decision section's titles and columns, on a sample in which no two counts are alike."""

import pytest

from tests.render.reading import by_headings, titles
from tests.support import SCHEME, one, results_of, two_models

COUNTS = {  # (group, label): cases, flagged by `a`, flagged by `b`
    ("north", 1): (100, 90, 50),
    ("north", 0): (400, 40, 80),
    ("south", 1): (60, 30, 36),
    ("south", 0): (240, 12, 72),
}
CONFUSION = ["Events: Flagged (TP)", "Events: Missed (FN)", "Non-events: Flagged (FP)", "Non-events: Passed (TN)"]


@pytest.fixture(scope="module")
def results():
    """`a` catches 120 of 160 events with 52 of 640 false alarms. `b` catches 86 with 152."""
    cases = [
        (group, label, 0.705 if i < by_a else 0.055, 0.365 if i < by_b else 0.135)
        for (group, label), (size, by_a, by_b) in COUNTS.items()
        for i in range(size)
    ]
    return results_of(
        dict(zip("gyst", zip(*cases, strict=True), strict=True)),
        data={"segments": ["g"]},
        models=two_models(probability=True, threshold=0.3),
        scenarios=[{"name": "s", "prevalence": 0.1, "population": 1600}],
        cost_schemes=[SCHEME],
    )


def test_counts_and_rates_stand_under_their_own_headings(results):
    tables = by_headings(results)
    assert tables["confusion"].select(CONFUSION).rows()[:2] == [(120, 40, 52, 588), (86, 74, 152, 488)]
    rates = tables["rates"].select("Sensitivity: Rate", "Specificity: Rate", "Precision: Rate", "Accuracy")
    assert rates.row(0) == pytest.approx((120 / 160, 588 / 640, 120 / 172, 708 / 800))


def test_a_projection_scales_each_class_to_the_scenario(results):
    """It has 160 events and 1,440 non-events."""
    row = by_headings(results)["projections"].select(*CONFUSION, "All flagged", "Precision", "Accuracy").row(0)
    assert row == pytest.approx((120, 40, 117, 1323, 237, 120 / 237, 1443 / 1600))


def test_a_groups_rates_are_multiples_of_the_largest_groups(results):
    south = one(results.decision.slices, rule="a", value="south")
    ratios = (south.flag_rate_ratio, south.false_negative_rate_ratio, south.false_positive_rate_ratio)
    assert ratios == pytest.approx(((42 / 300) / (130 / 500), 0.5 / 0.1, 0.05 / 0.1))


def test_titles_name_the_cheapest_model_and_the_rule_that_catches_most(results):
    found = titles(results)
    cost = f"{5 * 40 + 117} cost units per 1,600 cases"
    assert found["cost-curves"] == f"The lowest cost is {cost}, for “a”"
    assert found["operating-points"] == "Of the models' rules, “a” catches the most events, 75.0%"


def test_titles_name_the_weakest_group(results):
    found = titles(results)
    assert found["auc-chart-by-1"] == "The lowest AUC is 0.650, for “b” in “north” (tied with 1 other)"
    assert found["rates-chart-by-1"] == "The lowest sensitivity is 50.0%, for “a” in “south” (tied with 1 other)"


def test_the_decision_curves_title_counts_the_thresholds_that_beat_both_baselines(results):
    def beats_both(t):
        everybody = 160 - 640 * t / (1 - t)
        return 0.055 < t < 0.705 and 120 - 52 * t / (1 - t) > max(everybody, 0)

    wins = sum(beats_both(k / 100) for k in range(1, 100))
    assert titles(results)["decision-curves"] == f"“a” beats flagging everybody or nobody at {wins} of 99 thresholds"


def test_prices_costs_and_ratios_stand_under_their_own_headings(results):
    tables = by_headings(results)
    assert tables["cost-schemes"].select("Cost of one case: False alarm", "Cost of one case: Miss").row(0) == (1, 5)
    costs = tables["costs"]
    assert costs["Cost"].to_list() == pytest.approx([5 * 40 + 117, 5 * 74 + 342, 5 * 160, 1440])
    assert costs.select("95% interval, lower", "95% interval, upper").rows()[:2] == [
        cost.interval for cost in results.decision.cells[0].costs[:2]
    ]
    assert tables["cheapest-thresholds"].select("Sensitivity", "Specificity").row(0) == pytest.approx((0.75, 588 / 640))
    assert tables["ratios-by-1"].select("Misses: Ratio", "False alarms: Ratio").row(1) == pytest.approx((5, 0.5))


def test_the_tables_mark_the_rules_over_capacity_and_the_least_regret():
    """At 20%, A flags 240 and B 172, so only B and flagging nobody can serve in both scenarios."""
    scenarios = [{"name": f"{p}", "prevalence": p, "population": 1000, "capacity": 200} for p in (0.05, 0.2)]
    models = [
        {"name": "A", "sensitivity": 0.8, "specificity": 0.9},
        {"name": "B", "sensitivity": 0.7, "specificity": 0.96},
    ]
    tables = by_headings(results_of(models=models, scenarios=scenarios, cost_schemes=[SCHEME]))
    assert tables["projections"]["Capacity"].to_list()[4:] == ["exceeded", None, None, "exceeded"]
    assert tables["regrets"]["Standing"].to_list() == [None, "least regret", None, None]
