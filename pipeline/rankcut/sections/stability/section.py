"""The entry points of the stability section."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rankcut.assumptions.declarations import SectionResult, cite
from rankcut.config import Config
from rankcut.exhibits.figure import Figure
from rankcut.exhibits.palette import Palette
from rankcut.exhibits.slices import breached_slices
from rankcut.exhibits.table import Table
from rankcut.sections.metric import Estimate, Metric, Place
from rankcut.sections.section import Headline, MeasuredSection, Reading, Review, Subject
from rankcut.sections.stability.metrics import PSI
from rankcut.sections.stability.records import Stability

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import Study
    from rankcut.tally.passes import Inquiry


class StabilitySection(MeasuredSection):
    name, title = "stability", "Stability"
    metrics = (PSI,)
    exhibit_names = ("periods", "periods-chart", "psi", "psi-chart", "psi-bins", "psi-shares")

    def analyse(self, study: "Study") -> "Inquiry[SectionResult[Stability]]":
        from rankcut.sections.stability.analysis import measure_stability

        period = study.config.data.period if study.config.data else None
        models = [model.name for model in study.config.scored_models]
        return measure_stability(study.slices, period.reference if period else None, models, study.cites)

    def slice_columns(self, config: Config) -> Sequence[str]:
        return [config.data.period.column] if config.data and config.data.period else []

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        return None if self.slice_columns(config) else "data.period"

    def readings(self, review: Review, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        stability, bases = review.results.stability, review.bases[self.name]
        (column,) = self.slice_columns(review.config)
        small = {period.period for period in stability.periods if period.small}
        return [
            Reading(
                metric.estimate(bases[Place(psi.model, column, psi.period)]),
                cite(psi.assumptions, review.cites.variance),
                slice=psi.period,
                small=psi.period in small,
                is_period=True,
            )
            for psi in stability.psi
            if psi.model == subject.model and psi.period != stability.reference
        ] or [Reading(Estimate(None, reason="There is only one period."), [])]

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        return iter(())

    def is_shown(self, results: "Results") -> bool:
        return bool(results.stability.periods)

    def tables(self, results: "Results") -> Iterable[Table]:
        from rankcut.sections.stability.exhibits.tables import stability_tables

        return stability_tables(results.stability, breached_slices(results.limits))

    def figures(self, results: "Results", palette: Palette) -> Iterable[Figure]:
        from rankcut.sections.stability.exhibits.figures import stability_figures

        return stability_figures(results.stability, palette)
