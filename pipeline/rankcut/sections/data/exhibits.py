"""The tables of sources and of rows read, left out and used."""

from collections.abc import Iterator
from types import SimpleNamespace

from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Abridge, Column, Table, grouped
from rankcut.records.data import Data, Input, Unlabelled
from rankcut.text.spelling import counted, listed

MOST_SOURCES = 12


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
                key, title, _ledger(own), columns, tone=lambda row: "strong" if row.step.startswith("Used") else ""
            )


def _in_all(inputs: list[Input]) -> str:
    sizes = [item.bytes for item in inputs if item.bytes is not None]
    return f"{len(inputs):,} sources in all, of which the files hold {counted(sum(sizes), 'byte')}"


def _ledger(data: Data) -> list[SimpleNamespace]:
    weighted = (data.event_weight, data.non_event_weight) != (data.events, data.non_events)
    weighted = weighted or any(each.weight != each.rows for each in data.unlabelled)
    steps: list[tuple[str, int, float | None]] = [
        ("Read", data.rows_read, None),
        *((f"Left out: {exclusion.reason}", exclusion.rows, None) for exclusion in data.excluded),
        *[("Left out", 0, None)] * (not data.excluded),
    ]
    if data.label:
        steps += [
            *((_kept(each, data), each.rows, each.weight) for each in data.unlabelled),
            ("Used, with an outcome" if data.unlabelled else "Used", data.rows_used, None),
            (f"Events ({data.label} is {data.event})", data.events, data.event_weight),
            (f"Non-events ({data.label} is {data.non_event})", data.non_events, data.non_event_weight),
        ]
    else:
        rows, weight = sum(each.rows for each in data.unlabelled), sum(each.weight for each in data.unlabelled)
        steps.append(("Used, with no outcome", rows, weight))
    return [SimpleNamespace(step=step, rows=rows, weight=weight if weighted else None) for step, rows, weight in steps]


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
