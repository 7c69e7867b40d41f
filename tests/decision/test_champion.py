"""Savings against the champion, the recommendation, and its sentences, against costs worked by hand."""

import re

import numpy as np
import pytest
from scipy.stats import norm

from rankcut.delivery.highlights import highlights
from rankcut.sections.summary.phrases import STATED_RATES
from tests.decision.tiers import at, tiered, with_capacity
from tests.render.reading import by_headings, page, words
from tests.support import SCHEME, one, results_of, synthetic, two_models

FREQUENCY = {"weight": {"column": "n", "kind": "frequency"}}
A, B = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}
CHANGE = "There would be 100 events in 1,000 cases. The change would catch"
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
    results, sentence = paired(), "Switch to “b”. It saves about 60 cost units per 1,000 cases."
    assert action(results) == ("switch", "b")
    assert results.summary.advice == [sentence, f"{CHANGE} 10 more events, and flag 10 fewer non-events."]
    assert sentence in words(page(results)) and any(sentence in line for line in highlights(results))
    assert by_headings(results)["savings"]["Finding"].to_list() == ["clear saving", "no saving", "no saving"]


KEEP = "Keep “b”. No rule that acts differently costs less."
PER = "cost units per 1,000 cases"


@pytest.mark.parametrize(
    ("config", "expected", "sentences"),
    [
        ({"champion": "b"}, ("keep", "b"), [KEEP]),
        ({"champion": "b", "scale": 1, "only_b": 6}, ("keep", "b"), [KEEP, "Its lead over “a” could be noise."]),
        (
            {"champion": "flag nobody"},
            ("switch", "b"),
            [
                f"Switch to “b”. It saves about 295 {PER}.",
                f"{CHANGE} 75 more events, and flag 80 more non-events.",
            ],
        ),
        (
            {"only_b": 5, "scale": 100},
            ("switch", "b"),
            [
                f"Switch to “b”. It saves about 10 {PER}.",
                f"{CHANGE} as many events, and flag 10 fewer non-events.",
            ],
        ),
        (  # `b` saves (1 - p) / 90 - p / 5 for each case, which is 0 at p = 1/19
            {"only_b": 1, "scenarios": scenarios(0.04, 0.17), "scale": 100},
            ("depends", None),
            [
                "It depends on the event rate. Below about 5.3%, it pays to switch to “b”.",
                f"Switching would lose about 24.8 {PER} in the “s2” scenario, where the rate is 17.0%.",
            ],
        ),
        (  # now it saves (1 - p) / 90 - p / 20, which is 0 at p = 2/11, and the sample has the rate of s1
            {"only_b": 4, "scenarios": scenarios(0.1, 0.4), "scale": 1000},
            ("depends", None),
            [
                "It depends on the event rate. At the 10.0% seen in this data, it pays to switch to “b”. "
                "Above about 18.2%, it does not.",
                f"Switching would lose about 13.3 {PER} in the “s2” scenario, where the rate is 40.0%.",
                "The largest saving in the “s2” scenario comes from “flag everybody”.",
            ],
        ),
        (  # `a` works 142 of its 155, and so saves 215.3 in place of 235. `b` has room, and saves 225.
            {"only_b": 1, "scale": 100, "scenarios": scenarios(0.1, capacity=142)},
            ("switch", "b"),
            [
                f"Switch to “b”. It saves about 9.7 {PER}.",
                f"{CHANGE} 1 more event, and flag 2 fewer non-events.",
            ],
        ),
    ],
)
def test_each_recommendation_and_its_words(config, expected, sentences):
    results = paired(**config)
    assert (action(results), results.summary.advice) == (expected, sentences)


def test_a_saving_that_could_be_noise_is_undecided():
    results = paired(scale=1, only_b=6)
    assert action(results) == ("undecided", None)
    assert results.summary.advice[0] == f"Undecided. “b” would save about 15 {PER}, but that could be noise."


def test_a_rival_that_costs_the_same_and_flags_fewer_is_undecided():
    results = paired(only_b=3)
    assert results.summary.advice == ["Undecided: no rule costs less than “a”, but another is as cheap."]


def test_a_switch_that_is_clear_in_one_scenario_says_which():
    """`b` saves 1,000 × ((1 − p) / 90 − p / 20)."""
    results = paired(only_b=4, scenarios=scenarios(0.06, 0.17))
    first, people = results.summary.advice
    assert action(results) == ("switch", "b") and re.findall(r"\d\.\d", first) == ["0.7", "7.4"]
    assert first.endswith("The evidence for the saving in “s2” is weak.")
    assert people == (
        "The “s1” scenario has 60 events in 1,000 cases. "
        "The change would catch 1 fewer event, and flag 10 fewer non-events."
    )


def test_a_champion_with_no_rival_but_the_baselines_is_kept_in_those_words():
    results = results_of(models=[A], champion="A", scenarios=scenarios(0.2), cost_schemes=[TEN])
    assert results.summary.advice == ["Keep “A”. Treating every case alike costs no less, and it has no other rival."]


def test_a_rule_over_capacity_saves_what_its_worked_cases_do():
    """A's 240 flags would save 1,520, and B's 172 save 1,368. So A needs 216 places."""
    for capacity, expected in [(200, ("keep", "B")), (230, ("switch", "A"))]:
        results = results_of(
            models=[A, B], champion="B", scenarios=scenarios(0.2, capacity=capacity), cost_schemes=[TEN]
        )
        assert one(results.decision.savings, rule="A").saving == pytest.approx(1520 * capacity / 240 - 1368)
        assert action(results) == expected


def test_a_champion_that_is_over_capacity_in_one_scenario_and_best_in_another_depends_on_it():
    grid = [*scenarios(0.2, capacity=200), {"name": "roomy", "prevalence": 0.2, "population": 1000}]
    assert results_of(models=[A, B], champion="A", scenarios=grid, cost_schemes=[TEN]).summary.advice == [
        "It depends on the scenario. The rival “B” is cheaper in the “s1” scenario.",
        f"But switching would lose 152 {PER} in the “roomy” scenario.",
        "In the “s1” scenario, “A” would flag 240 of the 1,000 cases, but there is room for only 200. "
        "The figures assume that the excess goes to “pass”.",
        STATED_RATES,
    ]


def test_a_rival_that_catches_more_is_cheaper_above_the_break_even():
    """They meet at odds of 0.06 / (10 × 0.1)."""
    results = results_of(models=[A, B], champion="B", scenarios=scenarios(0.02, 0.2), cost_schemes=[TEN])
    assert results.summary.advice[0].endswith("Above about 5.7%, it pays to switch to “A”.")


def test_a_baseline_over_capacity_is_no_rule_to_switch_to():
    """At a prevalence of 50%, flagging everybody costs 500, and A 1,050."""
    grid = [*scenarios(0.5, capacity=999), {"name": "roomy", "prevalence": 0.5, "population": 1000}]
    assert results_of(models=[A], champion="A", scenarios=grid, cost_schemes=[TEN]).summary.advice[:2] == [
        "It depends on the scenario. The rival “flag everybody” is cheaper in the “roomy” scenario.",
        "It is over capacity in the “s1” scenario.",
    ]


def test_it_depends_on_the_costs_and_names_the_best_rule_under_the_others():
    """With misses at 0.1, A costs 84 and flagging nobody 20. At 100, A costs 4,080 and flagging everybody 800."""
    schemes = [TEN | {"name": name, "false_negative": miss} for name, miss in [("low", 0.1), ("high", 100)]]
    assert results_of(models=[A], champion="A", scenarios=scenarios(0.2), cost_schemes=schemes).summary.advice[:3] == [
        "It depends on the costs. The rival “flag nobody” is cheaper with “low” costs.",
        f"But switching would lose 15,920 {PER} with “high” costs.",
        "The largest saving with “high” costs comes from “flag everybody”.",
    ]


def test_of_several_better_rules_the_one_of_least_regret_is_named():
    """B is preferred at the two low prevalences, by 38.8 at most. A is preferred at the high one, by 152."""
    weak = {"name": "weak", "sensitivity": 0.5, "specificity": 0.85}
    results = results_of(models=[weak, B, A], champion="weak", scenarios=scenarios(0.02, 0.03, 0.2), cost_schemes=[TEN])
    assert action(results) == ("switch", "A") and results.summary.advice[-1] == STATED_RATES


def test_a_rule_of_least_regret_that_is_nowhere_the_cheapest_says_so():
    weak, middle = B | {"name": "weak", "specificity": 0.8}, {"name": "C", "sensitivity": 0.74, "specificity": 0.93}
    results = results_of(
        models=[weak, B, A, middle], champion="weak", scenarios=scenarios(0.02, 0.09), cost_schemes=[TEN]
    )
    assert action(results) == ("switch", "C") and "“B” and “A” may cost less still." in results.summary.advice


def test_it_depends_on_both_where_both_vary():
    schemes = [TEN, TEN | {"name": "low", "false_negative": 1}]
    advice = results_of(models=[A, B], champion="A", scenarios=scenarios(0.2, 0.3), cost_schemes=schemes).summary.advice
    assert advice[0] == "It depends on the scenario and costs. The rival “B” is cheaper with “low” costs."


def test_a_switch_names_a_rival_that_may_be_as_good():
    results = paired(champion="flag nobody", scale=1, only_b=6)
    assert action(results) == ("switch", "b") and "It is not clearly cheaper than “a”." in results.summary.advice


def test_a_rule_that_flags_the_champions_rows_is_no_reason_to_switch():
    rows = synthetic(2000)
    config = {"models": two_models(threshold=0.25), "champion": "b", "cost_schemes": [SCHEME]}
    assert action(results_of(rows | {"t": rows["s"]}, **config)) == ("keep", "b")


def test_there_is_no_recommendation_without_a_champion_or_without_costs():
    for results in (paired(champion=None), paired(cost_schemes=[])):
        assert (results.summary.recommendation, results.summary.advice, results.decision.savings) == (None, [], [])


def test_a_clear_saving_in_one_scenario_counts_for_more_than_an_unclear_one_in_all():
    """At a prevalence of 1%, `a` costs 116.5 and flagging nobody 50. They meet at odds of 0.1 / (5 × 0.65)."""
    results = paired(scale=1, only_b=6, scenarios=scenarios(0.01, 0.17))
    assert all(saving.saving > 0 for saving in results.decision.savings if saving.rule == "b")
    assert results.summary.advice[0].endswith("Below about 3.0%, it pays to switch to “flag nobody”.")


def test_a_clear_lead_that_widening_undoes_says_why():
    results = paired(scale=1, only_b=15, others=[B | {"name": f"r{i}", "sensitivity": 0.1} for i in range(9)])
    assert (action(results)[0], results.decision.cells[0].verdict) == ("undecided", "clear")
    assert results.summary.advice[1] == "Its lead looks clear alone, but not given the number of rivals."


def test_a_saving_between_the_baselines_is_not_put_down_to_stated_rates():
    results = paired(champion="flag nobody", scenarios=scenarios(0.3))
    assert one(results.decision.savings, rule="flag everybody").clear
    assert "Stated" not in " ".join(results.summary.advice)


def test_a_chosen_champion_is_kept_when_its_fixed_twin_only_seems_cheaper():
    rows, chosen = synthetic(), {"name": "chosen", "score": "s", "threshold": "youden"}
    twin = chosen | {"name": "twin", "threshold": results_of(rows, models=[chosen]).decision.rules[0].threshold}
    results = results_of(rows, models=[chosen, twin], champion="chosen", cost_schemes=[SCHEME | {"false_negative": 2}])
    assert one(results.decision.savings, rule="twin").saving > 0 and action(results) == ("keep", "chosen")
    assert results.summary.advice[0] == "Keep “chosen”. No rule that acts differently costs less."


def test_a_scenario_in_which_a_full_queue_makes_two_rules_alike_does_not_stop_a_switch():
    grid = [*with_capacity(550), {"name": "roomy", "prevalence": "observed"}]
    results = tiered(models=[at(0.2, "a"), at(0.5, "b")], champion="a", scenarios=grid)
    assert [each.saving for each in results.decision.savings if each.rule == "b"] == pytest.approx([0, 600])
    assert action(results) == ("switch", "b")
