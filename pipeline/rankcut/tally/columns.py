"""A column whose distribution is followed: a model's scores, or one of its inputs."""

from dataclasses import dataclass

import numpy as np

from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import InputColumn, Sample
from rankcut.tally.sorting import Floats, order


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


def at_precision(values: Floats, bits: int) -> Floats:
    """The values as a float of so many bits would store them. One that is too large for it becomes its largest."""
    if bits == 64:
        return values
    narrow = np.finfo(f"float{bits}")
    return values.clip(float(narrow.min), float(narrow.max)).astype(narrow.dtype).astype(np.float64)
