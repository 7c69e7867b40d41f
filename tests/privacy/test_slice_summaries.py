"""What a slice keeps of the summaries that rest on its events' scores."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from rankcut.records.base import WITHHELD
from tests.render.reading import page, titles, words
from tests.support import NO_PRIVACY, leaves, one, results_of

MODELS = [{"name": "m", "score": "s", "probability": True}]


def groups(**sizes):
    """Each group has so many events and non-events."""
    rng = np.random.default_rng(0)
    rows = [
        (name, y, score)
        for name, counts in sizes.items()
        for y, count in zip((1, 0), counts, strict=True)
        for score in rng.beta(2 + y, 6, count)
    ]
    return pl.DataFrame(rows, schema=["g", "y", "s"], orient="row")


def by_group(rows, **config):
    return results_of(rows, data={"segments": ["g"]}, models=MODELS, **config)


@pytest.mark.parametrize(
    ("sizes", "lost"),
    [
        ((10, 100), set()),
        ((10, 99), {"ks", "average_precision", "auc_se"}),
        ((5, 400), {"ks", "average_precision", "auc_se"}),
        ((400, 9), {"ks", "average_precision", "auc_se"}),
        ((4, 400), {"ks", "average_precision", "auc_se", "auc", "gini", "auc_interval"}),
    ],
)
def test_the_fewer_its_events_or_non_events_the_more_a_slice_loses(sizes, lost):
    rows = groups(a=sizes, b=(40, 400))
    results, own = by_group(rows), rows.filter(g="a")
    ranked, calibrated = (one(each.slices, value="a") for each in (results.ranking, results.calibration))
    assert {field for field, reason in ranked.undefined.items() if reason == WITHHELD} == lost
    assert (calibrated.brier is None, calibrated.log_loss is None) == (bool(lost),) * 2
    assert calibrated.observed_to_expected == pytest.approx(own["y"].sum() / own["s"].sum())
    assert "auc" in lost or ranked.auc == pytest.approx(roc_auc_score(own["y"], own["s"]))


@pytest.mark.parametrize(("events", "decimals"), [(40, 0), (1000, 2)])
def test_a_slice_has_the_digits_that_its_size_allows(events, decimals):
    rows = groups(a=(events, 2000), b=(40, 400))
    private, exact = by_group(rows), by_group(rows, privacy=NO_PRIVACY)
    assert private.ranking.slices[0].ks == round(exact.ranking.slices[0].ks, 2 + decimals)
    assert private.calibration.slices[0].brier == round(exact.calibration.slices[0].brier, 4 + decimals)
    assert (private.ranking.models[0].ks, private.ranking.slices[0].auc) == (
        exact.ranking.models[0].ks,
        exact.ranking.slices[0].auc,
    )


def test_the_interval_of_a_sparse_slice_is_widened_to_two_decimals():
    rows = groups(a=(6, 200), b=(40, 400))
    low, high = by_group(rows, privacy=NO_PRIVACY).ranking.slices[0].auc_interval
    assert by_group(rows).ranking.slices[0].auc_interval == (np.floor(100 * low) / 100, np.ceil(100 * high) / 100)


def test_the_lowest_auc_is_not_claimed_over_a_group_whose_auc_is_withheld():
    results = by_group(groups(a=(3, 200), b=(40, 400), c=(50, 400)), limits=[{"metric": "auc", "by": "g", "red": 0.95}])
    assert any("withheld groups aside" in title for title in titles(results).values())
    assert "Withheld for privacy: “a”." in words(page(results))


def test_the_next_smallest_slice_covers_a_mean_that_would_follow_from_the_whole():
    results = by_group(groups(a=(1, 30), b=(20, 200), c=(40, 400), d=(0, 50)))
    assert [each.brier is None for each in results.calibration.slices] == [True, True, False, False]
    assert [each.ks is None for each in results.ranking.slices][:3] == [True, False, False]


def test_a_limit_is_tested_on_the_exact_figure_and_quotes_no_more_than_the_slice_does():
    rows = groups(a=(3, 200), b=(40, 400), c=(50, 400))
    limits = [{"metric": metric, "by": "g", "red": 0.95} for metric in ("auc", "ks")]
    private, exact = by_group(rows, limits=limits), by_group(rows, limits=limits, privacy=NO_PRIVACY)
    assert [each.status for each in private.limits] == [each.status for each in exact.limits]
    assert [each.withheld for each in private.limits] == [True, False, False] * 2
    secrets = {one(exact.ranking.slices, value="a").auc, *(each.ks for each in exact.ranking.slices)}
    assert not secrets & {value for value in leaves(private).values() if isinstance(value, float)}


def test_periods_too_sparse_for_an_auc_of_their_own_still_show_a_fall():
    rng = np.random.default_rng(0)
    rows = [
        (f"{2020 + month // 12}-{month % 12 + 1:02}", y, rng.normal(2.5 * y * (month < 18)))
        for month in range(36)
        for y in [1] * 4 + [0] * 100
    ]
    frame, data = (
        pl.DataFrame(rows, schema=["d", "y", "s"], orient="row"),
        {"period": {"column": "d", "every": "month"}},
    )
    ranking = results_of(frame, data=data).ranking
    assert {each.auc for each in ranking.slices} == {None}
    assert [(fall.since[:4], fall.material) for fall in ranking.falls] == [("2021", True)]
    (line, *_) = results_of(frame.head(104 * 12), data=data).summary.fitness
    assert (line.topic, line.status) == ("ranking", "cannot_tell")
