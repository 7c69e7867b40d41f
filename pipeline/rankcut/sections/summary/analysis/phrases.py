"""Phrases that several of the summary's sentences use."""

from collections.abc import Sequence

from rankcut.sections.decision.records.costs import Cell
from rankcut.text.spelling import listed, quoted, significant


def names(rules: Sequence[str]) -> str:
    return listed([quoted(name) for name in rules], most=3)


def share_of(count: int, cells: list[Cell]) -> str:
    if count == len(cells):
        return "both combinations" if count == 2 else f"all {count} combinations"
    return f"{count} of the {len(cells)} combinations"


def where(count: int, cells: list[Cell]) -> str:
    """Such as " in 2 of the 6 combinations". A report with one cell needs no such words."""
    return f" in {share_of(count, cells)}" if len(cells) > 1 else ""


def amount(value: float, cell: Cell) -> str:
    """A cost, with the unit and the population without which it means nothing."""
    return f"{significant(value)} {cell.unit} per {significant(cell.population)} cases"
