"""The findings section: its table, and the overdue findings' lines on the first page."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from operator import attrgetter
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config, bounds
from rankcut.config.document import Problem
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.formats import SPELT
from rankcut.exhibits.table import Abridge, Column, Table
from rankcut.sections.findings.records import Finding
from rankcut.sections.section import ReviewInputs, Section
from rankcut.text.messages import say
from rankcut.text.spelling import counted, day, listed

if TYPE_CHECKING:
    from rankcut.sections.results import Results


MOST_ALERTS = 2
COLUMNS = [
    Column("Status", lambda finding: "overdue" if finding.overdue else finding.status),
    Column("Id", "id"),
    Column("Finding", "title"),
    Column("Severity", "severity"),
    Column("Owner", "owner"),
    Column("Due", lambda finding: finding.due.isoformat(), SPELT),
]


class FindingsSection(Section):
    name, title = "findings", "Findings"
    exhibit_names = ("findings",)

    def check(self, config: Config) -> Iterator[Problem]:
        if len(config.findings) > bounds.FINDINGS:
            yield (
                ("findings",),
                f"has {len(config.findings):,}, but the limit is {bounds.FINDINGS}. Delete old ones.",
            )

    def review(self, review: ReviewInputs) -> SectionResult[list[Finding]]:
        as_of = review.results.report.as_of
        return SectionResult([Finding(**dict(finding), overdue=False).on(as_of) for finding in review.config.findings])

    def alerts(self, results: "Results") -> Iterable[Alert]:
        return overdue_alerts(results.findings, results.report.as_of)

    def is_shown(self, results: "Results") -> bool:
        return bool(results.findings)

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        yield Evidence("findings", BEHIND_FINDING if any(found.overdue for found in results.findings) else BACKGROUND)

    def tables(self, results: "Results") -> Iterable[Table]:
        return [findings_table(results.findings)]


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
        message = "{finding}, of {severity} severity, was due from {owner} on {due} and is {late} late."
        text = say(
            message,
            finding=finding.label,
            severity=finding.severity,
            owner=finding.owner,
            due=day(finding.due),
            late=late,
        )
        yield Alert("Overdue finding", "red", text)
    if rest := overdue[MOST_ALERTS:]:
        yield Alert("Also overdue", "red", f"{listed([finding.id for finding in rest], 6)}.")
