"""Predicted against observed risk, overall, by band and by slice."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Record, ResultModel, Slice
from rankcut.sections.calibration.metrics.line import INTERCEPT, SLOPE
from rankcut.sections.calibration.metrics.scores import BRIER, LOG_LOSS, OBSERVED_TO_EXPECTED

RiskFinding = Literal["too low", "too high"]


class BackTest(ResultModel):
    """A group's event rate against its mean probability. With weights, its counts are sums of weights."""

    cases: Count | None
    events: Count | None
    expected: float | None
    mean_probability: float | None
    event_rate: float | None
    interval: Interval | None
    p_underestimated: float | None
    """The Jeffreys test: small when the model puts the risk too low."""
    p_overestimated: float | None
    finding: RiskFinding | None
    """Of the predicted risk, when a tail is below 5% shared among both tails of all the model's bins, or grades."""
    withheld: bool = False
    """Its outcomes, and perhaps its size, are null for privacy."""


class ReliabilityBin(BackTest):
    """Probabilities from `lower` up to, but not including, `upper`. The last bin includes 1."""

    lower: float
    upper: float


class Grade(BackTest, Record):
    model: str
    grade: str
    rows: int | None
    event_rows: int | None
    share: float | None
    """Of all the cases."""
    inverted: bool
    """Its event rate is below that of the grade before it."""


class Miscalibration(ResultModel):
    """A model, slice or grade whose observed over expected is above 1.25 or below 0.8, and off by more than noise."""

    model: str
    by: str | None
    """The column of segments, periods or grades. Null for the whole sample."""
    value: str | None
    is_period: bool
    observed_to_expected: float | None
    """Null if it is withheld."""
    finding: RiskFinding
    """Of the predicted risk."""


class CalibrationScores(ResultModel):
    observed: Count | None
    expected: float | None
    observed_to_expected: Annotated[float | None, OBSERVED_TO_EXPECTED]
    brier: Annotated[float | None, BRIER]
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
    grade_column: str | None = None
    grade_total: BackTest | None = None
    grade_concentration: float | None = None
    """Herfindahl's sum of the grades' squared shares."""
    grade_inversions: int | None = None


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
    """They have an intercept and a slope only in columns that a calibration limit names."""
    grades: list[Grade] = Field(default_factory=list)
    """Each model's, in order of mean probability."""
    unsettled: list[str] = Field(default_factory=list)
    """The models whose interval of observed over expected does not rule out a material gap."""
    findings: list[Miscalibration] | None = None
    """Each model's, the largest gap in events first. Null in a run that did not look for them."""
