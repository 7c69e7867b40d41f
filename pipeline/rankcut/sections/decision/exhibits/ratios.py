"""The table of each group's rates against the reference group's."""

from collections.abc import Iterator
from operator import attrgetter

from rankcut.exhibits import slices
from rankcut.exhibits.formats import RATIO
from rankcut.exhibits.table import Column, Table, grouped
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.text.messages import say

RULE = attrgetter("rule")


def ratios(number: int, by: str, records: list[DecisionSlice], breached: slices.Breached) -> Iterator[Table]:
    rules = len(grouped(records, "rule"))
    reference = next((s for s in records if s.is_reference), None)
    if not reference or len(records) == rules:
        return
    columns = [Column(say("Rule"), RULE, on_page=False), *slices.leading_columns(records, sizes=False)]
    headings = {
        "flag_rate_ratio": say("Flagged"),
        "pass_rate_ratio": say("Passed"),
        "false_negative_rate_ratio": say("Misses"),
        "false_positive_rate_ratio": say("False alarms"),
    }
    for field, heading in headings.items():
        columns.append(Column(say("Ratio"), field, RATIO, over=heading))
        columns.append(Column(say("95% interval"), f"{field}_interval", RATIO.interval, over=heading))
    yield Table(
        f"ratios-by-{number}",
        say("Flag and error rates by {segment}, against {group}", segment=by, group=slices.where(reference)),
        records,
        columns,
        subtitle=say("Each rate as a multiple of that in the reference group"),
        notes=[
            say("Flagged and passed are shares of all the group's {cases}, with an outcome or not."),
            say("Misses are a share of its {events}, and false alarms of its {non_events}."),
            *slices.small_note(records),
        ],
        group=RULE,
        abridge=slices.abridged(records, breached, rules * max(2, 32 // rules)),
        on_page=reference.ratios_asked_for,
    )
