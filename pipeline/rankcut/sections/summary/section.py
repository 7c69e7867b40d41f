"""The entry points of the summary section."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.fitness import BEHIND_ADVICE, Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.table import Table
from rankcut.sections.section import ReviewInputs, Section
from rankcut.sections.summary.records import Summary

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class SummarySection(Section):
    name, title = "summary", "Summary"
    on_first_page = True
    exhibit_names = ("trend", "first-page-map", "fitness", "further-findings")

    def review(self, review: ReviewInputs) -> SectionResult[Summary]:
        from rankcut.sections.summary.analysis import summarise
        from rankcut.sections.summary.fitness import expected_cost_notices, fitness_lines, fitness_methods
        from rankcut.sections.summary.without_outcomes import summarise_without_outcomes

        results = review.results
        if results.lacks_outcomes:
            summary = summarise_without_outcomes(results.stability, review.config)
        else:
            summary = summarise(results.ranking, results.decision, review.tipping_points, review.config.unknown_rates)
        summary = summary.model_copy(update={"fitness": fitness_lines(results, review.config)})
        return SectionResult(summary, fitness_methods(results), list(expected_cost_notices(results, review.config)))

    def evidence(self, results: "Results") -> Iterator[Evidence]:
        yield Evidence("further-findings", BEHIND_ADVICE)

    def tables(self, results: "Results") -> Iterator[Table]:
        from rankcut.sections.summary.exhibits.fitness import fitness_tables

        return fitness_tables(results.summary.fitness)

    def figures(self, results: "Results", palette: Palette) -> Iterator[Figure]:
        """The small charts, which the first page takes if it has room."""
        from rankcut.sections.decision.exhibits import preference_map
        from rankcut.sections.ranking.exhibits.figures import trend_figure
        from rankcut.sections.summary.exhibits.answers import model_in_use
        from rankcut.sections.summary.exhibits.first_page import has_map

        if trend := trend_figure(results.ranking, model_in_use(results), palette):
            yield trend
        if has_map(results):
            yield replace(preference_map.figure(results.decision, palette, small=True), key="first-page-map")
