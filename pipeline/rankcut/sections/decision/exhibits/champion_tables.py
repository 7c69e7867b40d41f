"""The tables of what leaving the champion would save."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rankcut.exhibits.formats import AMOUNT, ROUGH, THRESHOLD, each
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.decision.exhibits.cost_tables import CELL, cell_heading, in_cell
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Saving
from rankcut.sections.decision.wording import level
from rankcut.text.spelling import counted, quoted

MOST_SAVINGS = 18


def tables(decision: Decision) -> Iterator[Table]:
    if not decision.champion or not decision.savings:
        return
    champion = quoted(decision.champion)
    yield _savings("savings", f"What each rule would save against {champion}", "", decision.savings, decision)
    if (recent := decision.since_change) and recent.events is not None:
        periods = " to ".join(dict.fromkeys([recent.first_period, recent.last_period]))
        subtitle = f"Measured on {periods} alone, with {counted(recent.events, 'event')}"
        yield _savings(
            "savings-since-change", "The savings since the rates changed", subtitle, recent.savings, decision
        )
    yield Table(
        "threshold-moves",
        f"Where moving the threshold of {champion} would save more than switching",
        _with_cells(decision.threshold_moves, decision),
        [
            Column("Scenario", "scenario"),
            Column("Cost scheme", "cost_scheme"),
            Column("Threshold", "threshold", THRESHOLD),
            Column("Against the champion", "saving", ROUGH, over="Saving, in-sample"),
            Column("Against the cheapest rule", "beyond_switching", ROUGH, over="Saving, in-sample"),
            Column("Unit", "unit"),
            Column("Per cases", "population", AMOUNT),
        ],
        notes=["Found with hindsight, so these savings are optimistic. To test one, add it as a min_cost threshold."],
        abridge=Abridge(12),
    )


def _with_cells(records: list[Any], decision: Decision) -> list[Any]:
    cells = {(cell.scenario, cell.cost_scheme): cell for cell in decision.cells}
    return [in_cell(cells[record.scenario, record.cost_scheme], record) for record in records]


def _finding(saving: Saving) -> str:
    if not saving.usable:
        return "cannot be used"
    if saving.beats_clearly:
        return "clear saving" if saving.clear else "the champion is over capacity"
    if saving.beats_champion:
        return "capacity in doubt" if saving.capacity_in_doubt else "could be noise"
    return (
        "dearer, but could be noise"
        if saving.saving < 0 and saving.interval and saving.interval[1] >= 0
        else "no saving"
    )


def _savings(key: str, title: str, subtitle: str, savings: list[Saving], decision: Decision) -> Table:
    confidence = next((level(saving.level) for saving in savings if saving.level), None)
    notes = ["A saving is the champion's cost less the rule's. It leaves out the cost of making the switch."]
    if confidence == "95%":
        notes.append("Intervals are 95%.")
    elif confidence:
        notes.append(f"Intervals are widened to {confidence} for the number of rival rules.")
    if any(saving.clear and not saving.interval for saving in savings):
        rates = "Stated" if any(rule.method == "stated" for rule in decision.rules) else "The baselines'"
        notes.append(f"{rates} rates have no interval, so any saving between them counts as clear.")
    if any(rule.cross_validated for rule in decision.rules):
        notes.append("An interval that involves a chosen threshold is wider than its level, to allow for the choosing.")
        if key != "savings":
            notes.append("Such a threshold is not cross-validated again here, so its saving is slightly optimistic.")
    return Table(
        key,
        title,
        _with_cells(savings, decision),
        [
            *CELL,
            Column("Rule", "rule"),
            Column("Saving", "saving", AMOUNT, rounded_to="interval"),
            Column("Interval", "interval", AMOUNT.interval, rounded_to="interval"),
            Column("Level", "level", each(level, "0.00%"), on_page=False),
            Column("Finding", _finding),
        ],
        subtitle=subtitle,
        notes=notes,
        group=cell_heading,
        tone=lambda saving: "strong" if saving.beats_clearly else "",
        abridge=_largest_of_each_cell(savings, decision),
    )


def _largest_of_each_cell(savings: list[Saving], decision: Decision) -> Abridge:
    baselines = {rule.name for rule in decision.rules if not rule.model}
    ranks: dict[tuple[str, str, str], float] = {}
    taken: Counter[tuple[str, str]] = Counter()
    for saving in sorted(savings, key=lambda saving: (not saving.usable, -saving.saving)):
        cell = saving.scenario, saving.cost_scheme
        is_idle = saving.rule in baselines and not saving.beats_champion and taken[cell]
        ranks[*cell, saving.rule] = math.inf if is_idle else taken[cell]
        taken[cell] += 1
    kept = "the largest savings in each combination, without the baselines that save nothing"
    return Abridge(MOST_SAVINGS, lambda row: ranks[row.scenario, row.cost_scheme, row.rule], kept)
