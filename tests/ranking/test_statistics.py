from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from tests.support import NO_PRIVACY, classes, one, results_of, synthetic, tables, two_models


def psi_matrix(y, score):
    """1 for each (event, non-event) pair that the event wins, and a half for each tie."""
    events, non_events = score[y == 1][:, None], score[y == 0]
    return (events > non_events) + (events == non_events) / 2


@pytest.mark.slow
@given(tables(), st.sampled_from(["higher", "lower"]), st.integers(1, 9))
def test_pair_counts_and_delong_agree_with_brute_force(rows, direction, block_rows):
    ranking = results_of(rows, models=two_models(direction=direction), block_rows=block_rows).ranking
    a, b = (psi_matrix(rows["y"], rows[column] * (1 if direction == "higher" else -1)) for column in "st")
    model = ranking.models[0]
    assert (model.wins, model.ties, model.pairs) == ((a == 1).sum(), (a == 0.5).sum(), a.size)
    assert model.auc == float(Fraction(int(2 * a.sum()), 2 * a.size))

    def error(pairs):
        if min(pairs.shape) < 2:
            return None
        variance = pairs.mean(1).var(ddof=1) / pairs.shape[0] + pairs.mean(0).var(ddof=1) / pairs.shape[1]
        return variance**0.5 if variance > 1e-20 else None

    assert model.auc_se == pytest.approx(error(a))
    assert ranking.pairs[0].z == pytest.approx(error(a - b) and (a - b).mean() / error(a - b), abs=1e-9)


@pytest.mark.slow
@given(tables(values=st.integers(0, 7).map(float)), st.sampled_from([0.1, 0.25, 0.5]))
def test_weighted_curve_statistics_agree_with_scikit_learn(rows, up_to):
    data = {"weight": {"column": "w", "kind": "sampling"}}
    model = results_of(rows, data=data, analysis={"partial_auc_up_to": up_to}, privacy=NO_PRIVACY).ranking.models[0]
    y, s, w = rows["y"], rows["s"], rows["w"]
    fpr, tpr, _ = metrics.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
    assert model.auc == pytest.approx(metrics.roc_auc_score(y, s, sample_weight=w))
    assert model.gini == pytest.approx(2 * np.trapezoid(tpr, fpr) - 1, abs=1e-12)
    assert model.ks == pytest.approx(abs(tpr - fpr).max())
    assert model.average_precision == pytest.approx(metrics.average_precision_score(y, s, sample_weight=w))
    assert model.partial_auc.standardised == pytest.approx(metrics.roc_auc_score(y, s, sample_weight=w, max_fpr=up_to))
    assert np.trapezoid(*np.array(model.roc).T[::-1]) == pytest.approx(model.auc, abs=1e-5)


@pytest.mark.slow
@given(tables(values=st.integers(0, 7).map(float)))
def test_deciles_share_out_ties_in_proportion(rows):
    y, s = rows["y"], rows["s"]
    tenths = np.repeat([y[s == score].mean() for score in np.sort(s)[::-1]], 10).reshape(10, -1).sum(1) / 10
    deciles = results_of(rows, privacy=NO_PRIVACY).ranking.models[0].deciles
    assert [decile.events for decile in deciles] == pytest.approx(tenths)
    assert [decile.captured for decile in deciles] == pytest.approx(tenths.cumsum() / y.sum())


def test_drawn_curves_are_thin_and_true():
    rows = synthetic(20_000)
    model = results_of(rows).ranking.models[0]
    fpr, tpr, _ = metrics.roc_curve(rows["y"], rows["s"])
    x, y = np.array(model.roc).T
    assert len(x) < 200
    assert np.interp(fpr + tpr, x + y, y) == pytest.approx(tpr, abs=0.01)
    assert model.gains[0] == (0, 0) and model.gains[-1] == (1, 1)
    assert model.precision_recall[-1][0] == 1
    counts, _ = np.histogram(rows["s"][rows["y"] == 1], model.distribution.edges)
    assert model.distribution.events == pytest.approx(counts / counts.sum(), abs=1e-6)


def test_clustered_variance_follows_obuchowski():
    rows = synthetic(300, decimals=1)
    y, customer = rows["y"], rows["customer"]
    ranking = results_of(rows, data={"cluster": "customer"}, models=two_models(), block_rows=20).ranking

    def error(pairs):
        a, b = (
            np.array([(means - pairs.mean())[customer[y == label] == c].sum() for c in np.unique(customer)])
            / len(means)
            for label, means in [(1, pairs.mean(1)), (0, pairs.mean(0))]
        )
        i10, i01, i = (len(np.unique(ids)) for ids in (customer[y == 1], customer[y == 0], customer))
        return (i10 / (i10 - 1) * a @ a + i01 / (i01 - 1) * b @ b + 2 * i / (i - 1) * a @ b) ** 0.5

    a, b = psi_matrix(y, rows["s"]), psi_matrix(y, rows["t"])
    assert ranking.models[0].auc_se == pytest.approx(error(a))
    assert ranking.pairs[0].z == pytest.approx((a - b).mean() / error(a - b))


def test_variance_with_sampling_weights_is_close_to_the_jackknife():
    rows = synthetic(400)
    y, w, pairs = rows["y"], rows["u"], psi_matrix(rows["y"], rows["s"])
    variance = 0
    for own, means in [(w[y == 1], np.average(pairs, 1, w[y == 0])), (w[y == 0], np.average(pairs, 0, w[y == 1]))]:
        left_out = (own @ means - own * means) / (own.sum() - own)
        variance += (len(own) - 1) * left_out.var()
    model = results_of(rows, data={"weight": {"column": "u", "kind": "sampling"}}).ranking.models[0]
    assert model.auc_se == pytest.approx(variance**0.5, rel=0.01)


def test_p_values_and_holm():
    rows = synthetic(300) | {"v": synthetic(300, seed=2)["s"]}
    pairs = results_of(rows, models=[*two_models(), {"name": "c", "score": "v"}]).ranking.pairs
    raw = [2 * stats.norm.sf(abs(pair.z)) for pair in pairs]
    assert [pair.p_value for pair in pairs] == pytest.approx(raw)
    assert [pair.p_holm for pair in pairs] == pytest.approx(multipletests(raw, method="holm")[1])


def test_a_decline_from_the_baseline_has_a_small_p():
    ranking = results_of(synthetic(), models=[{"name": "m", "score": "s", "baseline_auc": 0.9}]).ranking
    model, (test,) = ranking.models[0], ranking.baseline_tests
    assert test.p_value == pytest.approx(stats.norm.cdf(model.auc, loc=0.9, scale=model.auc_se))
    assert test.p_value < 0.01


def test_pair_counts_pass_32_bits():
    model = results_of(classes([0.9, 0.4] * 40_000, [0.6, 0.1] * 40_000)).ranking.models[0]
    assert (model.wins, model.pairs) == (4_800_000_000, 6_400_000_000)


@pytest.mark.parametrize(
    ("events", "non_events", "codes"),
    [
        ([0.1, 0.6], [0.4, 0.9], ["auc_below_half"]),
        ([1, 1, 0], [0, 0, 1], ["two_valued_score"]),
        ([1, 1, 0], [0, 0.5, 1], []),
        ([0.5, 0.5], [0.5, 0.5], []),
    ],
)
def test_notices(events, non_events, codes):
    assert [notice.code for notice in results_of(classes(events * 30, non_events * 30)).notices] == codes


@pytest.mark.parametrize(
    ("rival", "copies", "crossed"),
    [
        ([9, 9, 9, 0, 4, 3, 2, 1, 1], 30, True),
        ([9, 9, 9, 0, 4, 3, 2, 1, 1], 1, False),
        ([8, 7, 6, 0, 9, 3, 2, 1, 1], 30, False),
    ],
)
def test_curves_that_cross_by_more_than_noise_get_a_notice(rival, copies, crossed):
    rows = pl.DataFrame(classes([8, 7, 6, 5], [9, 3, 2, 1, 1]) | {"t": rival})
    notices = results_of(pl.concat([rows] * copies), models=two_models()).notices
    assert ("roc_curves_cross" in [notice.code for notice in notices]) == crossed


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_each_slice_equals_a_run_on_its_own_rows(design):
    rows, models = pl.DataFrame(synthetic(decimals=2)), two_models(threshold=0.3)
    sliced = {"segments": ["g"], "period": {"column": "d", "every": "month"}}
    results = results_of(rows, data=design | sliced, models=models, block_rows=50, privacy=NO_PRIVACY)
    for column, value in [(name, value) for name in "gd" for value in rows[name].unique()]:
        alone = results_of(rows.filter(pl.col(column) == value), data=design, models=models)
        for part, whole in [
            (one(results.ranking.slices, by=column, value=value, model="b"), alone.ranking.models[1]),
            (one(results.decision.slices, by=column, value=value, rule="b"), alone.decision.rules[1]),
        ]:
            for field in (type(part).model_fields.keys() & type(whole).model_fields.keys()) - {"assumptions", "by"}:
                assert getattr(part, field) == pytest.approx(getattr(whole, field)), field
            assert (part.rows, part.events) == (alone.data.rows_used, alone.data.events)


def test_a_slice_with_one_class_keeps_its_counts_and_says_why_it_has_no_auc():
    rows = {"y": [1, 0, 1, 0], "s": [0.9, 0.1, 0.7, 0.6], "g": ["both", "both", "events", "others"]}
    results = results_of(
        rows, data={"segments": ["g"]}, models=[{"name": "m", "score": "s", "threshold": 0.5}], privacy=NO_PRIVACY
    )
    assert [(s.rows, s.events, s.auc, s.small) for s in results.ranking.slices] == [
        (2, 1, 1, True),
        (1, 1, None, True),
        (1, 0, None, True),
    ]
    assert "no non-events" in results.ranking.slices[1].undefined["auc"]
    assert [(s.tp, s.fp, s.sensitivity) for s in results.decision.slices] == [(1, 0, 1), (1, 0, 1), (0, 1, None)]
