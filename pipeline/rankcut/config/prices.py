"""What each action costs for an event and for a non-event, from the numbers that the author typed.

The four prices of a confusion matrix, and `loss` with `actions`, are two spellings of one table.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from rankcut.text.messages import say
from rankcut.text.money import with_unit
from rankcut.text.spelling import significant

FourPrices = Literal["false_positive", "false_negative", "true_positive", "true_negative"]
PriceName = FourPrices | Literal["loss", "cost", "stops", "harm"]
FOUR_PRICES: dict[FourPrices, tuple[bool, int]] = {  # whether it is an event's, and the place of its action
    "false_negative": (True, 0),
    "false_positive": (False, 1),
    "true_positive": (True, 1),
    "true_negative": (False, 0),
}
TITLES: dict[PriceName, str] = {
    "false_negative": "the cost of a missed {event}",
    "false_positive": "the cost of a false alarm",
    "true_positive": "the cost of a caught {event}",
    "true_negative": "the cost of a correct pass",
    "loss": "the loss from {an_event}",
    "cost": "the cost of “{action}”",
    "stops": "the share of the loss that “{action}” stops",
    "harm": "the harm of “{action}” to {a_non_event}",
}
Terms = dict[str | None, float]  # a price: the factor of each amount column, with None for its fixed part


@dataclass(frozen=True)
class PriceInput:
    """One number in a cost scheme."""

    price: PriceName
    value: float  # the midpoint, if it is a range
    action: str | None = None  # for `cost`, `stops` and `harm`
    column: str | None = None  # the amount that it multiplies
    between: tuple[float, float] | None = None
    beside_column: bool = False  # it is the `fixed` part of a price that also has a column

    @property
    def key(self) -> str:
        """Its name in results.json, such as `false_negative`, `review.stops` or `decline.harm.fixed`."""
        return ".".join(filter(None, [self.action, self.price, "fixed" if self.beside_column else None]))

    @property
    def title(self) -> str:
        """Such as "the cost of a false alarm"."""
        title = say(TITLES[self.price], action=self.action)
        return say("the fixed part of {price}", price=title) if self.beside_column else title

    def spelt(self, value: float, digits: int = 12, unit: str = "") -> str:
        """A value of it, as it was typed: a share, a factor with its column, or a sum with any `unit`."""
        if self.price == "stops":
            return say("{number}%", number=significant(100 * value, digits))
        if self.column:
            return say("{number} × {column}", number=significant(value, digits), column=self.column)
        return with_unit(significant(value, digits), unit)


def price_in_words(parts: Iterable[PriceInput]) -> str:
    """One price, such as "15 + 0.02 × amount" or "800 (500 to 1,100)"."""

    def with_range(part: PriceInput) -> str:
        if not part.between:
            return part.spelt(part.value)
        low, high = map(part.spelt, part.between)
        return say("{value} ({low} to {high})", value=part.spelt(part.value), low=low, high=high)

    return " + ".join(map(with_range, parts)) or "0"


def price_table(inputs: Iterable[PriceInput], actions: Sequence[str]) -> dict[tuple[bool, int], Terms]:
    """The price of a case, by whether it is an event and by the place of its action.

    An event costs cost + (1 − stops) × loss, and a non-event cost + harm. So a price is linear in each single input.
    """
    inputs = list(inputs)
    table: dict[tuple[bool, int], Terms] = {
        (event, place): defaultdict(float) for event in (True, False) for place in range(len(actions))
    }
    stopped = {each.action: each.value for each in inputs if each.price == "stops"}
    for each in inputs:
        if each.price in FOUR_PRICES:
            table[FOUR_PRICES[each.price]][each.column] += each.value
        elif each.price == "loss":
            for place, action in enumerate(actions):
                table[True, place][each.column] += (1 - stopped.get(action, 0.0)) * each.value
        elif each.price != "stops":
            for event in (True, False) if each.price == "cost" else (False,):
                table[event, actions.index(each.action or "")][each.column] += each.value
    return table
