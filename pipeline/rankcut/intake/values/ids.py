"""Ids are compared as text. A column of integers is kept as it is, since integers compare much faster."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.errors import InputError
from rankcut.intake.batch import EXACT_BELOW, SPREADSHEET_ERRORS, SourceColumn, shown
from rankcut.intake.values.codes import as_codes
from rankcut.intake.values.numbers import float_bits

NOT_IDS = ["", *map(str.upper, SPREADSHEET_ERRORS)]
IdKeys = NDArray[np.int64]
IdLoader = Callable[[], Iterable[SourceColumn]]
SHARED_ID = "an id that is also among the rows that the report judges. Give {setting} other rows."


def cleaned(column: SourceColumn) -> SourceColumn:
    """The ids as integers or trimmed text, with null for an empty cell or a spreadsheet's error."""
    values = column.values
    if values.dtype.is_integer() or _is_plain_text(values):
        return column
    if values.dtype.is_float():
        exact_below = {16: 2**11, 32: 2**24, 64: EXACT_BELOW}[float_bits(values)]
        why = "which is too large for a float to tell from its neighbours. Store the column as text."
        column.refuse(values.fill_nan(None).abs() > exact_below, why)
    return replace(column, values=as_codes(column).replace(NOT_IDS, None))


def _is_plain_text(values: pl.Series) -> bool:
    """Whether every id is ASCII with no space, error code or closing .0, so that cleaning would only copy them."""
    if values.dtype != pl.String or values.null_count() == len(values) or values.is_in(["", *NOT_IDS]).any():
        return False
    joined = values.str.join("")[0].encode()
    if (b".0" in joined or b",0" in joined) and values.str.contains("[.,]0+$").any():
        return False
    characters = np.frombuffer(joined, np.int8)  # bytes beyond ASCII are negative
    return bool(characters.min() > ord(" "))


def alike(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """Columns of cleaned ids in one type: their own if they share one, and otherwise text."""
    same = len({values.dtype for values in columns}) == 1
    return [values if same else values.cast(pl.String) for values in columns]


def keys(values: pl.Series) -> IdKeys:
    """A 64-bit key for each cleaned id. Equal ids have equal keys, but so do a few others, such as 7 and 007."""
    whole = values.cast(pl.Int64, strict=False)
    if whole.null_count():
        whole = whole.fill_null(values.cast(pl.String).hash().reinterpret(signed=True))
    return whole.to_numpy()


def sorted_keys(parts: list[IdKeys]) -> IdKeys:
    """All the keys in one sorted array. It empties `parts` as it goes, so that the keys are never held twice."""
    merged, end = np.empty(sum(map(len, parts)), np.int64), 0
    while parts:
        part = parts.pop(0)
        merged[end : end + len(part)] = part
        end += len(part)
    if not np.all(merged[1:] > merged[:-1]):
        merged.sort()
    return merged


def refuse_repeats(ordered: IdKeys, reload: IdLoader) -> None:
    """Refuse an id that occurs twice. The ids are read again, and compared in full, only if two keys are equal."""
    suspects = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(suspects):
        return
    found = _ids_with_keys(suspects, reload)
    text = found.values
    if len(repeats := (~text.is_first_distinct()).arg_true()):
        again = int(repeats[0])
        first = found.place(int((text == text[again]).arg_true()[0]))
        raise InputError(
            f"{found.place(again)}: the id {shown(text[again])} in column {found.name!r} is also at {first}. "
            "Each id must be unique. For a customer with several rows, use data.cluster.",
            cause="repeated_id",
            columns=[found.name],
        )


def refuse_shared(judged: IdKeys, reload_judged: IdLoader, other: IdKeys, reload_other: IdLoader, setting: str) -> None:
    """Refuse an id that is both among the judged rows and among the other rows that `setting` names."""
    suspects = other[np.isin(other, judged)]
    if len(suspects):
        found, among = _ids_with_keys(suspects, reload_other), _ids_with_keys(suspects, reload_judged).values
        why = SHARED_ID.format(setting=setting)
        found.refuse(found.values.is_in(among.implode()), why)


def joined(columns: Sequence[SourceColumn], values: Sequence[pl.Series]) -> SourceColumn:
    """Several batches' columns as one, holding `values`."""
    starts = np.cumsum([0, *map(len, values)])
    places = [column.place for column in columns]

    def place(row: int) -> str:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        return places[index](row - int(starts[index]))

    return SourceColumn(columns[0].name, pl.concat(values), place)


def _ids_with_keys(suspects: IdKeys, reload: IdLoader) -> SourceColumn:
    sought = pl.Series(suspects).implode()
    columns = [
        column.take(np.flatnonzero(pl.Series(keys(column.values)).is_in(sought) & column.values.is_not_null()))
        for column in reload()
    ]
    return joined(columns, [column.values.cast(pl.String) for column in columns])
