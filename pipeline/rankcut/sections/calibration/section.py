"""The entry points of the calibration section."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices
from rankcut.exhibits.table import Table
from rankcut.sections.calibration.prevalence import prevalence_notices
from rankcut.sections.calibration.records import Calibration, CalibrationScores
from rankcut.sections.metric import metrics_of
from rankcut.sections.section import MeasuredSection, Subject

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import Study
    from rankcut.tally.passes import Inquiry


class CalibrationSection(MeasuredSection):
    name, title = "calibration", "Calibration"
    metrics, needs = metrics_of(CalibrationScores), "a model with `probability: true`"
    exhibit_names = (
        "calibration",
        "calibration-intervals",
        "reliability",
        "reliability-chart",
        "calibration-by-#",
        "reference-calibration",
    )

    def analyse(self, study: "Study") -> "Inquiry[SectionResult[Calibration]]":
        from rankcut.sections.calibration.analysis import calibrate
        from rankcut.sections.calibration.analysis.reference import with_reference

        if study.scope is None:
            return SectionResult(Calibration())
        config, keys = study.config, {metric.key for metric in self.metrics}
        models = [subject.name for subject in self.subjects(config)]
        limits = [limit for limit in config.limits if limit.metric in keys]
        watched = {(limit.by, subject.model) for limit in limits for subject in self.watched_by(limit, config)}
        slices = [(sliced, model) for sliced in study.slices for model in models if (sliced.column, model) in watched]
        found = yield from calibrate(study.scope, models, slices, study.cites)
        if study.reference:
            found = with_reference(found, study.reference, study.reference_name, study.cites)
        assert study.data and study.data.prevalence
        return replace(found, notices=[*found.notices, *prevalence_notices(config, study.data.prevalence)])

    def subjects(self, config: Config) -> list[Subject]:
        return [Subject(model.name) for model in config.scored_models if model.probability]

    def is_shown(self, results: "Results") -> bool:
        return bool(results.calibration.models)

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.calibration.exhibits.reference import reference_tables
        from rankcut.sections.calibration.exhibits.tables import calibration_tables

        yield from calibration_tables(results.calibration, breached_slices(results.limits))
        yield from reference_tables(results.calibration)

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.calibration.exhibits.figures import calibration_figures

        return calibration_figures(results.calibration, palette)
