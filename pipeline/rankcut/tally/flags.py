"""What each rule flags, row by row, summed so that rules can be compared in pairs."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.largest import LargestAmount, largest_amount
from rankcut.tally.moments import JointMoments, Moments, flag_moments, moments
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock, SliceKey
from rankcut.tally.rows import Block
from rankcut.tally.sorting import Floats

Comparison = Literal[">=", ">", "<=", "<"]
COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
NO_AMOUNTS: ByClass[Sequence[str]] = ByClass((), ())


@dataclass(frozen=True)
class Cut:
    """A threshold on a model's scores or, with no comparison, its column of predicted classes."""

    model: str
    comparison: Comparison | None = None
    threshold: float | None = None  # None flags nobody

    def flags(self, block: Block) -> NDArray[np.bool_]:
        if self.comparison is None:
            return block.flags[self.model]
        if self.threshold is None:
            return np.zeros(block.size, dtype=bool)
        return COMPARE[self.comparison](block.scores[self.model], self.threshold)


@dataclass(frozen=True)
class Flags:
    """The features are a grid: (every row, then each rule's flags) times (1, then each amount)."""

    joint: JointMoments
    rules: list[str]
    amounts: ByClass[Sequence[str]]
    rows_flagged: ByClass[NDArray[np.int64]]
    differ: NDArray[np.bool_]  # for each pair of rules, whether any row tells them apart
    largest: ByClass[tuple[LargestAmount, ...]]  # for each of `amounts`

    def side(self, event: bool) -> Moments:
        """The moments of the events, or of the non-events."""
        return self.joint.events if event else self.joint.non_events

    def every(self, event: bool, column: str | None = None) -> Floats:
        """The coefficients that pick out the sum of an amount, or of 1, over a whole class."""
        return self._feature(event, 0, column)

    def flagged(self, rule: str, event: bool, column: str | None = None) -> Floats:
        """The same over the rows that a rule flags."""
        index = self.rules.index(rule)
        # Rounding must not leave a rule that flags every row with a sliver of passed ones.
        flags_all = self.rows_flagged.of(event)[index] == self.side(event).rows
        return self._feature(event, 0 if flags_all else index + 1, column)

    def _feature(self, event: bool, line: int, column: str | None) -> Floats:
        columns = [None, *self.amounts.of(event)]
        coefficients = np.zeros(len(self.side(event).sums))
        coefficients[line * len(columns) + columns.index(column)] = 1.0
        return coefficients


@dataclass(frozen=True)
class _CountFlags:
    cuts: tuple[Cut, ...]
    amounts: ByClass[Sequence[str]]
    since: SliceKey

    def __call__(
        self, prepared: PreparedBlock
    ) -> tuple[Moments, NDArray[np.int64], NDArray[np.bool_], tuple[LargestAmount, ...]]:
        if self.since:
            column, first = self.since
            rows = np.flatnonzero(prepared.block.slices[column] >= first)
            prepared = PreparedBlock(prepared.block.take(rows), prepared.design)
        flags = [cut.flags(prepared.block) for cut in self.cuts]
        amounts = [prepared.block.amounts[name] for name in self.amounts.of(prepared.block.event)]
        terms = [(flag, amount) for flag in [None, *flags] for amount in [None, *amounts]][1:]

        def fill(features: Floats, span: slice) -> None:
            for feature, (flag, amount) in zip(features, terms, strict=True):
                feature[:] = 1.0 if flag is None else flag[span]
                if amount is not None:
                    feature *= amount[span]

        patterns = [np.packbits(flag).tobytes() for flag in flags]
        kinds = np.array([patterns.index(pattern) for pattern in patterns])
        counts = np.array([np.count_nonzero(flag) for flag in flags], dtype=np.int64)
        largest = tuple(largest_amount(prepared, name) for name in self.amounts.of(prepared.block.event))
        sums = moments(prepared, len(terms), fill) if amounts else flag_moments(prepared, flags)
        return sums, counts, kinds[:, None] != kinds, largest


def count_flags(
    scope: Scope, cuts: Mapping[str, Cut], amounts: ByClass[Sequence[str]] = NO_AMOUNTS, since: SliceKey = None
) -> Inquiry[Flags]:
    """With `since`, the key of a period, it counts only that period's rows and the later ones."""
    events, non_events = yield from scope.of_both(_CountFlags(tuple(cuts.values()), amounts, since))
    joint = JointMoments(events[0], non_events[0], scope.design.simple)
    rows_flagged, largest = ByClass(events[1], non_events[1]), ByClass(events[3], non_events[3])
    return Flags(joint, list(cuts), amounts, rows_flagged, events[2] | non_events[2], largest)
