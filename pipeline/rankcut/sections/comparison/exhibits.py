"""The tables of “Since the last report”."""

from collections.abc import Callable, Iterator

from rankcut.exhibits.formats import SPELT, STATED
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.comparison.records import Comparison, NumberChange
from rankcut.text import spelling

CHANGES: dict[str, Callable[[float], str]] = {
    "count": spelling.significant,
    "share": spelling.percent,
    "number": lambda value: spelling.significant(value, 4),
    "cost": spelling.significant,
}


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
