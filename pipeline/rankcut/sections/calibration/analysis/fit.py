"""The calibration intercept and slope: logistic fits by Newton's method, one pass over the rows for each step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from rankcut.sections.metric import TOO_FEW, Estimate
from rankcut.stats.means import student_interval
from rankcut.tally.bins import Binned
from rankcut.tally.likelihood import newton_terms, sum_newton_terms
from rankcut.tally.moments import JointMoments
from rankcut.tally.passes import ByClass, Inquiry, Scope, answer
from rankcut.tally.sorting import Floats

MOST_STEPS = 60
LONGEST_STEP = 5.0  # times the size of the coefficients, plus one
CONVERGED = 1e-6  # Newton's error after a step this small is about its square
IDEAL = np.array([0.0, 1.0])

Gradients = TypeVar("Gradients")


@dataclass(frozen=True)
class _Fit(Generic[Gradients]):
    line: Floats
    information: Floats  # of the free coefficients
    gradients: Gradients  # the moments of the rows' gradient terms, if it was fitted to rows


def _newton(
    terms_at: Callable[[Floats], Inquiry[tuple[Floats, Gradients]]], line: Floats, free: int
) -> Inquiry[_Fit[Gradients] | None]:
    """Minimise the loss over the first `free` coefficients. None if that does not converge."""
    best, step = np.inf, np.zeros(2)
    for _ in range(MOST_STEPS):
        (loss, *terms), gradients = yield from terms_at(line + step)
        if not loss <= best * (1 + 1e-10):  # overshot
            step = step / 2
            continue
        best, line = loss, line + step
        information = np.array([terms[2:4], terms[3:5]])[:free, :free]
        if not np.linalg.det(information) > 1e-13 * information.diagonal().prod():
            return None
        step = np.pad(np.linalg.solve(information, terms[:free]), (0, 2 - free))
        size = abs(step).max() / (1 + abs(line).max())
        if size < CONVERGED:
            return _Fit(line + step, information, gradients)
        step /= max(1.0, size / LONGEST_STEP)
    return None


def _stand_ins(bins: Binned) -> tuple[Floats, Floats]:
    """Two logits for each narrow bin, each with half its weight: those of its mean probability ± its deviation."""
    weight = np.where(bins.weight > 0, bins.weight, 1)
    mean = bins.scores / weight
    deviation = np.sqrt((bins.squared_scores / weight - mean**2).clip(0))
    deviation = np.minimum(deviation, np.minimum(mean, 1 - mean) / 2)
    p = np.concatenate([mean - deviation, mean + deviation])
    inside = (p > 0) & (p < 1)
    return np.log(p[inside] / (1 - p[inside])), np.tile(bins.weight / 2, 2)[inside]


def _from_bins(stand_ins: ByClass[tuple[Floats, Floats]], line: Floats) -> Inquiry[tuple[Floats, None]]:
    """The Newton terms of the bins' stand-ins. It asks for no rows."""
    yield from ()
    events, non_events = (newton_terms(*stand_ins.of(event), event, line)[0] for event in (True, False))
    return events + non_events, None


def fit_coefficient(scope: Scope, model: str, bins: ByClass[Binned], free_slope: bool) -> Inquiry[Estimate]:
    """Fit logit P(event) = intercept + slope × logit(probability): the slope, or the intercept with the slope at 1.

    It starts from a fit to the bins, so one pass over the rows is usually enough.
    """
    rough = answer(_newton(partial(_from_bins, ByClass(*map(_stand_ins, bins))), IDEAL, 1 + free_slope), scope)
    start = IDEAL if rough is None or abs(rough.line).max() > 20 else rough.line
    fit = yield from _newton(partial(sum_newton_terms, scope, model), start, 1 + free_slope)
    return _last_coefficient(fit) if fit else Estimate(None, reason="The fit does not settle on a value.")


def _last_coefficient(fit: _Fit[JointMoments]) -> Estimate:
    """The last free coefficient, with the sandwich variance, which holds even if the true curve is not this line.

        variance = I⁻¹ × Σ over units of (g gᵀ) × I⁻¹,

    where I is the information and g a unit's weighted gradient. Binder (1983), International Statistical Review 51,
    279–292. Student's t has one degree of freedom fewer than the rarer class has effective cases.
    """
    free, gradients = len(fit.information), fit.gradients
    value = float(fit.line[free - 1])
    if not gradients.has_variance:
        return Estimate(value, reason=TOO_FEW)
    influence = np.pad(np.linalg.inv(fit.information)[-1], (1, 2 - free))
    variance = gradients.variance_of_total(influence, influence)
    return Estimate(value, partial(student_interval, value, variance, gradients.fewest_effective - 1))
