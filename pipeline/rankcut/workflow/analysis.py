"""Runs the sections' analyses side by side, so that they share each pass over the rows."""

from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.data import Data
from rankcut.sections.results import SECTIONS
from rankcut.sections.study import Study
from rankcut.tally.passes import Scope, answer, together
from rankcut.tally.rows import Sample
from rankcut.tally.slices import slices_of


def study_of(
    config: Config, sample: Sample, choosing: Sample | None, reference: Sample | None, ledger: Data, cites: Citations
) -> Study:
    assert config.data
    sampling = bool(config.data.weight and config.data.weight.kind == "sampling")
    scope = Scope.of(sample, sampling)
    return Study(
        config,
        cites,
        ledger,
        scope if ledger.rows_used else None,
        slices_of(scope, config.data),
        choosing=Scope.of(choosing, sampling) if choosing else None,
        all_rows=scope,
        reference=Scope.of(reference, sampling) if reference else None,
    )


def analyse(study: Study) -> dict[str, SectionResult[Any]]:
    """The result of each section that works from the rows, by its name."""
    found = answer(together(section.analyse(study) for section in SECTIONS), study.all_rows)
    return {section.name: result for section, result in zip(SECTIONS, found, strict=True) if result}
