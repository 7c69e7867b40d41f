"""Differences in AUC: the numbers, and the headline, table and figure that report them."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from tests.render.reading import by_headings, titles
from tests.support import classes, results_of, synthetic, two_models

THREE = [*two_models(), {"name": "c", "score": "v"}]


def three_scores(rows, seed):
    """`s` is the best score. `v` is `t` with a little noise, so the two trail it by about as much."""
    columns = synthetic(rows, seed=seed)
    return columns | {"v": columns["t"] + np.random.default_rng(seed).normal(0, 0.03, rows)}


def delong(rows, first, second):
    """The difference in AUC and its standard error, from every pair of an event and a non-event."""
    event = rows["y"] == 1
    a, b = (np.sign(rows[name][event][:, None] - rows[name][~event]) / 2 for name in (first, second))
    gap = a - b
    return gap.mean(), np.sqrt(sum(side.var(ddof=1) / len(side) for side in (gap.mean(0), gap.mean(1))))


def p_values(rows):
    """Raw and adjusted, for a against b, a against c and b against c."""
    raw = [2 * norm.sf(abs(gap / error)) for gap, error in (delong(rows, *pair) for pair in combinations("stv", 2))]
    return raw, multipletests(raw, method="holm")[1].tolist()


@pytest.fixture(scope="module")
def borderline():
    """Both leads pass 5% as they stand, and neither does after Holm's adjustment."""
    rows = three_scores(300, seed=27)
    raw, adjusted = p_values(rows)
    assert max(raw[:2]) < 0.05 < min(adjusted) and max(adjusted[:2]) < 0.1
    return rows, results_of(rows, models=THREE)


def test_the_headline_judges_a_lead_by_the_adjusted_p(borderline):
    summary = borderline[1].summary
    assert (summary.best_ranked, summary.lead_is_clear) == ("a", False)
    assert summary.ranking.endswith(("over “b” and “c” could be noise.", "over “c” and “b” could be noise."))


def test_the_table_prints_the_raw_and_the_adjusted_p_each_in_its_column(borderline):
    rows, results = borderline
    table, (raw, adjusted) = by_headings(results)["paired-tests"], p_values(rows)
    assert table["p"].to_list() == pytest.approx(raw)
    assert table["Adjusted p"].to_list() == pytest.approx(adjusted)


def test_the_figure_counts_differences_by_the_adjusted_p(borderline):
    assert titles(borderline[1])["auc-intervals"] == "Of 3 differences in AUC, none is more than noise"


def test_a_clear_lead_over_several_models_quotes_the_weakest_evidence():
    rows = three_scores(300, seed=101)
    adjusted = p_values(rows)[1]
    strongest, weakest = sorted(adjusted[:2])
    assert strongest + 0.002 < weakest < 0.05 < adjusted[2]
    results = results_of(rows, models=THREE)
    assert results.summary.ranking.endswith(f"over every other model is more than noise (p at most {weakest:.3f}).")
    assert titles(results)["auc-intervals"] == "Of 3 differences in AUC, 2 are more than noise"


@pytest.mark.parametrize(("rival", "verdict"), [("s", "is more than noise"), ("v", "could be noise")])
def test_the_figure_and_the_headline_give_one_verdict_on_two_models(rival, verdict):
    rows = three_scores(300, seed=101)
    gap, error = delong(rows, rival, "t")
    assert (abs(gap / error) > 1.96) == (verdict == "is more than noise")
    results = results_of(rows, models=[{"name": name, "score": name} for name in (rival, "t")])
    assert titles(results)["auc-intervals"] == f"The difference in AUC {verdict}"
    assert verdict in results.summary.ranking


def test_the_figure_settles_nothing_on_four_cases():
    results = results_of(classes([4, 3], [2, 1]) | {"t": [3, 1, 4, 2]}, models=two_models())
    assert results.ranking.pairs[0].p_holm < 0.05
    assert titles(results)["auc-intervals"] == "The sample is too small to settle a difference in AUC"


@pytest.mark.parametrize("order", ["st", "ts", "tv"])
def test_the_interval_of_a_difference_reaches_below_zero(order):
    rows = three_scores(300, seed=101)
    gap, error = delong(rows, *order)
    (pair,) = results_of(rows, models=[{"name": name, "score": name} for name in order]).ranking.pairs
    assert pair.interval == pytest.approx(norm.interval(0.95, gap, error))
    assert (pair.interval[0] < 0) == (order != "st")


@pytest.mark.parametrize(("copies", "doubted"), [(1, True), (30, False)])
def test_an_auc_is_told_from_chance_only_when_its_interval_excludes_a_half(copies, doubted):
    results = results_of(classes([2, 4, 6] * copies, [1, 3, 5] * copies))  # 6 of 9 pairs are wins
    assert "an AUC of 0.667" in results.summary.ranking
    assert (results.ranking.models[0].auc_interval[0] < 0.5) == doubted
    assert ("It cannot be told from chance." in results.summary.ranking) == doubted


def test_a_sample_is_small_when_either_class_is():
    many, few = list(range(500)), [100.5, 300.5, 400.5]
    assert results_of(classes(few, many)).ranking.small and results_of(classes(many, few)).ranking.small
    assert not results_of(classes(many, many)).ranking.small


def test_a_clear_lead_over_one_model_quotes_its_p():
    rows = three_scores(300, seed=101)
    headline = results_of(rows, models=two_models()).summary.ranking
    assert headline.endswith(f" over “b” is more than noise (p = {p_values(rows)[0][0]:.3f}).")


def test_the_interval_of_an_auc_stops_at_one():
    (model,) = results_of(classes([3, 5, 6], [1, 2, 4])).ranking.models
    assert model.auc + 1.96 * model.auc_se > 1 == model.delong_interval[1] > model.auc_interval[1]
