"""What policies do to the sample, and the thresholds that are tuned for them, against row-by-row sums and searches."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from tests.decision.oracles import TUNED, assert_close, random_problem
from tests.support import one, results_of


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_counts_moves_and_slice_costs_are_sums_over_the_rows(seed):
    problem = random_problem(seed)
    decision, y, weight, rows = problem.results().decision, problem.rows["y"], problem.weight, problem.rows
    costs, loss = weight[:, None] * problem.row_costs(), weight * y * problem.price(problem.scheme["loss"])
    old, every = problem.given(problem.policy(decision.champion)), np.arange(len(y))
    for policy in problem.config["policies"]:
        name, new = policy["name"], problem.given(policy)
        counts = [np.bincount(new, weight * (y == event), len(problem.actions)) for event in (1, 0)]
        assert_close([(a.events, a.non_events) for a in one(decision.rules, name=name).actions], np.transpose(counts))
        for group in ("north", "south"):
            assert_close(
                one(decision.slice_costs, rule=name, value=group).cost, costs[every, new] @ (rows["g"] == group)
            )
        for swap in (swap for swap in decision.swaps if swap.rule == name):
            moves = {(problem.actions.index(move.old), problem.actions.index(move.to)): move for move in swap.moves}
            assert set(moves) >= {(a, b) for a, b in zip(old, new, strict=True) if a != b}
            for (a, b), move in moves.items():
                sums = np.array([weight * y, weight * (1 - y), loss, costs[:, a] - costs[:, b]]) @ (
                    (old == a) & (new == b)
                )
                assert_close([move.events, move.non_events, move.loss, move.saving], sums)


def every_banding(problem, model, rows):
    """The cost and the loads of each way of cutting these rows into bands without splitting a tie."""
    risk, cases, actions = problem.risk(model)[rows], problem.cases()[rows], len(problem.actions)
    places = np.unique_inverse(-risk)[1]
    loads = np.append(0, np.bincount(places, cases).cumsum())
    costs = [np.append(0, np.bincount(places, cases * own).cumsum()) for own in problem.row_costs()[rows].T]
    cuts = np.array(list(combinations_with_replacement(range(len(loads)), actions - 1)))
    ends = np.column_stack([np.zeros(len(cuts), int), cuts, np.full(len(cuts), len(loads) - 1)])[:, ::-1]
    cost = sum(costs[action][ends[:, action]] - costs[action][ends[:, action + 1]] for action in range(actions))
    return cost, -np.diff(loads[ends], axis=1)


def capacities_of(problem):
    return np.array([problem.scenario.get("capacity", {}).get(action, np.inf) for action in problem.actions]) + 1e-9


def in_sample_cost(problem, policy):
    (cell,) = problem.results(policies=[policy], champion=policy["name"]).decision.cells
    cost = one(cell.costs, rule=policy["name"])
    return cost.cost if cost.in_sample_cost is None else cost.in_sample_cost


@pytest.mark.parametrize("seed", range(4))
def test_tuned_thresholds_are_the_cheapest_that_fit(seed):
    problem, model = random_problem(seed, rows=50), ("s", "points")[seed % 2]
    costs, loads = every_banding(problem, model, slice(None))
    least = costs[(loads <= capacities_of(problem)).all(axis=1)].min()
    assert_close(in_sample_cost(problem, {"name": "tuned", "model": model, "thresholds": TUNED}), least)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_thresholds_by_group_save_nearly_the_most_that_fits(seed):
    problem = random_problem(seed, rows=320, actions=3)
    problem.rows["s"] = problem.rows["s"].round(1).clip(0.01, 0.99)
    north, south = (every_banding(problem, "s", problem.rows["g"] == group) for group in ("north", "south"))
    fits = (north[1][:, None] + south[1] <= capacities_of(problem)).all(axis=2)
    least, nothing = (north[0][:, None] + south[0])[fits].min(), problem.cases() @ problem.row_costs()[:, 0]
    found = in_sample_cost(problem, {"name": "tuned", "model": "s", "thresholds": TUNED, "by": "g"})
    assert least - 1e-6 <= found <= least + 0.001 * (nothing - least) + 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_retune_finds_nearly_the_cheapest_thresholds(seed):
    problem = random_problem(seed, rows=1500, kinds=("bands",), actions=3)
    problem.rows["s"] = ((problem.rows["s"] * 15).round() / 15).clip(0.01, 0.99)
    champion = problem.policy("bands")
    champion.update(model="s", thresholds={"review": 0.9, "decline": 0.95})
    retune = problem.results().decision.retune

    def cost_at(thresholds):
        return problem.cost(champion | {"thresholds": thresholds})

    cuts = [*np.unique(problem.rows["s"]), 2]
    least = min(cost_at({"review": low, "decline": high}) for low, high in product(cuts, cuts) if low <= high)
    found = cost_at({each.action: each.threshold for each in retune.rule.actions if each.threshold is not None})
    assert_close(retune.cells[0].cost.in_sample_cost, found)
    assert found - least <= 0.02 * (problem.cost(champion) - least)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_saving_since_a_change_is_that_of_the_later_rows_alone(seed):
    problem, rng = random_problem(seed, rows=4000, kinds=("bands",)), np.random.default_rng(seed)
    bands = {"thresholds": {"decline": 0.35}}
    old, new = {"name": "old", "model": "t"} | bands, {"name": "new", "model": "s"} | bands
    month = rng.integers(1, 7, 4000)
    problem.rows["month"] = np.array([f"2026-0{each}" for each in month])
    problem.rows["s"] = np.where(month >= 5, 0.5 - 0.4 * problem.rows["y"], problem.rows["s"])
    problem.rows["t"] = np.where(month < 5, rng.permutation(problem.rows["t"]), problem.rows["t"])
    problem.data["period"] = {"column": "month", "every": "month"}
    recent, later = problem.results(policies=[old, new], champion="old").decision.since_change, problem.take(month >= 5)
    assert recent.first_period == "2026-05"
    assert_close(one(recent.savings, rule="new").saving, later.cost(old) - later.cost(new))


def test_equal_expected_costs_give_the_mildest_action_however_they_round():
    """At 0.3, passing costs 0.3 × 7 and flagging 0.7 × 3. In doubles the second is the smaller."""
    decision = results_of(
        {"y": [1, 0, 0, 1] * 30, "s": [0.3, 0.3, 0.1, 0.9] * 30},
        models=[{"name": "m", "score": "s", "probability": True}],
        policies=[{"name": "each", "model": "m", "expected_cost": {"cost_scheme": "c"}}],
        cost_schemes=[{"name": "c", "false_positive": 3, "false_negative": 7}],
    ).decision
    rule = one(decision.rules, name="each")
    assert (rule.tp, rule.fp) == (30, 0)


@pytest.mark.slow
def test_the_decay_of_a_third_rule_does_not_cancel_a_switch():
    rng = np.random.default_rng(0)
    y, month = (rng.random(3000) < 0.15).astype(int), rng.integers(1, 13, 3000)
    old, new = (shift * y + rng.normal(size=3000) for shift in (1.3, 1.8))
    scores = {"old": old, "new": new, "broken": np.where(month == 12, -old, old)}
    advice = results_of(
        {"y": y, "month": [f"2026-{each:02}" for each in month], **scores},
        data={"period": {"column": "month", "every": "month"}},
        models=[{"name": name, "score": name, "threshold": 0.85} for name in scores],
        champion="old",
        cost_schemes=[{"name": "c", "false_positive": 1, "false_negative": 5}],
    ).decision.recommendation
    assert (advice.action, advice.rule) == ("switch", "new")
