"""The slices of a sample, one for each value of a segment column and each period, and the cases in them.

A case is a row, or each unit of a frequency weight.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.config.data import DataConfig
from rankcut.records.data import SMALL_BELOW
from rankcut.stats.tolerance import at_most
from rankcut.tally.boundaries import Boundary
from rankcut.tally.moments import Moments, flag_moments
from rankcut.tally.passes import ByClass, Inquiry, Scope, together
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import COUNTED_KINDS
from rankcut.tally.sorting import Floats


def _size_moments(prepared: PreparedBlock) -> Moments:
    return flag_moments(prepared, [])._replace(shared=[])


def _rows(prepared: PreparedBlock) -> int:
    return prepared.block.size


def count_rows(scope: Scope) -> Inquiry[ByClass[int]]:
    return scope.of_both(_rows)


def class_weights(scope: Scope) -> Inquiry[ByClass[float]]:
    sizes = yield from scope.of_both(_size_moments)
    return ByClass(*(float(size.sums[0]) for size in sizes))


def is_small(effective_size: float) -> bool:
    """Whether a class is worth too few independent cases for large-sample methods."""
    return not at_most(SMALL_BELOW, effective_size)


@dataclass(frozen=True)
class SliceScope:
    column: str
    value: str
    is_period: bool
    scope: Scope

    def header(self) -> Inquiry[dict[str, Any]]:
        """The fields that every record about a slice starts with."""
        events, non_events = yield from self.scope.of_both(_size_moments)
        return {
            "by": self.column,
            "value": self.value,
            "is_period": self.is_period,
            "rows": events.rows + non_events.rows,
            "events": events.rows,
            "small": is_small(min(events.effective_size, non_events.effective_size)),
        }


def slices_of(scope: Scope, data: DataConfig) -> list[SliceScope]:
    return [
        SliceScope(column, value, column not in data.segment_names, sliced)
        for column in data.slice_columns
        for value, sliced in scope.slices(column).items()
    ]


@dataclass(frozen=True)
class _CountCases:
    column: str
    slices: int
    cuts: tuple[Boundary, ...]

    def __call__(self, prepared: PreparedBlock) -> Floats:
        """A line for all the cases, and one for those that each rule flags."""
        block = prepared.block
        if not block.size:
            return np.zeros((1 + len(self.cuts), self.slices))
        codes, repeats = block.slices[self.column], None if prepared.design.sampling_weights else block.weight
        flagged = (cut.flags(block) if repeats is None else cut.flags(block) * repeats for cut in self.cuts)
        return np.array([np.bincount(codes, weights, self.slices) for weights in (repeats, *flagged)], dtype=float)


def count_labelled_cases(scope: Scope, column: str) -> Inquiry[dict[str, float]]:
    """The cases with an outcome in each slice that has any."""
    values = scope.sample.slices[column]
    (cases,) = yield from scope.of_kinds([True, False], _CountCases(column, len(values), ()))
    return {value: count for value, count in zip(values, cases.tolist(), strict=True) if count}


def count_cases(
    scope: Scope, column: str, cuts: Mapping[str, Boundary], *, is_period: bool
) -> Inquiry[dict[str, dict[Hashable, float]]]:
    """For each slice: its cases of each kind of row, and how many of those each rule flags and passes.

    Only a period has rows with no outcome. A slice has the counts for a kind of them only if it has such rows, and
    those for events and non-events only if it has either.
    """
    values = scope.sample.slices[column]
    kinds = [kind for kind in COUNTED_KINDS if isinstance(kind, bool) or (is_period and kind in scope.kinds)]
    question = _CountCases(column, len(values), tuple(cuts.values()))
    tables = dict(zip(kinds, (yield from together(scope.of_kinds([kind], question) for kind in kinds)), strict=True))
    counts: dict[str, dict[Hashable, float]] = {value: {} for value in values}
    for kind, table in tables.items():
        present = tables[True][0] + tables[False][0] if isinstance(kind, bool) else table[0]
        for code in np.flatnonzero(present):
            every, *flagged = table[:, code].tolist()
            counts[values[code]]["rows", kind] = every
            for rule, count in zip(cuts, flagged, strict=True):
                counts[values[code]] |= {("flagged", kind, rule): count, ("passed", kind, rule): every - count}
    return counts
