"""The calibration metrics. Each is a function of one model's `CalibrationSums`, in the whole sample or in a slice."""

from dataclasses import dataclass

from rankcut.sections.metric import Estimate


@dataclass(frozen=True)
class CalibrationSums:
    """Weighted sums over the cases, and the two logistic fits."""

    cases: float
    observed: float  # events
    expected: float  # probabilities
    squared_error: float
    log_loss: float  # without the impossible rows
    impossible: int  # rows whose outcome was given probability 0
    intercept: Estimate
    slope: Estimate
