"""What changed between two reports. It reads their results only, and computes no statistic."""

from collections.abc import Iterator

from rankcut.records.report import Assumption
from rankcut.sections.comparison.records import AssumptionChange, Comparison, NumberChange, PreferenceChange
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Headline
from rankcut.stats.tolerance import difference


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
    for section in SECTIONS:
        yield from section.headlines(results, other)


def _preferences(before: Results, after: Results) -> Iterator[PreferenceChange]:
    old = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in before.decision.cells}
    for cell in after.decision.cells:
        was = old.get((cell.scenario, cell.cost_scheme), cell.preferred)
        if was != cell.preferred:
            yield PreferenceChange(
                scenario=cell.scenario, cost_scheme=cell.cost_scheme, before=was, after=cell.preferred
            )
