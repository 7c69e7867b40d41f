"""What `min_cell` withholds, what it leaves, and that the report still reads."""

import numpy as np
import polars as pl
import pytest

from rankcut.delivery.highlights import highlights
from rankcut.privacy.stretches import BandTable, RocPoint, stretches_of
from rankcut.privacy.suppression import with_complements
from rankcut.records.base import WITHHELD
from rankcut.sections.results import Results
from rankcut.workflow.evaluate import evaluate
from tests.decision.test_group_ratios import of_counts
from tests.decision.test_saving_changes import MONTHS as BY_MONTH
from tests.decision.test_saving_changes import SINCE, declining
from tests.privacy.rows import LEAST, MODELS, MONTHS, people, published
from tests.render.reading import page
from tests.support import AS_OF, ROOT, from_mapping, one, results_of

GROUPS = {"a": (80, 20, 30, 270), "b": (30, 20, 40, 60), "c": (40, 30, 40, 70), "d": (2, 38, 20, 40)}
PRIVACY = {"min_cell": 5}


def withheld(records, key="value"):
    return list(dict.fromkeys(getattr(record, key) for record in records if record.withheld))


def test_a_slice_with_a_small_count_takes_the_smallest_other_with_it_in_every_section():
    results, full = of_counts(GROUPS, privacy=PRIVACY), of_counts(GROUPS)
    assert withheld(results.decision.slices) == withheld(results.ranking.slices) == ["b", "d"]
    hidden = one(results.decision.slices, value="d")
    assert (hidden.tp, hidden.rows, hidden.flag_rate_ratio, hidden.undefined["tp"]) == (None, None, None, WITHHELD)
    assert one(results.decision.slices, value="c").sensitivity == one(full.decision.slices, value="c").sensitivity
    assert withheld(of_counts(GROUPS, privacy={"min_cell": 2}).decision.slices) == []


@pytest.mark.parametrize(
    ("rows", "hidden"),
    [
        ({"a": (1, 9), "b": (2, 9), "c": (2, 50), "d": (90, 90)}, "abc"),  # a and b would leave a sum of 3
        ({"a": (1, 9), "b": (0, 9), "c": (20, 50), "d": (90, 90)}, "ac"),  # b's 0 would hide nothing
        ({"a": (1, 0), "b": (9, 0), "c": (20, 50), "d": (90, 90)}, "acd"),  # nor would one slice with all of a kind
    ],
)
def test_the_withheld_counts_of_each_kind_are_shared_and_not_small(rows, hidden):
    counts = {name: dict(enumerate(row)) for name, row in rows.items()}
    assert with_complements(
        counts, [name for name, row in rows.items() if 0 < row[0] < 2 + (hidden == "abc")], 5
    ) == set(hidden)


def test_sampling_weights_do_not_make_a_few_rows_many():
    rows = people(0).with_columns(w=1000.0)
    data = {"segments": ["g"], "weight": {"column": "w", "kind": "sampling"}}
    plain, weighted = (
        results_of(rows, data=each, models=MODELS, privacy={"min_cell": LEAST}) for each in ({"segments": ["g"]}, data)
    )
    assert withheld(weighted.decision.slices) == withheld(plain.decision.slices) != []
    assert withheld(weighted.calibration.grades, "grade") == withheld(plain.calibration.grades, "grade") != []


@pytest.mark.slow
def test_every_limit_keeps_its_status_and_a_withheld_one_gives_no_figure():
    hidden, full = published(people(2)), published(people(2), privacy={})
    assert [limit.status for limit in hidden.limits] == [limit.status for limit in full.limits]
    assert {"auc", "miss_ratio", "jeffreys_p", "psi"} <= set(withheld(hidden.limits, "metric"))
    results = of_counts(GROUPS, privacy=PRIVACY, limits=[{"metric": "sensitivity", "by": "g", "red": 0.3}])
    limit = one(results.limits, status="red")
    assert (results.red_limit_breached, limit.value, limit.interval) == (True, None, None)
    assert limit.statement == (
        "Sensitivity of “m” for g “d” is below the red limit of 0.3. Its value is withheld for privacy."
    )


def test_ratios_to_a_withheld_reference_group_go_with_it():
    limits = [{"metric": "miss_ratio", "by": "g", "red": 1.25}]
    results = of_counts(GROUPS, {"column": "g", "reference": "d"}, privacy=PRIVACY, limits=limits)
    shown = one(results.decision.slices, value="a")
    assert (shown.tp, shown.false_negative_rate_ratio) == (80, None)
    assert {(limit.status, limit.value) for limit in results.limits} == {("red", None)}


def test_by_default_a_period_of_one_row_keeps_its_outcome_to_itself():
    rows = people(0).filter(pl.col("d") != MONTHS[3])
    rows = pl.concat([rows, rows.head(1).with_columns(d=pl.lit("2026-07"))])
    results = published(rows, privacy={})
    assert withheld(results.stability.periods, "period") == [MONTHS[4], "2026-07"]
    last = results.stability.periods[-1]
    assert (last.rows, last.events, last.event_rate) == (1, None, None)
    assert "The outcomes in 2026-05 and 2026-07 are withheld" in one(results.notices, code="counts_withheld").message


def test_a_change_in_a_withheld_period_is_still_found():
    rows = people(0, 6000)
    last = pl.col("d") == MONTHS[-1]
    rows = rows.with_columns(s=pl.when(last & (pl.int_range(pl.len()) % 200 > 0)).then(0.01).otherwise("s"))
    results = published(rows)
    test = one(results.decision.carry_over, rule="a", rate="sensitivity")
    assert (test.status, test.withheld, test.later_rate) == ("contradicted", True, None)
    assert one(results.assumptions, id="rates-carry-over").status == "contradicted"
    drift = one(results.stability.drifted, model="a")
    assert (drift.period, drift.value) == (MONTHS[-1], None)
    assert "is withheld for privacy" in one(results.notices, code="scores_drifted").message


def test_a_stretch_does_not_count_on_cases_beyond_a_rules_threshold():
    table = BandTable.of_rows("m", [(50, 50), (30, 40), (2, 40), (0, 0), (9, 500), (9, 500)], {})
    alone = stretches_of([table], 100, 1130, 5, ())
    rule = BandTable("m", [table.borders[2]], is_public=True)
    assert alone.hides_rows(table) == [False, True, True, False, False, False]
    assert stretches_of([table, rule], 100, 1130, 5, ()).hides_rows(table) == [False, False, True, True, True, False]
    assert not alone.hides(RocPoint(0.0, 0.0))


def test_grades_that_are_also_a_segment_are_withheld_in_both_places():
    results = published(people(1), segments=["grade"], limits=[])
    in_slices = {each.value for each in results.decision.slices if each.withheld and each.by == "grade"}
    assert in_slices == set(withheld(results.calibration.grades, "grade"))


def test_a_small_swap_set_is_withheld():
    rows = people(0)
    rows = rows.with_columns(t=pl.when(pl.int_range(pl.len()) < 9).then(1 - pl.col("s")).otherwise("s"))
    models = [{"name": name, "score": score, "threshold": 0.25} for name, score in ("as", "bt")]
    (swap,) = results_of(rows, models=models, champion="a", privacy={"min_cell": LEAST}).decision.swaps
    assert (swap.withheld, swap.added_events, swap.dropped_non_events) == (True, None, None)


@pytest.mark.parametrize(("size", "labelled"), [(40, "all"), (900, "some"), (400, "none")])
def test_the_results_open_again_and_the_page_says_what_is_withheld(size, labelled):
    rows, settings = people(3, size), {}
    if labelled == "some":
        rows = rows.with_columns(y=pl.when((pl.col("d") < MONTHS[-1]) & (np.arange(size) % 40 > 0)).then("y"))
        settings = {"data": {"unlabelled": "keep"}}
    if labelled == "none":
        models = [{"name": "a", "score": "s", "threshold": 0.25}]
        data = {"path": "frame", "period": {"column": "d", "every": "month"}, "inputs": ["region"]}
        config = {"report": {"title": "T"}, "data": data, "models": models, "privacy": {"min_cell": LEAST}}
        results = evaluate(from_mapping(config, ROOT, AS_OF), frame=rows)
    else:
        results = published(rows, **settings)
    assert Results.model_validate_json(results.to_json()) == results
    text = page(results)
    assert "is withheld, with enough others to hide it" in text
    assert WITHHELD in text or labelled == "none"  # whose tables are all in the workbook
    assert "None" not in text.replace("None of", "")


def test_a_change_in_rates_that_is_withheld_still_reaches_the_first_page():
    """The rule misses nearly every event of the last month, which is withheld to cover a month of one row."""
    months = {"2026-01": (190, 10), "2026-02": (190, 10), "2026-03": (10, 90)}
    rows = [
        (d, 1, s) for d, counts in months.items() for s, n in zip((0.9, 0.1), counts, strict=True) for _ in range(n)
    ]
    rows += [(d, 0, 0.1) for d in [*list(months) * 100, "2026-04"]]
    results = results_of(
        pl.DataFrame(rows, schema=["d", "y", "s"], orient="row"),
        data={"period": {"column": "d", "every": "month"}},
        models=[{"name": "m", "score": "s", "threshold": 0.5}],
        privacy={},
    )
    assert any("changed by 2026-03. The rates are withheld" in line for line in highlights(results))


def test_a_flag_rate_is_judged_in_a_period_with_few_outcomes():
    rows = people(1).with_columns(y=pl.when((pl.col("d") != "2026-06") | (pl.int_range(pl.len()) < 20)).then("y"))
    limits = [{"metric": metric, "rule": "a", "by": "d", "red": 0.1} for metric in ("flag_rate", "specificity")]
    results = published(rows, data={"unlabelled": "keep"}, limits=limits, privacy={})
    assert [limit.status for limit in results.limits if limit.slice == "2026-06"] == ["red", "not_assessed"]


def test_savings_since_a_change_are_withheld_when_they_would_tell_withheld_periods_apart():
    """March is the smallest full month, so it covers a stray row. Its own figures would then give that row away."""
    rows = declining()
    rows = rows.filter((pl.col("d") != "2026-03") | (pl.int_range(pl.len()) % 4 > 0))
    with_stray = pl.concat([rows, rows.head(1).with_columns(d=pl.lit("2025-12"))])
    shown, hidden = (results_of(each, data=BY_MONTH, **SINCE) for each in (rows, with_stray))
    assert shown.decision.since_change.savings
    assert withheld(hidden.decision.slices) == ["2025-12", "2026-03"]
    recent = hidden.decision.since_change
    assert (recent.first_period, recent.events, recent.savings) == ("2026-03", None, [])
    assert recent.recommendation.action == shown.decision.since_change.recommendation.action
