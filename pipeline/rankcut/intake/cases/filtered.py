"""What `data.where` does to the events when several rows make one case."""

import numpy as np
import polars as pl

from rankcut.intake.batch import SourceColumn, as_text
from rankcut.intake.cases.agreement import Cases
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.loaded import LoadedRows
from rankcut.intake.values import labels
from rankcut.records.base import Notice
from rankcut.text.messages import how_many, say


def lost_events(rows: LoadedRows, selected: pl.Series, plan: ReadPlan, min_cell: int) -> list[Notice]:
    """A filter on time drops the events that came early, which are the hardest to catch, or drops their label.

    One that splits no case, and removes other cases too, only chooses whom the report is about. That gets a note.
    """
    data = plan.data
    if not (plan.is_judged and data.one_case_per and data.label and data.event) or selected.all():
        return []
    keys = rows.ids(data.one_case_per).values
    has_key = keys.is_not_null().to_numpy()
    cases = Cases.of(keys)
    is_kept = selected.fill_null(False).to_numpy()
    is_event = rows.column(data.label, lambda column: _spells(column, str(data.event))).values.to_numpy() & has_key
    kept, cut, event, kept_event = (
        np.bincount(cases.numbers[among], minlength=cases.count) > 0
        for among in (is_kept, ~is_kept & has_key, is_event, is_event & is_kept)
    )

    def counted(found: int) -> str:
        return how_many(found, "event") if found >= min_cell else say("a few {events}")

    notices = []
    if removed := int((event & ~kept).sum()):
        selects_cases = not (kept & cut).any() and (cut & ~event).any()
        message = say("data.where removes every row of {removed}.", removed=counted(removed))
        if not selects_cases:
            advice = "" if data.timing else say(" To leave out late scores, use data.timing.")
            message += say(" None counts as missed, so catch rates may be too high.") + advice
        notices.append(Notice(code="where_removes_events", section="data", message=message, warning=not selects_cases))
    if relabelled := int((event & kept & ~kept_event).sum()):
        message = say(
            "data.where removes the only rows that mark {lost}, so those {cases} no longer count as {events}.",
            lost=counted(relabelled),
        )
        notices.append(Notice(code="where_removes_labels", section="data", message=message, warning=True))
    return notices


def _spells(column: SourceColumn, event: str) -> pl.Series:
    """Which rows hold the event. The rows that are not selected may hold anything else."""
    values = labels.spelled_like(column, event)
    distinct = values.unique().drop_nulls()
    is_event = [labels.label_key(text or "") == labels.label_key(event) for text in as_text(distinct)]
    return values.is_in(distinct.filter(pl.Series(is_event, dtype=pl.Boolean)).implode()).fill_null(False)
