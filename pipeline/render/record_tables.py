"""The tables that record the run itself: its data, its changes, its assumptions, its methods and its inputs."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace

from pipeline import spelling
from pipeline.render.formats import COUNT, SPELT, STATED
from pipeline.render.table import Abridge, Column, Null, Table, joined
from pipeline.results.data import Data, Input
from pipeline.results.report import Assumption, Comparison, Method, NumberChange

CHANGES: dict[str, Callable[[float], str]] = {
    "count": spelling.significant,
    "share": spelling.percent,
    "number": lambda value: spelling.significant(value, 4),
    "cost": spelling.significant,
}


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


def comparison_tables(comparison: Comparison | None) -> Iterator[Table]:
    if not comparison:
        return
    yield Table(
        "changed-rules",
        "Preferred rules that changed",
        comparison.preferred,
        [
            Column("Scenario", "scenario"),
            Column("Cost scheme", "cost_scheme"),
            Column("Before", "before"),
            Column("Now", "after"),
        ],
        abridge=Abridge(24),
    )
    yield Table(
        "changed-numbers",
        "Headline numbers that moved",
        comparison.numbers,
        [
            Column("Section", lambda change: change.section.capitalize()),
            Column("Of", "subject"),
            Column("Measure", lambda change: change.measure + f", {change.unit}" * bool(change.unit)),
            Column("Before", "before", STATED, on_page=False),
            Column("Now", "after", STATED, on_page=False),
            Column("Before", lambda change: _spelt(change, change.before, change.after), SPELT, in_full=False),
            Column("Now", lambda change: _spelt(change, change.after, change.before), SPELT, in_full=False),
        ],
        abridge=Abridge(30),
    )
    yield Table(
        "changed-assumptions",
        "Assumptions that changed",
        comparison.assumptions,
        [
            Column("Assumption", "title"),
            Column("Before", lambda change: change.before or "Not made."),
            Column("Now", lambda change: change.after or "No longer made."),
        ],
    )


def _spelt(change: NumberChange, value: float | None, other: float | None) -> str | Null:
    if value is None:
        return Null("It is absent from that report, or undefined in it")
    spell = CHANGES[change.kind]
    looks_unmoved = other is not None and spell(value) == spell(other)
    return spelling.fixed(value, spelling.apart(value, other or 0)) if looks_unmoved else spell(value)


def register_tables(assumptions: list[Assumption], methods: list[Method]) -> Iterator[Table]:
    """For the workbook and the API. The page sets these two as lists."""
    yield Table(
        "assumptions",
        "Assumptions",
        [joined(assumption, number=number) for number, assumption in enumerate(assumptions, 1)],
        [
            Column("Number", "number", COUNT),
            *(
                Column(name.capitalize(), name)
                for name in ("id", "title", "statement", "origin", "source", "status", "evidence")
            ),
            Column("Tipping points", lambda assumption: " ".join(assumption.tipping_points) or None),
        ],
    )
    fields = ("section", "name", "formula", "reference", "limits")
    yield Table("methods", "Methods", methods, [Column(name.capitalize(), name) for name in fields])
