"""What the first page picks out. It is bounded, so that it stays one page; the sections hold the rest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pipeline.render.cost_tables import DOUBTS, verdict
from pipeline.render.formats import LEADING
from pipeline.render.monitoring_tables import SEVERITY
from pipeline.render.palette import palette
from pipeline.render.table import cited, grouped
from pipeline.render.typeset import length
from pipeline.results import Results
from pipeline.results.decision import Cell

MOST_BREACHES, MOST_CONTRADICTED, MOST_WARNINGS = 4, 2, 3
MOST_SCHEMES = 3
MOST_SPELT_OUT = 4  # preferred rules whose threshold is printed
FURNITURE = 345  # the height of what every first page has: rules, headings, notes and the contents
LINES = 15  # of text in a panel's table


@dataclass(frozen=True)
class Grid:
    schemes: list[str]
    rows: list[list[Cell]]
    left_out: int
    lines: int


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
        "warnings": [notice for notice in results.notices if notice.warning][:MOST_WARNINGS],
        "statuses": {status: len(own) for status, own in grouped(results.limits, "status").items()},
    }


def panels(results: Results) -> dict[str, Any]:
    models = sorted(results.ranking.models, key=lambda model: -model.auc)
    longest = max((length(model.name) for model in models), default=0)
    rules = [rule for rule in results.decision.rules if rule.model]
    grid = _grid(results.decision.cells)
    preferred = {cell.preferred for row in grid.rows for cell in row} if grid else set()
    return {
        "summary": results.summary,
        "models": models[: max(3, LINES // 2 // (1 + longest // 34))],
        "model_count": len(models),
        "spell_auc": LEADING.speller([model.auc for model in models]),
        "grid": grid,
        "in_use": [rule for rule in rules if rule.name in preferred and rule.method != "stated"][:MOST_SPELT_OUT],
        "rules": [] if results.decision.cells else rules[:5],
        "rule_count": len(rules),
        "colours": {name: series.colour for name, series in palette(results).rules.items()},
        "verdict": verdict,
        "doubts": DOUBTS,
        "cited": cited,
    }


def room(results: Results) -> str:
    """How the first page is set, from an estimate of its height in CSS pixels. With "", the next section follows on."""

    def text(texts: Iterable[str | None], per_line: int, height: int) -> int:
        return sum(
            height * math.ceil(length(line) / per_line) + 4 for text in texts if text for line in text.splitlines()
        )

    report, summary, found, shown = results.report, results.summary, alerts(results), panels(results)
    warnings = [f"Amber limit {limit.statement}" for limit in found["breaches"]]
    warnings += [f"Contradicted {own.title} (assumption) {own.evidence}" for own in found["contradicted"]]
    warnings += [f"Check {notice.message}" for notice in found["warnings"]]
    ranking = text([summary.ranking], 38, 17) + text((model.name for model in shown["models"]), 24, 14)
    decision = text([summary.decision], 60, 17) + 17 * (shown["grid"].lines if shown["grid"] else 0)
    decision += text([" ".join(f"{rule.name} {rule.description}" for rule in shown["in_use"])], 80, 13)
    height = (
        FURNITURE
        + text([report.title], 58, 28)
        + text([report.purpose, summary.agreement], 92, 18)
        + text([*warnings, *(f"{flip.statement} Assumption" for flip in summary.flips)], 112, 16)
        + text([report.commentary.get("summary")], 112, 18)
        + 45 * (bool(warnings) + ("summary" in report.commentary))
        + max(ranking, decision)
    )
    return "" if not 640 < height < 890 else "roomy" if height < 780 else "whole"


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
        longest = max(
            length(cell.preferred) // per_line + (verdict(cell) in DOUBTS) + cell.decided_by_capacity for cell in row
        )
        needed = 2 + max(length(scenario) // 16, longest)
        if rows and lines + needed > LINES:
            break
        rows.append(row)
        lines += needed
    return Grid(schemes, rows, len(cells) - len(rows) * len(schemes), lines)
