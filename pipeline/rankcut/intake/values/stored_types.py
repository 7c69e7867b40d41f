"""Types that other programs store, turned into the numbers, text and dates that the checks read."""

import json
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import Any

import polars as pl

EPOCH = date(1970, 1, 1)
UUID_BYTES = 16


def readable_values(values: pl.Series) -> pl.Series:
    """The values in a type that the checks know. A ValueError completes the sentence "column 'x' ..."."""
    kind = values.dtype
    if isinstance(kind, pl.BaseExtension):
        name, storage = kind.ext_name(), values.ext.storage()
        if name == "pandas.period":
            return _spelled(storage, _period_speller(json.loads(kind.ext_metadata() or "{}").get("freq", "")))
        if name == "pandas.interval":
            return _intervals(storage, json.loads(kind.ext_metadata() or "{}").get("closed", "right"))
        return readable_values(storage != 0 if name == "arrow.bool8" else storage)
    if kind == pl.Binary:
        return _binary_as_text(values)
    if kind.is_nested() or kind in (pl.Object, pl.Duration):
        advice = "Store it as numbers, text or dates"
        if isinstance(kind, pl.Struct) and [field.name for field in kind.fields][-2:] == ["indices", "values"]:
            advice = "For a Spark vector, store the event's element, as vector_to_array(probability)[1] gives it"
        raise ValueError(f"has the type {kind}. {advice}.")
    return values


def _binary_as_text(values: pl.Series) -> pl.Series:
    """UUIDs in their usual spelling. Other bytes must be UTF-8, as the text that Hive and Impala write is."""
    try:
        text = values.cast(pl.String)
    except pl.exceptions.PolarsError:
        text = None
    if (values.bin.size() == UUID_BYTES).all() and (text is None or text.str.contains(r"[\x00-\x08]").any()):
        return values.bin.encode("hex").str.replace(r"^(.{8})(.{4})(.{4})(.{4})", "${1}-${2}-${3}-${4}-")
    if text is None:
        raise ValueError("holds bytes that are neither UTF-8 text nor UUIDs. Store it as text, such as hexadecimal.")
    return text


def _period_speller(frequency: str) -> Callable[[int], str]:
    """pandas stores a period as the number of such periods since 1970. This gives its name, or its day."""
    unit, _, end = frequency.partition("-")
    if unit == "M":
        return lambda number: f"{1970 + number // 12:04}-{number % 12 + 1:02}"
    if unit == "Q" and end in ("", "DEC"):
        return lambda number: f"{1970 + number // 4:04}-Q{number % 4 + 1}"
    if unit in ("Y", "A") and end in ("", "DEC"):
        return lambda number: f"{1970 + number:04}"
    if unit == "W" and end in ("", "SUN"):  # Monday to Sunday, as ISO weeks are; week 1 holds 1 January 1970
        return lambda number: f"{EPOCH + timedelta(weeks=number - 1):%G-W%V}"
    if unit == "D":
        return lambda number: str(EPOCH + timedelta(days=number))
    raise ValueError(
        f"holds pandas periods of the frequency {frequency!r}, which are not calendar days, weeks, months, quarters "
        "or years. Store them as dates with `.dt.to_timestamp()`, or as text."
    )


def _intervals(bounds: pl.Series, closed: str) -> pl.Series:
    """Intervals as the text that pandas prints, such as (0, 50]."""
    opening, closing = "[" if closed in ("left", "both") else "(", "]" if closed in ("right", "both") else ")"
    left, right = (bounds.struct.field(side).cast(pl.String) for side in ("left", "right"))
    return opening + left + ", " + right + closing


def _spelled(values: pl.Series, spell: Callable[[Any], str]) -> pl.Series:
    distinct = values.unique().drop_nulls()
    names = pl.Series([spell(value) for value in distinct], dtype=pl.String)
    return values.replace_strict(distinct, names, default=None, return_dtype=pl.String)


@cache
def is_named_zone(zone: str) -> bool:
    """Whether Polars knows a time zone of this name."""
    try:
        pl.Series([], dtype=pl.Datetime("us")).dt.replace_time_zone(zone)
    except pl.exceptions.PolarsError:
        return False
    return True


def fixed_offset(zone: str | None) -> timedelta | None:
    """The offset of a time zone written as +05:30 or UTC+05:30, which Polars does not accept as a zone."""
    match = re.fullmatch(r"(?:UTC)?([-+])(\d\d):?(\d\d)?", zone or "")
    return timedelta(hours=int(match[1] + match[2]), minutes=int(match[1] + (match[3] or "0"))) if match else None
