"""The entry points of the ranking section."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.config import Config
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.fitness import BACKGROUND, BEHIND_FINDING, Evidence
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices, number_of
from rankcut.exhibits.table import Table
from rankcut.privacy.stretches import BandTable
from rankcut.privacy.withheld import Withheld
from rankcut.records.fitness import FitFinding
from rankcut.sections.metric import Estimate, Metric, metrics_of
from rankcut.sections.ranking import withholding
from rankcut.sections.ranking.metrics.auc import AUC
from rankcut.sections.ranking.metrics.auc_drop import AUC_DROP, TwoAucs
from rankcut.sections.ranking.records import EarlierSample, Ranking, RankingMetrics
from rankcut.sections.section import FitSubject, MeasuredSection, Reading, ReviewInputs, Subject

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry


class RankingSection(MeasuredSection):
    name, title = "ranking", "Ranking"
    fit_topic = "ranking"
    metrics = (*metrics_of(RankingMetrics), AUC_DROP)
    exhibit_names = (
        *("auc", "ranking-intervals", "pair-counts", "paired-tests", "baseline-tests", "deciles", "auc-by-#"),
        *("auc-intervals", "roc", "gains", "precision-recall", "distributions", "auc-chart-by-#", "reference-ranking"),
    )

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Ranking]]":
        from rankcut.sections.ranking.analysis import ScoredModel, rank
        from rankcut.sections.ranking.analysis.falls import with_falls, with_mix
        from rankcut.sections.ranking.analysis.false_scores import with_false_scores
        from rankcut.sections.ranking.analysis.reference import with_reference

        config = study.config
        models = [ScoredModel(m.name, m.score, m.direction, m.sign, m.baseline_auc) for m in config.models if m.score]
        if not (study.scope and models):
            return SectionResult(Ranking())
        up_to, keys = config.analysis.partial_auc_up_to, {metric.key for metric in self.metrics}
        limited = {limit.by for limit in config.limits if limit.by and limit.metric in keys}
        curves, grids = study.curves.result(), study.grids.result()
        ranking = rank(models, curves, grids, study.scope, study.slices, limited, up_to, study.cites)
        found = yield from with_false_scores(ranking, models, study.scope)
        signs, segments = {model.name: model.sign for model in models}, config.data.segment_names if config.data else []
        if study.reference:
            found = with_reference(found, study.scope, study.reference, study.reference_name, signs, study.cites)
        return (yield from with_mix(with_falls(found), study.scope, list(segments), signs))

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        return "data.reference" if metric is AUC_DROP and not (config.data and config.data.reference) else None

    def readings(self, review: ReviewInputs, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        if metric is not AUC_DROP:
            return super().readings(review, metric, subject, by)
        unknown = Estimate(None, reason="The reference sample has no outcomes.")
        aucs = review.bases[self.name].get((AUC_DROP.key, subject.name), TwoAucs(unknown, unknown))
        return [  # a slice is compared with the whole of the reference sample
            replace(
                now,
                estimate=AUC_DROP.estimate(aucs._replace(today=now.estimate) if by else aucs),
                assumptions=cite(now.assumptions, review.cites.reference),
            )
            for now in super().readings(review, AUC, subject, by)
        ]

    def is_shown(self, results: "Results") -> bool:
        return not results.lacks_outcomes

    def bands(self, record: Ranking) -> Iterable[BandTable]:
        return withholding.bands(record)

    def withhold(self, result: SectionResult[Ranking], withheld: Withheld) -> SectionResult[Ranking]:
        from rankcut.sections.ranking.analysis.falls import with_falls

        record = withholding.withhold(result.record, withheld)
        return with_falls(super().withhold(replace(result, record=record), withheld))

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        from rankcut.sections.ranking.fitness import findings

        changes = results.comparison.changes if results.comparison else []
        return findings(results.ranking, subject.model, changes, _on_other_cases(results))

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        kinds = {fall.against for fall in results.ranking.falls or ()}
        yield Evidence("auc", BACKGROUND)
        if "reference" in kinds:
            yield Evidence("reference-ranking", BEHIND_FINDING)
        if "earlier_periods" in kinds:
            yield Evidence(f"auc-chart-by-{number_of(results.ranking.slices)}", BEHIND_FINDING)
        yield Evidence("roc", BEHIND_FINDING if results.summary.disagree else BACKGROUND)
        yield Evidence("gains", BEHIND_FINDING if results.summary.disagree else BACKGROUND)  # the two share a row

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.ranking.exhibits.tables import tables

        return tables(results.ranking, breached_slices(results.limits))

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.ranking.exhibits.figures import figures

        return figures(results.ranking, palette, results.has_finding("ranking"), bool(results.summary.advice))


def _on_other_cases(results: "Results") -> list[EarlierSample]:
    """The earlier samples that knew outcomes of a kind that today's does not, and could not be cut to match."""
    if not results.decision.outcomes_unknown:
        return []
    unlabelled = results.reference_data.unlabelled if results.reference_data else []
    is_cut = any(record.known_by for record in results.ranking.reference)
    is_alike = is_cut or any(rows.reason == "no_outcome" for rows in unlabelled)
    return ["validation"] if is_alike else ["validation", "reference"]
