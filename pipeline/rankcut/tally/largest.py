"""The largest amount that one row or cluster adds to a class, which shows how heavy the amounts' tail may be."""

from dataclasses import dataclass

import numpy as np

from rankcut.tally.prepared import PreparedBlock


@dataclass(frozen=True)
class LargestAmount:
    row: float = 0.0  # times its sampling weight, if it has one
    cluster: tuple[float, float] = (0.0, 0.0)  # the total of the cluster with the largest, and that cluster's weight

    def __add__(self, other: "LargestAmount") -> "LargestAmount":
        """The larger of two blocks' answers."""
        return LargestAmount(max(self.row, other.row), max(self.cluster, other.cluster))

    def given_mean(self, mean: float) -> float:
        """The largest row or, if it is more, what the largest cluster holds beyond its share of the mean."""
        total, weight = self.cluster
        return max(self.row, total - weight * mean)


def largest_amount(prepared: PreparedBlock, column: str) -> LargestAmount:
    block = prepared.block
    if not block.size:
        return LargestAmount()
    amounts = block.amounts[column]
    weighted = amounts if block.weight is None else amounts * block.weight
    row = float((weighted if prepared.design.sampling_weights else amounts).max())
    if (starts := prepared.cluster_starts) is None:
        return LargestAmount(row)
    totals = np.add.reduceat(weighted, starts)
    weights = np.add.reduceat(np.ones(block.size) if block.weight is None else block.weight, starts)
    return LargestAmount(row, (float(totals.max()), float(weights[totals == totals.max()].max())))
