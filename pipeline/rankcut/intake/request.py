"""What a reader is asked for, and how the config's column names are found in a header."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rankcut.errors import InputError
from rankcut.intake.batch import DecimalMark
from rankcut.text.hints import did_you_mean

HEADER_WITHIN = 100  # rows
VALUE = r"[-+]?(\d*[.,]\d+(e[-+]?\d+)?|\d+e[-+]?\d+)%?|\d{4}-\d\d-\d\d.*"  # what a score or a date looks like


@lru_cache(maxsize=4096)  # every file of a folder has the same header
def name_key(name: str) -> str:
    """A key under which names are equal whatever their letter case, spacing or way of writing accents."""
    return " ".join(unicodedata.normalize("NFC", name.replace("\ufeff", "")).casefold().split())


def _likeness_to_a_header(row: Sequence[str]) -> int:
    """For when no column is known: a header is as wide as its rows, and holds no score or date.

    It may lack the name of a first column, which pandas leaves empty and R leaves out.
    """
    cells = [cell for cell in map(name_key, row) if cell]
    if any(re.fullmatch(VALUE, cell) for cell in cells):
        return len(cells) - 1
    may_lack_a_name = len(cells) > 1 and (not row[0].strip() or all(any(map(str.isalpha, cell)) for cell in cells))
    return len(cells) + 1 if may_lack_a_name else len(cells)


@dataclass(frozen=True)
class ReadRequest:
    """The columns that a reader must give, and the config's settings for reading them."""

    columns: Mapping[str, str] = field(default_factory=dict)  # each name, and the setting that names it; none: all
    optional: frozenset[str] = frozenset()  # those of `columns` that the source may lack
    numbers: frozenset[str] = frozenset()  # those that are read as numbers and as nothing else
    encoding: str = "utf-8"
    decimal: DecimalMark | None = None
    sheet: str | None = None
    sheet_setting: str = "data.sheet"

    def header_fit(self, header: Sequence[str]) -> tuple[bool, int, int]:
        """Rank a row as a possible header: has it every column, how many has it, and how many cells hold words?"""
        if not self.columns:
            return False, 0, _likeness_to_a_header(header)
        cells = {name_key(cell) for cell in header} - {""}
        found = {name for name in self.columns if name_key(name) in cells}
        worded = sum(any(map(str.isalpha, cell)) for cell in cells)
        return bool(found) and found >= set(self.columns) - self.optional, len(found), worded

    def find_header(self, rows: Sequence[Sequence[str]]) -> int:
        """The first row that holds every column. Failing that, the nearest, so that `locate` can say what it lacks."""
        fits = []
        for row in rows:
            fits.append(self.header_fit(row))
            if fits[-1][0]:
                break
        return fits.index(max(fits))

    def locate(self, header: Sequence[str], origin: str, *, may_be_data: bool = False) -> dict[str, int]:
        """The position of each column. An exact name wins over one that differs in case or spacing.

        With `may_be_data`, the header is only the likeliest row, so a message lists it only if it looks like one.
        """
        if not self.columns:
            return {cell.strip(): index for index, cell in enumerate(header) if cell.strip()}
        places, problems = {}, []
        cells = [name_key(cell) for cell in header]
        for name, setting in self.columns.items():
            key = name_key(name)
            alike = [index for index, cell in enumerate(cells) if cell == key]
            found = [index for index in alike if header[index].strip() == name] or alike
            if len(found) == 1:
                places[name] = found[0]
            elif found:
                numbers = " and ".join(str(index + 1) for index in found[:2])
                problems.append(f"{origin}: columns {numbers} are both named {name!r}. Rename one of them.")
            elif name not in self.optional:
                hint = did_you_mean(name, [cell.strip()[:60] for cell in header if cell.strip()])
                if may_be_data and self._looks_like_data(header):
                    hint = f"None of its first {HEADER_WITHIN} rows looks like a header with that name."
                problems.append(f"{setting} names the column {name!r}, which {origin} does not have. {hint}")
        if problems:
            raise InputError("\n".join(problems))
        return places

    def _looks_like_data(self, row: Sequence[str]) -> bool:
        """A row of data has a score in it. A header with some of the columns may well have a year for a name."""
        number = r"(?<![\w.])\d*[.,]\d+\b" if self.header_fit(row)[1] else r"\b\d"
        return any(re.search(number, cell) for cell in row)
