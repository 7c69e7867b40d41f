"""The sums from which every cost and load follows, laid out as one vector.

Its first three entries count events, non-events and rows with no outcome. The amounts that price an event follow, and
then those that price a non-event.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.rows import Block, RowKind
from rankcut.tally.sorting import Floats, Places

EVENTS, NON_EVENTS, UNLABELLED = range(3)
COUNTS = 3
UNLABELLED_KINDS: tuple[RowKind, ...] = ("no_outcome", "immature")  # they take places in a queue, but have no price


@dataclass(frozen=True)
class Measures:
    event_amounts: tuple[str, ...] = ()
    non_event_amounts: tuple[str, ...] = ()

    def __len__(self) -> int:
        return COUNTS + len(self.event_amounts) + len(self.non_event_amounts)

    def amounts(self, event: bool) -> tuple[str, ...]:
        return self.event_amounts if event else self.non_event_amounts

    def place(self, event: bool, column: str | None = None) -> int:
        """Of one class's count or, with `column`, of one of its amounts."""
        return self.places(event)[[None, *self.amounts(event)].index(column)]

    def places(self, event: bool) -> list[int]:
        """Of one class's count and then of its amounts."""
        first = COUNTS if event else COUNTS + len(self.event_amounts)
        return [EVENTS if event else NON_EVENTS, *range(first, first + len(self.amounts(event)))]

    @property
    def counted_by(self) -> Places:
        """For each entry, the place of the count of its own kind of row."""
        amounts = [EVENTS] * len(self.event_amounts) + [NON_EVENTS] * len(self.non_event_amounts)
        return np.array([*range(COUNTS), *amounts])

    def of_rows(self, block: Block, rows: NDArray[np.intp]) -> Iterator[tuple[int, Floats | None]]:
        """Each entry that these rows add to, and what each row adds. None stands for 1."""
        weight = None if block.weight is None else block.weight.take(rows)
        if block.unlabelled:
            yield UNLABELLED, weight
            return
        count, *others = self.places(block.event)
        yield count, weight
        for place, column in zip(others, self.amounts(block.event), strict=True):
            values = block.amounts[column].take(rows)
            yield place, values if weight is None else values * weight
