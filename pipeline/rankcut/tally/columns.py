"""A column whose distribution is followed: a model's scores, or one of its inputs."""

import math
from dataclasses import dataclass

import numpy as np

from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import InputColumn, Sample
from rankcut.tally.sorting import Floats, order

SIGNIFICANT_DIGITS = 12  # values that agree this far are one value, so saving a column as text moves nothing


@dataclass(frozen=True)
class FollowedColumn:
    name: str  # of the model, or of the input
    is_input: bool = False

    def contents(self, sample: Sample) -> InputColumn:
        return sample.inputs[self.name] if self.is_input else InputColumn([], sample.score_bits[self.name])

    def numbers(self, prepared: PreparedBlock) -> Floats:
        """Each row's number, or NaN where it has none."""
        return prepared.input_numbers(self.name) if self.is_input else prepared.block.scores[self.name]

    def ascending(self, prepared: PreparedBlock) -> tuple[Floats, Floats | None]:
        """The numbers in order, with their weights. Rows that have no number are left out."""
        if not self.is_input:  # other questions share a score's order
            return prepared.ascending(self.name), prepared.ordered_weights(self.name)
        values, weights = self.numbers(prepared), prepared.block.weight
        if weights is None:
            values = np.sort(values)
            return values[: values.searchsorted(np.nan)], None
        present = ~np.isnan(values)
        ordered = order(values[present])
        return ordered.values, weights[present].take(ordered.rows)


def tolerance(value: float) -> float:
    """How far another number may lie from this one and still be the same value: just under 1 in its 12th digit."""
    return 0.99 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - SIGNIFICANT_DIGITS) if value else 0.0


def first_distinct(ascending: Floats, most: int) -> list[float]:
    """The lowest values, up to `most` of them, without those that are the same as one before."""
    found: list[float] = []
    place = 0
    while place < len(ascending) and len(found) < most:
        found.append(value := float(ascending[place]))
        place = int(ascending.searchsorted(value + tolerance(value), "right"))
    return found


def at_precision(values: Floats, bits: int) -> Floats:
    """The values as a float of so many bits would store them. One that is too large for it becomes its largest."""
    if bits == 64:
        return values
    narrow = np.finfo(f"float{bits}")
    return values.clip(float(narrow.min), float(narrow.max)).astype(narrow.dtype).astype(np.float64)
