"""Calibration, stability and limits: the records of the periodic review."""

from typing import Literal

from pydantic import Field

from pipeline.results.base import Count, Interval, Plain, Record, Slice


class ReliabilityBin(Plain):
    """Probabilities from `lower` up to, but not including, `upper`. The last bin includes 1."""

    lower: float
    upper: float
    cases: Count
    events: Count
    expected: float
    mean_probability: float
    event_rate: float
    interval: Interval
    p_underestimated: float
    """The Jeffreys test: small when the model puts the risk too low."""
    p_overestimated: float
    finding: Literal["too low", "too high"] | None
    """Of the predicted risk, when a tail is below 5% shared among both tails of all the bins."""


class CalibrationScores(Plain):
    observed: Count
    expected: float
    observed_to_expected: float | None
    brier: float
    log_loss: float | None
    intercept: float | None
    slope: float | None


class CalibratedModel(CalibrationScores, Record):
    name: str
    bins: list[ReliabilityBin]


class CalibratedSlice(CalibrationScores, Slice):
    model: str


class Calibration(Plain):
    models: list[CalibratedModel] = Field(default_factory=list)
    slices: list[CalibratedSlice] = Field(default_factory=list)
    """Only for columns that a calibration limit names."""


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


class Stability(Plain):
    reference: str | None = None
    """The period that the others are compared with. Its own PSI is 0."""
    floor: float | None = None
    periods: list[PeriodVolume] = Field(default_factory=list)
    bins: list[PsiBins] = Field(default_factory=list)
    psi: list[Psi] = Field(default_factory=list)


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
