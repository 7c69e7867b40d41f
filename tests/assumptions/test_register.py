from copy import deepcopy
from functools import cache, reduce
from operator import getitem

import pytest

from rankcut.assumptions.register import cited_records
from tests.support import SCHEME, differences, one, results_of, synthetic

SECTIONS = ("ranking", "decision", "calibration", "stability", "limits")
CONFIG = {
    "data": {"segments": ["g"], "period": {"column": "d", "every": "month"}},
    "models": [
        {"name": "a", "score": "s", "threshold": 0.3, "baseline_auc": 0.8},
        {
            "name": "b",
            "score": "t",
            "probability": True,
            "threshold": {"min_cost": {"scenario": "s", "cost_scheme": "c"}},
        },
        {"name": "r", "sensitivity": 0.7, "specificity": 0.8},
    ],
    "scenarios": [
        {"name": "s", "prevalence": 0.2, "capacity": 400},
        {"name": "own", "prevalence": "observed", "population": 500},
    ],
    "cost_schemes": [SCHEME, {"name": "each", "false_positive": 2, "false_negative": {"column": "amount"}}],
    "limits": [{"metric": "auc", "red": 0.5}],
    "analysis": {},
    "assumptions": ["Open claims are not fraud."],
}
ROWS = synthetic(decimals=2)
ROWS["amount"] = ROWS["amount"].round()  # so that the order of a sum cannot move a rounded point


@cache
def unchanged():
    return results_of(ROWS, **CONFIG)


def records(results):
    found = [pair for name in SECTIONS for pair in cited_records(name, getattr(results, name))]
    # The number of further maps moves with the capacity. They cite what the first map does.
    # Nor is the number of falls in AUC, drifts or lines on fitness fixed. Each cites what the figures behind it do.
    # Net benefit has a record for each hundredth that privacy allows, so only the first is compared.
    varying = (
        "decision.further_preference_maps",
        "ranking.falls",
        "stability.drifted",
        "summary.fitness",
        "decision.net_benefit",
    )
    by_path = {"decision.net_benefit": results.decision.net_benefit[:1]}
    for path, record in found:
        if path not in varying:
            by_path.setdefault(path, []).append(record)
    return by_path


def moved_records(before, after):
    """Each is compared with the one in its place or, where their number has changed, with all of its kind."""
    for path, own in after.items():
        old = before.get(path, [])
        for place, new in enumerate(own):
            others = [old[place]] if len(old) == len(own) else old
            if all(new != other and differences(new, other, skip=["assumptions"]) for other in others):
                yield new


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "value", "assumption"),
    [
        (("data", "event"), 0, "event"),
        (("data", "where"), "w > 1", "row-filter"),
        (("data", "weight"), {"column": "w", "kind": "frequency"}, "weights"),
        (("data", "cluster"), "customer", "independence"),
        (("data", "period", "reference"), "2026-02", "periods"),
        (("models", 0, "score"), "t", "score-a"),
        (("models", 0, "direction"), "lower", "score-a"),
        (("models", 0, "threshold"), 0.4, "threshold-a"),
        (("models", 0, "inclusive"), False, "threshold-a"),
        (("models", 0, "baseline_auc"), 0.7, "baseline-a"),
        (("models", 1, "asset_correlation"), 0.1, "correlation-b"),
        (("models", 1, "threshold"), "youden", "threshold-b"),
        (("models", 2, "sensitivity"), 0.9, "rates-r"),
        (("models", 2, "specificity"), 0.9, "rates-r"),
        (("scenarios", 0, "prevalence"), 0.25, "scenario-s"),
        (("scenarios", 0, "population"), 77, "scenario-s"),
        (("scenarios", 0, "capacity"), 100, "scenario-s"),
        (("cost_schemes", 0, "false_positive"), 2, "costs-c"),
        (("cost_schemes", 0, "false_negative"), 9, "costs-c"),
        (("cost_schemes", 0, "true_positive"), 1, "costs-c"),
        (("cost_schemes", 0, "true_negative"), -1, "costs-c"),
        (("cost_schemes", 1, "false_negative", "times"), 3, "costs-each"),
        (("analysis", "partial_auc_up_to"), 0.2, "partial-auc"),
        (("analysis", "folds"), 2, "cross-validation"),
        (("analysis", "seed"), 5, "cross-validation"),
        (("analysis", "material_change"), 0.5, "material-change"),
        (("limits", 0, "red"), 0.99, "limits"),
    ],
)
def test_every_record_that_a_setting_moves_cites_its_assumption(place, value, assumption):
    changed = deepcopy(CONFIG)
    reduce(getitem, place[:-1], changed)[place[-1]] = value
    after = results_of(ROWS, **changed)
    moved = list(moved_records(records(unchanged()), records(after)))
    assert moved
    assert [record for record in moved if assumption not in record.assumptions] == []
    assert one(after.assumptions, id=assumption).origin == "config"


def test_the_register_holds_just_what_is_cited_and_the_authors_own():
    results = unchanged()
    cited = {name for own in records(results).values() for record in own for name in record.assumptions}
    assert {entry.id for entry in results.assumptions} == cited | {"author-1"}
    assert "decision.cells" in one(results.assumptions, id="costs-c").used_by
    assert one(results.assumptions, id="costs-c").tipping_points


def test_defaults_are_stated_as_defaults():
    register = results_of(ROWS, cost_schemes=[SCHEME]).assumptions
    defaults = {entry.id for entry in register if entry.origin == "default"}
    assert defaults == {"matched-cases", "independence", "partial-auc", "scenario-observed", "small-groups"}
    assert "a caught one 0 (not stated)" in one(register, id="costs-c").statement


def test_names_that_differ_only_in_punctuation_keep_their_own_assumptions():
    ranking = results_of(ROWS, models=[{"name": "a b", "score": "s"}, {"name": "a-b", "score": "t"}]).ranking
    assert ranking.models[0].assumptions != ranking.models[1].assumptions
