"""When a band of predicted risk is marked, and how the report says so."""

import pytest
from scipy.stats import beta
from statsmodels.stats.proportion import proportion_confint

from rankcut import Report
from tests.render.reading import titles
from tests.support import classes, results_of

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
    (row,) = Report(results_of(bands({0.3: 333}), models=MODELS)).tables["reliability"].to_dicts()
    p = too_low(0.3, 333, 1000)
    assert (row["Jeffreys p: Too low"], row["Jeffreys p: Too high"]) == pytest.approx((p, 1 - p))
    assert (row["Event rate: Predicted"], row["Event rate: Observed"]) == pytest.approx((0.3, 0.333))
    assert (row["Cases"], row["Events"], row["Expected"]) == pytest.approx((1000, 333, 300))
