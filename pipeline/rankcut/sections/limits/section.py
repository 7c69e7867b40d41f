"""The entry points of the limits section."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.exhibits.fitness import BEHIND_ADVICE, Evidence
from rankcut.exhibits.table import Table
from rankcut.privacy.earlier import Unquotable
from rankcut.records.fitness import FitFinding
from rankcut.sections.limits import withholding
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.section import FitSubject, ReviewInputs, Section

if TYPE_CHECKING:
    from rankcut.sections.results import Results


class LimitsSection(Section):
    name, title = "limits", "Limits"
    fit_topic = "limits"
    exhibit_names = ("limits", "limit-counts")

    def check(self, config: Config) -> Iterable[Problem]:
        from rankcut.sections.limits.checks import problems

        return problems(config)

    def review(self, review: ReviewInputs) -> SectionResult[list[LimitResult]]:
        from rankcut.sections.limits.analysis import assess

        return assess(review)

    def quotable(self, earlier: "Results", today: "Results", unquotable: Unquotable) -> list[LimitResult]:
        return withholding.quotable(earlier.limits, getattr(today, self.name, ()), unquotable)

    def is_shown(self, results: "Results") -> bool:
        return bool(results.limits)

    def variables(self, results: "Results") -> dict[str, Any]:
        from rankcut.sections.limits.exhibits import tally_in_words

        return super().variables(results) | {"tally": tally_in_words(results.limits)}

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        from rankcut.sections.limits.fitness import findings

        changes = results.comparison.limits if results.comparison else None
        return findings(results.limits, changes or [], subject)

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        from rankcut.sections.limits.exhibits import has_many_breaches

        if has_many_breaches(results.limits):
            yield Evidence("limit-counts", BEHIND_ADVICE)
        elif any(limit.status != "green" for limit in results.limits):
            yield Evidence("limits", BEHIND_ADVICE)

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.limits.exhibits import limit_tables

        return limit_tables(results.limits, {period.period for period in results.stability.periods})
