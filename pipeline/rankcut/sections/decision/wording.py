"""The words for a cell and for its verdict, wherever they appear."""

from rankcut.config.costs import OUTCOME_WORDS
from rankcut.records.base import Interval
from rankcut.sections.decision.records.costs import (
    Cell,
    CellVerdict,
    CostScheme,
    Projection,
    RangeChange,
    RangedValue,
    TippingPoint,
)
from rankcut.text.spelling import apart, counted, fixed, percent, quoted, significant

VERDICT_WORDS: dict[CellVerdict, str] = {
    "clear": "clear",
    "too_close": "too close to call",
    "tie": "tie",
    "untested": "untested",
    "no_rival": "no rival",
}
SHORT_NAME = 20  # a longer name is not repeated within a sentence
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


def value_in_words(quantity: RangedValue, value: float, scheme: CostScheme) -> tuple[str, str]:
    """A value that has a range: its name, and the value as it is spelt."""
    if quantity == "prevalence":
        return "prevalence", percent(value)
    column = getattr(scheme, quantity).column
    return f"the cost of {OUTCOME_WORDS[quantity]}", significant(value) + (f" × {column}" if column else "")


def change_in_words(change: RangeChange, scheme: CostScheme) -> str:
    """Such as "“A” once prevalence is above 5.7%"."""
    what, value = value_in_words(change.quantity, change.value, scheme)
    capacity = "" if change.cause == "cost" else ", because of capacity"
    return f"{quoted(change.successor)} once {what} is {'above' if change.rising else 'below'} {value}{capacity}"


def level(confidence: float) -> str:
    """A confidence level, such as 95% or 99.98%. It is never rounded to 100%."""
    digits = fixed(100 * confidence, apart(100 * confidence, 100, 2))
    return f"{digits.rstrip('0').rstrip('.')}%"


def basis(cell: Cell) -> str:
    """The unit and the population, without which a cost is never shown."""
    return f"{cell.unit} per {counted(cell.population, 'case')}"


def noise(cell: Cell) -> Interval | None:
    """The interval of the preferred rule's lead. It sets the digits of the cell's costs that have none of their own."""
    return next((cost.excess_interval for cost in cell.costs if cost.rule == cell.runner_up), None)
