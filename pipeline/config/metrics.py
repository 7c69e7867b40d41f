"""The metrics that a limit can be set on, and which way each of them is bad."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    title: str
    section: Literal["ranking", "decision", "calibration", "stability"]
    bad: Literal["low", "high", "far"]
    ideal: float = 0.0  # limits on a "far" metric are distances from this value
    span: tuple[float, float] = (0.0, 1.0)  # the limits that make sense


UNBOUNDED = (0.0, float("inf"))
DISTANCES = (0.0, 0.5)  # more is most likely the ratio itself, such as 0.9, and would never be breached

METRICS = {
    "auc": Metric("AUC", "ranking", "low"),
    "gini": Metric("Gini", "ranking", "low", span=(-1.0, 1.0)),
    "ks": Metric("KS", "ranking", "low"),
    "average_precision": Metric("Average precision", "ranking", "low"),
    "sensitivity": Metric("Sensitivity", "decision", "low"),
    "specificity": Metric("Specificity", "decision", "low"),
    "precision": Metric("Precision", "decision", "low"),
    "accuracy": Metric("Accuracy", "decision", "low"),
    "flag_rate": Metric("Flag rate", "decision", "high"),
    "brier": Metric("Brier score", "calibration", "high"),
    "log_loss": Metric("Log loss", "calibration", "high", span=UNBOUNDED),
    "intercept": Metric("Calibration intercept", "calibration", "far", span=UNBOUNDED),
    "slope": Metric("Calibration slope", "calibration", "far", ideal=1.0, span=DISTANCES),
    "observed_to_expected": Metric("Observed / expected", "calibration", "far", ideal=1.0, span=DISTANCES),
    "psi": Metric("PSI", "stability", "high", span=UNBOUNDED),
}
