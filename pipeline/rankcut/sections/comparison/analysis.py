"""What changed between two reports. It reads their results only."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from rankcut.assumptions.settings import citations
from rankcut.config.job import SectionChecks, checked_job
from rankcut.errors import InputError
from rankcut.records.base import Notice
from rankcut.records.data import PREVIOUS_REPORT
from rankcut.records.report import Assumption
from rankcut.sections.comparison.changes import auc_changes, first_aucs, rate_changes
from rankcut.sections.comparison.limits import earlier_breaches, limit_changes
from rankcut.sections.comparison.records import (
    AssumptionChange,
    Comparison,
    FindingChange,
    FindingChangeKind,
    NumberChange,
    PreferenceChange,
)
from rankcut.sections.findings.records import Finding
from rankcut.sections.results import SECTIONS, Results
from rankcut.sections.section import Headline
from rankcut.stats.changes import CLEAR
from rankcut.stats.tolerance import difference
from rankcut.text.messages import say
from rankcut.text.spelling import day, slug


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


def assumption_changes(before: Results, after: Results) -> Iterator[AssumptionChange]:
    old, new = ({item.id: item for item in results.assumptions} for results in (before, after))
    written_by = [(one.provenance.release, one.report.terms, one.report.locale) for one in (before, after)]
    reworded = _in_todays_words(before, after) if written_by[0] != written_by[1] else {}
    for key, latest in (old | new).items():
        earlier, later = old.get(key), new.get(key)
        if earlier and later and reworded.get(key) == later.statement:
            earlier = earlier.model_copy(update={"statement": later.statement})
        was, now = _wording(earlier, later), _wording(later, earlier)
        if was != now:
            yield AssumptionChange(id=key, title=latest.title, before=was, after=now)
    yield from _rewritten_policies(before, after)


def _rewritten_policies(before: Results, after: Results) -> Iterator[AssumptionChange]:
    """A policy's stated steps and thresholds are in its description, and not in its assumption."""
    earlier, titles = {rule.name: rule for rule in before.decision.rules}, {a.id: a.title for a in after.assumptions}
    for rule in after.decision.rules:
        was, key = earlier.get(rule.name), slug(f"policy {rule.name}")
        is_stated = key in titles and rule.method != "min_cost"
        if was and is_stated and was.description != rule.description and (was.sql != rule.sql or not rule.sql):
            yield AssumptionChange(id=key, title=titles[key], before=was.description, after=rule.description)


def _in_todays_words(before: Results, after: Results) -> dict[str, str]:
    """How this release would state the earlier report's assumptions, by id.

    Those of its settings are worded again from its config. Those of a method have no setting that could have changed.
    """
    of_methods = {item.id: item.statement for item in after.assumptions if item.origin == "method"}
    try:
        job = checked_job(before.provenance.config, "config", Path(), before.report.as_of, SectionChecks())
    except InputError:  # this release refuses that config, so its settings can only be compared as they were worded
        return of_methods
    return of_methods | {key: item.statement for key, item in citations(job.config, before.data).entries.items()}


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


def finding_changes(before: Sequence[Finding], after: Sequence[Finding]) -> list[FindingChange]:
    """Those that ease the pressure on an open finding come first. A closed one may be deleted without remark."""
    old, new = ({finding.id: finding for finding in findings} for findings in (before, after))
    changes = [
        FindingChange(id=key, title=latest.title, change=kind, statement=statement)
        for key, latest in (old | new).items()
        for kind, statement in _changes_of_finding(old.get(key), new.get(key))
    ]
    return sorted(changes, key=lambda found: get_args(FindingChangeKind).index(found.change))


def _changes_of_finding(was: Finding | None, now: Finding | None) -> Iterator[tuple[FindingChangeKind, str]]:
    if now is None:
        if was and was.status == "open":
            message = "{finding}, was open and due on {due}. It is no longer listed, and was never closed."
            yield "vanished", say(message, finding=was.label, due=day(was.due))
        return
    about, is_open = {"finding": now.label, "due": day(now.due)}, now.status == "open"
    if was is None:
        message = "{finding}, is new, and due on {due}." if is_open else "{finding}, is new, and already closed."
        yield "new", say(message, **about)
    elif not is_open:
        if was.status == "open":
            yield "closed", say("{finding}, is closed.", **about)
    elif was.status != "open":
        yield "reopened", say("{finding}, is open again, due {due}.", **about)
    else:
        if now.due > was.due:
            message = "{finding}, was due on {before}, and is now due on {due}."
            yield "postponed", say(message, before=day(was.due), **about)
        if now.severity_rank > was.severity_rank:
            message = "{finding}, had {before} severity, and now has {now}."
            yield "downgraded", say(message, before=was.severity, now=now.severity, **about)
