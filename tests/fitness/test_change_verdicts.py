"""The tests of a change between two samples, against statsmodels and by simulation."""

import numpy as np
import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from rankcut.records.fitness import ALPHA_PER_RATE_TEST, FALSE_CONCERN_RATE
from rankcut.sections.ranking.analysis.falls import ALPHA_PER_EARLIER_REPORT, ALPHA_WITHIN_REPORT
from rankcut.stats.changes import CLEAR, SampledAuc, SampledRate, auc_fall, flag_rate_change, rate_rise


def test_the_lines_share_five_percent():
    assert sum(FALSE_CONCERN_RATE.values()) == pytest.approx(0.05)
    assert pytest.approx(FALSE_CONCERN_RATE["ranking"]) == ALPHA_WITHIN_REPORT + 2 * ALPHA_PER_EARLIER_REPORT
    assert pytest.approx(FALSE_CONCERN_RATE["rates"]) == 6 * ALPHA_PER_RATE_TEST


@pytest.mark.parametrize("count", [0, 3, 100, 197, 200])
def test_a_sample_size_is_read_back_from_its_interval(count):
    assert SampledRate.of(count / 200, proportion_confint(count, 200, method="wilson")).size == pytest.approx(200)


def test_pooled_periods_are_one_sample_and_unequal_weights_are_worth_less():
    rates = [SampledRate(0.1, 100), SampledRate(0.3, 300)]
    assert SampledRate.running_pools(rates, [100, 300])[-1] == pytest.approx((0.25, 400))
    assert SampledRate.running_pools(rates, [1, 1])[-1] == pytest.approx((0.2, 300))


def test_a_rise_is_clear_just_when_newcombes_interval_says_so():
    for count in range(40, 90):
        low, _ = confint_proportions_2indep(count, 400, 50, 500, method="newcomb", alpha=0.02)
        assert (rate_rise(SampledRate(0.1, 500), SampledRate(count / 400, 400), 0.01) in CLEAR) == (low > 0)


@pytest.mark.parametrize(
    ("before", "now", "size", "verdict"),
    [
        (0.40, 0.45, 1e6, "material"),
        (0.40, 0.449, 1e6, "slight"),
        (0.02, 0.03, 1e6, "material"),
        (0.02, 0.029, 1e6, "slight"),
        (0.40, 0.40, 1000, "ruled_out"),
        (0.40, 0.40, 600, "inconclusive"),  # 1.96 * √(2 * 0.24 / 600) is 5.5 points
        (0.01, 0.01, 1000, "inconclusive"),  # a point at most, but that would double it
        (0.40, 0.20, 1000, "ruled_out"),
    ],
)
def test_a_rise_is_material_by_its_points_or_its_ratio(before, now, size, verdict):
    assert rate_rise(SampledRate(before, size), SampledRate(now, size), 0.01, 0.05) == verdict


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [(0.06, 0.02, "material"), (0.3, 0.4, "slight"), (0.7, 0.95, "material"), (0.3, 0.3, "ruled_out")],
)
def test_a_flag_rate_may_move_either_way_and_so_may_the_share_that_passes(before, now, verdict):
    assert flag_rate_change(SampledRate(before, 1e4), SampledRate(now, 1e4), 0.01) == verdict


def test_a_steady_flag_rate_changes_as_rarely_as_the_level_says():
    shares = np.random.default_rng(1).binomial(2000, 0.2, (3000, 2)) / 2000
    verdicts = [flag_rate_change(SampledRate(a, 2000), SampledRate(b, 2000), 0.05) for a, b in shares]
    assert 0.035 < np.mean([verdict in CLEAR for verdict in verdicts]) < 0.065


def test_a_fall_in_auc_counts_the_errors_that_face_each_other():
    """The facing errors join to 0.005, and the outer ones to 0.05."""
    edge = 0.005 * norm.isf(0.01)
    before = SampledAuc(0.8, 0.003, 0.03)
    verdicts = [
        auc_fall(before, SampledAuc(0.8 - fall, 0.04, 0.004), 0.01) for fall in (edge * 0.99, edge * 1.01, 0.02)
    ]
    assert verdicts == ["inconclusive", "slight", "material"]


def test_a_fall_in_auc_is_ruled_out_by_the_far_end_of_its_interval():
    before = SampledAuc(0.8, 0.03, 0.003)
    verdicts = [auc_fall(before, SampledAuc(0.8 - fall, 0.004, 0.04), 0.01) for fall in (0.0101, 0.0103)]
    assert verdicts == ["ruled_out", "inconclusive"]  # 0.02 - 1.96 * 0.005 is 0.0102


def test_the_most_extreme_samples_get_a_verdict():
    perfect, reversed_order = SampledAuc.of(1.0, (0.9, 1.0)), SampledAuc.of(0.0, (0.0, 0.1))
    assert [auc_fall(*pair, 0.01) for pair in [(perfect, reversed_order), (reversed_order, perfect)]] == [
        "material",
        "ruled_out",
    ]
    assert rate_rise(SampledRate(0.1, 1000), SampledRate.of(0.9, (0.0, 1.0)), 0.01) == "inconclusive"
