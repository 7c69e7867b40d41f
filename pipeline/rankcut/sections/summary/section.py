"""The entry points of the summary section."""

from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.sections.section import Review, Section
from rankcut.sections.summary.records import Summary

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class SummarySection(Section):
    name, title = "summary", "Summary"
    on_first_page = True

    def review(self, review: Review) -> SectionResult[Summary]:
        from rankcut.sections.summary.analysis import summarise

        return SectionResult(summarise(review.results.ranking, review.results.decision, review.tipping_points))

    def variables(self, results: "Results") -> dict[str, Any]:
        from rankcut.sections.summary.exhibits import panels

        return panels(results)
