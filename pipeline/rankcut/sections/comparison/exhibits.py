"""What “Since the last report” shows: its tables, and its alerts for the first page, the terminal and the email."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.formats import DECIMAL, SPELT, STATED, each
from rankcut.exhibits.table import Abridge, Column, Null, Table
from rankcut.sections.comparison.records import Comparison, EarlierBreach, FindingChange, LimitChange, NumberChange
from rankcut.sections.limits.records import STATUS_WORDS
from rankcut.text import spelling

CHANGES: dict[str, Callable[[float], str]] = {
    "count": spelling.significant,
    "share": spelling.percent,
    "number": lambda value: spelling.significant(value, 4),
    "cost": spelling.significant,
}
READING = each(spelling.significant)
MOST_LIMITS, MOST_BREACHES, MOST_FINDINGS = 3, 2, 2
OUTCOMES = {
    "limit_removed": "limit removed",
    "limit_loosened": "limit loosened",
    "not_assessed": "not assessed",
    "still_breached": "still breached",
    "not_measured": "not in this report",
    "cleared": "cleared",
}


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
            Column("Status", lambda breach: STATUS_WORDS[breach.status_before], over="Before"),
            Column("Value", "value_before", READING, over="Before"),
            Column("Status", lambda breach: breach.status_now and STATUS_WORDS[breach.status_now], over="Now"),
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
        "tested-changes",
        "Tests against earlier reports",
        comparison.changes,
        [
            Column("Of", "subject"),
            Column("Measure", lambda change: change.metric.replace("_", " ")),
            Column("Report of", lambda change: change.as_of.isoformat()),
            Column("Before", "before", DECIMAL),
            Column("Now", "now", DECIMAL),
            Column("Change for the worse", lambda change: change.verdict.replace("_", " ")),
            Column("Explained by the mix of", "mix_of"),
        ],
        notes=["A flag rate is tested for a change in either direction."],
        on_page=False,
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


def comparison_alerts(comparison: Comparison) -> Iterator[Alert]:
    yield from _alerts_of_weakening(comparison.limits or (), "limit", MOST_LIMITS)
    yield from _alerts_of_breaches(comparison.breaches)
    yield from _alerts_of_weakening(comparison.findings, "finding", MOST_FINDINGS)


def _alerts_of_weakening(found: Iterable[LimitChange | FindingChange], noun: str, most: int) -> Iterator[Alert]:
    changes = [change for change in found if change.weakens]
    shown = changes if len(changes) <= most else changes[: most - 1]
    for change in shown:
        yield Alert(f"{noun.capitalize()} {change.change}", "red", change.statement, leads=True)
    if rest := Counter(change.change for change in changes[len(shown) :]):
        counts = spelling.listed([f"{spelling.whole(count)} {change}" for change, count in rest.items()])
        yield Alert(f"Other {noun}s", "red", f"{counts}. “Since the last report” lists each.", leads=True)


def _alerts_of_breaches(breaches: list[EarlierBreach]) -> Iterator[Alert]:
    def unmended(these: list[EarlierBreach]) -> bool:
        return any(breach.outcome in ("limit_removed", "limit_loosened", "not_assessed") for breach in these)

    for breach in breaches[:MOST_BREACHES]:
        yield Alert("Earlier breach", "red" if unmended([breach]) else "plain", breach.statement, leads=True)
    if rest := breaches[MOST_BREACHES:]:
        counts = Counter(OUTCOMES[breach.outcome] for breach in rest)
        text = spelling.listed(
            [f"{outcome} ({spelling.whole(count)})" for outcome, count in counts.items()], len(OUTCOMES)
        )
        label = spelling.counted(len(rest), "other earlier breach", "other earlier breaches")
        yield Alert(label, "red" if unmended(rest) else "plain", f"{text.capitalize()}.", leads=True)
