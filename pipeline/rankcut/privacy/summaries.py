"""How much a slice may tell about where its events lie among its scores.

Whoever holds the scores and their dates or segments can search for the events that give a slice's exact Brier score.
Its exact KS names the event at the widest gap, and the AUC of a slice with one event is that event's rank. So a slice
keeps only the digits that the page prints, and one with few events keeps little but its AUC.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rankcut.records.base import Interval, SliceName

PAIRS = 100  # times `min_group`. With fewer pairs of an event and a non-event, even two decimals fit only a few orders.


def fewest_for_auc(min_group: int) -> float:
    """The events, and non-events, that a slice needs. The ranks of fewer often follow from their sum."""
    return min_group / 2


class ScoreSummary(NamedTuple):
    """What a metric tells about its events' scores, and how many decimals it keeps in a slice of modest size.

    - `count`: its value rests on their number alone, and only its interval on their scores.
    - `rank_sum`: its value tells only the sum of their ranks.
    - `order`: its value tells more than that.
    - `mean`: so does this, and as a mean over the cases it follows from the other slices and the whole sample.
    """

    kind: Literal["count", "rank_sum", "order", "mean"]
    decimals: int = 3


@dataclass(frozen=True)
class SliceSummaries:
    """The precision of each slice's summaries. Those of a slice that is not listed are exact."""

    min_group: int = 0
    sizes: Mapping[SliceName, tuple[float, float]] = field(default_factory=dict)  # the cases of its rarer class first
    covers: Collection[SliceName] = ()  # they lose their means too, or those of a sparse slice would follow

    def is_sparse(self, name: SliceName) -> bool:
        if name not in self.sizes:
            return False
        rarer, commoner = self.sizes[name]
        return rarer < self.min_group or rarer * commoner < PAIRS * self.min_group

    def withholds(self, name: SliceName, summary: ScoreSummary) -> bool:
        if summary.kind == "count" or name not in self.sizes:
            return False
        if summary.kind == "rank_sum":
            return self.sizes[name][0] < fewest_for_auc(self.min_group)
        return self.is_sparse(name) or (summary.kind == "mean" and name in self.covers)

    def value(self, name: SliceName, summary: ScoreSummary, value: float) -> float:
        """Of a metric that is not withheld."""
        return value if summary.kind in ("count", "rank_sum") else self._rounded(name, summary, value)

    def interval(self, name: SliceName, summary: ScoreSummary, ends: Interval) -> Interval:
        """A sparse slice's loses one more decimal, and is rounded outwards."""
        low, high = ends
        if not (self.is_sparse(name) and math.isfinite(high - low)):
            return self._rounded(name, summary, low), self._rounded(name, summary, high)
        scale = 10 ** (summary.decimals - 1)
        return math.floor(low * scale) / scale, math.ceil(high * scale) / scale

    def _rounded(self, name: SliceName, summary: ScoreSummary, value: float) -> float:
        """Each hundredfold of `min_group` events adds two decimals. A small number keeps two significant digits."""
        if name not in self.sizes or not value or math.isinf(value):
            return value
        further = 2 * max(math.floor(math.log10(self.sizes[name][0] / self.min_group) / 2), 0)
        return round(value, max(summary.decimals, 1 - math.floor(math.log10(abs(value)))) + further)
