"""Batches of rows, as every reader gives them and every check takes them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.errors import InputError
from rankcut.intake.values.stored_types import readable_values

RowLocator = Callable[[int], str]  # a row's position to words such as "scores.csv, line 4"; called only for a message
DecimalMark = Literal["point", "comma"]
EXACT_BELOW = 2**53  # a double holds every whole number up to here
# How programs write a missing value, in lower case. SAS and Stata write a dot, with a letter for a special one.
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
DOTS = (".", "._", *(f".{letter}" for letter in ascii_lowercase))
ABSENT = ("", "na", "n/a", "nan", "null", "<na>", "\\n", *DOTS, *SPREADSHEET_ERRORS)


@dataclass(frozen=True)
class SourceColumn:
    """One column of a batch, as stored, with a way to name the file and line of any value in a message."""

    name: str
    values: pl.Series
    place: RowLocator
    mark: DecimalMark | None = None  # the decimal mark of its text, when the source has settled it
    value_labels: Mapping[str, str] | None = None  # the names that a Stata or SPSS file gives to its codes

    def take(self, rows: NDArray[np.intp]) -> "SourceColumn":
        place = self.place
        return replace(self, values=self.values.gather(rows), place=lambda row: place(int(rows[row])))

    def refuse(self, bad: pl.Series, why: str) -> None:
        """Raise an InputError for the first row where `bad` is true. `why` ends the sentence that quotes its value."""
        if not bad.any():
            return
        row = int(bad.arg_true()[0])
        stored = self.values.slice(row, 1)
        text = as_text(stored)[0]
        found = "empty" if not text else shown(text) if stored.dtype == pl.String else text
        if text and text.casefold() == self.name.casefold():
            why = "which repeats the header. Remove that row."
        raise InputError(
            f"{self.place(row)}: column {self.name!r} is {found}, {why}",
            cause="bad_value" if text else "missing_value",
            columns=[self.name],
        )


Batch = dict[str, SourceColumn]  # rows of one source, by the config's name for each column
BatchLoader = Callable[[], Batch]  # loads one batch, on any thread


@dataclass
class TableReader:
    """An opened file, query result or frame, whose rows are loaded a batch at a time."""

    loaders: Callable[[], Iterator[BatchLoader]]
    reading: str  # how it was read, in the words that the report prints
    cheap_to_reload: bool = False
    sheet: str | None = None  # of a workbook


def batch_of(frame: pl.DataFrame, place: RowLocator, mark: DecimalMark | None) -> Batch:
    """The frame's columns as a batch. A type that no check could read, such as a list, is refused."""
    batch = {}
    for values in frame:
        try:  # the Series loses its name, since Polars would take one such as ^a.*$ for a pattern
            batch[values.name] = SourceColumn(values.name, readable_values(values.alias("")), place, mark)
        except ValueError as error:
            raise InputError(
                f"{place(0)}: column {values.name!r} {error}", cause="bad_value", columns=[values.name]
            ) from None
    return batch


def row_count(batch: Batch) -> int:
    return len(next(iter(batch.values())).values)


def row_locator(first: int, origin: str) -> RowLocator:
    """Name rows by their number in `origin`, given the number of the batch's first row."""
    return lambda row: f"{origin}, row {first + row}"


def shown(text: str) -> str:
    """A value quoted for a message, and shortened if it is long."""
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
    """True where the text is null or spells a missing value. `also` adds spellings, in lower case."""
    return text.str.to_lowercase().is_in([*ABSENT, *also]).fill_null(True)
