"""The entry points of the stability section."""

from collections.abc import Iterable, Iterator, Sequence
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
from rankcut.privacy.withheld import Withheld
from rankcut.records.fitness import FitFinding
from rankcut.sections.metric import Metric
from rankcut.sections.section import FitSubject, Headline, MeasuredSection, Reading, Review, Subject
from rankcut.sections.stability import checks
from rankcut.sections.stability.metrics import INPUT_PSI, PSI
from rankcut.sections.stability.records import Stability
from rankcut.sections.stability.wording import reference_in_words

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import Study
    from rankcut.tally.passes import Inquiry


class StabilitySection(MeasuredSection):
    name, title = "stability", "Stability"
    fit_topic = "stability"
    metrics = (PSI, INPUT_PSI)
    exhibit_names = (
        *("periods", "periods-chart", "flags", "flags-chart", "unlabelled-checks"),
        *("psi", "psi-chart", "psi-bins", "psi-shares", "psi-shares-chart"),
        *("inputs", "inputs-chart", "input-psi", "input-shares", "input-shares-chart"),
    )

    def check(self, config: Config) -> Iterable[Problem]:
        return checks.problems(config)

    def analyse(self, study: "Study") -> "Inquiry[SectionResult[Stability]]":
        from rankcut.sections.stability.analysis import measure_stability

        if study.all_rows is None:
            return SectionResult(Stability())
        return (yield from measure_stability(study.config, study.all_rows, study.reference, study.cuts(), study.cites))

    def slice_columns(self, config: Config) -> Sequence[str]:
        return [config.data.period.column] if config.data and config.data.period else []

    def why_unavailable(self, metric: Metric[Any], config: Config) -> str | None:
        data = config.data
        if metric is INPUT_PSI:
            return None if data and data.inputs else "data.inputs"
        return None if data and (data.period or data.reference) else "data.period or data.reference"

    def watched_by(self, limit: LimitConfig, config: Config) -> list[Subject]:
        if limit.metric != INPUT_PSI.key:
            return super().watched_by(limit, config)
        inputs = [watched.column for watched in config.data.inputs] if config.data else []
        return [Subject(None, input=name) for name in ([limit.input] if limit.input else inputs)]

    def readings(self, review: Review, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        """Each period and, unless the limit is by period, the whole sample against a reference sample."""
        return review.bases[self.name][metric.key, subject.name, by]

    def withhold(self, result: SectionResult[Stability], withheld: Withheld) -> SectionResult[Stability]:
        from rankcut.sections.stability.withholding import withhold

        return withhold(result, withheld)

    def withholds(self, review: Review, metric: Metric[Any], subject: Subject, reading: Reading) -> bool:
        stability = review.results.stability
        if metric is INPUT_PSI:
            return any(p.withheld for p in stability.input_psi if (p.input, p.period) == (subject.input, reading.slice))
        return any(p.withheld for p in stability.psi if (p.model, p.period) == (subject.model, reading.slice))

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        stability = results.stability
        for psi in (psi for psi in stability.psi if psi.period is None):
            yield Headline(self.name, psi.model, f"PSI against {reference_in_words(stability)}", "number"), psi.value
        if _has_unlabelled(results) and _has_unlabelled(other):
            for rate in (rate for rate in stability.flags if rate.period is None):
                yield Headline(self.name, rate.rule, "Share flagged, of all rows", "share"), rate.share

    def is_shown(self, results: "Results") -> bool:
        stability = results.stability
        compared = stability.periods or stability.reference_sample or stability.unlabelled_checks
        return bool(compared or (stability.flags and _has_unlabelled(results)))

    def variables(self, results: "Results") -> dict[str, Any]:
        stability = results.stability
        return {"stability": stability, "reference": reference_in_words(stability)}

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        from rankcut.sections.stability.exhibits.front import fit_line

        return [fit_line(results.stability)]

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        from rankcut.sections.stability.exhibits.front import evidence

        return evidence(results.stability)

    def tables(self, results: "Results") -> Iterator[Table]:
        from rankcut.sections.stability.exhibits import inputs, scores, volumes

        stability, breached = results.stability, breached_slices(results.limits)
        of_any = [*breached, *breached_slices(results.limits, of_rules=True)]
        yield from volumes.tables(stability, of_any, _has_unlabelled(results))
        yield from scores.tables(stability, breached)
        yield from inputs.tables(stability)

    def figures(self, results: "Results", palette: Palette) -> Iterator[Figure]:
        from rankcut.sections.stability.exhibits import input_charts, scores, volumes

        yield from volumes.figures(results.stability, palette, _has_unlabelled(results))
        yield from scores.figures(results.stability, palette)
        yield from input_charts.figures(results.stability)


def _has_unlabelled(results: "Results") -> bool:
    """Otherwise the flag rates are those that the decision section already shows."""
    return bool(results.data and results.data.unlabelled)
