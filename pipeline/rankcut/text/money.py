"""Costs, with no more digits than their intervals support."""

import math

from rankcut.text.spelling import fixed, significant

SCALES = ((12, "trillion"), (9, "billion"), (6, "million"))


def last_place(interval: tuple[float, float] | None) -> int | None:
    """The power of ten to round to, so that the interval's half-width keeps two digits. None for an exact cost."""
    if interval is None or not interval[1] > interval[0]:
        return None
    return math.floor(math.log10((interval[1] - interval[0]) / 2)) - 1


def rounded(value: float, interval: tuple[float, float] | None) -> float:
    """A value that is not zero keeps at least one digit, so that rounding never hides its sign."""
    place = last_place(interval)
    if place is None or value == 0:
        return value
    return round(value, -min(place, math.floor(math.log10(abs(value)))))


def money(value: float, interval: tuple[float, float] | None = None) -> str:
    """Such as "2.47 million" or "55,000", for a sentence. Without an interval, millions keep three digits."""
    shown, place = rounded(value, interval), last_place(interval)
    for power, word in SCALES:
        if abs(shown) >= 10**power:
            scaled = shown / 10**power
            return f"{significant(scaled) if place is None else fixed(scaled, min(max(power - place, 0), 3))} {word}"
    return significant(shown, 3 if place is None else 12)


def money_range(interval: tuple[float, float]) -> str:
    """Such as "2.21 to 2.73 million"."""
    low, high = (money(end, interval) for end in interval)
    scale = high.partition(" ")[2]
    return f"{low.removesuffix(f' {scale}')} to {high}"
