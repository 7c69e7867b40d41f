"""Keys for tables and figures that name their column or model, for the Python API and the workbook."""

import re
import zlib
from collections.abc import Iterable, Mapping
from itertools import count
from typing import TypeVar

from rankcut.exhibits.figure import Figure
from rankcut.exhibits.slices import by_column
from rankcut.exhibits.table import Table
from rankcut.sections.results import Results
from rankcut.text.spelling import slug

TableOrFigure = TypeVar("TableOrFigure", Table, Figure)
SHEET_NAME_LENGTH = 31
NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\'\U00010000-\U0010ffff]")  # Excel counts the last kind as two characters


def by_stable_key(exhibits: Mapping[str, Iterable[TableOrFigure]], results: Results) -> dict[str, TableOrFigure]:
    """A template's `auc-by-1` is `auc-by-race` here, so that a key does not move when the config gains a column."""
    found: dict[str, TableOrFigure] = {}
    for section, listed in exhibits.items():
        for exhibit in listed:
            key = stem = _stable_key(exhibit, section, results)
            repeats = count(2)
            while key in found:  # two names that differ only in case or punctuation
                key = f"{stem}-{next(repeats)}"
            found[key] = exhibit
    return found


def sheet_name(key: str) -> str:
    """The key or, if Excel would refuse it, its start with a checksum, which other keys cannot shift as a number."""
    allowed = NOT_IN_SHEET_NAMES.sub("", key)
    if allowed == key and len(key) <= SHEET_NAME_LENGTH:
        return key
    return f"{allowed[: SHEET_NAME_LENGTH - 7]}~{zlib.crc32(key.encode()) >> 8:06x}"


def _stable_key(exhibit: Table | Figure, section: str, results: Results) -> str:
    """A numbered exhibit is about one column of its section's slices, or else is a table of one model."""
    prefix, _, number = exhibit.key.rpartition("-")
    if not number.isdigit():
        return exhibit.key
    if isinstance(exhibit, Table) and not prefix.endswith("-by"):
        subject = exhibit.records[0].model
    else:
        subject = [by for _, by, _ in by_column(getattr(results, section).slices)][int(number) - 1]
    return f"{prefix}-{slug(subject) or subject}"
