"""What changed between two reports. It reads their results only."""

import math
from collections import Counter
from collections.abc import Iterator

from rankcut.records.base import Notice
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
    """The two intervals are joined as Zou and Donner do, so a small sample or a perfect ranking is tested too.

    Rows that the two samples share would make the test stricter than it says, never looser.
    """
    earlier = {model.name: model for model in before.ranking.models}
    for now in after.ranking.models:
        if (was := earlier.get(now.name)) and was.auc_interval and now.auc_interval:
            margin = math.hypot(was.auc - was.auc_interval[0], now.auc_interval[1] - now.auc)
            if was.auc - now.auc > margin:
                yield now.name


def _preferences(before: Results, after: Results) -> Iterator[PreferenceChange]:
    old = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in before.decision.cells}
    for cell in after.decision.cells:
        was = old.get((cell.scenario, cell.cost_scheme), cell.preferred)
        if was != cell.preferred:
            yield PreferenceChange(
                scenario=cell.scenario, cost_scheme=cell.cost_scheme, before=was, after=cell.preferred
            )
