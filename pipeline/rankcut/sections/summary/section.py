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
        from rankcut.sections.summary.without_outcomes import summarise_without_outcomes

        if review.results.lacks_outcomes:
            return SectionResult(summarise_without_outcomes(review.results.stability))
        return SectionResult(summarise(review.results.ranking, review.results.decision, review.tipping_points))

    def variables(self, results: "Results") -> dict[str, Any]:
        from rankcut.sections.summary.exhibits import panels
        from rankcut.sections.summary.without_outcomes import panels_without_outcomes

        return panels(results) | (panels_without_outcomes(results.stability) if results.lacks_outcomes else {})
