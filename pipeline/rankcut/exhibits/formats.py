"""How each kind of value is written on the page and in the workbook."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from rankcut.text import spelling


@dataclass(frozen=True)
class Format:
    """How a column's values are written.

    `speller` takes the whole column and returns the function that writes one value, so that all share their decimals.
    """

    speller: Callable[[Sequence[Any]], Callable[[Any], str]]
    excel: str | None  # None for text
    is_interval: bool = False
    is_figure: bool = False  # text that is set like a number
    is_signed: bool = False  # a positive value has a plus sign

    @property
    def is_text(self) -> bool:
        return self.excel is None

    @property
    def interval(self) -> "Format":
        return replace(self, is_interval=True)


def each(spell: Callable[[Any], str], excel: str | None = "General") -> Format:
    return Format(lambda _: spell, excel)


def _amounts(column: Sequence[float]) -> Callable[[float], str]:
    largest = max(map(abs, column), default=0)
    whole = all(abs(value - round(value)) <= 1e-9 * abs(value) for value in column)
    decimals = 0 if whole or largest >= 100 else 1 if largest >= 10 else 2

    def spell(value: float) -> str:
        rounds_to_nothing = 1e-12 * largest < abs(value) < 10**-decimals
        return spelling.significant(value, 2) if rounds_to_nothing else spelling.fixed(value, decimals)

    return spell


def _rough(column: Sequence[float]) -> Callable[[float], str]:
    """Costs that have no interval to go by: three digits, or the whole number if it is below 1,000."""
    spell = _amounts(column)
    return lambda value: spell(float(f"{value:.3g}") if abs(value) >= 1000 else value)


def _distinct(column: Sequence[float]) -> Callable[[float], str]:
    """Enough decimals, up to six, to tell the largest value from the next."""
    leaders = sorted(set(column))[-2:]
    decimals = min(6, max((spelling.apart(a, b) for a, b in pairwise(leaders)), default=3))
    return lambda value: spelling.fixed(value, decimals)


def _difference(value: float) -> str:
    return spelling.fixed(value, min(8, spelling.apart(value, 0)))


def _points(change: float) -> str:
    return f"{'+' if change > 0 else ''}{spelling.fixed(100 * change, 1)}"


TEXT = each(str, None)
SPELT = Format(lambda _: str, None, is_figure=True)
AMOUNT = Format(_amounts, "#,##0.00")
ROUGH = Format(_rough, "#,##0.00")
COUNT = Format(_amounts, "#,##0")
LEADING = Format(_distinct, "0.0000")
DECIMAL = each(lambda value: spelling.fixed(value, 3), "0.0000")
DIFFERENCE = each(_difference, "0.0000")
RATIO = each(lambda value: spelling.fixed(value, 2), "0.00")
NUMBER = each(spelling.significant)
STATED = each(spelling.stated)
THRESHOLD = each(spelling.exact)
PERCENT = each(spelling.percent, "0.0%")
POINTS = replace(each(_points, "+0.0%;-0.0%;0.0%"), is_signed=True)
P_VALUE = each(spelling.p_value, "0.0000")


def runs(numbers: Sequence[int]) -> list[tuple[int, int]]:
    """Consecutive numbers as ranges: 1, 2, 3, 7 gives (1, 3) and (7, 7). A range needs three numbers or more."""
    found: list[list[int]] = []
    for number in sorted(set(numbers)):
        if found and found[-1][-1] == number - 1:
            found[-1].append(number)
        else:
            found.append([number])
    return [pair for run in found for pair in ([(run[0], run[-1])] if len(run) > 2 else [(n, n) for n in run])]
