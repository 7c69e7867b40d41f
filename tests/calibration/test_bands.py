"""When a band of predicted risk is marked, and how the report says so."""

from math import log

import numpy as np
import pytest
from scipy.stats import beta
from statsmodels.stats.proportion import proportion_confint

from tests.benchmarks.bands import DESIGNS, shares
from tests.render.reading import by_headings, titles
from tests.support import NO_PRIVACY, assert_same_numbers, classes, results_of, synthetic

MODELS = [{"name": "m", "score": "s", "probability": True}]


def bands(events_by_probability):
    """A thousand cases at each probability."""
    counts = events_by_probability.items()
    return classes(
        [p for p, events in counts for _ in range(events)], [p for p, events in counts for _ in range(1000 - events)]
    )


def too_low(probability, events, cases):
    """Jeffreys' p for the risk being underestimated."""
    return beta.cdf(probability, events + 0.5, cases - events + 0.5)


@pytest.mark.parametrize(
    ("events", "least_p", "most_p", "finding"),
    [(333, 0.01, 0.025, None), (336, 0.005, 0.01, None), (339, 0.0025, 0.005, "too low")],
)
def test_five_bands_share_five_percent_among_their_ten_tails(events, least_p, most_p, finding):
    assert least_p < too_low(0.3, events, 1000) < most_p
    results = results_of(bands({0.1: 100, 0.2: 200, 0.3: events, 0.4: 400, 0.5: 500}), models=MODELS)
    assert [band.finding for band in results.calibration.models[0].bins] == [None, None, finding, None, None]
    assert titles(results)["reliability-chart"] == (
        "Predicted risk is off by more than noise in at least one band for “m”"
        if finding
        else "No band's event rate differs from its predicted risk by more than noise"
    )


def test_a_band_on_its_own_needs_less_evidence():
    (band,) = results_of(bands({0.3: 333}), models=MODELS).calibration.models[0].bins
    assert band.finding == "too low"


@pytest.mark.parametrize(
    ("kind", "size", "finding"), [("frequency", 400, "too low"), ("sampling", 400**2 / 2720, None)]
)
def test_a_band_is_tested_at_its_effective_size(kind, size, finding):
    """Kish's size is 400² / (40 × 8² + 40 × 2²) for sampling weights."""
    weights = ([8] * 12 + [2] * 12) + ([8] * 28 + [2] * 28)
    rows = classes([0.22] * 24, [0.22] * 56) | {"w": weights}
    results = results_of(rows, data={"weight": {"column": "w", "kind": kind}}, models=MODELS)
    (band,) = results.calibration.models[0].bins
    assert (band.cases, band.events, band.expected) == pytest.approx((400, 120, 88))
    assert band.p_underestimated == pytest.approx(too_low(0.22, 0.3 * size, size))
    assert band.interval == pytest.approx(proportion_confint(0.3 * size, size, method="wilson"))
    assert band.finding == finding


def test_the_table_puts_each_tail_under_its_own_heading():
    (row,) = by_headings(results_of(bands({0.3: 333}), models=MODELS))["reliability"].to_dicts()
    p = too_low(0.3, 333, 1000)
    assert (row["Jeffreys p: Too low"], row["Jeffreys p: Too high"]) == pytest.approx((p, 1 - p))
    assert (row["Event rate: Predicted"], row["Event rate: Observed"]) == pytest.approx((0.3, 0.333))
    assert (row["Cases"], row["Events"], row["Expected"]) == pytest.approx((1000, 333, 300))


def test_case_control_weights_leave_the_events_their_evidence():
    """Sixty events where thirty were predicted. Kish's size, about 120, would hold less than one event."""
    rows = classes([0.0025] * 60, [0.0025] * 120) | {"w": [1.0] * 60 + [99.5] * 120}
    results = results_of(rows, data={"weight": {"column": "w", "kind": "sampling"}}, models=MODELS)
    (band,) = results.calibration.models[0].bins
    size = 12_000 / (0.9975 * 1 + 0.0025 * 99.5)
    assert band.p_underestimated == pytest.approx(too_low(0.0025, 0.005 * size, size))
    assert band.finding == "too low"
    linearised = (60 * 0.995**2 + 120 * 99.5**2 * 0.005**2) / 12_000**2
    size = 0.005 * 0.995 / linearised
    assert band.interval == pytest.approx(proportion_confint(0.005 * size, size, method="wilson"))


def test_a_case_control_band_with_no_event_can_be_too_high():
    rows = classes([0.05] * 500, [0.01] * 100 + [0.05] * 100) | {"w": [1] * 500 + [95] * 200}
    results = results_of(rows, data={"weight": {"column": "w", "kind": "sampling"}}, models=MODELS)
    assert [band.finding for band in results.calibration.models[0].bins] == ["too high", None]


@pytest.mark.parametrize("copies", [1, 4])
def test_copies_of_a_row_in_its_cluster_are_no_more_evidence(copies):
    rows = synthetic(900)
    copied = {name: np.repeat(rows[name], copies) for name in "ys"} | {"c": np.repeat(np.arange(900), copies)}
    once = results_of(rows, models=MODELS, privacy=NO_PRIVACY).calibration.models[0].bins
    clustered = (
        results_of(copied, data={"cluster": "c"}, models=MODELS, block_rows=300, privacy=NO_PRIVACY)
        .calibration.models[0]
        .bins
    )
    assert_same_numbers(clustered, once, skip=("cases", "events", "expected", "recalibrated_probability"))


def test_one_cluster_shows_nothing():
    rows = bands({0.1: 300}) | {"c": [7] * 1000}
    (band,) = results_of(rows, data={"cluster": "c"}, models=MODELS).calibration.models[0].bins
    assert band.finding is None


@pytest.mark.parametrize("design", list(DESIGNS)[1:])
@pytest.mark.slow
def test_a_calibrated_model_is_seldom_marked_and_a_bad_one_usually_is(design):
    assert shares(design, understated=1, repeats=20).max() <= 0.1
    assert shares(design, understated=2, repeats=4).min() >= 0.75


def test_the_table_puts_each_score_under_its_own_heading():
    """The model says odds of 1 : 4 and 4 : 1 where the truth is 2 : 3 and 3 : 2."""
    table = by_headings(results_of(bands({0.2: 400, 0.8: 600}), models=MODELS))["calibration"]
    expected = (1, 0.4 * 0.8**2 + 0.6 * 0.2**2, -0.4 * log(0.2) - 0.6 * log(0.8), 0, log(1.5) / log(4))
    found = table.select("Events: Ratio", "Brier score", "Log loss", "Intercept", "Slope").row(0)
    assert found == pytest.approx(expected, abs=1e-9)
