"""Bounds on a saving when the champion's strongest action hides the outcome, against sums over the rows."""

import numpy as np
import pytest

from tests.decision.oracles import assert_close, random_problem
from tests.support import one, results_of

RATES = 0.1, 0.6


def with_hidden_outcomes(seed):
    problem = random_problem(seed, rows=200, observed=True)
    problem.policy("bands").update(model="s", thresholds={problem.actions[1]: 0.3, "decline": 0.55})
    problem.config["champion"] = "bands"
    problem.rows["y"][problem.rows["s"] >= 0.55] = np.nan
    problem.data |= {"outcome_known_if": "s < 0.55", "unknown_event_rate": {"between": list(RATES)}}
    return problem


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_bounds_break_even_rates_and_loads_count_the_rows_with_no_outcome(seed):
    problem = with_hidden_outcomes(seed)
    decision, weight, unknown = problem.results().decision, problem.weight, np.isnan(problem.rows["y"])
    old, every = problem.given(problem.policy("bands")), np.arange(len(weight))
    for policy in problem.config["policies"][1:]:
        new, found = problem.given(policy), one(decision.unknown_outcomes, rule=policy["name"])
        known, as_event, as_non_event = (
            weight * (prices[every, old] - prices[every, new]) for prices in (problem.row_costs(), *problem.prices())
        )
        pairs = old * len(problem.actions) + new
        at_ends = [np.bincount(pairs, unknown * (rate * as_event + (1 - rate) * as_non_event)) for rate in RATES]
        assert_close(found.saving_bounds, known.sum() + np.sort(at_ends, axis=0).sum(axis=1), policy)
        assert_close(found.cases, weight @ (unknown & (old != new)))
        none, all_ = known.sum() + unknown @ as_non_event, known.sum() + unknown @ as_event
        if none * all_ > 0:
            assert found.break_even_rate is None
        else:
            assert_close(found.break_even_rate, none / (none - all_))
            assert found.pays_below == (none > all_)
        _, loads, overflows = problem.worked(policy)
        actions = one(decision.projections, rule=policy["name"]).actions
        assert_close([(each.load, each.overflow) for each in actions], np.transpose([loads, overflows]), policy)


def test_cases_with_no_outcome_take_places_at_a_stated_prevalence_too():
    problem = with_hidden_outcomes(0)
    problem.scenario.update(prevalence=0.2, capacity={"decline": 10})
    projection = one(problem.results().decision.projections, rule="bands")
    assert_close(projection.actions[-1].load, 1000 * np.average(np.isnan(problem.rows["y"]), weights=problem.weight))
    assert not projection.within_capacity


def test_a_rule_that_picks_safe_cases_is_no_sign_of_missing_outcomes():
    rng = np.random.default_rng(0)
    size = rng.normal(size=6000)
    chance = 1 / (1 + np.exp(2.7 - 1.1 * rng.normal(size=6000) + 0.9 * size))
    advice = results_of(
        {"y": (rng.random(6000) < chance).astype(int), "s": chance, "size": size},
        models=[{"name": "m", "score": "s", "threshold": 0.1}],
        policies=[{"name": "largest", "model": "m", "steps": [{"action": "flag", "when": "size > 1.3"}]}],
        champion="largest",
        cost_schemes=[{"name": "c", "false_positive": 1, "false_negative": 10}],
    ).decision.recommendation
    assert (advice.action, advice.rule) == ("switch", "m")
