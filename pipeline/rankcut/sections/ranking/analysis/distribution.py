"""How each class's scores are spread."""

import math

import numpy as np

from rankcut.sections.ranking.records import Distribution
from rankcut.tally.bins import count_bins
from rankcut.tally.passes import Inquiry, Scope, both

BINS = 30


def _edges(low: float, high: float) -> list[float]:
    """Round edges around the scores. Whole-number scores then fall evenly into bins, without false spikes."""
    rough = high / BINS - low / BINS
    if not 1e-300 < rough < 1e300 or rough < 1e-9 * max(abs(low), abs(high)):
        return [low, high]
    power = math.floor(math.log10(rough))
    step = next(step for step in (1, 2, 5, 10) if step * 10.0**power >= rough)
    if low.is_integer() and high.is_integer() and 4 < high - low <= BINS:  # most likely a rating scale
        step, power = 1, 0
    first, last = math.floor(low / (step * 10.0**power)), math.floor(high / (step * 10.0**power))
    return [float(f"{k * step}e{power}") for k in range(first, last + 2)]


def describe_scores(scope: Scope, model: str) -> Inquiry[tuple[Distribution, bool]]:
    """A histogram by outcome, and whether the score takes exactly two values."""
    low, high = scope.sample.score_ranges[model]
    edges = _edges(scope.as_typed(model, low), scope.as_typed(model, high))
    histogram, ends = yield from both(
        count_bins(scope, model, [scope.as_stored(model, edge) for edge in edges[1:-1]]),
        count_bins(scope, model, [math.nextafter(low, high), high]),
    )
    events, non_events = (np.round(side.weight / side.weight.sum(), 6).tolist() for side in histogram)
    two_valued = low < high and not any(side.weight[1] for side in ends)
    return Distribution(edges=edges, events=events, non_events=non_events), two_valued
