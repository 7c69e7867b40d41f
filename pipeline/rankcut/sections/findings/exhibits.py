"""The table of findings, and the overdue ones' lines on the first page."""

from collections.abc import Iterator, Sequence
from datetime import date
from operator import attrgetter

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.formats import SPELT
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.findings.records import Finding
from rankcut.text.spelling import counted, day, listed, quoted, shortened

MOST_ALERTS = 2
COLUMNS = [
    Column("Status", lambda finding: "overdue" if finding.overdue else finding.status),
    Column("Id", "id"),
    Column("Finding", "title"),
    Column("Severity", "severity"),
    Column("Owner", "owner"),
    Column("Due", lambda finding: finding.due.isoformat(), SPELT),
]


def findings_table(findings: Sequence[Finding]) -> Table:
    return Table(
        "findings",
        "Findings, with their owners and due dates",
        sorted(findings, key=attrgetter("urgency")),
        COLUMNS,
        tone=lambda finding: "red" if finding.overdue else "",
        abridge=Abridge(20, lambda finding: -(finding.status == "open"), "every open finding, then the gravest"),
    )


def overdue_alerts(findings: Sequence[Finding], as_of: date) -> Iterator[Alert]:
    overdue = sorted((finding for finding in findings if finding.overdue), key=attrgetter("urgency"))
    for finding in overdue[:MOST_ALERTS]:
        late = counted((as_of - finding.due).days, "day")
        text = f"{named(finding)}, of {finding.severity} severity, was due from {finding.owner} on {day(finding.due)}"
        yield Alert("Overdue finding", "red", f"{text} and is {late} late.")
    if rest := overdue[MOST_ALERTS:]:
        yield Alert("Also overdue", "red", f"{listed([finding.id for finding in rest], 6)}.")


def named(finding: Finding) -> str:
    return f"{finding.id}, {quoted(shortened(finding.title, 90))}"
