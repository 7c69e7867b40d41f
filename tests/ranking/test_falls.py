"""A fall in AUC that no limit watches."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from rankcut.sections.comparison.analysis import compare
from tests.render.reading import fitness
from tests.support import assert_same_numbers, one, results_of

MONTHLY = {"period": {"column": "d", "every": "month"}}
FREQUENCY = {"column": "n", "kind": "frequency"}


def months(shifts, rows=1000, seed=0):
    """A normal score that is higher for events by each month's shift, so that its AUC is Φ(shift / √2)."""
    rng = np.random.default_rng(seed)
    month, y = np.repeat(np.arange(len(shifts)), rows), rng.random(rows * len(shifts)) < 0.2
    return {
        "y": y.astype(int),
        "s": rng.normal(size=len(y)) + y * np.take(shifts, month),
        "d": [f"2026-{m + 1:02}" for m in month],
    }


def test_a_fall_is_dated_and_sized_by_the_months_own_aucs():
    rows = months([1.5] * 4 + [0.8] * 2)
    results = results_of(rows, data=MONTHLY)
    y, s = rows["y"].reshape(6, -1), rows["s"].reshape(6, -1)
    aucs, events = np.array([roc_auc_score(*month) for month in zip(y, s, strict=True)]), y.sum(axis=1)
    before, now = np.average(aucs[:4], weights=events[:4]), np.average(aucs[4:], weights=events[4:])
    fall = one(results.ranking.falls, against="earlier_periods", since="2026-05", material=True)
    assert (fall.before, fall.now) == pytest.approx((before, now))
    status, text = fitness(results)["Ranking"]
    assert status == "concern" and f"It has been {now:.3f} since 2026-05, down from {before:.3f}." in text


def test_a_month_in_which_every_case_gets_one_score_is_a_fall():
    rows = months([1.5] * 6)
    rows["s"][-1000:] = 0.0
    results = results_of(rows, data=MONTHLY)
    assert one(results.ranking.falls, since="2026-06").now == 0.5 and fitness(results)["Ranking"][0] == "concern"


def test_small_months_together_can_show_a_fall():
    results = results_of(months([1.8] * 6 + [0.3] * 6, rows=80), data=MONTHLY)
    assert all(month.small for month in results.ranking.slices)
    assert [fall.since for fall in results.ranking.falls] == ["2026-07"]


def test_frequency_weights_count_as_repeated_rows():
    rows = pl.DataFrame(months([1.5, 1.2, 0.5])).with_columns(pl.col("s").round())
    counted = results_of(rows.group_by("y", "s", "d").len("n"), data=MONTHLY | {"weight": FREQUENCY})
    assert counted.ranking.falls
    assert_same_numbers(counted.ranking.falls, results_of(rows, data=MONTHLY).ranking.falls, skip=["assumptions"])


def test_a_fall_from_a_perfect_ranking_in_the_last_report_is_found():
    before, after = (results_of(months([shift])) for shift in (20, 1.5))
    assert before.ranking.models[0].auc_se is None
    assert (compare(before, after).auc_falls, compare(after, before).auc_falls) == (["m"], [])


def test_a_rise_is_no_finding():
    results = results_of(months([0.8] * 3 + [1.5] * 3), data=MONTHLY)
    assert results.ranking.falls == [] and fitness(results)["Ranking"][0] == "no_finding"


def test_a_steady_model_rarely_falls_and_a_real_decline_is_found():
    def share(shifts, repeats):
        runs = (results_of(months(shifts, 400, seed), data=MONTHLY) for seed in range(repeats))
        return np.mean([bool(results.ranking.falls) for results in runs])

    assert share([1.5] * 6, 120) <= 0.05
    assert share([1.5] * 3 + [0.9] * 3, 20) >= 0.8


@pytest.mark.parametrize(
    ("gap", "status", "words"), [(0.05, "concern", "clearly fallen"), (0.012, "watch", "fallen slightly")]
)
def test_a_fall_since_validation_is_a_concern_only_if_it_is_material(gap, status, words):
    models = [{"name": "m", "score": "s", "baseline_auc": round(norm.cdf(1.5 / 2**0.5) + gap, 4)}]
    found = fitness(results_of(months([1.5], 100_000), models=models))["Ranking"]
    assert found[0] == status and f"{words} since validation" in found[1]


def test_a_withheld_month_takes_no_part_in_the_mean():
    rows = months([1.5] * 3 + [0.5] * 3)
    rows["d"][:3] = ["2025-12"] * 3
    results = results_of(rows, data=MONTHLY, privacy={"min_group": 10})
    shown = [s for s in results.ranking.slices if not s.withheld]
    earlier = [s for s in shown if s.value < results.ranking.falls[0].since]
    assert len(shown) == 5
    assert results.ranking.falls[0].before == pytest.approx(
        np.average([s.auc for s in earlier], weights=[s.events for s in earlier])
    )


@pytest.mark.parametrize(("shift", "status"), [(1.42, "watch"), (1.2, "concern")])
def test_a_fall_since_the_last_report_is_a_concern_only_if_it_is_material(shift, status):
    before, after = (results_of(months([each], 100_000)) for each in (1.5, shift))
    found = fitness(after.model_copy(update={"comparison": compare(before, after)}))["Ranking"]
    assert found[0] == status and "since the last report" in found[1]


def test_a_withheld_month_is_not_vouched_for():
    rows = months([1.5] * 3)
    rows["d"][-3:] = ["2026-04"] * 3
    status, text = fitness(results_of(rows, data=MONTHLY, privacy={"min_group": 10}))["Ranking"]
    assert status == "unsettled" and "withheld periods are not tested" in text
