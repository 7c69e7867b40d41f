"""A model's input as numbers, texts and missing values.

Each value is judged by itself, so a CSV file, whose columns have no types, gives the same bins as a Parquet file, and
a word that turns up among numbers is counted as a new value.
"""

import math
import sys
from dataclasses import dataclass, replace

import polars as pl

from rankcut.config import bounds
from rankcut.config.monitoring import InputConfig
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.values import numbers

_DIGITS = r"(\d+([.,]\d*)?|[.,]\d+|[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]\d*)?)"
LIKE_A_NUMBER = (
    rf"(?i-u:^(true|false|[-+]?inf(inity)?)$)|^[-+]?[0-9]*[.,]?[0-9]+[eE][-+]?[0-9]+$"
    rf"|^[-+−]?({numbers.SYMBOL}\s*)?{_DIGITS}\s*(%|{numbers.SYMBOL})?$|^\(({numbers.SYMBOL}\s*)?{_DIGITS}\)$"
).replace(r"\d", "[0-9]")


@dataclass(frozen=True)
class InputValues:
    """One input in one batch. A value that is neither a number nor a text is missing."""

    numbers: pl.Series | None  # null or NaN where the value is no number; None if none is
    codes: pl.Series | None  # 1 + the place in `texts`, and 0 where the value is no text; None if none is
    texts: list[str]
    bits: int = 64  # the precision at which the numbers were stored


def read_input(column: SourceColumn, watched: InputConfig, setting: str) -> InputValues:
    values = column.values
    if not watched.kind and (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        return InputValues(_finite(numbers.parse(column)), None, [], numbers.float_bits(values))
    if values.dtype != pl.String:
        column = replace(column, values=as_text(values))
    if not watched.kind and _is_plain_numbers(column.values):
        return InputValues(_parsed(column, watched), None, [])

    distinct = column.values.unique().drop_nulls()
    spelt = as_text(distinct)
    is_number = spelt.str.contains(LIKE_A_NUMBER) & (watched.kind is None)
    is_text = ~is_number & ~is_absent(spelt)
    texts = spelt.filter(is_text).unique().sort()
    refuse_too_many_texts(watched.column, len(texts), setting)
    found = codes = None
    if is_number.any():
        of_numbers = column.values.set(
            ~column.values.is_in(distinct.filter(is_number).implode()).fill_null(False), None
        )
        found = _parsed(replace(column, values=of_numbers), watched)
    if len(texts):
        places = column.values.cast(pl.Enum(distinct.filter(is_text)), strict=False).to_physical()
        codes = spelt.filter(is_text).rank("dense").cast(pl.UInt16).gather(places).fill_null(0)
    return InputValues(found, codes, texts.to_list())


def refuse_too_many_texts(name: str, count: int, setting: str) -> None:
    if count > bounds.TEXTS_PER_INPUT:
        raise InputError(
            f"{setting}: column {name!r} has at least {count:,} different texts, but the limit for an input is "
            f"{bounds.TEXTS_PER_INPUT:,}. Group them into fewer, or leave this input out."
        )


def _is_plain_numbers(text: pl.Series) -> bool:
    """A quick test that spares most columns of numbers the search for their distinct values."""
    return all(part.cast(pl.Float64, strict=False).null_count() == part.null_count() for part in (text.head(99), text))


def _parsed(column: SourceColumn, watched: InputConfig) -> pl.Series:
    try:
        return _finite(numbers.parse(column))
    except InputError as error:
        advice = f"If its values are codes, list the input as {{column: {watched.column}, kind: text}}."
        raise InputError(f"{error} {advice}") from None


def _finite(floats: pl.Series) -> pl.Series:
    """An infinity, as a ratio to zero gives, becomes the largest number, and so has an outer bin."""
    return floats if math.isfinite(floats.sum()) else floats.clip(-sys.float_info.max, sys.float_info.max)
