"""Intervals and tests for AUC."""

import math
from collections.abc import Mapping

import numpy as np

from pipeline.assumptions.declarations import Declaration
from pipeline.intervals import Z
from pipeline.results.base import Interval
from pipeline.tally.curves import Curves

DELONG = Declaration(
    name="Intervals and paired tests for AUC",
    formula="A row's placement is the share of its pairs that it wins. Var(AUC) = Var(events' placements) / events + "
    "Var(non-events' placements) / non-events. The interval is AUC ± 1.96 standard errors, clipped to 0 and 1. Two "
    "models are compared on the differences of their placements, two-sided, with Holm's adjustment over all pairs. "
    "With sampling weights or clusters, the weighted deviations are summed within each row or cluster before squaring.",
    reference="DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845; Obuchowski (1997), Biometrics 53, "
    "567–578; Holm (1979), Scandinavian Journal of Statistics 6, 65–70.",
    limits="A large-sample method: with few events or few clusters, or an AUC near 1, the interval is too narrow.",
)
BASELINE_TEST = Declaration(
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


def wald(estimate: float, error: float | None, floor: float = 0.0) -> Interval | None:
    return None if error is None else (max(estimate - Z * error, floor), min(estimate + Z * error, 1.0))


def holm(p_values: list[float | None]) -> list[float | None]:
    adjusted: list[float | None] = [None] * len(p_values)
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(max(highest, (len(tested) - rank) * p), 1.0)
    return adjusted
