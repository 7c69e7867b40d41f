"""The assumptions that changed between two reports, apart from those that are only worded differently."""

from collections.abc import Iterator
from pathlib import Path

from rankcut.assumptions.settings import citations
from rankcut.config.job import SectionChecks, checked_job
from rankcut.errors import InputError
from rankcut.records.report import Assumption
from rankcut.sections.comparison.records import AssumptionChange
from rankcut.sections.results import Results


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
