"""The slices of a sample: one for each value of a segment column, and one for each period."""

from dataclasses import dataclass
from typing import Any

from rankcut.config.data import DataConfig
from rankcut.records.data import SMALL_BELOW
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock


def _size(prepared: PreparedBlock) -> tuple[int, float]:
    """The number of rows, and of cases. They differ only under frequency weights."""
    size, weight = prepared.block.size, prepared.block.weight
    return size, size if weight is None or prepared.design.sampling_weights else float(weight.sum())


@dataclass(frozen=True)
class SliceScope:
    column: str
    value: str
    is_period: bool
    scope: Scope

    def header(self) -> Inquiry[dict[str, Any]]:
        """The fields that every record about a slice starts with."""
        (events, event_cases), (non_events, non_event_cases) = yield from self.scope.of_both(_size)
        return {
            "by": self.column,
            "value": self.value,
            "is_period": self.is_period,
            "rows": events + non_events,
            "events": events,
            "small": min(event_cases, non_event_cases) < SMALL_BELOW,
        }


def slices_of(scope: Scope, data: DataConfig) -> list[SliceScope]:
    return [
        SliceScope(column, value, column not in data.segments, sliced)
        for column in data.slice_columns
        for value, sliced in scope.slices(column).items()
    ]
