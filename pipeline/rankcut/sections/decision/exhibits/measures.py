"""The table of NPV, flags per event and amounts caught."""

from collections.abc import Iterator
from typing import Any

from rankcut.exhibits.formats import NUMBER, PERCENT
from rankcut.exhibits.table import Column, Null, Table, joined
from rankcut.sections.decision.records.rules import Rule
from rankcut.text.messages import say

KEYS = ("npv", "flags_per_event")
MOST_AMOUNTS = 2  # on the page


def tables(rules: list[Rule]) -> Iterator[Table]:
    measured = [
        rule for rule in rules if not rule.baseline and (rule.npv is not None or rule.flags_per_event is not None)
    ]
    if not measured:
        return
    rows = [
        joined(rule.cross_validated, name=f"{rule.name}, cross-validated") if rule.cross_validated else rule
        for rule in measured
    ]

    def amount(place: int, column: str) -> Iterator[Column]:
        def share(row: Any) -> float | Null:
            found = row.amounts_caught[place].share
            return Null(say("The amounts of the {events} are all zero")) if found is None else found

        over, on_page = f"Amount caught: {column}", place < MOST_AMOUNTS
        yield Column("Share", share, PERCENT, over, on_page=on_page)
        yield Column(
            "95% interval", lambda row: row.amounts_caught[place].interval, PERCENT.interval, over, on_page=on_page
        )

    yield Table(
        "measures",
        "What each rule asks for, and what it leaves",
        rows,
        [
            Column("Rule", "name"),
            Column(
                "Flags",
                "flags_per_event",
                NUMBER,
                say("Flags per {event}"),
                null=say("No flagged {case} is {an_event}"),
            ),
            Column("95% interval", "flags_per_event_interval", NUMBER.interval, say("Flags per {event}")),
            Column("Rate", "npv", PERCENT, "NPV", null=say("No {case} is passed")),
            Column("95% interval", "npv_interval", PERCENT.interval, "NPV"),
            *(each for place, caught in enumerate(measured[0].amounts_caught) for each in amount(place, caught.column)),
        ],
        notes=[
            say(
                "Flags per {event} is the number of {cases} to look into for each one found. NPV is the share of "
                "passed {cases} that are {non_events}. Both hold at the sample's {event} rate only."
            )
        ],
        cites=measured,
        on_page=False,
    )
