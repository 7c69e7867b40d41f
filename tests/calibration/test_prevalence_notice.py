"""The warning that the sample's prevalence is far from every scenario's. The sample's odds are 1 to 3."""

import pytest

from tests.support import classes, results_of


def messages(prevalences, probability=True, limits=()):
    models = [{"name": "m", "score": "s", "threshold": 0.5, "probability": probability}]
    scenarios = [{"name": f"s{number}", "prevalence": share} for number, share in enumerate(prevalences)]
    results = results_of(classes([0.9], [0.6, 0.2, 0.1]), models=models, scenarios=scenarios, limits=list(limits))
    return [notice.message for notice in results.notices if notice.code == "sample_prevalence_differs"]


@pytest.mark.parametrize(
    ("prevalences", "warned"),
    [([0.099], True), ([0.1], False), ([0.5], False), ([0.501], True), ([0.01, "observed"], False), ([], False)],
)
def test_the_odds_must_differ_threefold_from_every_scenario(prevalences, warned):
    assert bool(messages(prevalences)) == warned


def test_it_names_what_holds_at_the_samples_prevalence_only():
    assert not messages([0.01], probability=False, limits=[{"metric": "sensitivity", "amber": 0.5}])
    (message,) = messages([0.02, 0.01], limits=[{"metric": "precision", "amber": 0.5}])
    assert message.startswith(
        "Events are 25.0% of the sample, but 1.0% to 2.0% in the scenarios. "
        "The figures for calibration and for the limits on precision hold"
    )
