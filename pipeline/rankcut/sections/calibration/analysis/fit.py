"""Logistic fits of the outcome on logit(probability), by Newton's method, one pass over the rows for each step."""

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
from rankcut.text.messages import say

MOST_STEPS = 60
LONGEST_STEP = 5.0  # times the size of the coefficients, plus one
CONVERGED = 1e-6  # Newton's error after a step this small is about its square
IDEAL = np.array([0.0, 1.0])

Gradients = TypeVar("Gradients")


@dataclass(frozen=True)
class _Fit(Generic[Gradients]):
    line: Floats
    loss: float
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
            return _Fit(line + step, loss, information, gradients)
        step /= max(1.0, size / LONGEST_STEP)
    return None


def stand_ins(bins: Binned) -> Floats:
    """Two logits that stand for each narrow bin, each with half its weight: of its mean probability ± its deviation."""
    weight = np.where(bins.weight > 0, bins.weight, 1)
    mean = (bins.scores / weight).clip(max=1)
    deviation = np.sqrt((bins.squared_scores / weight - mean**2).clip(0))
    deviation = np.minimum(deviation, np.minimum(mean, 1 - mean) / 2)
    p = np.stack([mean - deviation, mean + deviation])
    with np.errstate(divide="ignore"):
        return np.log(p / (1 - p))


def fit_to_bins(logits: ByClass[Floats], weights: ByClass[Floats], free: int, scope: Scope) -> Floats | None:
    """The line through the stand-ins of bins with these weights, or None if none fits. It reads no rows."""
    points = []
    for x, weight in zip(logits, weights, strict=True):
        inside = np.isfinite(x) & (weight > 0)
        points.append((x[inside], np.broadcast_to(weight / 2, x.shape)[inside]))

    def terms_at(line: Floats) -> Inquiry[tuple[Floats, None]]:
        yield from ()
        return newton_terms(*points[0], True, line)[0] + newton_terms(*points[1], False, line)[0], None

    fit = answer(_newton(terms_at, IDEAL, free), scope) if all(len(x) for x, _ in points) else None
    return fit.line if fit else None


class LineFit(_Fit[JointMoments]):
    """A fit to the rows. Its variance is the sandwich, which holds even if the true curve is not this line:

        variance = I⁻¹ × Σ over units of (g gᵀ) × I⁻¹,

    where I is the information and g a unit's weighted gradient. Binder (1983), International Statistical Review 51,
    279–292.
    """

    def _variance(self, combination: Floats) -> float:
        """The variance of a weighted sum of the free coefficients."""
        influence = np.pad(np.linalg.solve(self.information, combination), (1, 2 - len(self.information)))
        return self.gradients.variance_of_total(influence, influence)

    def last_coefficient(self) -> Estimate:
        """The slope if it is free, or else the intercept. Student's t has the rarer class's effective size, less 1."""
        free = len(self.information)
        value = float(self.line[free - 1])
        if not self.gradients.has_variance:
            return Estimate(value, reason=say(TOO_FEW))
        variance = self._variance(np.eye(free)[-1])
        return Estimate(value, partial(student_interval, value, variance, self.gradients.fewest_effective - 1))

    def p_against(self, loss: float, line: Floats, tested: int) -> float:
        """The likelihood-ratio test against a fit with this loss, whose last `tested` coefficients are `line`'s.

        With sampling weights or clusters the ratio is scaled by Wald's statistic under the sandwich variance over that
        under the model's own, and is referred to Hotelling's T² on the rarer class's effective size.
        """
        from scipy.special import chdtrc, fdtrc  # slow to load

        statistic, free = max(2 * (loss - self.loss), 0.0), len(self.information)
        if self.gradients.simple:
            return float(chdtrc(tested, statistic))
        gap, axes, size = (
            (self.line - line)[free - tested : free],
            np.eye(free)[-tested:],
            self.gradients.fewest_effective,
        )
        if size <= tested + 1 or not gap.any():
            return 1.0
        sandwich = np.array([[self._variance(a + b) - self._variance(a - b) for a in axes] for b in axes]) / 4
        naive = np.linalg.inv(self.information)[-tested:, -tested:]
        statistic *= float(gap @ np.linalg.pinv(sandwich) @ gap) / float(gap @ np.linalg.solve(naive, gap))
        return float(fdtrc(tested, size - tested, max(statistic, 0) * (size - tested) / (tested * (size - 1))))


def fit_line(scope: Scope, model: str, bins: ByClass[Binned], free: int) -> Inquiry[LineFit | None]:
    """Fit logit P(event) = intercept + slope × logit(probability). With one `free` coefficient the slope stays at 1.

    It starts from a fit to the bins, so one pass over the rows is usually enough. None if it does not converge.
    """
    rough = fit_to_bins(
        ByClass(*map(stand_ins, bins)), ByClass(bins.events.weight, bins.non_events.weight), free, scope
    )
    start = IDEAL if rough is None or abs(rough).max() > 20 else rough
    fit = yield from _newton(partial(sum_newton_terms, scope, model), start, free)
    return LineFit(**vars(fit)) if fit else None
