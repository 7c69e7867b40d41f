"""Twenty cases, few enough to count by eye."""

import numpy as np
import pytest

from tests.render.reading import by_headings, titles
from tests.support import NO_PRIVACY, classes, one, results_of, two_models

EVENTS = [20, 19, 18, 12, 3]
ROWS = classes(EVENTS, [score for score in range(1, 21) if score not in EVENTS])


def test_lift_is_a_tenths_event_rate_over_the_samples():
    results = results_of(ROWS, privacy=NO_PRIVACY)
    table = by_headings(results)["deciles"]
    assert results.ranking.prevalence == 0.25
    assert table["Event rate"].to_list() == pytest.approx([1, 0.5, 0, 0, 0.5, 0, 0, 0, 0.5, 0])
    assert table["Lift"].to_list() == pytest.approx([4, 2, 0, 0, 2, 0, 0, 0, 2, 0])
    assert table["Events so far"].to_list() == pytest.approx([0.4, 0.6, 0.6, 0.6, 0.8, 0.8, 0.8, 0.8, 1, 1])


def test_each_title_quotes_its_own_measure():
    results = results_of(ROWS, privacy=NO_PRIVACY)
    found = titles(results)
    assert found["roc"] == "The AUC of “m” is 0.760"  # (15 + 15 + 15 + 10 + 2) / 75
    assert results.ranking.models[0].gini == pytest.approx(0.52)
    assert found["gains"] == "The riskiest tenth holds 40.0% of events"
    assert found["precision-recall"] == "The average precision of “m” is 0.744"  # (3 + 4 / 9 + 5 / 18) / 5
    assert found["distributions"] == "The separation of the classes (KS) of “m” is 0.600"  # 3 / 5 - 0 / 15


def test_the_histogram_gives_each_class_its_own_shares():
    drawn = results_of(ROWS, privacy=NO_PRIVACY).ranking.models[0].distribution
    for shares, scores in [(drawn.events, ROWS["s"][:5]), (drawn.non_events, ROWS["s"][5:])]:
        assert shares == pytest.approx(np.histogram(scores, drawn.edges)[0] / len(scores), abs=1e-6)


def test_the_notice_of_a_crossing_says_which_curve_leads_where():
    """`b` has 3 of 4 events before any false alarm and the last at the end. `a` has none before 20%, then all."""
    rows = classes([8, 7, 6, 5] * 30, [9, 3, 2, 1, 1] * 30) | {"t": [9, 9, 9, 0] * 30 + [4, 3, 2, 1, 1] * 30}
    message = one(results_of(rows, models=two_models()).notices, code="roc_curves_cross").message
    assert "of “a” and “b” cross" in message
    assert "“a” leads at a false-positive rate of 20.0%, and “b” at 0.50%" in message


def test_the_gains_curve_gives_the_share_of_events_by_share_of_cases():
    cases, events = zip(*results_of(ROWS, privacy=NO_PRIVACY).ranking.models[0].gains, strict=True)
    assert np.interp([0.15, 0.4, 0.45, 0.9], cases, events) == pytest.approx([0.6, 0.6, 0.8, 1])


def test_each_measure_stands_under_its_own_heading():
    tables = by_headings(results_of(ROWS, models=[{"name": "m", "score": "s", "baseline_auc": 0.9}]))
    measures = tables["auc"].select("AUC", "Gini", "KS", "Partial AUC: Raw", "Partial AUC: Standardised")
    assert measures.row(0) == pytest.approx((0.76, 0.52, 0.6, 0.06, (1 + 0.055 / 0.095) / 2))
    assert tables["baseline-tests"].select("AUC at validation", "AUC now").row(0) == pytest.approx((0.9, 0.76))
    assert tables["pair-counts"].select("Wins", "Ties", "Pairs").row(0) == (57, 0, 75)


def test_a_small_group_is_not_named_as_the_weakest():
    rows = {name: column * 20 + extra for (name, column), extra in zip(ROWS.items(), ([1, 0], [1.0, 2.0]), strict=True)}
    found = titles(
        results_of(rows | {"g": ["large"] * 400 + ["tiny"] * 2}, data={"segments": ["g"]}, privacy=NO_PRIVACY)
    )
    assert found["auc-chart-by-1"] == "The lowest AUC, small groups aside, is 0.760, in “large”"
