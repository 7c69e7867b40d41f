"""The score next to a threshold, on the side that it does not flag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.tally.lines import Order
from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats

MOST_WINDOWS = 8


@dataclass(frozen=True)
class _RiskiestPassed:
    model: str
    sign: int
    thresholds: Floats
    windows: list[tuple[float, float]]  # of the scores. The events rule out every row outside them.

    def __call__(self, prepared: PreparedBlock) -> list[Floats]:
        near = [np.empty(0)]
        for span in prepared.spans():
            scores = prepared.block.scores[self.model][span]
            inside = np.zeros(len(scores), dtype=bool)
            for low, high in self.windows:
                inside |= (scores >= low) & (scores <= high)
            near.append(scores[inside])
        return [_next_below(np.sort(self.sign * np.concatenate(near)), self.sign * self.thresholds)]


def _next_below(ascending: Floats, limits: Floats) -> Floats:
    return np.append(-np.inf, ascending)[ascending.searchsorted(limits)]


def riskiest_passed(scope: Scope, model: str, sign: int, thresholds: Sequence[float]) -> Inquiry[list[float]]:
    """For each inclusive threshold, the highest risk among all the rows that it passes, or -inf if it passes none.

    A risk is a score times `sign`, so that higher is riskier.
    """
    stored = np.array([scope.as_stored(model, threshold) for threshold in thresholds])
    of_events = sign * _next_below(sign * scope.events().ascending(model)[::sign], sign * stored)
    ends = np.array_split(np.column_stack([stored, of_events])[stored.argsort()], min(len(stored), MOST_WINDOWS))
    windows = [(float(group.min()), float(group.max())) for group in ends]
    by_block = yield from scope.of_kinds(scope.kinds, _RiskiestPassed(model, sign, stored, windows))
    highest: list[float] = np.max(by_block, axis=0).tolist()
    return highest


@dataclass(frozen=True)
class _RiskiestPassedByTier:
    sequence: Order
    risks: Floats  # by boundary and tier

    def __call__(self, prepared: PreparedBlock) -> list[Floats]:
        tiers, risks = self.sequence.places(prepared.block, slice(None))
        assert tiers is not None
        highest = np.full(self.risks.shape, -np.inf)
        for found, limits in zip(highest, self.risks, strict=True):
            np.maximum.at(found, tiers, np.where(risks < limits.take(tiers), risks, -np.inf))
        return [highest]


def riskiest_passed_by_tier(scope: Scope, sequence: Order, risks: Floats) -> Inquiry[Floats]:
    """The same for thresholds that each hold in one tier of an order. They are given as risks, by boundary and tier."""
    by_block = yield from scope.of_kinds(scope.kinds, _RiskiestPassedByTier(sequence, risks))
    return np.max(by_block, axis=0)
