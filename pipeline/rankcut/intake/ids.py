"""Ids are text. Whole numbers stand in for their own spelling, since they are much quicker to compare."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.errors import InputError
from rankcut.intake.column import EXACT_BELOW, Column, as_text, shown

Keys = NDArray[np.int64]
Reload = Callable[[], Iterable[Column]]


def cleaned(column: Column) -> Column:
    """Whole numbers or trimmed text, with null for an empty cell."""
    values = column.values
    if values.dtype.is_integer():
        return column
    if values.dtype.is_float():
        exact_below = 2**24 if values.dtype == pl.Float32 else EXACT_BELOW
        why = "which is too large for a float to tell from its neighbours. Store the column as text."
        column.refuse(values.fill_nan(None).abs() > exact_below, why)
    return replace(column, values=as_text(values).replace("", None))


def alike(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """Cleaned ids in one type."""
    same = len({values.dtype for values in columns}) == 1
    return [values if same else values.cast(pl.String) for values in columns]


def keys(values: pl.Series) -> Keys:
    """Eight bytes for each cleaned id. Equal ids have equal keys; so do a few others, such as 7 and 007."""
    whole = values.cast(pl.Int64, strict=False)
    if whole.null_count():
        whole = whole.fill_null(values.cast(pl.String).hash().reinterpret(signed=True))
    return whole.to_numpy()


def sorted_keys(parts: list[Keys]) -> Keys:
    """Empties `parts` as it goes, so that the keys are never held twice."""
    merged, end = np.empty(sum(map(len, parts)), np.int64), 0
    while parts:
        part = parts.pop(0)
        merged[end : end + len(part)] = part
        end += len(part)
    if not np.all(merged[1:] > merged[:-1]):
        merged.sort()
    return merged


def refuse_repeats(ordered: Keys, reload: Reload) -> None:
    """Only when two keys are equal are the ids themselves read again, to see if they are equal too."""
    suspects = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(suspects):
        return
    found = _having(suspects, reload)
    text = found.values
    if len(repeats := (~text.is_first_distinct()).arg_true()):
        again = int(repeats[0])
        first = found.place(int((text == text[again]).arg_true()[0]))
        raise InputError(
            f"{found.place(again)}: the id {shown(text[again])} in column {found.name!r} is also at {first}. "
            "Each id must be unique. For a customer with several rows, use data.cluster."
        )


def refuse_shared(judged: Keys, reload_judged: Reload, choosing: Keys, reload_choosing: Reload) -> None:
    suspects = choosing[np.isin(choosing, judged)]
    if len(suspects):
        found, among = _having(suspects, reload_choosing), _having(suspects, reload_judged).values
        why = "an id that is also among the rows that judge the thresholds. Give data.choose_on other rows."
        found.refuse(found.values.is_in(among.implode()), why)


def joined(columns: Sequence[Column], values: Sequence[pl.Series]) -> Column:
    """Several batches' columns as one, holding `values`."""
    starts = np.cumsum([0, *map(len, values)])
    places = [column.place for column in columns]

    def place(row: int) -> str:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        return places[index](row - int(starts[index]))

    return Column(columns[0].name, pl.concat(values, rechunk=True), place)


def _having(suspects: Keys, reload: Reload) -> Column:
    wanted = pl.Series(suspects).implode()
    columns = [
        column.take(np.flatnonzero(pl.Series(keys(column.values)).is_in(wanted) & column.values.is_not_null()))
        for column in reload()
    ]
    return joined(columns, [column.values.cast(pl.String) for column in columns])
