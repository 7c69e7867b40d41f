"""The first page's answers against their numbers, and the evidence that the brief takes for them."""

import re

import pytest

from rankcut.delivery.highlights import highlights
from rankcut.records.base import Notice
from rankcut.report import contents
from rankcut.sections.summary.exhibits import answers
from rankcut.sections.summary.exhibits.first_page import first_pages
from rankcut.text.money import money
from tests.render.reading import SCENARIOS, first_page, fitness, page, review, section, stated, with_look, words
from tests.support import SCHEME, results_of, synthetic, two_models

MONTHLY = {"period": {"column": "d", "every": "month"}}
RULE = [{"name": "m", "score": "s", "threshold": 0.3, "version": "4"}]


@pytest.mark.parametrize(
    ("direction", "inclusive", "said"),
    [("higher", False, "exceeds 0.3"), ("lower", True, "is 0.3 or less"), ("lower", False, "is below 0.3")],
)
def test_the_rule_in_use_says_which_side_of_its_threshold_is_flagged(direction, inclusive, said):
    models = [RULE[0] | {"direction": direction, "inclusive": inclusive}]
    assert answers.in_use(results_of(synthetic(), models=models, champion="m")).endswith(f"when the score {said}.")


def test_it_names_the_rule_in_use_and_accounts_for_every_row():
    rows = synthetic()
    rows["s"] = [None] * 5 + list(rows["s"][5:])
    results = results_of(rows, data=MONTHLY | {"missing": "exclude"}, models=RULE, champion="m")
    events = rows["y"][5:].sum()
    assert (
        f"In use “m” (version 4). Flag when the score reaches 0.3. Data 595 cases from 2026-01 to 2026-03. "
        f"They include {events} events ({events / 595:.1%}). Another 5 rows were left out."
    ) in first_page(results)


def test_rows_that_make_a_case_are_not_called_left_out():
    rows = synthetic() | {"stay": [n // 3 for n in range(600)]}
    results = results_of(
        rows, data={"one_case_per": "stay"}, report={"title": "T", "terms": {"case": ["stay", "stays"]}}
    )
    assert re.search(r"600 rows make 200 stays\. They include \d+ events \S+ No row was left out", first_page(results))


def test_the_topics_that_were_not_tested_share_a_line():
    text = first_page(results_of(synthetic(), models=RULE, champion="m"))
    assert text.count("Not tested") == 1 and "not check ranking, rates, calibration, stability and limits." in text


def test_cautions_without_room_open_the_brief():
    notices = [Notice(code="c", section="data", message=f"W{n} {'word ' * 40}", warning=True) for n in range(12)]
    results = review().model_copy(update={"notices": notices})
    opening, whole = first_page(results), words(page(results))
    assert len(opening.split()) <= 400 and "W0 " in opening
    overleaf = sum(f"W{n} " not in opening for n in range(12))
    assert int(re.search(r"Read (\d+) more cautions overleaf", opening)[1]) >= overleaf > 0
    assert [whole.count(f"W{n} ") for n in range(12)] == [1] * 12


def test_a_retune_is_worth_the_retuned_rules_saving():
    results = results_of(synthetic(6000), models=[RULE[0] | {"threshold": 0.7}], champion="m", cost_schemes=[SCHEME])
    (cell,), (saving,) = results.decision.cells, results.decision.retune.savings
    assert results.decision.recommendation.action == "retune"
    assert answers.worth(cell, results.decision).amount == saving.saving
    assert f"{saving.rule} saves {money(saving.saving, saving.interval)} cost units" in first_page(results)


@pytest.mark.parametrize("champion", [{}, {"champion": "a"}])
def test_under_unknown_outcomes_nothing_from_the_labelled_rows_alone_is_called_a_saving(champion):
    data, models = {"outcome_known_if": "s < 0.3"}, two_models(threshold=0.3)
    results = results_of(synthetic(6000), data=data, models=models, cost_schemes=[SCHEME], **champion)
    assert not results.decision.costs_hold
    for text in (first_page(results), " ".join(highlights(results))):
        assert not re.search(r"leads by|likely|is cheaper if|It catches|Events flagged|Regions", text)


def test_weighted_rows_are_not_called_cases():
    rows = {"y": [1, 0], "s": [0.9, 0.1], "w": [100, 900]}
    results = results_of(rows, data={"weight": {"column": "w", "kind": "frequency"}})
    assert "2 rows, weighted to 1,000 cases. They include 1 row of events (10.0% by weight)" in first_page(results)


def test_a_model_with_no_rule_shows_its_cheapest_threshold():
    for models, is_shown in [([{"name": "m", "score": "s"}], True), (RULE, False)]:
        results = results_of(synthetic(), models=models, cost_schemes=[SCHEME])
        (table,) = (table for table in contents.tables(results)["decision"] if table.key == "cheapest-thresholds")
        assert (table.title in words(page(results))) == is_shown


def test_a_cell_gives_the_saving_against_the_champion_or_else_its_lead():
    """In a calm, A costs 145 and B 151. In a storm, A costs 460, flagging everybody 600 and B 648."""
    for champion, verb, storm in [("B", "saves", (188, "B")), ("A", "leads by", (140, "flag everybody"))]:
        decision = stated(champion=champion).decision
        assert [answers.worth_in_words(cell, decision) for cell in decision.cells] == [
            f"In the “{name}” scenario, “A” {verb} {amount} cost units per 1,000 cases against “{rival}”."
            for name, amount, rival in [("calm", 6, "B"), ("storm", *storm)]
        ]


def test_a_doubt_about_a_third_rule_is_not_laid_on_a_clear_saving():
    rows = synthetic(6000)
    models = [{"name": name, "score": "s", "threshold": at} for name, at in [("x", 0.2), ("y", 0.201)]]
    models.append({"name": "old", "score": "t", "threshold": 0.8})
    results = results_of(rows, models=models, champion="old", cost_schemes=[SCHEME])
    assert results.decision.cells[0].too_close_to_call
    assert "Close to “" in first_page(results)
    assert "It is not clearly cheaper than “" in " ".join(results.summary.advice)


@pytest.mark.parametrize(
    ("schemes", "named"),
    [
        ([SCHEME | {"name": "cheap", "false_negative": 0.05}, SCHEME | {"false_negative": 5}], "with “cheap” costs"),
        ([SCHEME | {"false_negative": 2}, SCHEME | {"name": "dear", "false_negative": 20}], "in “calm” with “c” costs"),
    ],
)
def test_it_depends_says_on_what(schemes, named):
    advice = stated(champion="A", cost_schemes=schemes).summary.advice[0]
    assert advice.startswith("It depends") and advice.endswith(f" {named}.")


@pytest.mark.parametrize(("colour", "status"), [("red", "concern"), ("amber", "watch")])
def test_a_line_is_never_calmer_than_a_limit_on_the_model_in_use(colour, status):
    def stability(champion):
        limits = [{"metric": "psi", "model": "a", colour: 0.0001}]
        config = {"models": two_models(threshold=0.3), "champion": champion, "limits": limits}
        return fitness(results_of(synthetic(6000), data=MONTHLY, **config))["Stability"][0]

    assert (stability("a"), stability("b")) == (status, "no_finding")


def test_without_outcomes_a_breached_limit_is_not_called_a_clear_drift():
    data = MONTHLY | {"label": None, "event": None}
    results = results_of(synthetic(6000), data=data, models=RULE, limits=[{"metric": "psi", "red": 0.0001}])
    assert results.stability.drifted == []
    status, text = fitness(results)["Stability"]
    assert status == "concern" and "red limit" in text and "clearly drifted" not in text


def test_another_models_miscalibration_is_not_counted_as_a_further_group():
    rows = {"y": [1, 0] * 2, "s": [0.1] * 4, "g": ["x", "x", "z", "z"], "n": [1500, 8500, 10_000, 90_000]}
    data = {"segments": ["g"], "weight": {"column": "n", "kind": "frequency"}}
    results = results_of(rows, data=data, models=[{"name": name, "score": "s", "probability": True} for name in "ab"])
    assert [(found.model, found.value) for found in results.calibration.findings] == [("a", "x"), ("b", "x")]
    assert re.search(r"50%[^.]*\.$", fitness(results)["Calibration"][1])


def test_a_recommended_rule_that_breaches_a_limit_says_so_beside_the_advice():
    limits = [{"metric": "sensitivity", "model": "A", "red": 0.9}]
    assert answers.what_to_do(stated(champion="B", limits=limits))[1] == "But “A” breaches a red limit: Sensitivity."


def test_it_depends_gives_the_loss_elsewhere_too():
    """With a miss at 3, B saves 4 in a calm and costs 108 more in a storm."""
    advice = stated(champion="A", cost_schemes=[SCHEME | {"false_negative": 3}]).summary.advice
    assert advice[:2] == [
        "It depends on the event rate. Below about 6.3%, it pays to switch to “B”.",
        "Switching would lose 108 cost units per 1,000 cases in the “storm” scenario, where the rate is 40.0%.",
    ]


def test_calibration_on_few_events_is_not_a_pass():
    def status(events):
        rows = {"y": [1, 0], "s": [0.1, 0.1], "n": [events, 9 * events]}
        data = {"weight": {"column": "n", "kind": "frequency"}}
        results = results_of(rows, data=data, models=[{"name": "m", "score": "s", "probability": True}])
        return fitness(results)["Calibration"][0]

    assert (status(30), status(3000)) == ("cannot_tell", "no_finding")


def test_a_report_on_one_model_compares_nothing():
    text = first_page(results_of(synthetic(), models=RULE, champion="m", scenarios=SCENARIOS, cost_schemes=[SCHEME]))
    assert "What to do" in text and not re.search("compared|agree", text)


def test_the_model_in_use_stays_among_twelve():
    models = [{"name": f"m{i}", "score": "s" if i < 11 else "t", "threshold": 0.3} for i in range(12)]
    panel = words(section(page(results_of(synthetic(), models=models, champion="m11")), "summary"))
    assert re.search(r"m11 0\.\d+ .* 6 of 12 models are shown", panel)


def test_the_terminal_says_what_the_page_says_and_each_thing_once():
    results, parts = review(), first_pages(review(), lambda _: False)[0]
    terminal, text = "\n".join(highlights(results)), first_page(results)
    said = [parts.in_use, parts.data, *parts.advice, *(line.text for line in parts.fit)]
    assert [(terminal.count(sentence), text.count(sentence)) for sentence in said] == [(1, 1)] * len(said)


def test_the_brief_takes_its_evidence_from_what_was_found():
    def brief(**config):
        return words(section(page(results_of(synthetic(), models=two_models(threshold=0.3), **config)), "brief"))

    breached = brief(limits=[{"metric": "auc", "red": 0.99}], champion="b", cost_schemes=[SCHEME])
    quiet = brief(limits=[{"metric": "auc", "red": 0.5}])
    for title in ("Each limit and its status", "would save against “b”"):
        assert title in breached and title not in quiet
    assert len(re.findall(r"(?:Table|Figure) \d+ ", breached)) <= 9


def test_a_brief_report_keeps_the_assumptions_the_sign_off_and_no_dead_link():
    markup = page(with_look(review(), length="brief"))
    assert re.findall(r'<section id="(\w+)"', markup) == ["summary", "brief", "assumptions", "provenance"]
    assert set(re.findall(r'href="#([^"]+)"', markup)) <= set(re.findall(r' id="([^"]+)"', markup))
