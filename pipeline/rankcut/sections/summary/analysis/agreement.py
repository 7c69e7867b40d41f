"""Whether the best ranker also gives the preferred rule, and whether the evidence can bear saying so."""

from dataclasses import dataclass

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.ranking.records import Ranking
from rankcut.sections.summary.analysis.phrases import names, where
from rankcut.text.spelling import quoted

NOISY_RANKING = "the lead in ranking could be noise"


@dataclass(frozen=True)
class Agreement:
    sentence: str
    disagree: bool | None = None
    is_clear: bool | None = None


def agreement_of(best: str | None, lead_is_clear: bool | None, ranking: Ranking, decision: Decision) -> Agreement:
    cells, cannot = decision.cells, "Ranking and decision cannot be compared:"
    if best is None:
        return Agreement(f"{cannot} {'no single model ranks best' if ranking.models else 'no model has scores'}.")
    if not cells:
        return Agreement(f"{cannot} no cost scheme is stated.")
    rules = {rule.name for rule in decision.rules if rule.model == best}
    if not rules:
        return Agreement(f"{cannot} {quoted(best)} has no threshold, so it makes no decision.")
    alone = len(ranking.models) == 1
    ranker = f"{quoted(best)} {'is the only scored model' if alone else 'ranks best'}"
    judge = _disagreeing if any(cell.preferred not in rules for cell in cells) else _agreeing
    return judge(ranker, rules, cells, alone or bool(lead_is_clear))


def _could_be_preferred(cell: Cell) -> set[str]:
    """The rules that might take the preferred one's place on other rows."""
    if cell.preferred in cell.capacity_in_doubt:
        usable = {cost.rule for cost in cell.costs if cost.feasible} - {cell.preferred, *cell.same_as}
        return usable | {*cell.capacity_in_doubt}
    return {*cell.close_rivals, *cell.tied_with, *cell.capacity_in_doubt}


def _agreeing(ranker: str, rules: set[str], cells: list[Cell], ranks_clearly: bool) -> Agreement:
    """`rules` are the best ranker's. A close call between two of them leaves the agreement as it is."""
    text = f"{ranker}, and also gives the preferred rule{where(len(cells), cells)}"
    doubts = [] if ranks_clearly else [NOISY_RANKING]
    if close := sum(bool(_could_be_preferred(cell) - rules) for cell in cells):
        doubts.append(f"the choice of rule is too close to call{where(close, cells)}")
    if not doubts:
        return Agreement(f"Ranking and decision agree: {text}.", False, True)
    return Agreement(f"Ranking and decision seem to agree: {text}, but {' and '.join(doubts)}.", False, False)


def _disagreeing(ranker: str, rules: set[str], cells: list[Cell], ranks_clearly: bool) -> Agreement:
    """The disagreement is clear when the ranking is, and in some cell no rule of the best ranker could win."""
    against = [cell for cell in cells if cell.preferred not in rules]
    winners = list(dict.fromkeys(cell.preferred for cell in against))
    preferred = f"{names(winners)} is" if len(winners) == 1 else "other rules are"
    text = f"{ranker}, but {preferred} preferred{where(len(against), cells)}"
    firm = sum(not rules & (_could_be_preferred(cell) | {*cell.same_as}) for cell in against)
    if all(rules & {*cell.same_as} for cell in against):
        text += ", though the best ranker's rule flags the same cases"
    elif all(rules & {*cell.tied_with, *cell.same_as} for cell in against):
        text += ", though only on a tie"
    elif not firm:
        text += ", though by a margin that could be noise"
    elif firm < len(against):
        text += f" (the best ranker clearly loses in {firm})"
    if not ranks_clearly:
        text += f", and {NOISY_RANKING}"
    is_clear = ranks_clearly and firm > 0
    return Agreement(f"Ranking and decision {'disagree' if is_clear else 'seem to disagree'}: {text}.", True, is_clear)
