"""What “Since the last report” puts at the top of the first page, the terminal and the email."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rankcut.exhibits.alert import Alert
from rankcut.sections.comparison.records import Comparison, EarlierBreach, FindingChange, LimitChange
from rankcut.text.spelling import counted, listed

MOST_LIMITS, MOST_BREACHES, MOST_FINDINGS = 3, 2, 2
OUTCOMES = {
    "limit_removed": "limit removed",
    "limit_loosened": "limit loosened",
    "not_assessed": "not assessed",
    "still_breached": "still breached",
    "not_measured": "not in this report",
    "cleared": "cleared",
}


def comparison_alerts(comparison: Comparison) -> Iterator[Alert]:
    yield from _weakened(comparison.limits or (), "limit", MOST_LIMITS)
    yield from _breaches(comparison.breaches)
    yield from _weakened(comparison.findings, "finding", MOST_FINDINGS)


def _weakened(found: Iterable[LimitChange | FindingChange], noun: str, most: int) -> Iterator[Alert]:
    changes = [change for change in found if change.weakens]
    shown = changes if len(changes) <= most else changes[: most - 1]
    for change in shown:
        yield Alert(f"{noun.capitalize()} {change.change}", "red", change.statement, leads=True)
    if rest := Counter(change.change for change in changes[len(shown) :]):
        counts = listed([f"{count:,} {change}" for change, count in rest.items()])
        yield Alert(f"Other {noun}s", "red", f"{counts}. “Since the last report” lists each.", leads=True)


def _breaches(breaches: list[EarlierBreach]) -> Iterator[Alert]:
    def unmended(these: list[EarlierBreach]) -> bool:
        return any(breach.outcome in ("limit_removed", "limit_loosened", "not_assessed") for breach in these)

    for breach in breaches[:MOST_BREACHES]:
        yield Alert("Earlier breach", "red" if unmended([breach]) else "plain", breach.statement, leads=True)
    if rest := breaches[MOST_BREACHES:]:
        counts = Counter(OUTCOMES[breach.outcome] for breach in rest)
        text = listed([f"{outcome} ({count:,})" for outcome, count in counts.items()], len(OUTCOMES))
        label = counted(len(rest), "other earlier breach", "other earlier breaches")
        yield Alert(label, "red" if unmended(rest) else "plain", f"{text.capitalize()}.", leads=True)
