"""The tables of what would settle a close call, and of whether a choice holds across the stated ranges."""

from collections.abc import Iterator

from rankcut.exhibits.formats import ROUGH
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.decision.exhibits.cost_tables import MOST_CELLS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import basis, change_in_words, value_in_words
from rankcut.text.messages import say
from rankcut.text.spelling import listed, quoted, stated_percent

CHOICE = [Column("Scenario", "scenario"), Column("Cost scheme", "cost_scheme"), Column("Preferred", "preferred")]


def tables(decision: Decision) -> Iterator[Table]:
    yield Table(
        "close-calls",
        "What would settle the close calls",
        [cell for cell in decision.cells if cell.events_to_settle or "events_to_settle" in cell.undefined],
        [
            *CHOICE,
            Column(say("Further {events}"), "events_to_settle", ROUGH),
            Column("Expected loss from choosing now", "expected_loss", ROUGH),
            Column("In", basis),
        ],
        notes=[
            say("That many {events} give about an 80% chance of a clear result, if the observed lead is true."),
            say("Where the expected loss is small, waiting gains little."),
        ],
        abridge=Abridge(MOST_CELLS),
        on_page=decision.costs_hold and (not decision.recommendation or decision.recommendation.action == "undecided"),
    )
    yield _ranges(decision)


def _ranges(decision: Decision) -> Table:
    schemes = {scheme.name: scheme for scheme in decision.cost_schemes}

    def changes(cell: Cell) -> str | None:
        found = [f"To {change_in_words(change, schemes[cell.cost_scheme])}." for change in cell.changes_in_ranges]
        return " ".join(found) or (None if cell.holds_across_ranges else "Only when several values move together.")

    def worst(cell: Cell) -> str | None:
        if not (case := cell.worst_in_ranges):
            return None
        values = [" at ".join(value_in_words(*entry, schemes[cell.cost_scheme])) for entry in case.values.items()]
        return f"Against {quoted(case.cheapest)}, with {listed(values, 5)}."

    def holds(cell: Cell) -> str:
        return "yes" if cell.holds_across_ranges else "no"

    cells = [cell for cell in decision.cells if cell.holds_across_ranges is not None]
    ranged = [scenario for scenario in decision.scenarios if scenario.prevalence_range]
    spans = ["{} to {} in {}".format(*map(stated_percent, s.prevalence_range or ()), quoted(s.name)) for s in ranged]
    one_basis = len(set(map(basis, cells))) == 1
    return Table(
        "ranges",
        "Does the choice hold across the stated ranges?",
        cells,
        [
            *CHOICE,
            Column("Holds", holds),
            Column("Where it changes", changes),
            Column("Amount", "regret_across_ranges", ROUGH, over="The most that it can lose"),
            Column("In", basis, over="The most that it can lose", on_page=not one_basis),
            Column("Where", worst, over="The most that it can lose"),
        ],
        subtitle=basis(cells[0]) if one_basis else "",
        notes=[
            *([say("The {event} rate runs from {spans}.", spans=listed(spans))] if spans else []),
            "Each change moves one value, with the others at their midpoints. Sampling error is left out.",
        ],
        abridge=Abridge(MOST_CELLS, lambda cell: bool(cell.holds_across_ranges), "first those that do not hold"),
        on_page=decision.costs_hold and not all(cell.holds_across_ranges for cell in cells),
    )
