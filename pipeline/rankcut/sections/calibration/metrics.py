"""The calibration metrics: observed over expected events, two losses, the intercept and slope, and a grade's test."""

import math
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration
from rankcut.exhibits.formats import DECIMAL, P_VALUE, RATIO, each
from rankcut.privacy.summaries import ScoreSummary
from rankcut.sections.metric import DISTANCES, UNBOUNDED, Estimate, Metric
from rankcut.stats.intervals import LEVEL
from rankcut.stats.means import skewed_interval
from rankcut.stats.tolerance import at_most
from rankcut.text.messages import say
from rankcut.text.spelling import counted, fixed

if TYPE_CHECKING:
    from rankcut.sections.calibration.records import Grade
    from rankcut.tally.moments import JointMoments

# Quantities of one case, as coefficients of the features of an event and of a non-event.
Quantity = tuple[tuple[float, ...], tuple[float, ...]]
CASE: Quantity = ((1, 0, 0, 0), (1, 0, 0, 0))
OUTCOME: Quantity = ((1, 0, 0, 0), (0, 0, 0, 0))
PROBABILITY: Quantity = ((0, 1, 0, 0), (0, 1, 0, 0))
SQUARED_ERROR: Quantity = ((0, 0, 1, 0), (0, 0, 1, 0))
LOSS: Quantity = ((0, 0, 0, 1), (0, 0, 0, 1))  # -ln(the probability of what happened), or 0 if that is infinite


@dataclass(frozen=True)
class CalibrationSums:
    """Weighted sums over the cases, and the two logistic fits."""

    moments: "JointMoments"
    impossible: int  # rows whose outcome was given probability 0
    intercept: Estimate
    slope: Estimate

    def total(self, quantity: Quantity) -> float:
        return float(self.moments.events.sums @ quantity[0] + self.moments.non_events.sums @ quantity[1])

    def ratio(self, top: Quantity, bottom: Quantity) -> float:
        return self.total(top) / self.total(bottom)

    def proportion(self, hits: Quantity, cases: Quantity) -> tuple[float, float]:
        """A share of the cases, and its effective sample size."""
        import numpy as np

        found = self.moments.proportion(*((np.array(a, float), np.array(b, float)) for a, b in (hits, cases)))
        assert found, "there are cases"
        return found

    def variance_of_ratio(self, top: Quantity, bottom: Quantity) -> float:
        """Σ over units of (top − ratio × bottom)² / (Σ bottom)², by linearisation. Cochran (1977), chapter 6."""
        ratio, total = self.ratio(top, bottom), self.total(bottom)
        events, non_events = (
            [(a - ratio * b) / total for a, b in zip(*of_class, strict=True)]
            for of_class in zip(top, bottom, strict=True)
        )
        return self.moments.variance_of_total(events, non_events)


LEAST_DOUBT = 1e-16  # the gap between 1 and the probability just below it

SCORES = MethodDeclaration(
    name="Brier score, log loss, observed and expected",
    formula="Brier score is the mean of (probability − outcome)², and log loss that of −ln(the probability of what "
    "happened). Expected {events} are the sum of the probabilities. Intervals allow for rare outcomes.",
    reference="Brier (1950), Monthly Weather Review 78, 1–3.",
    limits="All hold at the sample's {event} rate only. Brier score and log loss reward good ranking too.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def impossible_outcomes(rows: int) -> str:
    return say("In {rows}, the outcome that happened was given probability 0.", rows=counted(rows, "row"))


def _ratio(sums: CalibrationSums, top: Quantity, bottom: Quantity, most: float) -> Estimate:
    """A ratio of two sums. One case adds between 0 and about `most` to the top one."""
    value, size = sums.ratio(top, bottom), sums.moments.effective_size
    if at_most(size, 1):
        return Estimate(value, reason=say("It needs at least two independent {cases}."))
    mean, weight = sums.ratio(top, CASE), sums.moments.rare_unit_weight / sums.total(bottom)
    steps = mean * weight, max(most - mean, 0) * weight
    return Estimate(value, partial(skewed_interval, value, sums.variance_of_ratio(top, bottom), size - 1, steps))


def _observed_to_expected(sums: CalibrationSums) -> Estimate:
    if sums.total(PROBABILITY) < 1e-100:
        return Estimate(None, reason=say("No {event} was expected."))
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
    over="{Events}",
    summary=ScoreSummary("count", 2),
    headline=True,
)
BRIER = Metric(
    key="brier",
    title="Brier score",
    estimate=_brier,
    methods=(SCORES,),
    format=each(lambda value: fixed(value, 4), "0.0000"),
    bad="high",
    summary=ScoreSummary("mean", 4),
    headline=True,
)
LOG_LOSS = Metric(
    key="log_loss",
    title="Log loss",
    estimate=_log_loss,
    methods=(SCORES,),
    format=DECIMAL,
    bad="high",
    span=UNBOUNDED,
    summary=ScoreSummary("mean"),
)


FIT = MethodDeclaration(
    name="Calibration intercept and slope",
    formula="Two logistic regressions on logit(probability), with sandwich intervals. The intercept has the slope "
    "fixed at 1, and the slope has the intercept free, so they are no formula together.",
    reference="Cox (1958), Biometrika 45, 562–565; Binder (1983), International Statistical Review 51, 279–292.",
    limits="Nothing is clipped. Rows with a probability of exactly 0 or 1 are left out of both fits.",
)


INTERCEPT: Metric[CalibrationSums] = Metric(
    key="intercept",
    title="Calibration intercept",
    estimate=attrgetter("intercept"),
    methods=(FIT,),
    format=DECIMAL,
    bad="far",
    span=UNBOUNDED,
    heading="Intercept",
    summary=ScoreSummary("order"),
)
SLOPE: Metric[CalibrationSums] = Metric(
    key="slope",
    title="Calibration slope",
    estimate=attrgetter("slope"),
    methods=(FIT,),
    format=DECIMAL,
    bad="far",
    ideal=1.0,
    span=DISTANCES,
    heading="Slope",
    summary=ScoreSummary("order"),
)


GRADES = MethodDeclaration(
    name="Rating grades",
    formula="Each grade, and their total, gets the Jeffreys test as a band does. Concentration is the sum of squared "
    "shares. An inversion is a grade with a lower {event} rate than the grade of next lower risk.",
    reference="Brown, Cai and DasGupta (2001), Statistical Science 16, 101–133.",
    limits="A shock that all {cases} share, such as a recession, makes p too small. Inversions are not tested.",
    assumptions=(SAMPLE_PREVALENCE,),
)


def _jeffreys_p(grade: "Grade") -> Estimate:
    """In place of an interval it has the range from p to Bonferroni's p, so that one grade in many could be noise."""
    p = grade.p_underestimated
    assert p is not None, "limits read the grades in full"
    if not grade.event_rows and p < 0.5:  # only the prior's half an event makes it so small
        return Estimate(None, reason=say("It has no {event}, and too few were expected to test it."))
    return Estimate(p, lambda alpha: (p, min(p * LEVEL / alpha, 1.0)))


JEFFREYS_P: Metric["Grade"] = Metric(
    key="jeffreys_p",
    title="Jeffreys p",
    estimate=_jeffreys_p,
    methods=(GRADES,),
    format=P_VALUE,
    bad="low",
    is_p_value=True,
)
