"""Whether the rates held across periods, allowing for every comparison that was made."""

from math import hypot

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from tests.render.reading import by_headings
from tests.support import one, results_of


def monthly(caught, events=400, false_alarms=None, rules=1):
    """Each month has as many non-events as events. By default a tenth of them are flagged."""
    rows = {"y": [], "s": [], "d": []}
    for month, hits in enumerate(caught):
        alarms = false_alarms[month] if false_alarms else events // 10
        rows["y"] += [1] * events + [0] * events
        rows["s"] += [1.0] * hits + [0.0] * (events - hits) + [1.0] * alarms + [0.0] * (events - alarms)
        rows["d"] += [f"2026-{month + 1:02}"] * 2 * events
    models = [{"name": f"m{i}", "score": "s", "threshold": 0.5} for i in range(rules)]
    return results_of(rows, data={"period": {"column": "d", "every": "month"}}, models=models)


def sensitivity_test(results):
    return one(results.decision.carry_over, rule="m0", rate="sensitivity")


@pytest.mark.parametrize("rules", [1, 3])
def test_the_interval_allows_for_every_pair_of_periods_date_rate_and_rule(rules):
    test = sensitivity_test(monthly([300, 340, 240, 300], rules=rules))
    comparisons = (6 + 3) * 2 * rules  # six pairs of months and three dates, for two rates
    assert (test.earlier, test.later) == ("2026-02", "2026-03")
    expected = confint_proportions_2indep(240, 400, 340, 400, "newcomb", alpha=0.05 / comparisons)
    assert test.interval == pytest.approx(expected)


def test_a_change_that_stands_out_between_two_periods_can_be_chance_among_six():
    assert sensitivity_test(monthly([320, 272])).status == "contradicted"
    assert sensitivity_test(monthly([296, 296, 320, 272, 296, 296])).status == "declared"


def test_a_step_too_small_to_see_in_any_two_months_is_found_by_pooling():
    test = sensitivity_test(monthly([320] * 3 + [272] * 3))
    assert (test.status, test.earlier, test.later) == ("contradicted", "2026-01 to 2026-03", "2026-04 to 2026-06")
    expected = confint_proportions_2indep(816, 1200, 960, 1200, "newcomb", alpha=0.05 / 40)
    assert test.interval == pytest.approx(expected)


def test_a_certain_change_that_may_not_be_material_contradicts_nothing():
    test = sensitivity_test(monthly([3200, 3020], events=4000))
    assert test.interval[1] < 0 and abs(test.change) < test.material_change
    assert test.status == "declared"


def test_a_drop_whose_interval_reaches_inside_the_material_change_contradicts_nothing():
    test = sensitivity_test(monthly([1400, 1280], events=2000))
    assert test.change == pytest.approx(-0.06) and -0.05 < test.interval[1] < 0
    assert test.status == "declared"


@pytest.mark.parametrize(
    ("false_alarms", "status"),
    [([60, 220], "contradicted"), ([220, 60], "contradicted"), ([0, 40], "contradicted"), ([60, 80], "declared")],
)
def test_a_small_error_rate_is_judged_by_its_ratio(false_alarms, status):
    results = monthly([8000, 8000], events=10_000, false_alarms=false_alarms)
    test = one(results.decision.carry_over, rate="specificity")
    assert max(map(abs, test.interval)) < test.material_change and test.status == status
    evidence = one(results.assumptions, id="rates-carry-over").evidence
    assert evidence.startswith("The false-alarm rate of “m0”") == (status == "contradicted")


def test_each_end_of_the_ratio_is_where_newcombes_interval_of_the_scaled_difference_meets_zero():
    results = monthly([8000, 8000], events=10_000, false_alarms=[60, 220])
    test = one(results.decision.carry_over, rate="specificity")
    before, after = (proportion_confint(count, 10_000, 0.025, "wilson") for count in (60, 220))
    low, high = test.error_ratio_interval
    assert (test.error_ratio, test.level) == pytest.approx((220 / 60, 0.975))
    assert 0.022 - low * 0.006 == pytest.approx(hypot(0.022 - after[0], low * (before[1] - 0.006)))
    assert high * 0.006 - 0.022 == pytest.approx(hypot(after[1] - 0.022, high * (0.006 - before[0])))
    evidence = one(results.assumptions, id="rates-carry-over").evidence
    assert f"rose from 0.60% in 2026-01 to 2.2% in 2026-02 (97.5% interval {low:.2f} to {high:.2f} times" in evidence


def test_a_change_is_dated_where_it_happened():
    assert sensitivity_test(monthly([320, 324, 316, 318, 220, 190])).since == "2026-05"
    assert sensitivity_test(monthly([320, 324, 316])).since is None


def test_the_evidence_is_the_largest_change():
    evidence = one(monthly([320, 260], false_alarms=[200, 40]).assumptions, id="rates-carry-over").evidence
    assert evidence.startswith("The specificity of “m0” rose from 50.0% in 2026-01 to 90.0% in 2026-02 (")
    assert evidence.endswith("1 other rate moved too.")


@pytest.mark.parametrize(
    ("caught", "finding", "status"), [(1850, "not settled", "declared"), (990, "changed", "contradicted")]
)
def test_one_rate_that_held_does_not_vouch_for_the_other(caught, finding, status):
    results = monthly([2000, caught], events=4000, false_alarms=[400, 400])
    table = by_headings(results)["carry-over"]
    assert dict(table.select("Rate", "Finding").rows()) == {"sensitivity": finding, "specificity": "held"}
    assert one(results.assumptions, id="rates-carry-over").status == status


def test_pooled_periods_count_by_their_events():
    events, caught = [200, 600, 600, 200], [164, 480, 426, 138]
    rows = {"y": [], "s": [], "d": []}
    for month, (size, hits) in enumerate(zip(events, caught, strict=True), 1):
        rows["y"] += [1] * size + [0]
        rows["s"] += [1.0] * hits + [0.0] * (size - hits + 1)
        rows["d"] += [f"2026-{month:02}"] * (size + 1)
    models = [{"name": "m0", "score": "s", "threshold": 0.5}]
    results = results_of(rows, data={"period": {"column": "d", "every": "month"}}, models=models)
    row = by_headings(results)["carry-over"].row(0, named=True)
    assert (row["Earlier: Periods"], row["Later: Periods"]) == ("2026-01 to 2026-02", "2026-03 to 2026-04")
    assert (row["Earlier: Rate"], row["Later: Rate"]) == pytest.approx((644 / 800, 564 / 800))
