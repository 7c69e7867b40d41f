"""Situations in which two features meet: queues with unknown outcomes, and challengers that are nearly twins."""

import re

import numpy as np
import pytest
from scipy.special import expit

from tests.support import one, results_of

ROWS = 6000
TUNED = {"min_cost": {"scenario": "month", "cost_scheme": "dear"}}
DEAR = {"name": "dear", "false_positive": 1, "false_negative": 30}


def book(seed=0, rows=ROWS):
    """`old` is a noisy view of the true risk, and `new` and `twin` are nearly exact ones."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    old, new, twin = (expit(-3 + 1.3 * (risk + noise * rng.normal(size=rows))) for noise in (0.7, 0.1, 0.1))
    return {"y": (rng.random(rows) < expit(-3 + 1.3 * risk)).astype(int), "old": old, "new": new, "twin": twin}


def rule(name, threshold, score=None):
    return {"name": name, "score": score or name, "threshold": threshold}


def outcomes_only(is_known, rows):
    return rows | {"y": [int(y) if known else None for y, known in zip(rows["y"], is_known, strict=True)]}


def lending(*rivals, schemes=(DEAR,), **config):
    """Declined cases have no outcome."""
    rows = book()
    rows = outcomes_only(rows["old"] < 0.2, rows)
    models, data = [rule("old", 0.2), *rivals], {"outcome_known_if": "old < 0.2"}
    return rows, results_of(rows, data=data, models=models, champion="old", cost_schemes=list(schemes), **config)


def test_a_default_population_holds_every_case_that_competes_for_a_place():
    rows = book()
    flagged = rows["old"] >= 0.15
    results = results_of(
        outcomes_only(flagged, rows),
        data={"outcome_known_if": "old >= 0.15", "unknown_event_rate": {"between": [0.15, 0.25]}},
        models=[rule("old", 0.15)],
        champion="old",
        cost_schemes=[DEAR],
        scenarios=[{"name": "month", "prevalence": "observed", "capacity": int(flagged.sum()) + 50}],
    )
    assert results.decision.scenarios[0].population == ROWS
    assert one(results.decision.projections, rule="old").actions[1].load == pytest.approx(flagged.sum())
    assert results.summary.recommendation.rule != "flag everybody"


@pytest.mark.parametrize("prevalence", ["observed", 0.05])
def test_tuned_thresholds_leave_room_for_the_cases_with_no_outcome(prevalence):
    scenario = {"name": "month", "prevalence": prevalence, "population": ROWS, "capacity": 1800}
    policy = {"name": "policy", "model": "old", "thresholds": TUNED}
    _, results = lending(rule("model", TUNED, "old"), policies=[policy], scenarios=[scenario])
    for name in ("model", "policy"):
        assert 1600 < one(results.decision.projections, rule=name).actions[1].load <= 1800
    assert results.summary.recommendation.action in ("switch", "retune")


@pytest.mark.parametrize("capacity", [1500, 1650, 1800])
def test_a_retune_stops_within_the_capacity(capacity):
    rows, results = lending(scenarios=[{"name": "month", "prevalence": "observed", "capacity": capacity}])
    assert results.summary.recommendation.action == "retune"
    assert 0.9 * capacity < (rows["old"] >= results.decision.retune.rule.threshold).sum() <= capacity


def test_a_sure_saving_under_one_scheme_and_a_sure_loss_under_another_is_not_called_noise():
    cheap = DEAR | {"name": "cheap", "false_negative": 1.5}
    _, results = lending(rule("strict", 0.06, "old"), schemes=[DEAR, cheap])
    (headline,), (_, saving, loss) = results.summary.advice, re.split(r"(?<=\.) (?=[A-Z])", results.summary.decision)
    assert "depends on the costs" in headline
    assert "would save" in saving and "“dear”" in saving
    assert "would lose" in loss and "“cheap”" in loss


@pytest.mark.slow
def test_twin_challengers_do_not_leave_a_broken_champion_in_use():
    for seed in range(6):
        rows, month = book(seed), np.arange(ROWS) % 12 + 1
        rows |= {"old": np.where(month > 6, rows["old"][::-1], rows["old"]), "month": [f"2026-{m:02}" for m in month]}
        results = results_of(
            rows,
            data={"period": {"column": "month", "every": "month"}},
            models=[rule(name, 0.09) for name in ("old", "new", "twin")],
            champion="old",
            cost_schemes=[DEAR | {"false_negative": 10}],
        )
        assert results.summary.recommendation.action == "switch"
        assert results.decision.since_change.first_period == "2026-07"


def test_a_heavy_tail_that_is_treated_alike_by_chance_still_widens_a_saving():
    def upper_margin(largest):
        y, amounts = np.arange(1000) < 100, np.append(largest, np.ones(999))
        rows = {"y": y.astype(int), "s": np.where(y & (np.arange(1000) >= 25), 1.0, 0.0), "amount": amounts}
        scheme = DEAR | {"false_negative": {"column": "amount"}}
        (cell,) = results_of(rows, models=[rule("s", 0.5)], cost_schemes=[scheme]).decision.cells
        nobody = one(cell.costs, rule="flag nobody")
        return nobody.excess_interval[1] - nobody.excess

    assert upper_margin(500.0) > 2 * 500 > 10 * upper_margin(1.0)
