"""Thinning a curve for charts. Statistics always come from every point."""

import numpy as np

from rankcut.records.base import Points
from rankcut.tally.curves import Curve
from rankcut.tally.sorting import Floats, Places

STEPS = 60  # along each axis


def knots_to_draw(curve: Curve) -> Places:
    """Numbers of flagged knots, from none to all, evenly spread along both axes of the ROC plane."""
    if len(curve.tp) <= 2 * STEPS:
        return np.arange(len(curve.tp))
    grid = np.linspace(0, 1, STEPS + 1)
    picks = [counts.searchsorted((grid * counts[-1]).astype(counts.dtype)) for counts in (curve.tp, curve.fp)]
    return np.unique(np.concatenate([*picks, [0, 1, len(curve.tp) - 1]]).clip(max=len(curve.tp) - 1))


def points(x: Floats, y: Floats) -> Points:
    """Rounded to six digits, which no chart can tell from the rest, and without repeats."""
    return list(dict.fromkeys((float(f"{a:.6g}"), float(f"{b:.6g}")) for a, b in zip(x, y, strict=True)))
