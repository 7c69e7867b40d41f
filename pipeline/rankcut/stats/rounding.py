"""Round numbers that keep their place among the scores."""

from collections.abc import Iterator
from decimal import ROUND_FLOOR, Context, Decimal

_DOWNWARDS = [Context(prec=digits, rounding=ROUND_FLOOR) for digits in range(1, 18)]


def rounded_down(value: float) -> Iterator[float]:
    """The value rounded down to one significant digit, then to two, and so on. The last is the value itself."""
    exact = Decimal(repr(value))
    return (float(context.plus(exact)) for context in _DOWNWARDS)


def shortest_between(low: float, high: float) -> float:
    """The number with the fewest significant digits that is above `low` and at most `high`. Of several, the highest."""
    if low < 0 <= high:
        return 0.0
    return next((number for number in rounded_down(high) if number > low), high)
