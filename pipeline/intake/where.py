"""The `where` condition: one SQL expression about one row."""

import re
from dataclasses import dataclass, replace
from itertools import islice, product

import polars as pl

from pipeline.config.data import Period
from pipeline.errors import InputError
from pipeline.intake import numbers
from pipeline.intake.column import Batch, Column, as_text, is_absent
from pipeline.intake.periods import DAY_OR_MONTH_FIRST, day_values

QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
BEYOND_THE_ROW = re.compile(r"(?i)\b(select|over)\b|\(\s*(from|table|with|values)\s|--|/\*|\$|;")
READS_A_FILE = re.compile(r"(?i)\bread_(csv|parquet|ipc|\w*json)\b")  # anywhere, so that no quoting can hide it
SPELLS_OUT = re.compile(r"(?i)\|\||::\s*(text|varchar|string)|\bas\s+(text|varchar|string)|\bconcat")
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
            frame = pl.DataFrame(list(columns)).with_row_index("\0")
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
            if batch[name].values.dtype == pl.String and batch[name].values.str.contains(r"^\s*-?[\d.,]+\s*$").any():
                numbers.parse(batch[name])  # text among its numbers is the likely cause, and this names the row
        raise InputError(f"{self.setting} cannot be applied: {failure}. Quote text and dates, and not numbers.")

    def _readings(self, column: Column, period: Period | None) -> list[pl.Series]:
        values = column.values
        if values.dtype.is_float():
            return [values.fill_nan(None)]  # or NaN would count as above every number
        if values.dtype.is_temporal() or values.dtype.is_numeric():
            return (
                [values, values.cast(pl.String)] if values.dtype == pl.Date or values.dtype.is_integer() else [values]
            )
        if values.dtype == pl.Boolean:
            return [values]
        text = as_text(values).replace("", None)
        if re.search(r"'\d{4}-\d\d", self.sql) and text.str.contains(DAY_OR_MONTH_FIRST).any():
            if period and period.format and period.column == column.name:
                days = day_values(column, period)
                return [days, days.cast(pl.String)]
            why = "which data.where cannot compare as a date. Use ISO dates, or make it data.period with a format."
            column.refuse(text.str.contains(DAY_OR_MONTH_FIRST), why)
        typed = _typed(replace(column, values=text))
        return [text, *typed] if SPELLS_OUT.search(self.sql) else [*typed, text]


def _typed(column: Column) -> list[pl.Series]:
    """The text as each type that all its values have."""
    distinct = column.values.unique()
    text = distinct.set(is_absent(distinct), None)
    naive = text.str.replace(r"(:\d\d(?:\.\d+)?)(Z|[-+]\d\d:?\d\d)$", "${1}").str.replace("T", " ", literal=True)
    kinds = [
        text.str.to_date("%Y-%m-%d", strict=False),
        naive.str.replace(r"^(.{10})$", "${1} 00:00")
        .str.replace(r"^(.{16})$", "${1}:00")
        .str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False),
        text.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None),
    ]
    try:
        floats = numbers.parse(replace(column, values=text))
        kinds.insert(0, text.cast(pl.Int128, strict=False) if numbers.is_huge(floats) else floats)
    except InputError:
        pass
    whole = [kind for kind in kinds if kind.null_count() == text.null_count()]
    return [column.values.replace_strict(distinct, kind, return_dtype=kind.dtype) for kind in whole]


def parse_condition(sql: str, setting: str) -> Condition:
    # Polars opens the files that a subquery names while it parses, so this check must come first.
    if READS_A_FILE.search(sql) or BEYOND_THE_ROW.search(QUOTED.sub("''", sql)):
        raise InputError(f"{setting} must be one condition on a row's own columns: no subquery, window or comment.")
    try:
        columns = tuple(dict.fromkeys(pl.sql_expr(sql).meta.root_names()))
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{setting} is not a SQL condition such as `region = 'north'`: {reason}") from None
    if not columns:
        raise InputError(f"{setting} names no column. Put column names in double quotes or none, and text in single.")
    return Condition(sql, columns, setting)
