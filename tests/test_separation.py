"""Ranking and decision answer different questions, and neither may leak into the other."""

import numpy as np

from tests.support import SCHEME, leaves, results_of, synthetic, two_models

SLICED = {"segments": ["g"], "period": {"column": "d", "every": "month"}}


def test_thresholds_scenarios_and_costs_leave_the_ranking_identical():
    bare = results_of(synthetic(), data=SLICED, models=two_models())
    priced = results_of(
        synthetic(),
        data=SLICED,
        models=two_models(threshold=[0.2, "youden"]),
        scenarios=[{"name": "s", "prevalence": 0.01, "capacity": 5}],
        cost_schemes=[SCHEME | {"false_negative": {"column": "amount"}}],
    )
    assert priced.ranking == bare.ranking


def test_an_increasing_transform_leaves_the_ranking_statistics_identical():
    rows = synthetic(decimals=2)
    moved = rows | {"s": np.log(rows["s"]) * 7, "t": rows["t"] ** 3}
    before, after = (results_of(each, data=SLICED, models=two_models()).ranking for each in (rows, moved))
    drawn_at_round_scores = ["distribution", "roc", "gains", "precision_recall"]
    assert leaves(after, skip=drawn_at_round_scores) == leaves(before, skip=drawn_at_round_scores)
    for model in (*before.models, *after.models):
        assert abs(np.trapezoid(*np.array(model.roc).T[::-1]) - model.auc) < 0.005


def test_neither_section_speaks_of_the_other():
    results = results_of(synthetic(), data=SLICED, models=two_models(threshold="youden"), cost_schemes=[SCHEME])
    assert "auc" not in results.decision.model_dump_json().lower()
    assert not any(word in results.ranking.model_dump_json() for word in ("threshold", "cost", "scenario"))
