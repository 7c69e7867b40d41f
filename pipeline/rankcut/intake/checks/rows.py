"""Check one batch of rows, and count those left out. Every source and both engines come through here."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from rankcut.config.fields import LARGEST
from rankcut.errors import InputError
from rankcut.intake.batch import Batch, SourceColumn, as_text, is_absent, row_count
from rankcut.intake.blocks import CheckedRows
from rankcut.intake.checks.columns import ParsedColumns
from rankcut.intake.checks.groups import GroupSizes
from rankcut.intake.checks.ledger import Ledger
from rankcut.intake.checks.policies import column_types, first_steps, recorded_actions
from rankcut.intake.plan import ReadPlan, grades_in, key_of
from rankcut.intake.values import ids, labels, numbers, slices
from rankcut.intake.values.inputs import InputValues, read_input
from rankcut.intake.values.periods import NumberedPeriods
from rankcut.records.base import EMPTY
from rankcut.records.data import MISSING_LABEL
from rankcut.tally.rows import RowKind

if TYPE_CHECKING:
    from rankcut.intake.where.condition import Condition

MATCHED = "\0\0"  # starts the key of a column that says which rows a model's own file has; the file's name follows
TIMELINE = "\0timeline\0"  # the key of a column that numbers the cases, as the sample's `timelines` do
AMOUNT_IN_TEXT = r"^[\s\p{Sc}+]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[\s\p{Sc}%]*$"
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
    branches = _branches(batch, plan, rows)
    ledger.column_types = column_types(batch, plan)
    amounts = _amounts(batch, plan, of_kind[True], rows)
    slice_codes = slices.of_segments(batch, data.segments)
    slice_codes |= {key: slices.of_parts(batch, policy.grouping) for key, policy in plan.grouped_policies.items()}
    if data.period:
        slice_codes[data.period.column] = slices.periods(batch[data.period.column], data.period)
        ledger.numbered_periods = slice_codes[data.period.column].numbered
        rows.require(batch[data.period.column], slice_codes[data.period.column].codes, "date")
    slice_codes |= _grades(batch, plan, of_kind[True].is_not_null(), rows)
    cluster = ids.cleaned(batch[data.cluster]) if data.cluster else None
    if cluster:
        rows.require(cluster, cluster.values, "cluster")

    inputs = {
        watched.column: read_input(batch[watched.column], watched, plan.request.columns[watched.column])
        for watched in data.inputs
    }
    clusters = cluster.values if cluster else None
    timeline = batch[TIMELINE].values if TIMELINE in batch else None
    columns = ParsedColumns(scores, flags, branches, amounts, slice_codes, weight, clusters, inputs, timeline)
    ledger.add(_ledger_of_inputs(inputs), plan)

    parts = {}
    for kind in plan.kinds:
        kept = of_kind[kind] & (columns.can_be_flagged(plan) if kind == "excluded" else rows.kept)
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
        self._leave_out(bad, reason)

    def require(self, column: SourceColumn, values: pl.Series, what: str, among: pl.Series | None = None) -> None:
        """Drop the rows whose parsed value is missing. `among` limits that to the rows that need one."""
        if values.null_count():
            missing = values.is_null() if among is None else values.is_null() & among
            self.drop(column, missing, f"missing {what}", f"so the {what} is missing. Fill it in, {EXCLUDE}")

    def require_result(self, sql: "Condition", batch: Batch, missing: pl.Series, what: str) -> None:
        """Drop the rows for which an expression is null. The refusal names a column that is empty there, if one is."""
        if self.refusing and (bad := missing & self.kept).any():
            row, columns = int(bad.arg_true()[0]), [batch[name] for name in sql.columns]
            empty = [column.name for column in columns if is_absent(as_text(column.values.slice(row, 1)))[0]]
            cause = f"column {empty[0]!r} is empty" if empty else "it divides by zero or is otherwise undefined"
            raise InputError(
                f"{columns[0].place(row)}: `{sql.sql[:100]}` has no result, since {cause}. So the {what} is missing. "
                f"Correct the row, give a default with coalesce, {EXCLUDE}",
                cause="missing_value",
                columns=empty[:1],
            )
        self._leave_out(missing, f"missing {what}")

    def _leave_out(self, bad: pl.Series, reason: str) -> None:
        self.ledger.excluded[reason] += int((bad & self.kept).sum())
        self.kept = self.kept & ~bad

    def numbers(self, column: SourceColumn, what: str) -> pl.Series:
        values = numbers.to_floats(column)
        self.require(column, values, what)
        return values


def _kinds(batch: Batch, plan: ReadPlan, rows: _RowFilter) -> dict[RowKind, pl.Series]:
    """Which rows are of each kind. A label is looked at only if the row is mature and its outcome is known."""
    data, nobody = plan.data, pl.repeat(False, len(rows.kept), eager=True)
    if not (data.label and data.event and data.label in batch):
        return dict.fromkeys(plan.kinds, nobody) | {"no_outcome": ~nobody}
    label, immature, unknown = batch[data.label], nobody, nobody
    if plan.maturity and (dates := batch.get(plan.maturity.column)):
        immature = plan.maturity.is_immature(dates)
        rows.require(dates, immature, "date")
        if not plan.maturity.format:
            rows.ledger.numbered_starts = NumberedPeriods.in_column(dates.values)
    if (known_if := plan.outcome_known_if) and all(name in batch for name in known_if.columns):
        unknown = ~known_if.holds(batch, plan.dates)
    if plan.maturity or known_if:
        label = _only(label, ~immature & ~unknown)
    is_event, rows.ledger.labels = labels.classify(label, data.event)
    no_outcome = is_event.is_null() & ~immature & rows.kept
    unexplained = no_outcome & ~unknown
    if not data.unlabelled and is_event.null_count():
        keep = "set `unlabelled: keep` under data to count such rows in volumes and drift alone"
        advice = f"Fill it in, {keep}, {EXCLUDE} Remove a row of totals."
        rows.drop(label, unexplained, MISSING_LABEL, f"so the label is missing. {advice}")
    return {True: is_event, False: ~is_event, "immature": immature, "no_outcome": no_outcome, "excluded": unexplained}


def _only(column: SourceColumn, rows: pl.Series) -> SourceColumn:
    """The column with null in every other row."""
    return replace(column, values=pl.select(pl.when(rows).then(column.values)).to_series())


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
        column = plan.column_in(batch, model)
        if model.flag:
            flags[model.name], rows.ledger.flags[model.name] = labels.classify(column, str(plan.data.event))
            rows.require(column, flags[model.name], f"predicted class of {model.name}")
            continue
        scores[model.name] = values = numbers.to_scores(column)
        if model.probability:
            why = f"but a probability lies between 0 and 1. Rescale it, or remove `probability` from {model.name!r}."
            column.refuse(~values.is_between(0, 1), why)
        if (expression := plan.expressions.get(model.name)) and key_of(model) not in batch:
            rows.require_result(expression, batch, values.is_null(), f"score of {model.name}")
        else:
            rows.require(column, values, f"score of {model.name}")
        if values.null_count() < len(values):
            rows.ledger.bits[model.name] = {numbers.float_bits(column.values)}
    return scores, flags


def _branches(batch: Batch, plan: ReadPlan, rows: _RowFilter) -> dict[str, pl.Series]:
    """The branch that each row takes in each policy of steps or of recorded actions."""
    branches = {}
    for policy in plan.policies:
        name = policy.config.name
        if policy.steps:
            branches[name], undecided = first_steps(batch, policy, plan.dates)
            for step, missing in zip(policy.steps, undecided, strict=True):
                rows.require_result(step, policy.columns_in(batch), missing, f"action of {name}")
        elif column := policy.config.column:
            branches[name] = recorded_actions(batch[column], plan.actions)
            rows.require(batch[column], branches[name], f"action of {name}")
    return branches


def _amounts(batch: Batch, plan: ReadPlan, is_event: pl.Series, rows: _RowFilter) -> dict[str, pl.Series]:
    """Each column of amounts. It is checked in the rows that need it, and in no class that does not."""
    amounts = {}
    for name in dict.fromkeys([*plan.amounts[True], *plan.amounts[False]]):
        column, is_deciding = batch[name], name in plan.deciding_amounts
        if_event, if_not = (name in plan.amounts[event] for event in (True, False))
        needed = ((is_event & if_event) | (~is_event & if_not)).fill_null(is_deciding)
        values = numbers.to_floats(_only(column, needed))
        column.refuse(values < 0, "but an amount cannot be negative. Correct it, or leave it out with data.where.")
        column.refuse(values > LARGEST, f"but the limit for an amount is {LARGEST:g}. Use a larger unit.")
        rows.require(column, values, f"amount in {name}", needed)
        if is_event.null_count() and not is_deciding:
            values = values.fill_null(_usable_amounts(_only(column, is_event.is_null())))
        amounts[name] = values
    return amounts


def _usable_amounts(column: SourceColumn) -> pl.Series:
    """The amounts of rows with no outcome. A placeholder there, such as -1 or "pending", counts as empty."""
    if column.values.dtype == pl.String:
        column = _only(column, column.values.str.contains(AMOUNT_IN_TEXT))
    values = numbers.parse(column)
    return values.set(~values.is_between(0, LARGEST).fill_null(True), None)


def _ledger_of_inputs(inputs: dict[str, InputValues]) -> Ledger:
    return Ledger(
        input_texts={name: set(values.texts) for name, values in inputs.items()},
        input_bits={name: {values.bits} for name, values in inputs.items() if values.numbers is not None},
        date_inputs={name for name, values in inputs.items() if values.has_dates},
    )


def _ledger_of(part: CheckedRows, plan: ReadPlan) -> Ledger:
    block, ledger = part.block, Ledger(slices={name: set(values) for name, values in part.names.items()})
    ledger.groups = GroupSizes.of(part, plan)
    if block.size:
        ledger.rows[block.kind] = block.size
        ledger.weights[block.kind] = block.size if block.weight is None else float(block.weight.sum())
    if plan.data.period:
        ledger.periods[block.kind] = set(part.names.get(plan.data.period.column, ()))
    if not block.unlabelled:
        ledger.labelled_slices = {name: set(values) for name, values in part.names.items()}
    if block.size and not block.unlabelled:
        ledger.ranges = {name: (float(s.min()) + 0.0, float(s.max()) + 0.0) for name, s in block.scores.items()}
    return ledger
