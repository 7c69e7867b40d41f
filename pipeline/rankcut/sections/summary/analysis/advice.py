"""The recommendation in words. The decision section has decided it; nothing is decided here."""

from collections.abc import Iterator, Sequence

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, Retune, Saving
from rankcut.sections.decision.wording import names
from rankcut.sections.summary.analysis import consequences, unknown_outcomes
from rankcut.sections.summary.phrases import (
    STATED_RATES,
    cell_of,
    in_first_unit,
    larger_recent_saving,
    size_of,
    to_settle,
    where,
)
from rankcut.text.messages import say
from rankcut.text.spelling import percent, quoted


def advice(decision: Decision) -> list[str]:
    """The recommendation with its saving, then what qualifies it, the most important first."""
    found = decision.recommendation
    if not (found and decision.champion):
        return []
    if found.cause == "outcomes_on_one_side":
        message = "Undecided: outcomes seem to be recorded on only one side of the cut-off of {rule}, so no cost holds."
        return [say(message, rule=quoted(decision.champion))]
    if decision.outcomes_unknown:
        return list(unknown_outcomes.advice(decision, found))
    if found.cause == "saving_changed":
        return list(_saving_changed(decision))
    words = {"keep": _keep, "switch": _switch, "retune": _retune, "depends": _depends, "undecided": _undecided}
    sentences = [*words[found.action](decision, found), *_qualifiers(decision, found)]
    return list(filter(None, sentences))


def _saves(message: str, savings: Sequence[Saving], decision: Decision, **values: str) -> str:
    """`message` names a {size}, which is that of the savings that lie above 0."""
    shown = in_first_unit([saving for saving in savings if saving.beats_champion], decision)
    return say(message, size=size_of(shown, decision), **values)


def _change(message: str, rule: str, savings: Sequence[Saving], decision: Decision) -> str:
    """The advice to change, with its savings. A doubt about one of them is never parted from it."""
    text = _saves(message, savings, decision, rule=quoted(rule))
    if unclear := [saving for saving in savings if saving.beats_champion and not saving.clear]:
        return say(
            "{text} The evidence for the saving{where} is weak.", text=text, where=where(unclear, decision, short=True)
        )
    return text


def _keep(decision: Decision, found: Recommendation) -> Iterator[str]:
    name, close = quoted(found.rule or ""), [cell for cell in decision.cells if cell.too_close_to_call]
    if any(not rule.baseline and rule.name != found.rule for rule in decision.rules):
        text = say("Keep {rule}. No rule that acts differently costs less.", rule=name)
    else:
        text = say("Keep {rule}. Treating every {case} alike costs no less, and it has no other rival.", rule=name)
    yield text
    if close:
        rivals = dict.fromkeys(rival for cell in close for rival in cell.close_rivals)
        yield say("Its lead over {rivals} could be noise{where}.", rivals=names(rivals), where=where(close, decision))


def _switch(decision: Decision, found: Recommendation) -> Iterator[str]:
    (rule,) = (rule for rule in decision.rules if rule.name == found.rule)
    savings, cells = [saving for saving in decision.savings if saving.rule == rule.name], decision.cells
    yield _change("Switch to {rule}. It saves {size}.", rule.name, savings, decision)
    yield consequences.for_people(decision)
    yield from consequences.for_groups(rule, decision)
    if ordered := [saving for saving in savings if saving.from_queue_order]:
        message = "The saving{where} comes only from the order in which a full queue is worked."
        yield say(message, where=where(ordered, decision))
    if not any(rule.name in (cell.preferred, *cell.same_as, *cell.tied_with) for cell in cells):
        yield say("{rules} may cost less still.", rules=names(dict.fromkeys(cell.preferred for cell in cells)))
    close = [cell for cell in cells if cell.preferred == rule.name and set(cell.close_rivals) - {decision.champion}]
    if rivals := dict.fromkeys(name for cell in close for name in cell.close_rivals if name != decision.champion):
        yield say("It is not clearly cheaper than {rivals}{where}.", rivals=names(rivals), where=where(close, decision))


def _retune(decision: Decision, found: Recommendation) -> Iterator[str]:
    retune = decision.retune
    assert retune
    yield _change("Retune {rule}. That saves {size}.", found.rule or "", retune.savings, decision)
    yield consequences.new_thresholds(retune.rule)
    yield consequences.for_people(decision)


def _most_often_best(decision: Decision) -> tuple[str, list[Saving]]:
    """The rule whose clear saving is the largest in most cells, and the largest clear saving in each cell."""
    clear = sorted((saving for saving in decision.savings if saving.clear), key=lambda saving: saving.saving)
    best = list({(saving.scenario, saving.cost_scheme): saving for saving in clear}.values())
    return max(dict.fromkeys(saving.rule for saving in best), key=[saving.rule for saving in best].count), best


def _break_even_rate(decision: Decision, savings: Sequence[Saving]) -> float | None:
    """The event rate that parts the cells in which a rival saves from those in which it loses, if it alone does."""
    if decision.cost_schemes[1:] or any(scenario.capacities for scenario in decision.scenarios):
        return None
    pair = {savings[0].rule, decision.champion}
    rate = next((each.prevalence for each in decision.break_even_prevalences if {each.a, each.b} == pair), None)
    if rate is None:
        return None
    wins = {cell_of(saving, decision).prevalence < rate for saving in savings if saving.clear}
    losses = {cell_of(saving, decision).prevalence < rate for saving in savings if saving.saving < 0}
    return rate if len(wins) == len(losses) == 1 and wins != losses else None


def _sample_rate(decision: Decision) -> str | None:
    (champion,) = (rule for rule in decision.rules if rule.name == decision.champion)
    tp, fn, fp, tn = (count or 0 for count in (champion.tp, champion.fn, champion.fp, champion.tn))
    return percent((tp + fn) / (tp + fn + fp + tn)) if tp + fn else None


def _what_it_depends_on(decision: Decision, savings: Sequence[Saving]) -> str:
    clear, rule = [saving for saving in savings if saving.clear], quoted(savings[0].rule)
    if rate := _break_even_rate(decision, savings):
        pays_below, today = cell_of(clear[0], decision).prevalence < rate, _sample_rate(decision)
        # A sample may be enriched with events, so its rate is given only if it is a scenario's too.
        if today in {percent(cell_of(saving, decision).prevalence) for saving in clear} - {percent(rate)}:
            below = "At the {today} seen in this data, it pays to switch to {rule}. Above about {rate}, it does not."
            above = "At the {today} seen in this data, it pays to switch to {rule}. Below about {rate}, it does not."
        else:
            below = "Below about {rate}, it pays to switch to {rule}."
            above = "Above about {rate}, it pays to switch to {rule}."
        turn = say(below if pays_below else above, rate=percent(rate), rule=rule, today=today)
        return say("It depends on the {event} rate. {turn}", turn=turn)
    if not decision.cost_schemes[1:]:
        message = "It depends on the scenario. The rival {rule} is cheaper{where}."
    elif decision.scenarios[1:]:
        message = "It depends on the scenario and costs. The rival {rule} is cheaper{where}."
    else:
        message = "It depends on the costs. The rival {rule} is cheaper{where}."
    return say(message, rule=rule, where=where(clear, decision))


def _depends(decision: Decision, _: Recommendation) -> Iterator[str]:
    rule, best = _most_often_best(decision)
    own = [saving for saving in decision.savings if saving.rule == rule]
    yield _what_it_depends_on(decision, own)
    if dearer := in_first_unit([saving for saving in own if saving.saving < 0], decision):
        message = "But switching would lose {size}."
        if _break_even_rate(decision, own) and not dearer[1:]:
            message = "Switching would lose {size}, where the rate is {rate}."
        yield say(message, size=size_of(dearer, decision), rate=percent(cell_of(dearer[0], decision).prevalence))
    elif unusable := [saving for saving in own if not saving.usable]:
        yield say("It is over capacity{where}.", where=where(unusable, decision))
    if others := [saving for saving in best if saving.rule != rule]:
        rules = names(dict.fromkeys(saving.rule for saving in others))
        yield say("The largest saving{where} comes from {rules}.", where=where(others, decision), rules=rules)


def _undecided(decision: Decision, _: Recommendation) -> Iterator[str]:
    champion, cheaper = quoted(decision.champion or ""), [each for each in decision.savings if each.beats_champion]
    if not cheaper:
        yield say("Undecided: no rule costs less than {champion}, but another is as cheap.", champion=champion)
        return
    rule = max(in_first_unit(cheaper, decision), key=lambda saving: saving.saving).rule
    own = [saving for saving in cheaper if saving.rule == rule]
    yield _saves("Undecided. {rule} would save {size}, but that could be noise.", own, decision, rule=quoted(rule))
    if any(cell.preferred == rule and cell.verdict == "clear" for cell in decision.cells):
        yield say("Its lead looks clear alone, but not given the number of rivals.")
    if all(set(cell.close_rivals) <= {rule, decision.champion} for cell in decision.cells):  # or it settles more
        yield to_settle(decision.cells)


def _in_brief(found: Recommendation) -> str:
    messages = {
        "keep": "keep {rule}",
        "switch": "switch to {rule}",
        "retune": "retune {rule}",
        "depends": "it depends",
        "undecided": "undecided",
    }
    return say(messages[found.action], rule=quoted(found.rule or ""))


def _saving_changed(decision: Decision) -> Iterator[str]:
    recent = decision.since_change
    assert recent and recent.changed_saving and recent.whole_sample and recent.recommendation
    message = "Undecided: the saving from {rule} changed in or about {period}."
    yield say(message, rule=quoted(recent.changed_saving), period=recent.first_period)
    whole, since = _in_brief(recent.whole_sample), _in_brief(recent.recommendation)
    yield say("The whole sample says: {whole}. The periods since then say: {since}.", whole=whole, since=since)


def _retune_instead(decision: Decision, found: Recommendation, retune: Retune) -> str:
    """What new thresholds for the champion would save. It speaks only if they beat the change of rule somewhere."""
    clear = [saving for saving in retune.savings if saving.clear]
    rival = (
        found.rule if found.action == "switch" else _most_often_best(decision)[0] if found.action == "depends" else None
    )
    switch = [saving for saving in decision.savings if saving.rule == rival]
    behind = [own for own, other in zip(retune.savings, switch, strict=False) if own.saving < other.saving]
    is_one = len(decision.actions) == 2 and not retune.rule.by
    values = {"rule": quoted(decision.champion or ""), "thresholds": say("threshold" if is_one else "thresholds")}
    if all(saving in behind for saving in clear):
        return ""
    message = "Keeping {rule} and moving its {thresholds} would save {size}."
    if behind:  # it would seem the better advice
        message += " But switching is the better of the two{behind}."
    return _saves(message, clear, decision, behind=where(behind, decision, short=True) if behind else "", **values)


def _qualifiers(decision: Decision, found: Recommendation) -> Iterator[str]:
    if decision.retune and found.action != "retune":
        yield _retune_instead(decision, found, decision.retune)
    yield consequences.for_queues(decision, found)
    stated = {rule.name for rule in decision.rules if rule.method == "stated"}
    clear = [each for each in decision.savings if each.clear and found.rule in (None, each.rule)]
    if any(stated & {decision.champion, saving.rule} for saving in clear):
        yield say(STATED_RATES)
    if any(cell.holds_across_ranges is False for cell in decision.cells):
        yield say("This rests on the midpoints of the stated ranges. The cheapest rule changes within them.")
    if (recent := decision.since_change) and recent.recommendation:
        same = "The rates changed in or about {period}. The periods since then give the same advice."
        other = "The rates changed in or about {period}. The periods since then say: {since}."
        if size := larger_recent_saving(decision):
            same += " On those periods alone, the switch saves about {size}."
        since = _in_brief(recent.recommendation)
        yield say(other if recent.differs else same, period=recent.first_period, since=since, size=size)
    elif recent:
        yield say("The rates changed in or about {period}, too recently to advise on.", period=recent.first_period)
