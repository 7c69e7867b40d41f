"""The status of each limit."""

from typing import Literal

from rankcut.records.base import Record


class LimitResult(Record):
    metric: str
    title: str
    model: str
    rule: str | None
    by: str | None
    slice: str | None
    small: bool
    value: float | None
    bad: Literal["low", "high", "far"]
    ideal: float | None
    """With `far`, amber and red are distances from this value."""
    amber: float | None
    red: float | None
    status: Literal["green", "amber", "red", "not_assessed"]
    statement: str
    """The finding as one sentence."""
