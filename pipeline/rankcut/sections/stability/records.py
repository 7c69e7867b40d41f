"""Volumes, event rates and the population stability index, by period."""

from pydantic import Field

from rankcut.records.base import Interval, Record, ResultModel


class PeriodVolume(Record):
    period: str
    rows: int
    events: int
    small: bool
    event_rate: float
    interval: Interval


class PsiBins(Record):
    model: str
    edges: list[float]
    bins: list[str]
    """Each bin as an interval, lowest scores first, with its edges rounded for reading."""


class Psi(Record):
    model: str
    period: str
    value: float
    shares: list[float]
    """Of the period's cases in each bin, before the floor."""


class Stability(ResultModel):
    reference: str | None = None
    """The period that the others are compared with. Its own PSI is 0."""
    floor: float | None = None
    periods: list[PeriodVolume] = Field(default_factory=list)
    bins: list[PsiBins] = Field(default_factory=list)
    psi: list[Psi] = Field(default_factory=list)
