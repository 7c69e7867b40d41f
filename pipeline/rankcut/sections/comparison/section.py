"""The entry points of the comparison section."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.exhibits.table import Table
from rankcut.sections.comparison.records import Comparison
from rankcut.sections.section import Review, Section

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class ComparisonSection(Section):
    name, title = "comparison", "Since the last report"
    exhibit_names = ("changed-rules", "changed-numbers", "changed-assumptions")

    def review(self, review: Review) -> SectionResult[Comparison | None]:
        from rankcut.sections.comparison.analysis import compare

        if not review.compare:
            return SectionResult(None)
        return SectionResult(compare(review.earlier, review.results) if review.earlier else Comparison())

    def is_shown(self, results: "Results") -> bool:
        return results.comparison is not None

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.comparison.exhibits import comparison_tables

        return comparison_tables(results.comparison)
