"""What changed between two reports. It reads their results only, and computes no statistic."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipeline.results import Results
from pipeline.results.base import Part
from pipeline.results.data import Input
from pipeline.results.report import Assumption, AssumptionChange, Comparison, NumberChange, PreferenceChange
from pipeline.spelling import significant
from pipeline.tolerance import difference

COMMON_CASES = 1000


class Headline(NamedTuple):
    """What must be the same for two numbers to be comparable."""

    section: Part
    subject: str
    measure: str
    kind: Literal["count", "share", "number", "cost"]
    unit: str | None = None


def with_comparison(results: Results, earlier: Results | None, source: Input | None) -> Results:
    """The results with "Since the last report", and with the earlier results.json among their inputs."""
    if earlier is None or source is None:
        return results.model_copy(update={"comparison": Comparison()})
    provenance = results.provenance.model_copy(update={"inputs": [*results.provenance.inputs, source]})
    return results.model_copy(update={"comparison": compare(earlier, results), "provenance": provenance})


def compare(before: Results, after: Results) -> Comparison:
    return Comparison(
        title=before.report.title,
        as_of=before.report.as_of,
        assumptions=list(_assumptions(before, after)),
        numbers=list(_numbers(before, after)),
        preferred=list(_preferences(before, after)),
    )


def _assumptions(before: Results, after: Results) -> Iterator[AssumptionChange]:
    old, new = ({item.id: item for item in results.assumptions} for results in (before, after))
    for key, latest in (old | new).items():
        was, now = _wording(old.get(key), new.get(key)), _wording(new.get(key), old.get(key))
        if was != now:
            yield AssumptionChange(id=key, title=latest.title, before=was, after=now)


def _wording(assumption: Assumption | None, other: Assumption | None) -> str | None:
    """Its statement, with its source and status where the other report's differ."""
    if assumption is None:
        return None
    parts = [assumption.statement]
    if other and other.source != assumption.source:
        parts.append(f"Source: {assumption.source or 'none given'}.")
    if other and other.status != assumption.status:
        parts.append(f"Status: {assumption.status}.")
    return " ".join(parts)


def _numbers(before: Results, after: Results) -> Iterator[NumberChange]:
    old, new = dict(_headlines(before, after)), dict(_headlines(after, before))
    for headline in new | old:
        was, now = old.get(headline), new.get(headline)
        if was != now and (was is None or now is None or difference(was, now)):
            yield NumberChange(**headline._asdict(), before=was, after=now)


def _headlines(results: Results, other: Results) -> Iterator[tuple[Headline, float | None]]:
    if data := results.data:
        yield Headline("data", "Sample", "Rows used", "count"), data.rows_used
        yield Headline("data", "Sample", "Events", "count"), data.events
        yield Headline("data", "Sample", "Prevalence", "share"), data.prevalence
    for model in results.ranking.models:
        yield Headline("ranking", model.name, "AUC", "number"), model.auc
    for rule in results.decision.rules:
        if rule.method != "baseline":
            rates = rule.cross_validated or rule  # the rates that its costs rest on
            yield Headline("decision", rule.name, "Sensitivity", "share"), rates.sensitivity
            yield Headline("decision", rule.name, "Specificity", "share"), rates.specificity
    populations = {scenario.name: scenario.population for scenario in other.decision.scenarios}
    for cell in results.decision.cells:
        # Costs in other units are never set side by side, and those for other populations only on a common one.
        cases = cell.population if populations.get(cell.scenario, cell.population) == cell.population else COMMON_CASES
        measure, cost = (
            f"Cost of the preferred rule for {significant(cases)} cases",
            cell.cost * (cases / cell.population),
        )
        yield Headline("decision", f"{cell.scenario}, {cell.cost_scheme}", measure, "cost", cell.unit), cost
    for calibrated in results.calibration.models:
        yield Headline("calibration", calibrated.name, "Brier score", "number"), calibrated.brier
        yield Headline("calibration", calibrated.name, "Observed / expected", "number"), calibrated.observed_to_expected


def _preferences(before: Results, after: Results) -> Iterator[PreferenceChange]:
    old = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in before.decision.cells}
    for cell in after.decision.cells:
        was = old.get((cell.scenario, cell.cost_scheme), cell.preferred)
        if was != cell.preferred:
            yield PreferenceChange(
                scenario=cell.scenario, cost_scheme=cell.cost_scheme, before=was, after=cell.preferred
            )
