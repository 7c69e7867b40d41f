"""Sums over probabilities: their losses, and the terms of one Newton step of a logistic fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats

FACTORS = 16


class Losses(NamedTuple):
    moments: Moments  # of the probability, the squared error and the log loss, which is 0 for an impossible row
    impossible: int  # rows whose outcome had probability 0
    extremes: list[float]  # among them are the lowest and highest probability strictly between 0 and 1


@dataclass(frozen=True)
class _SumLosses:
    model: str

    def __call__(self, prepared: PreparedBlock) -> Losses:
        block, extremes, impossible = prepared.block, [], []

        def fill(features: Floats, span: slice) -> None:
            p, (probability, squared_error, loss) = block.scores[self.model][span], features
            probability[:] = p
            np.square(p - 1 if block.event else p, out=squared_error)
            with np.errstate(divide="ignore"):
                np.negative(np.log(p, out=loss) if block.event else np.log1p(-p, out=loss), out=loss)
            ends = [p.min(), p.max()]
            if ends[0] == 0 or ends[1] == 1:
                uncertain = (p > 0) & (p < 1)
                impossible.append(int(np.count_nonzero(np.isinf(loss))))
                loss[~uncertain] = 0.0
                ends = [p[uncertain].min(), p[uncertain].max()] if uncertain.any() else []
            extremes.extend(ends)

        sums = moments(prepared, 3, fill)
        return Losses(sums, sum(impossible), [min(extremes), max(extremes)] if extremes else [])


def sum_losses(scope: Scope, model: str) -> Inquiry[ByClass[Losses]]:
    return scope.of_both(_SumLosses(model))


def newton_terms(x: Floats, weights: Floats | None, event: bool, line: Floats) -> tuple[Floats, Floats, Floats]:
    """The terms of a fit of logit P(event) = line[0] + line[1] × x, where x is the logit of a probability.

    First come six sums: the loss, two gradient terms and three of information. Then each row's two gradient terms,
    unweighted: its residual, and its residual times x.
    """
    sign = 1.0 if event else -1.0
    for_outcome = sign * line[1] * x
    for_outcome += sign * line[0]
    np.minimum(for_outcome, 700.0, out=for_outcome)  # beyond 700, exp overflows
    odds = np.exp(for_outcome)
    missed = 1 + odds
    np.divide(1, missed, out=missed)
    given = np.multiply(odds, missed, out=odds)  # the probability given to the outcome
    loss = _loss(for_outcome, missed, given, weights)
    information = np.multiply(given, missed, out=given)
    residual = missed if event else np.negative(missed, out=missed)
    along_x, information_x = residual * x, information * x
    sums = [_weighted_sum(terms, weights) for terms in (residual, along_x, information, information_x)]
    information_x *= x
    return np.array([loss, *sums, _weighted_sum(information_x, weights)]), residual, along_x


def _loss(for_outcome: Floats, missed: Floats, given: Floats, weights: Floats | None) -> float:
    """−Σ weight × ln(given). Logarithms are slow, so they are taken of products of rows where none underflows."""
    if weights is None and not len(given) % FACTORS:
        products = given.reshape(FACTORS, -1).prod(axis=0)
        if products.min(initial=1) > 1e-300:
            return -float(np.log(products).sum())
    return -_weighted_sum(np.log(missed) + for_outcome, weights)


def _weighted_sum(terms: Floats, weights: Floats | None) -> float:
    return float(terms.sum() if weights is None else terms @ weights)


@dataclass(frozen=True)
class _SumNewtonTerms:
    model: str
    line: Floats

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, Moments]:
        block, logits, total = prepared.block, prepared.logits(self.model), np.zeros(6)

        def fill(features: Floats, span: slice) -> None:
            x = logits[span]
            inside = slice(None) if (finite := np.isfinite(x)).all() else finite
            if inside is finite:
                features[:] = 0.0
            weights = None if block.weight is None else block.weight[span][inside]
            terms, features[0, inside], features[1, inside] = newton_terms(x[inside], weights, block.event, self.line)
            np.add(total, terms, out=total)

        return total, moments(prepared, 2, fill)


def sum_newton_terms(scope: Scope, model: str, line: Floats) -> Inquiry[tuple[Floats, JointMoments]]:
    """The six sums of `newton_terms` over the probabilities strictly between 0 and 1, and the gradient's moments."""
    events, non_events = yield from scope.of_both(_SumNewtonTerms(model, line))
    return events[0] + non_events[0], JointMoments(events[1], non_events[1], scope.design.simple)
