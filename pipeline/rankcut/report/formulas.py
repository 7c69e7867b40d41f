"""Spreadsheet formulas that carry their results, so that a viewer which does not calculate has something to show.

>>> price, cases = Formula("B1", 2.5), Formula("B2", 10)
>>> cases * (1 - price)
Formula(text='B2*(1-B1)', value=-15.0, binding=2)
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

COMPARISON, SUM, PRODUCT, ATOM = range(4)


@dataclass(frozen=True)
class Formula:
    """A constant, a reference to a cell or a range, or an expression of those."""

    text: str
    value: Any  # a number, a text or a truth value; None for an empty cell, and a list for a range
    binding: int = ATOM  # how tightly its outermost operator binds

    def __add__(self, other: "Operand") -> "Formula":
        return _infix(self, "+", other, SUM, operator.add)

    def __sub__(self, other: "Operand") -> "Formula":
        return _infix(self, "-", other, SUM, operator.sub)

    def __rsub__(self, other: float) -> "Formula":
        return _infix(other, "-", self, SUM, operator.sub)

    def __mul__(self, other: "Operand") -> "Formula":
        return _infix(self, "*", other, PRODUCT, operator.mul)

    def __truediv__(self, other: "Operand") -> "Formula":
        """Dividing by 0 is no error here, since it may be in the branch of an IF that is not taken."""
        return _infix(self, "/", other, PRODUCT, lambda a, b: a / b if b else math.nan)

    def __le__(self, other: "Operand") -> "Formula":
        return _infix(self, "<=", other, COMPARISON, operator.le)


Operand = Formula | float | str


def _formula(operand: Operand) -> Formula:
    if isinstance(operand, Formula):
        return operand
    return Formula('"' + operand.replace('"', '""') + '"' if isinstance(operand, str) else repr(operand), operand)


def _infix(left: Operand, sign: str, right: Operand, binding: int, apply: Callable[[Any, Any], Any]) -> Formula:
    a, b = _formula(left), _formula(right)
    text = (
        (a.text if a.binding >= binding else f"({a.text})") + sign + (b.text if b.binding > binding else f"({b.text})")
    )
    return Formula(text, apply(a.value or 0, b.value or 0), binding)


def _call(name: str, apply: Callable[..., Any], *operands: Operand) -> Formula:
    arguments = list(map(_formula, operands))
    return Formula(f"{name}({','.join(each.text for each in arguments)})", apply(*(each.value for each in arguments)))


def span(cells: Sequence[Formula]) -> Formula:
    """The range of these neighbouring cells of one sheet."""
    return Formula(f"{cells[0].text}:{cells[-1].text.rpartition('!')[2]}", [cell.value for cell in cells])


def added(terms: Iterable[Formula]) -> Formula:
    first, *rest = list(terms) or [_formula(0)]
    return sum(rest, first)


def total(cells: Formula) -> Formula:
    return _call("SUM", sum, cells)


def at_least_zero(number: Formula) -> Formula:
    return _call("MAX", max, number, 0)


def choice(condition: Formula, then: Operand, otherwise: Operand) -> Formula:
    return _call("IF", lambda holds, a, b: a if holds else b, condition, then, otherwise)


def number_or(cell: Formula, otherwise: Operand) -> Formula:
    """The cell's number or, if it is empty or holds text, the other value."""
    return choice(_call("ISNUMBER", lambda value: isinstance(value, int | float), cell), cell, otherwise)


def item(cells: Formula, position: Formula) -> Formula:
    """The first cell has position 1."""
    return _call("INDEX", lambda values, at: values[at - 1], cells, position)


def count_up_to(cells: Formula, bound: Formula) -> Formula:
    """How many of the cells are at most the bound."""
    return Formula(f"SUMPRODUCT(--({cells.text}<={bound.text}))", sum(value <= bound.value for value in cells.value))


def position_of_least(cells: Formula) -> Formula:
    """Of the first cell with the lowest number. Text is passed over."""
    least = _call("MIN", lambda values: min(value for value in values if not isinstance(value, str)), cells)
    return _call("MATCH", lambda wanted, values, _: values.index(wanted) + 1, least, cells, 0)
