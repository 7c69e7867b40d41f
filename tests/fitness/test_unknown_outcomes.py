"""Fitness and limits when the declined cases have no outcome."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from tests.fitness.reports import MONTHLY, following, line, months
from tests.support import SCHEME, one, results_of

DECLINED_FROM = 1.2
DECLINED = pl.col("s") >= DECLINED_FROM
MODEL = {"name": "m", "score": "s", "threshold": DECLINED_FROM}


def applications(shift=1.5, seed=0, hidden=DECLINED):
    rows = pl.DataFrame(months([shift] * 2, 10_000, seed))
    noise = np.random.default_rng(seed + 100).normal(size=len(rows))
    return rows.with_columns(y=pl.when(~hidden).then("y"), t=pl.col("s") + noise)


def report(rows, data=None, **config):
    data = MONTHLY | {"unlabelled": "keep", "unknown_event_rate": {"between": [0.2, 0.8]}} | (data or {})
    config = {"models": [MODEL], "champion": "m", "cost_schemes": [SCHEME]} | config
    return results_of(rows, data=data, **config)


@pytest.fixture
def development(tmp_path):
    rows = applications(seed=1, hidden=pl.lit(False))
    rows.write_parquet(tmp_path / "development.parquet")
    return rows, {"reference": {"name": "development", "path": str(tmp_path / "development.parquet")}}


def test_the_reference_is_cut_where_the_outcomes_stop_for_a_challenger_too(development):
    rows, data = development
    results = report(applications(), data, models=[{"name": "other", "score": "t"}, MODEL])
    passed = rows.filter(pl.col("s") < DECLINED_FROM)
    for model, score in [("m", "s"), ("other", "t")]:
        found = one(results.ranking.reference, model=model)
        assert found.auc == pytest.approx(roc_auc_score(passed["y"], passed[score]), abs=0.002)
        assert (found.known_by, found.verdict) == ("m", "could_be_noise")
    assert roc_auc_score(rows["y"], rows["s"]) - results.ranking.models[1].auc > 0.05
    assert line(results, "ranking")[0] in ("cannot_tell", "no_finding")


def test_decay_among_the_passed_cases_is_still_a_concern_and_breaches_a_limit(development):
    results = report(applications(0.8), development[1], limits=[{"metric": "auc_drop", "red": 0.05}])
    assert one(results.summary.fitness, topic="ranking").findings[0].code == "auc_since_reference"
    assert line(results, "ranking")[0] == "concern"
    assert results.limits[0].value == pytest.approx(-results.ranking.reference[0].change)


def test_outcomes_that_stop_at_no_score_cut_nothing_and_make_a_fall_a_watch(development):
    results = report(applications(0.8, hidden=pl.int_range(pl.len()) % 3 == 0), development[1])
    assert results.ranking.reference[0].known_by is None and line(results, "ranking")[0] == "watch"


def test_a_fall_from_the_baseline_alone_is_a_watch():
    status, text = line(report(applications(), models=[MODEL | {"baseline_auc": 0.856}]), "ranking")
    assert status == "watch" and text.endswith("The cases with no outcome may explain that.")


def test_the_rates_line_gives_no_catch_rate():
    rows = applications()
    share = (rows["s"] >= DECLINED_FROM).mean()
    unknown = "Nobody knows what share of events it catches, because some outcomes are missing."
    text = f"It flags {share:.1%} of all cases. {unknown}"
    assert line(report(rows), "rates") == ("cannot_tell", text)


def test_no_rate_of_one_class_and_no_gate_on_auc_is_assessed():
    limits = [
        {"metric": metric, "model": "m", "amber": 0.5} for metric in ("sensitivity", "specificity", "flag_rate", "auc")
    ]
    limits.append({"metric": "auc", "model": "other", "versus": "m", "amber": -0.01})
    results = report(applications(), models=[MODEL, {"name": "other", "score": "t"}], limits=limits)
    assert [limit.status for limit in results.limits] == ["not_assessed"] * 2 + ["green"] * 2 + ["not_assessed"]


def test_a_catch_rate_of_atypical_labels_is_tested_neither_over_the_periods_nor_by_the_next_report():
    rows = pl.DataFrame(months([1.5, 0.3], 10_000))
    unknown = report(rows.with_columns(y=pl.when(pl.int_range(pl.len()) % 3 > 0).then("y")))
    assert any(test.status == "contradicted" for test in unknown.decision.carry_over)
    codes = [finding.code for finding in one(unknown.summary.fitness, topic="rates").findings]
    assert codes == ["flag_rate_since_earlier_periods"]
    later = following(unknown, months([0.3], 10_000), models=[MODEL])
    assert [change.metric for change in later.comparison.changes] == ["auc", "flag_rate"]


def test_outcomes_on_one_side_give_no_catch_rate_either():
    rows = applications(hidden=pl.lit(False)).with_columns(y=pl.col("y") * DECLINED)
    results = results_of(rows, models=[MODEL], champion="m", cost_schemes=[SCHEME])
    assert results.decision.recommendation.cause == "outcomes_on_one_side"
    assert line(results, "rates")[1].endswith(
        "Nobody knows what share of events it catches, because some outcomes are missing."
    )
