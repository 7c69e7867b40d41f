"""Numbers and lists as the report's sentences and tables spell them, in the locale that is in force."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from unicodedata import east_asian_width

from rankcut.text.wording import in_force

MINUS = "\N{MINUS SIGN}"


def fixed(value: float, decimals: int) -> str:
    return _written(f"{value:z.{decimals}f}")


def whole(count: float) -> str:
    """Such as "12,500"."""
    return fixed(count, 0)


def _written(digits: str) -> str:
    """Digits such as "-1234.50", with the separators of the locale."""
    sign, digits = (MINUS, digits[1:]) if digits.startswith("-") else ("", digits)
    if not digits[0].isdigit():  # inf or nan
        return sign + digits
    if locale := in_force().locale:
        from rankcut.text import locales

        return sign + locales.number(digits, locale)
    units, point, decimals = digits.partition(".")
    return f"{sign}{int(units):,}{point}{decimals}"


def significant(value: float, digits: int = 3) -> str:
    """Rounded to `digits` significant digits, without trailing zeros. The whole part is never rounded."""
    if abs(value) < 1e-7:
        mantissa, e, exponent = f"{value:z.{digits}g}".partition("e")
        return _written(mantissa) + e + exponent.replace("-", MINUS)
    text = f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return _written(text.rstrip("0").rstrip(".") if "." in text else text)


def exact(value: float) -> str:
    """The value with every digit and an ASCII minus sign, in no locale, so that it can be typed into a config."""
    return repr(float(value)).removesuffix(".0")


def stated(value: float) -> str:
    """A value from the config, with the digits that its author gave."""
    return significant(value, 12)


def stated_percent(share: float) -> str:
    return f"{stated(100 * share)}%"


def percent(share: float) -> str:
    """One decimal, or more where that would turn a share near an end into 0% or 100%."""
    from_end = 100 * min(abs(share), abs(1 - share))
    decimals = 1 if from_end == 0 or from_end >= 0.95 else min(7, 1 - math.floor(math.log10(from_end)))
    return f"{fixed(100 * share, decimals)}%"


def percents_apart(share: float, other: float) -> tuple[str, str]:
    """Two shares as percentages, with more decimals if they would otherwise read the same."""
    if share == other or percent(share) != percent(other):
        return percent(share), percent(other)
    decimals = apart(100 * share, 100 * other, 1)
    return f"{fixed(100 * share, decimals)}%", f"{fixed(100 * other, decimals)}%"


def apart(value: float, other: float, decimals: int = 3) -> int:
    """The fewest decimals, from `decimals` up, at which two different values read differently."""
    return next((d for d in range(decimals, 16) if fixed(value, d) != fixed(other, d)), decimals)


def clear_of(value: float, bounds: Sequence[float], decimals: int = 3) -> str:
    """The value with enough decimals, up to ten, that it never reads the same as a bound from which it differs."""
    needed = [more for bound in bounds if (more := apart(value, bound, decimals)) <= 10]
    return fixed(value, max(needed, default=decimals))


def p_value(p: float) -> str:
    return f"< {fixed(0.001, 3)}" if p < 0.001 else fixed(p, apart(p, 0.05))


def counted(number: float, noun: str, plural: str | None = None) -> str:
    return f"{significant(number)} {noun if number == 1 else plural or noun + 's'}"


def duration(length: timedelta) -> str:
    """In the largest unit that it is a whole number of, such as "36 hours". No time at all is "0 hours"."""
    units = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
    seconds = round(length.total_seconds())
    unit = next(unit for unit, size in units.items() if not seconds % size) if seconds else "hour"
    return counted(seconds // units[unit], unit)


def listed(names: Sequence[str], most: int = 4) -> str:
    """Such as "a, b and c". Past `most`, the rest are counted."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} others"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def day(when: date) -> str:
    if locale := in_force().locale:
        from rankcut.text import locales

        return locales.day(when, locale)
    return f"{when.day} {when:%B %Y}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"“{name}”"


def slug(text: str) -> str:
    """Letters and digits of any script, joined by hyphens. It is empty if the text has none."""
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))


def display_width(text: str) -> int:
    """The text's width, counted in digits. A Chinese, Japanese or Korean character is as wide as two."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def with_version(name: str, version: str | None) -> str:
    return quoted(name) + (f" (version {version})" if version else "")
