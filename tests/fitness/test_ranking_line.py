"""A fall in AUC that no limit watches: over the periods, and against earlier samples and reports."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from rankcut.archive.migrations import upgraded
from rankcut.sections.results import Results
from rankcut.sections.summary.fitness import with_fitness
from tests.fitness.reports import COUNTED, MONTHLY, NO_LABEL, RULE, following, line, months
from tests.support import assert_same_numbers, one, results_of

SEGMENTED = {"segments": ["g"]}


def graded(auc, pairs=100_000):
    """Weighted rows with two scores, whose AUC is exactly this."""
    right, wrong = round(auc * pairs), round((1 - auc) * pairs)
    return {"y": [1, 1, 0, 0], "s": [1.0, 0.0, 0.0, 1.0], "n": [right, wrong, right, wrong]}


def mixed(*months_of_groups):
    """For each month, each group's name, AUC and size."""
    return pl.concat(
        pl.DataFrame(graded(auc, size)).with_columns(g=pl.lit(name), d=pl.lit(f"2026-{month:02}"))
        for month, groups in enumerate(months_of_groups, 1)
        for name, auc, size in groups
    )


def series(*aucs, pairs=100_000):
    results = None
    for auc in aucs:
        results = following(results, graded(auc, pairs), data=COUNTED)
    return results


@pytest.mark.parametrize(
    ("later", "said"),
    [
        ([0.6, 0.9], "The AUC has averaged {now:.3f} since 2026-05, down from {before:.3f} before."),
        ([0.9, 0.6], "The AUC averaged {before:.3f} before 2026-05. By 2026-06 it had fallen to {last:.3f}."),
    ],
)
def test_a_fall_is_dated_and_sized_by_the_months_own_aucs(later, said):
    rows = months([1.5] * 4 + later)
    results = results_of(rows, data=MONTHLY)
    y, s = rows["y"].reshape(6, -1), rows["s"].reshape(6, -1)
    aucs, events = np.array([roc_auc_score(*month) for month in zip(y, s, strict=True)]), y.sum(axis=1)
    before, now = np.average(aucs[:4], weights=events[:4]), np.average(aucs[4:], weights=events[4:])
    fall = one(results.ranking.falls, against="earlier_periods", since="2026-05", material=True)
    assert (fall.before, fall.now) == pytest.approx((before, now))
    status, text = line(results, "ranking")
    assert status == "concern"
    assert text == said.format(now=now, before=before, last=aucs[-1])


def test_a_month_in_which_every_case_gets_one_score_is_a_fall():
    rows = months([1.5] * 6)
    rows["s"][-1000:] = 0.0
    results = results_of(rows, data=MONTHLY)
    assert one(results.ranking.falls, since="2026-06").now == 0.5 and line(results, "ranking")[0] == "concern"


def test_small_months_together_can_show_a_fall():
    results = results_of(months([1.8] * 6 + [0.3] * 6, rows=80), data=MONTHLY)
    assert all(month.small for month in results.ranking.slices)
    assert [fall.since for fall in results.ranking.falls] == ["2026-07"]


def test_frequency_weights_count_as_repeated_rows():
    rows = pl.DataFrame(months([1.5, 1.2, 0.5])).with_columns(pl.col("s").round())
    counted = results_of(rows.group_by("y", "s", "d").len("n"), data=MONTHLY | COUNTED)
    assert counted.ranking.falls
    assert_same_numbers(counted.ranking.falls, results_of(rows, data=MONTHLY).ranking.falls, skip=["assumptions"])


def test_a_fall_from_a_perfect_ranking_in_the_last_report_is_found():
    perfect, poor = months([20]), months([1.5])
    assert following(following(None, perfect), poor).comparison.auc_falls == ["m"]
    assert following(following(None, poor), perfect).comparison.auc_falls == []


def test_a_rise_is_no_finding():
    results = results_of(months([0.8] * 3 + [1.5] * 3), data=MONTHLY)
    assert results.ranking.falls == [] and line(results, "ranking")[0] == "no_finding"


@pytest.mark.slow
def test_a_steady_model_rarely_falls_and_a_real_decline_is_found():
    def share(shifts, repeats):
        runs = (results_of(months(shifts, 400, seed), data=MONTHLY) for seed in range(repeats))
        return np.mean([bool(results.ranking.falls) for results in runs])

    assert share([1.5] * 6, 120) <= 0.025
    assert share([1.5] * 3 + [0.8] * 3, 20) >= 0.8


@pytest.mark.parametrize(
    ("auc", "pairs", "status", "text"),
    [
        (0.75, 100_000, "concern", "The AUC is 0.750, down from 0.800 at validation."),
        (0.79, 100_000, "watch", "The AUC is 0.790, down from 0.800 at validation. The fall is slight."),
        (
            0.8,
            100_000,
            "no_finding",
            "The AUC is 0.800, against 0.800 at validation. It has held up.",
        ),
        (
            0.8,
            1000,
            "cannot_tell",
            "The AUC is 0.800, against 0.800 at validation. The sample cannot rule out a fall of 0.02.",
        ),
        # 3.1 standard errors of today's AUC, but 2.2 once the baseline has as much error
        (
            0.771,
            1000,
            "cannot_tell",
            "The AUC is 0.771, against 0.800 at validation. The sample cannot rule out a fall of 0.02.",
        ),
        (0.76, 1000, "concern", "The AUC is 0.760, down from 0.800 at validation."),
    ],
)
def test_against_the_baseline(auc, pairs, status, text):
    results = results_of(graded(auc, pairs), data=COUNTED, models=[RULE | {"baseline_auc": 0.8}])
    assert line(results, "ranking") == (status, text)


@pytest.mark.parametrize(("auc", "words"), [(0.52, "cannot be told from chance"), (0.3, "below chance")])
def test_an_auc_near_or_below_chance_is_a_concern(auc, words):
    status, text = line(results_of(graded(auc, 200), data=COUNTED), "ranking")
    assert status == "concern" and words in text


def test_the_periods_give_no_finding_only_if_nothing_else_was_compared_and_the_sample_can_tell():
    def status(pairs, **model):
        rows = mixed(*[[("x", 0.8, pairs)]] * 6)
        return line(results_of(rows, data=MONTHLY | COUNTED, models=[RULE | model]), "ranking")[0]

    assert (status(100), status(700)) == ("cannot_tell", "no_finding")  # 700 is enough at the middle date alone
    assert status(700, baseline_auc=0.812) == "cannot_tell"


def test_the_dates_share_the_level():
    """The last month is 2.7 standard errors down: enough for one date at 1%, and not for seven."""
    alone = mixed([("x", 0.8, 7000)], [("x", 0.773, 1000)])
    among_eight = mixed(*[[("x", 0.8, 1000)]] * 7, [("x", 0.773, 1000)])
    statuses = [line(results_of(rows, data=MONTHLY | COUNTED), "ranking")[0] for rows in (alone, among_eight)]
    assert statuses == ["concern", "no_finding"]


def test_a_withheld_month_takes_no_part_in_the_mean():
    rows = months([1.5] * 3 + [0.5] * 3)
    rows["d"][:3] = ["2025-12"] * 3
    results = results_of(rows, data=MONTHLY, privacy={"min_group": 10})
    shown = [s for s in results.ranking.slices if not s.withheld]
    earlier = [s for s in shown if s.value < results.ranking.falls[0].since]
    assert len(shown) == 5
    assert results.ranking.falls[0].before == pytest.approx(
        np.average([s.auc for s in earlier], weights=[s.events for s in earlier])
    )


@pytest.mark.parametrize(("auc", "status"), [(0.8, "no_finding"), (0.79, "watch"), (0.75, "concern")])
def test_against_the_last_report_even_if_nothing_has_moved(auc, status):
    found = line(series(0.8, auc), "ranking")
    assert found[0] == status and f"The AUC is {auc:.3f}" in found[1] and "0.800 in the last report" in found[1]


def test_a_slow_slide_is_found_against_the_first_report():
    results = series(0.82, 0.805, 0.79, 0.775, 0.76, pairs=1000)
    assert results.comparison.auc_falls == []
    assert line(results, "ranking") == ("concern", "The AUC is 0.760, down from 0.820 in the report of 1 January 2027.")


def test_the_series_outlasts_a_report_with_no_outcomes_and_starts_again_with_a_new_version():
    waiting = following(series(0.82), graded(0.8), data=COUNTED | NO_LABEL)
    assert line(following(waiting, graded(0.76), data=COUNTED), "ranking")[0] == "concern"
    results, renewed = series(0.82, 0.82), [RULE | {"version": "2"}]
    for _ in range(2):
        results = following(results, graded(0.76), data=COUNTED, models=renewed)
    assert line(results, "ranking")[0] == "no_finding"


def test_a_fall_that_format_2_found_is_still_on_its_line():
    stored = series(0.8, 0.75).model_dump(mode="json") | {"format_version": 2}
    del stored["summary"]["fitness"], stored["comparison"]["changes"]
    results = with_fitness(Results.model_validate(upgraded(stored)))
    assert line(results, "ranking") == ("concern", "The AUC is 0.750, down from 0.800 in the last report.")


EASY_MIX = [("old", 0.86, 8000), ("new", 0.7, 2000)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "later", "status"),
    [
        (EASY_MIX, [("old", 0.86, 3000), ("new", 0.7, 7000)], "watch"),
        (EASY_MIX, [("old", 0.82, 3000), ("new", 0.66, 7000)], "concern"),  # it has decayed too
        ([("old", 0.86, 9000)], [("old", 0.86, 3000), ("new", 0.7, 7000)], "watch"),
        # The groups are alike, so their mix explains nothing, though they overlap too little to show the decay.
        ([("a", 0.8, 9000), ("b", 0.8, 100)], [("a", 0.76, 100), ("b", 0.76, 9000)], "concern"),
        ([("old", 0.86, 9000)], [("new", 0.7, 7000)], "concern"),  # no group can be compared
        ([("old", 0.86, 30_000)], [("old", 0.86, 30_000), ("new", 0.1, 1200)], "concern"),  # under 5% have moved
        ([("a", 0.9, 8000), ("b", 0.55, 100)], [("b", 0.55, 8000)], "concern"),  # a group with little to rank
        ([("a", 0.8, 500), ("b", 0.8, 400)], [("a", 0.76, 400), ("b", 0.76, 500), ("c", 0.755, 9000)], "concern"),
    ],
)
def test_a_change_of_mix_is_told_from_decay(before, later, status):
    over_periods = results_of(mixed(before, later), data=MONTHLY | COUNTED | SEGMENTED)
    first = following(None, mixed(before), data=COUNTED | SEGMENTED)
    for results in (over_periods, following(first, mixed(later), data=COUNTED | SEGMENTED)):
        found = line(results, "ranking")
        assert found[0] == status and ("The mix by g moved." in found[1]) == (status == "watch")


def test_the_first_report_hands_on_its_groups_but_none_that_is_now_too_small_to_name():
    later = [("old", 0.86, 3000), ("new", 0.7, 7000)]
    results = None
    for groups in ([*EASY_MIX, ("rare", 0.8, 50)], later, later):
        results = following(results, mixed(groups), data=COUNTED | SEGMENTED)
    assert line(results, "ranking")[0] == "watch" and b"rare" not in results.to_json()


def test_the_mix_is_the_same_in_small_blocks_and_when_a_month_is_withheld():
    rows = mixed(EASY_MIX, EASY_MIX, EASY_MIX, [("old", 0.86, 3000), ("new", 0.7, 9000)], [("old", 0.5, 2)])
    results = results_of(rows, data=MONTHLY | COUNTED | SEGMENTED, block_rows=3)
    assert any(each.withheld for each in results.ranking.slices)
    assert [fall.mix_of for fall in results.ranking.falls] == ["g"]


def test_a_withheld_month_is_not_vouched_for():
    rows = months([1.5] * 3)
    rows["d"][-3:] = ["2026-04"] * 3
    status, text = line(results_of(rows, data=MONTHLY, privacy={"min_group": 10}), "ranking")
    assert status == "cannot_tell" and "Withheld periods are not tested" in text


def test_the_comparisons_share_the_level():
    """The AUC is about 2.45 standard errors under the baseline: enough at 1%, and not at half of that."""
    rows, models = mixed(*[[("x", 0.768, 500)]] * 2), [RULE | {"baseline_auc": 0.8}]
    statuses = [line(results_of(rows, data=COUNTED | more, models=models), "ranking")[0] for more in ({}, MONTHLY)]
    assert statuses == ["concern", "cannot_tell"]
    assert line(series(0.8, 0.766, pairs=1000), "ranking")[0] == "cannot_tell"  # 2.6, at 0.25%


def test_a_material_fall_is_not_lost_in_a_surer_slight_one():
    rows = mixed(*([("x", auc, 100_000)] for auc in [0.8] * 5 + [0.787] * 5 + [0.77]))
    assert line(results_of(rows, data=MONTHLY | COUNTED), "ranking")[0] == "concern"


def test_of_several_falls_the_line_gives_the_largest_and_the_second_report_tests_the_first_once():
    results = following(series(0.8), graded(0.75), data=COUNTED, models=[RULE | {"baseline_auc": 0.78}])
    findings = one(results.summary.fitness, topic="ranking").findings
    assert [finding.code for finding in findings] == ["auc_since_last_report", "auc_since_validation"]


def test_one_main_comparison_that_rules_out_a_fall_is_enough():
    results = following(series(0.8, pairs=100), graded(0.8), data=COUNTED, models=[RULE | {"baseline_auc": 0.8}])
    assert line(results, "ranking") == (
        "no_finding",
        "The AUC is 0.800, against 0.800 at validation. It has held up.",
    )
