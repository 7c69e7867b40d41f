"""Dates inside config text, such as `{previous_month:%Y-%m}`, so that one config serves every period."""

import re
from datetime import date, timedelta

PLACEHOLDER = re.compile(r"\{(as_of|previous_month|previous_quarter)(?::([^{}]*))?\}")
DEFAULT_FORMATS = {"as_of": "%Y-%m-%d", "previous_month": "%Y-%m", "previous_quarter": "%Y-Q%q"}


def _start_of_previous(months: int, day: date) -> date:
    """The first day of the month (1) or quarter (3) before the one that holds `day`."""
    inside = day.replace(month=day.month - (day.month - 1) % months, day=1) - timedelta(days=1)
    return inside.replace(month=inside.month - months + 1, day=1)


def fill_dates(text: str, as_of: date) -> str:
    def spell(match: re.Match[str]) -> str:
        day = as_of if match[1] == "as_of" else _start_of_previous(1 if match[1] == "previous_month" else 3, as_of)
        pattern = match[2] or DEFAULT_FORMATS[match[1]]
        return day.strftime(pattern.replace("%q", str((day.month + 2) // 3)))

    return PLACEHOLDER.sub(spell, text)


def without_dates(text: str) -> str:
    """The text without its date placeholders, which is the same for every period."""
    return PLACEHOLDER.sub("", text)
