"""What each boundary flags, row by row, summed so that rules can be compared in pairs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.boundaries import Boundary
from rankcut.tally.largest import LargestAmounts, largest_amounts
from rankcut.tally.measures import UNLABELLED, UNLABELLED_KINDS, Measures
from rankcut.tally.moments import JointMoments, Moments, flag_moments, moments
from rankcut.tally.passes import ByClass, Inquiry, Scope, both
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import COUNTED_KINDS, Block, RowKind
from rankcut.tally.sorting import Floats

COUNTS_ONLY = Measures()


class FlagSums(NamedTuple):
    """One class's answer."""

    moments: Moments
    rows_flagged: NDArray[np.int64]  # by each boundary, in full
    differ: NDArray[np.bool_]  # for each pair of boundaries, whether any row tells them apart
    largest: tuple[LargestAmounts, ...]  # for each amount


@dataclass(frozen=True)
class Flags:
    """The features are a grid: (every row, then each boundary's flags) times (1, then each amount)."""

    joint: JointMoments
    names: list[str]  # of the boundaries. A rule's first boundary bears the rule's own name.
    measures: Measures
    by_class: ByClass[FlagSums]
    unlabelled: Floats  # the weight of all the rows with no outcome, then of those that each boundary flags

    def side(self, event: bool) -> Moments:
        """The moments of the events, or of the non-events."""
        return self.joint.events if event else self.joint.non_events

    def every(self, event: bool, column: str | None = None) -> Floats:
        """The coefficients that pick out the sum of an amount, or of 1, over a whole class."""
        return self._feature(event, 0, column)

    def flagged(self, name: str, event: bool, column: str | None = None) -> Floats:
        """The same over the rows that a boundary flags."""
        return self._feature(event, self.line(name, event), column)

    def line(self, name: str, event: bool) -> int:
        """A boundary's line in the grid of features."""
        index = self.names.index(name)
        # Rounding must not leave a rule that flags every row with a sliver of passed ones.
        return 0 if self.by_class.of(event).rows_flagged[index] == self.side(event).rows else index + 1

    def differ(self, name: str, other: str) -> bool:
        """Whether some row with an outcome is flagged by one of two boundaries and not by the other."""
        return any(side.differ[self.names.index(name), self.names.index(other)] for side in self.by_class)

    def sums(self, name: str | None = None) -> Floats:
        """Each of the measures, over the rows that a boundary flags or else over all of them."""
        sums = np.empty(len(self.measures))
        for event in (True, False):
            grid = self.side(event).sums.reshape(len(self.names) + 1, -1)
            sums[self.measures.places(event)] = grid[self.line(name, event) if name else 0]
        sums[UNLABELLED] = self.unlabelled[self.names.index(name) + 1 if name else 0]
        return sums

    def _feature(self, event: bool, line: int, column: str | None) -> Floats:
        columns = [None, *self.measures.amounts(event)]
        coefficients = np.zeros(len(self.side(event).sums))
        coefficients[line * len(columns) + columns.index(column)] = 1.0
        return coefficients


def _grid_moments(prepared: PreparedBlock, flags: Sequence[NDArray[Any]], amounts: Sequence[Floats]) -> Moments:
    terms = [(flag, amount) for flag in [None, *flags] for amount in [None, *amounts]][1:]

    def fill(features: Floats, span: slice) -> None:
        for feature, (flag, amount) in zip(features, terms, strict=True):
            feature[:] = 1.0 if flag is None else flag[span]
            if amount is not None:
                feature *= amount[span]

    return moments(prepared, len(terms), fill)


def _moments(prepared: PreparedBlock, flags: Sequence[NDArray[Any]], amounts: Sequence[Floats]) -> Moments:
    """Most rows are flagged by nothing. Unless clusters tie them to the others, they skip the flags' products."""
    block = prepared.block
    if not amounts and all(flag.dtype == bool for flag in flags):
        return flag_moments(prepared, flags)
    if block.cluster is not None or not flags:
        return _grid_moments(prepared, flags, amounts)
    is_flagged = np.zeros(block.size, dtype=bool)
    for flag in flags:
        is_flagged |= flag if flag.dtype == bool else flag > 0
    rows = np.flatnonzero(is_flagged)
    weight = None if block.weight is None else block.weight.take(rows)
    flagged = PreparedBlock(Block(block.event, len(rows), weight=weight), prepared.design)
    found = _grid_moments(flagged, [flag.take(rows) for flag in flags], [values.take(rows) for values in amounts])
    every, first = _grid_moments(prepared, [], amounts), slice(len(amounts) + 1)
    found.sums[first], found.row_squares[first], found.products[first, first] = every[2:5]
    return found._replace(rows=every.rows, units=every.units)


def _pattern(flag: NDArray[Any]) -> bytes:
    """Equal for boundaries that flag the same rows to the same extent."""
    if flag.dtype == bool:
        return np.packbits(flag).tobytes()
    is_whole = flag == 1
    partly = np.flatnonzero((flag > 0) ^ is_whole)
    return np.packbits(is_whole).tobytes() + partly.tobytes() + flag.take(partly).round(5).tobytes()


@dataclass(frozen=True)
class _CountFlags:
    boundaries: tuple[Boundary, ...]
    measures: Measures

    def __call__(self, prepared: PreparedBlock) -> FlagSums:
        block = prepared.block
        flags = [boundary.flags(block) for boundary in self.boundaries]
        amounts = [block.amounts[name] for name in self.measures.amounts(block.event)]
        patterns = list(map(_pattern, flags))
        kinds = np.array([patterns.index(pattern) for pattern in patterns])
        return FlagSums(
            _moments(prepared, flags, amounts),
            np.array([np.count_nonzero(flag if flag.dtype == bool else flag == 1) for flag in flags], dtype=np.int64),
            kinds[:, None] != kinds,
            tuple(largest_amounts(prepared, values, flags) for values in amounts),
        )


@dataclass(frozen=True)
class _WeighFlagged:
    boundaries: tuple[Boundary, ...]

    def __call__(self, prepared: PreparedBlock) -> Floats:
        block = prepared.block
        flags = [np.ones(block.size, dtype=bool), *(boundary.flags(block) for boundary in self.boundaries)]
        return np.array([flag.sum() if block.weight is None else flag @ block.weight for flag in flags], np.float64)


def weigh_flagged(
    scope: Scope, boundaries: Sequence[Boundary], kinds: Collection[RowKind] = COUNTED_KINDS
) -> Inquiry[Floats]:
    """The weight of all the rows of these kinds, and then of those that each boundary flags."""
    return scope.of_kinds(kinds, _WeighFlagged(tuple(boundaries)))


def count_flags(scope: Scope, boundaries: Mapping[str, Boundary], measures: Measures = COUNTS_ONLY) -> Inquiry[Flags]:
    asked = tuple(boundaries.values())
    labelled, unlabelled = yield from both(
        scope.of_both(_CountFlags(asked, measures)), weigh_flagged(scope, asked, UNLABELLED_KINDS)
    )
    joint = JointMoments(labelled.events.moments, labelled.non_events.moments, scope.design.simple)
    return Flags(joint, list(boundaries), measures, labelled, unlabelled)
