"""A rule's catches, false alarms and flags, over the periods and since the last report."""

import numpy as np
import pytest

from tests.fitness.reports import COUNTED, MONTHLY, NO_LABEL, RULE, confusions, following, line
from tests.support import one, results_of


def over_months(*by_month, data=None, **sizes):
    return results_of(confusions(*by_month, **sizes), data=MONTHLY | COUNTED | (data or {}), models=[RULE])


def since_last(before, now, *, data=None, rule=RULE, **config):
    first = following(None, confusions(before), data=COUNTED | (data or {}))
    return following(first, confusions(now), data=COUNTED | (data or {}), models=[rule], **config)


def test_with_nothing_to_compare_it_gives_the_rates():
    results = results_of(confusions((614, 1230)), data=COUNTED, models=[RULE])
    assert line(results, "rates") == ("not_tested", "It catches 61.4% of events, and flags 12.3% of non-events.")


@pytest.mark.parametrize(
    ("now", "status", "text"),
    [
        ((500, 1000), "concern", "It catches 50.0% of events, down from 60.0% in the last report."),
        ((600, 2000), "concern", "It flags 20.0% of non-events, up from 10.0% in the last report."),
        ((600, 1200), "watch", "It flags 12.0% of non-events, up from 10.0% in the last report. That is not material."),
        ((560, 1000), "cannot_tell", "It catches 56.0% of events (60.0% last time), and flags 10.0% of non-events."),
        ((600, 1000), "no_finding", "It catches 60.0% of events (60.0% last time), and flags 10.0% of non-events."),
        ((700, 900), "no_finding", "It catches 70.0% of events (60.0% last time), and flags 9.0% of non-events."),
    ],
)
def test_since_the_last_report(now, status, text):
    results = since_last((600, 1000), now)
    found = line(results, "rates")
    assert found[0] == status and found[1].startswith(text)
    assert results.comparison.catch_rate_falls == ["m"] * (now[0] == 500)
    assert "reports-comparable" in one(results.summary.fitness, topic="rates").assumptions
    assert "Changes since earlier reports" in [method.name for method in results.methods]


def test_the_material_change_is_the_authors():
    results = since_last((600, 1000), (500, 1000), analysis={"material_change": 0.15})
    assert line(results, "rates")[0] == "watch"


def test_a_new_threshold_that_trades_one_rate_for_the_other_is_no_decay():
    moved = RULE | {"threshold": 0.6}
    assert line(since_last((600, 2000), (400, 500), rule=moved), "rates")[0] == "not_tested"
    assert line(since_last((600, 2000), (400, 2000), rule=moved), "rates")[0] == "concern"
    assert line(since_last((600, 2000), (400, 500)), "rates")[0] == "concern"


def test_a_fall_that_is_material_by_its_estimate_is_dated():
    """The carry-over test does not find it, since its interval reaches back inside five points."""
    results = over_months(*[(600, 1000)] * 3, *[(535, 1000)] * 2)
    assert [test.status for test in results.decision.carry_over if test.rate == "sensitivity"] == ["declared"]
    text = "It caught 53.5% of events in 2026-04 to 2026-05, down from 60.0% in 2026-01 to 2026-03."
    assert line(results, "rates") == ("concern", text)


def test_one_bad_month_among_good_ones_is_a_concern_that_needs_no_second_alert():
    results = over_months(*[(600, 1000)] * 4, (400, 1000), *[(600, 1000)] * 4)
    found = one(results.summary.fitness, topic="rates")
    assert found.status == "concern" and "40.0% of events in 2026-05" in found.text
    assert found.findings[0].covers == ["rates-carry-over"]


def test_no_finding_needs_both_rates_held_between_the_halves():
    assert line(over_months(*[(600, 1000)] * 2), "rates")[0] == "no_finding"
    assert line(over_months(*[(60, 1000)] * 2, events=100), "rates")[0] == "cannot_tell"
    assert line(over_months(*[(600, 10)] * 2), "rates")[0] == "cannot_tell"
    assert line(over_months(*[(120, 1000)] * 8, events=200), "rates")[0] == "no_finding"  # no other date would do


def test_withheld_months_are_not_vouched_for():
    rows = confusions(*[(6000, 1000)] * 4, events=10_000)
    rows["n"][-4:] = [1, 1, 1, 1]
    status, text = line(results_of(rows, data=MONTHLY | COUNTED, models=[RULE]), "rates")
    assert status == "cannot_tell" and text.endswith("Withheld periods are not tested.")


def test_flags_that_treble_are_found_with_no_outcomes():
    results = over_months(*[(20, 200)] * 4, *[(60, 600)] * 2, data=NO_LABEL)
    text = "It flagged 6.0% of cases in 2026-05 to 2026-06, up from 2.0% in 2026-01 to 2026-04."
    assert line(results, "rates") == ("concern", text)
    text = "It flags 2.0% of cases, down from 6.0% in the last report."
    assert line(since_last((60, 600), (20, 200), data=NO_LABEL), "rates") == ("concern", text)
    assert line(over_months(*[(20, 200)] * 4, data=NO_LABEL), "rates")[0] == "no_finding"


def test_a_surge_in_the_last_month_is_not_lost_in_a_surer_slight_change():
    steps = [(100, 1000)] * 5 + [(140, 1400)] * 5 + [(190, 1900)]
    status, text = line(over_months(*steps, data=NO_LABEL), "rates")
    assert status == "concern" and "19.0% of cases in 2026-11," in text


@pytest.mark.slow
def test_a_steady_rule_is_marked_within_its_share():
    rng, statuses = np.random.default_rng(2), []

    def draw():
        return confusions(
            *((rng.binomial(100, 0.6), rng.binomial(1000, 0.1)) for _ in range(6)), events=100, non_events=1000
        )

    results = None
    for _ in range(150):
        results = following(results, draw(), data=MONTHLY | COUNTED)
        statuses.append(line(results, "rates")[0])
    assert statuses.count("concern") + statuses.count("watch") <= 4  # the 98th percentile at 1%


def test_the_dates_share_the_level():
    """The last month is 3.2 standard errors down: enough for one date at 0.17%, and not for seven."""
    assert line(over_months(*[(600, 1000)] * 7, (546, 1000)), "rates")[0] == "no_finding"


def test_periods_are_pooled_by_their_own_events():
    rows = confusions((620, 1000), (600, 1000), (540, 1000))
    rows["n"][:2], rows["n"][8:10] = [6200, 3800], [1100, 900]
    findings = one(results_of(rows, data=MONTHLY | COUNTED, models=[RULE]).summary.fitness, topic="rates").findings
    assert "It caught 55.0% of events in 2026-03, down from 61.8% in 2026-01 to 2026-02." in [f.text for f in findings]


def test_a_policy_that_was_rewritten_may_trade_one_rate_for_the_other():
    def report(earlier, counts, condition):
        policies = [{"name": "p", "steps": [{"action": "flag", "when": condition}]}]
        return following(earlier, confusions(counts), data=COUNTED, policies=policies, champion="p")

    first = report(None, (600, 2000), "s > 0.5")
    statuses = [line(report(first, (400, 500), when), "rates", "p")[0] for when in ("s > 0.6", "s > 0.5")]
    assert statuses == ["not_tested", "concern"]
