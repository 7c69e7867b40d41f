"""A model's lowest and highest scores, and those nearest to a threshold."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from rankcut.tally.passes import Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock

AT_EACH_END = 10


class Tied(NamedTuple):
    """The rows that share one score."""

    score: float
    events: float  # their weight
    non_events: float
    cases: float  # rows, or repeated rows under frequency weights


@dataclass(frozen=True)
class _Ends:
    model: str

    def __call__(self, prepared: PreparedBlock) -> list[Tied]:
        values, block = prepared.ascending(self.model), prepared.block
        found: list[Tied] = []
        weights, low, high = prepared.ordered_weights(self.model), 0, len(values)
        while low < high and len(found) < 2 * AT_EACH_END:  # from the two ends in turn
            if len(found) % 2:
                start, stop = int(values.searchsorted(values[high - 1])), high
                high = start
            else:
                start, stop = low, int(values.searchsorted(values[low], "right"))
                low = stop
            weight = float(stop - start if weights is None else weights[start:stop].sum())
            cases = stop - start if prepared.design.sampling_weights else weight
            found.append(Tied(float(values[start]), weight if block.event else 0, 0 if block.event else weight, cases))
        return found


def extreme_scores(scope: Scope, model: str) -> Inquiry[list[Tied]]:
    """The lowest and the highest `AT_EACH_END` scores among the rows with an outcome, ascending."""
    by_score = defaultdict(list)
    for tied in (yield from scope.of_kinds([True, False], _Ends(model))):
        by_score[tied.score].append(tied[1:])
    scores = sorted(by_score)
    ends = sorted({*scores[:AT_EACH_END], *scores[-AT_EACH_END:]})
    return [Tied(score, *map(sum, zip(*by_score[score], strict=True))) for score in ends]


@dataclass(frozen=True)
class _Range:
    model: str

    def __call__(self, prepared: PreparedBlock) -> list[float]:
        scores = prepared.block.scores[self.model]
        return [float(scores.min()), float(scores.max())] if len(scores) else []


def score_range(scope: Scope, model: str) -> Inquiry[tuple[float, float]]:
    """The lowest and highest score of all the rows, with an outcome or not."""
    ends = yield from scope.of_all(_Range(model))
    return min(ends), max(ends)


@dataclass(frozen=True)
class _Around:
    model: str
    edge: float

    def __call__(self, prepared: PreparedBlock) -> tuple[list[float], list[float]]:
        scores = prepared.block.scores[self.model]
        below = scores < self.edge
        return [float(scores.max(where=below, initial=-math.inf))], [float(scores[~below].min(initial=math.inf))]


def scores_around(scope: Scope, model: str, edge: float) -> Inquiry[tuple[float, float]]:
    """The highest score below `edge` and the lowest of the others, among all the rows. Infinite where there is none."""
    below, others = yield from scope.of_all(_Around(model, edge))
    return max(below), min(others)
