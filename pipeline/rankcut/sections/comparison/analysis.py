"""What changed between two reports. It reads their results only."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rankcut.records.base import Notice
from rankcut.records.data import PREVIOUS_REPORT
from rankcut.sections.comparison.assumptions import assumption_changes
from rankcut.sections.comparison.changes import auc_changes, first_aucs, rate_changes
from rankcut.sections.comparison.findings import finding_changes
from rankcut.sections.comparison.limits import earlier_breaches, limit_changes
from rankcut.sections.comparison.records import Comparison, NumberChange, PreferenceChange
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Headline
from rankcut.stats.changes import CLEAR
from rankcut.stats.tolerance import difference
from rankcut.text.spelling import day


def compare(
    before: Results, after: Results, material_change: float = 0.05, material_ids: Sequence[str] = ()
) -> Comparison:
    """`material_change` is the least move in a rate that matters, and `material_ids` cites it."""
    first = first_aucs(before, after)
    changes = [*auc_changes(before, after, first), *rate_changes(before, after, material_change, list(material_ids))]
    worse = [change for change in changes if change.against == "last_report" and change.verdict in CLEAR]
    return Comparison(
        title=before.report.title,
        as_of=before.report.as_of,
        release=release if (release := before.provenance.release) != after.provenance.release else None,
        limits=limit_changes(before.limits, after.limits),
        breaches=earlier_breaches(before.limits, after.limits),
        findings=finding_changes(before.findings, after.findings),
        assumptions=list(assumption_changes(before, after)),
        numbers=list(_numbers(before, after)),
        changes=changes,
        first_aucs=first,
        auc_falls=[change.subject for change in worse if change.metric == "auc"],
        catch_rate_falls=[change.subject for change in worse if change.metric == "sensitivity"],
        preferred=list(_preferences(before, after)),
    )


def compare_limits(before: Results, after: Results) -> Comparison:
    """The limits alone, for a run that was not compared when it was made."""
    limits, breaches = limit_changes(before.limits, after.limits), earlier_breaches(before.limits, after.limits)
    return Comparison(title=before.report.title, as_of=before.report.as_of, limits=limits, breaches=breaches)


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


def _preferences(before: Results, after: Results) -> Iterator[PreferenceChange]:
    old = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in before.decision.cells}
    for cell in after.decision.cells:
        was = old.get((cell.scenario, cell.cost_scheme), cell.preferred)
        if was != cell.preferred:
            yield PreferenceChange(
                scenario=cell.scenario, cost_scheme=cell.cost_scheme, before=was, after=cell.preferred
            )
