"""All the rows of a source in memory, for the steps that must see a whole column at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rankcut.config.data import Period
from rankcut.config.schema import ModelConfig
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, RowLocator, SourceColumn, as_text, row_count
from rankcut.intake.checks.ledger import MIXED_PRECISION, Ledger
from rankcut.intake.plan import ReadPlan, grades_in
from rankcut.intake.sources.source import Source
from rankcut.intake.values import ids, labels, numbers
from rankcut.intake.values.codes import as_codes, named_values
from rankcut.runtime import threads
from rankcut.tally.rows import BLOCK_ROWS

if TYPE_CHECKING:
    from rankcut.intake.where.condition import Condition


@dataclass(frozen=True)
class LoadedRows:
    """The batches stay apart, since files may store one column in different types."""

    origin: str
    batches: list[Batch]
    ledger: Ledger  # the rows that have been left out on the way

    @classmethod
    def of(cls, source: Source) -> "LoadedRows":
        batches = list(threads.in_order(lambda load_batch: load_batch(), source.loaders()))
        if not any(map(row_count, batches)):
            raise InputError(f"{source.origin} is empty: it has no rows.", cause="no_rows")
        return cls(source.origin, batches, source.ledger)

    @property
    def size(self) -> int:
        return sum(map(row_count, self.batches))

    def has(self, key: str) -> bool:
        return all(key in batch for batch in self.batches)

    def source(self) -> Source:
        return Source(self.origin, lambda: (batch.copy for batch in self.batches), ledger=self.ledger)

    def column(
        self, key: str, convert: Callable[[SourceColumn], pl.Series] = lambda column: column.values
    ) -> SourceColumn:
        """One column of every batch, converted and joined. If the types still differ, it is text."""
        columns = [batch[key] for batch in self.batches]
        parts = list(threads.in_order(convert, columns))
        return ids.joined(columns, parts if len({part.dtype for part in parts}) == 1 else list(map(as_text, parts)))

    def ids(self, key: str) -> SourceColumn:
        return self.column(key, lambda column: ids.cleaned(column).values)

    def model_column(self, model: ModelConfig, plan: ReadPlan) -> SourceColumn:
        """The model's scores at their stored precision, or its predicted classes as text."""
        columns = [plan.column_in(batch, model) for batch in self.batches]
        if model.flag:
            event = str(plan.data.event)
            return ids.joined(columns, [as_text(labels.spelled_like(column, event)) for column in columns])
        bits = {numbers.float_bits(column.values) for column in columns if len(column.values)}
        if len(bits) > 1:
            raise InputError(
                MIXED_PRECISION.format(origin=self.origin, column=model.score), cause="bad_value", columns=[model.score]
            )
        kind = numbers.FLOAT_TYPES[max(bits, default=64)]
        return ids.joined(columns, [numbers.to_scores(column).cast(kind) for column in columns])

    def grade_column(self, model: ModelConfig) -> SourceColumn:
        columns = [grades_in(batch, model) for batch in self.batches]
        return ids.joined(columns, [as_codes(replace(column, values=named_values(column))) for column in columns])

    def meeting(self, condition: "Condition", dates: Period | None) -> pl.Series:
        """Whether each row meets the condition."""
        return pl.concat([condition.holds(batch, dates) for batch in self.batches])

    def filter(self, kept: pl.Series, reason: str | None = None) -> "LoadedRows":
        """The `kept` rows. With a `reason`, the others are counted under it."""
        if kept.all():
            return self
        batches = [
            {key: column.take(rows) for key, column in batch.items()}
            for batch, start, size in self._spans()
            for rows in [np.flatnonzero(kept.slice(start, size).to_numpy())]
        ]
        rows = replace(self, batches=[batch for batch in batches if row_count(batch)] or batches[:1])
        return rows.counting({reason: int((~kept).sum())}) if reason else rows

    def counting(self, left_out: Mapping[str, int]) -> "LoadedRows":
        """The same rows, with a ledger that also counts these others, by reason."""
        excluded = self.ledger.excluded.copy()
        excluded.update(left_out)
        return replace(self, ledger=Ledger(read=self.ledger.read + sum(left_out.values()), excluded=excluded))

    def with_columns(self, columns: Mapping[str, SourceColumn]) -> "LoadedRows":
        """Add or replace columns, each of which has a value for every row."""
        batches = [
            batch | {key: _sliced(column, start, size) for key, column in columns.items()}
            for batch, start, size in self._spans()
        ]
        return replace(self, batches=batches)

    def _spans(self) -> Iterator[tuple[Batch, int, int]]:
        sizes = list(map(row_count, self.batches))
        return zip(self.batches, accumulate(sizes, initial=0), sizes, strict=False)


def gathered(column: SourceColumn, rows: pl.Series, otherwise: RowLocator) -> SourceColumn:
    """The column's values at `rows`. Where that is null, so is the value, and `otherwise` names its place."""
    place = column.place

    def place_of(row: int) -> str:
        return otherwise(row) if rows[row] is None else place(rows[row])

    pieces = (rows.slice(start, BLOCK_ROWS) for start in range(0, max(len(rows), 1), BLOCK_ROWS))
    return replace(column, values=pl.concat(threads.in_order(column.values.rechunk().gather, pieces)), place=place_of)


def _sliced(column: SourceColumn, start: int, size: int) -> SourceColumn:
    place = column.place
    return replace(column, values=column.values.slice(start, size), place=lambda row: place(start + row))
