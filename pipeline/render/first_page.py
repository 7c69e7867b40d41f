"""What the first page picks out. It is bounded, so that it stays one page; the sections hold the rest."""

from dataclasses import dataclass
from typing import Any

from pipeline.render.cost_tables import verdict
from pipeline.render.formats import LEADING
from pipeline.render.monitoring_tables import SEVERITY
from pipeline.render.palette import palette
from pipeline.render.table import cited, grouped
from pipeline.render.typeset import length
from pipeline.results import Results
from pipeline.results.decision import Cell

MOST_BREACHES, MOST_CONTRADICTED = 4, 2
MOST_SCHEMES = 3
LINES = 18  # of text in a panel's table


@dataclass(frozen=True)
class Grid:
    schemes: list[str]
    rows: list[list[Cell]]
    left_out: int


def alerts(results: Results) -> dict[str, Any]:
    breaches = sorted(
        (m for m in results.limits if SEVERITY[m.status] < 0), key=lambda m: (SEVERITY[m.status], m.small)
    )
    contradicted = [assumption for assumption in results.assumptions if assumption.status == "contradicted"]
    return {
        "breaches": breaches[:MOST_BREACHES],
        "other_breaches": breaches[MOST_BREACHES:],
        "contradicted": contradicted[:MOST_CONTRADICTED],
        "other_contradicted": contradicted[MOST_CONTRADICTED:],
        "statuses": {status: len(own) for status, own in grouped(results.limits, "status").items()},
    }


def panels(results: Results) -> dict[str, Any]:
    models = sorted(results.ranking.models, key=lambda model: -model.auc)
    longest = max((length(model.name) for model in models), default=0)
    rules = [rule for rule in results.decision.rules if rule.model]
    return {
        "summary": results.summary,
        "models": models[: max(3, LINES // 2 // (1 + longest // 34))],
        "model_count": len(models),
        "spell_auc": LEADING.speller([model.auc for model in models]),
        "grid": _grid(results.decision.cells),
        "rules": [] if results.decision.cells else rules[:5],
        "rule_count": len(rules),
        "colours": {name: series.colour for name, series in palette(results).rules.items()},
        "verdict": verdict,
        "cited": cited,
    }


def relied_on(results: Results) -> list[str]:
    rules = [rule for rule in results.decision.rules if rule.model]
    return cited([*results.ranking.models, *(results.decision.cells or rules)])


def _grid(cells: list[Cell]) -> Grid | None:
    if not cells:
        return None
    schemes = list(grouped(cells, "cost_scheme"))[:MOST_SCHEMES]
    per_line = 56 // len(schemes)
    rows: list[list[Cell]] = []
    lines = 0
    for scenario, own in grouped(cells, "scenario").items():
        row = [cell for cell in own if cell.cost_scheme in schemes]
        lines += 2 + max(
            length(scenario) // 16, *(length(cell.preferred) // per_line + (verdict(cell) != "clear") for cell in row)
        )
        if rows and lines > LINES:
            break
        rows.append(row)
    return Grid(schemes, rows, len(cells) - len(rows) * len(schemes))
