"""The entry points of the ranking section."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import SectionResult
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices
from rankcut.exhibits.table import Table
from rankcut.sections.metric import metrics_of
from rankcut.sections.ranking.records import Ranking, RankingMetrics
from rankcut.sections.section import MeasuredSection

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import Study
    from rankcut.tally.passes import Inquiry


class RankingSection(MeasuredSection):
    name, title = "ranking", "Ranking"
    metrics = metrics_of(RankingMetrics)
    exhibit_names = (
        *("auc", "pair-counts", "paired-tests", "baseline-tests", "deciles", "auc-by-#"),
        *("auc-intervals", "roc", "gains", "precision-recall", "distributions", "auc-chart-by-#"),
    )

    def analyse(self, study: "Study") -> "Inquiry[SectionResult[Ranking]]":
        from rankcut.sections.ranking.analysis import ScoredModel, rank

        config = study.config
        models = [ScoredModel(m.name, m.score, m.direction, m.sign, m.baseline_auc) for m in config.models if m.score]
        if not (study.scope and models):
            return SectionResult(Ranking())
        up_to, limited = config.analysis.partial_auc_up_to, config.limited_columns
        return (yield from rank(models, study.curves.result(), study.scope, study.slices, limited, up_to, study.cites))

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.ranking.exhibits.tables import tables

        return tables(results.ranking, breached_slices(results.limits))

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.ranking.exhibits.figures import figures

        return figures(results.ranking, palette)
