"""The words for a cell and for its verdict, wherever they appear."""

from collections.abc import Collection
from typing import Protocol

from rankcut.config.prices import price_in_words as price_in_words
from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell, CellVerdict, CostScheme, InputChange
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import apart, listed, percent, quoted, significant, whole

VERDICT_WORDS: dict[CellVerdict, str] = {
    "clear": "clear",
    "too_close": "too close to call",
    "tie": "tie",
    "untested": "untested",
    "no_rival": "no rival",
}
SHORT_NAME = 20  # a longer name is not repeated within a sentence
MOST_NAMED = 2  # scenarios, cost schemes or cells in one phrase
DOUBTS = {VERDICT_WORDS["too_close"]: "*", VERDICT_WORDS["tie"]: "="}  # how a crowded grid marks them


class InCell(Protocol):
    @property
    def scenario(self) -> str: ...
    @property
    def cost_scheme(self) -> str: ...


def verdict(cell: Cell) -> str:
    """How sure the preference is, in a few words."""
    return VERDICT_WORDS[cell.verdict]


def names(rules: Collection[str]) -> str:
    return listed([quoted(name) for name in rules], most=3)


def place(records: Collection[InCell], decision: Decision, *, short: bool = False) -> str:
    """Which cells these are, such as "in the “calm” scenario". A report with one cell needs no words.

    `short` is for a sentence that has already spoken of scenarios, and gives "in “calm”".
    """
    own = dict.fromkeys((record.scenario, record.cost_scheme) for record in records)
    scenarios, schemes = dict.fromkeys(s for s, _ in own), dict.fromkeys(c for _, c in own)
    all_scenarios, all_schemes = len(scenarios) == len(decision.scenarios), len(schemes) == len(decision.cost_schemes)
    total = len(decision.scenarios) * len(decision.cost_schemes)
    if len(own) == total:
        if len(scenarios) > 1 and len(schemes) > 1:
            return say("in every scenario, with any costs")
        if len(schemes) > 1:
            return say("with both cost schemes" if total == 2 else "with every cost scheme")
        return "" if total == 1 else say("in both scenarios" if total == 2 else "in every scenario")
    if len(own) == len(scenarios) * len(schemes):
        if all_schemes and len(scenarios) <= MOST_NAMED:
            message = "in the {scenarios} scenarios" if len(scenarios) > 1 else "in the {scenarios} scenario"
            return say("in {scenarios}" if short else message, scenarios=names(scenarios))
        if all_scenarios and len(schemes) <= MOST_NAMED:
            return say("with {schemes} costs", schemes=names(schemes))
        if max(len(scenarios), len(schemes)) <= MOST_NAMED:
            return say("in {scenarios} with {schemes} costs", scenarios=names(scenarios), schemes=names(schemes))
    return say("in {count} of the {total} combinations", count=whole(len(own)), total=whole(total))


def located(sentence: str, records: Collection[InCell], decision: Decision) -> str:
    """A sentence that begins with a name or a small letter, after the cells that it is about."""
    where = place(records, decision)
    text = say("{where}, {sentence}", where=where, sentence=sentence) if where else sentence
    return text[:1].upper() + text[1:]


def value_in_words(quantity: str, value: float, scheme: CostScheme) -> tuple[str, str]:
    """A value that has a range: its name, and the value as it is spelt."""
    if quantity == "prevalence":
        return say("the {event} rate"), percent(value)
    typed = scheme.input(quantity)
    return typed.title, typed.spelt(value, 3)


def change_in_words(change: InputChange, scheme: CostScheme) -> str:
    """Such as "“A” once the fraud rate is above 5.7%"."""
    what, value = value_in_words(change.quantity, change.value, scheme)
    message = "{rule} once {what} is above {value}" if change.rising else "{rule} once {what} is below {value}"
    return say(message, rule=quoted(change.successor), what=what, value=value)


def level(confidence: float) -> str:
    """A confidence level, such as 95% or 99.98%. It is never rounded to 100%."""
    return say("{number}%", number=significant(100 * confidence, 2 + apart(100 * confidence, 100, 2)))


def basis(cell: Cell) -> str:
    """The unit and the population, without which a cost is never shown."""
    return say("{unit} per {population}", unit=cell.unit, population=how_many(cell.population, "case"))


def noise(cell: Cell) -> Interval | None:
    """The interval of the preferred rule's lead. It sets the digits of the cell's costs that have none of their own."""
    return next((cost.excess_interval for cost in cell.costs if cost.rule == cell.runner_up), None)
