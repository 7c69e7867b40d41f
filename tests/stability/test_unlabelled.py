"""Rows with no outcome count in volumes, flags and drift, and in nothing else."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from rankcut.delivery.highlights import highlights
from rankcut.errors import InputError
from tests.render.reading import page, section, titles, words
from tests.stability.oracles import MONTHLY, NO_LABEL, RULE, psi_by_definition
from tests.support import SCHEME, assert_same_numbers, one, results_of, synthetic, two_models

KEEP = {"unlabelled": "keep"}
COUNTED = {"weight": {"column": "n", "kind": "frequency"}}
TYPICAL = "labelled-rows-typical"


def partly_labelled():
    """A fifth of the rows have no label, and nor has any of the last month."""
    rows = pl.DataFrame(synthetic(900, decimals=2))
    unknown = (pl.int_range(pl.len()) % 5 == 0) | (pl.col("d") == "2026-03")
    return rows.with_columns(y=pl.when(~unknown).then("y"))


def counts(labelled, unlabelled):
    """Each argument is the number of cases flagged and passed."""
    return {
        "y": [1, 0, 0, None, None],
        "s": [0.9, 0.9, 0.1, 0.9, 0.1],
        "n": [1, labelled[0] - 1, labelled[1], *unlabelled],
    }


def codes(results):
    return [notice.code for notice in results.notices]


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_nothing_that_needs_an_outcome_moves(design):
    rows, data = partly_labelled(), {"period": MONTHLY, "segments": [{"column": "g", "reference": "west"}], **design}
    of_all_rows = [
        "largest",
        "no_outcome",
        "load",
        "shares",
        *(f"{rate}_rate_ratio{end}" for rate in ("flag", "pass") for end in ("", "_interval")),
    ]
    config = {"models": two_models(probability=True, threshold=[0.3, "youden"]), "cost_schemes": [SCHEME]}
    kept, alone = results_of(rows, data=data | KEEP, **config), results_of(rows.drop_nulls(), data=data, **config)
    for name in ("ranking", "decision", "calibration"):
        assert_same_numbers(getattr(kept, name), getattr(alone, name), skip=["assumptions", *of_all_rows])
    assert TYPICAL in kept.decision.cells[0].assumptions and TYPICAL in kept.ranking.models[0].assumptions


@pytest.mark.parametrize("block_rows", [None, 37])
def test_volumes_flags_and_psi_count_every_row(block_rows):
    rows, data = partly_labelled(), KEEP | {"period": MONTHLY, "weight": {"column": "w", "kind": "frequency"}}
    results = results_of(rows, data=data, models=[RULE[0] | {"threshold": "youden"}], block_rows=block_rows)
    stability, threshold = results.stability, results.decision.rules[0].threshold
    months = {month: rows.filter(pl.col("d") == month) for month in ("2026-01", "2026-02", "2026-03")}
    for month, part in (months | {None: rows}).items():
        rate, flagged = one(stability.flags, period=month), part.filter(pl.col("s") >= threshold)["w"].sum()
        assert (rate.rows, rate.cases, rate.flagged) == (part.height, part["w"].sum(), flagged)
        assert rate.interval == pytest.approx(proportion_confint(flagged, rate.cases, method="wilson"))
    first, last = months["2026-01"], months["2026-03"]
    expected = psi_by_definition(first["s"].to_list(), last["s"].to_list(), first["w"], last["w"])
    assert one(stability.psi, period="2026-03").value == pytest.approx(expected)
    volume = stability.periods[-1]
    assert (volume.rows, volume.no_outcome, volume.event_rate) == (last.height, last.height, None)


def test_a_cluster_with_rows_of_several_kinds_is_one_unit():
    rng = np.random.default_rng(3)
    customer = np.repeat(np.arange(400), 6)
    scores = rng.random(400)[customer] + 0.1 * rng.normal(size=2400)
    rows = {"y": [0, 1, None] * 800, "s": scores, "c": customer}
    (rate,) = results_of(rows, data=KEEP | {"cluster": "c"}, models=RULE, block_rows=100).stability.flags
    fit = sm.OLS(1.0 * (scores >= 0.5), np.ones(2400)).fit(cov_type="cluster", cov_kwds={"groups": customer})
    size = rate.share * (1 - rate.share) / fit.bse[0] ** 2
    assert rate.interval == pytest.approx(proportion_confint(rate.share * size, size, method="wilson"))


@pytest.mark.parametrize(("settings", "reason"), [(KEEP, "no_outcome"), ({"missing": "exclude"}, "excluded")])
def test_rejected_applicants_contradict_the_assumption_on_the_first_page(settings, reason):
    results = results_of(counts((30, 9970), (1000, 20)), data=COUNTED | settings, models=RULE, cost_schemes=[SCHEME])
    check = one(results.stability.unlabelled_checks, reason=reason, verdict="differs")
    assert check.interval == pytest.approx(confint_proportions_2indep(1000, 1020, 30, 10_000, method="newcomb"))
    assert one(results.assumptions, id=TYPICAL).status == "contradicted"
    message = one(results.notices, code="unlabelled_rows_differ", warning=True).message
    assert message.endswith(". They look riskier than the rest, so it may not work as well on them.")
    assert all(text in one(results.assumptions, id=TYPICAL).evidence for text in (message, "98.0%", "0.30%"))
    assert words(page(results).partition("<main>")[0]).count(message) == 1


@pytest.mark.parametrize(
    ("unlabelled", "verdict", "noticed"),
    [((105, 895), "could_be_noise", False), ((105_000, 895_000), "differs_slightly", True)],
)
def test_a_small_gap_neither_contradicts_the_assumption_nor_confirms_it(unlabelled, verdict, noticed):
    results = results_of(counts((100_000, 900_000), unlabelled), data=COUNTED | KEEP, models=RULE)
    assert [check.verdict for check in results.stability.unlabelled_checks] == [verdict]
    assert ("unlabelled_rows_differ" in codes(results)) == noticed
    assert one(results.assumptions, id=TYPICAL).status == "declared"


def test_ids_that_only_a_models_file_has_leave_the_assumption_stated_but_untested(tmp_path):
    (tmp_path / "m.csv").write_text("id,s\n1,0.9\n2,0.1\n3,0.9\n")
    models = [RULE[0] | {"path": tmp_path / "m.csv"}]
    results = results_of({"id": [1, 2], "y": [1, 0]}, data={"id": "id", "missing": "exclude"}, models=models)
    assert one(results.assumptions, id=TYPICAL, status="declared").evidence.startswith("It is not tested")


def test_a_limit_on_the_flag_rate_counts_the_rows_with_no_outcome():
    rows = counts((30, 9970), (1000, 20)) | {"d": ["2026-01"] * 3 + ["2026-02"] * 2}
    limits = [{"metric": "flag_rate", "red": 0.05}, {"metric": "flag_rate", "by": "d", "red": 0.05}]
    found = results_of(rows, data=COUNTED | KEEP | {"period": MONTHLY}, models=RULE, limits=limits).limits
    assert [(limit.slice, limit.status) for limit in found] == [(None, "red"), ("2026-01", "green"), ("2026-02", "red")]
    assert found[0].value == pytest.approx(1030 / 11020)


def test_the_ledger_and_the_charts_show_which_periods_are_immature():
    results = results_of(synthetic(), data={"period": MONTHLY, "outcome_window": "10 months"}, models=RULE)
    assert [volume.immature == volume.rows for volume in results.stability.periods] == [False, False, True]
    assert "immature, since the window of 10 months has not ended (2026-03)" in words(section(page(results), "data"))
    assert titles(results)["periods-chart"].endswith("(2026-03 has no outcomes)")


def test_a_report_with_no_label_speaks_of_flags_and_drift_alone():
    rows = {"s": [0.9, 0.1, 0.9, 0.1], "n": [100, 900, 500, 500], "d": ["2026-01"] * 2 + ["2026-02"] * 2}
    results = results_of(rows, data=NO_LABEL | COUNTED | {"period": MONTHLY}, models=[RULE[0] | {"probability": True}])
    psi = psi_by_definition([0.9, 0.1], [0.9, 0.1], [100, 900], [500, 500])
    assert highlights(results)[-2:] == [
        "Flags:    “m” flags 30.0% of the 2,000 cases, and 50.0% in 2026-02.",
        f"Drift:    The scores of “m” drifted from 2026-01. The drift index (PSI) is {psi:.2f} in 2026-02. "
        "Anything over 0.25 is large.",
    ]
    text = words(page(results))
    assert not [
        word for word in ("AUC", "None", "revalence", "vent rate", "Calibration", "nan") if word in text.split()
    ]
    assert "4 rows from 2026-01 to 2026-02, weighted to 2,000 cases. No outcome is known" in text


@pytest.mark.parametrize("config", [{"limits": [{"metric": "auc", "red": 0.5}]}, {"cost_schemes": [SCHEME]}])
def test_what_needs_an_outcome_is_refused_without_a_label(config):
    with pytest.raises(InputError, match="needs outcomes"):
        results_of({"s": [0.1]}, data=NO_LABEL, models=RULE, **config)


def test_the_rule_in_use_is_named_without_a_label():
    models = [RULE[0] | {"version": "2"}]
    assert "In use “m” (version 2)." in words(
        page(results_of({"s": [0.1]}, data=NO_LABEL, models=models, champion="m"))
    )


def by_month(events, cases=10_000):
    months = [f"2026-{number:02}" for number in range(1, len(events) + 1)]
    sizes = [*events, *(cases - count for count in events)]
    return {"y": [1] * len(events) + [0] * len(events), "s": [0.5] * len(sizes), "d": months * 2, "n": sizes}


@pytest.mark.parametrize(
    ("events", "cases", "since"),
    [
        ([400, 390, 403, 330, 150, 66], 10_000, "2026-06"),
        ([400, 100, 90, 95, 105, 80], 10_000, "2026-02"),
        ([400, 390, 403, 400, 220, 210], 10_000, None),  # clearly lower, but not under half
        ([8, 9, 7, 8, 2, 1], 200, None),  # under half, but not clearly
        ([66, 400, 390, 403], 10_000, None),
    ],
)
def test_an_event_rate_that_falls_to_clearly_under_half_may_be_immature(events, cases, since):
    results = results_of(by_month(events, cases), data=COUNTED | {"period": MONTHLY})
    fall = results.stability.event_rate_fall
    assert (fall and fall.since, "outcomes_may_be_immature" in codes(results)) == (since, since is not None)
    if since:
        start = int(since[-2:]) - 1
        rates = np.mean(events[start:]) / cases, np.mean(events[:start]) / cases
        assert (fall.event_rate, fall.earlier_event_rate) == pytest.approx(rates)
        message = one(results.notices, code="outcomes_may_be_immature", warning=True).message
        assert f"from {since} on, against {rates[1]:.1%} before" in message


def test_a_stated_window_silences_that_notice():
    data = COUNTED | {"period": MONTHLY, "outcome_window": "1 month"}
    assert "outcomes_may_be_immature" not in codes(results_of(by_month([400, 390, 66]), data=data))
