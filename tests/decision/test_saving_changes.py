"""The advice when a saving, or a rate, has changed over the periods."""

import numpy as np
import polars as pl
import pytest

from rankcut.sections.summary.exhibits.answers import what_to_do
from tests.decision.test_champion import FREQUENCY, B, action, scenarios
from tests.support import SCHEME, assert_same_numbers, one, results_of, synthetic, two_models

MONTHS = {"period": {"column": "d", "every": "month"}}
# A rule's sensitivity and false-alarm rate. Per 1,000 cases they cost 145, 245 and 345.
GOOD, USUAL, POOR = (0.8, 0.05), (0.6, 0.05), (0.4, 0.05)


def by_month(*rates, cases=10_000, **config):
    """Each month has the rates of `a` and of `b`, whose errors are independent, on `cases` of each class."""
    rows = [
        {"d": f"2026-{month:02}", "y": y, "s": s, "t": t, "n": round(size * (a if s else 1 - a) * (b if t else 1 - b))}
        for month, ((of_a, of_b), size) in enumerate(zip(rates, np.broadcast_to(cases, len(rates)), strict=True), 1)
        for y, a, b in zip((1, 0), of_a, of_b, strict=True)
        for s in (0, 1)
        for t in (0, 1)
    ]
    config = {"models": two_models(threshold=0.5), "scenarios": scenarios(0.1), "cost_schemes": [SCHEME]} | config
    return results_of(rows, data=MONTHS | FREQUENCY, champion="a", **config)


def test_a_rival_that_was_better_and_is_now_worse_is_undecided_with_both_answers():
    results = by_month(*[(USUAL, GOOD)] * 3, (USUAL, POOR))
    recent = results.decision.since_change
    assert (action(results), results.decision.recommendation.cause) == (("undecided", None), "saving_changed")
    assert [one(own, rule="b").saving for own in (results.decision.savings, recent.savings)] == pytest.approx(
        [50, -100]
    )
    assert results.summary.advice == [
        "Undecided: the saving from “b” changed in or about 2026-04.",
        "The whole sample says: switch to “b”. The periods since then say: keep “a”.",
    ]
    assert results.summary.flips == []


def test_a_switch_from_a_rule_that_has_worsened_gives_the_saving_since():
    advice = what_to_do(results := by_month(*[(USUAL, GOOD)] * 3, *[(POOR, GOOD)] * 2))
    assert results.summary.flips and not any("rate of “" in flip.statement for flip in results.summary.flips)
    assert "“a” has got worse lately, which is a further reason to switch." in advice
    assert advice[-1] == (
        "The rates changed in or about 2026-04. The periods since then give the same advice. "
        f"On those periods alone, the switch saves about {345 - 145} cost units per 1,000 cases."
    )


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ((USUAL, GOOD), ((0.7, 0.05), GOOD), "The catch rate of “a” rose"),
        ((USUAL, GOOD), (USUAL, (0.7, 0.05)), "The catch rate of “b” fell"),
        ((USUAL, GOOD), (USUAL, (0.8, 0.1)), "The false-alarm rate of “b” rose"),
        ((GOOD, POOR), (USUAL, POOR), "The catch rate of “a” fell"),
    ],
)
def test_any_other_change_of_a_rate_is_named_with_its_direction(before, after, said):
    assert f"{said} over time, so the costs shown may no longer hold." in what_to_do(by_month(before, after))


def test_a_change_that_leaves_the_advice_as_it_was_does_not_undo_it():
    results = by_month((USUAL, GOOD), (USUAL, (0.7, 0.05)))
    assert (action(results), results.decision.since_change.changed_saving) == (("switch", "b"), "b")
    assert results.summary.advice[-1] == (
        "The rates changed in or about 2026-02. The periods since then give the same advice."
    )


def test_rates_that_fall_together_change_no_saving_but_are_mentioned():
    """`b` saves 100 throughout. In March flagging nobody, at 500, costs less than either."""
    results = by_month((USUAL, GOOD), (USUAL, GOOD), ((0.6, 0.6), (0.8, 0.6)))
    assert (action(results), results.decision.since_change.changed_saving) == (("switch", "b"), None)
    assert results.summary.advice[-1] == (
        "The rates changed in or about 2026-03. The periods since then say: switch to “flag nobody”."
    )


def test_a_change_is_judged_at_the_cells_prevalence():
    """In February `b` catches 9 more in 100 and raises 5 more false alarms. At 10%, each is worth 45."""
    months = (USUAL, GOOD), (USUAL, (0.89, 0.1))
    assert by_month(*months).decision.since_change.changed_saving is None
    assert by_month(*months, scenarios=scenarios(0.2)).decision.since_change.changed_saving == "b"


@pytest.mark.parametrize(("cases", "cells", "changed"), [(550, 1, None), (850, 1, "b"), (850, 3, None)])
def test_a_change_must_be_clear_among_all_the_dates_and_cells(cases, cells, changed):
    """With 550 events a month the fall is 1.95 standard errors, and with 850 it is 2.4. Three dates need 2.13."""
    results = by_month(*[(USUAL, GOOD)] * 3, (USUAL, (0.72, 0.05)), cases=cases, scenarios=scenarios(*[0.1] * cells))
    recent = results.decision.since_change
    assert (recent and recent.changed_saving) == changed


@pytest.mark.parametrize(("last", "changed"), [(9, None), (10, "b")])
def test_a_change_needs_ten_cases_of_each_class_after_it(last, changed):
    recent = by_month((USUAL, GOOD), ((1, 0), (0, 1)), cases=[10_000, last]).decision.since_change
    assert (recent and recent.changed_saving) == changed


def test_the_savings_start_after_the_latest_change_though_an_earlier_one_was_larger():
    """`a` misses far more from February. The false alarms of `b` go from 1% to 6% in March."""
    results = by_month(((0.9, 0.02), (0.65, 0.01)), ((0.6, 0.02), (0.65, 0.01)), ((0.6, 0.02), (0.65, 0.06)))
    recent = results.decision.since_change
    assert (recent.first_period, recent.recommendation.action, action(results)) == ("2026-03", "keep", ("keep", "a"))


def declining():
    """`s` is much the better score until March, when it loses most of its events."""
    rows = synthetic(12_000)
    rows["s"] = np.where((rows["d"] == "2026-03") & (rows["y"] == 1), 0.55 * rows["s"], rows["s"])
    return pl.DataFrame(rows | {"t": np.where(rows["y"], 0.9, 1) * rows["t"]})


SINCE = {  # a champion of steps is never retuned, so both reports have the same rules
    "champion": "live",
    "models": [{"name": "a", "score": "s"}, two_models(threshold=0.22)[1], B | {"name": "vendor", "sensitivity": 0.3}],
    "policies": [{"name": "live", "model": "a", "steps": [{"action": "flag", "when": "s >= 0.22"}]}],
    "cost_schemes": [SCHEME, {"name": "each", "false_positive": 2, "false_negative": {"column": "amount"}}],
    "scenarios": scenarios(0.2, "observed"),
}


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"weight": {"column": "u", "kind": "sampling"}, "cluster": "customer"}])
def test_the_savings_since_a_change_are_those_of_a_report_on_the_later_periods(design):
    results = results_of(declining(), data=MONTHS | design, block_rows=1500, **SINCE)
    recent, later = results.decision.since_change, declining().filter(pl.col("d") == "2026-03")
    alone = results_of(later, data=design, **SINCE).decision
    assert (recent.first_period, recent.last_period, recent.events) == ("2026-03", "2026-03", later["y"].sum())
    assert_same_numbers(recent.savings, alone.savings, skip=["assumptions"])
    assert (recent.whole_sample.action, recent.recommendation.action, recent.differs) == ("keep", "switch", True)
    assert action(results) == ("undecided", None)


def test_steady_rates_give_no_second_set_of_savings():
    assert results_of(synthetic(3000), data=MONTHS, **SINCE).decision.since_change is None


def test_periods_of_one_class_are_too_recent_to_advise_on():
    rows = pl.DataFrame(synthetic(6000)).filter((pl.col("d") < "2026-03") | (pl.col("y") == 0))
    rows = rows.with_columns(s=pl.when(pl.col("d") == "2026-03").then(0.9).otherwise("s"))
    assert results_of(rows, data=MONTHS, **SINCE | {"models": SINCE["models"][:1]}).summary.advice[-1] == (
        "The rates changed in or about 2026-03, too recently to advise on."
    )
