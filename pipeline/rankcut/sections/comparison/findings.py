"""How the findings changed between two reports. They are matched by id."""

from collections.abc import Iterator, Sequence
from typing import get_args

from rankcut.sections.comparison.records import FindingChange, FindingChangeKind
from rankcut.sections.findings.exhibits import named
from rankcut.sections.findings.records import Finding
from rankcut.text.spelling import day


def finding_changes(before: Sequence[Finding], after: Sequence[Finding]) -> list[FindingChange]:
    """Those that ease the pressure on an open finding come first. A closed one may be deleted without remark."""
    old, new = ({finding.id: finding for finding in findings} for findings in (before, after))
    changes = [
        FindingChange(id=key, title=latest.title, change=kind, statement=f"{named(latest)}, {what}.")
        for key, latest in (old | new).items()
        for kind, what in _changes(old.get(key), new.get(key))
    ]
    return sorted(changes, key=lambda found: get_args(FindingChangeKind).index(found.change))


def _changes(was: Finding | None, now: Finding | None) -> Iterator[tuple[FindingChangeKind, str]]:
    if now is None:
        if was and was.status == "open":
            yield "vanished", f"was open and due on {day(was.due)}. It is no longer listed, and was never closed"
    elif was is None:
        yield "new", f"is new, and due on {day(now.due)}" if now.status == "open" else "is new, and already closed"
    elif was.status != now.status:
        yield ("closed", "is closed") if now.status == "closed" else ("reopened", f"is open again, due {day(now.due)}")
    elif now.status == "open":
        if now.due > was.due:
            yield "postponed", f"was due on {day(was.due)}, and is now due on {day(now.due)}"
        if now.severity_rank > was.severity_rank:
            yield "downgraded", f"had {was.severity} severity, and now has {now.severity}"
