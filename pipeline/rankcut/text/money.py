"""Costs, with no more digits than their intervals support."""

import math

from rankcut.text.spelling import fixed, significant

NO_UNIT = "cost units"  # of a cost scheme that names none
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
    """Such as "2.47 million" or "55,000", for a sentence. Millions keep three digits at most."""
    return _spelt(value, interval, most_digits=3)


def _spelt(value: float, interval: tuple[float, float] | None, most_digits: int) -> str:
    shown, place = rounded(value, interval), last_place(interval)
    for power, word in SCALES:
        if abs(shown) >= 10**power:
            scaled = shown / 10**power
            if place is None:
                return f"{significant(scaled)} {word}"
            room = most_digits - len(str(int(abs(scaled))))
            return f"{fixed(scaled, max(min(power - place, room), 0))} {word}"
    return significant(shown, 3 if place is None else 12)


def with_unit(number: str, unit: str) -> str:
    """Such as "1,200 EUR" or "1 cost unit". The author's own unit stays as it was typed."""
    return f"{number} {'cost unit' if unit == NO_UNIT and number == significant(1) else unit}".rstrip()


def money_range(interval: tuple[float, float]) -> str:
    """Such as "2.21 to 2.73 million", with more digits if the ends would otherwise look alike."""
    spellings = ([_spelt(end, interval, digits) for end in interval] for digits in (3, 4, 5, 6))
    low, high = next((ends for ends in spellings if ends[0] != ends[1]), [money(end) for end in interval])
    scale = high.partition(" ")[2]
    return f"{low.removesuffix(f' {scale}')} to {high}"
