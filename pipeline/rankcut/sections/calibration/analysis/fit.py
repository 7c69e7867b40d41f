"""The calibration intercept and slope: logistic fits by Newton's method, one pass over the rows for each step."""

from collections.abc import Callable

import numpy as np

from rankcut.tally.bins import Binned
from rankcut.tally.likelihood import newton_terms, sum_newton_terms
from rankcut.tally.passes import ByClass, Inquiry, Scope, answer
from rankcut.tally.sorting import Floats

MOST_STEPS = 60
LONGEST_STEP = 5.0  # times the size of the coefficients, plus one
CONVERGED = 1e-6  # Newton's error after a step this small is about its square
IDEAL = np.array([0.0, 1.0])


def _newton(terms_at: Callable[[Floats], Inquiry[Floats]], line: Floats, free: int) -> Inquiry[Floats | None]:
    """Minimise the loss over the first `free` coefficients. None if that does not settle."""
    best, step = np.inf, np.zeros(2)
    for _ in range(MOST_STEPS):
        loss, *terms = yield from terms_at(line + step)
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
            return line + step
        step /= max(1.0, size / LONGEST_STEP)
    return None


def _from_bins(bins: ByClass[Binned], line: Floats) -> Inquiry[Floats]:
    """The Newton terms if every row sat at the mean probability of its narrow bin. It asks for no rows."""
    yield from ()
    terms = np.zeros(6)
    for event in (True, False):
        of_class = bins.of(event)
        means = of_class.scores / np.where(of_class.weight > 0, of_class.weight, 1)
        inside = (means > 0) & (means < 1)
        terms += newton_terms(means[inside], of_class.weight[inside], event, line)
    return terms


def fit_line(scope: Scope, model: str, bins: ByClass[Binned], free_slope: bool) -> Inquiry[Floats | None]:
    """Fit logit P(event) = intercept + slope × logit(probability), with the slope free or held at 1.

    It starts from a fit to the bins, so two passes over the rows are usually enough. None if it does not converge.
    """
    rough = answer(_newton(lambda line: _from_bins(bins, line), IDEAL, 1 + free_slope), scope)
    start = IDEAL if rough is None or abs(rough).max() > 20 else rough
    return _newton(lambda line: sum_newton_terms(scope, model, line), start, 1 + free_slope)
