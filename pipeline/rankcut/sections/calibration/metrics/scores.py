"""Observed over expected events, the Brier score and log loss."""

import math
from functools import partial

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL, RATIO, each
from rankcut.sections.calibration.metrics import (
    CASE,
    LOSS,
    OUTCOME,
    PROBABILITY,
    SQUARED_ERROR,
    CalibrationSums,
    Quantity,
)
from rankcut.sections.metric import DISTANCES, UNBOUNDED, Estimate, Metric
from rankcut.stats.means import skewed_interval
from rankcut.stats.tolerance import at_most
from rankcut.text.spelling import counted, fixed

LEAST_DOUBT = 1e-16  # the gap between 1 and the probability just below it

SCORES = MethodDeclaration(
    name="Brier score, log loss, observed and expected",
    formula="Brier score is the mean of (probability − outcome)². Log loss is the mean of −ln(the probability given to "
    "what happened). Expected events are the sum of the probabilities. Each interval is Student's for a ratio of "
    "two sums, stretched for the rare outcomes that a small sample may lack.",
    reference="Brier (1950), Monthly Weather Review 78, 1–3.",
    limits="All hold at the sample's prevalence only. Brier score and log loss reward good ranking too.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def impossible_outcomes(rows: int) -> str:
    return f"In {counted(rows, 'row')}, the outcome that happened was given probability 0."


def _ratio(sums: CalibrationSums, top: Quantity, bottom: Quantity, most: float) -> Estimate:
    """A ratio of two sums. One case adds between 0 and about `most` to the top one."""
    value, size = sums.ratio(top, bottom), sums.moments.effective_size
    if at_most(size, 1):
        return Estimate(value, reason="It needs at least two independent cases.")
    mean, weight = sums.ratio(top, CASE), sums.moments.rare_unit_weight / sums.total(bottom)
    steps = mean * weight, max(most - mean, 0) * weight
    return Estimate(value, partial(skewed_interval, value, sums.variance_of_ratio(top, bottom), size - 1, steps))


def _observed_to_expected(sums: CalibrationSums) -> Estimate:
    if sums.total(PROBABILITY) < 1e-100:
        return Estimate(None, reason="No event was expected.")
    return _ratio(sums, OUTCOME, PROBABILITY, 1).within(0)


def _brier(sums: CalibrationSums) -> Estimate:
    return _ratio(sums, SQUARED_ERROR, CASE, 1).within(0, 1)


def _log_loss(sums: CalibrationSums) -> Estimate:
    if sums.impossible:
        return Estimate(None, reason=impossible_outcomes(sums.impossible), infinite=True)
    # A case on which the model is wrong loses about -ln(the probability that it typically gives to being wrong).
    wrong = max(-math.expm1(-sums.ratio(LOSS, CASE)), LEAST_DOUBT)
    return _ratio(sums, LOSS, CASE, 1 - math.log(wrong)).within(0)


OBSERVED_TO_EXPECTED = Metric(
    key="observed_to_expected",
    title="Observed / expected",
    estimate=_observed_to_expected,
    methods=(SCORES,),
    format=RATIO,
    bad="far",
    ideal=1.0,
    span=DISTANCES,
    heading="Ratio",
    over="Events",
    headline=True,
)
BRIER = Metric(
    key="brier",
    title="Brier score",
    estimate=_brier,
    methods=(SCORES,),
    format=each(lambda value: fixed(value, 4), "0.0000"),
    bad="high",
    headline=True,
)
LOG_LOSS = Metric(
    key="log_loss", title="Log loss", estimate=_log_loss, methods=(SCORES,), format=DECIMAL, bad="high", span=UNBOUNDED
)
