"""Who gets lines, and that a line speaks of its subject alone."""

from pathlib import Path

import pytest

from rankcut.archive.stored import open_results
from rankcut.records.fitness import TOPICS
from rankcut.sections.summary.exhibits.answers import fit_lines
from tests.fitness.reports import COUNTED, MONTHLY, NO_LABEL, RULE, confusions, following, line
from tests.render.reading import page, section, stated, words
from tests.support import SCHEME, results_of, synthetic, two_models

PAIR = {  # “a” is the better model
    "y": [1, 1, 1, 1, 0, 0, 0, 0],
    "s": [1.0, 1, 0, 0, 1, 1, 0, 0],
    "t": [1.0, 0, 1, 0, 1, 0, 1, 0],
    "n": [500, 200, 50, 250, 600, 300, 400, 7700],
}


def subjects(results):
    assert [found.topic for found in results.summary.fitness] == [*TOPICS] * (len(results.summary.fitness) // 5)
    return [(found.subject, found.model, found.role) for found in results.summary.fitness[::5]]


def pair(**config):
    return results_of(PAIR, data=COUNTED, models=two_models(threshold=0.5), **config)


def test_the_champion_has_five_lines_and_so_has_a_rule_to_switch_to():
    assert subjects(pair(champion="a", cost_schemes=[SCHEME])) == [("a", "a", "in_use")]
    assert subjects(pair(champion="b", cost_schemes=[SCHEME])) == [("b", "b", "in_use"), ("a", "a", "recommended")]


def test_with_no_champion_each_rule_has_lines_and_so_has_a_model_without_one():
    models = [{"name": "a", "score": "s", "threshold": 0.5}, {"name": "b", "score": "t"}]
    results = results_of(PAIR, data=COUNTED, models=models)
    assert subjects(results) == [("a", "a", "candidate"), ("b", "b", "candidate")]
    assert line(results, "rates", "b")[0] == "not_tested"


def test_the_champion_is_known_without_outcomes():
    results = results_of(synthetic(), data=MONTHLY | NO_LABEL, models=two_models(threshold=0.3), champion="b")
    assert subjects(results) == [("b", "b", "in_use")] and line(results, "ranking", "b")[0] == "not_tested"


def test_stated_rates_are_never_a_pass():
    results = stated(champion="A")
    assert {found.status for found in results.summary.fitness} == {"not_tested"}
    assert line(results, "rates", "A")[1].startswith("It is stated to catch")


def test_a_concern_about_the_rule_to_switch_to_reaches_the_first_page():
    rival, champion = two_models(threshold=0.5)
    models = [rival | {"baseline_auc": 0.9}, champion]
    results = results_of(PAIR, data=COUNTED, models=models, champion="b", cost_schemes=[SCHEME])
    assert [line(results, "ranking", name)[0] for name in "ba"] == ["not_tested", "concern"]
    assert any(shown.status == "concern" and "“a”" in shown.text for shown in fit_lines(results))


def test_a_breach_by_the_rule_to_switch_to_is_stored_and_left_to_the_advice():
    results = pair(champion="b", cost_schemes=[SCHEME], limits=[{"metric": "auc", "model": "a", "red": 0.9}])
    assert [line(results, topic, "a")[0] for topic in ("ranking", "limits")] == ["concern", "concern"]
    assert not any(shown.is_of_successor for shown in fit_lines(results))


def test_a_challengers_change_neither_hides_the_champions_nor_marks_it():
    def status(of_champion, of_challenger):
        def rows(counts):
            columns = confusions(*counts)
            return columns | {"t": columns["s"][:4] + [0.1] * 4 if of_challenger else columns["s"]}

        config = {"data": MONTHLY | COUNTED, "models": two_models(threshold=0.5), "champion": "a"}
        first = following(None, rows([(600, 1000)] * 2), **config)
        return line(following(first, rows([of_champion] * 2), **config), "rates", "a")[0]

    assert (status((300, 1000), True), status((600, 1000), True)) == ("concern", "no_finding")


def test_a_failed_gate_is_the_challengers():
    limits = [{"metric": "auc", "model": "b", "versus": "a", "red": -0.01}, {"metric": "auc", "model": "a", "red": 0.6}]
    results = pair(limits=limits)
    assert results.red_limit_breached
    assert [line(results, "limits", name)[0] for name in "ab"] == ["no_finding", "concern"]
    assert line(results, "ranking", "b")[0] == "not_tested"  # another is better, which is no decay


def test_a_limit_on_one_rule_of_a_model_is_not_its_other_rules():
    models = [RULE | {"threshold": [0.5, 0.95]}]
    strict = results_of(confusions((600, 1000)), data=COUNTED, models=models).decision.rules[1].name
    limits = [{"metric": "sensitivity", "rule": strict, "red": 0.5}]
    results = results_of(confusions((600, 1000)), data=COUNTED, models=models, limits=limits)
    assert [found.status for found in results.summary.fitness if found.topic == "limits"] == ["not_tested", "concern"]


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ([{"metric": "sensitivity", "red": 0.5}], "no_finding"),
        ([{"metric": "sensitivity", "amber": 0.7, "red": 0.5}], "watch"),
        ([{"metric": "sensitivity", "red": 0.7}, {"metric": "auc", "amber": 0.99}], "concern"),
        ([{"metric": "sensitivity", "red": 0.5}, {"metric": "precision", "amber": 0.1}], "cannot_tell"),
        ([{"metric": "precision", "red": 0.1}], "concern"),  # it fails closed
    ],
)
def test_the_line_on_limits(limits, status):
    flags_nobody = any(limit["metric"] == "precision" for limit in limits)
    limits = [each | {"red": 0} if flags_nobody and each["metric"] == "sensitivity" else each for each in limits]
    models = [RULE | {"threshold": 0.95 if flags_nobody else 0.5}]
    assert line(results_of(confusions((600, 1000)), data=COUNTED, models=models, limits=limits), "limits")[0] == status


def test_a_loosened_limit_marks_its_own_subject_alone():
    def report(earlier, red):
        limits = [{"metric": "auc", "model": "b", "red": red}, {"metric": "auc", "model": "a", "red": 0.6}]
        return following(earlier, PAIR, data=COUNTED, models=two_models(threshold=0.5), limits=limits)

    results = report(report(None, 0.9), 0.5)
    assert line(results, "limits", "a")[0] == "no_finding"
    assert line(results, "limits", "b") == ("watch", "Since the last report, 1 limit was removed or loosened.")


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_run_that_stored_no_lines_gets_them_when_it_is_opened(release):
    (path, *_) = sorted((Path(__file__).parent.parent / "archive" / release).rglob("results.json"))
    results = open_results(path)
    assert subjects(results) and b'"fitness"' not in path.read_bytes()
    assert {name for found in results.summary.fitness for name in found.assumptions} <= {
        a.id for a in results.assumptions
    }


def test_the_brief_has_the_findings_that_a_line_had_no_room_for():
    def brief(*by_month):
        return words(section(page(results_of(confusions(*by_month), data=MONTHLY | COUNTED, models=[RULE])), "brief"))

    text = brief((600, 1000), (600, 3000))
    assert "It flagged 32.7% of cases in 2026-02" in text and "It flagged 30.0% of non-events" not in text
    assert "Findings on fitness" not in brief((600, 1000), (600, 1000))


def test_a_challengers_collapse_since_the_last_report_and_its_baseline_is_its_own():
    models = [model | {"baseline_auc": 0.75} for model in two_models(threshold=0.5)]
    rows, config = confusions((6000, 1000), events=10_000), {"data": COUNTED, "models": models}
    results = following(following(None, rows | {"t": rows["s"]}, **config), rows | {"t": [0.1] * 4}, **config)
    for topic in ("ranking", "rates"):
        assert [line(results, topic, name)[0] for name in "ab"] == ["no_finding", "concern"]
