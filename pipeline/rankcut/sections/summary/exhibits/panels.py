"""The rows of the first page's two panels: what summary.html sees."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import LEADING
from rankcut.exhibits.table import cited, grouped
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import DOUBTS, SHORT_NAME, verdict
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits.answers import (
    Worth,
    doubt_in_words,
    is_compared,
    is_retune,
    model_in_use,
    priced_cells,
    rule_in_words,
    worth,
)
from rankcut.sections.summary.without_outcomes import panels_without_outcomes
from rankcut.text.messages import say
from rankcut.text.spelling import display_width

MOST_SCHEMES = 3
MOST_SPELT_OUT = 2  # cheapest rules, other than the one in use, whose threshold is printed


@dataclass(frozen=True)
class FirstPageGrid:
    """The cells with a row for each scenario and a column for each cost scheme."""

    schemes: list[str]
    rows: list[list[Cell]]
    gains: list[Worth]  # of the cells in `rows` that have a rival
    left_out: int
    has_several_scenarios: bool
    population: float | None  # if all its rows have the same


def panels(results: Results, most_models: int, most_rows: int) -> dict[str, Any]:
    decision = results.decision
    models = sorted(results.ranking.models, key=lambda model: -model.auc)
    shown = {m.name for m in sorted(models, key=lambda m: m.name != model_in_use(results))[:most_models]}
    rules = [rule for rule in decision.rules if rule.name not in results.palette.baselines]
    grid = _grid(decision, most_rows) if priced_cells(decision) else None
    cheapest = {cell.preferred for row in grid.rows for cell in row} - {decision.champion} if grid else set()
    cheapest = set() if is_retune(decision) else cheapest  # the advice has the new thresholds
    is_change = bool(decision.recommendation and decision.recommendation.action in ("switch", "retune"))
    return {
        "summary": results.summary,
        "models": [model for model in models if model.name in shown],
        "model_count": len(models),
        "spell_auc": LEADING.speller([model.auc for model in models]),
        "grid": grid,
        "in_use": [rule for rule in rules if rule.name in cheapest and rule.method != "stated"][:MOST_SPELT_OUT],
        "in_words": rule_in_words,
        "rules": []
        if grid or not decision.costs_hold
        else sorted(rules, key=lambda rule: rule.name != decision.champion)[:most_rows],
        "rule_count": len(rules),
        "has_yardstick": any(end.rule in results.palette.baselines for end in results.summary.extremes),
        "colours": {name: series.colour for name, series in results.palette.rules.items()},
        "expected_rates": attrgetter("expected_rates"),  # the sandbox offers a record's fields only
        "worth": partial(worth, decision=decision),
        "in_grid": partial(_in_grid, is_change=is_change),
        "has_periods": any(each.is_period for each in results.ranking.slices),
        "doubt": partial(doubt_in_words, decision=decision),
        "is_retune": is_retune(decision),
        "is_compared": is_compared(results),
        "verdict": verdict,
        "doubts": DOUBTS,
        "cited": cited,
    } | (panels_without_outcomes(results.stability, most_rows, most_models) if results.lacks_outcomes else {})


def _in_grid(gain: Worth, cell: Cell, is_change: bool) -> str:
    """Under advice to change, a saving is plainly against the rule in use. Any other gain names its rival."""
    size = f"{gain.size}\N{NO-BREAK SPACE}{cell.unit}"
    if gain.is_saving and (is_change or gain.amount < 0):
        return say("{gains} {size}", gains=gain.verb, size=size)
    unnamed = say("the rule in use" if gain.is_saving else "the next")
    rival = gain.against if display_width(gain.against) <= SHORT_NAME else unnamed
    message = "as cheap as {rival}" if cell.verdict == "tie" and not gain.is_saving else "{size} cheaper than {rival}"
    return say(message, size=size, rival=rival)


def _grid(decision: Decision, most_rows: int) -> FirstPageGrid:
    cells = decision.cells
    schemes, by_scenario = list(grouped(cells, "cost_scheme"))[:MOST_SCHEMES], list(grouped(cells, "scenario").values())
    rows = [[cell for cell in row if cell.cost_scheme in schemes] for row in by_scenario[:most_rows]]
    populations = {row[0].population for row in rows}
    return FirstPageGrid(
        schemes=schemes,
        rows=rows,
        gains=[gain for row in rows for cell in row if (gain := worth(cell, decision))],
        left_out=len(cells) - sum(map(len, rows)),
        has_several_scenarios=len(by_scenario) > 1,
        population=populations.pop() if len(populations) == 1 else None,
    )
