import pytest

from rankcut.sections.results import METRICS
from tests.support import NO_PRIVACY, classes, one, results_of, synthetic, two_models

ROWS = classes([0.9, 0.4], [0.6, 0.1])  # AUC 0.75, Brier score 0.185, observed = expected
MODELS = [{"name": "m", "score": "s", "probability": True, "threshold": 0.5}]
SLICED = {"segments": ["g"], "period": {"column": "d", "every": "month"}}


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ({"metric": "auc", "amber": 0.75}, "green"),
        ({"metric": "auc", "amber": 0.8, "red": 0.75}, "amber"),
        ({"metric": "auc", "amber": 0.8, "red": 0.7501}, "red"),
        ({"metric": "brier", "red": 0.185}, "green"),
        ({"metric": "brier", "red": 0.18}, "red"),
        ({"metric": "flag_rate", "amber": 0.4}, "amber"),
        ({"metric": "observed_to_expected", "red": 0}, "green"),
        ({"metric": "slope", "red": 0.01}, "red"),
    ],
)
def test_each_metric_knows_which_way_is_bad_and_a_value_at_the_limit_is_within_it(limit, status):
    results = results_of(ROWS, models=MODELS, limits=[limit])
    assert (results.limits[0].status, results.red_limit_breached) == (status, status == "red")


TESTED_ELSEWHERE = (
    *("amount_caught", "flags_per_event", "auc_drop", "input_psi", "cost"),
    *("flag_ratio", "pass_ratio", "miss_ratio", "false_alarm_ratio", "jeffreys_p"),
)


@pytest.mark.slow
@pytest.mark.parametrize("metric", [key for key in METRICS if key not in TESTED_ELSEWHERE])
def test_every_metric_can_be_limited_overall_and_by_slice(metric):
    limits = [{"metric": metric, "red": 0.5}, {"metric": metric, "red": 0.5, "by": "d", "model": "b"}]
    found = results_of(
        synthetic(), data=SLICED, models=two_models(probability=True, threshold=0.3), limits=limits
    ).limits
    assert len(found) == (6 if metric == "psi" else 5)
    assert len({limit.value for limit in found if limit.by}) == (2 if metric == "psi" else 3)
    assert all(limit.status in ("green", "red") for limit in found)
    assert all(limit.interval[0] <= limit.value <= limit.interval[1] for limit in found)


def test_an_undefined_value_is_never_green():
    rows = ROWS | {"g": ["a", "a", "a", "b"], "d": ["2026-01"] * 4}
    models = [*MODELS, {"name": "stated", "sensitivity": 0.9, "specificity": 0.9}]
    limits = [
        {"metric": "auc", "by": "g", "red": 0.1},
        {"metric": "psi", "red": 9},
        {"metric": "sensitivity", "model": "stated", "by": "g", "red": 0.1},
    ]
    found = results_of(rows, data=SLICED, models=models, limits=limits, privacy=NO_PRIVACY).limits
    assert [limit.status for limit in found] == ["not_assessed"] * 4
    assert "no events" in one(found, slice="b").statement


def test_a_chosen_threshold_is_held_to_its_cross_validated_rate():
    models = [{"name": "m", "score": "s", "threshold": "youden"}]
    results = results_of(synthetic(200), models=models, limits=[{"metric": "sensitivity", "red": 0.5}])
    rule = results.decision.rules[0]
    assert results.limits[0].value == rule.cross_validated.sensitivity != rule.sensitivity


def test_a_breach_prints_enough_digits_to_show_it():
    rows = classes([1] * 7499 + [0] * 2501, [0.5])
    (limit,) = results_of(rows, limits=[{"metric": "auc", "red": 0.75}]).limits
    assert limit.statement.startswith("AUC of “m” is 0.7499, below the red limit of 0.75.")
