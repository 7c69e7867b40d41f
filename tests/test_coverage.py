"""Short runs of the simulations in tests/benchmarks/coverage.py."""

import pytest

from tests.benchmarks.coverage import DESIGNS, coverage, false_wins


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_the_truth_about_as_often_as_they_claim(design):
    for statistic, share in coverage(design, events=300, repeats=150).items():
        assert 0.89 <= share < 1, statistic


@pytest.mark.slow
@pytest.mark.parametrize("distinct_scores", [10, 10**12])
def test_a_threshold_tuned_on_noise_is_seldom_a_clear_winner(distinct_scores):
    assert false_wins(events=200, values=distinct_scores, repeats=150) <= 0.05
