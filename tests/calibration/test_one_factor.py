"""The one-factor test for good and bad years, and the correlation from which a finding would be chance."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import binom, norm

from rankcut.errors import InputError
from rankcut.sections.calibration.analysis.one_factor import Binomial
from rankcut.sections.calibration.exhibits.remedies import advice
from tests.render.reading import page, words
from tests.support import one, results_of


def year(cases, *events, risk=0.01, data=None, **model):
    """A grade for each count of events."""
    rows = [
        {"y": y, "s": risk, "g": f"G{number}", "w": n}
        for number, count in enumerate(events)
        for y, n in ((1, count), (0, cases - count))
    ]
    data = {"weight": {"column": "w", "kind": "frequency"}, **(data or {})}
    return results_of(rows, data=data, models=[{"name": "m", "score": "s", "probability": True, "grade": "g", **model}])


def line(results):
    return one(results.summary.fitness, topic="calibration")


def at_least(events, cases, risk, correlation):
    def given(z):
        return binom.sf(events - 1, cases, norm.cdf((norm.ppf(risk) - correlation**0.5 * z) / (1 - correlation) ** 0.5))

    step = (norm.ppf(risk) - (1 - correlation) ** 0.5 * norm.ppf(events / (cases + 1))) / correlation**0.5
    points = np.clip(step + np.array([-0.1, -0.01, 0, 0.01, 0.1]), -9, 9)
    return quad(lambda z: given(z) * norm.pdf(z), -10, 10, points=points, epsabs=0, epsrel=1e-10, limit=500)[0]


@pytest.mark.parametrize(
    ("events", "cases", "risk", "correlation"),
    [
        (34, 1000, 0.01, 0.05),
        (1, 20, 0.001, 0.24),
        (30_000, 10**6, 0.01, 0.12),
        (15, 1000, 0.01, 1e-4),
        (9, 9, 0.3, 0.9),
    ],
)
def test_both_tails_agree_with_adaptive_quadrature(events, cases, risk, correlation):
    expected = at_least(events, cases, risk, correlation)
    assert Binomial(cases, events / cases, risk).at_least(correlation) == pytest.approx(expected, rel=1e-8)
    assert Binomial(cases, (events - 1) / cases, risk).at_most(correlation) == pytest.approx(1 - expected, rel=1e-8)


def test_with_no_correlation_it_is_the_exact_binomial():
    first, none = year(1000, 18, 0, asset_correlation=0).calibration.grades
    assert (first.p_with_correlation, none.p_with_correlation) == (pytest.approx(binom.sf(17, 1000, 0.01)), 1)


@pytest.mark.slow
def test_a_bad_year_is_no_concern_with_a_correlation_and_the_page_gives_the_price():
    segmented = {"segments": ["g"]}
    assert line(year(5000, 100, 110, data=segmented)).status == "concern"
    results = year(5000, 100, 110, data=segmented, asset_correlation="5%")
    (model,) = results.calibration.models
    assert (line(results).status, results.calibration.findings) == ("cannot_tell", [])
    assert model.grade_total.p_with_correlation == pytest.approx(at_least(210, 10_000, 0.01, 0.05))
    assert f"needs {model.one_factor.concern_from:.2f} times" in next(advice(results.calibration)).bad_years
    for correlation, ratio in (
        (0.05, model.one_factor.concern_from),
        (0, model.one_factor.concern_from_if_independent),
    ):
        needed = int(np.ceil(100 * ratio))
        levels = [
            year(10_000, n, asset_correlation=correlation).calibration.models[0].level_status
            for n in (needed - 1, needed)
        ]
        assert levels == ["watch", "concern"]


@pytest.mark.parametrize(("events", "times"), [(200, "bad"), (40, "good")])
def test_stating_the_tipping_correlation_removes_the_finding_and_a_little_less_does_not(events, times):
    results = year(10_000, events)
    tipping = one(results.calibration.findings, by=None).chance_from_correlation
    assert f"or times were unusually {times}." in line(results).text
    assert f"is {100 * tipping:g}% or more" in words(page(results))
    assert year(10_000, events, asset_correlation=tipping).calibration.findings == []
    assert year(10_000, events, asset_correlation=0.9 * tipping).calibration.findings != []


def test_a_bad_year_is_no_excuse_at_a_correlation_that_no_loan_book_has():
    results = year(10_000, 900)
    assert one(results.calibration.findings, by=None).chance_from_correlation > 0.24
    assert "times were unusually" not in line(results).text


def test_no_correlation_explains_a_gross_gap():
    assert one(year(10_000, 9000).calibration.findings, by=None).chance_from_correlation is None


def test_clusters_that_share_an_outcome_count_once():
    rows = {"y": np.repeat(np.arange(500) < 12, 8) * 1, "s": [0.01] * 4000, "c": np.arange(4000) // 8}
    models = [{"name": "m", "score": "s", "probability": True, "asset_correlation": 0.02}]
    test = results_of(rows, data={"cluster": "c"}, models=models).calibration.models[0].one_factor
    assert test.p_with_correlation == pytest.approx(at_least(12, 500, 0.01, 0.02), rel=0.02)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"asset_correlation": 5}, "asset_correlation is 5, but must lie between 0 and 1"),
        ({"asset_correlation": -0.1}, "must lie between 0 and 1"),
        ({"asset_correlation": 1}, "be below 1"),
        ({"asset_correlation": 0.1, "probability": False, "grade": None}, "needs `probability: true`"),
    ],
)
def test_a_correlation_that_cannot_apply_is_refused(model, words):
    with pytest.raises(InputError, match=words):
        year(100, 5, **model)
