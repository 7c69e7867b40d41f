"""Tipping points in words, each tied to the assumption that it bears on."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rankcut.assumptions.declarations import TippingStatement
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.scenarios import RATES_CARRY_OVER
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell, InputChange
from rankcut.sections.decision.wording import located
from rankcut.text.messages import say
from rankcut.text.spelling import percent, quoted, significant

MOVES = {  # by whether the number rises
    True: "if {what} rises from {now} to above {then}, {rule} becomes cheaper.",
    False: "if {what} falls from {now} to below {then}, {rule} becomes cheaper.",
}
AT_ALL = {
    True: "if {what} rises at all, {rule} becomes cheaper.",
    False: "if {what} falls at all, {rule} becomes cheaper.",
}
# A share of something has a sentence of its own, since its name would be a clause.
STOPS = {
    True: "if {action} prevents over {then} of {event} losses, instead of {now}, {rule} becomes cheaper.",
    False: "if {action} prevents under {then} of {event} losses, instead of {now}, {rule} becomes cheaper.",
}
SHARE_OF_AMOUNT = {
    True: "if {what} rises from {now} of {column} to above {then}, {rule} becomes cheaper.",
    False: "if {what} falls from {now} of {column} to below {then}, {rule} becomes cheaper.",
}


def _log_odds(share: float) -> float:
    share = min(max(share, 1e-15), 1 - 1e-15)
    return math.log(share / (1 - share))


def _factor(now: float, then: float) -> float:
    """The log of the factor between two values."""
    return abs(math.log(then / now)) if now * then > 0 else math.inf


def _share(share: float, digits: int) -> str:
    return say("{number}%", number=significant(100 * share, digits))


def _percent(share: float, digits: int) -> str:
    return percent(share) if digits == 3 else _share(share, digits)


def _rival(name: str, decision: Decision) -> str:
    """A baseline is introduced as one, since the page may not have named it yet."""
    is_baseline = any(rule.baseline and rule.name == name for rule in decision.rules)
    return say("the blanket rule {rule}", rule=quoted(name)) if is_baseline else quoted(name)


def _sentence(
    rule: str,
    what: str,
    now: float,
    then: float,
    rising: bool,
    spell: Callable[[float, int], str],
    message: str | None = None,
    **names: str,
) -> str:
    """The two values get the digits that tell them apart."""
    digits = next((digits for digits in range(3, 10) if spell(now, digits) != spell(then, digits)), None)
    if digits is None:
        return say(AT_ALL[rising], rule=rule, what=what)
    values = {"rule": rule, "what": what, "now": spell(now, digits), "then": spell(then, digits)}
    return say(message or MOVES[rising], **values, **names)


def tipping_statements(decision: Decision, cites: Citations) -> Iterator[TippingStatement]:
    """Of the preferred rule or, where the advice is to retune, of the retuned one against the champion."""
    advice = decision.recommendation
    if not decision.costs_hold or (advice and advice.cause):  # the cells' costs are then not what decides
        return
    retuned = decision.retune.cells if decision.retune and advice and advice.action == "retune" else None
    # Once the rates have changed, a small move from their average is no longer what to watch for.
    without_rates = retuned or decision.actions[2:] or decision.since_change
    for place, cell in enumerate(decision.cells):
        tips = _of_inputs(decision, cell, retuned[place].tipping_points if retuned else cell.tipping_points, cites)
        for tip in (*tips, *(() if without_rates else _of_rates(decision, cell))):
            yield TippingStatement(tip.assumption, tip.kind, tip.distance, located(tip.statement, [cell], decision))


def _of_inputs(
    decision: Decision, cell: Cell, tips: Sequence[InputChange], cites: Citations
) -> Iterator[TippingStatement]:
    scenario = next(each for each in decision.scenarios if each.name == cell.scenario)
    scheme = next(each for each in decision.cost_schemes if each.name == cell.cost_scheme)
    of_scenario, baselines = cites.scenarios[cell.scenario][0], {rule.name for rule in decision.rules if rule.baseline}
    given = set()
    for tip in tips:
        words = partial(_sentence, _rival(tip.successor, decision), then=tip.value, rising=tip.rising)
        if tip.quantity == "prevalence":
            # A nearer change to a baseline must not hide the one between two models, so it is a kind of its own.
            kind = "prevalence, with a baseline" if baselines & {cell.preferred, tip.successor} else "prevalence"
            text = words(say("the {event} rate"), cell.prevalence, spell=_percent)
            yield TippingStatement(of_scenario, kind, abs(_log_odds(tip.value) - _log_odds(cell.prevalence)), text)
        elif tip.action:
            now = scenario.capacities[tip.action]
            what = say("the {action} capacity", action=tip.action) if decision.actions[2:] else say("the capacity")
            yield TippingStatement(
                of_scenario, "capacity", _factor(now, tip.value), words(what, now, spell=significant)
            )
        else:
            typed = scheme.input(tip.quantity)
            message = STOPS[tip.rising] if typed.price == "stops" else None
            spell: Callable[[float, int], str] = partial(typed.spelt, unit=scheme.unit)
            if typed.column and 0 < typed.value <= 1:  # a factor of 0.12 is 12% of the column
                message, spell = SHARE_OF_AMOUNT[tip.rising], _share
            action, column = quoted(typed.action or ""), typed.column or ""
            text = words(typed.title, typed.value, spell=spell, message=message, action=action, column=column)
            distance = round(_factor(typed.value, tip.value), 9)  # of two prices that tip alike, the first is given
            if typed.price == "stops" and typed.value == 1:  # that is mostly so by definition, as for a refusal
                distance = math.inf
            if (tip.successor, distance) not in given:
                given.add((tip.successor, distance))
                yield TippingStatement(cites.schemes[cell.cost_scheme][0], "price", distance, text)


def _of_rates(decision: Decision, cell: Cell) -> Iterator[TippingStatement]:
    point, name = (
        next(each for each in decision.operating_points if each.rule == cell.preferred),
        quoted(cell.preferred),
    )
    if tip := cell.robustness.sensitivity_below:
        what = say("the catch rate of {rule}", rule=name)
        text = _sentence(_rival(tip.successor, decision), what, point.sensitivity, tip.value, False, _percent)
        yield TippingStatement(RATES_CARRY_OVER.id, "rates", _log_odds(point.sensitivity) - _log_odds(tip.value), text)
    if tip := cell.robustness.specificity_below:
        what, now = say("the false-alarm rate of {rule}", rule=name), point.false_positive_rate
        text = _sentence(_rival(tip.successor, decision), what, now, 1 - tip.value, True, _percent)
        yield TippingStatement(RATES_CARRY_OVER.id, "rates", _log_odds(1 - tip.value) - _log_odds(now), text)
