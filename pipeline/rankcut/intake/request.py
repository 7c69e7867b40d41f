"""What a reader is asked for, and how the config's column names are found in a header."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise

from rankcut.errors import InputError
from rankcut.intake.batch import DecimalMark, RowLocator
from rankcut.text.hints import did_you_mean

HEADER_WITHIN = 100  # rows
VALUE = r"[-+]?(\d*[.,]\d+(e[-+]?\d+)?|\d+e[-+]?\d+)%?|\d{4}-\d\d-\d\d.*"  # what a score or a date looks like
TOTALS = re.compile(r"((grand|sub|overall)[ -]?)?totals?|sum|summe|gesamt(ergebnis)?|totaa?le?|total g[eé]n[eé]ral")
INDEX_NAMES = ("index", "unnamed: 0")  # what pandas calls an index without a name, once it has become a column
REPEATED = "\0"  # when every column is read, it ends the key of one whose name came before
STORED_INDEX = "__index_level_0__"  # and in Parquet


@lru_cache(maxsize=4096)  # every file of a folder has the same header
def name_key(name: str) -> str:
    """A key under which names are equal whatever their letter case, spacing or way of writing accents."""
    return " ".join(unicodedata.normalize("NFC", name.replace("\ufeff", "")).casefold().split())


def noting_totals(place: RowLocator, last: int, cells: Sequence[str]) -> RowLocator:
    """Name the last row as one of totals if its `cells` start as those do, since any check may be the first to fail."""
    first = next((cell for cell in map(name_key, cells) if cell), "")
    if not TOTALS.fullmatch(first.rstrip(":")):
        return place
    return lambda row: place(row) + (" (it looks like a row of totals, so remove it)" if row == last else "")


def _likeness_to_a_header(row: Sequence[str]) -> int:
    """For when no column is known: a header is as wide as its rows, and holds no score or date.

    It may lack the name of a first column, which pandas leaves empty and R leaves out.
    """
    cells = [cell for cell in map(name_key, row) if cell]
    if _has_a_value(cells):
        return len(cells) - 1
    may_lack_a_name = len(cells) > 1 and (not row[0].strip() or all(any(map(str.isalpha, cell)) for cell in cells))
    return len(cells) + 1 if may_lack_a_name else len(cells)


def _heads_a_wider_table(row: Sequence[str], below: Sequence[str], nearest: Sequence[str]) -> bool:
    """For when no column is known: whether the row has more names than `nearest`, and a score or a date below it."""
    names, nearest_names = ([cell for cell in each if cell.strip()] for each in (row, nearest))
    if len(names) <= len(nearest_names) or len(below) != len(row):
        return False
    return _has_a_value(below) and not _has_a_value(names) and all(any(map(str.isalpha, name)) for name in names)


def _has_a_value(row: Sequence[str]) -> bool:
    return any(re.fullmatch(VALUE, name_key(cell)) for cell in row)


def _unnamed_index(keys: Sequence[str]) -> int | None:
    """The place of the column in which pandas has saved an index without a name."""
    if STORED_INDEX in keys:
        return keys.index(STORED_INDEX)
    return 0 if keys and keys[0] in ("", *INDEX_NAMES) else None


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
    id: str | None = None  # the one of `columns` that identifies a row

    @property
    def asks_for_index(self) -> bool:
        """Whether the id may be pandas's unnamed index, if no column has its name."""
        return name_key(self.id or "") in INDEX_NAMES

    def _keys(self, header: Sequence[str]) -> list[str]:
        """The key of each name in the header. An unnamed index goes by the name that the id gives it."""
        keys, wanted = [name_key(cell) for cell in header], name_key(self.id or "")
        if self.asks_for_index and wanted not in keys and (index := _unnamed_index(keys)) is not None:
            keys[index] = wanted
        return keys

    def header_fit(self, header: Sequence[str]) -> tuple[bool, int, int]:
        """Rank a row as a possible header: has it every column, how many has it, and how many cells hold words?"""
        if not self.columns:
            return False, 0, _likeness_to_a_header(header)
        cells = set(self._keys(header)) - {""}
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

    def refuse_late_header(self, nearest: Sequence[str], later_rows: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Refuse a header that lies below the rows that are searched, of which `nearest` was the most like one.

        Each further row comes with its place.
        """
        for (place, row), (_, below) in pairwise(chain(later_rows, [("", [])])):
            if self.header_fit(row)[0] if self.columns else _heads_a_wider_table(row, below, nearest):
                raise InputError(
                    f"{place}: the header is here, but must lie within the first {HEADER_WITHIN} rows. "
                    "Remove the rows above it."
                )

    def locate(self, header: Sequence[str], origin: str, *, may_be_data: bool = False) -> dict[str, int]:
        """The position of each column. An exact name wins over one that differs in case or spacing.

        With `may_be_data`, the header is only the likeliest row, so a message lists it only if it looks like one.
        """
        if not self.columns:
            every: dict[str, int] = {}
            for index, name in enumerate(map(str.strip, header)):
                every[name + REPEATED if name in every else name] = index
            return {name: index for name, index in every.items() if name.removesuffix(REPEATED)}
        places, problems, absent = {}, [], []
        cells = self._keys(header)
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
                elif name == self.id and _unnamed_index(cells) is not None:
                    hint += " For pandas's unnamed index, write `id: index`."
                problems.append(f"{setting} names the column {name!r}, which {origin} does not have. {hint}")
                absent.append(name)
        if problems:
            raise InputError("\n".join(problems), cause="missing_column" if absent else None, columns=absent)
        return places

    def _looks_like_data(self, row: Sequence[str]) -> bool:
        """A row of data has a score in it. A header with some of the columns may well have a year for a name."""
        number = r"(?<![\w.])\d*[.,]\d+\b" if self.header_fit(row)[1] else r"\b\d"
        return any(re.search(number, cell) for cell in row)
