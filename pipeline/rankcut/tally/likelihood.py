"""Sums over probabilities: their losses, and the terms of one Newton step of a logistic fit."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


class Losses(NamedTuple):
    moments: Moments  # of the probability, the squared error and the log loss, which is 0 for an impossible row
    impossible: int  # rows whose outcome had probability 0
    extremes: list[float]  # among them are the lowest and highest probability strictly between 0 and 1


def _strictly_inside(p: Floats) -> Any:
    """An index of the probabilities strictly between 0 and 1."""
    return slice(None) if p.min() > 0 and p.max() < 1 else (p > 0) & (p < 1)


@dataclass(frozen=True)
class _SumLosses:
    model: str

    def __call__(self, prepared: PreparedBlock) -> Losses:
        block, extremes = prepared.block, []

        def fill(features: Floats, span: slice) -> None:
            p = block.scores[self.model][span]
            inside = _strictly_inside(p)
            uncertain = p[inside]
            features[0], features[1], features[2] = p, (p - block.event) ** 2, 0.0
            features[2, inside] = -(np.log(uncertain) if block.event else np.log1p(-uncertain))
            extremes.extend([uncertain.min(), uncertain.max()] if len(uncertain) else [])

        sums = moments(prepared, 3, fill)
        impossible = int(np.count_nonzero(block.scores[self.model] == 1 - block.event))
        return Losses(sums, impossible, [min(extremes), max(extremes)] if extremes else [])


def sum_losses(scope: Scope, model: str) -> Inquiry[ByClass[Losses]]:
    return scope.of_both(_SumLosses(model))


def newton_terms(p: Floats, weights: Floats | None, event: bool, line: Floats) -> tuple[Floats, Floats, Floats]:
    """The terms of a fit of logit P(event) = line[0] + line[1] × x, where x = logit(p).

    First come six sums: the loss, two gradient terms and three of information. Then each row's two gradient terms,
    unweighted: its residual, and its residual times x.
    """
    sign = 1.0 if event else -1.0
    x = np.log(p / (1 - p))
    for_outcome = np.minimum(sign * line[1] * x + sign * line[0], 700.0)  # beyond 700, exp overflows
    odds = np.exp(for_outcome)
    missed = 1 / (1 + odds)
    residual, information = sign * missed, missed * odds * missed
    along_x, information_x = residual * x, information * x
    by_row = [-np.log(missed) - for_outcome, residual, along_x, information, information_x, information_x * x]
    return np.array([terms.sum() if weights is None else terms @ weights for terms in by_row]), residual, along_x


@dataclass(frozen=True)
class _SumNewtonTerms:
    model: str
    line: Floats

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, Moments]:
        block, total = prepared.block, np.zeros(6)

        def fill(features: Floats, span: slice) -> None:
            p = block.scores[self.model][span]
            inside = _strictly_inside(p)
            weights = None if block.weight is None else block.weight[span][inside]
            features[:] = 0.0
            terms, features[0, inside], features[1, inside] = newton_terms(p[inside], weights, block.event, self.line)
            np.add(total, terms, out=total)

        return total, moments(prepared, 2, fill)


def sum_newton_terms(scope: Scope, model: str, line: Floats) -> Inquiry[tuple[Floats, JointMoments]]:
    """The six sums of `newton_terms` over the probabilities strictly between 0 and 1, and the gradient's moments."""
    events, non_events = yield from scope.of_both(_SumNewtonTerms(model, line))
    return events[0] + non_events[0], JointMoments(events[1], non_events[1], scope.events.design.simple)
