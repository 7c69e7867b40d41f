"""The ranking metrics. Each is a function of one model's `MeasuredCurve`, in the whole sample or in a slice."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rankcut.stats.auc_interval import AucVariance

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve

TOO_FEW = "It needs at least two independent events and two independent non-events."


@dataclass(frozen=True)
class MeasuredCurve:
    curve: "Curve"
    auc_variance: AucVariance | None  # None if a class has one independent case
