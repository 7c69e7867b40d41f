"""The words for a cell and for its verdict, wherever they appear."""

from rankcut.sections.decision.records.costs import Cell, CellVerdict, Projection, TippingPoint
from rankcut.text.spelling import apart, counted, fixed, quoted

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


def capacity_in_words(projection: Projection) -> str | None:
    if projection.capacity_in_doubt:
        return "may be exceeded" if projection.within_capacity else "may be met"
    return None if projection.within_capacity else "exceeded"


def cause_in_words(tip: TippingPoint) -> str:
    """What ends a sentence that names the preferred rule and then its successor. Cost needs no mention."""
    if tip.cause == "over_capacity":
        return ", because the former goes over capacity"
    return ", because the latter comes within capacity" if tip.cause == "within_capacity" else ""


def level(confidence: float) -> str:
    """A confidence level, such as 95% or 99.98%. It is never rounded to 100%."""
    digits = fixed(100 * confidence, apart(100 * confidence, 100, 2))
    return f"{digits.rstrip('0').rstrip('.')}%"


def basis(cell: Cell) -> str:
    """The unit and the population, without which a cost is never shown."""
    return f"{cell.unit} per {counted(cell.population, 'case')}"
