"""The table of each group's rates against the reference group's."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import RATIO
from rankcut.exhibits.table import Column, Table, grouped
from rankcut.sections.decision.records.rules import DecisionSlice

RULE = attrgetter("rule")
HEADINGS = {
    "flag_rate_ratio": "Flagged",
    "false_negative_rate_ratio": "Misses",
    "false_positive_rate_ratio": "False alarms",
}


def ratios(number: int, by: str, records: list[DecisionSlice], breached: slices.Breached) -> Iterator[Table]:
    rules = len(grouped(records, "rule"))
    reference = next((s for s in records if s.is_reference), None)
    if not reference or len(records) == rules:
        return
    columns = [Column("Rule", RULE, on_page=False), *slices.leading_columns(records, sizes=False)]
    for field, heading in HEADINGS.items():
        columns.append(Column("Ratio", field, RATIO, over=heading))
        columns.append(Column("95% interval", f"{field}_interval", RATIO.interval, over=heading))
    yield Table(
        f"ratios-by-{number}",
        f"Flag and error rates by {by}, against {slices.where(reference)}",
        records,
        columns,
        subtitle=f"Each rate as a multiple of that in the {'largest' if reference.largest else 'reference'} group",
        notes=[
            "Misses are a share of the group's events, and false alarms of its non-events.",
            *slices.small_note(records),
        ],
        group=RULE,
        abridge=slices.abridged(records, breached, rules * max(2, 32 // rules)),
    )
