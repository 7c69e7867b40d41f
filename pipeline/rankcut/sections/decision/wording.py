"""The words for a cell and for its verdict, wherever they appear."""

from rankcut.sections.decision.records.costs import Cell, CellVerdict
from rankcut.text.spelling import counted, quoted

VERDICT_WORDS: dict[CellVerdict, str] = {
    "clear": "clear",
    "too_close": "too close to call",
    "tie": "tie",
    "untested": "untested",
    "no_rival": "no rival",
}
DOUBTS = {VERDICT_WORDS["too_close"]: "*", VERDICT_WORDS["tie"]: "="}  # how a crowded grid marks them


def verdict(cell: Cell) -> str:
    """How sure the preference is, in a few words."""
    return VERDICT_WORDS[cell.verdict]


def cell_in_words(cell: Cell) -> str:
    return f"{quoted(cell.scenario)} with {quoted(cell.cost_scheme)} costs"


def basis(cell: Cell) -> str:
    """The unit and the population, without which a cost is never shown."""
    return f"{cell.unit} per {counted(cell.population, 'case')}"
