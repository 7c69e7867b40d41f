"""Each metric's interval, against an independent calculation."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from sklearn.metrics import average_precision_score, roc_curve
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from rankcut.sections.stability.metrics import BinShares
from tests.support import NO_PRIVACY, classes, results_of, synthetic

MODEL = [{"name": "m", "score": "s", "probability": True}]
MONTHLY = {"period": {"column": "d", "every": "month"}}
DESIGNS = {
    "plain": {},
    "weights": {"weight": {"column": "u", "kind": "sampling"}},
    "clusters": {"cluster": "customer"},
    "both": {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"},
}


def logit_delong(rows):
    y, s = np.array(rows["y"]), np.array(rows["s"])
    wins = (np.sign(s[y == 1][:, None] - s[y == 0]) + 1) / 2
    (m, n), auc = wins.shape, wins.mean()
    a, b = wins.mean(1).var(ddof=1) / m, wins.mean(0).var(ddof=1) / n
    degrees = (a + b) ** 2 / (a * a / (m - 1) + b * b / (n - 1))
    return special.expit(stats.t.interval(0.95, degrees, special.logit(auc), (a + b) ** 0.5 / (auc * (1 - auc))))


def newcombe(auc, m, n):
    def excess(x):
        variance = x * (1 - x) * (1 + ((m + n) / 2 - 1) * ((1 - x) / (2 - x) + x / (1 + x))) / (m * n)
        return abs(auc - x) - stats.norm.ppf(0.975) * variance**0.5

    return optimize.brentq(excess, 0, auc - 1e-9), optimize.brentq(excess, auc + 1e-9, 1) if auc < 1 else 1


def test_with_many_events_the_auc_interval_is_delongs_on_the_logit_scale():
    rows = synthetic(900, decimals=2)
    model = results_of(rows).ranking.models[0]
    assert model.auc_interval == pytest.approx(logit_delong(rows))
    assert model.gini_interval == pytest.approx(2 * logit_delong(rows) - 1)
    assert model.delong_interval == pytest.approx(stats.norm.interval(0.95, model.auc, model.auc_se))


def test_with_few_events_it_holds_newcombes_interval_too():
    rows = classes([7, 8, 8.5, 9, 9.5, 9.7, 10.5, 11, 12, 13], np.linspace(0, 10, 40))
    model = results_of(rows).ranking.models[0]
    (low, high), (other_low, other_high) = logit_delong(rows), newcombe(model.auc, 10, 40)
    assert other_low < low
    assert model.auc_interval == pytest.approx((other_low, max(high, other_high)))


@pytest.mark.parametrize("events", [5, 300])
def test_a_perfect_ranking_is_not_certain(events):
    model = results_of(classes([1] * events, [0] * 400)).ranking.models[0]
    assert model.auc_interval == pytest.approx(newcombe(1, events, 400))
    assert model.delong_interval is None and model.ks_interval[0] < 1 and model.average_precision_interval[0] < 1


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_ks_interval_is_newcombes_with_a_longer_lower_arm(direction):
    rows = synthetic(decimals=2)
    fpr, tpr, _ = roc_curve(rows["y"], rows["s"])
    at, m, n = (tpr - fpr).argmax(), rows["y"].sum(), (1 - rows["y"]).sum()
    low, high = (
        confint_proportions_2indep(tpr[at] * m, m, fpr[at] * n, n, method="newcomb", alpha=alpha)[end]
        for end, alpha in enumerate([2 * stats.norm.sf(np.log(80**2) ** 0.5), 0.05])
    )
    model = results_of(rows, models=[{"name": "m", "score": "s", "direction": direction}]).ranking.models[0]
    assert model.ks_interval == pytest.approx((low, high))


def jackknife_error(statistic, rows, design):
    """From leaving out each of the rows or clusters in turn."""
    weights = rows["u"] if "weight" in design else np.ones(len(rows["y"]))
    units = rows["customer"] if "cluster" in design else np.arange(len(weights))
    values = [statistic(rows["y"], rows["s"], weights * (units != unit)) for unit in np.unique(units)]
    return ((len(values) - 1) * np.var(values)) ** 0.5


def step_sum(y, s, w):
    order = np.argsort(-s)
    tp, flagged = (np.cumsum(values[order])[np.diff(s[order], append=-1) < 0] for values in (y * w, w))
    return np.diff(tp, prepend=0) @ (tp / np.maximum(flagged, 1e-9)) / tp[-1]


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_in_a_large_sample_the_intervals_are_the_jackknifes(design):
    rows = synthetic(2400, decimals=2)
    rows["customer"] = np.argsort(np.argsort(rows["s"] + 0.3 * rows["y"] + rows["t"])) // 5
    assert step_sum(rows["y"], rows["s"], rows["u"]) == pytest.approx(
        average_precision_score(rows["y"], rows["s"], sample_weight=rows["u"])
    )
    results = results_of(rows, data=design, models=MODEL, block_rows=300)
    calibrated = results.calibration.models[0]
    for (low, high), statistic in [
        (results.ranking.models[0].average_precision_interval, step_sum),
        (calibrated.brier_interval, lambda y, p, w: np.average((y - p) ** 2, weights=w)),
        (calibrated.log_loss_interval, lambda y, p, w: -np.average(np.log(np.where(y, p, 1 - p)), weights=w)),
        (calibrated.observed_to_expected_interval, lambda y, p, w: w @ y / (w @ p)),
    ]:
        # The allowance for rare cases adds a little, and more where the clusters are few.
        assert 0.99 < (high - low) / (2 * 1.96 * jackknife_error(statistic, rows, design)) < 1.35


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_slope_and_intercept_have_the_sandwich_variance(design):
    rows = synthetic(3000)
    rows["customer"] = np.argsort(np.argsort(rows["s"] + 0.3 * rows["y"] + rows["t"])) // 3
    model = results_of(rows, data=design, models=MODEL, block_rows=500).calibration.models[0]
    y, x = rows["y"], special.logit(rows["s"])
    weights = rows["u"] if "weight" in design else np.ones(len(y))
    units = rows["customer"] if "cluster" in design else np.arange(len(y))
    for interval, columns, offset in [
        (model.intercept_interval, np.ones((len(y), 1)), x),
        (model.slope_interval, sm.add_constant(x), None),
    ]:
        glm = sm.GLM(y, columns, sm.families.Binomial(), offset, var_weights=weights)
        fit = glm.fit()
        gradients = np.array([np.bincount(units, column) for column in glm.score_obs(fit.params).T])
        error = np.linalg.norm((fit.cov_params() @ gradients)[-1])
        assert np.array(interval) - fit.params[-1] == pytest.approx([-1.96 * error, 1.96 * error], rel=0.01)


def test_frequency_weights_give_the_intervals_of_repeated_rows():
    rows = synthetic(200, decimals=2)
    weighted = results_of(rows, data={"weight": {"column": "w", "kind": "frequency"}}, models=MODEL)
    repeated = results_of({name: np.repeat(values, rows["w"]) for name, values in rows.items()}, models=MODEL)
    for section in ("ranking", "calibration"):
        a, b = (getattr(results, section).models[0].model_dump() for results in (weighted, repeated))
        for field in (field for field in a if field.endswith("_interval")):
            assert a[field] == pytest.approx(b[field]), field


def test_a_slice_without_events_does_not_look_well_predicted():
    rows = classes([0.5], [0.5] + [0.05] * 40) | {"g": ["a", "a"] + ["b"] * 40}
    limits = [{"metric": metric, "by": "g", "red": red} for metric, red in [("brier", 0.04), ("log_loss", 0.2)]]
    results = results_of(rows, data={"segments": ["g"]}, models=MODEL, limits=limits, privacy=NO_PRIVACY)
    assert [limit.status for limit in results.limits if limit.slice == "b"] == ["not_assessed"] * 2
    low, high = results.calibration.slices[1].observed_to_expected_interval
    assert low == 0 and high == pytest.approx(proportion_confint(0, 40, method="wilson")[1] / 0.05, rel=0.1)


def test_impossible_outcomes_leave_the_fit_to_the_other_rows_with_a_warning():
    events, others = [0.2, 0.6, 0.7, 0.5], [0.1, 0.3, 0.65, 0.2]
    plain, marred = (
        results_of(rows, models=MODEL) for rows in (classes(events, others), classes([*events, 0], [*others, 1]))
    )
    a, b = plain.calibration.models[0], marred.calibration.models[0]
    assert (b.slope, b.intercept, b.log_loss) == (pytest.approx(a.slope), pytest.approx(a.intercept), None)
    (notice,) = (notice for notice in marred.notices if notice.code == "impossible_outcomes")
    assert notice.warning and "In 2 rows" in notice.message
    assert "impossible_outcomes" not in [notice.code for notice in plain.notices]


def test_psis_test_is_pearsons_and_its_interval_inverts_it():
    counts = np.array([[30, 50, 0, 120], [100, 100, 0, 100]])
    test = BinShares(counts[0] / 200, counts[1] / 300, 200, 300).test
    expected = stats.chi2_contingency(counts[:, [0, 1, 3]])
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    assert stats.ncx2.cdf(test.statistic, 2, test.noncentrality(0.05)) == pytest.approx([0.975, 0.025])


@pytest.mark.parametrize(("copies", "data", "noise"), [(1, {}, True), (9, {}, False), (9, {"cluster": "id"}, True)])
def test_a_psi_that_chance_could_give_could_be_noise(copies, data, noise):
    rows = synthetic(800) | {"d": np.repeat(["2026-01", "2026-02"], 400), "id": np.arange(800)}
    rows = {name: np.repeat(values, copies) for name, values in rows.items()} | {
        "y": np.repeat(np.arange(800) % 2, copies)
    }
    (limit,) = results_of(rows, data=MONTHLY | data, limits=[{"metric": "psi", "red": 0.005}]).limits
    assert (limit.status, limit.could_be_noise) == ("red", noise)


def test_an_auc_near_1_rests_on_a_few_cases_however_many_events_there_are():
    rows = classes([*[2.0] * 298, 0.97, 0.99], np.linspace(0, 1, 1200))
    model = results_of(rows).ranking.models[0]
    assert model.auc_interval[0] == pytest.approx(newcombe(model.auc, 300, 1200)[0])
    assert model.auc_interval[0] < logit_delong(rows)[0] - 0.001
