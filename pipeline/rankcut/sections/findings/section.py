"""The entry points of the findings section."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config, bounds
from rankcut.config.document import Problem
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.table import Table
from rankcut.sections.findings.exhibits import findings_table, overdue_alerts
from rankcut.sections.findings.records import Finding
from rankcut.sections.section import Review, Section

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class FindingsSection(Section):
    name, title = "findings", "Findings"
    exhibit_names = ("findings",)

    def check(self, config: Config) -> Iterator[Problem]:
        if len(config.findings) > bounds.FINDINGS:
            yield (
                ("findings",),
                f"has {len(config.findings):,}, but the limit is {bounds.FINDINGS}. Delete old ones.",
            )

    def review(self, review: Review) -> SectionResult[list[Finding]]:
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
