"""Phrases that several of the summary's sentences use."""

from collections.abc import Collection, Sequence

from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Saving
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import InCell, basis, noise, place
from rankcut.text.messages import how_many, say
from rankcut.text.money import money
from rankcut.text.spelling import significant

COMMON_CASES = 1000  # savings for different populations are given for this many
STATED_RATES = "The advice assumes that the rules perform exactly as stated."


def where(records: Collection[InCell], decision: Decision, *, short: bool = False) -> str:
    """The cells' names after a space, or nothing in a report with one cell."""
    return f" {words}" if (words := place(records, decision, short=short)) else ""


def cell_of(record: InCell, decision: Decision) -> Cell:
    return next(c for c in decision.cells if (c.scenario, c.cost_scheme) == (record.scenario, record.cost_scheme))


def amount(value: float, cell: Cell, interval: Interval | None = None) -> str:
    """A cost, with the unit and the population without which it means nothing."""
    return f"{money(value, interval or noise(cell))} {basis(cell)}"


def roughly(number: float) -> str:
    return significant(float(f"{number:.2g}"))


def in_first_unit(savings: Sequence[Saving], decision: Decision) -> list[Saving]:
    """Costs in different units cannot be set side by side."""
    units = [cell_of(saving, decision).unit.casefold() for saving in savings]
    return [saving for saving, unit in zip(savings, units, strict=True) if unit == units[0]]


def size_of(savings: Sequence[Saving], decision: Decision) -> str:
    """Some savings or losses in one unit, for one population, with their cells. A span never reads as an interval."""
    cells = [cell_of(saving, decision) for saving in savings]
    cases = cells[0].population if len({cell.population for cell in cells}) == 1 else COMMON_CASES

    def scaled(saving: Saving, cell: Cell) -> tuple[float, Interval | None]:
        factor, ends = cases / cell.population, saving.interval
        return abs(saving.saving) * factor, ends and (ends[0] * factor, ends[1] * factor)

    ordered = sorted(zip(map(scaled, savings, cells), savings, strict=True), key=lambda pair: pair[0][0])
    (least, of_least), (most, of_most) = ordered[0], ordered[-1]
    if money(*least) == money(*most):
        message = "about {least} {unit} per {per}{where}" if least[1] else "{least} {unit} per {per}{where}"
    elif len(savings) == 2:
        message = "about {least} {unit} per {per}{at_least}, and {most}{at_most}"
    else:
        message = "{least} to {most} {unit} per {per}{where} (the lowest and highest estimates)"
    return say(
        message,
        least=money(*least),
        most=money(*most),
        unit=cells[0].unit,
        per=how_many(cases, "case"),
        where=where(savings, decision),
        at_least=where([of_least], decision),
        at_most=where([of_most], decision, short=True),
    )


def to_settle(cells: Sequence[Cell]) -> str:
    """It speaks only when more events would settle every close call."""
    needed = [cell.events_to_settle for cell in cells if cell.too_close_to_call]
    if not needed or not all(needed):
        return ""
    most = max(filter(None, needed))
    message = (
        "One more {event} may settle it."
        if most == 1
        else "About {number} more {events} would probably settle it, if the lead is real."
    )
    return say(message, number=roughly(most))


def larger_recent_saving(decision: Decision) -> str | None:
    """What an advised switch saves in the first cell since a change, if its whole interval is above the average."""
    advice, recent, cell = decision.recommendation, decision.since_change, decision.cells[0]
    if not (advice and advice.action == "switch" and recent):
        return None
    saving, average = (
        next((each for each in savings if each.rule == advice.rule), None)
        for savings in (recent.savings, decision.savings)
    )
    if not (saving and average and saving.interval and saving.interval[0] > max(average.saving, 0)):
        return None
    return amount(saving.saving, cell, saving.interval) + where([cell], decision)
