from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankcut.tally import prepared
from rankcut.tally.knots import BinnedScores, BinSums
from rankcut.tally.moments import flag_moments
from rankcut.tally.rows import Block
from rankcut.tally.sorting import order
from tests.support import (
    NO_PRIVACY,
    SCHEME,
    SmallBlocks,
    assert_same_numbers,
    results_of,
    scores,
    synthetic,
    two_models,
)

EVERYTHING = {
    "models": two_models(probability=True, threshold=[0.3, "youden"]),
    "cost_schemes": [SCHEME, {"name": "each", "false_positive": 2, "false_negative": {"column": "amount"}}],
}
SLICED = {"segments": ["g"], "period": {"column": "d", "every": "month"}}
DESIGNS = [{}, {"weight": {"column": "w", "kind": "frequency"}}, {"weight": {"column": "u", "kind": "sampling"}}]


@given(st.lists(scores, max_size=60))
def test_packed_sort_is_exact(values):
    ordered = order(np.array(values, dtype=float))
    assert ordered.values.tolist() == sorted(values)
    assert sorted(ordered.rows) == list(range(len(values)))
    assert [values[row] for row in ordered.rows] == sorted(values)


def test_packed_sort_repairs_scores_that_differ_only_in_their_last_bits():
    values = np.random.default_rng(0).permutation(np.r_[1 + np.arange(5000) * 2e-16, -1 - np.arange(5000) * 2e-16])
    assert np.array_equal(order(values).values, np.sort(values))


@given(st.sets(scores, min_size=1), st.lists(scores))
def test_bins_count_the_knots_below_and_at_a_value(knots, values):
    expected = [2 * sum(knot < value for knot in knots) + (value in knots) for value in sorted(values)]
    binned = BinnedScores(np.array(sorted(knots)), np.array(sorted(values), dtype=float))
    assert binned.bins.tolist() == expected
    assert binned.look_up(np.arange(2.0 * len(knots) + 1)).tolist() == expected
    assert binned.sums(None).dense().tolist() == [expected.count(k) for k in range(2 * len(knots) + 1)]


@pytest.mark.parametrize(("knots", "rows"), [(12_000, 40_000), (40_000, 12_000)])
def test_long_arrays_with_ties_are_binned_alike_from_either_side(knots, rows):
    rng = np.random.default_rng(0)
    knots, values = np.sort(rng.choice(60_000, knots, replace=False)) - 9.0, np.sort(rng.integers(-20, 61_000, rows))
    expected = knots.searchsorted(values) + knots.searchsorted(values, "right")
    assert np.array_equal(BinnedScores(knots, values.astype(float)).bins, expected)


def test_counts_widen_before_they_overflow():
    half = BinSums(1, 2**30, None, np.array([2**30], np.int32))
    assert (half + replace(half, values=half.values.copy())).dense().tolist() == [2**31]


@pytest.mark.parametrize("rows", [0, 1, 63, 64, 65, 1000])
def test_flags_counted_as_bits_have_the_moments_of_their_matrix(rows):
    flags = np.random.default_rng(rows).random((3, rows)) < 0.4
    found = flag_moments(prepared.PreparedBlock(Block(False, rows), prepared.SamplingDesign()), list(flags))
    features = np.vstack([np.ones(rows), flags])
    assert np.array_equal(found.products, features @ features.T)
    assert np.array_equal(found.sums, features.sum(axis=1))


@pytest.mark.parametrize("design", DESIGNS[:2])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_variance_from_the_counts_equals_the_one_from_the_rows(design, direction):
    """A lone model's comes from its counts, and with a second model from each row's placement."""
    rows, models = synthetic(decimals=2), two_models(direction=direction)
    alone, paired = (results_of(rows, data=design, models=some).ranking.models[0] for some in (models[:1], models))
    assert alone.auc_se == pytest.approx(paired.auc_se, rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("design", [*DESIGNS, {"cluster": "customer"}])
def test_row_order_and_block_size_change_nothing(design, monkeypatch):
    rows = pl.DataFrame(synthetic(decimals=2))
    expected = results_of(rows, data=SLICED | design, **EVERYTHING)
    monkeypatch.setattr(prepared, "SPAN_ROWS", 16)
    shuffled = results_of(
        rows.sample(fraction=1, shuffle=True, seed=3), data=SLICED | design, block_rows=37, **EVERYTHING
    )
    assert_same_numbers(shuffled, expected, skip=["provenance"])


@pytest.mark.slow
def test_frequency_weights_equal_repeated_rows_in_every_statistic():
    rows = pl.DataFrame(synthetic(decimals=2))
    weighted = results_of(rows, data=SLICED | DESIGNS[1], **EVERYTHING)
    repeated = results_of(rows[np.repeat(np.arange(rows.height), rows["w"])], data=SLICED, **EVERYTHING)
    # A mean of scores with two decimals can lie exactly between two roundings, so a finding's text may differ.
    assert_same_numbers(weighted, repeated, skip=["provenance", "data", "assumptions", "rows", "events", "text"])


def test_the_scale_of_sampling_weights_changes_no_rate_or_interval():
    rows = pl.DataFrame(synthetic())
    config = EVERYTHING | {"scenarios": [{"name": "s", "prevalence": 0.1, "population": 1000}]}
    plain, scaled = (results_of(rows.with_columns(pl.col("u") * k), data=DESIGNS[2], **config) for k in (1, 1000))
    assert_same_numbers(scaled.decision.cells, plain.decision.cells)
    assert_same_numbers(scaled.ranking.pairs, plain.ranking.pairs)


@pytest.mark.parametrize(
    ("config", "passes"),
    [
        ({"models": two_models(threshold=0.3)}, 2),
        ({"models": two_models(threshold=0.3), "cost_schemes": [SCHEME]}, 2),
        ({"models": two_models(threshold=0.3), "cost_schemes": [SCHEME], "champion": "a"}, 4),
        ({"models": two_models(threshold="youden")}, 2),
        ({"models": two_models(threshold=0.3, probability=True), "privacy": NO_PRIVACY}, 3),
        ({"models": two_models(threshold=0.3, probability=True)}, 4),  # a band's edge is moved onto the grid
    ],
)
def test_analyses_share_their_passes(config, passes, monkeypatch):
    calls, fold = [], SmallBlocks.fold
    monkeypatch.setattr(SmallBlocks, "fold", lambda *arguments: calls.append(1) or fold(*arguments))
    results_of(synthetic(20_000), data={"segments": ["g"]}, block_rows=5000, **config)
    assert len(calls) == passes
