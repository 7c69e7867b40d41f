"""The rows of the first page's two panels. They are bounded, so that it stays one page."""

import math
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from rankcut.exhibits.formats import LEADING
from rankcut.exhibits.table import cited, grouped
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import DOUBTS, verdict
from rankcut.sections.results import Results
from rankcut.sections.summary.exhibits.answers import doubt_in_words, is_compared, model_in_use, worth
from rankcut.text.spelling import display_width

MOST_SCHEMES = 3
MOST_SPELT_OUT = 4  # preferred rules whose threshold is printed
LINES = 12  # of text in a panel's table


@dataclass(frozen=True)
class FirstPageGrid:
    schemes: list[str]
    rows: list[list[Cell]]
    left_out: int
    lines: int


def panels(results: Results) -> dict[str, Any]:
    models = sorted(results.ranking.models, key=lambda model: -model.auc)
    longest = max((display_width(model.name) for model in models), default=0)
    champion = model_in_use(results)
    by_need = sorted(models, key=lambda model: model.name != champion)
    shown = {model.name for model in by_need[: max(3, LINES // 2 // (1 + longest // 34))]}
    rules = [rule for rule in results.decision.rules if rule.model]
    grid = _grid(results.decision)
    preferred = {cell.preferred for row in grid.rows for cell in row} if grid else set()
    return {
        "summary": results.summary,
        "models": [model for model in models if model.name in shown],
        "model_count": len(models),
        "spell_auc": LEADING.speller([model.auc for model in models]),
        "grid": grid,
        "in_use": [rule for rule in rules if rule.name in preferred and rule.method != "stated"][:MOST_SPELT_OUT],
        "rules": [] if results.decision.cells else rules[:5],
        "rule_count": len(rules),
        "colours": {name: series.colour for name, series in results.palette.rules.items()},
        "expected_rates": attrgetter("expected_rates"),  # the sandbox offers a record's fields only
        "worth": partial(worth, decision=results.decision),
        "doubt": partial(doubt_in_words, decision=results.decision),
        "is_compared": is_compared(results),
        "verdict": verdict,
        "doubts": DOUBTS,
        "cited": cited,
    }


def _grid(decision: Decision) -> FirstPageGrid | None:
    if not (cells := decision.cells):
        return None
    schemes = list(grouped(cells, "cost_scheme"))[:MOST_SCHEMES]
    per_line = 56 // len(schemes)
    rows: list[list[Cell]] = []
    lines = 0
    for scenario, of_scenario in grouped(cells, "scenario").items():
        row = [cell for cell in of_scenario if cell.cost_scheme in schemes]
        longest = max(
            display_width(cell.preferred) // per_line
            + math.ceil(display_width(doubt_in_words(cell, decision) or "") / per_line)
            + bool(cell.decided_by_capacity or cell.capacity_in_doubt)
            for cell in row
        )
        needed = 3 + max(display_width(scenario) // 16 - 1, longest)
        if rows and lines + needed > LINES:
            break
        rows.append(row)
        lines += needed
    return FirstPageGrid(schemes, rows, len(cells) - len(rows) * len(schemes), lines)
