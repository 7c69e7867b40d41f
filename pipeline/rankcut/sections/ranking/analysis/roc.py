"""What the ROC curve gives beside its area: partial AUC, and where two curves cross.

Vertex v of the curve has the first v non-event bins flagged, and with them the first v // 2 knots.
"""

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.ranking.records import PartialAuc
from rankcut.tally.curves import Curve
from rankcut.tally.sorting import Floats

MATERIAL_GAP = 0.03

PARTIAL_AUC = MethodDeclaration(
    name="Partial AUC",
    formula="The area A under the ROC curve for false-positive rates from 0 to m, with ties as straight segments. "
    "Standardised: (1 + (A − m² / 2) / (m − m² / 2)) / 2, so that 0.5 is chance and 1 is perfect.",
    reference="McClish (1989), Medical Decision Making 9, 190–195.",
    limits="It rests on the few {non_events} in that range, and has no interval here.",
)


def _rates(curve: Curve, vertices: np.ndarray) -> tuple[Floats, Floats]:
    return curve.non_events.running[vertices] / curve.non_events.total, curve.tp[vertices // 2] / curve.events.total


def sensitivity_at(curve: Curve, rates: Floats) -> Floats:
    """The curve's height at false-positive rates below 1."""
    after = curve.non_events.running.searchsorted(rates * curve.non_events.total, "right")
    after = np.minimum(after, len(curve.non_events.running) - 1)
    (x0, y0), (x1, y1) = _rates(curve, after - 1), _rates(curve, after)
    return y0 + (y1 - y0) * (rates - x0) / (x1 - x0)


def partial_auc(curve: Curve, up_to: float) -> PartialAuc:
    inside = curve.non_events.running.searchsorted(up_to * curve.non_events.total, "right")
    x, y = _rates(curve, np.arange(inside))
    raw = float(np.trapezoid(y, x) + (up_to - x[-1]) * (y[-1] + sensitivity_at(curve, np.array([up_to]))[0]) / 2)
    chance = up_to**2 / 2
    return PartialAuc(up_to=up_to, raw=raw, standardised=(1 + (raw - chance) / (up_to - chance)) / 2)


def material_gap(curve: Curve) -> float:
    """The least lead in sensitivity that counts as one curve being above another.

    With few events it rises to 1 / √events, about two standard errors, or every pair of curves would cross.
    """
    return max(MATERIAL_GAP, float(curve.events.cases.sum()) ** -0.5)


def crossing(a: Curve, b: Curve) -> tuple[float, float] | None:
    """If each curve leads materially somewhere, the false-positive rates at which a and b lead the most."""
    rates = np.arange(1, 200) / 200
    lead = sensitivity_at(a, rates) - sensitivity_at(b, rates)
    if min(lead.max(), -lead.min()) < material_gap(a):
        return None
    return float(rates[lead.argmax()]), float(rates[lead.argmin()])
