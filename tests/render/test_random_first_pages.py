"""On random configs, no sentence of the first page contradicts its status or its table.

The quick suite draws a few of each kind. For more:

    FIRST_PAGES=300 .venv/bin/pytest tests/render/test_random_first_pages.py -m ""
"""

import os
import re
from functools import cached_property

import lxml.html
import pytest
from babel.numbers import get_decimal_symbol, get_group_symbol

from rankcut import evaluate_config
from rankcut.exhibits.fitness import STATUS_WORDS, TOPIC_WORDS
from tests.render.random_configs import of_policies, of_thresholds
from tests.render.reading import page
from tests.support import AS_OF, one

# All that the checks know of the page's English. N is a number. The last test fails on a phrase that has been reworded.
PHRASES = {
    "keep": r"^Keep “(?P<rule>.+?)”",
    "switch": r"^Switch to “(?P<rule>.+?)”",
    "retune": r"^Retune “(?P<rule>.+?)”",
    "depends": r"^It depends",
    "undecided": r"^Undecided",
    "nothing saves": r"saves anything",
    "saves at best": r"could save up to|would save",
    "concerns": r"concerns? over (?P<topics>.*)",
    "red limit": r"Red limit",
    "a finding": r"clearly|down from|had fallen|(?<!No limit is )breach|too few",
    "red breaches": r"breaches the red",
    "clear ranking": r"The lead is clear",
    "noise": r"could be noise",
    "best ranker": r"“(?P<model>[^”]+)” ranks best",
    "agree": r"gives the cheapest rule|uses that model|seems cheapest",
    "disagree": r"disagree",
    "saving": r"saves (?P<amount>N) EUR(?: \((?P<low>N) to )?",
    "lead": r"(?P<amount>N) EUR cheaper than(?:.* \((?P<low>N) to )?",
    "extreme": r"(?P<amount>N) EUR cheaper than .+, per",
    "tie": r"as cheap as",
    "extra cost": r"costs an extra (?P<amount>N) EUR",
    "capacity": r"Capacity",
    "capacity decides": r"Capacity decides",
    "rises": r"rises from (?P<now>N)\D* to above (?P<then>N)\D* “(?P<rule>[^”]+)” becomes cheaper",
    "falls": r"falls from (?P<now>N)\D* to below (?P<then>N)\D* “(?P<rule>[^”]+)” becomes cheaper",
    "events reached": r"change would (?:catch|flag) (?:(?P<count>N) (?:more|(?P<fewer>fewer))|as many)",
    "others flagged": r"change would .+? and \D*?(?:(?P<count>N) (?:more|(?P<fewer>fewer))|as many)",
    "others hit hardest": r"change would .+\. It would \D+ (?:(?P<count>N) (?:more|(?P<fewer>fewer))|as many)",
    "overflow": r"“(?P<rule>[^”]+)” would \D+ (?P<load>N) of the .+ only (?P<room>N)",
    "no outcome": r"The outcome is missing for (?P<count>N)",
    "break-even": r"(?:(?P<below>Below)|Above) about (?P<rate>N)\s?%, it pays to switch to “(?P<rule>[^”]+)”",
    "turning point": r"switch to “(?P<rule>[^”]+)”\. (?:(?P<below>Above)|Below) about (?P<rate>N)\s?%, it does not",
    "pays": r"If (?:(?P<below>under)|over) (?P<rate>N)\s?% of .+?, “(?P<rule>[^”]+)",
    "benchmark pays": r"risk (?:(?P<below>below)|above) (?P<rate>N)\s?%, it would be cheaper to (?P<rule>[^.]+)",
}
NUMBER = r"−?\d(?:(?:[.,’']|\s(?=\d{3}\b))?\d)*(?: million)?"
DRAWS = int(os.environ.get("FIRST_PAGES", "4"))
ONCE_WRONG = {
    of_thresholds: (23, 178),  # unknown outcomes with no champion; a clear lead whose saving could be noise
    of_policies: (57, 253),  # a rival that acts alike "would save 0"; essentials of over 400 words
}
SAY_EVERY_PHRASE = {of_thresholds: (0, 2, 5, 8, 11, 14), of_policies: (9, 11)}


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def said(phrase, text):
    return re.search(re.sub(r"(?<=>)N(?=\))", lambda _: NUMBER, PHRASES[phrase]), text)


class Page:
    """A report's first page, beside the records that it words."""

    def __init__(self, results):
        self.results, self.decision = results, results.decision
        self.action = self.decision.recommendation and self.decision.recommendation.action
        self.body = lxml.html.fromstring(page(results)).body
        (self.front,) = self.body.find_class("first-page")

    def texts(self, css_class):
        return list(map(text_of, self.front.find_class(css_class)))

    @cached_property
    def advice(self):
        """Every sentence of it, those that the page had no room for too."""
        return [*self.texts("verdict"), *self.results.summary.advice[1:]]

    def number(self, text):
        locale = self.results.report.locale or "en_US"
        digits = text.removesuffix(" million").replace("−", "-").replace(" ", "").replace("\u202f", "")
        units, _, decimals = digits.partition(get_decimal_symbol(locale))
        assert all(len(group) > 1 for group in units.split(get_group_symbol(locale))[1:]), f"{text} is not {locale}"
        return float(f"{units.replace(get_group_symbol(locale), '')}.{decimals}") * (1e6 if "million" in text else 1)

    def loads(self, rule, scenario):
        return one(self.decision.projections_with_retune, rule=rule, scenario=scenario).actions


def check_advice(page):
    (verdict,), advice = page.texts("verdict"), page.decision.recommendation
    openings = {name: said(name, verdict) for name in ("keep", "switch", "retune", "depends", "undecided")}
    rules = {name: found.groupdict().get("rule") for name, found in openings.items() if found}
    assert rules == ({advice.action: advice.rule} if advice else {}), verdict
    if said("nothing saves", verdict):
        assert not said("saves at best", text_of(page.front)), verdict
    judged = [line for line in page.results.summary.fitness if line.role != "recommended"]
    concerns = found["topics"] if (found := said("concerns", verdict)) else ""
    named = {topic for topic, word in TOPIC_WORDS.items() if word.lower() in concerns}
    true = {line.topic for line in judged if line.status == "concern"}
    assert named == (set() if page.action == "switch" else true), verdict  # a switch cannot be taken for a pass
    assert bool(said("red limit", text_of(page.front))) == page.results.red_limit_breached


def check_break_even(page):
    """The rival must save on its side of the rate, and nowhere clearly on the other."""
    if found := said("break-even", page.advice[0]) or said("turning point", page.advice[0]):
        for saving in (saving for saving in page.decision.savings if saving.rule == found["rule"]):
            cell = one(page.decision.cells, scenario=saving.scenario, cost_scheme=saving.cost_scheme)
            is_its_side = (100 * cell.prevalence < page.number(found["rate"])) == bool(found["below"])
            assert saving.saving >= 0 if is_its_side else not saving.clear, page.advice[0]


def check_people(page):
    """What a change does to events and to the others must be true in a scenario where it saves."""
    decision = page.decision
    for sentence in page.advice:
        for phrase, effect in [
            ("events reached", lambda old, new: old[0].events - new[0].events),
            ("others flagged", lambda old, new: old[0].non_events - new[0].non_events),
            ("others hit hardest", lambda old, new: new[-1].non_events - old[-1].non_events),
        ]:
            if found := said(phrase, sentence):
                rule, savings = decision.advised_rule.name, decision.savings
                savings = savings + (decision.retune.savings if decision.retune else [])
                saves = {saving.scenario for saving in savings if saving.rule == rule and saving.beats_champion}
                meant = [name for name in saves if f"“{name}”" in sentence or not decision.scenarios[1:]]
                true = [effect(page.loads(decision.champion, name), page.loads(rule, name)) for name in meant]
                stated = page.number(found["count"] or "0") * (-1 if found["fewer"] else 1)
                assert true == [pytest.approx(stated, rel=0.01, abs=1)], sentence


def check_impact(page):
    """The table that stands in for the sentence on people has the loads of both rules in the scenario that it names."""
    decision = page.decision
    for table in page.front.find_class("impact"):
        (scenario,) = [
            s.name for s in decision.scenarios if f"“{s.name}”" in text_of(table) or not decision.scenarios[1:]
        ]
        for column, rule in enumerate([decision.champion, decision.advised_rule.name], 1):
            _, *flags = page.loads(rule, scenario)
            true = [sum(load.events for load in flags), sum(load.non_events for load in flags), flags[-1].non_events]
            assert [page.number(text_of(row[column])) for row in table.find("tbody")] == pytest.approx(true, 0.01, 1)


def check_queues(page):
    """A full queue of the advised rule is told, with its load and its room. No other is."""
    decision = page.decision
    if not (page.action and decision.costs_hold) or decision.recommendation.cause:
        return
    rule = decision.advised_rule.name if decision.advised_rule else decision.champion
    full = {
        (scenario.name, load.action): (load.load, load.load - load.overflow)
        for scenario in decision.scenarios
        for load in page.loads(rule, scenario.name)
        if load.overflow >= 1
    }
    told = [(sentence, found) for sentence in page.advice if (found := said("overflow", sentence))]
    assert bool(told) == bool(full), (page.advice, full)
    for sentence, found in told:
        (scenario,) = [s.name for s in decision.scenarios if f"“{s.name}”" in sentence or not decision.scenarios[1:]]
        assert found["rule"] == rule, sentence
        load, room = page.number(found["load"]), page.number(found["room"])
        assert load > room, sentence
        (action,) = [action for action in decision.actions if re.search(f"would {action} |“{action}”, which", sentence)]
        assert (load, room) == pytest.approx(full[scenario, action], rel=0.01, abs=0.5), sentence


def check_data(page):
    unknown = sum(group.rows for group in page.results.data.unlabelled)
    found = said("no outcome", " ".join(page.texts("given")))
    assert (page.number(found["count"]) if found else 0) == unknown


def check_fitness(page):
    lines = page.texts("fit")
    for line in lines:
        assert not (f" {STATUS_WORDS['no_finding']} " in line and said("a finding", line)), line
        assert f" {STATUS_WORDS['concern']} " in line or not said("red breaches", line), line
    untested = " ".join(line for line in lines if line.startswith(STATUS_WORDS["not_tested"])).lower()
    judged = [line for line in page.results.summary.fitness if line.role != "recommended"]
    assert [line.topic for line in judged if line.status != "not_tested" and line.topic in untested] == []


def check_ranking(page):
    results, panel = page.results, page.texts("ranking")[0]
    best = max(results.ranking.models, key=lambda model: model.auc).name
    rivals = [pair.p_holm for pair in results.ranking.pairs if best in (pair.a, pair.b)]
    if said("clear ranking", panel):
        assert max(rivals) < 0.05, panel
    if said("noise", panel):
        assert max(p or 1 for p in rivals) >= 0.05, panel
    winners = {one(results.decision.rules, name=cell.preferred).model for cell in results.decision.cells}
    for sentence in page.texts("agreement"):
        if found := said("best ranker", sentence):
            assert found["model"] == best, sentence
        if said("agree", sentence):
            assert winners == {best}, sentence
        if said("disagree", sentence):
            assert winners != {best} and not said("noise", panel), sentence


def check_cells(page):
    decision, action = page.decision, page.action
    shown = [cell for grid in page.front.find_class("grid") for cell in grid.find_class("choice")]
    assert bool(shown) == bool(decision.cells and decision.costs_hold)
    for place, (element, cell) in enumerate(zip(shown, decision.cells, strict=False)):
        text, costs = text_of(element), {cost.rule: cost.cost for cost in cell.costs}
        assert bool(said("capacity decides", text)) == (cell.decided_by_capacity and action != "retune"), text
        gain = said("saving", text) or said("lead", text)
        if not (found := gain or said("extra cost", text)):
            assert cell.verdict == "tie" if said("tie", text) else cell.runner_up is None, text
            continue
        cost = decision.retune.cells[place].cost.cost if action == "retune" else cell.cost
        is_saving = action == "retune" or decision.champion not in (None, cell.preferred)
        rival = decision.champion if is_saving else cell.runner_up
        assert not said("lead", text) or f"than {rival}" in text, text
        true = costs[rival] - cost
        stated = page.number(found["amount"]) * (1 if gain else -1)
        assert stated == pytest.approx(true, rel=0.5, abs=1e-6), text  # an amount within its noise keeps one digit
        assert action == "retune" or text.startswith(cell.preferred), text
        is_doubted = any(not said("capacity", text_of(doubt)) for doubt in element.find_class("doubt"))
        if gain and gain["low"] and gain["low"].startswith("−") and stated > 0:
            assert is_doubted, text
        if action == "keep" and gain and is_saving:
            assert is_doubted, text
        if action in ("switch", "retune"):
            assert stated >= 0, text


def check_extremes(page):
    """Each end names the rule that the bounds make cheaper there, and by how much."""
    rows = [cell.getparent() for cell in page.front.find_class("supposing")]
    if not rows:
        return
    decision, names = page.decision, [text_of(row.find(".//b")) for row in rows]
    (rival,) = set(names) - {decision.champion}
    bounds = one(decision.unknown_outcomes, rule=rival)
    assert (names[0] == rival) == bounds.pays_below
    for name, row in zip(names, rows, strict=True):
        true = 1000 * (bounds.saving_bounds[1] if name == rival else -bounds.saving_bounds[0]) / bounds.sample_cases
        assert page.number(said("extreme", text_of(row))["amount"]) == pytest.approx(true, rel=0.5), text_of(row)


def check_tipping_points(page):
    decision, statements = page.decision, list(map(text_of, page.front.iter("li")))
    for statement in statements:
        pays = said("pays", statement) or said("benchmark pays", statement)
        assert bool(pays) == (not decision.costs_hold), statement
        if pays:
            own = [each for each in decision.unknown_outcomes if each.rule == pays["rule"] and each.break_even_rate]
            true = [(pytest.approx(100 * each.break_even_rate, abs=0.06), each.pays_below) for each in own]
            assert (page.number(pays["rate"]), bool(pays["below"])) in true, statement
        if found := said("rises", statement) or said("falls", statement):
            assert (page.number(found["then"]) > page.number(found["now"])) == bool(said("rises", statement)), statement
            cells = [cell for cell in decision.cells if f"“{cell.scenario}”" in statement or not decision.scenarios[1:]]
            is_rival = page.action == "retune" or any(found["rule"] != cell.preferred for cell in cells)
            assert is_rival, statement


def check_words(page):
    text = text_of(page.body)
    assert not re.findall(r".{30}(?:\{\w+\}|\b(?:None|nan)\b).{30}", text)
    assert not re.findall(r".{30}\b(?:[Ee]vents?|[Cc]ases)\b.{30}", text)
    words = len(page.front.text_content().replace("\N{NARROW NO-BREAK SPACE}", "").split())  # 1 000 is one word
    assert words <= 400


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("draw", "seed"), [(draw, seed) for draw, seeds in ONCE_WRONG.items() for seed in sorted({*range(DRAWS), *seeds})]
)
def test_no_sentence_contradicts_its_status_or_its_table(draw, seed):
    shown = Page(draw(seed))
    for check in CHECKS:
        check(shown)


@pytest.mark.slow
def test_the_checks_know_the_wording(examples):
    """A check passes over a sentence that it does not recognise, so a phrase that no page says would check nothing."""
    pages = [Page(draw(seed)) for draw, seeds in SAY_EVERY_PHRASE.items() for seed in seeds]
    for name, check in [("claims", check_break_even), ("scorecard", check_tipping_points)]:  # few draws say these
        pages.append(Page(evaluate_config(examples / f"{name}.yaml", as_of=AS_OF).results))
        check(pages[-1])
    texts = [text for each in pages for text in (*each.advice, text_of(each.front))]
    unsaid = {phrase for phrase in PHRASES if not any(said(phrase, text) for text in texts)}
    assert unsaid <= {"extra cost", "tie"}  # which are rare, and `check_cells` fails on a cell that it cannot read
    assert any(each.front.find_class("impact") for each in pages)
