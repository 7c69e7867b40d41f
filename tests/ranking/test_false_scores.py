"""A default grade or a special code among the scores gets a warning, with the AUC of the other rows."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.support import results_of

RNG = np.random.default_rng(0)
Y = (RNG.random(1500) < 0.2).astype(int)
POINTS = (600 - 50 * Y + 50 * RNG.normal(size=1500)).round()


def warnings(scores, y=Y, data=None, weights=None, **model):
    rows, models = (
        {"y": y, "s": scores, "w": np.ones(len(y)) if weights is None else weights},
        [{"name": "m", "score": "s", **model}],
    )
    notices = results_of(rows, data=data, models=models, block_rows=400).notices
    return {each.code: each.message for each in notices if each.code in ("suspect_score_code", "certain_probabilities")}


@pytest.mark.parametrize("codes", [[9999], [-1], [0], [999], [9998, 9999], [-1, 9999]])
@pytest.mark.parametrize(("direction", "sign"), [("lower", -1), ("higher", 1)])
def test_a_code_is_named_with_the_auc_without_it(codes, direction, sign):
    scores, weights = np.r_[np.resize(codes, 120), POINTS[120:]], np.random.default_rng(1).uniform(1, 4, 1500)
    data = {"weight": {"column": "w", "kind": "sampling"}}
    message = warnings(scores, data=data, weights=weights, direction=direction)["suspect_score_code"]
    without = roc_auc_score(Y[120:], sign * POINTS[120:], sample_weight=weights[120:])
    assert f"120 cases at {' and '.join(map(str, codes))}," in message
    assert f"its AUC is {without:.3f}, not {roc_auc_score(Y, sign * scores, sample_weight=weights):.3f}" in message


@pytest.mark.parametrize(
    "scores",
    [
        POINTS.clip(550, 650),  # a floor and a cap
        np.r_[[9999] * 5, POINTS[5:]],  # too few to matter
        2.0 ** (POINTS // 60),  # grades that double
        np.where(POINTS > 600, 0, np.exp(RNG.normal(3, 2, 1500))),  # a mass of zeros and a long tail
        np.where(POINTS > 600, 100, 0),
        np.where(POINTS < 500, 0.9, POINTS / 10_000),  # a leaf of a tree
    ],
)
def test_ordinary_scores_are_no_code(scores):
    assert warnings(scores) == {}


def test_a_default_grade_is_named_unless_it_holds_a_non_event():
    risk = np.r_[1 / (1 + np.exp((POINTS - 520) / 50)), np.ones(100)]
    message = warnings(risk, np.r_[Y, [1] * 100], probability=True)["certain_probabilities"]
    assert (
        f"100 cases, all events, as a default grade would. Without them, its AUC is {roc_auc_score(Y, -POINTS):.3f}"
        in message
    )
    assert warnings(risk, np.r_[Y, [1] * 99, 0], probability=True) == {}
