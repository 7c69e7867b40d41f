"""The bins of the population stability index, from the reference's deciles."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from rankcut.tally.columns import at_precision
from rankcut.tally.quantiles import Deciles
from rankcut.text.spelling import exact

Border = tuple[float, bool]  # a score, and whether the bin below includes it


def borders(deciles: Deciles, bits: int) -> list[Border]:
    """The borders between bins, ascending. A score that is an edge more than once gets two, and so a bin to itself.

    The scores are rounded to `bits`, the precision at which they will be compared.
    """
    scores = 2 * deciles.few_values if deciles.few_values else deciles.edges
    repeats = Counter((at_precision(np.array(scores), bits) + 0.0).tolist())
    return sorted({(score, closed) for score, times in repeats.items() for closed in (True, times == 1)})


def lower_edges(bins: list[Border]) -> list[float]:
    """The same bins, closed on the left, as the tally counts them."""
    return [math.nextafter(score, math.inf) if closed else score for score, closed in bins]


def as_typed(bins: list[Border], bits: int) -> dict[float, float]:
    """Each edge as the shortest decimal that a float of so many bits turns into it."""
    return {score: float(str(np.dtype(f"float{bits}").type(score))) for score, _ in bins}


def in_words(bins: list[Border], bits: int, digits: int = 6) -> list[str]:
    """Each bin as an interval, or as the one score that it holds, with more `digits` if the edges need them."""
    edges = as_typed(bins, bits)
    digits = next(n for n in range(digits, 18) if len({f"{edge:.{n}g}" for edge in edges.values()}) == len(edges))
    ends: list[Border] = [(-math.inf, True), *bins, (math.inf, False)]
    names = {-math.inf: "−∞", math.inf: "∞"} | {s: exact(float(f"{e:.{digits}g}")) for s, e in edges.items()}
    return [
        names[low] if low == high else f"({names[low]}, {names[high]}{']' if closed else ')'}"
        for (low, _), (high, closed) in pairwise(ends)
    ]
