"""The ranking metrics. Each is a function of one model's `MeasuredCurve`, in the whole sample or in a slice."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve


@dataclass(frozen=True)
class MeasuredCurve:
    curve: "Curve"
    auc_error: float | None  # DeLong's standard error
    why_no_error: str
