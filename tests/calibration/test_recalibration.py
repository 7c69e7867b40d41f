"""The proposed recalibration: its coefficients, its formula, its thresholds and its held-out predictions."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
import yaml
from scipy.special import expit, logit
from scipy.stats import chi2

from rankcut.sections.calibration.exhibits.remedies import advice
from tests.support import SCHEME, assert_same_numbers, one, results_of

MODEL = {"name": "m", "score": "s", "probability": True}
FREQUENCY = {"weight": {"column": "w", "kind": "frequency"}}


def sample(intercept=0.0, slope=1.0, rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(-2, 1.2, rows)
    return {"s": expit(x), "y": (rng.random(rows) < expit(intercept + slope * x)).astype(int)}


def calibrated(rows, data=None, block_rows=None, **model):
    return results_of(rows, data=data, models=[MODEL | model], block_rows=block_rows).calibration


def remedy(rows, data=None, **model):
    return calibrated(rows, data, **model).models[0].recalibration


def closed_test(rows):
    y, x = rows["y"], logit(rows["s"])
    full = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-12)
    shifted = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=x).fit(tol=1e-12)
    if chi2.sf(2 * (full.llf - np.log(np.where(y, rows["s"], 1 - rows["s"])).sum()), 2) >= 0.05:
        return "none", 0, 1
    if chi2.sf(2 * (full.llf - shifted.llf), 1) < 0.05:
        return "logistic", *full.params
    return "intercept", shifted.params[0], 1


@pytest.mark.slow
def test_the_closed_test_picks_what_statsmodels_picks():
    methods = set()
    for seed in range(9):
        rows = sample(-0.25, [1, 0.8, 0.9][seed % 3], 1000, seed)
        found, (method, *line) = remedy(rows), closed_test(rows)
        assert (found.method, [found.intercept, found.slope]) == (method, pytest.approx(line))
        methods.add(method)
    assert methods == {"none", "intercept", "logistic"}


@pytest.mark.slow
@pytest.mark.parametrize("column", ["s", "default", 'the "new" one\'s, P', {"sql": "s / 2 + s / 2"}])
@pytest.mark.parametrize("slope", [1, 0.6])
def test_the_pasted_formula_is_calibrated_and_ranks_and_flags_as_before(column, slope):
    """Many scores equal the thresholds, and some are 0 or 1."""
    rows = sample(0.5, slope)
    rows = {
        "y": np.r_[rows["y"], 0, 1],
        column if isinstance(column, str) else "s": np.r_[rows["s"].round(2).clip(0.01, 0.99), 0, 1],
    }
    before = results_of(rows, models=[MODEL | {"score": column, "threshold": [0.1, 0.305, "youden"]}])
    found, (shown,) = before.calibration.models[0].recalibration, advice(before.calibration)
    assert found.method == ("intercept" if slope == 1 else "logistic")
    moved = [each.after for each in found.thresholds]
    after = results_of(rows, models=[MODEL | yaml.safe_load(shown.setting) | {"threshold": moved}])
    (model,) = after.calibration.models
    assert (model.observed_to_expected, model.recalibration.method) == (pytest.approx(1, abs=1e-3), "none")
    assert after.ranking.models[0].auc == before.ranking.models[0].auc
    assert [(r.tp, r.fp) for r in after.decision.rules] == [(r.tp, r.fp) for r in before.decision.rules]
    assert moved[0] == pytest.approx(expit(found.intercept + found.slope * logit(0.1)), rel=0.01)
    assert f"{moved[0]} for “m (0.1)”" in shown.remedy and "ranking does not change" in shown.remedy


@pytest.mark.parametrize(("dtype", "inclusive"), [(pl.Float32, True), (pl.Float32, False), (pl.Float64, False)])
def test_the_threshold_moves_with_its_precision_and_its_strictness(dtype, inclusive):
    rows = pl.DataFrame(sample(0.5)).with_columns(pl.col("s").round(2).clip(0.01, 0.99).cast(dtype))
    before = results_of(rows, models=[MODEL | {"threshold": 0.07, "inclusive": inclusive}])
    found = before.calibration.models[0].recalibration
    pasted = {"score": {"sql": found.sql}, "threshold": found.thresholds[0].after, "inclusive": inclusive}
    assert results_of(rows, models=[MODEL | pasted]).decision.rules[0].fp == before.decision.rules[0].fp


def test_each_actions_threshold_parts_the_bands_and_is_moved():
    def run(score, thresholds):
        policies = [{"name": "p", "model": "m", "thresholds": thresholds}]
        return results_of(
            sample(0.5), actions=["approve", "review", "decline"], models=[MODEL | {"score": score}], policies=policies
        )

    before = run("s", {"review": 0.305, "decline": 0.605})
    (model,), (shown,) = before.calibration.models, advice(before.calibration)
    assert {0.305, 0.605} <= {band.lower for band in model.bins}
    moved = {each.action: each.after for each in model.recalibration.thresholds}
    after = run({"sql": model.recalibration.sql}, moved)
    counts = [[(a.events, a.non_events) for a in one(r.decision.rules, name="p").actions] for r in (before, after)]
    assert counts[0] == counts[1]
    assert f"{moved['decline']} for decline in “p”" in shown.remedy


def test_a_threshold_near_one_keeps_its_distance_from_one():
    rows = {"y": [1, 0, 1, 0], "s": [0.001, 0.001, 0.002, 0.002], "w": [800, 200, 890, 110]}
    found = remedy(rows, FREQUENCY, threshold=0.5)
    assert logit(found.thresholds[0].after) == pytest.approx(found.intercept, abs=0.011)


def test_held_out_predictions_by_grade_are_near_the_fitted_ones():
    rows = sample(0.3, 0.7, 20_000)
    rows["g"] = np.digitize(rows["s"], [0.05, 0.1, 0.3])
    calibration = calibrated(rows, grade="g")
    _, intercept, slope = closed_test(rows)
    fitted = expit(intercept + slope * logit(rows["s"]))
    expected = [fitted[rows["g"] == grade].mean() for grade in range(4)]
    assert [grade.recalibrated_probability for grade in calibration.grades] == pytest.approx(expected, rel=2e-3)
    assert calibration.models[0].recalibration.held_out_probability == pytest.approx(rows["y"].mean(), rel=2e-3)
    assert_same_numbers(calibrated(pl.DataFrame(rows).reverse(), block_rows=900, grade="g"), calibration)


def test_a_cluster_is_predicted_without_its_own_outcomes():
    """Forty clusters have a rate of 30%, and the one that holds all of grade B has 90%. The scores are all alike."""
    cluster = np.arange(4100) // 100
    y = np.arange(4100) % 10 < np.where(cluster == 40, 9, 3)
    rows = {"y": y * 1, "s": [0.1] * 4100, "c": cluster, "g": np.where(cluster == 40, "B", "A")}
    calibration = calibrated(rows, {"cluster": "c"}, grade="g")
    assert one(calibration.grades, grade="B").recalibrated_probability == pytest.approx(0.3)
    assert_same_numbers(calibrated(rows, {"cluster": "c"}, block_rows=500, grade="g"), calibration)


def test_frequency_weights_are_repeated_rows():
    rows = pl.DataFrame(sample(0.6, rows=500)).with_columns(w=pl.int_range(500) % 3 + 1)
    repeated = rows[np.repeat(np.arange(500), rows["w"])]
    assert_same_numbers(calibrated(rows, FREQUENCY), calibrated(repeated), skip=["assumptions"])


def test_a_model_that_ranks_backwards_gets_no_formula():
    found = remedy(sample(-4, -1))
    assert (found.slope < 0, found.sql, "order" in found.undefined["sql"]) == (True, None, True)


@pytest.mark.parametrize(("events", "mended"), [((100, 200, 400), True), ((300, 100, 400), False)])
def test_it_says_when_no_line_can_mend_the_grades(events, mended):
    rows = {"y": [1] * 3 + [0] * 3, "s": [0.005, 0.01, 0.02] * 2, "g": list("ABC") * 2}
    results = results_of(
        rows | {"w": [*events, *(10_000 - n for n in events)]}, data=FREQUENCY, models=[MODEL | {"grade": "g"}]
    )
    found = results.calibration.models[0].recalibration
    off = sum(
        not 0.8 <= grade.event_rate / grade.recalibrated_probability <= 1.25 for grade in results.calibration.grades
    )
    assert found.still_off == off and (off == 0) == mended
    assert (f"Recalibration leaves {off} grades" in next(advice(results.calibration)).remedy) == bool(off)
    assert one(results.summary.fitness, topic="calibration").text.endswith(
        "part of this." if off else "the predictions."
    )


def test_a_slight_gap_is_recalibrated_in_the_workbook_alone():
    calibration = calibrated({"y": [1, 0], "s": [0.1, 0.1], "w": [105_000, 895_000]}, FREQUENCY)
    assert (calibration.models[0].recalibration.method, list(advice(calibration))) == ("intercept", [])


@pytest.mark.parametrize(("intercept", "warned"), [(0, False), (0.8, True)])
def test_a_policy_of_expected_costs_warns_of_a_miscalibrated_model(intercept, warned):
    policy = {"name": "p", "model": "m", "expected_cost": {"cost_scheme": "c"}}
    results = results_of(sample(intercept), models=[MODEL], policies=[policy], cost_schemes=[SCHEME])
    assert ("expected_cost_miscalibrated" in [notice.code for notice in results.notices]) == warned


def in_design(design, intercept, seed):
    rng = np.random.default_rng([seed, 1])
    if design == "clusters":  # five copies of each case
        rows = pl.DataFrame(sample(intercept, rows=1000, seed=seed)).with_row_index("c")
        return rows[np.repeat(np.arange(1000), 5)], {"cluster": "c"}
    rows = pl.DataFrame(sample(intercept, rows=3000, seed=seed)).with_columns(w=10.0 - 9 * pl.col("y"))
    return rows.filter(rng.random(3000) < 1 / rows["w"].to_numpy()), {"weight": {"column": "w", "kind": "sampling"}}


@pytest.mark.slow
@pytest.mark.parametrize("design", ["clusters", "case-control"])
def test_the_closed_test_holds_its_level_and_has_power(design):
    changed = [remedy(*in_design(design, 0, seed)).method != "none" for seed in range(300)]
    assert 0.02 <= np.mean(changed) <= 0.075
    assert np.mean([remedy(*in_design(design, 0.5, seed)).method != "none" for seed in range(30)]) >= 0.9
