"""Runs the sections' analyses side by side, so that they share each pass over the rows."""

from dataclasses import dataclass, replace
from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.privacy.withheld import Withheld
from rankcut.records.data import Data
from rankcut.sections.results import SECTIONS
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.passes import Scope, all_three, answer, both, together
from rankcut.tally.rows import Sample
from rankcut.tally.slices import slices_of
from rankcut.workflow.withholding import count_slice_cases, settle, settle_summaries, with_private_summaries


def study_of(
    config: Config, sample: Sample, choosing: Sample | None, reference: Sample | None, ledger: Data, cites: Citations
) -> AnalysisInputs:
    assert config.data
    sampling = bool(config.data.weight and config.data.weight.kind == "sampling")
    scope = Scope.of(sample, sampling)
    return AnalysisInputs(
        config,
        cites,
        ledger,
        scope if ledger.rows_used else None,
        slices_of(scope, config.data),
        choosing=Scope.of(choosing, sampling) if choosing else None,
        all_rows=scope,
        reference=Scope.of(reference, sampling) if reference else None,
    )


@dataclass(frozen=True)
class Analyses:
    """The result of each section that works from the rows, by its name."""

    published: dict[str, SectionResult[Any]]
    in_full: dict[str, Any]  # their records before anything was withheld. Only the limits may read these.
    withheld: Withheld


def analyse(study: AnalysisInputs) -> Analyses:
    analyses = together(section.analyse(study) for section in SECTIONS)
    privacy = all_three(count_slice_cases(study), study.tiny_periods.result(), settle_summaries(study))
    found, (cases, tiny, summaries) = answer(both(analyses, privacy), study.all_rows)
    results = {section: result for section, result in zip(SECTIONS, found, strict=True) if result}
    in_full = {section.name: result.record for section, result in results.items()}
    withheld = replace(settle(study, cases, tiny, in_full), summaries=summaries)
    if withheld.min_cell or withheld.slices:
        results = {section: section.withhold(result, withheld) for section, result in results.items()}
    published = {section.name: with_private_summaries(result, summaries) for section, result in results.items()}
    return Analyses(published, in_full, withheld)
