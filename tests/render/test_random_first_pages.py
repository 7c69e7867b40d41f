"""On random configs, no sentence of the first page contradicts its status or its table.

The quick suite draws a few. For more: FIRST_PAGES=300 .venv/bin/pytest tests/render/test_random_first_pages.py
"""

import os
import re

import lxml.html
import numpy as np
import pytest

from tests.render.reading import page
from tests.support import one, results_of, synthetic

TERMS = {"case": ["policy", "policies"], "event": ["lapse", "lapses"], "non_event": ["renewal", "renewals"]}
OPENINGS = {
    "keep": "Keep",
    "switch": "Switch to",
    "retune": "Retune",
    "depends": "It depends",
    "undecided": "Undecided",
}
ONCE_WRONG = (23, 178)  # unknown outcomes with no champion; a clear lead whose saving could be noise
AMOUNT = r"−?[\d.,]*\d(?: million)?"


def random_results(seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    rows = synthetic(pick(300, 1500, 6000), pick(0.08, 0.3), seed)
    if pick(True, False, False):  # the first model decays in the last month
        rows["s"] = np.where(rows["d"] == "2026-03", rng.permutation(rows["s"]), rows["s"])
    data = pick({}, {"period": {"column": "d", "every": "month"}}) | pick({}, {}, {"segments": ["g"]})
    if pick(True, *[False] * 6):
        data["outcome_known_if"] = "s < 0.55"
    thresholds = [0.1, 0.2, 0.3, 0.45, "youden"]
    models = [
        {"name": name, "score": score, "threshold": pick(*thresholds), "probability": pick(True, False)}
        for name, score in [("old", "s"), ("new", "t"), ("third", "s")][: pick(1, 2, 2, 3)]
    ]
    scenarios = [
        {"name": name, "prevalence": pick(0.03, 0.1, 0.3), "population": pick(1000, 1000, 2_000_000)}
        | pick({}, {}, {"capacity": 250})
        for name in ["calm", "rough", "storm"][: pick(0, 1, 2, 3)]
    ]
    schemes = [
        {"name": name, "unit": "EUR", "false_positive": 10, "false_negative": pick(15, 50, 200, {"between": [30, 90]})}
        for name in ["low", "high"][: pick(0, 1, 1, 1, 2)]
    ]
    limits = pick([], [], [{"metric": "auc", "amber": 0.78, "red": 0.72}], [{"metric": "sensitivity", "red": 0.6}])
    report = {"title": "Lapses", "terms": TERMS} | pick({}, {"locale": "de_DE"})
    config = {"models": models, "scenarios": scenarios, "cost_schemes": schemes, "limits": limits, "report": report}
    return results_of(rows, data=data, **config, **pick({}, {"champion": "old"}, {"champion": "old"}))


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def number(text, results):
    digits = text.removesuffix(" million").replace("−", "-")
    digits = digits.replace(".", "").replace(",", ".") if results.report.locale else digits.replace(",", "")
    return float(digits) * (1e6 if text.endswith("million") else 1)


def check_advice(front, results):
    verdict, advice = text_of(front.find_class("verdict")[0]), results.decision.recommendation
    if advice:
        assert verdict.startswith(OPENINGS[advice.action] + (f" “{advice.rule}”" if advice.rule else ""))
    else:
        assert not verdict.startswith(("Keep", "Switch", "Retune"))
    if verdict.startswith("Keep") and "saves anything" in verdict:
        assert not re.search(r"saves [\d.,]+ .*at best", text_of(front))
    concerns = {
        line.topic for line in results.summary.fitness if line.status == "concern" and line.role != "recommended"
    }
    assert (
        set(re.findall("ranking|rates|calibration|stability|limits", verdict.partition("concern over")[2])) == concerns
    )
    assert ("Red limit" in text_of(front)) == results.red_limit_breached


def check_fitness(front, results):
    for line in map(text_of, front.find_class("fit")):
        if " No finding " in line:
            assert not re.search(r"clearly|down from|(?<!No limit is )breached|\d (red|amber)|too few", line), line
        if re.search(r"\d red\b", line):
            assert " Concern " in line
    untested = " ".join(line for line in map(text_of, front.find_class("fit")) if line.startswith("Not tested")).lower()
    tested = {
        line.topic for line in results.summary.fitness if line.status != "not_tested" and line.role != "recommended"
    }
    assert [topic for topic in tested if topic in untested] == []


def check_ranking(front, results):
    panel, best = text_of(front.find_class("ranking")[0]), max(results.ranking.models, key=lambda model: model.auc)
    rivals = [pair.p_holm for pair in results.ranking.pairs if best.name in (pair.a, pair.b)]
    if "The lead is more than noise" in panel:
        assert max(rivals) < 0.05
    if "could be noise" in panel:
        assert max(p or 1 for p in rivals) >= 0.05
    winners = {one(results.decision.rules, name=cell.preferred).model for cell in results.decision.cells}
    for sentence in map(text_of, front.find_class("agreement")):
        assert "ranks best" not in sentence or "no single model" in sentence or f"“{best.name}” ranks best" in sentence
        if "gives the cheapest rule" in sentence:
            assert winners == {best.name}
        if "disagree" in sentence:
            assert winners != {best.name} and "could be noise" not in panel


def check_cells(front, results):
    decision, shown = results.decision, front.find_class("choice")
    action = decision.recommendation and decision.recommendation.action
    assert bool(shown) == bool(decision.cells and decision.costs_hold)
    for place, (element, cell) in enumerate(zip(shown, decision.cells, strict=False)):
        text, costs = text_of(element), {cost.rule: cost.cost for cost in cell.costs}
        if not (found := re.search(rf"(saves|leads by|costs an extra) ({AMOUNT}) EUR(?: \(({AMOUNT}) to )?", text)):
            assert cell.runner_up is None
            continue
        cost = decision.retune.cells[place].cost.cost if action == "retune" else cell.cost
        true = costs[cell.runner_up if found[1] == "leads by" else decision.champion] - cost
        stated = number(found[2], results) * (-1 if found[1] == "costs an extra" else 1)
        assert stated == pytest.approx(true, rel=0.5, abs=1e-6)  # an amount within its noise keeps one digit
        assert action == "retune" or text.startswith(cell.preferred)
        is_doubted = any("Capacity" not in text_of(doubt) for doubt in element.find_class("doubt"))
        if found[3] and found[3].startswith("−") and stated > 0:
            assert is_doubted, text
        if action == "keep" and found[1] == "saves":
            assert is_doubted, text
        if action in ("switch", "retune"):
            assert stated >= 0, text


def check_tipping_points(front, results):
    statements = [text_of(item) for item in front.iter("li")]
    assert results.decision.costs_hold or not statements
    for statement in statements:
        if found := re.search(rf"(rises|falls) from ({AMOUNT})\D* to (above|below) ({AMOUNT})", statement):
            now, then = number(found[2], results), number(found[4], results)
            assert (found[1], found[3]) == (("rises", "above") if then > now else ("falls", "below")), statement


@pytest.mark.slow
@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("FIRST_PAGES", "4"))), *ONCE_WRONG}))
def test_no_sentence_contradicts_its_status_or_its_table(seed):
    results = random_results(seed)
    body = lxml.html.fromstring(page(results)).body
    (front,) = body.find_class("first-page")
    for check in (check_advice, check_fitness, check_ranking, check_cells, check_tipping_points):
        check(front, results)
    assert len(front.text_content().split()) <= 400
    assert not re.search(r"\{\w+\}|\b(None|nan)\b", text_of(body))
    assert not re.findall(r".{30}\b(?:[Ee]vents?|[Cc]ases)\b.{30}", text_of(body))
