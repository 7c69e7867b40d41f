"""Dates to the names of periods: 2026-W07, 2026-03, 2026-Q1 and 2026, which sort in time order."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from itertools import product

import polars as pl

from rankcut.config.data import Period
from rankcut.errors import InputError
from rankcut.intake.batch import ABSENT, SourceColumn, as_text, is_absent

SPANS = ("day", "week", "month", "quarter", "year")
HELD_BY = {"day": SPANS, "week": ("week",), "month": SPANS[2:], "quarter": SPANS[3:], "year": SPANS[4:]}
TIME = r"(?i)[T\s:,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|GMT)?([-+]\d\d(:?\d\d)?)?$"
DIRECTIVES = {"day": "dejuwaAFDxcsv+", "week": "VUW", "month": "mbBh", "quarter": "q"}  # what a format names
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
EXCEL_SERIAL = r"[3-6]\d{4}([.,]\d+)?"  # days since 1900, from 1982 to 2091
SERIAL_ADVICE = (
    "which looks like Excel's serial number for a date. Format the column as dates in Excel, and save it again."
)
# A year and a number that could count months or quarters, with a format for the months. ISO's 2026-03 is a month.
YEAR_AND_NUMBER = [
    (r"(?P<year>\d{4})(?!-\d\d)(?P<mark>\W?)(?P<number>\d\d?)", "%Y{mark}%m"),
    (r"(?P<number>\d\d?)(?P<mark>\W)(?P<year>\d{4})", "%m{mark}%Y"),
]


@dataclass(frozen=True)
class NumberedPeriods:
    """What a column shows of periods such as 2026-1 or 202601. They are read as months, but quarters look the same."""

    example: str = ""
    month_format: str = ""
    years: frozenset[str] = frozenset()
    highest: int = 0

    @classmethod
    def among(cls, distinct: pl.Series) -> "NumberedPeriods":
        found = cls()
        texts = distinct.filter(distinct.str.len_chars() <= 7) if distinct.dtype == pl.String else ()
        for text, (shape, format) in product(texts, YEAR_AND_NUMBER):
            if match := re.fullmatch(shape, text):
                found += cls(text, format.format(mark=match["mark"]), frozenset([match["year"]]), int(match["number"]))
        return found

    @classmethod
    def in_column(cls, values: pl.Series) -> "NumberedPeriods":
        """A column that starts with whole dates is searched no further."""
        is_short = (_as_written(values.drop_nulls().head(100)).str.len_chars() <= 7).any()
        return cls.among(_as_written(values.unique(maintain_order=True))) if is_short else cls()

    def __add__(self, later: "NumberedPeriods") -> "NumberedPeriods":
        first = self if self.example else later
        return replace(first, years=self.years | later.years, highest=max(self.highest, later.highest))

    def refuse_if_quarters(self, column: str, setting: str, *, expects_quarters: bool = False) -> None:
        """With no number above 4 they may well be quarters, if quarters are asked for or several years lack May."""
        if 0 < self.highest <= 4 and (expects_quarters or len(self.years) > 1):
            raise InputError(
                f"Column {column!r} has values such as {self.example!r} and no number above 4, so they may be quarters "
                f"or months. Set {setting}.format to {self.month_format.replace('%m', '%q')!r} for quarters, "
                f"or to {self.month_format!r} for months.",
                cause="bad_value",
                columns=[column],
            )


def day_values(column: SourceColumn, period: Period) -> pl.Series:
    """The column as dates, or as text without its times of day, so that it has few distinct values."""
    values = column.values
    if values.dtype in (pl.Date, pl.Datetime):
        return values.cast(pl.Date) if values.dtype == pl.Date else values.dt.date()
    if not period.format and values.dtype == pl.String and values.str.contains(ISO_TIME).all():
        return values.str.head(10)
    distinct = values.unique()
    text = _as_written(distinct)
    if not period.format:
        days = text.str.replace(TIME, "")
    else:
        days = _in_format(text, period.format)
        if days.null_count():
            days = days.fill_null(_in_format(text.str.replace(TIME, ""), period.format))
        span = span_of_format(period.format)
        if period.every not in HELD_BY[span]:
            column.refuse(values.is_not_null(), _too_coarse(span, period.every))
        unread = ~is_absent(text, "nat") & (days.dt.year() < 1000).fill_null(True)  # %Y takes 26 for the year 26
        if unread.any():
            why = f"which is not a date of the format {period.format!r}. Correct it, or data.period.format."
            why = SERIAL_ADVICE if re.fullmatch(EXCEL_SERIAL, text.filter(unread)[0]) else why
            column.refuse(values.is_in(distinct.filter(unread).implode()), why)
    return values.replace_strict(distinct, days, return_dtype=days.dtype)


def _as_written(values: pl.Series) -> pl.Series:
    """Periods as text, as they were before being saved as floats: 202601.0 is 202601, and 10.202 is 10.2020."""
    return as_text(values).str.replace(r"^(\d{4,8})\.0$", "${1}").str.replace(r"^(\d\d?\.(?:199|20\d))$", "${1}0")


def _in_format(text: pl.Series, format: str) -> pl.Series:
    """The first day of what each text names, or null. Polars reads only whole dates, so each is completed first."""
    span = span_of_format(format)
    if span == "day":
        return text.str.to_date(format, strict=False)
    if span == "week":  # the year beside an ISO week is the ISO year, however the format spells it
        format = format.replace("%Y", "%G").replace("%y", "%g") if re.search("%-?V", format) else format
        return (text + "|1").str.to_date(f"{format}|%u", strict=False)
    if span == "year":
        return (text + "|1|1").str.to_date(f"{format}|%m|%d", strict=False)
    days = (text + "|1").str.to_date(re.sub("%-?q", "%m", format) + "|%d", strict=False)
    if span == "month":
        return days
    year, quarter = pl.lit(days).dt.year(), pl.lit(days).dt.month()
    return pl.select(pl.date(year, pl.when(quarter <= 4).then(3 * quarter - 2), 1)).to_series()


def span_of_format(format: str) -> str:
    """The shortest of day, week, month, quarter and year that a format names."""
    return next((span for span, signs in DIRECTIVES.items() if re.search(f"%-?[{signs}]", format)), "year")


def read_date(text: str) -> tuple[date, str] | None:
    """The first day of what the text names, and which of SPANS that is. None if it is missing, or a ValueError."""
    return None if text.lower() in (*ABSENT, "nat") else _read(text)


def period_name(day: date | str | None, every: str) -> str | None:
    """The name of the period that holds the date, or None if that is missing. A ValueError says what else is wrong."""
    if isinstance(day, str):
        if not (found := read_date(day)):
            return None
        day, span = found
        if every not in HELD_BY[span]:
            weeks = " If these are weeks, set data.period.format, such as '%G%V' or '%G-%V'."
            raise ValueError(_too_coarse(span, every) + (weeks if (span, every) == ("month", "week") else ""))
    if day is None:
        return None
    if every == "week":
        return f"{day.isocalendar().year:04}-W{day.isocalendar().week:02}"
    return f"{day.year:04}" + {"month": f"-{day.month:02}", "quarter": f"-Q{(day.month + 2) // 3}", "year": ""}[every]


def first_day(text: str) -> date:
    """The first day of the week, month, quarter or year that the text names. A ValueError if it names none."""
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
    if re.fullmatch(EXCEL_SERIAL, text):
        raise ValueError(SERIAL_ADVICE)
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
