"""A model's input as numbers, texts and missing values. A date is a number: its days since 1970.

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
from rankcut.intake.values.codes import as_codes
from rankcut.intake.values.periods import DAY_OR_MONTH_FIRST, TIME

_DIGITS = r"(\d+([.,]\d*)?|[.,]\d+|[1-9]\d{0,2}([.,'’\s]\d{3})+([.,]\d*)?)"
LIKE_A_NUMBER = (
    rf"(?i-u:^(true|false|[-+]?inf(inity)?)$)|^[-+]?[0-9]*[.,]?[0-9]+[eE][-+]?[0-9]+$"
    rf"|^[-+−]?({numbers.SYMBOL}\s*)?{_DIGITS}\s*(%|{numbers.SYMBOL})?$|^\(({numbers.SYMBOL}\s*)?{_DIGITS}\)$"
).replace(r"\d", "[0-9]")
DATE_SPELLINGS = {  # those that can be read in one way only: the shape of each, and its format
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$": "%Y-%m-%d",
    r"^[0-9]{4}/[0-9]{2}/[0-9]{2}$": "%Y/%m/%d",
    r"^[0-9]{1,2} [A-Za-z]{3} [0-9]{4}$": "%d %b %Y",
    r"^[0-9]{1,2}-[A-Za-z]{3}-[0-9]{4}$": "%d-%b-%Y",
    r"^[0-9]{2}[A-Za-z]{3}[0-9]{4}$": "%d%b%Y",
}


@dataclass(frozen=True)
class InputValues:
    """One input in one batch. A value that is neither a number nor a text is missing."""

    numbers: pl.Series | None  # null or NaN where the value is no number; None if none is
    codes: pl.Series | None  # 1 + the place in `texts`, and 0 where the value is no text; None if none is
    texts: list[str]
    bits: int = 64  # the precision at which the numbers were stored
    has_dates: bool = False


def read_input(column: SourceColumn, watched: InputConfig, setting: str) -> InputValues:
    values = column.values
    if not watched.kind and values.dtype in (pl.Date, pl.Datetime):
        return InputValues(_days(values.dt.date()), None, [], has_dates=True)
    may_be_numbers = not (watched.kind or watched.format)
    if may_be_numbers and (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        return InputValues(_finite(numbers.parse(column)), None, [], numbers.float_bits(values))
    if values.dtype != pl.String:
        column = replace(column, values=as_text(values))
    if may_be_numbers and _is_plain_numbers(column.values):
        return InputValues(_parsed(column, watched), None, [])

    distinct = column.values.unique().drop_nulls()
    spelt = as_codes(replace(column, values=distinct))
    days = _days(_dates(spelt, watched))
    is_number = spelt.str.contains(LIKE_A_NUMBER) & may_be_numbers
    is_text = spelt != "" if watched.kind else ~is_number & days.is_null() & ~is_absent(spelt)
    _refuse_unread_dates(column, watched, distinct.filter(is_text))
    texts = spelt.filter(is_text).unique().sort()
    refuse_too_many_texts(watched.column, len(texts), setting)
    found = codes = None
    if is_number.any():
        of_numbers = column.values.set(
            ~column.values.is_in(distinct.filter(is_number).implode()).fill_null(False), None
        )
        found = _parsed(replace(column, values=of_numbers), watched)
    if has_dates := days.null_count() < len(days):
        dated = days.gather(column.values.cast(pl.Enum(distinct)).to_physical())
        found = dated if found is None else found.fill_nan(None).fill_null(dated)
    if len(texts):
        places = column.values.cast(pl.Enum(distinct.filter(is_text)), strict=False).to_physical()
        codes = spelt.filter(is_text).rank("dense").cast(pl.UInt16).gather(places).fill_null(0)
    return InputValues(found, codes, texts.to_list(), has_dates=has_dates)


def _dates(texts: pl.Series, watched: InputConfig) -> pl.Series:
    """The day that each text names, or null."""
    found = pl.repeat(None, len(texts), dtype=pl.Date, eager=True)
    if watched.kind or not texts.str.contains("[0-9]").any():
        return found
    days = texts.str.replace(TIME, "")
    if watched.format:
        for spelling in (texts, days):
            found = found.fill_null(_read_dates(spelling, watched))
        return found
    for shape, format in DATE_SPELLINGS.items():
        if (fits := days.str.contains(shape)).any():
            found = found.fill_null(days.set(~fits, None).str.to_date(format, strict=False))
    return found


def _read_dates(texts: pl.Series, watched: InputConfig) -> pl.Series:
    try:
        return texts.str.to_date(watched.format, strict=False)
    except pl.exceptions.PolarsError:
        raise InputError(
            f"The input {watched.column!r} has the format {watched.format!r}, which does not spell a date. "
            "Write one such as '%d/%m/%Y'."
        ) from None


def _days(dates: pl.Series) -> pl.Series:
    return dates.to_physical().cast(pl.Float64)


def _refuse_unread_dates(column: SourceColumn, watched: InputConfig, texts: pl.Series) -> None:
    """As texts, dates would get a bin for each day, and so would always seem to drift."""
    if watched.format:
        unread = texts.filter(texts.str.contains("[0-9]"))
        why = f"which is not a date of the format {watched.format!r}. Correct it, or the input's format."
    else:
        unread = texts.clear() if watched.kind else texts.filter(as_text(texts).str.contains(DAY_OR_MONTH_FIRST))
        why = (
            f"which may be a date, day-first or month-first. List the input as {{column: {watched.column}, "
            "format: '%d/%m/%Y'} with its own format, or with `kind: text` if its values are codes."
        )
    if len(unread):
        column.refuse(column.values.is_in(unread.implode()), why)


def refuse_too_many_texts(name: str, count: int, setting: str) -> None:
    if count > bounds.TEXTS_PER_INPUT:
        raise InputError(
            f"{setting}: column {name!r} has at least {count:,} different texts, but the limit for an input is "
            f"{bounds.TEXTS_PER_INPUT:,}. Group them into fewer, or leave this input out.",
            cause="bad_value",
            columns=[name],
        )


def _is_plain_numbers(text: pl.Series) -> bool:
    """A quick test that spares most columns of numbers the search for their distinct values."""
    return all(part.cast(pl.Float64, strict=False).null_count() == part.null_count() for part in (text.head(99), text))


def _parsed(column: SourceColumn, watched: InputConfig) -> pl.Series:
    try:
        return _finite(numbers.parse(column))
    except InputError as error:
        advice = f"If its values are codes, list the input as {{column: {watched.column}, kind: text}}."
        raise error.reworded(f"{error} {advice}") from None


def _finite(floats: pl.Series) -> pl.Series:
    """An infinity, as a ratio to zero gives, becomes the largest number, and so has an outer bin."""
    return floats if math.isfinite(floats.sum()) else floats.clip(-sys.float_info.max, sys.float_info.max)
