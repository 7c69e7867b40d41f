"""Named thresholds, baselines, limits on one action, groups, and policies since the last report."""

import polars as pl
import pytest

from rankcut.errors import InputError
from tests.cli import harness
from tests.decision.test_champion_config import config_with
from tests.decision.tiers import TIERS, advised, at, banded, rows_of, tiered, with_capacity
from tests.support import one


def names(results):
    return [rule.name for rule in results.decision.rules]


def test_a_named_threshold_can_be_the_champion_and_have_a_limit():
    model, limit = at([{"fixed": 0.5, "name": "strict"}, 0.2]), {"metric": "flag_rate", "rule": "strict", "red": 0.2}
    results = tiered(models=[model], champion="strict", limits=[limit])
    assert names(results) == ["strict", "m (0.2)", "flag nobody", "flag everybody"]
    assert advised(results) == ("keep", "strict") and [each.value for each in results.limits] == pytest.approx([0.1])


@pytest.mark.parametrize("name", ["flag nobody", "M (0.2)"])
def test_a_thresholds_name_may_not_be_another_rules(name):
    with pytest.raises(InputError, match="names another rule"):
        tiered(models=[at([{"fixed": 0.5, "name": name}, 0.2])])


def test_each_action_has_a_baseline_which_may_be_the_champion():
    results = tiered(**banded(review=0.6, decline=0.7) | {"champion": "approve all"})
    assert [rule.name for rule in results.decision.rules if rule.baseline] == [
        "approve all",
        "review all",
        "decline all",
    ]
    assert one(results.decision.savings, rule="live").saving == pytest.approx(10_000 - 6400)
    assert names(tiered(actions=["pay", "check"], models=[at(0.5)])) == ["m", "pay all", "check all"]


def test_a_policy_may_not_take_a_baselines_name():
    with pytest.raises(InputError, match=r"a.yaml:7: .*'Flag Nobody', which names another rule"):
        config_with("policies: [{name: Flag Nobody, model: idle, thresholds: {flag: 0.5}}]")


@pytest.mark.parametrize(
    ("metric", "red", "values"),
    [
        ("flag_rate", 0.05, (0.1, 0.04)),
        ("specificity", 0.98, (1 - 400 / 9000, 1 - 100 / 9000)),
        ("precision", 0.7, (0.6, 0.75)),
    ],
)
def test_a_limit_counts_its_action_or_a_stronger_one(metric, red, values):
    limits = [{"metric": metric, "red": red}, {"metric": metric, "red": red, "action": "decline"}]
    second, strongest = tiered(limits=limits, **banded(review=0.6, decline=0.9)).limits
    assert (second.value, strongest.value) == pytest.approx(values)
    assert (second.status, strongest.status) == ("red", "green") and "at “decline” or stronger" in strongest.statement


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"metric": "flag_rate", "action": "approve"}, "an action beyond the mildest"),
        ({"metric": "flag_rate", "action": "declin"}, "decline"),
        ({"metric": "auc", "action": "decline"}, "auc is no rate of a rule's actions"),
    ],
)
def test_a_limits_action_must_be_one_that_has_a_rate(limit, message):
    with pytest.raises(InputError, match=message):
        tiered(limits=[limit | {"red": 0.5}], **banded(review=0.6))


def by_group(south=1, champion="flag nobody", **config):
    """The south flags its tier of 0.3 too: 1,400 cases in 5,000, against 10% in the north."""
    rows = [(*tier, {"g": "north"}) for tier in TIERS]
    rows += [
        (s, south * e, south * n, {"g": "south"}) for s, e, n in [(0.9, 300, 100), (0.3, 600, 400), (0.1, 100, 3500)]
    ]
    tuned = {"min_cost": {"scenario": "observed", "cost_scheme": "c"}}
    policy = {"name": "local", "model": "m", "thresholds": tuned, "by": "g"}
    return tiered(rows, models=[at(0.5)], policies=[policy], champion=champion, **config)


def test_the_flag_rates_of_groups_that_are_a_segment_stand_beside_todays():
    """Today the south flags only its tier of 0.9."""
    results = by_group(champion="m", data={"segments": ["g"]})
    assert results.summary.advice[2].endswith(
        "It would flag 28.0% of “south” cases (8.0% today) and 10.0% of “north” cases (10.0% today)."
    )


def test_advice_for_a_rule_by_group_says_so_and_gives_the_range_of_its_flag_rates():
    results = by_group()
    assert advised(results) == ("switch", "local")
    assert results.summary.advice[2] == (
        "The policy “local” uses “m”, with different thresholds for each g. "
        "It would flag 28.0% of “south” cases and 10.0% of “north” cases."
    )


@pytest.mark.parametrize(("south", "together"), [(0.03, []), (0.029, ["south"])])
def test_a_group_needs_thirty_events_to_be_tuned_alone(south, together):
    rule = one(by_group(south).decision.rules, name="local")
    assert rule.groups_tuned_together == together
    assert one(rule.groups, group=None).thresholds == {"flag": 0.3 if together else 0.6}


@pytest.mark.parametrize(("capacity", "threshold"), [(699, 0.9), (700, 0.7), (1000, 0.6)])
def test_a_tuned_policy_fits_its_capacity_and_splits_no_tie(capacity, threshold):
    policy = {"name": "tuned", "model": "m", "thresholds": {"min_cost": {"scenario": "s", "cost_scheme": "c"}}}
    rule = one(tiered(policies=[policy], scenarios=with_capacity(capacity)).decision.rules, name="tuned")
    assert rule.actions[1].threshold == threshold


def test_a_policy_whose_steps_were_rewritten_is_reported_as_changed_and_not_as_decayed(tmp_path):
    def month(number, when, tiers=TIERS):
        pl.DataFrame(rows_of(tiers)).write_csv(tmp_path / "scores.csv")
        steps = [{"action": "decline", "when": "s > 0.8"}, {"action": "review", "when": when}]
        config = banded() | {
            "report": {"title": "Payments", "compare_with": "previous"},
            "data": harness.SECTIONS["data"] | {"weight": {"column": "n", "kind": "frequency"}},
            "policies": [{"name": "live", "model": "m", "steps": steps}],
        }
        done = harness.run(harness.project(tmp_path, **config), "--as-of", f"2026-0{number}-01")
        assert done.code == 0, done.err
        return harness.results_of(done.folder)["comparison"]

    def worse(comparison):
        return {each["metric"] for each in comparison["changes"] if each["verdict"] in ("material", "slight")}

    month(1, "s > 0.5")
    rewritten = month(2, "s > 0.65")
    assert [(each["before"], each["after"]) for each in rewritten["numbers"] if each["kind"] == "cost"] == [
        (6900, 7100)
    ]
    assert any("s > 0.5" in each["before"] and "s > 0.65" in each["after"] for each in rewritten["assumptions"])
    assert worse(rewritten) == set()
    assert worse(month(3, "s > 0.65", [TIERS[0], (0.7, 50, 100), (0.6, 250, 200), *TIERS[3:]])) >= {"sensitivity"}
