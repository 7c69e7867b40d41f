"""Numbers and dates as a locale writes them. Babel is loaded with this module, so only a report with a locale pays."""

from copy import copy
from datetime import date
from decimal import Decimal, localcontext
from functools import cache
from typing import Any

from babel import Locale, UnknownLocaleError, dates, numbers

DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))  # the line around a date is English


def canonical_name(name: str) -> str | None:
    """Such as "de_DE" for "de-de", or None if there is no such locale."""
    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        return None


def number(digits: str, locale: str) -> str:
    """Digits such as "1234.50", with the locale's separators and just as many decimals."""
    with localcontext(prec=len(digits) + 1):
        return _pattern(locale, len(digits.partition(".")[2])).apply(Decimal(digits), _locale(locale))


def decimal_mark(locale: str) -> str:
    return numbers.get_decimal_symbol(_locale(locale))


def day(when: date, locale: str) -> str:
    """The report's text is English, so in any other language a date is all figures."""
    if _locale(locale).language == "en":
        return dates.format_date(when, "long", _locale(locale))
    return dates.format_skeleton("yMd", when, locale=_locale(locale)).translate(DIRECTION_MARKS)


def axis_format(locale: str) -> dict[str, Any]:
    """The locale as d3-format takes it, for a chart's axes."""
    last, others = _pattern(locale, 0).grouping
    return {
        "decimal": decimal_mark(locale),
        "thousands": numbers.get_group_symbol(_locale(locale)),
        "grouping": [last, *[others] * 8],
        "currency": ["", ""],
    }


@cache
def _locale(name: str) -> Locale:
    return Locale.parse(name)


@cache
def _pattern(locale: str, decimals: int) -> numbers.NumberPattern:
    pattern = copy(_locale(locale).decimal_formats[None])
    pattern.frac_prec = decimals, decimals
    return pattern
