"""The slices of a sample: one for each value of a segment column, and one for each period."""

from dataclasses import dataclass
from typing import Any

from rankcut.config.data import DataConfig
from rankcut.records.data import SMALL_BELOW
from rankcut.stats.tolerance import at_most
from rankcut.tally.moments import Moments, flag_moments
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock


def _size(prepared: PreparedBlock) -> Moments:
    return flag_moments(prepared, [])._replace(shared=[])


def _rows(prepared: PreparedBlock) -> int:
    return prepared.block.size


def count_rows(scope: Scope) -> Inquiry[ByClass[int]]:
    return scope.of_both(_rows)


def class_weights(scope: Scope) -> Inquiry[ByClass[float]]:
    sizes = yield from scope.of_both(_size)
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
        events, non_events = yield from self.scope.of_both(_size)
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
