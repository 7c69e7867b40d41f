"""Someone who holds every column but the outcome cannot single out an event from a default report, but at a threshold.

The first tests need no list of curves. They cut the model's order into runs of at least ten cases, and deal the
outcomes afresh within each run. Nothing in results.json may move, apart from the summaries named here. A curve or table
that has a point of its own, off the grid, would move and fail.

The others attack the published numbers, those summaries included, as `holder.py` does.
"""

import re

import numpy as np
import polars as pl
import pytest

from tests.privacy import holder
from tests.privacy.test_grid import laid
from tests.support import NO_PRIVACY, differences, leaves, results_of

CASES = 2000
# Statistics of all the pairs or rows of a sample or slice, and what is said of them. None has a threshold.
# The summary's advice and decision also word the retuned rule's cross-validated saving.
SUMMARIES = re.compile(
    r"\.(auc|gini|ks|delong|average_precision|partial_auc|wins|ties|brier|log_loss|slope|intercept|recalibration"
    r"|observed_to_expected_interval|cross_validated|falls)(_[a-z]+)?\b"
    r"|^\.summary\.(ranking|fitness|advice|decision)|^\.outlook\."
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
    if queue_ends:  # a full queue is read at further points, within the longer steps
        runs = grid.finest_steps().searchsorted(np.arange(len(rows)), "right") - 1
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


def review(seed, **config):
    """2,000 cases with about 95 events, in two months and in branches of which some have from one to three."""
    rows = people(seed)
    rows = rows.with_columns(g=np.random.default_rng(seed).choice(list("abcdef"), CASES, p=[0.6, 0.3, *[0.025] * 4]))
    config = settings() | {"scenarios": [{"name": "as seen", "prevalence": "observed", "capacity": 123}]} | config
    return rows, results_of(rows, **config)


def singled_out(rows, results):
    counts = holder.running_counts(results, rows["s"].to_numpy())
    assert all(rows["y"][:flagged].sum() == events for flagged, events in counts.items())
    return holder.by_subtraction(counts) | holder.from_ks(results)


def rows_at_thresholds(rows, results):
    """The last row that each flags. KS has a threshold too: see the next test."""
    thresholds = exempt_thresholds(results)
    caught, alarms = ((rows["y"] == y).cum_sum() / (rows["y"] == y).sum() for y in (1, 0))
    return {(rows["s"] >= threshold).sum() - 1 for threshold in thresholds} | {(caught - alarms).arg_max(), 123 - 1}


@pytest.mark.parametrize("seed", range(3))
def test_the_holder_singles_out_no_event_but_at_a_threshold(seed):
    rows, results = review(seed)
    assert singled_out(rows, results) | holder.from_slices(results, rows) <= rows_at_thresholds(rows, results)


def test_the_same_attacks_succeed_without_privacy():
    rows, results = review(0, privacy=NO_PRIVACY)
    events, allowed = set(np.flatnonzero(rows["y"]).tolist()), rows_at_thresholds(rows, results)
    for found in (singled_out(rows, results), holder.from_slices(results, rows)):
        assert found <= events
        assert len(found - allowed) >= 3


def test_the_event_that_ks_gives_is_the_one_at_the_cheapest_threshold_when_both_classes_weigh_the_same():
    even = {"scenarios": [{"name": "even", "prevalence": 0.5}]}
    rows, results = review(0, **even, cost_schemes=[{"name": "c", "false_positive": 1, "false_negative": 1}])
    ((cheapest,),) = (cell.cheapest_thresholds for cell in results.decision.cells)
    assert {rows["s"][row] for row in holder.from_ks(results)} == {cheapest.threshold}


@pytest.mark.slow
def test_a_capacitys_tipping_point_lies_at_an_event_no_more_often_than_other_rows_do():
    """The rival flags 60 rows. With more slots the other rule goes further down the order, and overtakes it."""

    def share_of_events(**privacy):
        outcomes = []
        for seed in range(12):
            rows = people(seed)
            results = results_of(
                rows,
                models=[{"name": "m", "score": "s", "threshold": [0.02, rows["s"][59]]}],
                scenarios=[{"name": "s", "prevalence": "observed", "capacity": 62}],
                cost_schemes=[{"name": "c", "false_positive": 1, "false_negative": 20}],
                privacy=privacy,
            )
            tips = [tip for tip in results.decision.cells[0].tipping_points if tip.quantity == "capacity"]
            outcomes += [rows["y"][int(tip.value)] for tip in tips if tip.rising and tip.successor == "m (0.02)"]
        assert len(outcomes) >= 5
        return np.mean(outcomes)

    assert share_of_events(**NO_PRIVACY) == 1
    assert share_of_events() < 0.5
