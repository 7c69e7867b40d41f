"""Predicted against observed risk, overall, by band and by slice."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Record, ResultModel, Slice
from rankcut.sections.calibration.metrics.line import INTERCEPT, SLOPE
from rankcut.sections.calibration.metrics.scores import BRIER, LOG_LOSS, OBSERVED_TO_EXPECTED


class ReliabilityBin(ResultModel):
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


class CalibrationScores(ResultModel):
    observed: Count
    expected: float
    observed_to_expected: Annotated[float | None, OBSERVED_TO_EXPECTED]
    brier: Annotated[float, BRIER]
    log_loss: Annotated[float | None, LOG_LOSS]
    intercept: Annotated[float | None, INTERCEPT]
    slope: Annotated[float | None, SLOPE]
    observed_to_expected_interval: Interval | None = None
    brier_interval: Interval | None = None
    log_loss_interval: Interval | None = None
    intercept_interval: Interval | None = None
    slope_interval: Interval | None = None


class CalibratedModel(CalibrationScores, Record):
    name: str
    bins: list[ReliabilityBin]


class CalibratedSlice(CalibrationScores, Slice):
    model: str


class ReferenceCalibration(CalibrationScores, Record):
    model: str
    sample: str
    """The reference sample's name."""


class Calibration(ResultModel):
    models: list[CalibratedModel] = Field(default_factory=list)
    reference: list[ReferenceCalibration] = Field(default_factory=list)
    slices: list[CalibratedSlice] = Field(default_factory=list)
    """Only for columns that a calibration limit names."""
