"""The grid against counts made directly from the rows."""

from unittest.mock import patch

import numpy as np
import pytest

from rankcut.tally import grid as module
from tests.support import NO_PRIVACY, one, results_of


def laid(rows, **config):
    """The grid of the one model in an ordinary run."""
    found, lay = [], module._lay_grid

    def kept(*arguments):
        found.append((yield from lay(*arguments)))
        return found[0]

    with patch.object(module, "_lay_grid", kept):
        results_of(rows, **config)
    return found[0]


def drawn_rows(size, shape, seed=0):
    rng = np.random.default_rng(seed)
    scores = {
        "distinct": rng.beta(1, 6, size),
        "single precision": rng.beta(1, 6, size).astype(np.float32),
        "two decimals": rng.beta(1, 6, size).round(2),
        "mostly zeros": rng.random(size) * (rng.random(size) < 0.3),
        "far outlier": np.append(rng.normal(0.5, 1e-4, size - 1), -9999),
    }[shape]
    y = rng.random(size) < 0.05 + 0.5 * scores.clip(0, 1)
    return {
        "y": y.astype(int),
        "s": scores,
        "w": rng.integers(1, 5, size),
        "amount": rng.integers(1, 900, size).astype(float),
    }


@pytest.mark.parametrize(
    ("size", "shape", "direction", "kind"),
    [
        (300, "distinct", "higher", None),
        (30_000, "distinct", "higher", "sampling"),
        (30_000, "single precision", "lower", None),
        (30_000, "far outlier", "higher", None),
        (2_000, "two decimals", "lower", "frequency"),
        (20_000, "mostly zeros", "higher", "frequency"),
    ],
)
def test_each_point_counts_what_its_threshold_flags_and_keeps_its_distance(size, shape, direction, kind):
    rows = drawn_rows(size, shape)
    config = {
        "data": {"weight": kind and {"column": "w", "kind": kind}},
        "models": [{"name": "m", "score": "s", "direction": direction}],
        "cost_schemes": [{"name": "c", "false_positive": 1, "false_negative": {"column": "amount"}}],
    }
    grid, scores, event = laid(rows, **config), rows["s"], rows["y"] == 1
    weight = rows["w"] if kind else np.ones(size)
    for point in range(1, len(grid.cases)):
        threshold = scores.dtype.type(grid.threshold(point))
        flagged = scores >= threshold if direction == "higher" else scores <= threshold
        assert grid.cases[point] == (weight[flagged].sum() if kind == "frequency" else flagged.sum())
        assert grid.weight.events[point] == weight[flagged & event].sum()
        assert grid.weight.non_events[point] == weight[flagged & ~event].sum()
        assert grid.amounts.events["amount"][point] == (weight * rows["amount"])[flagged & event].sum()
    assert len(grid.cases) > 20
    assert np.diff(grid.cases).min() >= 10
    assert np.array_equal(laid(rows, block_rows=size // 3, **config).gaps, grid.gaps)


@pytest.mark.parametrize("size", [500, 40_000])
def test_the_outcomes_have_no_say_in_where_the_points_lie(size):
    rows, models = drawn_rows(size, "distinct"), [{"name": "m", "score": "s", "probability": True}]
    shuffled = rows | {"y": np.random.default_rng(1).permutation(rows["y"])}
    assert np.array_equal(laid(rows, models=models).gaps, laid(shuffled, models=models).gaps)


@pytest.mark.parametrize("size", [100, 1_230, 30_000])
def test_the_tenths_stay_exact(size):
    rows = drawn_rows(size, "distinct")
    expected = rows["y"][np.argsort(-rows["s"])].reshape(10, -1).sum(axis=1)
    (model,) = results_of(rows, models=[{"name": "m", "score": "s", "probability": True}]).ranking.models
    assert [tenth.events for tenth in model.deciles] == pytest.approx(expected)


def test_a_sample_too_small_for_a_curve_says_so_and_names_the_setting():
    rows, models = drawn_rows(49, "distinct"), [{"name": "m", "score": "s", "probability": True, "threshold": 0.2}]
    results = results_of(rows, models=models)
    (model,) = results.ranking.models
    assert not (model.roc or model.gains or model.precision_recall or model.deciles or results.decision.net_benefit)
    assert len(model.distribution.events) == len(results.calibration.models[0].bins) == 1
    assert [step.rules for step in results.decision.cutoffs[0].steps] == [["m"]]
    assert "privacy.min_group" in one(results.notices, code="too_small_for_curves").message
    unprotected = results_of(rows, models=models, privacy=NO_PRIVACY)
    assert unprotected.ranking.models[0].roc
    assert "too_small_for_curves" not in [notice.code for notice in unprotected.notices]


def test_a_sample_too_small_for_tenths_keeps_its_curves():
    results = results_of(drawn_rows(99, "distinct"))
    assert results.ranking.models[0].roc
    assert not results.ranking.models[0].deciles
    assert "tenths" in one(results.notices, code="too_small_for_curves").message


def test_no_row_of_the_cut_off_table_has_a_margin_of_a_few_cases():
    rows = drawn_rows(400, "distinct")
    threshold = float(np.sort(rows["s"])[-81])  # one case beyond the point at the second tenth
    (table,) = results_of(rows, models=[{"name": "m", "score": "s", "threshold": threshold}]).decision.cutoffs
    flagged = [(rows["s"] >= step.threshold).sum() for step in table.steps]
    assert 81 in flagged
    assert np.diff([0, *flagged]).min() >= 10


def test_a_calibration_band_and_a_histogram_bin_count_what_their_edges_hold():
    rows = drawn_rows(150, "distinct")
    results = results_of(rows, models=[{"name": "m", "score": "s", "probability": True}])
    bands, histogram = results.calibration.models[0].bins, results.ranking.models[0].distribution
    sizes, _ = np.histogram(rows["s"], [*(band.lower for band in bands), 1])
    assert [band.cases for band in bands] == sizes.tolist()
    assert len(bands) >= 8
    assert sizes.min() >= 10
    events, non_events = (np.histogram(rows["s"][rows["y"] == y], histogram.edges)[0] for y in (1, 0))
    assert histogram.events == pytest.approx(events / events.sum(), abs=1e-6)
    assert min(size for size in events + non_events if size) >= 10
