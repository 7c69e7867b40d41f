"""Intervals and tests for AUC."""

import math
from collections.abc import Mapping

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.sections.metric import TOO_FEW
from rankcut.stats.auc_interval import AucVariance
from rankcut.tally.curves import Curves

BASELINE_TEST = MethodDeclaration(
    name="AUC against the initial validation",
    formula="z = (baseline AUC − current AUC) / current standard error, one-sided. A small p means a decline.",
    limits="It treats the baseline as exact, so it overstates the evidence if the baseline came from a small sample.",
)


def auc_variance(curves: Curves, contrast: Mapping[str, float]) -> AucVariance | None:
    """The variance of a weighted sum of models' AUCs, such as {a: 1, b: -1} for a difference.

    variance = Var(events' placements) / events + Var(non-events' placements) / non-events, from DeLong et al. (1988).
    None if a class has one independent case.
    """
    assert curves.paired or len(contrast) == 1
    placements = curves.placements
    if not placements.has_variance:
        return None
    coefficients = np.array([0.0, *(contrast.get(model, 0.0) for model in curves.by_model)])
    variance = placements.variance_of_means(coefficients, coefficients)
    sizes = placements.events.effective_size, placements.non_events.effective_size
    return AucVariance(variance.total, placements.degrees_of_freedom(variance), *sizes)


def standard_error(variance: AucVariance | None) -> float | None:
    """None when the variance is zero or undefined."""
    return math.sqrt(variance.total) if variance and variance.total else None


def why_no_error(curves: Curves) -> str:
    return "The sample shows no variance to estimate it from." if curves.placements.has_variance else TOO_FEW


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's (1979) adjusted p-values: the k-th smallest of n is multiplied by n − k + 1, and their order is kept."""
    adjusted: list[float | None] = [None] * len(p_values)
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(max(highest, (len(tested) - rank) * p), 1.0)
    return adjusted
