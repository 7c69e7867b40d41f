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
    on_the_grid = ["distribution", "roc", "gains", "precision_recall", "deciles"]  # which prefers round scores
    assert leaves(after, skip=on_the_grid) == leaves(before, skip=on_the_grid)
    for old, new in zip(before.models, after.models, strict=True):
        assert abs(np.trapezoid(*np.array(new.roc).T[::-1]) - old.auc) < 0.005
        assert all(abs(a.events - b.events) < 1 for a, b in zip(old.deciles, new.deciles, strict=True))


def test_neither_section_speaks_of_the_other():
    results = results_of(synthetic(), data=SLICED, models=two_models(threshold="youden"), cost_schemes=[SCHEME])
    assert "auc" not in results.decision.model_dump_json().lower()
    assert not any(word in results.ranking.model_dump_json() for word in ("threshold", "cost", "scenario"))
