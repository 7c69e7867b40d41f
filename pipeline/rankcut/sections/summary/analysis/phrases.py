"""Phrases that several of the summary's sentences use."""

from collections.abc import Collection, Sequence

from rankcut.records.base import Interval
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import cell_in_words, noise
from rankcut.text.money import money
from rankcut.text.spelling import counted, listed, quoted, significant

MOST_NAMED = 3


def names(rules: Sequence[str]) -> str:
    return listed([quoted(name) for name in rules], most=3)


def share_of(count: int, cells: list[Cell]) -> str:
    if count == len(cells):
        return "both combinations" if count == 2 else f"all {count} combinations"
    return f"{count} of the {len(cells)} combinations"


def where(count: int, cells: list[Cell]) -> str:
    """Such as " in 2 of the 6 combinations". A report with one cell needs no such words."""
    return f" in {share_of(count, cells)}" if len(cells) > 1 else ""


def named_cells(chosen: Collection[tuple[str, str]], cells: list[Cell]) -> str:
    """Some cells, given by scenario and cost scheme: in their names if that takes few words, and otherwise counted."""
    own = [cell for cell in cells if (cell.scenario, cell.cost_scheme) in chosen]
    others = [cell for cell in cells if (cell.scenario, cell.cost_scheme) not in chosen]
    if not others:
        return where(len(own), cells)
    schemes = list(dict.fromkeys(cell.cost_scheme for cell in own))
    if len(schemes) <= MOST_NAMED and not any(cell.cost_scheme in schemes for cell in others):
        return f" with {names(schemes)} costs"
    split = {cell.scenario for cell in others}
    whole = " with any costs" if any(cell.scenario in split for cell in own) else ""
    parts = list(dict.fromkeys(cell_in_words(c) if c.scenario in split else quoted(c.scenario) + whole for c in own))
    return f" {listed([f'in {part}' for part in parts])}" if len(parts) <= MOST_NAMED else where(len(own), cells)


def amount(value: float, cell: Cell, interval: Interval | None = None) -> str:
    """A cost, with the unit and the population without which it means nothing."""
    return f"{money(value, interval or noise(cell))} {cell.unit} per {significant(cell.population)} cases"


def to_settle(cells: list[Cell]) -> str:
    """It speaks only when more events would settle every close call."""
    needed = [cell.events_to_settle for cell in cells if cell.too_close_to_call]
    if not needed or None in needed:
        return ""
    most = float(f"{max(filter(None, needed)):.2g}")
    which = "it" if len(needed) == 1 else "each"
    return f" About {counted(most, 'more event')} would probably settle {which}, if the lead is real."
