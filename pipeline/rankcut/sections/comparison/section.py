"""The entry points of the comparison section."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.exhibits.alert import Alert
from rankcut.exhibits.fitness import BEHIND_ADVICE, BEHIND_FINDING, Evidence
from rankcut.exhibits.table import Table
from rankcut.sections.comparison.exhibits import comparison_alerts, comparison_tables
from rankcut.sections.comparison.records import Comparison
from rankcut.sections.section import ReviewInputs, Section

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class ComparisonSection(Section):
    name, title = "comparison", "Since the last report"
    exhibit_names = (
        "changed-limits",
        "earlier-breaches",
        "changed-findings",
        "changed-rules",
        "changed-numbers",
        "changed-assumptions",
        "tested-changes",
    )

    def review(self, review: ReviewInputs) -> SectionResult[Comparison | None]:
        from rankcut.sections.comparison.analysis import compare, unchanged_inputs
        from rankcut.sections.comparison.changes import SINCE_REPORTS

        if not review.compare:
            return SectionResult(None)
        if not review.earlier:
            return SectionResult(Comparison())
        notices = list(unchanged_inputs(review.earlier, review.results))
        comparison = compare(
            review.earlier, review.results, review.config.analysis.material_change, review.cites.material_change
        )
        return SectionResult(comparison, [SINCE_REPORTS] if comparison.changes else [], notices)

    def alerts(self, results: "Results") -> Iterable[Alert]:
        return comparison_alerts(results.comparison) if results.comparison else ()

    def is_shown(self, results: "Results") -> bool:
        return results.comparison is not None

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        comparison = results.comparison
        if comparison and any(change.weakens for change in comparison.limits or ()):
            yield Evidence("changed-limits", BEHIND_ADVICE)
        yield Evidence("earlier-breaches", BEHIND_FINDING)

    def tables(self, results: "Results") -> Iterable[Table]:
        return comparison_tables(results.comparison)
