import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats
from sklearn import metrics

from tests.support import classes, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "probability": True}]


def calibrated(rows, **data):
    return results_of(rows, data=data, models=MODELS).calibration.models[0]


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (-9, 1), (4, 0.01), (0, 7), (1, -1)])
@pytest.mark.parametrize("kind", ["frequency", "sampling"])
def test_scores_and_fits_agree_with_scikit_learn_and_statsmodels(shift, stretch, kind):
    rows = synthetic()
    p = special.expit(shift + stretch * special.logit(rows["s"]))
    y, w, x = rows["y"], rows["w"], special.logit(p)
    model = calibrated(rows | {"s": p}, weight={"column": "w", "kind": kind})

    def fit(columns, offset=None):
        return sm.GLM(y, columns, sm.families.Binomial(), offset, freq_weights=w).fit(tol=1e-12).params

    assert model.brier == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=w))
    assert model.log_loss == pytest.approx(-np.average(stats.bernoulli.logpmf(y, p), weights=w))
    assert model.observed_to_expected == pytest.approx(w @ y / (w @ p))
    assert model.intercept == pytest.approx(fit(np.ones(len(y)), x)[0])
    assert model.slope == pytest.approx(fit(sm.add_constant(x))[1])


def test_bins_hold_the_rows_they_say_and_give_both_tails_of_the_jeffreys_test():
    rows = synthetic(3000)
    model = calibrated(rows)
    assert len(model.bins) == 10 and sum(group.cases for group in model.bins) == 3000
    for group in model.bins:
        inside = (group.lower <= rows["s"]) & (rows["s"] < group.upper)
        events, cases, mean = rows["y"][inside].sum(), inside.sum(), rows["s"][inside].mean()
        p = stats.beta.cdf(mean, events + 0.5, cases - events + 0.5)
        assert (group.cases, group.events) == (cases, events)
        assert (group.p_underestimated, group.p_overestimated) == pytest.approx((p, 1 - p), abs=1e-9)


@pytest.mark.parametrize(("probability", "finding"), [(0.1, "too low"), (0.2, None), (0.4, "too high")])
def test_a_model_that_overestimates_does_not_pass(probability, finding):
    model = calibrated(classes([probability] * 100, [probability] * 400))
    assert [band.finding for band in model.bins] == [finding]
    assert model.slope is None and model.intercept == pytest.approx(special.logit(0.2) - special.logit(probability))


def test_an_impossible_outcome_is_not_clipped():
    model = calibrated(classes([0, 0.8], [0.3, 0.1]))
    assert (model.brier, model.log_loss) == (pytest.approx(0.285), None)
    assert "probability 0" in model.undefined["log_loss"]


def test_certain_rows_that_come_true_add_nothing_to_the_fit_and_mark_no_bin():
    events, others = [0.2, 0.6, 0.7], [0.1, 0.3, 0.65]
    plain, padded = calibrated(classes(events, others)), calibrated(classes([*events, 1], [*others, *[0] * 50]))
    assert (padded.intercept, padded.slope) == pytest.approx((plain.intercept, plain.slope))
    assert not any(band.finding for band in padded.bins)


def test_separated_classes_have_no_slope():
    model = calibrated(classes([0.6, 0.7], [0.1, 0.6]))
    assert model.slope is None and "at most one" in model.undefined["slope"]
