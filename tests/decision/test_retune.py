"""Retuning the rule in use. In TIERS, a threshold of 0.8 costs 3,600, one of 0.7 costs 2,700 and one of 0.6 2,400."""

import numpy as np
import pytest

from tests.decision.tiers import TIERS, advised, at, banded, tiered, with_capacity
from tests.support import SCHEME, one, results_of, synthetic

MOVING = "Keeping “m” and moving its threshold would save"
IN_USE = {"models": [at(0.8)], "champion": "m"}
PER = "cost units per 10,000 cases"


def found(results):
    """The new threshold, and its saving in each cell."""
    retune = results.decision.retune
    return retune and (retune.rule.threshold, *(round(each.saving, 6) for each in retune.savings))


def test_a_threshold_that_is_clearly_too_dear_is_retuned():
    results = tiered(**IN_USE)
    assert (advised(results), found(results)) == (("retune", "m"), (0.6, 1200))
    assert results.summary.advice == [
        f"Retune “m”. That saves about 1,200 {PER}.",
        "The new rule: flag when s ≥ 0.6.",
        "There would be 1,000 events in 10,000 cases. "
        "The change would catch 300 more events, and flag 300 more non-events.",
    ]
    assert one(results.summary.flips, assumption="costs-c").statement == (
        "If the cost of a missed event falls from 5 cost units to below 1 cost unit, “m” becomes cheaper."
    )


def test_the_retuned_rule_is_one_more_rival_but_never_competes():
    decision = tiered(models=[at(0.8), at(0.2, "b")], champion="m").decision
    assert decision.cells[0].preferred == "b" and "m, retuned" not in [rule.name for rule in decision.rules]
    assert (one(decision.savings, rule="b").level, decision.retune.savings[0].level) == (0.95, 0.975)


def test_the_best_threshold_is_kept_without_a_word_on_retuning():
    results = tiered(models=[at(0.5)], champion="m")
    assert (advised(results), found(results), len(results.summary.advice)) == (("keep", "m"), None, 1)


@pytest.mark.parametrize(("saving", "action"), [(71, "keep"), (73, "retune")])
def test_a_clear_saving_must_reach_two_percent_of_the_cost(saving, action):
    results = tiered([TIERS[0], (0.6, 300, 1500 - saving), (0.1, 400, 7000)], scale=1000, **IN_USE)
    assert (advised(results)[0], found(results)) == (action, (0.6, 1000 * saving) if action == "retune" else None)


def test_a_large_saving_that_could_be_noise_is_not_mentioned():
    results = tiered(scale=0.01, **IN_USE)
    assert (advised(results), found(results)) == (("keep", "m"), None)


@pytest.mark.parametrize(("flagged", "expected"), [({0.9, 0.7}, ("retune", "m")), ({0.9, 0.7, 0.6}, ("switch", "b"))])
def test_it_must_have_less_regret_than_a_rule_that_earns_a_switch(flagged, expected):
    rows = [(*tier, {"t": int(tier[0] in flagged)}) for tier in TIERS]
    results = tiered(rows, models=[at(0.8), at(1, "b", "t")], champion="m")
    assert advised(results) == expected
    assert (f"{MOVING} about 1,200 {PER}." in results.summary.advice) == (expected[0] == "switch")


def test_it_is_only_mentioned_when_it_is_dearer_in_another_cell():
    """With a miss at 0.75, the tiers of 0.7 and 0.6 save 50 and -125. So 0.7 risks 300, and 0.6 risks 125."""
    results = tiered(cost_schemes=[SCHEME, SCHEME | {"name": "low", "false_negative": 0.75}], **IN_USE)
    assert (advised(results), found(results)) == (("keep", "m"), (0.6, 1200, -75))
    assert results.summary.advice[-1] == f"{MOVING} about 1,200 {PER} with “c” costs."


def test_the_threshold_of_least_regret_need_be_the_best_in_no_cell():
    """At 0.7, 0.6 and 0.3, the regrets are 0, 100 and 1,500 with a miss at 1, and 1,200, 400 and 0 at 10."""
    schemes = [SCHEME | {"name": f"c{miss}", "false_negative": miss} for miss in (1, 10)]
    assert found(tiered(cost_schemes=schemes, **IN_USE)) == (0.6, 0, 2700)


def test_only_the_cells_of_the_first_unit_set_the_threshold():
    other = {"name": "d", "unit": "hours", "false_positive": 100, "false_negative": 1000}
    assert found(tiered(cost_schemes=[SCHEME, other], **IN_USE)) == (0.6, 1200, 270_000)


def test_it_is_priced_within_the_capacity():
    """There is room for half of the tier of 0.7."""
    results = tiered(scenarios=with_capacity(550), **IN_USE)
    assert found(results) == (0.7, 450)
    assert results.summary.advice[-1] == (
        "“m, retuned” would flag 700 of the 10,000 cases, but there is room for only 550. "
        "The figures assume that the excess goes to “pass”."
    )


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({"metric": "flag_rate", "red": 0.08}, (0.7, 900)),
        ({"metric": "flag_rate", "red": 0.1}, (0.6, 1200)),  # just met
        ({"metric": "flag_rate", "amber": 0.05, "red": 0.2}, (0.6, 1200)),
        ({"metric": "specificity", "red": 0.97}, (0.7, 900)),
        ({"metric": "sensitivity", "red": 0.75}, (0.3, 600)),
        ({"metric": "flag_rate", "red": 0.05}, None),
        ({"metric": "flag_rate", "red": 0.05, "rule": "b"}, (0.6, 1200)),
    ],
)
def test_it_keeps_the_champions_red_limits(limit, expected):
    assert found(tiered(models=[at(0.8), at(0.95, "b")], champion="m", limits=[limit])) == expected


def test_limits_that_no_threshold_can_keep_leave_nothing_to_retune():
    limits = [{"metric": "flag_rate", "red": 0.12}, {"metric": "sensitivity", "red": 0.75}]
    assert found(tiered(limits=limits, **IN_USE)) is None


@pytest.mark.parametrize(("red", "action"), [(0.12, "keep"), (0.2, "retune")])
def test_it_keeps_a_red_limit_in_each_slice(red, action):
    """Retuning would take the north from 200 flags in 5,300 to 800, and the whole sample to 10%."""
    halves = [(s, e / 2, n / 2, {"g": g}) for s, e, n in (TIERS[0], *TIERS[3:]) for g in ("north", "south")]
    rows = [*halves, *((*tier, {"g": "north"}) for tier in TIERS[1:3])]
    results = tiered(rows, data={"segments": ["g"]}, limits=[{"metric": "flag_rate", "by": "g", "red": red}], **IN_USE)
    assert (advised(results)[0], bool(found(results))) == (action, action == "retune")


def thresholds(rule):
    return [each.threshold for each in rule.actions[1:]]


def test_several_thresholds_move_together():
    """Declining the tier of 0.7 saves 500 on reviewing it, and reviewing that of 0.6 saves 200."""
    results = tiered(**banded(review=0.7, decline=0.9))
    retune = results.decision.retune
    assert (thresholds(retune.rule), retune.savings[0].saving) == ([0.6, 0.7], pytest.approx(700))
    assert results.summary.advice[2].endswith(
        "would flag 100 more events and 200 more non-events. It would decline 100 more non-events."
    )
    assert results.summary.impact.rows[1:] == [
        ("Non-events flagged", "200", "400"),
        ("Non-events sent to “decline”", "100", "200"),
    ]


def test_it_gives_no_action_that_the_champion_does_not():
    retune = tiered(**banded(decline=0.9)).decision.retune
    assert (thresholds(retune.rule), retune.savings[0].saving) == ([None, 0.7], pytest.approx(1200))


def test_a_limit_on_one_action_holds_that_threshold_alone():
    limits = [{"metric": "flag_rate", "action": "decline", "red": 0.05}]
    retune = tiered(scale=10, limits=limits, **banded(review=0.7, decline=0.9)).decision.retune
    assert (thresholds(retune.rule), retune.savings[0].saving) == ([0.6, 0.9], pytest.approx(2000))


def test_a_capacity_for_declines_leaves_the_next_tier_to_review():
    """The tier of 0.9 takes every place."""
    retune = tiered(
        scale=10, scenarios=with_capacity({"decline": 4000}), **banded(review=0.8, decline=0.95)
    ).decision.retune
    assert thresholds(retune.rule) == [0.6, 0.9]


def test_the_saving_is_cross_validated():
    rows = synthetic(1500)
    retune = results_of(rows, models=[at(0.7)], champion="m", cost_schemes=[SCHEME]).decision.retune

    def cost(threshold):
        return np.where(rows["y"], 5 * (rows["s"] < threshold), rows["s"] >= threshold).sum()

    held_out = retune.rule.cross_validated
    assert cost(retune.rule.threshold) == min(map(cost, rows["s"])) < held_out.fp + 5 * held_out.fn
    assert retune.savings[0].saving == pytest.approx(cost(0.7) - held_out.fp - 5 * held_out.fn)


@pytest.mark.parametrize(("saving", "action"), [(90, "keep"), (110, "retune")])
def test_where_the_champion_earns_money_the_saving_must_reach_two_percent_of_that(saving, action):
    """It earns 5,000 less `saving`."""
    scheme = SCHEME | {"false_positive": 0, "true_negative": -1}
    tiers = [TIERS[0], (0.6, 300, 1500 - saving), (0.1, 400, 7000)]
    assert advised(tiered(tiers, scale=1000, cost_schemes=[scheme], **IN_USE))[0] == action


def test_the_worst_regret_counts_and_not_the_mean():
    """At 0.7 the regrets are 300, 50 and 50. At 0.6 they are 0, 225 and 225."""
    schemes = [SCHEME, *(SCHEME | {"name": name, "false_negative": 0.25} for name in ("d", "e"))]
    assert found(tiered(cost_schemes=schemes, **IN_USE)) == (0.6, 1200, -225, -225)


def test_a_retune_that_beats_the_switch_only_somewhere_says_where_it_does_not():
    """`b` catches 300 more events with no false alarm. A threshold of 0.6 catches 360, with 1,000."""
    rows = [(0.9, 500, 100, {"t": 1}), (0.6, 300, 0, {"t": 1}), (0.6, 0, 1000, {"t": 0})]
    rows += [(0.6, 60, 0, {"t": 0}), (0.1, 140, 7900, {"t": 0})]
    schemes = [SCHEME, SCHEME | {"name": "high", "false_negative": 20}]
    results = tiered(rows, models=[at(0.8), at(1, "b", "t")], champion="m", cost_schemes=schemes)
    assert (advised(results), found(results)) == (("switch", "b"), (0.6, 800, 6200))
    assert [each.saving for each in results.decision.savings if each.rule == "b"] == pytest.approx([1500, 6000])
    (said,) = (sentence for sentence in results.summary.advice if sentence.startswith(MOVING))
    assert said.endswith("But switching is the better of the two with “c” costs.")
