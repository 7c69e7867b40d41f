"""Observed over expected events, the Brier score and log loss."""

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL, RATIO, each
from rankcut.sections.calibration.metrics import CalibrationSums
from rankcut.sections.metric import DISTANCES, UNBOUNDED, Estimate, Metric
from rankcut.text.spelling import counted, fixed

SCORES = MethodDeclaration(
    name="Brier score, log loss, observed and expected",
    formula="Brier score is the mean of (probability − outcome)². Log loss is the mean of −ln(the probability given to "
    "what happened). Expected events are the sum of the probabilities.",
    reference="Brier (1950), Monthly Weather Review 78, 1–3.",
    limits="All hold at the sample's prevalence only. Brier score and log loss reward good ranking too.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def impossible_outcomes(rows: int) -> str:
    return f"In {counted(rows, 'row')}, the outcome that happened was given probability 0."


def _observed_to_expected(sums: CalibrationSums) -> Estimate:
    if sums.expected < 1e-200:
        return Estimate(None, reason="No event was expected.")
    return Estimate(sums.observed / sums.expected)


def _brier(sums: CalibrationSums) -> Estimate:
    return Estimate(sums.squared_error / sums.cases)


def _log_loss(sums: CalibrationSums) -> Estimate:
    if sums.impossible:
        return Estimate(None, reason=impossible_outcomes(sums.impossible), infinite=True)
    return Estimate(sums.log_loss / sums.cases)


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
