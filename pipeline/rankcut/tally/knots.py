"""Where a block's sorted scores fall among the knots, and the sums that they add to each bin.

With K ascending knots, bin 2k holds the values between knots k - 1 and k, and bin 2k + 1 those equal to knot k.
The shorter of the two arrays is sought in the longer, so the work follows the smaller of their lengths.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.sorting import Floats, Places, count_below

Sums = NDArray[Any]  # integers without weights, so that pair counts stay exact; float64 with them
MOST_IN_32_BITS = 2**31 - 1


@dataclass
class BinSums:
    """Sums for each bin. A block that fills few of the bins hands over its rows' bins, and not a full array."""

    size: int
    rows: int
    bins: Places | None  # None once `values` has an entry for every bin
    values: Sums | None  # None when each row counts as 1

    def dense(self) -> Sums:
        if self.bins is None and self.values is not None:
            return self.values
        return self._added_to(np.zeros(self.size, dtype=_count_type(self.rows) if self.values is None else np.float64))

    def __add__(self, other: "BinSums") -> "BinSums":
        total, rows = self.dense(), self.rows + other.rows
        total = total.astype(np.promote_types(total.dtype, _count_type(rows)), copy=False)
        return BinSums(self.size, rows, None, other._added_to(total))

    def _added_to(self, total: Sums) -> Sums:
        if self.bins is None:
            total += self.values
        else:
            np.add.at(total, self.bins, total.dtype.type(1) if self.values is None else self.values)
        return total


def _count_type(rows: int) -> type[np.signedinteger[Any]]:
    """With many events, these counts are the largest thing that a run holds."""
    return np.int32 if rows <= MOST_IN_32_BITS else np.int64


class BinnedScores:
    """Ascending scores, placed among ascending knots."""

    def __init__(self, knots: Floats, ascending: Floats) -> None:
        self._size, self._scores = 2 * len(knots) + 1, len(ascending)
        self._rows = _rows_in_bins(knots, ascending) if len(knots) < len(ascending) else None
        self._bins = _bins_of_rows(knots, ascending) if self._rows is None else None

    @property
    def bins(self) -> Places:
        """The bin of each score."""
        if self._bins is None:
            assert self._rows is not None
            self._bins = np.arange(self._size).repeat(self._rows)
        return self._bins

    def look_up(self, table: Floats) -> Floats:
        """Each score's entry in a table that has one for every bin."""
        return table.take(self.bins) if self._rows is None else table.repeat(self._rows)

    def sums(self, values: Floats | None) -> BinSums:
        """The sum in each bin of the values, which are in the scores' order. With None, each score counts as 1."""
        if values is None and self._rows is not None:
            return BinSums(self._size, self._scores, None, self._rows)
        return BinSums(self._size, self._scores, self.bins, values)


def _bins_of_rows(knots: Floats, ascending: Floats) -> Places:
    bins = count_below(knots, ascending)
    at_knot = knots.take(bins, mode="clip") == ascending
    bins *= 2
    bins += at_knot
    return bins


def _rows_in_bins(knots: Floats, ascending: Floats) -> Places:
    below = count_below(ascending, knots)
    rows = np.zeros(2 * len(knots) + 1, dtype=_count_type(len(ascending)))
    rows[0], rows[-1] = below[0], len(ascending) - below[-1]
    np.subtract(below[1:], below[:-1], out=rows[2:-1:2])
    tied = np.flatnonzero(ascending.take(below, mode="clip") == knots)
    equal = count_below(ascending, knots[tied], or_equal=True) - below[tied]
    rows[2 * tied + 1] = equal
    rows[2 * tied + 2] -= equal
    return rows
