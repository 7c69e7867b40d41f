"""`data.timing`: when each row of a case was scored, and the rows that the alerts are counted on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from rankcut.config.timing import Timing
from rankcut.intake.batch import SourceColumn
from rankcut.intake.cases.agreement import Cases
from rankcut.intake.cases.times import in_one_form, read_times
from rankcut.intake.checks.rows import EXCLUDE
from rankcut.intake.plan import ReadPlan
from rankcut.intake.sources.loaded import LoadedRows
from rankcut.intake.values import ids
from rankcut.runtime import threads
from rankcut.tally.rows import MILLISECOND, Timelines


@dataclass(frozen=True)
class RowTimes:
    at: pl.Series
    lead: pl.Series  # how long before its case's onset each row was scored; null if there is none

    def with_lead(self, milliseconds: int) -> pl.Series:
        """Which rows come at least this long before the onset, if there is one."""
        return (self.lead >= milliseconds).fill_null(True)

    def until_last_useful(self, timing: Timing) -> pl.Series:
        return self.with_lead(timing.shortest_lead // MILLISECOND)


def read_row_times(
    rows: LoadedRows, cases: Cases, is_event: pl.Series, is_known: pl.Series, plan: ReadPlan
) -> RowTimes:
    """The two series say of each row whether its case is labelled an event, and whether that label counts yet.

    Only an event's onset is looked at. If its label does not count, it needs none; but one that it has still ends its
    scores, or it would seem riskier than the labelled cases.
    """
    timing, case = plan.data.timing, plan.data.one_case_per
    assert timing
    of_events = rows.filter(is_event)
    stored = [batch[timing.at] for batch in rows.batches]
    stored_onsets = [batch[timing.onset] for batch in of_events.batches] if rows.has(timing.onset) else []
    columns = [*stored, *stored_onsets]
    parts = in_one_form(columns, list(threads.in_order(partial(read_times, timing=timing), columns)))
    at = pl.concat(parts[: len(stored)]).rechunk()
    if plan.data.missing == "refuse" and at.null_count():
        rows.column(timing.at).refuse(at.is_null(), f"so the row has no time. Fill it in, {EXCLUDE}")

    onsets = pl.repeat(None, rows.size, dtype=pl.Int64, eager=True)
    if not stored_onsets:
        why = f"an event, but {rows.origin} has no column {timing.onset!r}. Add it."
        rows.column(str(case)).refuse(is_event & is_known, why)
    elif is_event.any():
        given = ids.joined(stored_onsets, parts[len(stored) :])
        written = of_events.column(timing.onset)
        own = _case_onsets(given, written, Cases.of(cases.numbers[is_event.to_numpy()]), case)
        why = f"but this {case} is an event, and none of its rows has an onset. Fill it in, or leave out the {case}."
        written.refuse(own.is_null() & is_known.filter(is_event), why)
        onsets = onsets.scatter(is_event.arg_true(), own)
    return RowTimes(at, onsets - at)


def _case_onsets(given: SourceColumn, stored: SourceColumn, cases: Cases, case: str | None) -> pl.Series:
    """For each row of the events, its case's one onset. Some of a case's rows may leave it empty."""
    first = cases.best_rows(given.values.is_null())
    onsets = given.values.gather(first)
    if (differs := (given.values != onsets).fill_null(False)).any():
        other = stored.place(int(first[differs.arg_max() or 0]))
        stored.refuse(differs, f"but it differs at {other}, which has the same {case}. A case has one onset.")
    return onsets


def timelines_of(times: RowTimes, cases: Cases, is_scored: pl.Series, columns: Mapping[str, pl.Series]) -> Timelines:
    """Each case's scored rows up to its onset. `columns` has each model's scores or flags."""
    kept = np.flatnonzero((is_scored & times.with_lead(0)).to_numpy())
    numbers, at = cases.numbers[kept], times.at.gather(kept).to_numpy()
    steps = np.diff(numbers)
    if ((steps < 0) | ((steps == 0) & (np.diff(at) < 0))).any():
        order = pl.DataFrame({"case": numbers, "at": at}).select(pl.arg_sort_by("case", "at")).to_series().to_numpy()
        kept, at = kept[order], at[order]
    found = Timelines(
        starts=np.concatenate([[0], np.bincount(numbers, minlength=cases.count).cumsum()]),
        at=at,
        lead=times.lead.fill_null(-1).gather(kept).to_numpy(),
    )
    taken = {model: values.gather(kept) for model, values in columns.items()}
    flags = {model: values.to_numpy() for model, values in taken.items() if values.dtype == pl.Boolean}
    scores = {model: values.cast(pl.Float64).to_numpy() for model, values in taken.items() if model not in flags}
    return replace(found, scores=scores, flags=flags)
