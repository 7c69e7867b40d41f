"""Which way each limit is breached, and the words for it."""

import pytest

from tests.render.reading import by_headings
from tests.support import NO_PRIVACY, classes, one, results_of, synthetic, two_models

ROWS = classes([0.9, 0.4], [0.6, 0.1])  # AUC 0.75, Brier score 0.185
MODELS = [{"name": "m", "score": "s", "probability": True, "threshold": 0.3}]
MONTHLY = {"period": {"column": "d", "every": "month"}}
LOW_IS_BAD = ["auc", "gini", "ks", "average_precision", "sensitivity", "specificity", "precision", "accuracy"]
HIGH_IS_BAD = ["flag_rate", "brier", "log_loss", "psi"]


@pytest.mark.parametrize(
    ("limit", "statement", "breached_when"),
    [
        ({"metric": "auc", "amber": 0.8, "red": 0.7}, "AUC of “m” is 0.750, below the amber limit of 0.8.", "below"),
        ({"metric": "auc", "amber": 0.9, "red": 0.8}, "AUC of “m” is 0.750, below the red limit of 0.8.", "below"),
        ({"metric": "auc", "amber": 0.7}, "AUC of “m” is 0.750, within its limits.", "below"),
        ({"metric": "brier", "red": 0.1}, "Brier score of “m” is 0.185, above the red limit of 0.1.", "above"),
    ],
)
def test_a_finding_names_the_side_and_the_limit_that_was_passed(limit, statement, breached_when):
    table = by_headings(results_of(ROWS, models=MODELS, limits=[limit]))["limits"]
    ((finding, side),) = table.select("Finding", "Breached when").rows()
    assert (finding[: len(statement)], side) == (statement, breached_when)


@pytest.mark.slow
@pytest.mark.parametrize("metric", LOW_IS_BAD + HIGH_IS_BAD)
def test_a_metric_breaches_only_on_its_bad_side(metric):
    rows = synthetic() | {"d": ["2026-01", "2026-02"] * 300}
    statuses = []
    for level in (0.001, 0.999):
        (limit,) = results_of(rows, data=MONTHLY, models=MODELS, limits=[{"metric": metric, "red": level}]).limits
        statuses.append(limit.status)
    assert statuses == (["green", "red"] if metric in LOW_IS_BAD else ["red", "green"])


@pytest.mark.parametrize(("metric", "ideal"), [("intercept", 0), ("slope", 1), ("observed_to_expected", 1)])
def test_a_perfectly_calibrated_model_is_within_the_tightest_limit(metric, ideal):
    rows = classes([0.2] + [0.8] * 4, [0.2] * 4 + [0.8])
    (limit,) = results_of(rows, models=MODELS, limits=[{"metric": metric, "red": 0.001}]).limits
    assert (limit.value, limit.status) == (pytest.approx(ideal, abs=1e-9), "green")


def test_a_limit_on_psi_reads_its_own_model():
    results = results_of(synthetic(), data=MONTHLY, models=two_models(), limits=[{"metric": "psi", "red": 0.25}])
    assert len(results.limits) == 4
    for limit in results.limits:
        assert limit.value == one(results.stability.psi, model=limit.model, period=limit.slice).value


def test_a_limit_on_a_distance_names_the_ideal_and_the_distance():
    rows = classes([0.2] * 3, [0.2] * 7)  # 3 events where 2 were expected
    (limit,) = results_of(rows, models=MODELS, limits=[{"metric": "observed_to_expected", "red": 0.25}]).limits
    assert limit.statement.startswith("Observed / expected of “m” is 1.500, further from 1 than the red limit of 0.25.")


def test_a_finding_says_when_its_period_is_small():
    rows = classes([1, 1], [0, 0]) | {"d": ["2026-01", "2026-02"] * 2}
    (limit,) = results_of(rows, data=MONTHLY, limits=[{"metric": "psi", "red": 0.25}]).limits
    assert limit.statement.startswith("PSI of “m” in 2026-02 (a small slice) is not assessed. Its estimate of 0.000")


@pytest.mark.parametrize(("threshold", "said"), [(0.3, False), ("youden", True)])
def test_a_finding_says_when_its_rate_is_cross_validated(threshold, said):
    models = [{"name": "m", "score": "s", "threshold": threshold}]
    (limit,) = results_of(synthetic(), models=models, limits=[{"metric": "sensitivity", "red": 0.5}]).limits
    assert (", cross-validated, is" in limit.statement) == said


def test_a_limit_on_calibration_by_group_reads_that_groups_rows():
    limits = [{"metric": "brier", "by": "g", "red": 0.2}]
    found = results_of(
        ROWS | {"g": list("xzzx")}, data={"segments": ["g"]}, models=MODELS, limits=limits, privacy=NO_PRIVACY
    ).limits
    assert {limit.slice: limit.value for limit in found} == pytest.approx({"x": 0.1**2, "z": 0.6**2})


def test_an_estimate_past_red_is_said_to_be_so_when_only_amber_is_certain():
    limits = [{"metric": "sensitivity", "amber": 0.8, "red": 0.5, "breach_when": "certain"}]
    models = [{"name": "m", "score": "s", "threshold": 0.5}]
    (limit,) = results_of(classes([1] * 45 + [0] * 55, [0]), models=models, limits=limits).limits
    assert limit.status == "amber"
    assert "is 0.450, below the red limit of 0.5. Only the amber breach is certain" in limit.statement
