"""Whether the rates held across periods, allowing for every comparison that was made."""

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from rankcut import Report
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
    assert sensitivity_test(monthly([320, 288])).status == "contradicted"
    assert sensitivity_test(monthly([304, 304, 320, 288, 304, 304])).status == "declared"


def test_a_step_too_small_to_see_in_any_two_months_is_found_by_pooling():
    test = sensitivity_test(monthly([320] * 3 + [288] * 3))
    assert (test.status, test.earlier, test.later) == ("contradicted", "2026-01 to 2026-03", "2026-04 to 2026-06")
    expected = confint_proportions_2indep(864, 1200, 960, 1200, "newcomb", alpha=0.05 / 40)
    assert test.interval == pytest.approx(expected)


def test_a_certain_change_that_may_not_be_material_contradicts_nothing():
    test = sensitivity_test(monthly([3200, 3020], events=4000))
    assert test.interval[1] < 0 and abs(test.change) < test.material_change
    assert test.status == "declared"


def test_the_evidence_is_the_largest_change():
    evidence = one(monthly([320, 280], false_alarms=[200, 40]).assumptions, id="rates-carry-over").evidence
    assert evidence.startswith("The specificity of “m0” rose from 50.0% in 2026-01 to 90.0% in 2026-02 (")
    assert evidence.endswith("1 other rate moved too.")


@pytest.mark.parametrize(
    ("caught", "finding", "status"), [(200, "not settled", "declared"), (99, "changed", "contradicted")]
)
def test_one_rate_that_held_does_not_vouch_for_the_other(caught, finding, status):
    results = monthly([200, caught], false_alarms=[0, 0])
    table = Report(results).tables["carry-over"]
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
    row = Report(results).tables["carry-over"].row(0, named=True)
    assert (row["Earlier: Periods"], row["Later: Periods"]) == ("2026-01 to 2026-02", "2026-03 to 2026-04")
    assert (row["Earlier: Rate"], row["Later: Rate"]) == pytest.approx((644 / 800, 564 / 800))
