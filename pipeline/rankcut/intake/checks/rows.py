"""Check one batch of rows, and count those left out. Every source and both engines come through here."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rankcut.config.fields import LARGEST
from rankcut.intake.batch import Batch, SourceColumn, row_count
from rankcut.intake.blocks import CheckedRows
from rankcut.intake.checks.columns import ParsedColumns
from rankcut.intake.checks.groups import GroupSizes
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.plan import ReadPlan, column_in, grades_in
from rankcut.intake.values import ids, labels, numbers, slices
from rankcut.intake.values.inputs import InputValues, read_input
from rankcut.records.base import EMPTY
from rankcut.records.data import MISSING_LABEL
from rankcut.tally.rows import RowKind

MATCHED = "\0\0"  # starts the key of a column that says which rows a model's own file has; the file's name follows
EXCLUDE = "or set `missing: exclude` under data to leave such rows out and count them."


@dataclass(frozen=True)
class CheckedBatch:
    ledger: Ledger
    parts: dict[RowKind, CheckedRows]
    ids: SourceColumn | None  # of the selected rows, used or not


def select_rows(batch: Batch, plan: ReadPlan) -> Batch:
    """The rows for which the `where` condition holds."""
    return _filtered(batch, plan.condition.holds(batch, plan.dates)) if plan.condition else batch


def check_batch(batch: Batch, plan: ReadPlan) -> CheckedBatch:
    """Parse and check every value, and split the usable rows into events, non-events and rows with no outcome."""
    data = plan.data
    ledger = Ledger(read=row_count(batch))
    batch = select_rows(batch, plan)
    ledger.excluded[f"not selected by {plan.setting}.where"] = ledger.read - row_count(batch)
    id_column = ids.cleaned(batch[data.id]) if data.id and data.id in batch else None
    if data.weight:
        before = row_count(batch)
        batch = _filtered(batch, (_weights(batch[data.weight.column], plan) != 0).fill_null(True))
        ledger.excluded["weight of zero"] = before - row_count(batch)

    rows = _RowFilter(ledger, plan, row_count(batch))
    if data.id and id_column and plan.is_judged:
        row_ids = id_column if len(id_column.values) == row_count(batch) else ids.cleaned(batch[data.id])
        rows.require(row_ids, row_ids.values, "id")
        for key in (key for key in batch if key.startswith(MATCHED)):
            name = key.removeprefix(MATCHED)
            rows.drop(row_ids, ~batch[key].values, f"id not in {name}", f"an id that {name} lacks. Add it, {EXCLUDE}")
    of_kind = _kinds(batch, plan, rows)
    scores, flags = _models(batch, plan, rows)
    weight = rows.numbers(batch[data.weight.column], "weight") if data.weight else None
    amounts = {event: _amounts(batch, plan.amounts[event], of_kind[event], rows) for event in (True, False)}
    slice_codes = slices.of_segments(batch, data.segments)
    if data.period:
        slice_codes[data.period.column] = slices.periods(batch[data.period.column], data.period)
        rows.require(batch[data.period.column], slice_codes[data.period.column].codes, "date")
    slice_codes |= _grades(batch, plan, of_kind[True].is_not_null(), rows)
    cluster = ids.cleaned(batch[data.cluster]) if data.cluster else None
    if cluster:
        rows.require(cluster, cluster.values, "cluster")

    inputs = {
        watched.column: read_input(batch[watched.column], watched, plan.request.columns[watched.column])
        for watched in data.inputs
    }
    columns = ParsedColumns(scores, flags, amounts, slice_codes, weight, cluster.values if cluster else None, inputs)
    ledger.add(_ledger_of_inputs(inputs), plan)

    parts = {}
    for kind in plan.kinds:
        kept = of_kind[kind] & (columns.can_be_flagged() if kind == "excluded" else rows.kept)
        parts[kind] = columns.rows_of(kind, kept.fill_null(False).rechunk(), plan)
        ledger.add(_ledger_of(parts[kind], plan), plan)
    return CheckedBatch(ledger, parts, id_column)


class _RowFilter:
    """Tracks which rows are still usable. A row that fails several checks is counted under the first."""

    def __init__(self, ledger: Ledger, plan: ReadPlan, size: int) -> None:
        self.ledger, self.refusing = ledger, plan.data.missing == "refuse"
        self.kept = pl.repeat(True, size, eager=True)

    def drop(self, column: SourceColumn, bad: pl.Series, reason: str, why: str) -> None:
        """Leave the bad rows out and count them under `reason`; under `missing: refuse`, raise with `why`."""
        bad = (bad & self.kept).fill_null(False)
        if self.refusing:
            column.refuse(bad, why)
        self.ledger.excluded[reason] += int(bad.sum())
        self.kept = self.kept & ~bad

    def require(self, column: SourceColumn, values: pl.Series, what: str, among: pl.Series | None = None) -> None:
        """Drop the rows whose parsed value is missing. `among` limits that to the rows that need one."""
        if values.null_count():
            missing = values.is_null() if among is None else values.is_null() & among
            self.drop(column, missing, f"missing {what}", f"so the {what} is missing. Fill it in, {EXCLUDE}")

    def numbers(self, column: SourceColumn, what: str) -> pl.Series:
        values = numbers.to_floats(column)
        self.require(column, values, what)
        return values


def _kinds(batch: Batch, plan: ReadPlan, rows: _RowFilter) -> dict[RowKind, pl.Series]:
    """Which rows are of each kind. The label of an immature row is never looked at."""
    data, nobody = plan.data, pl.repeat(False, len(rows.kept), eager=True)
    if not (data.label and data.event and data.label in batch):
        return dict.fromkeys(plan.kinds, nobody) | {"no_outcome": ~nobody}
    label, immature = batch[data.label], nobody
    if plan.maturity and (dates := batch.get(plan.maturity.column)):
        immature = plan.maturity.is_immature(dates)
        rows.require(dates, immature, "date")
        label = replace(label, values=pl.select(pl.when(~immature).then(label.values)).to_series())
    is_event, rows.ledger.labels = labels.classify(label, data.event)
    no_outcome = is_event.is_null() & ~immature & rows.kept
    if not data.unlabelled and is_event.null_count():
        keep = "set `unlabelled: keep` under data to count such rows in volumes and drift alone"
        advice = f"Fill it in, {keep}, {EXCLUDE} Remove a row of totals."
        rows.drop(label, no_outcome, MISSING_LABEL, f"so the label is missing. {advice}")
    return {True: is_event, False: ~is_event, "immature": immature, "no_outcome": no_outcome, "excluded": no_outcome}


def _grades(batch: Batch, plan: ReadPlan, labelled: pl.Series, rows: _RowFilter) -> dict[str, slices.SliceCodes]:
    """Each graded model's grades, which every row with an outcome must have."""
    found = {}
    for model in plan.graded_models:
        column = grades_in(batch, model)
        found[model.grade_key] = grades = slices.segments(column)
        if EMPTY in grades.names:
            codes = grades.codes.set(grades.codes == grades.names.index(EMPTY), None)
            rows.require(column, codes, f"grade of {model.name}", among=labelled)
    return found


def _filtered(batch: Batch, kept: pl.Series) -> Batch:
    if kept.all():
        return batch
    rows = np.flatnonzero(kept.to_numpy())
    return {key: column.take(rows) for key, column in batch.items()}


def _weights(column: SourceColumn, plan: ReadPlan) -> pl.Series:
    weights = numbers.to_floats(column)
    column.refuse(weights < 0, "but a weight cannot be negative. Correct it.")
    column.refuse(weights > LARGEST, f"but the limit for a weight is {LARGEST:g}. Scale the weights down.")
    column.refuse((weights > 0) & (weights < 1 / LARGEST), f"but a weight is 0 or at least {1 / LARGEST:g}.")
    if plan.data.weight and plan.data.weight.kind == "frequency" and not column.values.dtype.is_integer():
        why = (
            "but a frequency weight is a whole number of rows. For inverse chances of selection, use `kind: sampling`."
        )
        column.refuse(weights != weights.floor(), why)
    return weights


def _models(batch: Batch, plan: ReadPlan, rows: _RowFilter) -> tuple[dict[str, pl.Series], dict[str, pl.Series]]:
    scores, flags = {}, {}
    for model in plan.models:
        column = column_in(batch, model)
        if model.flag:
            flags[model.name], rows.ledger.flags[model.name] = labels.classify(column, str(plan.data.event))
            rows.require(column, flags[model.name], f"predicted class of {model.name}")
            continue
        scores[model.name] = values = numbers.to_scores(column)
        if model.probability:
            why = f"but a probability lies between 0 and 1. Rescale it, or remove `probability` from {model.name!r}."
            column.refuse(~values.is_between(0, 1), why)
        rows.require(column, values, f"score of {model.name}")
        if values.null_count() < len(values):
            rows.ledger.bits[model.name] = {numbers.float_bits(column.values)}
    return scores, flags


def _amounts(batch: Batch, names: list[str], in_class: pl.Series, rows: _RowFilter) -> dict[str, pl.Series]:
    """The amounts of one class. What the other class has in these columns is never looked at."""
    amounts = {}
    for name in names:
        column = batch[name]
        of_class = pl.select(pl.when(in_class).then(column.values)).to_series()
        amounts[name] = values = numbers.to_floats(SourceColumn(name, of_class, column.place, column.mark))
        column.refuse(values < 0, "but an amount cannot be negative. Correct it, or leave it out with data.where.")
        column.refuse(values > LARGEST, f"but the limit for an amount is {LARGEST:g}. Use a larger unit.")
        rows.require(column, values, f"amount in {name}", in_class)
    return amounts


def _ledger_of_inputs(inputs: dict[str, InputValues]) -> Ledger:
    return Ledger(
        input_texts={name: set(values.texts) for name, values in inputs.items()},
        input_bits={name: {values.bits} for name, values in inputs.items() if values.numbers is not None},
    )


def _ledger_of(part: CheckedRows, plan: ReadPlan) -> Ledger:
    block, ledger = part.block, Ledger(slices={name: set(values) for name, values in part.names.items()})
    ledger.groups = GroupSizes.of(part, plan)
    if block.size:
        ledger.rows[block.kind] = block.size
        ledger.weights[block.kind] = block.size if block.weight is None else float(block.weight.sum())
    if plan.data.period:
        ledger.periods[block.kind] = set(part.names.get(plan.data.period.column, ()))
    if block.size and not block.unlabelled:
        ledger.ranges = {name: (float(s.min()) + 0.0, float(s.max()) + 0.0) for name, s in block.scores.items()}
    return ledger
