"""Full queues, and all that is derived from their costs, against working each queue row by row."""

import numpy as np
import pytest

from rankcut.tally import lines
from tests.decision.oracles import assert_close, random_problem
from tests.support import assert_same_numbers, one


def assert_priced_as_worked(problem, decision):
    (cell,) = decision.cells
    for policy in problem.config["policies"]:
        done, loads, overflows = problem.worked(policy)
        cost, actions = one(cell.costs, rule=policy["name"]), one(decision.projections, rule=policy["name"]).actions
        assert_close([each.cost for each in cost.actions], (done * problem.row_costs()).sum(axis=0), policy)
        assert_close([cost.cost, cost.overflow], [problem.cost(policy), overflows.sum()], policy)
        assert_close([(each.load, each.overflow) for each in actions], np.transpose([loads, overflows]), policy)
        assert_close([each.events for each in actions], problem.rows["y"] @ done, policy)
        assert cost.feasible == (not overflows.any())
    costs = problem.usable_costs()
    assert_close([cell.cost, costs[cell.preferred]], min(costs.values()))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_costs_loads_and_the_preferred_rule_are_those_of_the_worked_queues(seed):
    problem = random_problem(seed)
    assert_priced_as_worked(problem, problem.results().decision)


def with_value(problem, quantity, action, value):
    changed = problem.copy()
    if quantity == "prevalence":
        changed.scenario["prevalence"] = value
    elif quantity == "capacity":
        changed.scenario["capacity"][action] = value
    else:
        changed.scheme["loss"] = {"column": "amount", "times": value} if changed.scheme["loss"] != 10.3 else value
    return changed


def lead_of(problem, rule):
    costs = problem.usable_costs()
    return min(cost for name, cost in costs.items() if name != rule) - costs[rule]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_tipping_point_is_the_nearest_on_a_dense_grid(seed):
    problem = random_problem(seed, rows=80, kinds=("bands", "steps", "recorded"), capacities=1 + seed % 2)
    (cell,) = problem.results().decision.cells
    loss = problem.scheme["loss"]
    axes = [
        ("prevalence", None, cell.prevalence, 1e-4, 1 - 1e-4),
        ("loss", None, loss["times"] if isinstance(loss, dict) else loss, 1e-4, 100),
        *(("capacity", action, size, 0.01, 999) for action, size in problem.scenario["capacity"].items()),
    ]
    for quantity, action, stated, *ends in axes:
        for rising, end in enumerate(ends):
            tips = [t for t in cell.tipping_points if (t.quantity, t.action, t.rising) == (quantity, action, rising)]
            for value in np.linspace(stated, tips[0].value if tips else end, 40):
                assert lead_of(with_value(problem, quantity, action, value), cell.preferred) > -1e-6, (quantity, value)
            for tip in tips:
                costs = with_value(
                    problem, quantity, action, tip.value * (1.00001 if rising else 0.99999)
                ).usable_costs()
                assert costs[tip.successor] < costs[cell.preferred], tip


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_regret_across_ranges_is_the_largest_on_a_dense_grid(seed):
    problem = random_problem(seed, rows=80, kinds=("bands", "steps", "by group"), capacities=1 + seed % 2)
    problem.scenario["prevalence"] = {"between": [0.1, 0.4]}
    problem.scheme["actions"]["decline"]["stops"] = {"between": [0.8, 1]}
    (cell,) = problem.results().decision.cells
    regrets = [0.0]
    for stops in (0.8, 0.9, 1):
        problem.scheme["actions"]["decline"]["stops"] = stops
        for prevalence in np.linspace(0.1, 0.4, 61):
            regrets.append(-lead_of(with_value(problem, "prevalence", None, prevalence), cell.preferred))
    assert cell.regret_across_ranges == pytest.approx(max(regrets), rel=0.02, abs=1e-6)
    assert cell.holds_across_ranges == (max(regrets) < 1e-6)


@pytest.mark.parametrize("seed", range(2))
def test_the_map_shows_the_cheapest_worked_queue(seed):
    """Away from the cell's own prevalence it is drawn from the published queues, which are blurred."""
    problem = random_problem(seed, rows=600, kinds=("bands", "steps"), actions=2, capacities=1, observed=False)
    problem.scheme.update(loss=5, actions={"decline": {"stops": 1, "harm": 1}})
    drawn, own = problem.results().decision.preference_map, problem.scenario["prevalence"]
    for place in (drawn.prevalences.index(own), *range(0, len(drawn.prevalences), 6)):
        problem.scenario["prevalence"] = drawn.prevalences[place]
        for region in (region for region in drawn.regions if region.lower[place] < region.upper[place]):
            for share in (0.05, 0.95):
                problem.scheme["loss"] = region.lower[place] + share * (region.upper[place] - region.lower[place])
                loses = -lead_of(problem, region.rule) / problem.usable_costs()[region.rule]
                assert loses < (1e-9 if drawn.prevalences[place] == own else 0.03), (region.rule, problem.scenario)


@pytest.mark.parametrize("seed", range(2))
def test_a_cost_gate_compares_the_worked_queues(seed):
    problem = random_problem(seed, kinds=("bands", "steps"), capacities=2)
    (limit,) = problem.results(limits=[{"metric": "cost", "rule": "bands", "versus": "steps", "red": 0}]).limits
    assert_close(limit.value, problem.cost(problem.policy("bands")) - problem.cost(problem.policy("steps")))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_row_order_and_block_size_change_nothing(seed):
    problem = random_problem(seed, capacities=2).with_tuned_policies()
    shuffled = problem.take(np.random.default_rng(seed).permutation(len(problem.weight)))
    assert_same_numbers(shuffled.results(block_rows=17).decision, problem.results().decision)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_coarser_line_of_a_large_sample_gives_nearly_the_same_costs(seed, monkeypatch):
    monkeypatch.setattr(lines, "EXACT_ROWS", 0)
    monkeypatch.setattr(lines, "MOST_KNOTS", 400)
    problem = random_problem(seed, rows=3000, capacities=2)
    (cell,) = problem.results().decision.cells
    for policy in problem.config["policies"]:
        cost = one(cell.costs, rule=policy["name"])
        assert cost.cost == pytest.approx(problem.cost(policy), rel=0.01)
        assert cost.overflow == pytest.approx(problem.worked(policy)[2].sum(), abs=1e-6)


def resampled(problem, rng):
    """Clusters are drawn whole. At a stated prevalence the mix of the classes has no effect."""
    unit = np.unique(problem.rows["customer"], return_inverse=True)[1] if "cluster" in problem.data else None
    if unit is not None:
        times = rng.multinomial(unit.max() + 1, np.full(unit.max() + 1, 1 / (unit.max() + 1)))[unit]
    elif problem.data.get("weight", {}).get("kind") == "frequency":
        times = rng.multinomial(problem.weight.sum(), problem.weight / problem.weight.sum()) / problem.weight
    else:
        times = rng.multinomial(len(problem.weight), np.full(len(problem.weight), 1 / len(problem.weight)))
    return type(problem)(problem.rows | {"w": problem.weight * times}, {"weight": {}}, problem.config)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_saving_with_full_queues_is_about_as_uncertain_as_a_bootstrap_says(seed):
    problem, rng = random_problem(seed, rows=2500, kinds=("bands", "recorded"), capacities=2), np.random.default_rng(0)
    problem.scheme["loss"] = 10.3  # with amounts, the allowance for an unseen one widens the interval further
    champion, rival = problem.config["policies"]
    saving = one(problem.results(champion="bands").decision.savings, rule="recorded")
    draws = [each.cost(champion) - each.cost(rival) for each in (resampled(problem, rng) for _ in range(150))]
    assert 0.85 < np.ptp(saving.interval) / (2 * 1.96 * np.std(draws)) < 1.5


def test_a_full_queue_does_not_spill_into_an_action_that_is_never_the_cheapest():
    problem = random_problem(0, kinds=("each",), actions=3)
    problem.scheme["actions"]["review"] = {"cost": 500, "stops": 0.5}
    problem.scenario["capacity"] = {"decline": 20}
    decision = problem.results().decision
    _, review, decline = one(decision.projections, rule="each").actions
    assert decline.overflow > 0
    assert review.load == 0
    assert_priced_as_worked(problem, decision)
