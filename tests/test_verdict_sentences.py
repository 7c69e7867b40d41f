"""The first page's sentences on the decision, against costs worked by hand."""

import pytest

from tests.render.reading import by_headings
from tests.support import SCHEME, results_of, two_models

STATED = [{"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}]
# Per 20 cases of each class. `a` has the higher AUC, 0.85 against 0.75. At a threshold of 0.5, `a` catches 90% with
# 20% false alarms, and `b` catches 50% with none.
ROWS = {
    "y": [1] * 20 + [0] * 20,
    "s": [1.0] * 18 + [0.0] * 2 + [1.0] * 4 + [0.0] * 16,
    "t": [1.0] * 10 + [0.0] * 30,
}
# With a miss at 5, `a` costs 0.5 p + 0.2 (1 - p) a case and `b` costs 2.5 p. They break even at p = 1 / 11.
B_BY_FAR, B_BARELY, A_BY_FAR = 0.02, 0.09, 0.3


def scenarios(*prevalences):
    return [{"name": f"s{i}", "prevalence": p, "population": 1000} for i, p in enumerate(prevalences, 1)]


def measured(*prevalences, events=1000, others=()):
    rows = {name: column[:20] * (events // 20) + column[20:] * 50 for name, column in ROWS.items()}
    models = [*two_models(threshold=0.5), *others]
    return results_of(rows, models=models, scenarios=scenarios(*prevalences), cost_schemes=[SCHEME])


def test_each_count_of_combinations_counts_its_own():
    results = measured(B_BY_FAR, B_BARELY, A_BY_FAR)
    assert results.summary.decision == (
        "The preferred rule varies over the 3 combinations of scenario and costs: “b” in 2 and “a” in 1. "
        "As one rule for all, “a” risks the least: at worst 156 cost units per 1,000 cases more than the preferred "
        "rule. The choice is too close to call in 1 of the 3 combinations. "
        "About 360,000 more events would probably settle it, if the lead is real."
    )
    assert results.summary.agreement == (
        "Ranking and decision disagree: “a” ranks best, but “b” is preferred in 2 of the 3 combinations "
        "(the best ranker clearly loses in 1)."
    )


def test_the_tables_give_each_lead_its_verdict_and_each_rule_its_worst_regret():
    tables = by_headings(measured(B_BY_FAR, B_BARELY, A_BY_FAR))
    assert tables["preferred"].select("Preferred", "Runner-up", "Verdict").rows() == [
        ("b", "flag nobody", "clear"),
        ("b", "a", "too close to call"),
        ("a", "flag everybody", "clear"),
    ]
    assert tables["preferred"]["Cost"].to_list() == pytest.approx([50, 225, 290])
    assert tables["preferred"]["Lead"].to_list() == pytest.approx([100 - 50, 227 - 225, 700 - 290])
    regrets = dict(tables["regrets"].select("Rule", "Worst regret").rows())
    assert regrets == pytest.approx({"a": 206 - 50, "b": 750 - 290, "flag nobody": 1500 - 290, "flag everybody": 930})


@pytest.mark.parametrize(
    ("prevalence", "events", "ending"),
    [
        (B_BY_FAR, 1000, "."),
        (B_BARELY, 1000, ", though by a margin that could be noise."),
        (B_BY_FAR, 20, ", and the lead in ranking could be noise."),
    ],
)
def test_a_disagreement_says_which_side_could_be_noise(prevalence, events, ending):
    summary = measured(prevalence, events=events).summary
    verb = "disagree" if ending == "." else "seem to disagree"
    assert summary.agreement == f"Ranking and decision {verb}: “a” ranks best, but “b” is preferred{ending}"
    assert summary.agreement_is_clear == (ending == ".")


@pytest.mark.parametrize(
    ("prevalence", "events", "doubt"),
    [
        (A_BY_FAR, 1000, ""),
        (0.092, 1000, ", but the choice of rule is too close to call"),
        (A_BY_FAR, 20, ", but the lead in ranking could be noise"),
        (0.092, 20, ", but the lead in ranking could be noise and the choice of rule is too close to call"),
    ],
)
def test_an_agreement_is_no_firmer_than_its_two_leads(prevalence, events, doubt):
    summary = measured(prevalence, events=events).summary
    verb = "seem to agree" if doubt else "agree"
    assert (
        summary.agreement == f"Ranking and decision {verb}: “a” ranks best, and also gives the preferred rule{doubt}."
    )
    assert (summary.disagree, summary.agreement_is_clear) == (False, not doubt)


def test_of_several_clear_leads_the_smallest_is_given():
    assert measured(B_BY_FAR, A_BY_FAR).summary.decision.endswith("The smallest is 50 cost units per 1,000 cases.")


def test_a_clear_lead_says_when_it_takes_stated_rates_as_exact():
    assert measured(A_BY_FAR).summary.decision.endswith("per 1,000 cases over “flag everybody” is more than noise.")
    with_stated = measured(A_BY_FAR, others=[STATED[1] | {"name": "vendor"}])
    assert with_stated.summary.decision.endswith("is more than noise, taking stated rates as exact.")


def test_stated_rates_alone_never_give_a_clear_verdict():
    results = results_of(models=STATED, scenarios=scenarios(0.2), cost_schemes=[SCHEME])
    assert results.summary.decision.endswith("The rates are stated, not measured, so nothing shows how sure this is.")
    assert by_headings(results)["preferred"]["Verdict"].to_list() == ["untested"]


def test_one_close_call_names_its_rival():
    assert "It is too close to call against “a”." in measured(B_BARELY).summary.decision


def test_every_rival_within_noise_is_named_and_not_only_the_runner_up():
    """The vendor's stated rates cost 225.5, against 225 for `b` and 227 for `a`. Both are within noise of `b`."""
    vendor = {"name": "vendor", "sensitivity": 0.6, "specificity": 0.95}
    (cell,) = measured(B_BARELY, others=[vendor]).decision.cells
    assert (cell.preferred, cell.runner_up, cell.close_rivals) == ("b", "vendor", ["vendor", "a"])


def test_a_tie_is_counted_and_is_no_real_disagreement():
    assert "It is a tie in 1 of the 2 combinations." in measured(1 / 11, A_BY_FAR).summary.decision
    assert measured(1 / 11).summary.agreement.endswith("but “b” is preferred, though only on a tie.")


def test_winners_past_the_third_are_counted_together():
    middle = {"name": "C", "sensitivity": 0.95, "specificity": 0.6}
    results = results_of(
        models=[*STATED, middle], scenarios=scenarios(0.001, 0.05, 0.2, 0.4, 0.9), cost_schemes=[SCHEME]
    )
    assert "“flag nobody” in 1, “B” in 1, “A” in 1 and other rules in 2." in results.summary.decision


def test_a_rule_with_no_rival_within_capacity_is_not_said_to_lead():
    no_room = [scenarios(A_BY_FAR)[0] | {"capacity": 1}]
    results = results_of(ROWS, models=two_models(threshold=0.5), scenarios=no_room, cost_schemes=[SCHEME])
    assert results.summary.decision.endswith("No rule that flags other cases can be used within capacity.")
