"""The ranking metrics. Each is a function of one model's `MeasuredCurve`, in the whole sample or in a slice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rankcut.stats.auc_interval import AucVariance

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve


@dataclass(frozen=True)
class CurveVariances:
    """What the intervals of KS and of average precision rest on."""

    ks_sizes: tuple[float, float]  # the effective numbers of events and of non-events behind the two shares at KS's gap
    average_precision: float


@dataclass(frozen=True)
class MeasuredCurve:
    model: str
    curve: "Curve"
    auc_variance: AucVariance | None  # None if a class has one independent case
    variance_of_aucs: Callable[[Mapping[str, float]], AucVariance | None]  # of a weighted sum, by model
    variances: CurveVariances | None  # None in a slice that no limit reads, since they can take a pass over the rows
