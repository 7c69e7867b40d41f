from datetime import date
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rankcut.cli.reference import json_schema
from rankcut.config import bounds
from rankcut.errors import InputError
from rankcut.workflow.jobs import from_text, load
from tests.support import ROOT

SECTIONS = {
    "report": "report: {title: T}\n",
    "data": "data: {path: s.csv, label: y, event: 1}\n",
    "models": "models: [{name: m, score: s, threshold: 0.5}]\n",
}
EXAMPLES = sorted((ROOT / "configs").glob("*.yaml"))


def job_of(text, as_of=None, without=()):
    """The text, then the usual sections that it lacks."""
    rest = [section for key, section in SECTIONS.items() if f"\n{key}:" not in f"\n{text}" and key not in without]
    return from_text(text + "\n" + "".join(rest), "c.yaml", Path(), as_of)


def refusal(text, **options):
    with pytest.raises(InputError) as error:
        job_of(text, **options)
    return str(error.value)


def test_values_are_read_by_the_type_of_their_field():
    config = job_of(
        "data: {path: s.csv, label: 010, event: yes}\n"
        "models: [{name: NO, score: 1e3, threshold: 57%, direction: Lower, inclusive: no}]\n"
        "scenarios: [{name: 2026-01-01, prevalence: 1e-3, population: 10_000}]"
    ).config
    model, scenario = config.models[0], config.scenarios[0]
    assert (config.data.label, config.data.event, model.name, model.score) == ("010", "yes", "NO", "1e3")
    assert (model.threshold[0].fixed, model.direction, model.inclusive) == (0.57, "lower", False)
    assert (scenario.name, scenario.prevalence, scenario.population) == ("2026-01-01", 0.001, 10_000)


def test_all_errors_come_together_each_with_its_line():
    text = "report:\n  title: T\n  title: U\nscenarios:\n  - name: s\n    prevalence: 2\n    capasity: 1\n"
    text += "limits: [{metric: auc, model: n, red: 0.7}]"
    assert refusal(text).splitlines() == [
        "c.yaml:3: report.title is repeated: it is also set on line 2. Keep one.",
        "c.yaml:6: scenarios[0].prevalence is 2, but must lie between 0 and 1, and be neither. "
        "For 2%, write 0.02 or 2%.",
        "c.yaml:7: scenarios[0].capasity is not a known key. Did you mean 'capacity'?",
        "c.yaml:8: limits[0].model is 'n', which is not a model. Choose from 'm'.",
    ]


SMTP = "email: {from: a@example.org, to: b@example.org, smtp: {host: localhost, %s}}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("data: {path: s.csv, label: y}", "data.event is required"),
        ("data: {path: s.csv, label: y, event: }", "data.event is required"),
        ("data: {label: y, event: 1}", "exactly one of path"),
        ("data: {query: select 1, label: y, event: 1}", "needs data.connection_env"),
        ("data: {path: s.csv, label: y, event: 1, encoding: base64}", "must be a text encoding"),
        ("data: {path: s.csv, label: y, event: 1, segments: [g, G]}", "repeats 'G'"),
        ("data: {path: s.csv, label: y, event: 1, choose_on: t.csv}", "no effect"),
        ("models: [{name: m, score: s}, {name: M, score: t}]", "repeats 'M'"),
        ("models: [{name: flag nobody, score: s}]", "name of another rule"),
        ("models: [{name: m, score: s, threshold: [0.5, 50%]}]", "repeats '0.5'"),
        ("models: [{name: m, score: s, threshold: nan}]", "must be a number"),
        ("models: [{name: m, score: s, threshold: 1e999}]", "finite"),
        ("models: [{name: m, score: s, threshold: '0,5'}]", "decimal point"),
        ("models: [{name: m, score: s, threshold: yuden}]", "Did you mean 'youden'"),
        ("models: [{name: m, score: s, threshold: max_flagged}]", "needs a setting"),
        ("models: [{name: m, score: s, threshold: 50, probability: true}]", "between 0 and 1"),
        ("models: [{name: m, score: s, threshold: youden, inclusive: false}]", "no effect"),
        ("models: [{name: m, score: s, threshold: {min_cost: {scenario: x, cost_scheme: c}}}]", "not a scenario"),
        ("models: [{name: m, score: s, direction: lower, probability: true}]", "cannot be lower"),
        ("models: [{name: m, score: s, path: m.csv}]", "needs data.id"),
        ("models: [{name: m, sensitivity: 0.8}]", "needs both"),
        ("models: [{name: m, flag: f, threshold: 0.5}]", "no effect"),
        ("models: []", "at least one"),
        ("scenarios: [{name: s, prevalence: 0.1, capacity: -1}]", "must not be negative"),
        ("scenarios: [{name: s, prevalence: 0}]", "between 0 and 1"),
        ("cost_schemes: [{name: c, false_positive: 1, false_negative: 2, true_positive: 3}]", "right answer"),
        ("cost_schemes: [{name: c, false_positive: -1, false_negative: 2}]", "right answer"),
        ("cost_schemes: [{name: c, false_positive: 1, false_negative: {times: 2}}]", "name a column"),
        ("cost_schemes: [{name: c, false_positive: 0, false_negative: 0}]", "cannot tell rules apart"),
        ("limits: [{metric: auc, amber: 0.7, red: 0.8}]", "must lie below amber"),
        ("limits: [{metric: auc, red: 70}]", "between 0 and 1"),
        ("limits: [{metric: auc}]", "needs amber, red or both"),
        ("limits: [{metric: psi, red: 0.2}]", "needs data.period"),
        ("limits: [{metric: brier, red: 0.2}]", "probability: true"),
        ("limits: [{metric: auc, by: g, red: 0.7}]", "broken down by"),
        ("scenarios: [{name: s, prevalence: 0.1, capacity: 50%}]", "not a share"),
        ("scenarios: [{name: s, prevalence: 0.1, population: 1000, capacity: 0.5}]", "not a share"),
        ("limits: [{metric: slope, red: 0.9}]", "To allow 0.9 to 1.1, write 0.1"),
        ("data: {path: s.csv, label: y, event: 1, id: k, segments: [k]}", "single rows"),
        ("analysis: {folds: 3}", "no effect"),
        (SMTP % "security: none, username: u, password_env: P", "in the clear"),
        ("assumptions:\n  - Note: claims are closed", "Put it in quotes"),
        ("report:\n\ttitle: T", "not tabs"),
        ("report:\n  title:\xa0T\n  owner: O", "no-break spaces"),
        ("report:\n  title: {as_of} review", "date placeholder"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(text, words):
    message = refusal(text)
    assert words in message and message.startswith(("c.yaml:1:", "c.yaml:2:", "c.yaml:3:"))


def test_stated_rates_need_a_prevalence_and_a_population():
    text = "models: [{name: m, sensitivity: 0.8, specificity: 0.9}]\nscenarios: [{name: s, prevalence: observed}]"
    message = refusal(text, without=["data"])
    assert "no data to observe" in message and "population is required" in message


def test_a_secret_in_place_of_its_variable_is_not_repeated():
    assert "hunter" not in refusal(SMTP % "username: u, password_env: 'hunter-2'")


def test_anchors_and_merges_work():
    config = job_of("models:\n  - &first {name: a, score: s, threshold: 0.2}\n  - {<<: *first, name: b}").config
    assert [(model.name, model.threshold[0].fixed) for model in config.models] == [("a", 0.2), ("b", 0.2)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 10)),
        "a: &a [*a]",
        "a: " + "[" * 3000 + "]" * 3000,
        "models: [" + "".join(f"{{name: m{i}, score: s}}," for i in range(bounds.MODELS + 1)) + "]",
        "scenarios: [" + "".join(f"{{name: s{i}, prevalence: 1%}}," for i in range(bounds.CELLS + 1)) + "]",
    ],
    ids=["aliases", "cycle", "depth", "models", "cells"],
)
def test_a_config_past_a_limit_is_refused(text):
    assert "limit is" in refusal(text)


def test_files_as_editors_save_them(tmp_path):
    path, text = tmp_path / "c.yaml", "".join(SECTIONS.values()).replace("T}", "Zürich}")
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(path).config.report.title == "Zürich"
    for content, words in [
        (text.encode("cp1252"), "UTF-8"),
        (b"#" * (bounds.CONFIG_BYTES + 1), "limit"),
        (b"", "empty"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=words):
            load(path)


@pytest.mark.parametrize(
    ("as_of", "title"),
    [(date(2027, 1, 31), "R 2027-01-31 12 2026-Q4"), (date(2026, 6, 1), "R 2026-06-01 05 2026-Q1")],
)
def test_dates_are_filled_in(as_of, title):
    text = "report: {title: 'R {as_of} {previous_month:%m} {previous_quarter}'}\n"
    job = job_of(text + "data: {path: ['{as_of:%Y}.csv'], label: '{as_of}', event: 1}", as_of)
    assert (job.config.report.title, job.series.strip()) == (title, "R")
    assert (job.config.data.path, job.config.data.label) == ((f"{as_of.year}.csv",), "{as_of}")


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(EXAMPLES), st.data())
def test_any_damage_ends_in_a_config_or_a_clear_error(example, data):
    text = example.read_text()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        pieces = st.sampled_from([*"\n\t:-[]{},#&*!|>'\"%~", "null", "<<: ", "1e999", "!!python/name:os ", '"\\ud800"'])
        text = text[:start] + data.draw(pieces | st.text(max_size=3)) + text[start + data.draw(st.integers(0, 25)) :]
    try:
        assert from_text(text, "c.yaml", Path()).config.models
    except InputError as error:
        assert str(error).startswith("c.yaml")


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_json_schema_accepts_the_examples_and_rejects_an_unknown_key(example):
    config = yaml.safe_load(example.read_text())
    jsonschema.validate(config, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"model": []}, json_schema())
