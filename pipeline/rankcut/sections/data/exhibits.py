"""The tables of sources and of rows read, left out and used."""

from collections.abc import Iterator
from types import SimpleNamespace

from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.records.data import Data, Input


def data_tables(data: Data | None, choosing: Data | None, inputs: list[Input]) -> Iterator[Table]:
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
        abridge=Abridge(12),
    )
    for key, title, own in (
        ("rows", "Rows read, left out and used", data),
        ("choosing-rows", "The separate rows on which thresholds were chosen", choosing),
    ):
        if own:
            columns = [
                Column("Rows", "step"),
                Column("Number", "rows", COUNT),
                Column("Sum of weights", "weight", COUNT),
            ]
            yield Table(key, title, _ledger(own), columns, tone=lambda row: "strong" * (row.step == "Used"))


def _ledger(data: Data) -> list[SimpleNamespace]:
    weighted = (data.event_weight, data.non_event_weight) != (data.events, data.non_events)
    steps = [
        ("Read", data.rows_read, None),
        *((f"Left out: {exclusion.reason}", exclusion.rows, None) for exclusion in data.excluded),
        *[("Left out", 0, None)] * (not data.excluded),
        ("Used", data.rows_used, None),
        (f"Events ({data.label} is {data.event})", data.events, data.event_weight),
        (f"Non-events ({data.label} is {data.non_event})", data.non_events, data.non_event_weight),
    ]
    return [SimpleNamespace(step=step, rows=rows, weight=weight if weighted else None) for step, rows, weight in steps]
