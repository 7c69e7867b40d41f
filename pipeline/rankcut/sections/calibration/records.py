"""Predicted against observed risk, overall, by band and by slice."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Record, ResultModel, Slice
from rankcut.records.fitness import FitStatus
from rankcut.sections.calibration.metrics import BRIER, INTERCEPT, LOG_LOSS, OBSERVED_TO_EXPECTED, SLOPE

RiskFinding = Literal["too low", "too high"]
Severity = Literal["concern", "watch"]
RecalibrationMethod = Literal["none", "intercept", "logistic"]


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
    severity: Severity | None = None
    """What the finding means for the line on fitness. Null in a run of format 1 or 2."""
    p_with_correlation: float | None = None
    """With an asset correlation: the one-factor chance of at least so many events. The finding then rests on it."""
    p_overestimated_with_correlation: float | None = None
    """Likewise, of at most so many."""
    recalibrated_probability: float | None = None
    """The mean after recalibration, on held-out cases. Grades have it or, if there are none, bins."""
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
    severity: Severity = "concern"
    """`watch` if the gap is not clear at the stricter level that a concern needs."""
    chance_from_correlation: float | None = None
    """The asset correlation from which the gap could be chance. It is sought, up to 90%, where none is stated: for the
    whole sample and a model's five largest gaps."""


class OneFactorTest(ResultModel):
    """The whole sample's events against the one-factor binomial, and what that costs in power."""

    asset_correlation: float
    p_with_correlation: float
    """The chance of at least so many events."""
    concern_from: float | None
    """The multiple of the expected events from which an excess is a concern. Null if none could be."""
    concern_from_if_independent: float | None


class RecalibratedThreshold(ResultModel):
    rule: str
    action: str
    before: float
    after: float
    """On the scores that `sql` gives, it flags the same cases."""


class Recalibration(Record):
    """logit(new probability) = intercept + slope × logit(probability). Both come from one fit."""

    method: RecalibrationMethod
    intercept: float
    slope: float
    sql: str | None = None
    """The new probability, for `score: {sql: ...}`. Its coefficients have four decimals."""
    thresholds: list[RecalibratedThreshold] = Field(default_factory=list)
    rules_by_group: list[str] = Field(default_factory=list)
    """Rules with thresholds by group. Those are not in `thresholds`, and must go through the formula too."""
    event_rate: float
    mean_probability: float
    """As the model is."""
    folds: int | None = None
    held_out_probability: float | None = None
    """The mean new probability, with each fold's from a fit to the others."""
    still_off: int | None = None
    """The number of grades, or else of bins, whose held-out prediction is still clearly and materially off."""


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
    level_status: FitStatus | None = None
    """Of observed over expected events in the whole sample. Null in a run of format 1 or 2."""
    slope_severity: Severity | None = None
    one_factor: OneFactorTest | None = None
    recalibration: Recalibration | None = None
    """Null if no intercept fits, and in a run of format 1 or 2."""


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

    def grades_of(self, model: str) -> list[Grade]:
        return [grade for grade in self.grades if grade.model == model]

    def remedy_for(self, model: CalibratedModel) -> Recalibration | None:
        """Its recalibration, if a concern about its level, slope, grades or bands calls for one."""
        rows = (*model.bins, *self.grades_of(model.name))
        called_for = "concern" in (model.level_status, model.slope_severity, *(row.severity for row in rows))
        return model.recalibration if called_for and model.recalibration and model.recalibration.sql else None
