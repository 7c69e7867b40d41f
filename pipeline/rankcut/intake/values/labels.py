"""Outcomes and predicted classes. Only a column's distinct values are looked at as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import polars as pl

from rankcut.errors import InputError
from rankcut.intake.batch import ABSENT, SourceColumn, as_text, shown
from rankcut.intake.request import name_key
from rankcut.intake.values.codes import named_values

MOST_SPELLINGS = 200
NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]*)?(e[-+]?[0-9]{1,3})?")


@dataclass(frozen=True)
class LabelValue:
    """A value of a label or flag column other than the event: its spelling, its count, and where it first occurs."""

    spelling: str
    rows: int
    first: Callable[[], str]

    def __add__(self, later: "LabelValue") -> "LabelValue":
        return LabelValue(min(self.spelling, later.spelling), self.rows + later.rows, self.first)


def label_key(text: str) -> str | Decimal:
    """Equal for equal labels: spacing and case do not count, and 1, 1.0 and true are one value."""
    key = name_key(text)
    key = {"true": "1", "false": "0"}.get(key, key)
    return Decimal(key.replace(",", ".")) if NUMBER.fullmatch(key) else key


def spelled_like(column: SourceColumn, event: str) -> pl.Series:
    """The column's value labels if the event is given as one of them, and otherwise its stored values."""
    names = column.value_labels or {}
    named = [code for code, name in names.items() if label_key(name) == label_key(event)]
    if not named:
        return column.values
    if clash := [code for code in names if label_key(code) == label_key(event) and code not in named]:
        raise InputError(
            f"{column.place(0)}: in column {column.name!r}, {event!r} is both the code of {shown(names[clash[0]])} and "
            f"the value label of the code {named[0]}. Set data.event to {names[clash[0]]!r} for the first, or to "
            f"{named[0]!r} for the second; if those clash too, remove the value labels.",
            cause="bad_value",
            columns=[column.name],
        )
    return named_values(column)


def classify(column: SourceColumn, event: str) -> tuple[pl.Series, dict[str | Decimal, LabelValue]]:
    """Give true for the event, null for a missing value and false otherwise, with the other values by `label_key`."""
    values = spelled_like(column, event)
    if values.dtype in (pl.Categorical, pl.Enum, pl.Null):
        values = values.cast(pl.String)
    distinct = values.unique().drop_nulls()
    if len(distinct) > MOST_SPELLINGS:
        raise InputError(
            f"{column.place(0)}: column {column.name!r} has over {MOST_SPELLINGS} different values, "
            "but must hold two classes. Name another column.",
            cause="bad_value",
            columns=[column.name],
        )
    marked = pl.repeat(False, len(values), eager=True)
    known = marked
    others: dict[str | Decimal, LabelValue] = {}
    for index, text in enumerate(as_text(distinct).fill_null("")):
        key = label_key(text)
        if key != label_key(event) and key in ABSENT:
            continue
        rows = (values == distinct.slice(index, 1)).fill_null(False)
        known = known | rows
        if key == label_key(event):
            marked = marked | rows
            continue
        seen = LabelValue(text, int(rows.sum()), partial(column.place, rows.arg_max() or 0))
        others[key] = others[key] + seen if key in others else seen
    return (marked if known.all() else marked.set(~known, None)), others


def refuse_third_class(name: str, event: str, others: list[LabelValue]) -> None:
    """Refuse a label with more than two values. The message points at the rarest, which is the likeliest mistake."""
    if len(others) < 2:
        return
    *usual, odd = sorted(others, key=lambda seen: (-seen.rows, seen.spelling))
    if odd.spelling.casefold() == name.casefold():
        raise InputError(f"{odd.first()}: this row repeats the header. Remove it.", cause="bad_value")
    if odd.rows == 1 and len(usual) == 1 and odd.spelling.isdecimal() and Decimal(odd.spelling) > 2:
        raise InputError(
            f"{odd.first()}: column {name!r} is {odd.spelling}, which is neither of its two classes. "
            "Remove the row if it holds totals, and otherwise correct it.",
            cause="bad_value",
            columns=[name],
        )
    beside = ", ".join(shown(seen.spelling) for seen in usual[:6]) + (", ..." if len(usual) > 6 else "")
    raise InputError(
        f"{odd.first()}: column {name!r} is {shown(odd.spelling)}, and elsewhere {beside}. It may hold only the event "
        f"{event!r} and one other value. Check data.event, then correct the rows or leave them out with data.where.",
        cause="bad_value",
        columns=[name],
    )
