"""Intervals and tests for AUC."""

import math
from collections.abc import Mapping

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.tally.curves import Curves

BASELINE_TEST = MethodDeclaration(
    name="AUC against the initial validation",
    formula="z = (baseline AUC − current AUC) / current standard error, one-sided. A small p means a decline.",
    limits="It treats the baseline as exact, so it overstates the evidence if the baseline came from a small sample.",
)


def standard_error(curves: Curves, contrast: Mapping[str, float]) -> float | None:
    """Of a weighted sum of models' AUCs. None when the variance is zero or undefined."""
    coefficients = np.array([0.0, *(contrast.get(model, 0.0) for model in curves.by_model)])
    variance = curves.placements.spread(coefficients, coefficients).total
    return math.sqrt(variance) if variance and curves.placements.has_variance else None


def why_no_error(curves: Curves) -> str:
    if curves.placements.has_variance:
        return "The sample shows no variance to estimate it from."
    return "It needs at least two independent events and two independent non-events."


def holm(p_values: list[float | None]) -> list[float | None]:
    adjusted: list[float | None] = [None] * len(p_values)
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(max(highest, (len(tested) - rank) * p), 1.0)
    return adjusted
