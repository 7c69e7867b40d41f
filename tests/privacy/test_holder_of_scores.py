"""Someone who holds every column but the outcome cannot single out an event from a default report.

The test needs no list of curves. It cuts the model's order into runs of at least ten cases, and deals the outcomes
afresh within each run. Nothing in results.json may move, apart from the summaries named here. A curve or table that
has a point of its own, off the grid, would move and fail the test.
"""

import re

import numpy as np
import polars as pl
import pytest

from tests.privacy.test_grid import laid
from tests.support import NO_PRIVACY, differences, leaves, results_of

CASES = 2000
# Statistics of all the pairs or rows of a sample or slice, and what is said of them. None has a threshold.
SUMMARIES = re.compile(
    r"\.(auc|gini|ks|delong|average_precision|partial_auc|wins|ties|brier|log_loss|slope|intercept|recalibration"
    r"|observed_to_expected_interval|cross_validated|falls)(_[a-z]+)?\b"
    r"|^\.summary\.(ranking|fitness)|^\.outlook\."
    # With a capacity, a tipping point is a chosen threshold, and the intervals rest on what a further place saves.
    r"|tipping_points|robustness|^\.summary\.(flips|advice)|^\.decision\.cells\.(costs\.\w*interval|expected_loss)"
)


def people(seed):
    rng = np.random.default_rng(seed)
    scores = np.sort(rng.beta(0.7, 14, CASES))[::-1]
    return pl.DataFrame(
        {
            "s": scores,
            "y": (rng.random(CASES) < scores).astype(int),
            "amount": rng.integers(50, 500, CASES),
            "grade": np.array(list("ABCDEF"))[np.searchsorted([0.01, 0.033, 0.071, 0.152, scores[3]], scores)],
            "g": rng.choice(["north", "south"], CASES),
            "d": rng.choice(["2026-01", "2026-02"], CASES),
            "w": rng.integers(1, 4, CASES) / 2,
        }
    )


def exempt_thresholds(results):
    """The rules' own and the cheapest, wherever the results give them."""
    rules = [*results.decision.rules, *([results.decision.retune.rule] if results.decision.retune else [])]
    found = [action.threshold for rule in rules for action in rule.actions]
    found += [best.threshold for cell in results.decision.cells for best in cell.cheapest_thresholds]
    return {threshold for threshold in found if threshold is not None}


def of_retuned_rule(results):
    """The paths of its records. They are cross-validated, so they rest on each fold's chosen thresholds."""
    retune, name = ".decision.retune.", results.decision.retune and results.decision.retune.rule.name
    owners = (path for path, value in leaves(results).items() if name and value == name and path.endswith(".rule"))
    return retune, *(path.removesuffix("rule") for path in owners)


def dealt_afresh(rows, run_of_row, seed):
    """Outcomes, with their amounts, change places among the cases of one run that are otherwise alike."""
    alike = rows.with_row_index().with_columns(run=run_of_row)
    order = alike.select(pl.col("index").shuffle(seed).over("run", "g", "d", "w")).to_series()
    return rows.with_columns(rows[name].gather(order) for name in ("y", "amount"))


def moved_by_dealing(rows, runs_from, queue_ends=(), without_outcome=(), **config):
    """The fields that move, and how many events did. `runs_from` is the config whose grid gives the runs.

    `queue_ends` are the rows at which a full queue ends. A rule is costed there, as it is at its own threshold.
    """

    def whole(labelled):
        return pl.concat([labelled, *without_outcome], how="vertical_relaxed")

    before, scores = results_of(whole(rows), **config), rows["s"].to_numpy()
    grid = laid(whole(rows), **runs_from)
    runs = sum(scores < grid.threshold(point) for point in range(1, len(grid.cases)))
    assert np.bincount(runs).min() >= 10
    at_exempt = [runs[scores >= threshold].max() for threshold in exempt_thresholds(before)]
    at_exempt += [runs[row] for row in queue_ends]
    runs = np.where(np.isin(runs, at_exempt), -1 - np.arange(len(rows)), runs)  # the cases there keep their outcomes
    for seed in range(10):
        twin = dealt_afresh(rows, runs, seed)
        if exempt_thresholds(after := results_of(whole(twin), **config)) == exempt_thresholds(before):
            paths = differences(before, after, skip=["provenance"])
            paths = [path for path in paths if not path.startswith(of_retuned_rule(before))]
            fields = {re.sub(r"\.\d+", "", path) for path in paths}
            return {field for field in fields if not SUMMARIES.search(field)}, (twin["y"] < rows["y"]).sum()
    raise AssertionError("Every deal has other cheapest thresholds.")


def settings(weighted=False):
    data = {"segments": ["g"], "period": {"column": "d", "every": "month"}}
    return {
        "data": data | {"weight": {"column": "w", "kind": "sampling"} if weighted else None},
        "models": [{"name": "m", "score": "s", "probability": True, "grade": "grade", "threshold": [0.05, 0.12]}],
        "scenarios": [{"name": "usual", "prevalence": 0.05, "population": 10_000, "capacity": 5_000}],
        "cost_schemes": [{"name": "c", "false_positive": 30, "false_negative": {"column": "amount"}}],
    }


@pytest.mark.parametrize("weighted", [False, True])
def test_no_figure_tells_which_cases_of_a_run_are_its_events(weighted):
    rows, config = people(0), settings(weighted)
    fields, events_moved = moved_by_dealing(rows, config, **config)
    assert events_moved > rows["y"].sum() / 4
    assert not fields, " ".join(sorted(fields))


@pytest.mark.slow
def test_nor_do_policies_full_queues_unknown_outcomes_or_the_outlook():
    rows = people(0).with_columns(w=1)
    unknown = rows.head(150).with_columns(y=None, s=pl.col("s") + 0.5)
    to_come = rows.gather_every(4).with_columns(y=None, d=pl.lit("2026-12"))
    declined, capacity = (rows["s"] >= 0.2).sum(), 123
    actions = {"review": {"cost": 5, "stops": 0.8}, "decline": {"stops": 1, "harm": 60}}
    config = settings() | {
        "actions": ["approve", *actions],
        "models": [{"name": "m", "score": "s", "probability": True}],
        "policies": [
            {"name": "bands", "model": "m", "thresholds": {"review": 0.08, "decline": 0.2}},
            {"name": "in use", "model": "m", "thresholds": {"review": 0.1, "decline": 0.2}},
        ],
        "champion": "in use",
        "scenarios": [{"name": "usual", "prevalence": "observed", "capacity": {"review": capacity}}],
        "cost_schemes": [{"name": "c", "loss": {"column": "amount"}, "actions": actions}],
    }
    fields, _ = moved_by_dealing(rows, config, [declined + capacity - 1], **config)
    assert not fields, " ".join(sorted(fields))

    window = {"outcome_window": {"length": "3 months", "from": "d"}, "unlabelled": "keep"}
    config |= {"data": config["data"] | window, "scenarios": []}
    fields, _ = moved_by_dealing(rows, config, without_outcome=[unknown, to_come], **config)
    assert not fields, " ".join(sorted(fields))


def test_without_the_grid_the_curves_and_tables_do_tell():
    fields, _ = moved_by_dealing(people(0), settings(), **settings(), privacy=NO_PRIVACY)
    assert {".ranking.models.roc", ".ranking.models.gains", ".decision.net_benefit.value"} <= fields


@pytest.mark.parametrize("seed", range(3))
def test_the_curves_that_a_report_embeds_single_out_no_event(seed):
    """Each step of the gains curve is a run of known cases with a known number of events."""
    rows = people(seed)
    (model,) = results_of(rows, **settings()).ranking.models
    cases, events = (np.diff(np.array(model.gains) * [CASES, rows["y"].sum()], axis=0)).round().T
    assert cases.min() >= 10
    assert events.sum() == rows["y"].sum()
    assert (events < cases).all()
