"""Short runs of the simulations of the limits' intervals and verdicts."""

import pytest

from tests.benchmarks.limit_coverage import drift_and_choice_coverage, metric_coverage
from tests.benchmarks.limit_verdicts import gate_passes, monthly_reds

CLUSTERS = "clusters of 4"


@pytest.mark.slow
@pytest.mark.parametrize("design", ["sampling weights", CLUSTERS])
def test_each_metrics_interval_holds_the_truth(design):
    for metric, share in metric_coverage(design, events=60, repeats=50).items():
        assert share >= 0.86, metric


@pytest.mark.slow
def test_psi_and_the_rates_of_a_chosen_threshold_hold_the_truth():
    for metric, share in drift_and_choice_coverage(CLUSTERS, events=100, repeats=25).items():
        assert share >= 0.84, metric


@pytest.mark.slow
def test_a_stable_model_seldom_gets_a_firm_red_and_a_broken_one_does():
    any_red, firm_red = monthly_reds("independent rows", events=45, repeats=20)
    assert any_red == 1 and firm_red <= 0.15
    assert monthly_reds("independent rows", events=45, repeats=5, fall=1.5)[1] == 1


@pytest.mark.slow
def test_a_challenger_at_the_limit_seldom_passes_the_gate():
    for metric, share in gate_passes(CLUSTERS, events=100, repeats=40).items():
        assert share <= 0.1, metric
