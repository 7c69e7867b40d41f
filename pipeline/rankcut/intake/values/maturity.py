"""Which rows are too young to have a final outcome."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn
from rankcut.intake.values.periods import day_values, read_date, span_of_format

UNITS = {"day": "d", "week": "w", "month": "mo", "quarter": "q", "year": "y"}  # as Polars spells them


@dataclass(frozen=True)
class MaturityRule:
    """The config's outcome window, with its defaults filled in, and the day by which it must have ended."""

    column: str
    format: str | None
    length: str  # such as "12 months"
    as_of: date

    def is_immature(self, column: SourceColumn) -> pl.Series:
        """True where the window has not ended by the as-of date, and null where the date is missing."""
        number, unit = self.length.removesuffix("s").split()
        try:
            starts = self._last_days(column)
        except InputError as error:  # the same dates are read as the period's, but by another setting
            raise error.reworded(str(error).replace("data.period.format", "data.outcome_window.format")) from None
        distinct = starts.unique().drop_nulls()
        mature = distinct.filter(distinct.dt.offset_by(number + UNITS[unit]) <= self.as_of)
        # A later start never has an earlier end, so the latest mature start divides the rows.
        return starts > mature.max() if len(mature) else starts == starts

    def _last_days(self, column: SourceColumn) -> pl.Series:
        """Each row's date. A month without a day stands for its last day, as does a week, quarter or year."""
        if column.values.dtype in (pl.Categorical, pl.Enum, pl.Null, pl.Boolean):
            column = replace(column, values=column.values.cast(pl.String))
        span = span_of_format(self.format) if self.format and not column.values.dtype.is_temporal() else "day"
        period = Period(column=self.column, every="week" if span == "week" else "year", format=self.format)
        days = day_values(column, period)
        if days.dtype == pl.Date:
            return days if span == "day" else _last_day(days, span)
        distinct = days.unique(maintain_order=True).drop_nulls()
        found = []
        for text in distinct:
            try:
                found.append(read_date(text) or (None, "day"))
            except ValueError as error:
                column.refuse(days == text, str(error))
        firsts = pl.Series([first for first, _ in found], dtype=pl.Date)
        spans = pl.Series([span for _, span in found], dtype=pl.String)
        for span in spans.unique():
            firsts = _last_day(firsts, span).zip_with(spans == span, firsts)
        return days.replace_strict(distinct, firsts, default=None, return_dtype=pl.Date)


def _last_day(days: pl.Series, span: str) -> pl.Series:
    """The last day of the day, week, month, quarter or year that holds each date."""
    length = f"1{UNITS[span]}"
    return days.dt.truncate(length).dt.offset_by(length).dt.offset_by("-1d")
