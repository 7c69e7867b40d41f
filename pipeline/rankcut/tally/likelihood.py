"""Sums over probabilities: their losses, and the terms of one Newton step of a logistic fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.passes import ByClass, Inquiry, Scope, add
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


class Losses(NamedTuple):
    squared_error: float
    log_loss: float  # leaves out the impossible rows
    impossible: int  # rows whose outcome had probability 0
    extremes: list[float]  # among them are the lowest and highest probability strictly between 0 and 1


def _weighted_sum(values: Floats, weights: Floats | None) -> float:
    return float(values.sum() if weights is None else values @ weights)


def _strictly_inside(prepared: PreparedBlock, model: str, span: slice) -> tuple[Floats, Floats | None]:
    """The probabilities strictly between 0 and 1, and their weights."""
    p = prepared.block.scores[model][span]
    weights = None if prepared.block.weight is None else prepared.block.weight[span]
    if p.min() > 0 and p.max() < 1:
        return p, weights
    keep = (p > 0) & (p < 1)
    return p[keep], None if weights is None else weights[keep]


@dataclass(frozen=True)
class _SumLosses:
    model: str

    def __call__(self, prepared: PreparedBlock) -> Losses:
        block, total = prepared.block, Losses(0.0, 0.0, 0, [])
        for span in prepared.spans():
            every = block.scores[self.model][span]
            squared = _weighted_sum((every - block.event) ** 2, None if block.weight is None else block.weight[span])
            p, weights = _strictly_inside(prepared, self.model, span)
            log_loss = -_weighted_sum(np.log(p) if block.event else np.log1p(-p), weights)
            impossible = int(np.count_nonzero(every == 1 - block.event))
            total = add(total, Losses(squared, log_loss, impossible, [p.min(), p.max()] if len(p) else []))
        return total._replace(extremes=[min(total.extremes), max(total.extremes)] if total.extremes else [])


def sum_losses(scope: Scope, model: str) -> Inquiry[ByClass[Losses]]:
    return scope.of_both(_SumLosses(model))


def newton_terms(p: Floats, weights: Floats | None, event: bool, line: Floats) -> Floats:
    """For logit P(event) = line[0] + line[1] logit(p): the loss, two gradient terms and three of information."""
    sign = 1.0 if event else -1.0
    x = np.log(p / (1 - p))
    for_outcome = np.minimum(sign * line[1] * x + sign * line[0], 700.0)  # beyond 700, exp overflows
    odds = np.exp(for_outcome)
    residual = 1 / (1 + odds)
    loss = -_weighted_sum(np.log(residual) + for_outcome, weights)
    information = residual * odds * residual
    if weights is not None:
        residual *= weights
        information *= weights
    along_x = information * x
    return np.array([loss, sign * residual.sum(), sign * (residual @ x), information.sum(), along_x.sum(), along_x @ x])


@dataclass(frozen=True)
class _SumNewtonTerms:
    model: str
    line: Floats

    def __call__(self, prepared: PreparedBlock) -> Floats:
        terms = (
            newton_terms(*_strictly_inside(prepared, self.model, s), prepared.block.event, self.line)
            for s in prepared.spans()
        )
        return sum(terms, np.zeros(6))


def sum_newton_terms(scope: Scope, model: str, line: Floats) -> Inquiry[Floats]:
    events, non_events = yield from scope.of_both(_SumNewtonTerms(model, line))
    return events + non_events
