"""The entry points of the stability section."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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
from rankcut.privacy.withheld import Withheld
from rankcut.records.fitness import FitFinding
from rankcut.sections.metric import Metric
from rankcut.sections.section import FitSubject, Headline, MeasuredSection, Reading, ReviewInputs, Subject
from rankcut.sections.stability.metrics import INPUT_PSI, PSI
from rankcut.sections.stability.records import Stability
from rankcut.sections.stability.wording import reference_in_words
from rankcut.text.hints import did_you_mean
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.sections.results import Results
    from rankcut.sections.study import AnalysisInputs
    from rankcut.tally.passes import Inquiry

WITHOUT_OUTCOMES = (PSI.key, INPUT_PSI.key, "flag_rate")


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
        inputs = [watched.column for watched in config.data.inputs] if config.data else []
        for index, limit in enumerate(config.limits):
            at = ("limits", index)
            if config.data and not config.data.label and limit.metric not in WITHOUT_OUTCOMES:
                yield (
                    (*at, "metric"),
                    f"is {limit.metric}, which needs outcomes. Name data.label, or remove this limit.",
                )
            if limit.input and limit.metric != INPUT_PSI.key:
                yield (*at, "input"), f"does not apply to {limit.metric}. Remove it, or use {INPUT_PSI.key}."
            elif limit.input and limit.input not in inputs:
                yield (
                    (*at, "input"),
                    f"is {limit.input!r}, which is not in data.inputs. {did_you_mean(limit.input, inputs)}",
                )
            if limit.model and limit.metric == INPUT_PSI.key:
                yield (*at, "model"), f"does not apply to {limit.metric}. To watch one input, name it with `input`."

    def analyse(self, study: "AnalysisInputs") -> "Inquiry[SectionResult[Stability]]":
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

    def readings(self, review: ReviewInputs, metric: Metric[Any], subject: Subject, by: str | None) -> list[Reading]:
        """Each period and, unless the limit is by period, the whole sample against a reference sample."""
        return review.bases[self.name][metric.key, subject.name, by]

    def withhold(self, result: SectionResult[Stability], withheld: Withheld) -> SectionResult[Stability]:
        from rankcut.sections.stability.withholding import withhold

        return withhold(result, withheld)

    def withholds(self, review: ReviewInputs, metric: Metric[Any]) -> Callable[[Subject, Reading], bool]:
        stability = review.results.stability
        if metric is INPUT_PSI:
            withheld = {(psi.input, psi.period) for psi in stability.input_psi if psi.withheld}
        else:
            withheld = {(psi.model, psi.period) for psi in stability.psi if psi.withheld}
        return lambda subject, reading: (subject.name, reading.slice) in withheld

    def headlines(self, results: "Results", other: "Results") -> Iterator[tuple[Headline, float | None]]:
        stability = results.stability
        for psi in (psi for psi in stability.psi if psi.period is None):
            yield (
                Headline(
                    self.name,
                    psi.model,
                    say("PSI against {reference}", reference=reference_in_words(stability)),
                    "number",
                ),
                psi.value,
            )
        if _has_unlabelled(results) and _has_unlabelled(other):
            for rate in (rate for rate in stability.flags if rate.period is None):
                yield Headline(self.name, rate.rule, say("Share flagged, of all rows"), "share"), rate.share

    def is_shown(self, results: "Results") -> bool:
        stability = results.stability
        compared = stability.periods or stability.reference_sample or stability.unlabelled_checks
        return bool(compared or (stability.flags and _has_unlabelled(results)))

    def variables(self, results: "Results") -> dict[str, Any]:
        stability = results.stability
        return {"stability": stability, "reference": reference_in_words(stability)}

    def fitness(self, results: "Results", subject: FitSubject) -> Iterable[FitFinding]:
        from rankcut.sections.stability.fitness import findings

        return findings(results.stability, subject.model)

    def evidence(self, results: "Results") -> Iterable[Evidence]:
        from rankcut.sections.stability.fitness import evidence

        return evidence(results.stability)

    def tables(self, results: "Results") -> Iterator[Table]:
        from rankcut.sections.stability.exhibits import inputs, scores, volumes

        stability, breached = results.stability, breached_slices(results.limits)
        of_any = [*breached, *breached_slices(results.limits, of_rules=True)]
        yield from volumes.tables(stability, of_any, _has_unlabelled(results))
        yield from scores.tables(stability, breached, _is_over_limit(results, PSI))
        yield from inputs.tables(stability, _is_over_limit(results, INPUT_PSI))

    def figures(self, results: "Results", palette: Palette) -> Iterator[Figure]:
        from rankcut.sections.stability.exhibits import inputs, scores, volumes

        for figure in volumes.figures(results.stability, palette, _has_unlabelled(results)):
            yield figure if _volumes_matter(results) else replace(figure, on_page=False)
        yield from scores.figures(results.stability, palette, _is_over_limit(results, PSI))
        yield from inputs.figures(results.stability, _is_over_limit(results, INPUT_PSI))


def _is_over_limit(results: "Results", metric: Metric[Any]) -> bool:
    return any(limit.metric == metric.key and limit.status in ("amber", "red") for limit in results.limits)


def _volumes_matter(results: "Results") -> bool:
    """Whether the volumes and rates by period bear on anything: outcomes are missing, or the event rate has fallen."""
    return _has_unlabelled(results) or results.stability.event_rate_fall is not None


def _has_unlabelled(results: "Results") -> bool:
    """Otherwise the flag rates are those that the decision section already shows."""
    return bool(results.data and results.data.unlabelled)
