"""Which rows belong to one case, and the check that they agree on what describes the case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.config.data import Period
from rankcut.intake.batch import ABSENT, SourceColumn, as_text, shown
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.loaded import LoadedRows, gathered
from rankcut.intake.values import labels, numbers, slices
from rankcut.intake.values.codes import as_codes


def first_rows(keys: pl.Series) -> pl.Series:
    """For each row, the first row that has its key. A row without a key is its own first."""
    first = pl.when(pl.col("key").is_null()).then("row").otherwise(pl.col("row").min().over("key"))
    return keys.to_frame("key").with_row_index("row").select(first).to_series()


@dataclass(frozen=True)
class Cases:
    """The case that each row belongs to."""

    first: pl.Series  # for each row, the first row of its case
    numbers: NDArray[np.int64]  # for each row, its case's number, from 0 in the order of their first rows

    @classmethod
    def of(cls, keys: pl.Series | NDArray[np.int64]) -> "Cases":
        first = first_rows(pl.Series(keys))
        rows = first.to_numpy()
        return cls(first, ((rows == np.arange(len(rows))).cumsum() - 1).take(rows))

    @property
    def count(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def any(self, holds: pl.Series) -> pl.Series:
        """For each row, whether something holds for any row of its case."""
        found = np.zeros(self.count, dtype=bool)
        found[self.numbers[holds.fill_null(False).to_numpy()]] = True
        return pl.Series(found.take(self.numbers))

    def best_rows(self, *ranks: pl.Series) -> pl.Series:
        """For each row, the row of its case with the lowest `ranks`. Nulls come last, and ties go to the first."""
        if not ranks:
            return self.first
        rows, cases = np.arange(len(self.numbers)), self.numbers
        for rank in ranks:
            if rank.dtype == pl.String:
                rank = rank.cast(pl.Enum(rank.unique().drop_nulls().sort())).to_physical()
            values, lowest = rank.cast(pl.Float64).fill_null(np.inf).to_numpy().take(rows), np.full(self.count, np.inf)
            np.minimum.at(lowest, cases, values)
            is_lowest = values == lowest.take(cases)
            rows, cases = rows[is_lowest], cases[is_lowest]
        best = np.full(self.count, len(self.numbers))
        np.minimum.at(best, cases, rows)
        return pl.Series(best.astype(np.uint32).take(self.numbers))

    def best(self, column: SourceColumn, *ranks: pl.Series) -> SourceColumn:
        """The column, with each row given the value of its case's best row."""
        return gathered(column, self.best_rows(*ranks), column.place)


def period_names(column: SourceColumn, period: Period) -> pl.Series:
    """Each row's period, or null. The names sort in time order."""
    coded = slices.periods(column, period)
    return pl.Series(coded.names, dtype=pl.String).gather(coded.codes)


def refuse_differences(rows: LoadedRows, key: str, first: pl.Series, plan: ReadPlan, case: str, advice: str) -> None:
    """Refuse a row whose value means something else than that of its `first` row. `case` names what they share."""
    stored = rows.column(key)
    if stored.values.equals(stored.values.gather(first)):
        return
    what, meaning = _meaning(key, plan)
    values = rows.column(key, meaning).values
    if (differs := values.ne_missing(values.gather(first))).any():
        earlier = first[differs.arg_max() or 0]
        text = as_text(stored.values.slice(earlier, 1))[0]
        found = f"{shown(text) if text else 'empty'} at {stored.place(earlier)}"
        stored.refuse(differs, f"but the {what} is {found}, which has the same {case}. {advice}")


def _meaning(key: str, plan: ReadPlan) -> tuple[str, Callable[[SourceColumn], pl.Series]]:
    """What to call the column's value, and how to spell it so that equal meanings are equal."""
    period = plan.data.period
    if key == plan.data.label:
        return "label", _label_keys
    if period and key == period.column and not (plan.maturity and plan.maturity.column == key):
        return "date", partial(period_names, period=period)
    segments = plan.data.segments
    parts = [part for segment in segments for part in segment.parts(segments) if part.column == key]
    if len(set(parts)) == 1 and parts[0].edges:  # an age may rise during a case, as long as its band stays
        return "value", lambda column: slices.bands(column, parts[0]).codes
    if key in plan.request.numbers:
        return "value", numbers.to_floats
    return "value", lambda column: as_codes(column).replace("", None)


def _label_keys(column: SourceColumn) -> pl.Series:
    text = as_text(column.values)
    keys = {spelling: labels.label_key(spelling) for spelling in text.unique().drop_nulls()}
    spelled = {
        spelling: key if isinstance(key, str) else str(key.normalize())
        for spelling, key in keys.items()
        if key not in ABSENT
    }
    return text.replace_strict(spelled, default=None, return_dtype=pl.String)
