"""The `where` condition: one SQL expression about one row."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, product

import polars as pl

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn, as_text, is_absent
from rankcut.intake.values import numbers
from rankcut.intake.values.periods import DAY_OR_MONTH_FIRST, ISO_TIME
from rankcut.intake.where import ordering

QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
BEYOND_THE_ROW = re.compile(r"(?i)\b(select|over)\b|\(\s*(from|table|with|values)\s|--|/\*|\$|;")
READS_A_FILE = re.compile(r"(?i)\bread_(csv|parquet|ipc|\w*json)\b")  # anywhere, so that no quoting can hide it
SPELLS_OUT = re.compile(r"(?i)\|\||::\s*(text|varchar|string)|\bas\s+(text|varchar|string)|\bconcat")
PLAIN_NUMBER = r"^\s*-?[\d.,]+\s*$"
BARE_DATE = re.compile(r"\b\d{4}[-/]\d\d([-/]\d\d)?\b|\b\d\d?([-/])\d\d?\2\d{4}\b")
MOST_TRIALS = 1024


@dataclass(frozen=True)
class Condition:
    sql: str
    columns: tuple[str, ...]
    setting: str

    def holds(self, batch: Batch, period: Period | None) -> pl.Series:
        """Text has no type of its own, so it takes the first one that both its values and the condition allow."""
        readings = [self._readings(batch[name], period) for name in self.columns]
        failure = ""
        for columns in islice(product(*readings), MOST_TRIALS):
            frame = pl.DataFrame(dict(zip(self.columns, columns, strict=True))).with_row_index("\0")
            try:
                # Beside a plain column, SQL refuses an aggregate, whose value would depend on the batch.
                result = frame.sql(f'SELECT ({self.sql}) AS holds, "\0" FROM self').get_column("holds")
            except pl.exceptions.PolarsError as error:
                failure = failure or str(error).splitlines()[0]
                continue
            if result.dtype == pl.Boolean:
                return result.fill_null(False)
            failure = failure or "it is not true or false for each row"
        if "GROUP BY" in failure:
            failure = "it may look at one row only, so it cannot hold an aggregate"
        for name in self.columns:
            if batch[name].values.dtype == pl.String and batch[name].values.str.contains(PLAIN_NUMBER).any():
                numbers.parse(batch[name])  # text among its numbers is the likely cause, and this names the row
        raise InputError(f"{self.setting} cannot be applied: {failure}. Quote text and dates, and not numbers.")

    def _readings(self, column: SourceColumn, period: Period | None) -> list[pl.Series]:
        values = column.values
        bounds = ordering.literals(self.sql, column.name, ordered=True)
        compared = bounds + ordering.literals(self.sql, column.name, ordered=False)
        if not compared or not all(map(ordering.ISO_DATE.fullmatch, compared)):
            ordering.refuse_misleading_order(column, bounds)
        elif not values.dtype.is_temporal() and not as_text(values).replace("", None).str.contains(ISO_TIME).all():
            days = ordering.as_days(column, period)
            return [days, days.cast(pl.String)]
        if values.dtype.is_float():
            return [values.fill_nan(None)]  # or NaN would count as above every number
        if values.dtype.is_temporal() or values.dtype.is_numeric():
            return (
                [values, values.cast(pl.String)] if values.dtype == pl.Date or values.dtype.is_integer() else [values]
            )
        if values.dtype == pl.Boolean:
            return [values]
        text = as_text(values).replace("", None)
        if re.search(r"'\d{4}-\d\d", self.sql) and text.str.contains(DAY_OR_MONTH_FIRST).any():  # as in a cast
            days = ordering.as_days(column, period)
            return [days, days.cast(pl.String)]
        if self._is_ordered_against_a_column(column.name) and text.str.contains(PLAIN_NUMBER).any():
            return [numbers.parse(column).fill_nan(None)]  # as text, 9 would come after 10 without an error
        typed = _typed(replace(column, values=text, place=str))  # finding a real place costs a pass over the file
        return [text, *typed] if SPELLS_OUT.search(self.sql) else [*typed, text]

    def _is_ordered_against_a_column(self, name: str) -> bool:
        one, other = re.escape(name), "|".join(map(re.escape, self.columns))
        order = r"""["`]?\s*(?:[<>]=?|\bbetween\b)\s*["`]?"""
        return bool(re.search(rf"(?i)(?<!\w)({one}{order}({other})|({other}){order}{one})(?!\w)", self.sql))


def _typed(column: SourceColumn) -> list[pl.Series]:
    """The text as each type that all its values have."""
    found = []
    for convert in (_as_numbers, _as_dates, _as_times, _as_truths):
        # A few rows rule out most types, which saves converting every row.
        few = replace(column, values=column.values.head(50))
        if _converted(few, convert) is not None and (values := _converted(column, convert)) is not None:
            found.append(values)
    return found


def _converted(column: SourceColumn, convert: Callable[[SourceColumn], pl.Series]) -> pl.Series | None:
    try:
        values = convert(column)
    except InputError:
        return None
    return values if is_absent(column.values.filter(values.is_null())).all() else None


def _as_numbers(column: SourceColumn) -> pl.Series:
    floats = numbers.parse(column).fill_nan(None)
    return column.values.cast(pl.Int128, strict=False) if numbers.is_huge(floats) else floats


def _as_dates(column: SourceColumn) -> pl.Series:
    return column.values.str.to_date("%Y-%m-%d", strict=False)


def _as_times(column: SourceColumn) -> pl.Series:
    """The time as written, without its offset."""
    text = column.values.str.replace("T", " ", literal=True)
    times = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False, cache=False)
    if times.null_count() > text.null_count():
        text = text.str.replace(r"(:\d\d(?:\.\d+)?)\s*(Z|UTC|[-+]\d\d(:?\d\d)?)$", "${1}")
        text = text.str.replace(r"^(.{10})$", "${1} 00:00").str.replace(r"^(.{16})$", "${1}:00")
        times = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False, cache=False)
    return times


def _as_truths(column: SourceColumn) -> pl.Series:
    return column.values.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)


def parse_condition(sql: str, setting: str) -> Condition:
    # Polars opens the files that a subquery names while it parses, so this check must come first.
    if READS_A_FILE.search(sql) or BEYOND_THE_ROW.search(QUOTED.sub("''", sql)):
        raise InputError(f"{setting} must be one condition on a row's own columns: no subquery, window or comment.")
    if bare := BARE_DATE.search(QUOTED.sub("''", sql)):
        raise InputError(f"{setting} would work out {bare[0]} as a sum. Write a date in quotes, as '2026-03-31'.")
    try:
        columns = tuple(dict.fromkeys(pl.sql_expr(sql).meta.root_names()))
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{setting} is not a SQL condition such as `region = 'north'`: {reason}") from None
    if not columns:
        raise InputError(f"{setting} names no column. Put column names in double quotes or none, and text in single.")
    return Condition(sql, columns, setting)
