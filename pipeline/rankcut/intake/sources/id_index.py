"""Find one column's ids in another.

A hash join of millions of texts is slow and large. Sorting integers is quick, so each id's hash and row number are
packed into one. Equal hashes only propose a match: the ids themselves are then compared, so the result is exact.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankcut.intake.batch import SourceColumn
from rankcut.intake.values import ids
from rankcut.runtime import threads
from rankcut.tally.rows import BLOCK_ROWS
from rankcut.tally.sorting import count_below

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class IdIndex:
    """A column of ids, sorted by their hashes."""

    column: SourceColumn  # cleaned ids

    @cached_property
    def _row_bits(self) -> int:
        return len(self.column.values).bit_length()

    @cached_property
    def _packed(self) -> NDArray[np.uint64]:
        """For each id, the leading bits of its hash and then its row, in ascending order."""
        values = self.column.values
        packed = np.empty(len(values), np.uint64)

        def pack(start: int) -> None:
            part = packed[start : start + BLOCK_ROWS]
            np.right_shift(values.slice(start, BLOCK_ROWS).hash().to_numpy(), self._row_bits, out=part)
            part <<= self._row_bits
            part |= np.arange(start, start + len(part), dtype=np.uint64)

        list(threads.in_order(pack, range(0, len(values), BLOCK_ROWS)))
        packed.sort()
        return packed

    def _rows(self, packed: NDArray[np.uint64]) -> Rows:
        return (packed & ((1 << self._row_bits) - 1)).view(np.int64)

    def refuse_repeats(self) -> None:
        packed = self._packed
        alike = np.flatnonzero((packed[1:] ^ packed[:-1]) < (1 << self._row_bits))
        suspects = self.column.take(np.unique(self._rows(packed[np.concatenate([alike, alike + 1])])))
        ids.refuse_repeats(ids.sorted_keys([ids.keys(suspects.values.drop_nulls())]), lambda: [suspects])

    def rows_in(self, other: "IdIndex") -> tuple[pl.Series, Rows]:
        """The row of `other` that has each id, or null; and its rows that no id leads to. Its ids must be unique."""
        own, others = ids.alike([self.column.values, other.column.values])
        if self.column.values.dtype != other.column.values.dtype:  # equal ids of different types hash differently
            return IdIndex(replace(self.column, values=own)).rows_in(IdIndex(replace(other.column, values=others)))
        others = others.rechunk()  # gathering from many chunks is several times slower
        rows, starts = np.empty(len(own), np.uint32), range(0, len(own), BLOCK_ROWS)
        row_bits = max(self._row_bits, other._row_bits)

        def propose(start: int) -> None:
            packed = self._packed[start : start + BLOCK_ROWS]
            places = count_below(other._packed, packed >> row_bits << row_bits)
            rows[self._rows(packed)] = other._rows(other._packed.take(places, mode="clip"))

        def confirm(start: int) -> pl.Series:
            return own.slice(start, BLOCK_ROWS) == others.gather(rows[start : start + BLOCK_ROWS])

        _ = self._packed, other._packed  # before the threads share them
        list(threads.in_order(propose, starts))
        is_right = pl.concat(threads.in_order(confirm, starts)).fill_null(False).to_numpy()

        # What remains is ids that the other lacks, and the few whose hash another id shares.
        unsettled = np.flatnonzero(~is_right)
        pairs = pl.DataFrame({"id": own.gather(unsettled), "own": unsettled}).join(
            pl.DataFrame({"id": others.gather(free := _unused(rows[is_right], len(others))), "other": free}), on="id"
        )
        rows[pairs["own"].to_numpy()] = pairs["other"].to_numpy()
        missing = np.setdiff1d(unsettled, pairs["own"].to_numpy(), assume_unique=True)
        return pl.Series(rows).scatter(missing, None), np.setdiff1d(free, pairs["other"].to_numpy())


def _unused(rows: NDArray[np.uint32], size: int) -> Rows:
    """The row numbers below `size` that are not among `rows`."""
    is_unused = np.ones(size, bool)
    is_unused[rows] = False
    return np.flatnonzero(is_unused)
