"""Comparisons of a column with quoted values in `data.where`. As text, 31MAR2026 comes after 2026-04 and 9 after 10."""

import re
from contextlib import suppress

import polars as pl

from rankcut.config.data import Period
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.values.periods import MONTH, day_values, first_day

LITERAL = r"(?:(?:date|timestamp)\s*)?'[^']*'"
ORDER, EQUAL = r"(?:<=|>=|<(?!>)|(?<!<)>)", r"(?:=|<>|!=)"
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d.*)?")


def literals(sql: str, name: str, *, ordered: bool) -> list[str]:
    """The quoted values that a column is set against: by order, or by equality."""
    column = rf"""(?<![\w'])["`]?{re.escape(name)}["`]?(?![\w'])"""
    sign = ORDER if ordered else EQUAL
    several = rf"between\s+{LITERAL}\s+and\s+{LITERAL}" if ordered else rf"in\s*\((?:\s*{LITERAL}\s*,?)+\)"
    pattern = rf"(?i){column}\s*(?:{sign}\s*{LITERAL}|(?:not\s+)?{several})|{LITERAL}\s*{sign}\s*{column}"
    return [value for found in re.findall(pattern, sql) for value in re.findall(r"'([^']*)'", found)]


def as_days(column: SourceColumn, period: Period | None) -> pl.Series:
    """Any spelling that a period column may have. A month, quarter or year stands for its first day."""
    date_setting = (
        period if period and period.column == column.name else Period.model_construct(column=column.name, every="year")
    )
    days = day_values(column, date_setting)
    if days.dtype == pl.Date:
        return days
    distinct = days.unique()
    known = {}
    for text in distinct.filter(~is_absent(distinct, "nat")):
        with suppress(ValueError):
            known[text] = first_day(text)
    dates = days.replace_strict(known, default=None, return_dtype=pl.Date)
    why = "which data.where cannot compare as a date. Use ISO dates, or make it data.period with a format."
    column.refuse(dates.is_null() & ~is_absent(days, "nat"), why)
    return dates


def refuse_misleading_order(column: SourceColumn, bounds: list[str]) -> None:
    """Text order is the order meant for words, and for codes of one width whose largest unit comes first."""
    text = as_text(column.values)
    for bound in bounds:
        why = f"which data.where cannot order against {bound!r}. Write a number without quotes, a date as '2026-03-31'."
        year_comes_later = re.search(r"\D\d{4}\b", bound) and not re.match(r"\d{4}", bound)
        if year_comes_later or re.match(r"\d\d?([-/.])\d\d?\1\d", bound) or MONTH.fullmatch(bound.lower()):
            column.refuse(text.is_not_null(), why)
        if re.search(r"\d", bound):
            shapes = _shapes(text)
            column.refuse((shapes != _shapes(pl.Series([bound]))[0]) & ~is_absent(text), why)
            column.refuse(text.str.starts_with("-"), why)


def _shapes(text: pl.Series) -> pl.Series:
    return text.str.replace_all(r"\pL", "a").str.replace_all(r"\d", "9")
