"""What changed between two reports. It reads their results only."""

import math
from collections import Counter
from collections.abc import Iterator

from rankcut.records.base import Interval, Notice
from rankcut.records.data import PREVIOUS_REPORT
from rankcut.sections.comparison.assumptions import assumption_changes
from rankcut.sections.comparison.findings import finding_changes
from rankcut.sections.comparison.limits import earlier_breaches, limit_changes
from rankcut.sections.comparison.records import Comparison, NumberChange, PreferenceChange
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Headline
from rankcut.stats.tolerance import difference
from rankcut.text.spelling import day


def compare(before: Results, after: Results) -> Comparison:
    return Comparison(
        title=before.report.title,
        as_of=before.report.as_of,
        release=release if (release := before.provenance.release) != after.provenance.release else None,
        limits=limit_changes(before.limits, after.limits),
        breaches=earlier_breaches(before.limits, after.limits),
        findings=finding_changes(before.findings, after.findings),
        assumptions=list(assumption_changes(before, after)),
        numbers=list(_numbers(before, after)),
        auc_falls=list(_auc_falls(before, after)),
        catch_rate_falls=list(_catch_rate_falls(before, after)),
        preferred=list(_preferences(before, after)),
    )


def unchanged_inputs(before: Results, after: Results) -> Iterator[Notice]:
    """A warning if every input has the hash that it had, as when this period's file was never delivered.

    A Delta table must have the same version too, since a commit can delete rows and leave every file as it was.
    """
    old, new = (
        Counter((item.sha256, item.version) for item in results.provenance.inputs if item.role != PREVIOUS_REPORT)
        for results in (before, after)
    )
    if new and new == old:
        yield Notice(
            code="same_inputs_as_last_report",
            section="comparison",
            message=f"Every input is the same as in the report of {day(before.report.as_of)}. If new data was "
            "expected, it did not arrive.",
            warning=True,
        )


def _numbers(before: Results, after: Results) -> Iterator[NumberChange]:
    old, new = dict(_headlines(before, after)), dict(_headlines(after, before))
    for headline in new | old:
        was, now = old.get(headline), new.get(headline)
        if was != now and (was is None or now is None or difference(was, now)):
            yield NumberChange(**headline._asdict(), before=was, after=now)


def _headlines(results: Results, other: Results) -> Iterator[tuple[Headline, float | None]]:
    for section in SECTIONS:
        yield from section.headlines(results, other)


def _auc_falls(before: Results, after: Results) -> Iterator[str]:
    earlier = {model.name: model for model in before.ranking.models}
    for now in after.ranking.models:
        if (was := earlier.get(now.name)) and _has_fallen(was.auc, was.auc_interval, now.auc, now.auc_interval):
            yield now.name


def _catch_rate_falls(before: Results, after: Results) -> Iterator[str]:
    earlier = {rule.name: rule.expected_rates for rule in before.decision.rules if rule.model}
    for rule in after.decision.rules:
        was, now = earlier.get(rule.name), rule.expected_rates
        if was and _has_fallen(was.sensitivity, was.sensitivity_interval, now.sensitivity, now.sensitivity_interval):
            yield rule.name


def _has_fallen(was: float | None, was_within: Interval | None, now: float | None, now_within: Interval | None) -> bool:
    """The two intervals are joined as Zou and Donner do, so a small sample or a perfect ranking is tested too.

    Rows that the two samples share would make the test stricter than it says, never looser.
    """
    if was is None or now is None or not (was_within and now_within):
        return False
    return was - now > math.hypot(was - was_within[0], now_within[1] - now)


def _preferences(before: Results, after: Results) -> Iterator[PreferenceChange]:
    old = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in before.decision.cells}
    for cell in after.decision.cells:
        was = old.get((cell.scenario, cell.cost_scheme), cell.preferred)
        if was != cell.preferred:
            yield PreferenceChange(
                scenario=cell.scenario, cost_scheme=cell.cost_scheme, before=was, after=cell.preferred
            )
