"""The entry points of the outlook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.exhibits.table import Table
from rankcut.privacy.withheld import Withheld
from rankcut.sections.outlook.records import Outlook
from rankcut.sections.outlook.wording import back_test_in_words, overall_verdict
from rankcut.sections.section import Section

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry


class OutlookSection(Section):
    name, title = "outlook", "Outlook"
    exhibit_names = ("outlook", "outlook-catches", "outlook-back-test")

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Outlook] | None]":
        if not (study.data and study.data.unlabelled):
            return None
        from rankcut.sections.outlook.analysis import look_ahead

        return (yield from look_ahead(study))

    def withhold(self, result: SectionResult[Outlook], withheld: Withheld) -> SectionResult[Outlook]:
        from rankcut.sections.outlook.withholding import withhold

        return withhold(result, withheld)

    def is_shown(self, results: "Results") -> bool:
        return results.outlook is not None

    def variables(self, results: "Results") -> dict[str, Any]:
        assert results.outlook
        outlook = results.outlook
        return {"outlook": outlook, "verdict": overall_verdict(outlook), "back_test": back_test_in_words(outlook)}

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.outlook.exhibits import tables

        return tables(results.outlook) if results.outlook else ()
