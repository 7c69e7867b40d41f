"""The tables of “Since the last report”."""

from collections.abc import Callable, Iterator

from rankcut.exhibits.formats import SPELT, STATED, each
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.comparison.alerts import OUTCOMES
from rankcut.sections.comparison.records import Comparison, NumberChange
from rankcut.text import spelling

CHANGES: dict[str, Callable[[float], str]] = {
    "count": spelling.significant,
    "share": spelling.percent,
    "number": lambda value: spelling.significant(value, 4),
    "cost": spelling.significant,
}
READING = each(spelling.significant)


def comparison_tables(comparison: Comparison | None) -> Iterator[Table]:
    if not comparison:
        return
    yield Table(
        "changed-limits",
        "Limits that changed",
        comparison.limits or [],
        [
            Column("Change", "change"),
            Column("Limit on", "subject"),
            Column("Before", lambda change: change.before or "none"),
            Column("Now", lambda change: change.after or "none"),
        ],
        tone=lambda change: "red" if change.weakens else "",
        abridge=Abridge(12, lambda change: -change.weakens, "every limit that was removed or loosened, then the first"),
    )
    yield Table(
        "earlier-breaches",
        "What became of each earlier breach",
        comparison.breaches,
        [
            Column("Outcome", lambda breach: OUTCOMES[breach.outcome]),
            Column("Limit on", "subject"),
            Column("Status", lambda breach: breach.status_before.replace("_", " "), over="Before"),
            Column("Value", "value_before", READING, over="Before"),
            Column("Status", lambda breach: breach.status_now and breach.status_now.replace("_", " "), over="Now"),
            Column("Value", "value_now", READING, over="Now"),
        ],
    )
    yield Table(
        "changed-findings",
        "Findings that changed",
        comparison.findings,
        [Column("Change", "change"), Column("Finding", "statement")],
        tone=lambda change: "red" if change.weakens else "",
        abridge=Abridge(12, lambda change: -change.weakens, "all that vanished or were eased, then the first"),
    )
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
            Column("Measure", lambda change: f"{change.measure}, {change.unit}" if change.unit else change.measure),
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
