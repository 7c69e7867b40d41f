"""The largest amounts that single rows or clusters add to a class, which show how heavy the amounts' tail may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places

UNSEEN_AMOUNT = 2  # times the largest in the sample: what one more case is allowed to hold
KEPT = 100  # rows, and clusters


@dataclass(frozen=True)
class _Units:
    """The rows or clusters whose amounts exceed `floor`, the largest amount among all the others."""

    floor: float
    totals: Floats
    weights: Floats  # of a cluster's rows together; 0 for a row
    flagged: Floats  # a line for each boundary: how much of each total it flags

    def __add__(self, other: "_Units") -> "_Units":
        totals = np.concatenate([self.totals, other.totals])
        floor, kept = _above_floor(totals, max(self.floor, other.floor))
        weights, flagged = np.concatenate([self.weights, other.weights]), np.hstack([self.flagged, other.flagged])
        return _Units(floor, totals[kept], weights[kept], flagged[:, kept])


def _above_floor(totals: Floats, floor: float = 0.0) -> tuple[float, Places]:
    """The amount next below the largest hundred, and the places of those above it. Row order changes neither."""
    if len(totals) > KEPT:
        # The largest hundred of a part are a quick lower bound, so that few values need be partitioned.
        rough = np.partition(totals[: 100 * KEPT], -KEPT - 1)[-KEPT - 1]
        floor = max(floor, float(np.partition(totals[totals >= rough], -KEPT - 1)[-KEPT - 1]))
    return floor, np.flatnonzero(totals > floor)


@dataclass(frozen=True)
class LargestAmounts:
    rows: _Units  # times their sampling weights, if they have any
    clusters: _Units | None

    def __add__(self, other: "LargestAmounts") -> "LargestAmounts":
        clusters = self.clusters + other.clusters if self.clusters and other.clusters else None
        return LargestAmounts(self.rows + other.rows, clusters)

    def overall(self, mean: float) -> float:
        """The largest row or, if it is more, what a cluster holds beyond its share of the `mean` amount."""
        return max([self.rows.floor, *(_beyond_share(units, units.totals, mean) for units in self._kinds)])

    def treated_differently(self, pairs: Sequence[tuple[int | float, int | float]], mean: float) -> float:
        """The same among the amounts that two rules treat differently, but at least the largest row that was not kept.

        Each pair holds the two rules' boundaries at one action: a boundary's place, or a float for a rule that flags
        that share of every case.
        """

        def moved(units: _Units) -> Floats:
            def flagged(side: int | float) -> Floats:
                return units.flagged[side] if isinstance(side, int) else side * units.totals

            return np.max([abs(flagged(first) - flagged(second)) for first, second in pairs], axis=0)

        return max([self.rows.floor, *(_beyond_share(units, moved(units), mean) for units in self._kinds)])

    @property
    def _kinds(self) -> list[_Units]:
        return [self.rows, self.clusters] if self.clusters else [self.rows]


def _beyond_share(units: _Units, amounts: Floats, mean: float) -> float:
    """The largest of these parts of the units' totals, less the part that a cluster's size alone accounts for."""
    return float((amounts * (1 - units.weights * mean / units.totals)).max(initial=0.0))


def largest_amounts(prepared: PreparedBlock, amounts: Floats, flags: Sequence[NDArray[Any]]) -> LargestAmounts:
    block = prepared.block
    weighted = amounts if block.weight is None else amounts * block.weight
    by_row = weighted if prepared.design.sampling_weights else amounts
    floor, kept = _above_floor(by_row)
    flagged = np.array([flag[kept] * by_row[kept] for flag in flags]).reshape(len(flags), len(kept))
    rows = _Units(floor, by_row[kept], np.zeros(len(kept)), flagged)
    if (starts := prepared.cluster_starts) is None:
        return LargestAmounts(rows, None)
    totals = np.add.reduceat(weighted, starts)
    floor, kept = _above_floor(totals)
    ends = np.append(starts[1:], block.size)
    spans = [slice(start, end) for start, end in zip(starts[kept], ends[kept], strict=True)]
    weights = [span.stop - span.start if block.weight is None else block.weight[span].sum() for span in spans]
    flagged = np.array([[flag[span] @ weighted[span] for span in spans] for flag in flags])
    clusters = _Units(floor, totals[kept], np.array(weights, np.float64), flagged.reshape(len(flags), len(kept)))
    return LargestAmounts(rows, clusters)
