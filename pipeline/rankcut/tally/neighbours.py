"""The score next to a threshold, on the side that it does not flag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class _RiskiestPassed:
    model: str
    sign: int
    thresholds: Floats
    passed_events: Floats  # for each threshold; no row that is safer than all of these need be looked at

    def __call__(self, prepared: PreparedBlock) -> list[Floats]:
        scores = prepared.block.scores[self.model]
        ends = np.concatenate([self.thresholds, self.sign * self.passed_events])
        near = scores[(scores >= ends.min()) & (scores <= ends.max())]
        return [_next_below(np.sort(self.sign * near), self.sign * self.thresholds)]


def _next_below(ascending: Floats, limits: Floats) -> Floats:
    return np.append(-np.inf, ascending)[ascending.searchsorted(limits)]


def riskiest_passed(scope: Scope, model: str, sign: int, thresholds: Sequence[float]) -> Inquiry[list[float]]:
    """For each inclusive threshold, the highest risk among all the rows that it passes, or -inf if it passes none.

    A risk is a score times `sign`, so that higher is riskier.
    """
    stored = np.array([scope.as_stored(model, threshold) for threshold in thresholds])
    of_events = _next_below(sign * scope.events.ordered(model).values[::sign], sign * stored)
    by_block = yield from scope.of_kinds(scope.kinds, _RiskiestPassed(model, sign, stored, of_events))
    highest: list[float] = np.max(by_block, axis=0).tolist()
    return highest
