"""The table of swap sets."""

from collections.abc import Iterator

from rankcut.exhibits.formats import AMOUNT, COUNT
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.decision.records.alternatives import Swap
from rankcut.text.spelling import quoted

MOST_AMOUNTS = 1  # on the page
SIDES = {"added": "Newly flagged", "dropped": "Newly passed"}


def tables(swaps: list[Swap]) -> Iterator[Table]:
    if not swaps:
        return

    def columns(side: str, over: str) -> Iterator[Column]:
        yield Column("Events", f"{side}_events", COUNT, over)
        yield Column("Non-events", f"{side}_non_events", COUNT, over)
        for place, amount in enumerate(swaps[0].amounts):
            heading = f"{amount.column} of the {'events' if amount.of_events else 'non-events'}"

            def value(swap: Swap, place: int = place) -> float | None:
                return getattr(swap.amounts[place], side)

            yield Column(heading, value, AMOUNT, over, on_page=place < MOST_AMOUNTS)

    yield Table(
        "swaps",
        f"Whom a switch from {quoted(swaps[0].champion)} would treat differently",
        swaps,
        [Column("Switch to", "rule"), *(column for side, over in SIDES.items() for column in columns(side, over))],
        subtitle="Cases in the sample",
        notes=["A switch gains on the events that it newly flags and the non-events that it newly passes."],
        abridge=Abridge(12),
    )
