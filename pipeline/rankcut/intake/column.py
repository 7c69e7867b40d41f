"""A column of values that can say where each one came from. Every reader gives these, and every check takes them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.errors import InputError

Place = Callable[[int], str]  # a row's position to words such as "scores.csv, line 4"; called only for a message
Mark = Literal["point", "comma"]
EXACT_BELOW = 2**53  # a double holds every whole number up to here
ABSENT = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n")  # how tools write a missing value, in lower case


@dataclass(frozen=True)
class Column:
    name: str
    values: pl.Series
    place: Place
    mark: Mark | None = None  # the decimal mark of its text, when the source has settled it

    def take(self, rows: NDArray[np.intp]) -> "Column":
        place = self.place
        return replace(self, values=self.values.gather(rows), place=lambda row: place(int(rows[row])))

    def refuse(self, bad: pl.Series, why: str) -> None:
        """If any row is bad, stop at the first."""
        if not bad.any():
            return
        row = int(bad.arg_true()[0])
        stored = self.values.slice(row, 1)
        text = as_text(stored)[0]
        found = "empty" if not text else shown(text) if stored.dtype == pl.String else text
        if text and text.casefold() == self.name.casefold():
            why = "which repeats the header. Remove that row."
        raise InputError(f"{self.place(row)}: column {self.name!r} is {found}, {why}")


Batch = dict[str, Column]  # rows of one source, by the config's name for each column
Piece = Callable[[], Batch]  # loads one batch, on any thread


@dataclass
class Table:
    """An open file, or the rows of a query or frame."""

    pieces: Callable[[], Iterator[Piece]]
    reading: str
    cheap_to_reload: bool = False


def batch_of(frame: pl.DataFrame, place: Place, mark: Mark | None) -> Batch:
    batch = {values.name: Column(values.name, values, place, mark) for values in frame}
    for name, column in batch.items():
        if (kind := column.values.dtype).is_nested() or kind in (pl.Object, pl.Binary, pl.Duration):
            raise InputError(f"{place(0)}: column {name!r} has the type {kind}. Store it as numbers, text or dates.")
    return batch


def size_of(batch: Batch) -> int:
    return len(next(iter(batch.values())).values)


def counted_from(first: int, origin: str) -> Place:
    return lambda row: f"{origin}, row {first + row}"


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:60]}...")


def as_text(values: pl.Series) -> pl.Series:
    """One spelling for a value in any format: trimmed, accents composed, 7.0 as 7, and midnight as its date."""
    kind = values.dtype
    if kind.is_float():
        return (values.fill_nan(None).cast(pl.String)).str.strip_suffix(".0")
    text = values.cast(pl.String)
    if kind.is_decimal():
        return text.str.replace(r"\.0*$|(\.\d*[1-9])0+$", "${1}")
    if kind == pl.Datetime:
        return text.str.replace(r" 00:00:00(\.0+)?$", "")
    if kind.is_integer():
        return text
    text = text.str.strip_chars()
    return text if text.str.len_bytes().equals(text.str.len_chars()) else text.str.normalize("NFC")


def is_absent(text: pl.Series, *also: str) -> pl.Series:
    return text.str.to_lowercase().is_in([*ABSENT, *also]).fill_null(True)
