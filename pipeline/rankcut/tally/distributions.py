"""How the rows of each period spread over the bins of a score or an input. No outcome is needed.

Rows are binned where they lie. With many inputs, that is far quicker than sorting each one in each period.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.columns import FollowedColumn, at_precision
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import SPAN_ROWS, PreparedBlock
from rankcut.tally.sorting import Floats


class BinCounts(NamedTuple):
    """Each array has a line for each period, or one line in all. Its bins are of numbers, of texts, then missing."""

    weight: Floats
    variance_weight: Floats  # Σw² under sampling weights, else Σw
    cases: Floats  # rows, or repeated rows under frequency weights


@dataclass(frozen=True)
class _CountDistribution:
    column: FollowedColumn
    edges: Floats
    bits: int | None  # the precision at which numbers meet the edges; None if these rows have no numbers
    texts: int
    period: str | None
    periods: int

    def __call__(self, prepared: PreparedBlock) -> BinCounts:
        block, shape = prepared.block, (self.periods, len(self.edges) + self.texts + 2)
        numbers = self.column.numbers(prepared) if self.bits else None
        codes = block.input_texts[self.column.name] if self.texts else None
        sums = np.zeros((3, shape[0] * shape[1]))
        for start in range(0, block.size, SPAN_ROWS):
            span = slice(start, min(start + SPAN_ROWS, block.size))
            bins = self._bins(numbers, codes, span).astype(np.intp)
            if self.period:
                bins += block.slices[self.period][span] * np.intp(shape[1])
            weight = None if block.weight is None else block.weight[span]
            sums[0] += np.bincount(bins, weight, sums.shape[1])
            if prepared.design.sampling_weights and weight is not None:
                sums[1] += np.bincount(bins, weight**2, sums.shape[1])
                sums[2] += np.bincount(bins, None, sums.shape[1])
        if not prepared.design.sampling_weights:
            sums[1:] = sums[0]
        return BinCounts(*sums.reshape(3, *shape))

    def _bins(self, numbers: Floats | None, codes: NDArray[np.uint16] | None, span: slice) -> NDArray[np.uint16]:
        last_of_numbers = np.uint16(len(self.edges))
        missing = last_of_numbers + np.uint16(self.texts + 1)
        if codes is None:
            otherwise = np.full(span.stop - span.start, missing)
        else:
            otherwise = codes[span] + last_of_numbers + (codes[span] == 0) * np.uint16(self.texts + 1)
        if numbers is None or self.bits is None:
            return otherwise
        values = at_precision(numbers[span], self.bits)
        reached = np.zeros(len(values), np.uint8)
        for edge in self.edges:  # there are under thirty, and comparing is quicker than searching
            reached += (values >= edge).view(np.uint8)
        return reached + otherwise * np.isnan(values)


def count_distribution(
    scope: Scope, column: FollowedColumn, edges: Sequence[float], bits: int, period: str | None
) -> Inquiry[BinCounts]:
    """Count every kept row of a whole sample, by the column `period` if one is given.

    Bin i holds the numbers from edge i - 1 up to, but not including, edge i, once they are rounded to `bits`.
    """
    contents = column.contents(scope.sample)
    periods = len(scope.sample.slices[period]) if period else 1
    rounding = bits if contents.bits else None
    return scope.of_all(_CountDistribution(column, np.array(edges), rounding, len(contents.texts), period, periods))
