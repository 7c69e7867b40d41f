"""The tables of sources and of rows read, left out and used."""

from collections.abc import Iterator
from types import SimpleNamespace

from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Abridge, Column, Table, grouped
from rankcut.records.data import Data, Exclusion, Input, Unlabelled
from rankcut.text.messages import say
from rankcut.text.spelling import counted, listed, whole

MOST_SOURCES = 12
ALL_USED, WITH_OUTCOME, WITHOUT_OUTCOME = USED = "Used", "Used, with an outcome", "Used, with no outcome"


def data_tables(
    data: Data | None, choosing: Data | None, reference: Data | None, inputs: list[Input]
) -> Iterator[Table]:
    turn = {id(item): place for same in grouped(inputs, "role").values() for place, item in enumerate(same)}
    yield Table(
        "sources",
        "Sources",
        inputs,
        [
            Column("Source", "name"),
            Column("Supplies", "role"),
            Column("Read as", "reading"),
            Column("Bytes", "bytes", COUNT),
            Column("Query", "query", on_page=False),
            Column("SHA-256", "sha256", on_page=False),
        ],
        subtitle=_in_all(inputs) if len(inputs) > MOST_SOURCES else "",
        abridge=Abridge(MOST_SOURCES, lambda item: turn[id(item)], "the first for each purpose"),
        on_page=len(inputs) > 1,  # the section's first sentence names a single one
    )
    for key, title, own in (
        ("rows", "Rows read, left out and used", data),
        ("choosing-rows", "The separate rows on which thresholds were chosen", choosing),
        ("reference-rows", "The rows of the reference sample", reference),
    ):
        if own:
            columns = [
                Column("Rows", "step"),
                Column("Number", "rows", COUNT),
                Column("Sum of weights", "weight", COUNT),
            ]
            yield Table(
                key,
                title,
                _ledger(own),
                columns,
                tone=lambda row: "strong" if row.step in USED else "",
                on_page=bool(own is not data or own.excluded or own.unlabelled or own.is_weighted),
            )


def _in_all(inputs: list[Input]) -> str:
    sizes = [item.bytes for item in inputs if item.bytes is not None]
    return f"{whole(len(inputs))} sources in all, of which the files hold {counted(sum(sizes), 'byte')}"


def _ledger(data: Data) -> list[SimpleNamespace]:
    weighted = data.is_weighted
    steps: list[tuple[str, int, float | None]] = [
        ("Read", data.rows_read, None),
        *((_why_not_used(exclusion), exclusion.rows, None) for exclusion in data.excluded),
        *[("Left out", 0, None)] * (not data.excluded),
    ]
    if data.label:
        steps += [
            *((_kept(each, data), each.rows, each.weight) for each in data.unlabelled),
            (WITH_OUTCOME if data.unlabelled else ALL_USED, data.rows_used, None),
            (say("{Events} ({label} is {value})", label=data.label, value=data.event), data.events, data.event_weight),
            (
                say("{Non_events} ({label} is {value})", label=data.label, value=data.non_event),
                data.non_events,
                data.non_event_weight,
            ),
        ]
    else:
        rows, weight = sum(each.rows for each in data.unlabelled), sum(each.weight for each in data.unlabelled)
        steps.append((WITHOUT_OUTCOME, rows, weight))
    return [SimpleNamespace(step=step, rows=rows, weight=weight if weighted else None) for step, rows, weight in steps]


def _why_not_used(exclusion: Exclusion) -> str:
    reason = exclusion.reason
    return reason[0].upper() + reason[1:] if exclusion.is_part_of_a_case else f"Left out: {reason}"


def _kept(unlabelled: Unlabelled, data: Data) -> str:
    """Why some rows have no outcome, and in which periods they lie."""
    periods = unlabelled.periods
    why = "the label is empty"
    if unlabelled.reason == "immature":
        why = f"immature, since the window of {data.outcome_window} has not ended"
    if len(periods) > 2:
        why += f" ({counted(len(periods), 'period')} from {periods[0]} to {periods[-1]})"
    elif periods:
        why += f" ({listed(periods)})"
    return f"Kept with no outcome: {why}"
