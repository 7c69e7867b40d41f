"""Dates to the names of periods: 2026-W07, 2026-03, 2026-Q1 and 2026, which sort in time order."""

import re
from datetime import date, datetime
from functools import lru_cache

import polars as pl

from rankcut.config.data import Period
from rankcut.intake.batch import ABSENT, SourceColumn, as_text, is_absent

SPANS = ("day", "week", "month", "quarter", "year")
HELD_BY = {"day": SPANS, "week": ("week",), "month": SPANS[2:], "quarter": SPANS[3:], "year": SPANS[4:]}
TIME = r"(?i)[T\s:,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|GMT)?([-+]\d\d(:?\d\d)?)?$"
DIRECTIVES = {"day": "dejFDxcsv+", "week": "VUW", "month": "mbBh", "quarter": "q"}  # what a format names
ISO_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]|$)"
DAY_OR_MONTH_FIRST = r"^\d{1,2}([-/.])\d{1,2}[-/.](\d{4}|\d\d)\b"
# Spellings that can be read only one way, once their punctuation is spaces: a shape, its format, and what it names.
SPELLINGS = [
    (r"\d{4} \d\d? \d\d?", "%Y %m %d", "day"),
    (r"\d{8}", "%Y%m%d", "day"),
    (r"\d\d? [a-z]{3} \d{4}", "%d %b %Y", "day"),
    (r"[a-z]{3} \d\d? \d{4}", "%b %d %Y", "day"),
    (r"\d{4} \d\d?", "%Y %m", "month"),
    (r"(19|20)\d{4}", "%Y%m", "month"),
    (r"\d\d? \d{4}", "%m %Y", "month"),
    (r"[a-z]{3} \d{4}", "%b %Y", "month"),
    (r"\d{4}", "%Y", "year"),
]
MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")


def day_values(column: SourceColumn, period: Period) -> pl.Series:
    """The column as dates, or as text without its times of day, so that it has few distinct values."""
    values = column.values
    if values.dtype in (pl.Date, pl.Datetime):
        return values.cast(pl.Date) if values.dtype == pl.Date else values.dt.date()
    if not period.format and values.dtype == pl.String and values.str.contains(ISO_TIME).all():
        return values.str.head(10)
    distinct = values.unique()
    text = as_text(distinct)
    if not period.format:
        days = text.str.replace(TIME, "")
    else:
        days = text.str.to_date(period.format, strict=False)
        if days.null_count():
            days = days.fill_null(text.str.replace(TIME, "").str.to_date(period.format, strict=False))
        span = span_of_format(period.format)
        if period.every not in HELD_BY[span]:
            column.refuse(values.is_not_null(), _too_coarse(span, period.every))
        unread = ~is_absent(text, "nat") & (days.dt.year() < 1000).fill_null(True)  # %Y takes 26 for the year 26
        if unread.any():
            why = f"which is not a date of the format {period.format!r}. Correct it, or data.period.format."
            column.refuse(values.is_in(distinct.filter(unread).implode()), why)
    return values.replace_strict(distinct, days, return_dtype=days.dtype)


def span_of_format(format: str) -> str:
    """The shortest of day, week, month, quarter and year that a format names."""
    return next((span for span, signs in DIRECTIVES.items() if re.search(f"%-?[{signs}]", format)), "year")


def read_date(text: str) -> tuple[date, str] | None:
    """The first day of what the text names, and which of SPANS that is. None if it is missing, or a ValueError."""
    return None if text.lower() in (*ABSENT, "nat") else _read(text)


def period_name(day: date | str | None, every: str) -> str | None:
    """Null if the date is missing. A ValueError words what else is wrong with it."""
    if isinstance(day, str):
        if not (found := read_date(day)):
            return None
        day, span = found
        if every not in HELD_BY[span]:
            raise ValueError(_too_coarse(span, every))
    if day is None:
        return None
    if every == "week":
        return f"{day.isocalendar().year:04}-W{day.isocalendar().week:02}"
    return f"{day.year:04}" + {"month": f"-{day.month:02}", "quarter": f"-Q{(day.month + 2) // 3}", "year": ""}[every]


def first_day(text: str) -> date:
    """Of the day, week, month, quarter or year that the text names. A ValueError if it names none."""
    return _read(text)[0]


def _too_coarse(span: str, every: str) -> str:
    return f"which names a {span}, so its {every} is not known. Set data.period.every to {span}."


@lru_cache(maxsize=1 << 16)
def _read(text: str) -> tuple[date, str]:
    if match := re.match(DAY_OR_MONTH_FIRST, text):
        mark, year = match[1], "%Y" if len(match[2]) == 4 else "%y"
        raise ValueError(
            "a spelling that may be day-first or month-first. "
            f"Set data.period.format, such as '%d{mark}%m{mark}{year}' or '%m{mark}%d{mark}{year}'."
        )
    words = MONTH.sub(r"\1", " ".join(re.findall(r"\d+|[^\W\d]+", text.lower())))
    try:
        if match := re.fullmatch(r"(\d{4}) w (\d\d?)", words):
            return date.fromisocalendar(int(match[1]), int(match[2]), 1), "week"
        if match := re.fullmatch(r"(\d{4}) q ([1-4])|q ([1-4]) (\d{4})", words):
            return date(int(match[1] or match[4]), 3 * int(match[2] or match[3]), 1), "quarter"
        for shape, spelling, span in SPELLINGS:
            if re.fullmatch(shape, words) and 1900 <= (day := datetime.strptime(words, spelling).date()).year < 2200:
                return day, span
    except ValueError:
        pass
    raise ValueError("which is not a date such as 2026-03-31 or 2026-03. Correct it, or set data.period.format.")
