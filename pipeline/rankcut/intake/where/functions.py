"""The operators and functions that a condition may use on values of a fixed kind."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from sqlglot import exp

from rankcut.intake.where.conversions import ValueKind

NUMBER, TEXT, TIME, TRUTH = ValueKind.NUMBER, ValueKind.TEXT, ValueKind.TIME, ValueKind.TRUTH
DECIMAL_DIGITS = 15  # that a double always keeps
REGEX_PARTS = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|\(\?[^:i)]", re.DOTALL)  # escapes, sets and flags
UNPORTABLE_PART = re.compile(r"^\\[bB<>]|^\(\?|^\[.*(\[|&&|--|~~)")  # word borders, flags, and sums of sets


@dataclass(frozen=True)
class SqlFunction:
    """An operator or function: the kinds that it takes and gives, and how Polars works it out."""

    result: ValueKind
    arguments: Mapping[str, ValueKind]  # by sqlglot's name for each, in the order that `apply` takes them
    apply: Callable[..., pl.Expr]  # an argument that was left out is None


def _of_one(kind: ValueKind, result: ValueKind, apply: Callable[[pl.Expr], pl.Expr]) -> SqlFunction:
    return SqlFunction(result, {"this": kind}, apply)


def _of_two(kind: ValueKind, result: ValueKind, apply: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> SqlFunction:
    return SqlFunction(result, {"this": kind, "expression": kind}, apply)


def _whole(number: pl.Expr) -> pl.Expr:
    return number.cast(pl.Int64)


def _quotient(number: pl.Expr, divisor: pl.Expr) -> pl.Expr:
    """Divide, with null for a divisor of 0. Polars would multiply by a reciprocal, and put 49 / 49 below 1."""
    pair = pl.struct(a=number.cast(pl.Float64), b=pl.when(divisor != 0).then(divisor.cast(pl.Float64)))
    return pair.map_batches(lambda both: pl.Series(np.divide(*both.struct.unnest().to_numpy().T)), pl.Float64)


def _as_decimal(number: pl.Expr) -> pl.Expr:
    """The number without the binary error in its last digits, so that 2.675 * 100 is 267.5 and not just under."""
    return (
        pl.when(number.abs() < 10.0 ** (DECIMAL_DIGITS - 1))
        .then(number.round_sig_figs(DECIMAL_DIGITS))
        .otherwise(number)
    )


def rounded(number: pl.Expr, decimals: pl.Expr | None = None) -> pl.Expr:
    """Round as PostgreSQL rounds a `numeric`: by its decimal digits, with a half going away from zero."""
    places = pl.lit(0.0) if decimals is None else decimals
    up, down = 10.0 ** places.clip(lower_bound=0), 10.0 ** (0 - places).clip(lower_bound=0)
    whole = _as_decimal(_quotient(number * up, down)).round(mode="half_away_from_zero")
    return _quotient(whole * down, up)


def _remainder(number: pl.Expr, divisor: pl.Expr) -> pl.Expr:
    """The remainder of the decimals, so that 0.3 % 0.1 is 0. It has the sign of the number, unlike Python's."""
    size, step = number.abs(), divisor.abs()
    if pl.select((size % 1 == 0).all() & (step % 1 == 0).all() & (step < 1e38).all()).item():
        is_long_id = pl.select(size).dtypes == [pl.Int128]
        return number.sign() * (size % (step.cast(pl.Int128) if is_long_id else step))
    left = size - _as_decimal(_quotient(size, step)).floor() * step
    decimals = DECIMAL_DIGITS - 1 - _log10(pl.max_horizontal(size, 1.0)).floor()
    are_whole = (size % 1 == 0) & (step % 1 == 0)
    return number.sign() * pl.when(are_whole).then(size % step).otherwise(rounded(left, decimals))


def _power(base: pl.Expr, exponent: pl.Expr) -> pl.Expr:
    return pl.when((base != 0) | (exponent >= 0)).then(base.cast(pl.Float64) ** exponent)


def _substring(text: pl.Expr, start: pl.Expr, length: pl.Expr | None) -> pl.Expr:
    """Part of the text. Positions count from 1, and those before the first are empty."""
    offset = (_whole(start) - 1).clip(0)
    return text.str.slice(offset, None if length is None else (_whole(start + length) - 1 - offset).clip(0))


def _position(text: pl.Expr, part: pl.Expr) -> pl.Expr:
    """Where the part first starts, counting characters from 1, or 0 if the text does not hold it."""
    before = pl.when(part == "").then(0).otherwise(text.str.split(part).list.first().str.len_chars())
    return (before + 1) * text.str.contains(part, literal=True)


def _parts(text: pl.Expr, separator: pl.Expr) -> pl.Expr:
    """An empty separator splits nothing, where Polars would split between all characters."""
    return text.str.split(separator.replace("", "\0"))


def _split_part(text: pl.Expr, separator: pl.Expr, index: pl.Expr) -> pl.Expr:
    """A negative index counts from the end. A part that is not there is empty, and not null."""
    parts = _parts(text, separator)
    part = parts.list.get(_whole(index - (index > 0)), null_on_oob=True)
    return pl.when(parts.is_not_null() & (index != 0)).then(part.fill_null(""))


def _logarithm(first: pl.Expr, second: pl.Expr | None) -> pl.Expr:
    """log(x) is to base 10, and log(b, x) to base b."""
    return _log10(first) if second is None else _quotient(_log10(second), _log10(first))


def _log10(number: pl.Expr) -> pl.Expr:
    """The logarithm to base 10, from NumPy, since that of Polars is not exact at powers of 10."""
    positive = pl.when(number > 0).then(number.cast(pl.Float64))
    return positive.map_batches(lambda values: pl.Series(np.log10(values.to_numpy())), pl.Float64)


DATE_PARTS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "year": lambda time: time.dt.year(),
    "isoyear": lambda time: time.dt.iso_year(),
    "quarter": lambda time: time.dt.quarter(),
    "month": lambda time: time.dt.month(),
    "week": lambda time: time.dt.week(),
    "day": lambda time: time.dt.day(),
    "doy": lambda time: time.dt.ordinal_day(),
    "dow": lambda time: time.dt.weekday() % 7,
    "isodow": lambda time: time.dt.weekday(),
    "hour": lambda time: time.dt.hour(),
    "minute": lambda time: time.dt.minute(),
    "second": lambda time: _quotient(1e6 * time.dt.second() + time.dt.microsecond(), pl.lit(1e6)),
}
INTERVAL_UNITS = {"year": "y", "quarter": "q", "month": "mo", "week": "w", "day": "d", "hour": "h", "minute": "m"}

FUNCTIONS: dict[type[exp.Expr], SqlFunction] = {
    exp.Not: _of_one(TRUTH, TRUTH, operator.invert),
    exp.Neg: _of_one(NUMBER, NUMBER, lambda number: 0 - number),
    exp.Add: _of_two(NUMBER, NUMBER, operator.add),
    exp.Mul: _of_two(NUMBER, NUMBER, operator.mul),
    exp.Div: _of_two(NUMBER, NUMBER, _quotient),
    exp.Mod: _of_two(NUMBER, NUMBER, _remainder),
    exp.Pow: _of_two(NUMBER, NUMBER, _power),
    exp.Abs: _of_one(NUMBER, NUMBER, pl.Expr.abs),
    exp.Sign: _of_one(NUMBER, NUMBER, pl.Expr.sign),
    exp.Floor: _of_one(NUMBER, NUMBER, pl.Expr.floor),
    exp.Ceil: _of_one(NUMBER, NUMBER, pl.Expr.ceil),
    exp.Sqrt: _of_one(NUMBER, NUMBER, pl.Expr.sqrt),
    exp.Exp: _of_one(NUMBER, NUMBER, pl.Expr.exp),
    exp.Ln: _of_one(NUMBER, NUMBER, lambda number: pl.when(number > 0).then(number.log())),
    exp.Log: _of_two(NUMBER, NUMBER, _logarithm),
    exp.Round: SqlFunction(NUMBER, {"this": NUMBER, "decimals": NUMBER}, rounded),
    exp.Lower: _of_one(TEXT, TEXT, lambda text: text.str.to_lowercase()),
    exp.Upper: _of_one(TEXT, TEXT, lambda text: text.str.to_uppercase()),
    exp.Length: _of_one(TEXT, NUMBER, lambda text: text.str.len_chars()),
    exp.DPipe: _of_two(TEXT, TEXT, operator.add),
    exp.StartsWith: _of_two(TEXT, TRUTH, lambda text, start: text.str.starts_with(start)),
    exp.EndsWith: _of_two(TEXT, TRUTH, lambda text, end: text.str.ends_with(end)),
    exp.Left: SqlFunction(TEXT, {"this": TEXT, "expression": NUMBER}, lambda text, n: text.str.head(_whole(n))),
    exp.Right: SqlFunction(TEXT, {"this": TEXT, "expression": NUMBER}, lambda text, n: text.str.tail(_whole(n))),
    exp.Substring: SqlFunction(TEXT, {"this": TEXT, "start": NUMBER, "length": NUMBER}, _substring),
    exp.StrPosition: SqlFunction(NUMBER, {"this": TEXT, "substr": TEXT}, _position),
    exp.SplitPart: SqlFunction(TEXT, {"this": TEXT, "delimiter": TEXT, "part_index": NUMBER}, _split_part),
    exp.Replace: SqlFunction(
        TEXT,
        {"this": TEXT, "expression": TEXT, "replacement": TEXT},
        lambda text, old, new: _parts(text, old).list.join("" if new is None else new),
    ),
    exp.Date: _of_one(TIME, TIME, lambda time: time.dt.truncate("1d")),
    exp.Year: _of_one(TIME, NUMBER, DATE_PARTS["year"]),
    exp.Quarter: _of_one(TIME, NUMBER, DATE_PARTS["quarter"]),
    exp.Month: _of_one(TIME, NUMBER, DATE_PARTS["month"]),
    exp.Day: _of_one(TIME, NUMBER, DATE_PARTS["day"]),
}


def like_as_regex(pattern: str, escape: str, *, any_case: bool) -> str:
    """In a LIKE pattern, % stands for any text and _ for any one character, unless `escape` comes before them."""
    wildcards = {"%": ".*", "_": "."}
    parts = re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL)
    if len(escape) > 1 or parts[-1:] == [escape]:
        raise ValueError("The escape must be one character, and the pattern cannot end with it. Write it twice.")
    body = "".join(wildcards.get(part) or f"\\x{{{ord(part[-1]):x}}}" for part in parts)
    return f"(?s{'i' if any_case else ''})^{body}$"


def portable_regex(pattern: str, *, any_case: bool) -> str:
    """The pattern for Polars. A ValueError if it has a part that PostgreSQL would read in another way."""
    for part in REGEX_PARTS.findall(pattern):
        if UNPORTABLE_PART.search(re.sub(r"\\[^bB<>]|\[:\w+:\]", "e", part)):
            raise ValueError(f"Regular expressions differ on {part}. Spell out the characters, as [^a-z] does.")
    return f"(?s{'i' if any_case else ''}){pattern}"
