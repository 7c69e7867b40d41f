"""Each sentence of the advice under unknown outcomes, against its numbers.

Of 10,000 applicants, the rule in use declines 1,500, whose outcome is unknown. With a miss at 5, approving one of them
saves 1 - 6 r at the event rate r, and so breaks even at 1 in 6.
"""

import re

import pytest

from tests.decision.tiers import BY_ACTION, THREE, advised, at, tiered, with_capacity
from tests.support import SCHEME, one

LIVE = {"name": "live", "model": "m", "steps": [{"action": "flag", "when": "s >= 0.5"}]}
UNDECIDED = "Undecided: the choice hangs on cases whose outcome is unknown."
INSIDE = "Just inside today's cut-off, about 10.0% of cases are events."
OVER_THE_RANGE = "costs less over the whole range assumed for the unknown outcomes."
PER = "cost units per 1,000 cases"


def worth(results):
    return results.summary.decision.removeprefix("The costs are uncertain, because some outcomes are missing. ")


def reversal(results):
    return results.summary.flips[0].statement


def lending(rival, inside=200, rates=None, **config):
    """`inside` is the number of events among the 2,000 riskiest that are approved."""
    tiers = [(0.9, 0, 500), (0.6, 0, 1000), (0.4, inside, 2000 - inside), (0.1, 100, 6400)]
    data = {"outcome_known_if": "s < 0.5", "unknown_event_rate": {"between": rates or [0, 1]}}
    models = [{"name": "m", "score": "s"}, at(rival, "b")]
    return tiered(tiers, data=data, **{"models": models, "policies": [LIVE], "champion": "live"} | config)


def test_a_milder_rule_gets_bounds_a_break_even_rate_and_the_size_of_a_trial():
    """The trial needs ((1.96 √(5/36) + 0.84 √0.09) / (1/6 - 0.1))² cases."""
    results = lending(0.8)
    assert one(results.decision.unknown_outcomes, rule="b").trial_cases == 218
    assert results.summary.advice == [UNDECIDED, "A random trial on about 220 such cases would probably settle it."]
    assert worth(results) == f"Switching to “b” could save up to 100 {PER}, or lose up to 500."
    assert reversal(results) == (
        "Of the 1,500 cases with a missing outcome, “b” would flag 1,000 fewer. "
        f"If under 16.7% of these 1,000 were events, “b” would be cheaper. {INSIDE}"
    )


def test_a_trial_larger_than_the_sample_is_called_so():
    advice = lending(0.8, cost_schemes=[SCHEME | {"false_negative": 8.5}]).summary.advice
    assert advice[-1] == "A random trial would need about 26,000 such cases, more than the sample has."


def test_a_rival_that_loses_even_at_the_best_leaves_the_champion():
    results = lending(0.8, rates=[0.5, 1])
    assert results.summary.advice == [
        "Keep “live”. No listed rival saves anything within the range assumed for the unknown outcomes."
    ]
    assert worth(results) == f"Switching to “b” would lose 200 {PER} at best, and 500 at worst."


def test_a_stricter_rule_that_the_known_outcomes_support_earns_a_switch():
    results = lending(0.3, inside=600)
    assert results.summary.advice == [f"Switch to “b”. It {OVER_THE_RANGE}"]
    assert worth(results) == f"Switching to “b” would save 160 {PER}."


def test_a_stricter_rule_that_they_do_not_support_has_one_cost():
    results = lending(0.3)
    assert worth(results) == f"Switching to “b” would lose 80 {PER}."
    assert one(results.decision.unknown_outcomes, rule="flag nobody").saving_bounds[1] > 0  # which raises no doubt
    assert advised(results) == ("keep", "live")


def test_the_champion_is_retuned_on_the_known_outcomes():
    results = lending(0.8, inside=600, models=[at(0.5)], policies=[], champion="m")
    assert results.summary.advice == [f"Retune “m”. That {OVER_THE_RANGE}", "The new rule: flag when s ≥ 0.4."]
    assert worth(results) == f"Switching to “m, retuned” would save 160 {PER}."


@pytest.mark.parametrize(
    ("config", "sentence"),
    [
        ({"inside": 340}, "Undecided: “b” seems to save whatever the unknown outcomes, but that could be noise."),
        (
            {"inside": 600, "scenarios": [with_capacity(3000)[0] | {"population": 10_000}]},
            "Undecided: “b” would save, but not within capacity, and some outcomes are unknown.",
        ),
    ],
)
def test_a_saving_at_both_bounds_must_be_clear_and_within_capacity(config, sentence):
    results = lending(0.3, **config)
    assert (advised(results), results.summary.advice[0]) == (("undecided", None), sentence)


def swapping(when, **config):
    """The rival declines the approved tier of 0.4, and approves some of the declined."""
    rival = {"name": "b", "model": "m", "steps": [{"action": "flag", "when": when}]}
    return lending(None, models=[{"name": "m", "score": "s"}], policies=[LIVE, rival], **config)


def test_a_saving_at_both_bounds_gives_both_and_names_its_costs():
    """Declining saves 1,600, and approving 500 saves from 500 down to -100."""
    schemes = [SCHEME, SCHEME | {"name": "d", "false_negative": 6}]
    results = swapping("s between 0.3 and 0.7", inside=600, rates=[0, 0.2], cost_schemes=schemes)
    assert advised(results) == ("switch", "b")
    assert worth(results) == f"Switching to “b” would save 150 {PER} at worst, and 210 at best, with “c” costs."


def test_a_switch_must_save_under_every_cost_scheme():
    schemes = [SCHEME, SCHEME | {"name": "d", "false_negative": 2}]
    assert advised(lending(0.3, inside=600, cost_schemes=schemes)) == ("undecided", None)


def test_a_rule_that_flags_cases_never_investigated_pays_above_its_rate():
    tiers = [(0.9, 300, 100), (0.6, 200, 400), (0.4, 0, 2000), (0.1, 0, 7000)]
    data = {"outcome_known_if": "s >= 0.5", "unknown_event_rate": {"between": [0, 0.3]}}
    results = tiered(tiers, data=data, models=[at(0.5), at(0.3, "b")], champion="m")
    assert worth(results) == f"Switching to “b” could save up to 160 {PER}, or lose up to 200."
    assert reversal(results) == (
        "Of the 9,000 cases with a missing outcome, “b” would flag 2,000 more. "
        "If over 16.7% of these 2,000 were events, “b” would be cheaper. "
        "Just inside today's cut-off, about 33.0% of cases are events."
    )


@pytest.mark.parametrize(("unknown", "rate"), [(2000, "54.2%"), (6000, "29.2%")])
def test_a_rule_with_no_rival_is_measured_against_a_blanket_rule(unknown, rate):
    """Flagging everybody costs 4,900 − 5 × 80 more on the known outcomes, and saves 6 r − 1 on each unknown one."""
    tiers = [(0.9, 500, 500), (0.3, 0, unknown), (0.1, 80, 4900)]
    data = {"outcome_known_if": "s not between 0.2 and 0.4", "unknown_event_rate": {"between": [0, 1]}}
    results = tiered(tiers, data=data, models=[at(0.5)], champion="m")
    best, worst = (1000 * saving / (5980 + unknown) for saving in (4500 + unknown, 5 * unknown - 4500))
    said = re.fullmatch(
        f"The main alternative is to flag everybody. If none of the {unknown:,} missing outcomes are events, “m” is "
        "(.+) cost units cheaper per 1,000 cases. If all of them are events, it is (.+) cost units dearer.",
        worth(results),
    )
    assert [float(size.replace(",", "")) for size in said.groups()] == pytest.approx([best, worst], abs=50)
    assert [(end.supposing, end.rule, end.lead) for end in results.summary.extremes] == [
        (
            f"If cases with a missing outcome had an event risk of {share}",
            rule,
            f"{size} cost units cheaper than “{rival}”, per 1,000 cases",
        )
        for share, rule, size, rival in [
            ("0%", "m", said[1], "flag everybody"),
            ("100%", "flag everybody", said[2], "m"),
        ]
    ]
    assert reversal(results).startswith(
        f"If cases with a missing outcome had an event risk above {rate}, it would be cheaper to flag everybody."
    )


def test_with_several_actions_it_treats_them_differently():
    """Reviewing in place of declining saves 7 - 13 r."""
    policies = [
        {"name": "live", "model": "m", "steps": [{"action": "decline", "when": "s >= 0.5"}]},
        {"name": "b", "model": "m", "thresholds": {"review": 0.5, "decline": 0.8}},
    ]
    results = lending(
        None, actions=THREE, models=[{"name": "m", "score": "s"}], policies=policies, cost_schemes=[BY_ACTION]
    )
    assert "“b” would treat 1,000 differently. If under 53.8% of these 1,000 were events," in reversal(results)


def test_cases_that_move_in_opposite_directions_each_take_their_own_worst_rate():
    """It passes 1,000, which saves -5,000 to 1,000, and flags 500, which saves -500 to 2,500."""
    tiers = [(0.9, 300, 100, {"t": 1}), (0.6, 0, 1000, {"t": 0}), (0.4, 0, 500, {"t": 1}), (0.1, 100, 8000, {"t": 0})]
    data = {"outcome_known_if": "s not between 0.3 and 0.7", "unknown_event_rate": {"between": [0, 1]}}
    results = tiered(tiers, data=data, models=[at(0.5), at(1, "b", "t")], champion="m")
    assert one(results.decision.unknown_outcomes, rule="b").saving_bounds == pytest.approx((-5500, 3500))
    assert worth(results) == f"Switching to “b” could save up to 350 {PER}, or lose up to 550."


def test_the_interval_allows_for_the_chance_in_how_many_such_cases_there_are():
    """There are 1,000, give or take about 31. At the worst each costs 5."""
    bounds = one(lending(0.8).decision.unknown_outcomes, rule="b")
    assert bounds.saving_bounds[0] - bounds.interval[0] == pytest.approx(1.96 * 5 * 31, rel=0.05)


def test_against_flagging_nobody_a_rule_gains_when_many_of_its_unknown_outcomes_are_events():
    """It saves 5 × 100 − 100 on the known outcomes, and 6 r − 1 on each of 1,800 unknown ones."""
    data = {"outcome_known_if": "s < 0.8", "unknown_event_rate": {"between": [0, 0.3]}}
    results = tiered([(0.9, 0, 1800), (0.6, 100, 100), (0.1, 80, 7920)], data=data, models=[at(0.5)], champion="m")
    said = re.search(
        "flag nobody. If 30% of the 1,800 missing outcomes are events, “m” is (.+) cost units cheaper .* "
        "If none of them are events, it is (.+) cost units dearer.",
        worth(results),
    )
    assert list(map(float, said.groups())) == pytest.approx([(400 + 1800 * 0.8) / 10, (1800 - 400) / 10], abs=5)
    assert [(end.supposing.split()[-1], end.rule, end.lead.split()[0]) for end in results.summary.extremes] == [
        ("0%", "flag nobody", said[2]),
        ("30%", "m", said[1]),
    ]
    assert reversal(results).startswith(f"If cases with a missing outcome had an event risk below {1400 / 10_800:.1%}")
