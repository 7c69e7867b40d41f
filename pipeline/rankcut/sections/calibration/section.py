"""The entry points of the calibration section."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.config.limits import LimitConfig
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.fitness import Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices
from rankcut.exhibits.table import Table
from rankcut.privacy.earlier import GroupName, PublishedGroup
from rankcut.privacy.stretches import BandTable
from rankcut.privacy.withheld import Withheld
from rankcut.records.fitness import FitFinding
from rankcut.sections.calibration import withholding
from rankcut.sections.calibration.metrics import JEFFREYS_P
from rankcut.sections.calibration.records import Calibration, CalibrationScores
from rankcut.sections.metric import Metric, metrics_of
from rankcut.sections.section import FitSubject, MeasuredSection, Reading, ReviewInputs, Subject
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry


class CalibrationSection(MeasuredSection):
    name, title = "calibration", "Calibration"
    fit_topic = "calibration"
    metrics = (*metrics_of(CalibrationScores), JEFFREYS_P)
    needs = "a model with `probability: true`"
    exhibit_names = (
        "calibration",
        "calibration-intervals",
        "reliability",
        "reliability-chart",
        "grades-#",
        "recalibration-#",
        "recalibration-formulas",
        "calibration-by-#",
        "reference-calibration",
    )

    def check(self, config: Config) -> Iterator[Problem]:
        for index, limit in enumerate(config.limits):
            if limit.metric == JEFFREYS_P.key and limit.by:
                yield ("limits", index, "by"), f"does not apply: a limit on {limit.metric} holds for each grade."

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Calibration]]":
        from rankcut.sections.calibration.analysis import calibrate

        if study.scope is None:
            return SectionResult(Calibration())
        config, keys = study.config, {metric.key for metric in self.metrics}
        models = config.probability_models
        limits = [limit for limit in config.limits if limit.metric in keys]
        watched = {(limit.by, subject.model) for limit in limits for subject in self.watched_by(limit, config)}
        return (yield from calibrate(study, models, watched))

    def subjects(self, config: Config) -> list[Subject]:
        return [Subject(model.name) for model in config.probability_models]

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        if config.data and config.data.one_case_per:
            return "one row for each case: the highest of a case's probabilities is not the case's probability"
        ungraded = metric is JEFFREYS_P and not any(model.grade for model in config.models)
        return "a model with `grade`" if ungraded else None

    def watched_by(self, limit: LimitConfig, config: Config) -> list[Subject]:
        able = {model.name for model in config.models if model.grade or limit.metric != JEFFREYS_P.key}
        return [subject for subject in super().watched_by(limit, config) if subject.model in able]

    def readings(self, review: ReviewInputs, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        if metric is not JEFFREYS_P:
            return super().readings(review, metric, subject, by)
        return [
            Reading(metric.estimate(grade), grade.assumptions, "grade", grade.grade)
            for grade in review.results.calibration.grades
            if grade.model == subject.model
        ]

    def bands(self, record: Calibration) -> Iterable[BandTable]:
        return withholding.bands(record)

    def withhold(self, result: SectionResult[Calibration], withheld: Withheld) -> SectionResult[Calibration]:
        return super().withhold(replace(result, record=withholding.withhold(result.record, withheld)), withheld)

    def groups(self, results: "Results") -> Iterator[PublishedGroup]:
        yield from super().groups(results)
        for grade in results.calibration.grades:
            yield PublishedGroup(GroupName("grade", grade.grade, grade.model), grade.rows, False, grade.withheld)

    def withholds(self, review: ReviewInputs, metric: Metric[Any]) -> Callable[[Subject, Reading], bool]:
        if metric is not JEFFREYS_P:
            return super().withholds(review, metric)
        withheld = {(grade.model, grade.grade) for grade in review.results.calibration.grades if grade.withheld}
        return lambda subject, reading: (subject.model, reading.slice) in withheld

    def is_shown(self, results: "Results") -> bool:
        return bool(results.calibration.models)

    def variables(self, results: "Results") -> dict[str, Any]:
        from rankcut.sections.calibration.exhibits.remedies import advice

        return super().variables(results) | {"advice": list(advice(results.calibration))}

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        from rankcut.sections.calibration.fitness import findings, not_tested

        if results.lacks_outcomes:
            return [not_tested(say("No outcomes are known."))]
        if any(notice.code == "combined_probabilities" for notice in results.notices):
            return [not_tested(say("The highest of {a_case}'s probabilities is not its probability."))]
        return findings(results.calibration, subject)

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        from rankcut.sections.calibration.fitness import evidence

        return evidence(results.calibration)

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.calibration.exhibits.tables import tables

        return tables(results.calibration, breached_slices(results.limits))

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.calibration.exhibits.figures import calibration_figures

        return calibration_figures(results.calibration, palette)
