"""Today's rows against a reference sample."""

import os

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from sklearn.metrics import brier_score_loss, roc_auc_score

from rankcut.errors import InputError
from rankcut.workflow.evaluate import evaluate
from tests.intake.reading import job
from tests.render.reading import first_page
from tests.stability.oracles import MONTHLY, psi_by_definition
from tests.support import assert_same_numbers, one, synthetic

MODEL = [{"name": "m", "score": "s", "probability": True}]
TODAY, THEN = pl.DataFrame(synthetic(900, seed=1)), pl.DataFrame(synthetic(700, prevalence=0.4, seed=2))


def against(folder, today=TODAY, then=THEN, limits=(), **data):
    data = {"reference": {"name": "development", "path": "then.parquet"}} | data
    files = {"today.parquet": today, "then.parquet": then}
    return evaluate(job(folder, files, models=MODEL, config={"limits": list(limits)}, **data))


def delong_variance(rows):
    events, others = (rows.filter(pl.col("y") == y)["s"].to_numpy() for y in (1, 0))
    wins = (events[:, None] > others) + 0.5 * (events[:, None] == others)
    return wins.mean(1).var(ddof=1) / len(events) + wins.mean(0).var(ddof=1) / len(others)


def test_the_change_in_auc_counts_both_samples_errors(tmp_path):
    (record,) = against(tmp_path).ranking.reference
    then, now = (roc_auc_score(rows["y"], rows["s"]) for rows in (THEN, TODAY))
    error = np.sqrt(delong_variance(THEN) + delong_variance(TODAY))
    assert (record.auc, record.change) == pytest.approx((then, now - then))
    assert record.p_value == pytest.approx(2 * norm.sf(abs(now - then) / error))
    assert record.interval == pytest.approx(norm.interval(0.95, now - then, error), abs=0.003)
    assert record.verdict == "could_be_noise"


@pytest.mark.parametrize("design", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_the_reference_is_measured_as_it_would_be_alone(tmp_path, design):
    results, alone = against(tmp_path, **design), against(tmp_path, THEN, TODAY, **design)
    (ranked,), (calibrated,) = results.ranking.reference, results.calibration.reference
    for record, model, keys in (
        (ranked, alone.ranking.models[0], {"auc", "auc_se", "auc_interval", "gini", "ks"}),
        (calibrated, alone.calibration.models[0], {"observed", "expected", "brier", "intercept", "slope"}),
    ):
        assert_same_numbers(record.model_dump(include=keys), model.model_dump(include=keys))
    assert calibrated.brier == pytest.approx(
        brier_score_loss(THEN["y"], THEN["s"], sample_weight=THEN["u"] if design else None)
    )
    assert ranked.change == pytest.approx(-alone.ranking.reference[0].change)


def test_psi_is_against_the_reference_for_the_whole_sample_and_every_period(tmp_path):
    then = THEN.drop("y", "d").with_columns(pl.col("g").replace("west", "east"))
    results = against(tmp_path, then=then, period=MONTHLY, inputs=["g", "amount"])
    stability = results.stability
    assert [psi.period for psi in stability.psi] == [None, "2026-01", "2026-02", "2026-03"]
    for record in [*stability.psi, *stability.input_psi]:
        rows, column = (
            TODAY.filter(pl.col("d") == record.period) if record.period else TODAY,
            getattr(record, "input", "s"),
        )
        assert record.value == pytest.approx(psi_by_definition(then[column].to_list(), rows[column].to_list()))
    assert (results.ranking.reference, results.calibration.reference, results.reference_data.label) == ([], [], None)
    assert [drift.input for drift in stability.drifted] == ["g"]


@pytest.mark.parametrize("narrow", [0, 1])
def test_the_same_values_stored_at_another_precision_have_not_moved(tmp_path, narrow):
    rows = pl.DataFrame({"y": [0, 1] * 30, "s": [0.1, 0.7, 1 / 3] * 20}).with_columns(x="s")
    sides = [rows, rows.reverse()]
    sides[narrow] = sides[narrow].cast({"s": pl.Float32, "x": pl.Float32})
    stability = against(tmp_path, *sides, inputs=["x"]).stability
    assert (stability.psi[0].value, stability.input_psi[0].value) == (0, 0)


def test_a_fall_reaches_the_first_page_and_breaches_its_limit(tmp_path):
    worse = TODAY.with_columns(s=(pl.col("t") + np.random.default_rng(0).random(900)) / 2)
    limits = [{"metric": "auc_drop", "red": 0.05}, {"metric": "auc_drop", "by": "d", "red": 0.5}]
    results = against(tmp_path, worse, limits=limits, period=MONTHLY)
    (record,), (whole, *months) = results.ranking.reference, results.limits
    assert (record.verdict, whole.status, whole.could_be_noise) == ("fell", "red", False)
    assert (whole.value, *whole.interval) == pytest.approx((-record.change, -record.interval[1], -record.interval[0]))
    assert [limit.value for limit in months] == pytest.approx(
        [record.auc - part.auc for part in results.ranking.slices]
    )
    assert f"The AUC is {record.auc_now:.3f}, down from {record.auc:.3f}" in first_page(results)


def test_a_limit_on_the_drop_fails_closed_when_the_reference_has_no_outcomes(tmp_path):
    results = against(tmp_path, then=THEN.drop("y"), limits=[{"metric": "auc_drop", "red": 0.05}])
    assert results.red_limit_breached and "has no outcomes" in one(results.limits, status="not_assessed").statement


def test_the_reference_may_be_older_than_max_age(tmp_path):
    files = {"today.parquet": TODAY, "then.parquet": THEN}
    checked = job(tmp_path, files, reference="then.parquet", max_age="7 days")
    os.utime(tmp_path / "then.parquet", (0, 0))
    assert evaluate(checked).reference_data.rows_used == THEN.height
    os.utime(tmp_path / "today.parquet", (0, 0))
    with pytest.raises(InputError, match="max_age"):
        evaluate(checked)


def test_one_file_serves_both_when_each_has_its_own_condition(tmp_path):
    rows = TODAY.with_row_index("id")
    reference = {"path": "today.parquet", "where": "d = '2026-01'"}
    results = against(tmp_path, rows, id="id", where="d > '2026-01'", reference=reference, period=MONTHLY)
    assert results.reference_data.rows_used + results.data.rows_used == rows.height


@pytest.mark.parametrize(
    ("then", "settings", "words"),
    [
        (
            THEN.with_row_index("id", 899),
            {"id": "id"},
            "row 1: column 'id' is '899', an id that is also among the rows",
        ),
        (TODAY.with_row_index("id"), {}, "has the same bytes as"),
        (THEN, {"reference": "today.parquet"}, "names the rows that are compared with it"),
        (THEN.drop("s"), {}, "names the column 's', which then.parquet does not have"),
        (THEN, {"period": MONTHLY | {"reference": "2026-01"}}, "data.reference takes its place"),
        (THEN, {"reference": None, "limits": [{"metric": "auc_drop", "red": 0.1}]}, "needs data.reference"),
    ],
)
def test_refusals(tmp_path, then, settings, words):
    with pytest.raises(InputError, match=words):
        against(tmp_path, TODAY.with_row_index("id"), then, **settings)
