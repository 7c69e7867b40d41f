"""The two columns of `data.timing`, as whole milliseconds, so that the ends of a window are met exactly."""

from datetime import timedelta

import polars as pl

from rankcut.config.timing import Timing
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.values import numbers
from rankcut.tally.rows import MILLISECOND

FARTHEST = 1e14  # milliseconds from zero: about 3,000 years
ISO_DATE = r"^\s*\d{4}-\d\d-\d\d"
ISO_ZONE = r":\d\d([.,]\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"
ISO_FORMATS = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d")
LOCAL, ZONED = pl.Datetime("ms"), pl.Datetime("ms", "UTC")
FORMS = {pl.Int64(): "numbers", LOCAL: "times with no time zone", ZONED: "times with a time zone"}


def read_times(column: SourceColumn, timing: Timing) -> pl.Series:
    """The column in one of the `FORMS`, with null where it is empty."""
    values = column.values
    if values.null_count() == len(values):
        return pl.repeat(None, len(values), dtype=pl.Int64, eager=True)
    if isinstance(values.dtype, pl.Datetime):
        return values.cast(ZONED if values.dtype.time_zone else LOCAL)
    if values.dtype == pl.Date:
        return values.cast(LOCAL)
    if timing.format or not (values.dtype.is_numeric() or _is_numbers(column, timing)):
        return _spelled_times(column, timing.format)
    if numbers.float_bits(values) < 64:  # so that a stored 0.1 is 0.1
        column = SourceColumn(column.name, values.cast(pl.String).cast(pl.Float64), column.place)
    counts = numbers.to_floats(column)
    why = "a number with no unit. Set data.timing.unit, such as hours, or data.timing.format if it spells a date."
    column.refuse(counts.is_not_null() & (timing.unit is None), why)
    counts *= timedelta(**{timing.unit or "days": 1}) / MILLISECOND
    column.refuse(counts.abs() > FARTHEST, f"but that many {timing.unit} are over 3,000 years. Check data.timing.unit.")
    return counts.round().cast(pl.Int64)


def _is_numbers(column: SourceColumn, timing: Timing) -> bool:
    text = column.values.cast(pl.String)
    return not text.str.contains(ISO_DATE if timing.unit else r"\d[-/:]\d|\d\.\d+\.\d|\d ?[A-Za-z]{3}").any()


def _spelled_times(column: SourceColumn, format: str | None) -> pl.Series:
    distinct = column.values.unique(maintain_order=True)
    text = as_text(distinct)
    text = text.set(is_absent(text, "nat", "none"), None)
    formats = [format] if format else list(ISO_FORMATS)
    if not format:
        text = text.str.replace(r"(\d)T(\d)", "$1 $2").str.replace(" ?(Z|UTC)$", "+00:00")
        if text.str.contains(ISO_ZONE).any():
            formats = [f"{each}%#z" for each in ISO_FORMATS[:2]]
    try:
        times = text.str.to_datetime(formats[0], time_unit="ms", strict=False)
        for other in formats[1:]:
            if times.null_count() > text.null_count():
                times = times.fill_null(text.str.to_datetime(other, time_unit="ms", strict=False))
    except pl.exceptions.PolarsError:
        raise InputError(
            f"data.timing.format is {format!r}, but must name a whole date, as '%d/%m/%Y %H:%M' does."
        ) from None
    unread = text.is_not_null() & (times.dt.year() < 1000).fill_null(True)  # %Y takes 26 for the year 26
    why = (
        f"which is not a time of the format {format!r}. Correct it, or data.timing.format."
        if format
        else "which is not a time such as 2026-03-31 14:00. Give a time zone in all rows or in none, or set "
        "data.timing.format."
    )
    if unread.any():
        column.refuse(column.values.is_in(distinct.filter(unread).implode()), why)
    return column.values.replace_strict(distinct, times, return_dtype=times.dtype)


def in_one_form(columns: list[SourceColumn], parts: list[pl.Series]) -> list[pl.Series]:
    """`read_times` of each column, as integers. Numbers, local times and times with a zone cannot be compared."""
    given = [(column, part) for column, part in zip(columns, parts, strict=True) if part.null_count() < len(part)]
    for column, part in given:
        if part.dtype != given[0][1].dtype:
            other, form = given[0][0].name, FORMS[given[0][1].dtype]
            why = f"one of some {FORMS[part.dtype]}, but column {other!r} has {form}. Store them all in one way."
            column.refuse(part.is_not_null(), why)
    return [part.cast(pl.Int64) for part in parts]
