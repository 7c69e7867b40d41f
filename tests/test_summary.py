import pytest

from tests.support import SCHEME, classes, results_of, synthetic, two_models

WEAKER_IS_CHEAPER = classes([0.8, 0.7, 0.6, 0.5], [0.9, 0.3, 0.2, 0.1, 0.1]) | {
    "t": [0.9, 0.9, 0.9, 0.0, 0.4, 0.3, 0.2, 0.1, 0.1]
}
SCENARIO = {"name": "s", "prevalence": 0.1, "population": 1000}


def summary_of(rows, models, prevalence=0.1, schemes=(SCHEME,)):
    scenarios = [SCENARIO | {"prevalence": prevalence}]
    return results_of(rows, models=models, scenarios=scenarios, cost_schemes=list(schemes)).summary


def test_the_best_ranker_can_be_the_dearer_rule():
    summary = summary_of(WEAKER_IS_CHEAPER, two_models(threshold=0.5))
    assert (summary.best_ranked, summary.lead_is_clear, summary.disagree) == ("a", False, True)
    assert "Its lead of 0.050 over “b” could be noise." in summary.ranking
    assert summary.decision.startswith("“b” is cheapest. It is too close")
    assert "too close to call" in summary.decision and summary.agreement == "“a” ranks best, but “b” may be cheaper."


def test_a_clear_winner_on_both_sides():
    summary = summary_of(synthetic(8000), two_models(threshold=0.3), prevalence=0.2)
    assert (summary.lead_is_clear, summary.disagree) == (True, False)
    assert summary.ranking.endswith("Its lead of 0.082 over “b” is more than noise (p < 0.001).")
    assert summary.decision.endswith("Its lead of 137 cost units per 1,000 cases over “b” is more than noise.")
    assert summary.agreement_is_clear and summary.agreement.startswith("Ranking and decision agree:")
    assert {flip.assumption for flip in summary.flips} == {"scenario-s", "costs-c", "rates-carry-over"}


def test_a_baseline_that_wins_is_a_disagreement():
    summary = summary_of(synthetic(), two_models(threshold=0.3), prevalence=0.001)
    assert summary.disagree and "“flag nobody” is cheaper" in summary.agreement


def test_a_threshold_that_flags_nobody_does_not_take_the_baselines_credit():
    summary = summary_of(synthetic(), two_models(threshold=2), prevalence=0.001)
    assert summary.disagree and summary.agreement == "“a” ranks best, and “flag nobody” is as cheap."
    assert "The same cases are flagged by “a” and “b”." in summary.decision


@pytest.mark.parametrize(
    ("rows", "models", "schemes", "reason"),
    [
        (synthetic() | {"t": synthetic()["s"]}, two_models(threshold=0.3), [SCHEME], "no single model ranks best"),
        (synthetic(), two_models(threshold=0.3), [], "no cost scheme"),
        (synthetic(), two_models(), [SCHEME], "has no threshold"),
        (None, [{"name": "r", "sensitivity": 0.8, "specificity": 0.9}], [SCHEME], "no model has scores"),
    ],
)
def test_when_the_two_cannot_be_compared_the_summary_says_why(rows, models, schemes, reason):
    summary = summary_of(rows, models, schemes=schemes)
    assert summary.disagree is None and reason in summary.agreement


def test_an_untestable_lead_is_not_called_clear_and_chance_is_called_chance():
    rows = classes([0.2], [0.1, 0.3, 0.4]) | {"t": [0.0, 0.1, 0.3, 0.4]}
    summary = summary_of(rows, two_models())
    assert summary.lead_is_clear is None
    assert "cannot be tested" in summary.ranking and "no better than chance" in summary.ranking


def test_four_cases_give_no_clear_lead_whatever_the_p_value():
    results = results_of(classes([4, 3], [2, 1]) | {"t": [3, 1, 4, 2]}, models=two_models())
    assert results.ranking.pairs[0].p_value < 0.05 and results.summary.lead_is_clear is None
    assert "too small" in results.summary.ranking


def test_an_auc_near_one_is_not_printed_as_one():
    summary = summary_of(classes([*range(100, 199), 98.5], range(100)), [{"name": "m", "score": "s"}])
    assert "AUC of 0.9999 (95% interval 0.9" in summary.ranking
