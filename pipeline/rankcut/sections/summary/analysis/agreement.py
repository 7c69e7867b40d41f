"""Whether the best ranker also gives the preferred rule, and whether the evidence can bear saying so."""

from dataclasses import dataclass

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.ranking.records import Ranking
from rankcut.sections.summary.phrases import where
from rankcut.text.messages import say
from rankcut.text.spelling import quoted

DISAGREEMENTS = {  # by what the cheaper rule does better
    None: "Ranking and decision disagree: {ranker}, but {winner} is cheaper{where}.",
    "sensitivity": (
        "Ranking and decision disagree: {ranker}, but {winner} is cheaper{where}, because it catches more {events}."
    ),
    "specificity": (
        "Ranking and decision disagree: {ranker}, but {winner} is cheaper{where}, because it raises fewer false alarms."
    ),
}


@dataclass(frozen=True)
class Agreement:
    sentence: str
    disagree: bool | None = None
    is_clear: bool | None = None


def agreement_of(best: str | None, lead_is_clear: bool | None, ranking: Ranking, decision: Decision) -> Agreement:
    rules = {rule.name for rule in decision.rules if best and rule.model == best}
    if reason := _why_not_compared(best, rules, ranking, decision):
        return Agreement(say("Ranking and decision cannot be compared: {reason}.", reason=reason))
    alone = len(ranking.models) == 1
    ranker = say("{model} is the only scored model" if alone else "{model} ranks best", model=quoted(best or ""))
    judge = _disagreeing if any(cell.preferred not in rules for cell in decision.cells) else _agreeing
    return judge(ranker, rules, decision, alone or bool(lead_is_clear))


def _why_not_compared(best: str | None, rules: set[str], ranking: Ranking, decision: Decision) -> str | None:
    if best is None:
        return say("no single model ranks best" if ranking.models else "no model has scores")
    if not decision.cost_schemes:
        return say("no cost scheme is stated")
    if not decision.costs_hold:
        return say("some outcomes are unknown")
    return None if rules else say("{model} has no threshold, so it makes no decision", model=quoted(best))


def _could_be_preferred(cell: Cell) -> set[str]:
    """The rules that might take the preferred one's place on other rows."""
    return {*cell.close_rivals, *cell.tied_with}


def _agreeing(ranker: str, rules: set[str], decision: Decision, ranks_clearly: bool) -> Agreement:
    """`rules` are the best ranker's. A close call between two of them leaves the agreement as it is."""
    close = [cell for cell in decision.cells if _could_be_preferred(cell) - rules]
    if ranks_clearly and not close:
        winner, *others = {cell.preferred for cell in decision.cells}
        if not others and quoted(winner) not in ranker:
            message = "Ranking and decision agree: {ranker}, and the cheapest rule, {winner}, uses that model."
        else:
            message = "Ranking and decision agree: {ranker}, and gives the cheapest rule."
        return Agreement(say(message, ranker=ranker, winner=quoted(winner)), False, True)
    if ranks_clearly:
        message = "{ranker} and seems cheapest, but the costs are too close to call{where}."
    elif close:
        message = "{ranker} and gives the cheapest rule, but both leads could be noise."
    else:
        message = "{ranker} and gives the cheapest rule, but its lead in ranking could be noise."
    only_in = where(close, decision, short=True) if 0 < len(close) < len(decision.cells) else ""
    return Agreement(say(message, ranker=ranker, where=only_in), False, False)


def _disagreeing(ranker: str, rules: set[str], decision: Decision, ranks_clearly: bool) -> Agreement:
    """The disagreement is clear when the ranking is, and in some cell no rule of the best ranker could win."""
    against = [cell for cell in decision.cells if cell.preferred not in rules]
    winners = {cell.preferred for cell in against}
    is_firm = any(not rules & (_could_be_preferred(cell) | {*cell.same_as}) for cell in against)
    if all(rules & {*cell.tied_with, *cell.same_as} for cell in against):
        message = "{ranker}, and {winner} is as cheap{where}."
    elif is_firm and ranks_clearly:
        message = DISAGREEMENTS[_advantage(winners, rules, decision)]
    elif is_firm:
        message = "{winner} is cheaper{where}, though {ranker} by a lead that could be noise."
    else:
        message = "{ranker}, but {winner} may be cheaper{where}."
    winner = quoted(*winners) if len(winners) == 1 else say("another rule")
    text = say(message, ranker=ranker, winner=winner, where=where(against, decision, short=True))
    return Agreement(text[:1].upper() + text[1:], True, ranks_clearly and is_firm)


def _advantage(winners: set[str], losers: set[str], decision: Decision) -> str | None:
    """The rate in which the one cheaper rule is better, if it trades one kind of error for the other."""
    is_one_pair = len(winners) == len(losers) == 1
    if not is_one_pair or decision.actions[2:] or any(cell.decided_by_capacity for cell in decision.cells):
        return None
    own, other = (next(r.expected_rates for r in decision.rules if r.name in names) for names in (winners, losers))
    catches = (own.sensitivity or 0) - (other.sensitivity or 0)
    passes = (own.specificity or 0) - (other.specificity or 0)
    if catches * passes >= 0:
        return None
    return "sensitivity" if catches > 0 else "specificity"
