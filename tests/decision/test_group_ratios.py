"""Ratios between groups: their values, their intervals, and the limits that they carry."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq
from scipy.stats import norm, t
from statsmodels.stats.proportion import proportion_confint

from rankcut.errors import InputError
from rankcut.sections.results import SECTIONS
from tests.support import assert_same_numbers, one, results_of, synthetic

RULE = [{"name": "m", "score": "s", "threshold": 0.5}]
FIELDS = ["flag_rate_ratio", "false_negative_rate_ratio", "false_positive_rate_ratio"]
FREQUENCY = {"weight": {"column": "n", "kind": "frequency"}}


def of_counts(groups, segment="g", **config):
    """Each group is given as its caught, missed, false alarms and correct passes."""
    rows = [
        {"g": group, "y": y, "s": s, "n": n}
        for group, counts in groups.items()
        for (y, s), n in zip([(1, 0.9), (1, 0.1), (0, 0.9), (0, 0.1)], counts, strict=True)
    ]
    return results_of(rows, data={"segments": [segment], **FREQUENCY}, models=RULE, **config)


def by_root_finding(top, bottom, correlation=0.0, alpha=0.05):
    """The ratios R at which the interval of p − R × q ends at 0. Each share is given as hits and cases."""
    p, q = top[0] / top[1], bottom[0] / bottom[1]
    wilson = [proportion_confint(*share, alpha, "wilson") for share in (top, bottom)]

    def reach(a, b):
        return (a * a + b * b - 2 * correlation * a * b) ** 0.5

    low = brentq(lambda r: p - r * q - reach(p - wilson[0][0], r * (wilson[1][1] - q)), 0, p / q)
    return low, brentq(lambda r: p - r * q + reach(wilson[0][1] - p, r * (q - wilson[1][0])), p / q, 1e4)


def test_the_ratios_are_to_the_named_group_or_else_the_largest():
    groups = {"a": (80, 20, 30, 270), "b": (30, 20, 40, 60)}
    a, b = of_counts(groups).decision.slices
    assert (a.is_reference, a.flag_rate_ratio, a.flag_rate_ratio_interval, b.is_reference) == (True, 1, None, False)
    shares = [((70, 150), (110, 400)), ((20, 50), (20, 100)), ((40, 100), (30, 300))]
    named = of_counts(groups, {"column": "g", "reference": "b"})
    turned = named.decision.slices[0]
    assert (turned.largest, turned.is_reference) == (True, False)
    assert "The reference group is “b”." in one(named.assumptions, id="groups-g").statement
    for field, (top, bottom) in zip(FIELDS, shares, strict=True):
        assert getattr(b, field) == pytest.approx(top[0] / top[1] / (bottom[0] / bottom[1]))
        assert getattr(b, f"{field}_interval") == pytest.approx(by_root_finding(top, bottom))
        assert getattr(turned, f"{field}_interval") == pytest.approx(by_root_finding(bottom, top))


def test_pass_rates_have_a_ratio_and_a_limit_for_the_four_fifths_rule():
    groups = {"a": (80, 20, 120, 780), "b": (80, 20, 320, 480)}
    results = of_counts(groups, limits=[{"metric": "pass_ratio", "by": "g", "red": 1.25}])
    (limit,), b = results.limits, one(results.decision.slices, value="b")
    assert (limit.slice, limit.value, limit.status) == ("b", pytest.approx(500 / 900 / 0.8), "red")
    assert b.pass_rate_ratio_interval == pytest.approx(by_root_finding((500, 900), (800, 1000)))


def test_declined_cases_count_in_flag_rates_and_their_ratios():
    """Group c is declined whole, so it has no outcome at all."""
    counts = {"a": (20, 60, 30, 840, 50), "b": (10, 50, 20, 550, 370), "c": (0, 0, 0, 0, 200)}
    kinds = [(1, 0.9), (1, 0.1), (0, 0.9), (0, 0.1), (None, 0.9)]
    rows = [{"g": g, "y": y, "s": s, "n": n} for g in counts for (y, s), n in zip(kinds, counts[g], strict=True)]
    data = {"segments": [{"column": "g", "reference": "a"}], "unlabelled": "keep", **FREQUENCY}
    limits = [{"metric": metric, "by": "g", "red": red} for metric, red in (("flag_ratio", 1.25), ("flag_rate", 0.3))]
    results = results_of(rows, data=data, models=RULE, limits=limits)
    found = [(limit.slice, round(limit.value, 9), limit.status) for limit in results.limits]
    assert found == [("b", 4, "red"), ("c", 10, "red"), ("a", 0.1, "green"), ("b", 0.4, "red"), ("c", 1, "red")]
    b = one(results.decision.slices, value="b")
    assert b.flag_rate_ratio_interval == pytest.approx(by_root_finding((400, 1000), (100, 1000)))
    assert b.false_negative_rate_ratio == pytest.approx(50 / 60 / (60 / 80))


def test_a_small_group_with_no_outcome_is_not_named():
    rows = {
        "y": [0, 1] * 40 + [None] * 3,
        "s": [0.1, 0.9] * 40 + [0.9] * 3,
        "g": ["a"] * 50 + ["b"] * 30 + ["rare"] * 3,
    }
    limits = [{"metric": "flag_ratio", "by": "g", "red": 1.25}]
    results = results_of(rows, data={"segments": ["g"], "unlabelled": "keep"}, models=RULE, limits=limits)
    assert '"rare"' not in results.model_dump_json()


def test_a_blank_group_is_never_the_reference():
    groups = {"": (90, 90, 90, 900), "a": (20, 20, 20, 200), "b": (20, 20, 20, 100)}
    assert one(of_counts(groups).decision.slices, is_reference=True).value == "a"
    rows = synthetic() | {"h": np.where(np.arange(600) % 5, "", "x")}
    crossed = results_of(rows, data={"segments": [{"cross": ["g", "h"]}]}, models=RULE)
    assert one(crossed.decision.slices, is_reference=True).value.endswith(" × x")


@pytest.mark.parametrize(
    ("segment", "metric", "shown"),
    [("g", "sensitivity", False), ("g", "miss_ratio", True), ({"column": "g", "reference": "a"}, "sensitivity", True)],
)
def test_ratios_reach_the_page_only_when_they_are_asked_for(segment, metric, shown):
    groups, limit = {"a": (80, 20, 30, 270), "b": (30, 20, 40, 60)}, {"metric": metric, "by": "g", "red": 1}
    results = of_counts(groups, segment, limits=[limit])
    assert one([table for section in SECTIONS for table in section.tables(results)], key="ratios-by-1").on_page == shown


def test_clusters_in_both_groups_tie_their_rates_together():
    rng = np.random.default_rng(2)
    customer = rng.integers(0, 150, 900)
    flagged = rng.random(900) < rng.beta(1, 1, 150)[customer]
    rows = {"y": rng.integers(0, 2, 900), "s": flagged * 1.0, "g": rng.choice(list("aabc"), 900), "c": customer}
    data = {"segments": ["g"], "cluster": "c"}
    results = results_of(rows, data=data, models=RULE)
    shares, residuals, clusters = [], [], []
    for group in "ba":
        inside = rows["g"] == group
        share = flagged[inside].mean()
        residuals.append(np.bincount(customer[inside], flagged[inside] - share, 150))
        kish = inside.sum() ** 2 / (np.bincount(customer[inside]) ** 2).sum()
        size = share * (1 - share) / (residuals[-1] @ residuals[-1] / inside.sum() ** 2 * kish / (kish - 1))
        shares.append((share * size, size))
        clusters.append(kish)
    correlation = residuals[0] @ residuals[1] / np.prod(np.linalg.norm(residuals, axis=1))
    assert correlation > 0.25
    found = one(results.decision.slices, value="b").flag_rate_ratio_interval
    alpha = 2 * norm.sf(t.isf(0.025, min(clusters) - 1))  # at which the normal multiple is Student's
    assert found == pytest.approx(by_root_finding(*shares, correlation, alpha))
    assert_same_numbers(results_of(rows, data=data, models=RULE, block_rows=50).decision, results.decision)


@pytest.mark.slow
@pytest.mark.parametrize("design", ["rows", "sampling weights", "clusters within groups", "clusters across groups"])
def test_the_intervals_hold_the_true_ratio(design):
    """Each rule is one sample's flags. The second group is flagged 1.5 times as often, whatever the outcome."""
    rng, size, held = np.random.default_rng(7), 800, []
    index = np.arange(size)
    cluster = index // 8 if "clusters" in design else index
    second = (cluster if "within" in design else index) % 2
    rows = {"y": index // 2 % 2, "g": np.where(second, "b", "a"), "c": cluster, "w": 1 + 5 * (index % 5 == 0)}
    data = {"segments": [{"column": "g", "reference": "a"}]} | ({"cluster": "c"} if "clusters" in design else {})
    data |= {"weight": {"column": "w", "kind": "sampling"}} if "weights" in design else {}
    models = [{"name": f"m{n}", "flag": f"m{n}"} for n in range(20)]
    for _ in range(10):
        chance = rng.choice([0.05, 0.55], (20, size))[:, cluster] * np.where(second, 1.5, 1)
        flags = {f"m{n}": (rng.random(size) < chance[n]).astype(int) for n in range(20)}
        for group in results_of(rows | flags, data=data, models=models).decision.slices:
            for field, truth in zip(FIELDS, [1.5, 0.55 / 0.7, 1.5], strict=True):
                if interval := getattr(group, f"{field}_interval"):
                    held.append(interval[0] <= truth <= interval[1])
    assert len(held) == 600
    assert 0.92 <= np.mean(held) <= 0.98


def test_a_limit_is_breached_on_either_side_and_widened_for_the_groups_but_the_reference():
    groups = {"a": (800, 200, 300, 2700), "b": (80, 20, 200, 800), "c": (80, 20, 75, 925), "d": (80, 20, 100, 900)}
    limits = of_counts(groups, limits=[{"metric": "false_alarm_ratio", "by": "g", "red": 1.25}]).limits
    found = [(m.slice, m.value, m.status, m.could_be_noise) for m in limits]
    assert found == [("b", 2, "red", False), ("c", pytest.approx(0.75), "red", True), ("d", 1, "green", False)]
    assert limits[0].interval == pytest.approx(by_root_finding((200, 1000), (300, 3000), alpha=0.05 / 3))


@pytest.mark.parametrize(
    ("other", "status", "noise", "words"),
    [
        ((50, 50, 9, 90), "red", False, "is infinite, outside the red limit"),
        ((99, 1, 9, 90), "red", True, "likely but not certain"),
        ((9, 1, 9, 90), "red", False, "is infinite"),
        ((99, 0, 9, 90), "not_assessed", False, "zero here and in the reference group"),
    ],
)
def test_a_reference_group_with_no_misses_hides_no_breach(other, status, noise, words):
    limits = [{"metric": "miss_ratio", "by": "g", "red": 1.25}]
    (limit,) = of_counts({"a": (200, 0, 30, 270), "b": other}, limits=limits).limits
    assert (limit.value, limit.status, limit.could_be_noise) == (None, status, noise)
    assert words in limit.statement


def test_an_infinite_ratio_in_a_small_group_may_settle_nothing():
    limits = [{"metric": "miss_ratio", "by": "g", "red": 1.25}]
    (limit,) = of_counts({"a": (30, 0, 30, 270), "b": (24, 1, 9, 90)}, limits=limits).limits
    assert limit.status == "not_assessed"
    assert "settles nothing" in limit.statement


def test_the_pool_is_not_the_reference_and_a_pooled_reference_gives_no_ratios():
    groups = {"a": (3, 3, 3, 3), **dict.fromkeys("bcd", (2, 2, 2, 2))}
    assert one(of_counts(groups, privacy={}).decision.slices, is_reference=True).value == "a"
    limits = [{"metric": "flag_ratio", "by": "g", "red": 1.25}]
    two = {"a": (9, 9, 9, 9), "b": (1, 1, 1, 1)}
    (limit,) = of_counts(two, {"column": "g", "reference": "a"}, privacy={}, limits=limits).limits
    assert (limit.status, limit.undefined["value"]) == (
        "not_assessed",
        "The reference group is pooled with the small groups.",
    )


@pytest.mark.parametrize("by", [{}, {"by": "d"}])
def test_a_limit_on_a_ratio_needs_a_segment(by):
    data = {"segments": ["g"], "period": {"column": "d", "every": "month"}}
    with pytest.raises(InputError, match=r"compares the groups of a segment.*Set `by` to 'g'"):
        results_of(synthetic(), data=data, models=RULE, limits=[{"metric": "flag_ratio", "red": 1.25, **by}])


@pytest.mark.parametrize("every", ["week", "month", "quarter", "year"])
def test_titles_name_the_period_and_not_its_column(every):
    rows = pl.DataFrame(synthetic()).with_columns(opened=pl.col("d") + "-15")
    models = [RULE[0] | {"probability": True}]
    results = results_of(rows, data={"period": {"column": "opened", "every": every}}, models=models)
    titles = {table.title for section in SECTIONS for table in section.tables(results)}
    assert {f"{what} by {every}" for what in ("AUC", "Counts and rates", "Calibration")} <= titles
