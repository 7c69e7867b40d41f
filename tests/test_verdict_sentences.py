"""The first page's sentences on the decision, against costs worked by hand."""

import pytest

from rankcut.sections.summary.phrases import STATED_RATES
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


def test_each_rule_and_each_doubt_is_given_its_own_scenarios():
    results = measured(B_BY_FAR, B_BARELY, A_BY_FAR)
    assert results.summary.decision == (
        "“b” is cheapest in the “s1” and “s2” scenarios. “a” is cheapest in the “s3” scenario. "
        "As one rule for all, “a” risks the least: at worst 156 cost units per 1,000 cases more. "
        "The choice is too close to call in the “s2” scenario. "
        "About 360,000 more events would probably settle it, if the lead is real."
    )
    assert results.summary.agreement == (
        "Ranking and decision disagree: “a” ranks best, but “b” is cheaper in “s1” and “s2”, "
        "because it raises fewer false alarms."
    )


def test_a_poorer_ranker_that_is_cheaper_by_catching_more_says_so():
    """`b` catches every event and flags 60% of the others, for an AUC of 0.7. It costs 0.42 a case, and `a` 1.34."""
    rows = {name: column * 50 for name, column in (ROWS | {"t": [1.0] * 32 + [0.0] * 8}).items()}
    costs = [SCHEME | {"false_negative": 40}]
    results = results_of(rows, models=two_models(threshold=0.5), scenarios=scenarios(0.3), cost_schemes=costs)
    assert results.summary.agreement.endswith("“a” ranks best, but “b” is cheaper, because it catches more events.")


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
    ("prevalence", "events", "sentence"),
    [
        (
            B_BY_FAR,
            1000,
            "Ranking and decision disagree: “a” ranks best, but “b” is cheaper, because it raises fewer false alarms.",
        ),
        (B_BARELY, 1000, "“a” ranks best, but “b” may be cheaper."),
        (B_BY_FAR, 20, "“b” is cheaper, though “a” ranks best by a lead that could be noise."),
        (A_BY_FAR, 1000, "Ranking and decision agree: “a” ranks best, and gives the cheapest rule."),
        (0.092, 1000, "“a” ranks best and seems cheapest, but the costs are too close to call."),
        (A_BY_FAR, 20, "“a” ranks best and gives the cheapest rule, but its lead in ranking could be noise."),
        (0.092, 20, "“a” ranks best and gives the cheapest rule, but both leads could be noise."),
    ],
)
def test_an_agreement_or_a_disagreement_is_no_firmer_than_its_two_leads(prevalence, events, sentence):
    summary = measured(prevalence, events=events).summary
    assert summary.agreement == sentence
    assert (summary.disagree, summary.agreement_is_clear) == (prevalence < 1 / 11, sentence.startswith("Ranking"))


def test_a_doubt_in_one_scenario_is_not_laid_on_the_other():
    assert measured(0.092, A_BY_FAR).summary.agreement.endswith("too close to call in “s1”.")


def test_several_clear_leads_are_called_clear_together():
    assert measured(B_BY_FAR, A_BY_FAR).summary.decision.endswith("Every lead is more than noise.")


def test_a_clear_lead_says_when_it_takes_stated_rates_as_exact():
    assert measured(A_BY_FAR).summary.decision.endswith("per 1,000 cases over “flag everybody” is more than noise.")
    with_stated = measured(A_BY_FAR, others=[STATED[1] | {"name": "vendor"}])
    assert with_stated.summary.decision.endswith(f"is more than noise. {STATED_RATES}")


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
    assert "There is a tie with “a” in the “s1” scenario." in measured(1 / 11, A_BY_FAR).summary.decision
    assert measured(1 / 11).summary.agreement == "“a” ranks best, and “b” is as cheap."


def test_winners_past_the_third_are_counted_together():
    middle = {"name": "C", "sensitivity": 0.95, "specificity": 0.6}
    results = results_of(
        models=[*STATED, middle], scenarios=scenarios(0.001, 0.05, 0.2, 0.4, 0.9), cost_schemes=[SCHEME]
    )
    assert "in the “s3” scenario. Other rules are cheapest in the remaining 2." in results.summary.decision


def test_a_rule_with_no_rival_within_capacity_is_not_said_to_lead():
    no_room = [scenarios(A_BY_FAR)[0] | {"capacity": 0}]
    results = results_of(ROWS, models=two_models(threshold=0.5), scenarios=no_room, cost_schemes=[SCHEME])
    assert "No rule that acts differently can be used." in results.summary.decision
