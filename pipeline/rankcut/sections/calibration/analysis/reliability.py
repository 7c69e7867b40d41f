"""Observed against predicted rates, in bins of probability."""

from itertools import pairwise

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.records.base import as_count
from rankcut.sections.calibration.records import ReliabilityBin
from rankcut.stats.intervals import LEVEL, wilson
from rankcut.tally.bins import Binned
from rankcut.tally.passes import ByClass

BINS = 10
_LOW = [digits / 10**power for power in range(2, 8) for digits in range(10, 100)]
FINE_EDGES = sorted({*_LOW, *(round(1 - edge, 9) for edge in _LOW if edge < 0.1)})  # two digits, from either end

RELIABILITY = MethodDeclaration(
    name="Reliability and the Jeffreys test",
    formula="Cases fall into up to ten bins of about equal size, with round probabilities as edges. In each, "
    "p = BetaCDF(mean probability; events + ½, non-events + ½). A small p means that risk is underestimated, and a "
    "small 1 − p that it is overestimated. A bin is marked when either is below 5% divided by twice the number of "
    "bins, and the observed rate lies on that side. With sampling weights, counts are scaled to the bin's "
    "effective size.",
    reference="Brown, Cai and DasGupta (2001), Statistical Science 16, 101–133.",
    limits="It treats rows as independent, even with clusters. In a large sample it marks gaps too small to matter.",
)


def _borders(weight: np.ndarray) -> list[int]:
    """Where to cut the fine bins so that the groups are about equal, and none is empty."""
    reached = weight.cumsum()
    targets = reached[-1] * np.arange(1, BINS) / BINS
    nearest = abs(reached[:, None] - targets).argmin(axis=0)
    filled = np.flatnonzero(weight)
    cuts = {int(filled[filled.searchsorted(at, "right") - 1]) + 1 for at in nearest if filled[0] <= at < filled[-1]}
    return [0, *sorted(cuts), len(weight)]


def reliability_bins(fine: ByClass[Binned]) -> list[ReliabilityBin]:
    from scipy.special import betainc, betaincc  # slow to load, and only calibration needs it

    weight, squared, scores = (a + b for a, b in zip(*fine, strict=True))
    edges, spans, bins = [0.0, *FINE_EDGES, 1.0], list(pairwise(_borders(weight))), []
    for start, stop in spans:
        cases, events, expected = (float(sums[start:stop].sum()) for sums in (weight, fine.events.weight, scores))
        size, rate, mean = cases**2 / squared[start:stop].sum(), min(events / cases, 1.0), min(expected / cases, 1.0)
        shape = (size * rate + 0.5, size * (1 - rate) + 0.5)
        under, over = betainc(*shape, mean), betaincc(*shape, mean)
        # The test alone would call tiny probabilities with no event too low, so the gap's sign counts too.
        marked = rate != mean and (under if rate > mean else over) < LEVEL / (2 * len(spans))
        bins.append(
            ReliabilityBin(
                lower=edges[start],
                upper=edges[stop],
                cases=as_count(cases),
                events=as_count(events),
                expected=expected,
                mean_probability=mean,
                event_rate=rate,
                interval=wilson(rate, size),
                p_underestimated=under,
                p_overestimated=over,
                finding=("too low" if rate > mean else "too high") if marked else None,
            )
        )
    return bins
