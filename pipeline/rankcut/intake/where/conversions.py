"""A column's values as the kind that a condition needs: numbers, text, times or truth values.

A value that is not of that kind is refused with its row, and never compared in some other way.
"""

import re
from contextlib import suppress
from dataclasses import replace
from enum import Enum

import numpy as np
import polars as pl

from rankcut.config.data import Period
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.values import numbers
from rankcut.intake.values.periods import (
    DAY_OR_MONTH_FIRST,
    EXCEL_SERIAL,
    ISO_TIME,
    MONTH,
    SERIAL_ADVICE,
    day_values,
    first_day,
)

MOMENT = pl.Datetime("us")  # it reaches the year 9999, where nanoseconds end in 2262
PLAIN_NUMBER = r"^[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?$"
CLOCK = (
    r"(?i)(?:^|\d[T:]|\s)(?<h>\d\d?):(?<m>\d\d)(?::(?<s>\d\d(?:[.,]\d+)?))?\s*(?<half>[AP]M)?[^:]*(?:[-+]\d\d:\d\d)?$"
)
OFFSET = r"(?i):\d\d(?:[.,]\d+)?\s*(?:(?:UTC|GMT)?(?<sign>[-+])(?<h>\d\d):?(?<m>\d\d)?|(?<utc>Z|UTC|GMT))$"
TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


class ValueKind(Enum):
    NUMBER = "a number"
    TEXT = "text"
    TIME = "a date or time"
    TRUTH = "true or false"


def stored_kind(values: pl.Series) -> ValueKind | None:
    """The kind that the column's type gives. None for text, which may spell a value of any kind."""
    if values.dtype.is_numeric():
        return ValueKind.NUMBER
    if values.dtype in (pl.Date, pl.Datetime):
        return ValueKind.TIME
    return ValueKind.TRUTH if values.dtype == pl.Boolean else None


def spelled_kind(values: pl.Series) -> ValueKind | None:
    """The kind that some of the text spells, if any does."""
    text = as_text(values.unique())
    if text.str.contains(PLAIN_NUMBER).any():
        return ValueKind.NUMBER
    is_date = text.str.contains(f"{ISO_TIME}|{DAY_OR_MONTH_FIRST}|^\\d{{4}}/\\d") | (
        text.str.to_lowercase().str.contains(MONTH.pattern.replace(r"\b", r"(\b|\d)")) & text.str.contains(r"\d{4}")
    )
    return ValueKind.TIME if is_date.any() else None


def to_text(column: SourceColumn) -> pl.Series:
    return as_text(column.values).replace("", None)


def is_missing(column: SourceColumn) -> pl.Series:
    """NA and its kin are missing among numbers, dates or truth values. Among words they are words, as in a segment."""
    if stored_kind(column.values):
        return (column.values.fill_nan(None) if column.values.dtype.is_float() else column.values).is_null()
    text = to_text(column)
    absent = is_absent(text, "none", "nat", "-")
    others = text.filter(~absent)
    has_words = others.str.contains(r"^\pL").any() and not others.str.contains(r"(?i)^(true|false)$|\d{4}").all()
    return text.is_null() if has_words else absent


def to_numbers(column: SourceColumn) -> pl.Series:
    """Doubles, or 128-bit integers for long ids, which doubles would run together."""
    values = column.values
    if values.dtype == pl.Float32:  # as they are printed, so that a stored 0.7 equals 0.7
        return values.cast(pl.String).cast(pl.Float64).fill_nan(None)
    if values.dtype == pl.Float16:  # the same, through NumPy, which prints them at their own precision
        distinct = values.unique().drop_nulls()
        printed = pl.Series(distinct.to_numpy().astype(str).astype(np.float64))
        return values.replace_strict(distinct, printed, default=None, return_dtype=pl.Float64).fill_nan(None)
    floats = numbers.parse(column).fill_nan(None)  # or NaN would count as above every number
    if not values.dtype.is_float() and numbers.is_huge(floats):
        whole = as_text(values).cast(pl.Int128, strict=False)
        return whole if whole.null_count() == floats.null_count() else floats
    return floats


def to_truths(column: SourceColumn) -> pl.Series:
    if column.values.dtype == pl.Boolean:
        return column.values
    text = as_text(column.values).str.to_lowercase().str.strip_suffix(".0")
    truths = text.replace_strict(TRUTHS, default=None, return_dtype=pl.Boolean)
    column.refuse(truths.is_null() & ~is_absent(text), "but `where` needs true or false. Compare it with a value.")
    return truths


def to_times(column: SourceColumn, period: Period | None) -> pl.Series:
    """The time on the clock where it was recorded. A month, quarter or year stands for its first day."""
    values = column.values
    if stored_kind(values) == ValueKind.TIME:
        times = values.cast(MOMENT) if values.dtype == pl.Date else values.dt.cast_time_unit("us")
        return times.dt.replace_time_zone(None)
    text = as_text(values)
    times = _days(replace(column, values=text), period).cast(MOMENT)
    if not text.str.contains(":", literal=True).any():
        return times
    clock = text.str.extract_groups(CLOCK).struct.unnest()
    hours, half = clock["h"].cast(pl.Float64), clock["half"].str.to_lowercase()
    hours = (hours % 12 + 12 * (half == "pm").cast(pl.Float64)).fill_null(hours)
    seconds = clock["s"].str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    return times + _duration((3600 * hours + 60 * clock["m"].cast(pl.Float64) + seconds).fill_null(0))


def to_instants(column: SourceColumn, period: Period | None) -> pl.Series:
    """Times in UTC, for a comparison with a time that has an offset."""
    values = column.values
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return to_times(replace(column, values=values.dt.convert_time_zone("UTC")), None)
    times = to_times(column, period)
    zone = as_text(values).str.extract_groups(OFFSET).struct.unnest()
    why = "but `where` compares it with a time that has an offset. Leave the offset out, to compare clock times."
    column.refuse(times.is_not_null() & zone["sign"].is_null() & zone["utc"].is_null(), why)
    hours, minutes = ((zone["sign"] + zone[part]).cast(pl.Float64).fill_null(0) for part in "hm")
    return times - _duration(3600 * hours + 60 * minutes)


def _duration(seconds: pl.Series) -> pl.Series:
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))


def _days(column: SourceColumn, period: Period | None) -> pl.Series:
    """The dates of a text column, which may have any spelling that a period column may have."""
    if not period or period.column != column.name:
        period = Period.model_construct(column=column.name, every="year")
    days = day_values(column, period)
    if days.dtype == pl.Date:
        return days
    distinct = days.unique().drop_nulls()
    dates = distinct.str.to_date("%Y-%m-%d", strict=False).set(~distinct.str.contains(ISO_TIME), None).to_list()
    for index, text in enumerate(distinct):
        with suppress(ValueError):
            dates[index] = dates[index] or first_day(text)
    found = days.replace_strict(distinct, pl.Series(dates, dtype=pl.Date), default=None, return_dtype=pl.Date)
    why = "which `where` cannot compare as a date. Use ISO dates, or make it data.period with a format."
    column.refuse(found.is_null() & days.str.contains(f"^{EXCEL_SERIAL}$"), SERIAL_ADVICE)
    column.refuse(found.is_null() & ~is_absent(days, "nat"), why)
    return found


def refuse_misleading_order(column: SourceColumn, bound: str) -> None:
    """Refuse to order text against `bound` where that is not the order meant, as when 9 would come after 10.

    Text order is right for words, and for codes of one width whose largest unit comes first.
    """
    text = as_text(column.values)
    why = f"which `where` cannot order against {bound!r}. Write a number without quotes, a date as '2026-03-31'."
    year_comes_later = re.search(r"\D\d{4}\b", bound) and not re.match(r"\d{4}", bound)
    if year_comes_later or re.match(r"\d\d?([-/.])\d\d?\1\d", bound) or MONTH.fullmatch(bound.lower()):
        column.refuse(text.is_not_null(), why)
    if re.search(r"\d", bound):
        column.refuse((_shapes(text) != _shapes(pl.Series([bound]))[0]) & ~is_absent(text), why)
        column.refuse(text.str.contains(r"^-\d"), why)


def _shapes(text: pl.Series) -> pl.Series:
    return text.str.replace_all(r"\pL", "a").str.replace_all(r"\d", "9")
