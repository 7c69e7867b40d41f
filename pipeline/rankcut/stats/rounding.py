"""Round numbers that keep their place among the scores."""

from decimal import ROUND_FLOOR, Context, Decimal


def shortest_between(low: float, high: float) -> float:
    """The number with the fewest significant digits that is above `low` and at most `high`. Of several, the highest."""
    if low < 0 <= high:
        return 0.0
    exact = Decimal(repr(high))
    rounded = (float(Context(prec=digits, rounding=ROUND_FLOOR).plus(exact)) for digits in range(1, 17))
    return next((number for number in rounded if number > low), high)
