from pathlib import Path

import pytest

from tests.config.test_loading import job_of, refusal
from tests.support import from_mapping

MODELS = """actions: [approve, review, decline]
models: [{name: m, score: p, probability: true}, {name: low, score: {sql: 1 - p}, direction: lower}]
cost_schemes: [{name: c, false_positive: 1, false_negative: 5}]
"""
TUNED = "thresholds: {min_cost: {scenario: observed, cost_scheme: c}}"


def test_each_kind_of_policy_is_read():
    config = job_of(
        MODELS.replace("review, ", "")
        + f"""policies:
  - {{name: a, steps: [{{action: decline, when: p > 0.9}}]}}
  - {{name: b, column: done}}
  - {{name: c, model: m, thresholds: {{decline: 60%}}, by: g, group_thresholds: {{web: {{decline: 0.3}}}}}}
  - {{name: d, model: m, {TUNED}, by: age}}
  - {{name: e, model: m, expected_cost: {{cost_scheme: c}}}}
data: {{path: s.csv, label: y, event: 1, segments: [{{column: age, edges: [40]}}]}}"""
    ).config
    assert [policy.kind for policy in config.policies] == [
        "steps",
        "recorded",
        "thresholds",
        "min_cost",
        "expected_cost",
    ]
    stated, tuned = config.policies[2:4]
    assert (stated.thresholds, stated.group_thresholds) == ({"decline": 0.6}, {"web": {"decline": 0.3}})
    assert (stated.min_cost, tuned.thresholds, tuned.min_cost.cost_scheme) == (None, None, "c")
    assert [(part.column, part.edges) for part in config.grouping(tuned)] == [("age", (40,))]
    assert [(model.score, model.score_sql) for model in config.models] == [("p", None), ("1 - p", "1 - p")]


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("steps: [{action: reveiw, when: p > 1}]", ".steps[0].action is 'reveiw', which is not an action. Did you"),
        ("model: m, thresholds: {reveiw: 0.1}", ".thresholds.reveiw is not an action. Did you mean 'review'?"),
        ("model: m, thresholds: {approve: 0.1}", ".thresholds.approve is the mildest action"),
        ("model: m, thresholds: {review: 0.6, decline: 0.1}", ".thresholds.decline is 0.1, but must be above 0.6"),
        ("model: low, thresholds: {review: 0.1, decline: 0.6}", ".thresholds.decline is 0.6, but must be below 0.1"),
        ("model: m, thresholds: {review: 60}", ".thresholds.review is 60, but a probability lies between 0 and 1."),
        ("model: m, thresholds: {review: high}", ".thresholds.review is 'high', but must be a number."),
        ("model: m, thresholds: 0.5", ".thresholds is '0.5', but must give each action's threshold"),
        ("model: m, thresholds: {}", ".thresholds is empty."),
        ("thresholds: {review: 0.1}", ".model is required."),
        ("model: n, column: done", ".model is 'n', which is not a model."),
        ("model: m", " needs exactly one of steps, column, thresholds and expected_cost."),
        ("model: low, expected_cost: {cost_scheme: c}", ".expected_cost needs probabilities"),
        ("model: m, expected_cost: {cost_scheme: d}", ".expected_cost.cost_scheme is 'd', which is not a cost scheme."),
        ("model: m, " + TUNED.replace("observed", "calm"), ".thresholds.min_cost.scenario is 'calm', which is not"),
        ("model: m, thresholds: {review: 0.1}, by: g", ".by has no effect"),
        ("model: m, thresholds: {}, group_thresholds: {a: {review: 0.1}}", ".group_thresholds needs `by`"),
        (f"model: m, {TUNED}, by: y", ".by names data.label"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_line(policy, message):
    assert f"c.yaml:5: policies[0]{message}" in refusal(f"{MODELS}policies:\n  - {{name: x, {policy}}}")


@pytest.mark.parametrize("model", ["score: p, threshold: 0.5", "flag: f", "sensitivity: 0.8, specificity: 0.9"])
def test_a_rule_with_two_actions_is_refused_beside_three(model):
    message = refusal(f"actions: [a, b, c]\nmodels: [{{name: m, {model}}}]")
    assert message.startswith("c.yaml:2: models[0].")
    assert "Under `policies`" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actions: [a]", "actions lists 1, but must list 2 to 6"),
        ("actions: [a, A]", "actions[1] repeats 'A'"),
        ("policies: [{name: m, model: m, column: c}]", "policies[0].name is 'm', which names another rule"),
        ("models: [{name: m, score: {}}]", "models[0].score must be a column's name, or an expression"),
        ("data: {path: s, label: y, event: 1, unknown_event_rate: {between: [0, 1]}}", "rate has no effect"),
        ("data: {path: s, label: y, event: 1, unlabelled: keep, unknown_event_rate: 5%}", "rate must be a range"),
    ],
)
def test_other_refusals(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "cost_schemes: [{name: c, false_positive: 1, false_negative: %s}]",
        "cost_schemes: [{name: c, false_positive: 1, false_negative: {between: [2, %s]}}]",
        "scenarios: [{name: s, prevalence: 0.1, population: %s}]",
        "scenarios: [{name: s, prevalence: 0.1, capacity: %s}]",
    ],
)
def test_a_point_that_could_mark_thousands_is_refused_with_both_spellings(text):
    assert "is 3.000, where the point could mark thousands or decimals." in refusal(text % "3.000")
    assert "Write 3000 for thousands, or 3 for decimals." in refusal(text % "3.000")
    assert "Write 12125 for thousands, or 12.1250 for decimals." in refusal(text % "12.125")
    for clear in ("12.1250", "3.5", "3000.125"):
        job_of(text % clear)


def test_neither_a_fraction_nor_a_number_from_python_could_be_thousands():
    scenario = {"name": "s", "prevalence": 0.1, "population": 12.125}
    values = {"report": {"title": "T"}, "models": {"name": "m", "sensitivity": 1, "specificity": 1}}
    values |= {"scenarios": scenario, "cost_schemes": {"name": "c", "false_positive": "0.125", "false_negative": 1}}
    assert from_mapping(values, Path()).config.scenarios[0].population == 12.125
