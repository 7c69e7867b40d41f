"""The search for the cheapest thresholds, against brute force and against an integer program on the runs' actions."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from rankcut.sections.decision.analysis import tuning
from rankcut.sections.decision.analysis.tuning import GroupGains, TooHardToTuneError, cheapest_positions


def group_of(steps, sizes):
    """`steps[k][i]` is what run i saves by getting action k + 1 in place of k."""
    steps = np.array(steps, float).reshape(len(steps), len(sizes))
    return GroupGains(np.pad(steps.cumsum(axis=1), [(0, 0), (1, 0)]), np.pad(np.cumsum(sizes, dtype=float), (1, 0)))


def outcome(groups, positions):
    """The saving and each action's load, counted run by run."""
    saving, loads = 0.0, np.zeros(len(positions[0]) + 1)
    for group, own in zip(groups, positions, strict=True):
        assert list(own) == sorted(own, reverse=True)
        for run, size in enumerate(np.diff(group.load)):
            action = sum(run < position for position in own)
            saving += (group.gains[:action, run + 1] - group.gains[:action, run]).sum()
            loads[action] += size
    return saving, loads


def fits(loads, capacities):
    return all(limit is None or load <= limit * (1 + 1e-9) for load, limit in zip(loads, capacities, strict=True))


def brute_force(groups, capacities):
    """The best positions, with the lowest first among equals."""
    options = [
        sorted(combinations_with_replacement(range(len(group.load) - 1, -1, -1), len(capacities) - 1))
        for group in groups
    ]
    outcomes = ((positions, *outcome(groups, positions)) for positions in product(*options))
    return max(((p, saving) for p, saving, loads in outcomes if fits(loads, capacities)), key=lambda pair: pair[1])


def integer_program(groups, capacities):
    """The largest saving, with a variable for whether each run passes each boundary."""
    steps = np.concatenate([np.diff(group.gains) for group in groups], axis=1)
    sizes = np.concatenate([np.diff(group.load) for group in groups])
    owner = np.repeat(np.arange(len(groups)), [len(group.load) - 1 for group in groups])
    boundaries, runs = steps.shape
    less_next = np.eye(boundaries) - np.eye(boundaries, k=1)
    riskier_first = (np.eye(runs) - np.eye(runs, k=1))[:-1][owner[:-1] == owner[1:]]
    constraints = [
        LinearConstraint(np.kron(np.eye(boundaries), riskier_first), lb=0),
        LinearConstraint(np.kron(less_next, np.eye(runs)), lb=0),
        LinearConstraint(np.kron(less_next, sizes), ub=[np.inf if c is None else c for c in capacities[1:]]),
    ]
    options = {"mip_rel_gap": 0}
    return -milp(-steps.ravel(), integrality=1, bounds=Bounds(0, 1), constraints=constraints, options=options).fun


def small_problem(rng, groups, actions, runs):
    """Whole numbers, so that savings tie and capacities are met exactly."""
    sizes = [rng.integers(0, 4, rng.integers(0, runs + 1)) for _ in range(groups)]
    capacities = [None, *(rng.choice([None, *range(7)]) for _ in range(actions - 1))]
    return [group_of(rng.integers(-3, 5, (actions - 1, len(own))), own) for own in sizes], capacities


def fraud_problem(rng, groups, actions, runs):
    """Weighted cases with skewed amounts, and a capacity for most actions."""
    strength, problem = np.linspace(0, 1, actions)[:, None], []
    for _ in range(groups):
        is_event, sizes = rng.random(runs) < np.linspace(0.8, 0.05, runs), rng.uniform(0.5, 2, runs)
        costs = 3 * strength + np.where(is_event, (1 - strength**0.5) * rng.lognormal(4, 1, runs), 60 * strength**3)
        problem.append(group_of(-np.diff(costs, axis=0) * sizes, sizes))
    capacities = [rng.uniform(0.02, 0.2) * groups * runs if rng.random() < 0.7 else None for _ in range(actions - 1)]
    return problem, [None, *capacities]


def test_a_worked_case_in_which_the_capacity_moves_the_stronger_threshold():
    group = group_of([[9, 5, 4, -1], [1, -1, -8, -9]], [1, 1, 1, 1])
    assert cheapest_positions([group], [None, None, None]) == [(3, 1)]
    assert cheapest_positions([group], [None, 1, None]) == [(3, 2)]
    assert cheapest_positions([group], [None, 0, 1]) == [(1, 1)]


def test_a_capacity_that_is_met_but_for_rounding_is_met():
    assert cheapest_positions([group_of([[1, 1, 1]], [0.1, 0.1, 0.1])], [None, 0.3]) == [(3,)]
    assert cheapest_positions([group_of([[1]], [0.1])] * 3, [None, 0.3]) == [(1,)] * 3


@pytest.mark.parametrize("actions", [2, 3, 4, 6])
def test_one_group_is_exact_and_acts_on_the_fewest(actions):
    rng = np.random.default_rng(actions)
    for _ in range(30):
        groups, capacities = small_problem(rng, 1, actions, 12 - actions - actions // 2)
        assert tuple(cheapest_positions(groups, capacities)) == brute_force(groups, capacities)[0]


@pytest.mark.parametrize("branches", [tuning.BRANCHES, 0])
def test_shared_capacities_agree_with_brute_force(branches, monkeypatch):
    """With no branches, the integer program does the work. The savings are too small for 0.1% to hide a miss."""
    monkeypatch.setattr(tuning, "BRANCHES", branches)
    rng = np.random.default_rng(1)
    for _ in range(40):
        groups, capacities = small_problem(rng, 3, rng.integers(2, 4), 3)
        saving, loads = outcome(groups, cheapest_positions(groups, capacities))
        assert fits(loads, capacities)
        assert saving == brute_force(groups, capacities)[1]


@pytest.mark.slow
@pytest.mark.parametrize("coarse", [tuning.COARSE, 20])
@pytest.mark.parametrize(("groups", "actions", "runs"), [(2, 3, 60), (12, 2, 20), (6, 4, 20), (3, 6, 15)])
def test_shared_capacities_come_within_the_gap_of_an_integer_program(groups, actions, runs, coarse, monkeypatch):
    monkeypatch.setattr(tuning, "COARSE", coarse)
    rng = np.random.default_rng([groups, coarse])
    for _ in range(3):
        problem, capacities = fraud_problem(rng, groups, actions, runs)
        saving, loads = outcome(problem, cheapest_positions(problem, capacities))
        assert fits(loads, capacities)
        assert 0.999 <= saving / integer_program(problem, capacities) <= 1 + 1e-9


def test_an_answer_that_cannot_be_shown_to_be_close_is_not_given(monkeypatch):
    monkeypatch.setattr(tuning, "BRANCHES", 0)
    monkeypatch.setattr(tuning, "MOST_VARIABLES", 1)
    with pytest.raises(TooHardToTuneError):
        cheapest_positions([group_of([[5]], [2]), group_of([[4]], [2])], [None, 3])
