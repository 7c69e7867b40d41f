"""Savings against the champion, the recommendation, and its sentences, against costs worked by hand."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from rankcut.delivery.highlights import highlights
from tests.render.reading import by_headings, page
from tests.support import SCHEME, assert_same_numbers, one, results_of, synthetic, two_models

FREQUENCY = {"weight": {"column": "n", "kind": "frequency"}}
A, B = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}
TEN = SCHEME | {"false_negative": 10}


def scenarios(*prevalences, **more):
    return [{"name": f"s{i}", "prevalence": p, "population": 1000, **more} for i, p in enumerate(prevalences, 1)]


def paired(champion="a", scale=10, only_b=15, others=(), **config):
    """Of 100 events, `a` catches 65 and `b` 60 + `only_b`. Of 900 non-events, `a` flags 90 and `b` 80."""
    rows = {
        "y": [1] * 4 + [0] * 4,
        "s": [1, 1, 0, 0] * 2,
        "t": [1, 0, 1, 0] * 2,
        "n": [scale * n for n in (60, 5, only_b, 35 - only_b, 60, 30, 20, 790)],
    }
    a, b = two_models(threshold=0.5)
    config = {"scenarios": scenarios(0.1), "cost_schemes": [SCHEME]} | config
    return results_of(rows, data=FREQUENCY, champion=champion, models=[a | {"version": "3.1"}, b, *others], **config)


def action(results):
    assert results.summary.recommendation == results.decision.recommendation
    return results.decision.recommendation.action, results.decision.recommendation.rule


def bonett_price(only_first, only_second, cases):
    first, second = (only_first + 1) / (cases + 2), (only_second + 1) / (cases + 2)
    return first - second, (first + second - (first - second) ** 2) / (cases + 2)


@pytest.mark.parametrize("rivals", [1, 3])
def test_a_saving_has_the_paired_interval_widened_for_the_rivals(rivals):
    others = [B | {"name": f"r{i}", "sensitivity": 0.1} for i in range(rivals - 1)]
    saving = one(paired(others=others).decision.savings, rule="b")
    (caught, v1), (spared, v0) = bonett_price(150, 50, 1000), bonett_price(300, 200, 9000)
    half = norm.isf(0.025 / rivals) * np.sqrt(500**2 * v1 + 900**2 * v0)
    assert (saving.saving, saving.level, saving.clear) == (pytest.approx(60), 1 - 0.05 / rivals, True)
    assert saving.interval == pytest.approx(500 * caught + 900 * spared + np.array([-half, half]), rel=1e-3)


def test_a_clear_saving_is_a_switch_on_the_page_and_in_the_terminal():
    results = paired()
    low, high = one(results.decision.savings, rule="b").interval
    sentence = (
        "Switch from “a” (version 3.1), the rule in use, to “b”. "
        f"It saves 60 cost units per 1,000 cases (95% interval {low:.0f} to {high:.0f})."
    )
    assert action(results) == ("switch", "b") and results.summary.advice == [sentence]
    assert sentence in page(results) and f"What to do: {sentence}" in highlights(results)
    assert by_headings(results)["savings"]["Finding"].to_list() == ["clear saving", "no saving", "no saving"]


@pytest.mark.parametrize(
    ("config", "expected", "words"),
    [
        ({"champion": "b"}, ("keep", "b"), "Keep “b”, the rule in use. No usable rule costs less."),
        ({"champion": "b", "scale": 1, "only_b": 6}, ("keep", "b"), "less, though the choice is too close to call."),
        (
            {"scale": 1, "only_b": 6},
            ("undecided", None),
            "“b” would save 15 cost units per 1,000 cases (95% interval −",
        ),
        ({"champion": "flag nobody"}, ("switch", "b"), "It saves 295 cost units"),
        (
            {"only_b": 1, "scenarios": scenarios(0.04, 0.17), "scale": 100},
            ("depends", None),
            "clearly better in “s1”, saving 2.7 cost units per 1,000 cases",
        ),
        (
            {"only_b": 4, "scenarios": scenarios(0.06, 0.17)},
            ("switch", "b"),
            "It saves 0.7 to 7.4 cost units per 1,000 cases, by scenario, and the saving is clear in 1 of the 2",
        ),
        (
            {"only_b": 1, "scale": 100, "scenarios": scenarios(0.1, capacity=148)},
            ("switch", "b"),
            "It costs an extra 10 cost units per 1,000 cases (95% interval 7.2 to 12.7). The rule in use is over",
        ),
        ({"scenarios": scenarios(0.1, capacity=157)}, ("undecided", None), "but capacity is in doubt."),
    ],
)
def test_each_recommendation_and_its_words(config, expected, words):
    results = paired(**config)
    assert action(results) == expected and words in results.summary.advice[0]


def test_a_cheaper_rule_that_is_over_capacity_saves_nothing():
    results = results_of(models=[A, B], champion="B", scenarios=scenarios(0.2, capacity=200), cost_schemes=[TEN])
    saving = one(results.decision.savings, rule="A")
    assert (saving.saving, saving.usable, saving.clear) == (pytest.approx(152), False, False)
    assert action(results) == ("keep", "B")


def test_a_champion_that_is_over_capacity_in_one_scenario_and_best_in_another_depends_on_it():
    grid = [*scenarios(0.2, capacity=200), {"name": "roomy", "prevalence": 0.2, "population": 1000}]
    results = results_of(models=[A, B], champion="A", scenarios=grid, cost_schemes=[TEN])
    assert action(results) == ("depends", None) and "is over capacity in “s1”" in results.summary.advice[0]


def test_of_several_better_rules_the_one_of_least_regret_is_named():
    """B is preferred at the two low prevalences, by 38.8 at most. A is preferred at the high one, by 152."""
    weak = {"name": "weak", "sensitivity": 0.5, "specificity": 0.85}
    results = results_of(models=[weak, B, A], champion="weak", scenarios=scenarios(0.02, 0.03, 0.2), cost_schemes=[TEN])
    assert action(results) == ("switch", "A")
    assert results.summary.advice[0].endswith("Stated rates have no interval, so the saving is taken at face value.")


def test_a_rule_that_flags_the_champions_rows_is_no_reason_to_switch():
    rows = synthetic(2000)
    config = {"models": two_models(threshold=0.25), "champion": "b", "cost_schemes": [SCHEME]}
    assert action(results_of(rows | {"t": rows["s"]}, **config)) == ("keep", "b")


def test_there_is_no_recommendation_without_a_champion_or_without_costs():
    for results in (paired(champion=None), paired(cost_schemes=[])):
        assert (results.summary.recommendation, results.summary.advice, results.decision.savings) == (None, [], [])


def test_it_says_when_another_threshold_would_save_more_than_switching():
    rows = synthetic(3000)
    a, b = two_models(threshold=0.2)
    results = results_of(rows, models=[a | {"threshold": 0.7}, b], champion="a", cost_schemes=[SCHEME])

    def cost(column, threshold):
        return np.where(rows["y"], 5 * (rows[column] < threshold), rows[column] >= threshold).sum()

    (move,) = results.decision.threshold_moves
    lowest = min(cost("s", threshold) for threshold in rows["s"])
    assert cost("s", move.threshold) == lowest
    assert (move.saving, move.beyond_switching) == pytest.approx((cost("s", 0.7) - lowest, cost("t", 0.2) - lowest))
    assert (
        f"more than any switch: {round(move.saving, -1):,.0f} cost units per 3,000 cases" in results.summary.advice[-1]
    )
    strong = results_of(rows, models=[a, b | {"threshold": 0.7}], champion="b", cost_schemes=[SCHEME])
    assert strong.decision.threshold_moves == []


def declining():
    """`s` is much the better score until March, when it loses most of its events."""
    rows = synthetic(12_000)
    rows["s"] = np.where((rows["d"] == "2026-03") & (rows["y"] == 1), 0.55 * rows["s"], rows["s"])
    return pl.DataFrame(rows | {"t": np.where(rows["y"], 0.9, 1) * rows["t"]})


SINCE = {
    "champion": "a",
    "models": [*two_models(threshold=0.22), B | {"name": "vendor", "sensitivity": 0.3}],
    "scenarios": scenarios(0.2, "observed"),
    "cost_schemes": [SCHEME, {"name": "each", "false_positive": 2, "false_negative": {"column": "amount"}}],
}
MONTHS = {"period": {"column": "d", "every": "month"}}


@pytest.mark.parametrize("design", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_the_savings_since_a_change_are_those_of_a_report_on_the_later_periods(design):
    results = results_of(declining(), data=MONTHS | design, block_rows=1500, **SINCE)
    recent, later = results.decision.since_change, declining().filter(pl.col("d") == "2026-03")
    alone = results_of(later, data=design, **SINCE).decision
    assert (recent.first_period, recent.last_period, recent.events) == ("2026-03", "2026-03", later["y"].sum())
    assert_same_numbers(recent.savings, alone.savings, skip=["assumptions"])
    assert (action(results), recent.recommendation.action, recent.differs) == (("keep", "a"), "switch", True)
    assert (
        "in or about 2026-03. On the periods since then, the recommendation would differ: switch to"
        in results.summary.advice[1]
    )


def test_steady_rates_give_no_second_set_of_savings():
    assert results_of(synthetic(3000), data=MONTHS, **SINCE).decision.since_change is None


def test_the_savings_start_after_the_latest_change_though_an_earlier_one_was_larger():
    """`a` misses far more from February. The false alarms of `b` go from 1% to 6% in March."""
    rows = [
        {"d": month, "y": y, "s": s, "t": t, "n": round(10_000 * (a if s else 1 - a) * (b if t else 1 - b))}
        for month, caught, alarms in [("2026-01", 0.9, 0.01), ("2026-02", 0.6, 0.01), ("2026-03", 0.6, 0.06)]
        for y, a, b in [(1, caught, 0.65), (0, 0.02, alarms)]
        for s in (0, 1)
        for t in (0, 1)
    ]
    config = {"models": two_models(threshold=0.5), "scenarios": scenarios(0.1), "cost_schemes": [SCHEME]}
    recent = results_of(rows, data=MONTHS | FREQUENCY, champion="a", **config).decision.since_change
    assert (recent.first_period, recent.recommendation.action) == ("2026-03", "keep")


def test_a_champion_over_capacity_gives_way_to_a_rule_near_it_and_not_to_flagging_nobody():
    results = paired(only_b=1, scale=100, scenarios=scenarios(0.1, capacity=142))
    assert results.decision.cells[0].capacity_in_doubt == ["b"] and action(results) == ("switch", "b")
    assert "“b” may exceed the capacity" in results.summary.advice[0]


def test_a_rule_that_capacity_alone_favours_is_not_called_clearly_better():
    grid = [*scenarios(0.2, capacity=50), {"name": "roomy", "prevalence": 0.2, "population": 1000}]
    (advice,) = results_of(models=[A, B], champion="A", scenarios=grid, cost_schemes=[TEN]).summary.advice
    assert "flag nobody" not in advice and advice.endswith("The rule in use is over capacity in “s1”.")


def test_it_depends_does_not_deny_a_rule_that_is_cheaper_everywhere():
    results = paired(scale=1, only_b=6, scenarios=scenarios(0.01, 0.17))
    assert action(results) == ("depends", None)
    assert all(saving.saving > 0 for saving in results.decision.savings if saving.rule == "b")
    assert "“b” may be better everywhere, but nowhere clearly." in results.summary.advice[0]


def test_a_clear_lead_that_widening_undoes_says_why():
    results = paired(scale=1, only_b=15, others=[B | {"name": f"r{i}", "sensitivity": 0.1} for i in range(9)])
    assert (action(results)[0], results.decision.cells[0].verdict) == ("undecided", "clear")
    assert "could be noise, given the number of rivals." in results.summary.advice[0]


def test_a_saving_between_the_baselines_is_not_put_down_to_stated_rates():
    results = paired(champion="flag nobody", scenarios=scenarios(0.3))
    assert one(results.decision.savings, rule="flag everybody").clear and "Stated" not in results.summary.advice[0]
    assert "rates have no interval, so any saving" in page(results)
    assert "Stated rates have no interval, so any saving" not in page(results)


def test_a_chosen_champion_is_kept_when_its_fixed_twin_only_seems_cheaper():
    rows, chosen = synthetic(), {"name": "chosen", "score": "s", "threshold": "youden"}
    twin = chosen | {"name": "twin", "threshold": results_of(rows, models=[chosen]).decision.rules[0].threshold}
    results = results_of(rows, models=[chosen, twin], champion="chosen", cost_schemes=[SCHEME | {"false_negative": 2}])
    assert one(results.decision.savings, rule="twin").saving > 0 and action(results) == ("keep", "chosen")
    assert "The preferred rule flags the same cases" in results.summary.advice[0]
