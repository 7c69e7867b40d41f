"""The bins of the population stability index, from the reference's deciles."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from rankcut.tally.quantiles import Deciles

Border = tuple[float, bool]  # a score, and whether the bin below includes it


def borders(deciles: Deciles) -> list[Border]:
    """The borders between bins, ascending. A score that is an edge more than once gets two, and so a bin to itself."""
    repeats = Counter(2 * deciles.few_values if deciles.few_values else deciles.edges)
    return sorted({(score, closed) for score, times in repeats.items() for closed in (True, times == 1)})


def lower_edges(bins: list[Border]) -> list[float]:
    """The same bins, closed on the left, as the tally counts them."""
    return [math.nextafter(score, math.inf) if closed else score for score, closed in bins]


def in_words(bins: list[Border], spell: Callable[[float], str]) -> list[str]:
    """Each bin as an interval, or as the one score that it holds."""
    ends: list[Border] = [(-math.inf, True), *bins, (math.inf, False)]
    names = {-math.inf: "−∞", math.inf: "∞"} | {score: spell(score) for score, _ in bins}
    return [
        names[low] if low == high else f"({names[low]}, {names[high]}{']' if closed else ')'}"
        for (low, _), (high, closed) in pairwise(ends)
    ]
