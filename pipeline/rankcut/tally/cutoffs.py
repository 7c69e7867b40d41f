"""What a model flags at each of a few hundred round thresholds."""

from dataclasses import dataclass

import numpy as np

from rankcut.stats.rounding import shortest_between
from rankcut.tally.curves import running
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats

EVEN_STEPS, END_STEPS = 150, 25


def round_thresholds(scope: Scope, model: str, sign: int) -> list[float]:
    """Thresholds with few digits, riskiest first. They are spread evenly over the events, and densely at both ends."""
    scores = scope.events().ascending(model)
    last = len(scores) - 1
    from_end = np.geomspace(1, max(last / 20, 1), END_STEPS)
    ranks = np.unique(
        np.concatenate([np.linspace(0, last, EVEN_STEPS), from_end, last - from_end]).clip(0, last).round()
    )
    # A risk is a score turned so that higher is riskier.
    risks = sorted({sign * scope.as_typed(model, score) for score in scores[ranks.astype(np.int64)].tolist()})
    safest = min(sign * scope.as_typed(model, end) for end in scope.sample.score_ranges[model])
    above_safest = [risk for risk in risks if risk > safest]
    rounded = map(shortest_between, [safest, *above_safest], above_safest)
    return [sign * risk + 0.0 for risk in rounded][::-1]


@dataclass(frozen=True)
class _SumFlagged:
    model: str
    sign: int
    thresholds: Floats
    amounts: ByClass[list[str]]

    def __call__(self, prepared: PreparedBlock) -> Floats:
        scores, weights = prepared.ascending(self.model), prepared.ordered_weights(self.model)
        size = len(scores)
        if self.sign > 0:
            flagged = size - scores.searchsorted(self.thresholds)
        else:
            flagged = scores.searchsorted(self.thresholds, "right")
        rows, block = np.append(flagged, size), prepared.block
        amounts = (block.amounts[name].take(prepared.ordered(self.model).rows) for name in self.amounts.of(block.event))
        measures = [weights, *(values if weights is None else values * weights for values in amounts)]
        return np.array(
            [rows if values is None else running(values[:: -self.sign])[rows] for values in measures], float
        )


def count_at_thresholds(
    scope: Scope, model: str, sign: int, thresholds: list[float], amounts: ByClass[list[str]]
) -> Inquiry[ByClass[Floats]]:
    """Weighted sums of the flagged cases, a score equal to the threshold included.

    There is one line for the cases and one for each amount. Its last entry is the total of the whole class.
    """
    stored = np.array([scope.as_stored(model, threshold) for threshold in thresholds])
    return scope.of_both(_SumFlagged(model, sign, stored, amounts))
