"""The population stability index and its bins."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pipeline.assumptions.declarations import Declaration, Premise
from pipeline.tally.quantiles import Deciles
from pipeline.tally.sorting import Floats

FLOOR = 0.0001

PSI_BINS = Premise(
    id="psi-bins",
    title="PSI's bins and floor",
    statement="PSI uses the reference period's deciles as bins, or its distinct scores if there are at most ten. A "
    f"share below {FLOOR} is raised to {FLOOR}, which sets how much an empty bin counts.",
)
PSI = Declaration(
    name="Population stability index (PSI)",
    formula="The sum over bins of (share − reference share) × ln(share / reference share). Edge k is the smallest "
    "reference score with at least k tenths of the cases at or below it, and bins are closed on the right. A score "
    "that is an edge more than once has a bin to itself. With ten or fewer distinct reference scores, each has a bin, "
    "and so has each gap.",
    limits="Chance alone gives about (bins − 1) × (1 / cases + 1 / reference cases), so small periods look unstable. "
    "A shift in the scores need not mean that the model has got worse.",
    premises=(PSI_BINS,),
)

Border = tuple[float, bool]  # a score, and whether the bin below includes it


def borders(deciles: Deciles) -> list[Border]:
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


def psi(shares: Floats, reference: Floats) -> float:
    shares, reference = np.maximum(shares, FLOOR), np.maximum(reference, FLOOR)
    return float(((shares - reference) * np.log(shares / reference)).sum())
