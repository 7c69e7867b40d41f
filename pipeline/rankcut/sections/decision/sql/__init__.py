"""The parts of a rule's SQL, which gives each row the same action in SQLite (from 3.39) and in PostgreSQL.

The table is taken to have the columns as the config spells them, with numbers stored as numbers, and dates as dates or
ISO text. A function that returns None was given something that the two databases cannot both be made to follow.
"""

import re
import string
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from rankcut.config.segments import CROSSED, SegmentColumn
from rankcut.records.base import EMPTY

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def identifier(name: str) -> str:
    """A column's name, quoted so that it can be neither a keyword nor more SQL."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | float) -> str:
    """Text in quotes, or a finite number with the fewest digits that give it back."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return repr(float(value) + 0.0).removesuffix(".0")


def first_of(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    """The result of the first branch whose condition holds. The results are SQL, so these can be nested."""
    whens = " ".join(f"WHEN {condition} THEN {result}" for condition, result in branches)
    return f"CASE {whens} ELSE {otherwise} END" if branches else otherwise


def case_expression(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    """The name of the first action whose condition holds, from pairs of a condition's SQL and an action's name."""
    return first_of([(condition, literal(action)) for condition, action in branches], literal(otherwise))


def condition_sql(where_text: str, types: Mapping[str, str]) -> str | None:
    """A step's `when`, given `Sample.column_types`. It may hold a bare OR, so bracket it before joining another."""
    from rankcut.sections.decision.sql import translation  # sqlglot is slow to load

    return translation.translated(where_text, translation.truth, types)


def expression_sql(text: str, types: Mapping[str, str]) -> str | None:
    """A score's `sql`, ready to be compared with a threshold. Bracket it before doing arithmetic with it."""
    from rankcut.sections.decision.sql import translation

    return translation.translated(text, translation.number, types)


def float32_bound(bound: float, *, splits_below: bool) -> str:
    """A bound for a Float32 column. rankcut takes a stored 0.7 for 0.7, but a database for 0.699999988.

    `splits_below` is true for >= and <, which part the values just below the bound, and false for > and <=.
    """
    with np.errstate(over="ignore"):
        stored = np.float32(bound)
    if float(str(stored)) != bound or float(stored) == bound or (float(stored) > bound) == splits_below:
        return literal(bound)
    nine_digits = Context(prec=9, rounding=ROUND_FLOOR if splits_below else ROUND_CEILING)
    return literal(float(nine_digits.plus(Decimal(float(stored)))))


def as_double(sql: str) -> str:
    """Arithmetic that starts from this is done in doubles, as rankcut's is, and never in integers or decimals."""
    return f"CAST({sql} AS DOUBLE PRECISION)"


def as_text(column: str) -> str:
    """A column of any type as trimmed text, which is how rankcut reads it."""
    return f"TRIM(CAST({identifier(column)} AS TEXT))"


def is_empty(column: str) -> str:
    return f"COALESCE({as_text(column)}, '') = ''"


def _is_one_of(sql: str, texts: Sequence[str]) -> str:
    first, *rest = map(literal, dict.fromkeys(texts))
    return f"{sql} IN ({', '.join([first, *rest])})" if rest else f"{sql} = {first}"


def has_value(column: str, value: str) -> str:
    """Whether a column holds this label or code, in any letter case, and whether as text, a number or a truth value."""
    spellings = {"true": ["true", "t", "1", "1.0"], "false": ["false", "f", "0", "0.0"]}
    spellings |= {"1": ["1", "1.0", "true"], "0": ["0", "0.0", "false"]}
    # SQLite lowers only ASCII letters, so the usual spellings of the others are listed.
    cased = [text.translate(_ASCII_LOWER) for text in (value.lower(), value, value.upper(), value.capitalize())]
    return _is_one_of(f"LOWER({as_text(column)})", spellings.get(value.lower()) or [*cased, *_with_point(value)])


def in_group(parts: Sequence[SegmentColumn], name: str, types: Mapping[str, str]) -> str:
    """Whether a row is in the group of this name, given the columns of `Config.grouping`."""
    values = [value.replace(r"\×", "×") for value in name.split(CROSSED)] if len(parts) > 1 else [name]
    return " AND ".join(_has_group_value(part, value, types) for part, value in zip(parts, values, strict=True))


def _has_group_value(part: SegmentColumn, value: str, types: Mapping[str, str]) -> str:
    if value == EMPTY:
        return is_empty(part.column)
    if part.edges:
        band, column = part.bands.index(value), identifier(part.column)
        is_narrow = types.get(part.column) == "float32"
        edges = [float32_bound(edge, splits_below=True) if is_narrow else literal(edge) for edge in part.edges]
        lower = [f"{column} >= {edge}" for edge in edges[:band][-1:]]
        return " AND ".join([*lower, *(f"{column} < {edge}" for edge in edges[band:][:1])])
    if value in ("true", "false"):  # SQLite stores a truth value as 1 or 0
        return _is_one_of(as_text(part.column), [value, "1" if value == "true" else "0"])
    value = value[1:-1] if value.strip('"') == EMPTY else value  # a real "(empty)" was named in quotes
    return _is_one_of(as_text(part.column), [value, *_with_point(value)])


def _with_point(value: str) -> list[str]:
    """How SQLite spells a whole number in a column of doubles."""
    return [f"{value}.0"] if re.fullmatch(r"0|-?[1-9][0-9]*", value) else []
