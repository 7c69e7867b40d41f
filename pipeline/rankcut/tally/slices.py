"""The slices of a sample, one for each value of a segment column and each period, and the cases in them.

A case is a row, or each unit of a frequency weight.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.config.data import DataConfig
from rankcut.records.data import SMALL_BELOW
from rankcut.stats.tolerance import at_most
from rankcut.tally.boundaries import Boundary, actions_of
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
    rules: tuple[Sequence[Boundary], ...] = ()

    def __call__(self, prepared: PreparedBlock) -> Floats:
        """By slice: a line for all the cases, then one for each action of each rule."""
        block = prepared.block
        if not block.size:
            return np.zeros((1 + sum(len(rule) + 1 for rule in self.rules), self.slices))
        codes, repeats = block.slices[self.column], None if prepared.design.sampling_weights else block.weight
        lines = [np.bincount(codes, repeats, self.slices)]
        for boundaries in self.rules:
            cells = actions_of(boundaries, block).astype(np.intp) * self.slices + codes
            lines += list(np.bincount(cells, repeats, (len(boundaries) + 1) * self.slices).reshape(-1, self.slices))
        return np.array(lines, dtype=float)


def count_labelled_cases(scope: Scope, column: str) -> Inquiry[dict[str, ByClass[float]]]:
    """The cases with an outcome in each slice that has any."""
    values = scope.sample.slices[column]
    (events,), (non_events,) = yield from scope.of_both(_CountCases(column, len(values)))
    counts = map(ByClass, events.tolist(), non_events.tolist())
    return {value: cases for value, cases in zip(values, counts, strict=True) if any(cases)}


def count_cases(
    scope: Scope, column: str, rules: Mapping[str, Sequence[Boundary]]
) -> Inquiry[dict[str, dict[Hashable, float]]]:
    """For each slice: its cases of each kind of row, and how many of those each rule gives each action.

    A slice has the counts for a kind of row with no outcome only if it has such rows, and those for events and
    non-events only if it has either.
    """
    values = scope.sample.slices[column]
    kinds = [kind for kind in COUNTED_KINDS if isinstance(kind, bool) or kind in scope.kinds]
    question = _CountCases(column, len(values), tuple(rules.values()))
    tables = dict(zip(kinds, (yield from together(scope.of_kinds([kind], question) for kind in kinds)), strict=True))
    actions = [(rule, action) for rule, boundaries in rules.items() for action in range(len(boundaries) + 1)]
    counts: dict[str, dict[Hashable, float]] = {value: {} for value in values}
    for kind, table in tables.items():
        present = tables[True][0] + tables[False][0] if isinstance(kind, bool) else table[0]
        names = [("rows", kind), *(("action", kind, *action) for action in actions)]
        for code in np.flatnonzero(present):
            counts[values[code]].update(zip(names, table[:, code].tolist(), strict=True))
    return counts
