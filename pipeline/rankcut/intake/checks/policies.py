"""What a policy reads of a batch: each row's first step that holds, or the action that was recorded for it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from rankcut.config.data import Period
from rankcut.intake.batch import ABSENT, Batch, SourceColumn, as_text, row_count
from rankcut.intake.plan import PolicyPlan, ReadPlan
from rankcut.intake.request import name_key
from rankcut.intake.values import slices
from rankcut.intake.where.conversions import ValueKind, spelled_kind, stored_kind
from rankcut.records.base import EMPTY
from rankcut.tally.rows import ColumnType


def first_steps(batch: Batch, policy: PolicyPlan, dates: Period | None) -> tuple[pl.Series, list[pl.Series]]:
    """Each row's first step that holds, or the number of steps if none does; and each step's undecided rows.

    A row is undecided, and its branch null, if it reaches a step that is neither true nor false. A later step is never
    looked at, so it may read a column that is empty for the rows that earlier steps decide.
    """
    batch = policy.columns_in(batch)
    passed = np.zeros(row_count(batch), np.uint8)
    is_open = pl.repeat(True, len(passed), eager=True)
    undecided = []
    for step in policy.steps:
        holds = step.truths(batch, dates)
        undecided.append(is_open & holds.is_null())
        is_open = is_open & ~holds.fill_null(True)
        passed += is_open.to_numpy()
    branches = pl.Series(passed)
    for rows in undecided:
        branches = branches.set(rows, None) if rows.any() else branches
    return branches, undecided


def column_types(batch: Batch, plan: ReadPlan) -> dict[str, ColumnType]:
    """The types that matter to the SQL of steps, expressions and groups, judged by each column's first values."""
    read = {name: batch.get(name) for expression in plan.expressions.values() for name in expression.columns}
    for policy in plan.policies:
        read |= {name: policy.columns_in(batch)[name] for step in policy.steps for name in step.columns}
        read |= {part.column: batch[part.column] for part in policy.grouping}
    types: dict[str, ColumnType] = {}
    for name, column in read.items():
        if column is None or not len(first := column.values.drop_nulls().head(100)):
            continue
        if first.dtype == pl.Float32:
            types[name] = "float32"
        elif (stored_kind(first) or spelled_kind(first)) == ValueKind.TIME:
            types[name] = "date"
        elif as_text(first).str.to_lowercase().is_in(["true", "false"]).all():
            types[name] = "truth"
    return types


def recorded_actions(column: SourceColumn, actions: Sequence[str]) -> pl.Series:
    """Each row's place among the actions, or null if none was recorded. Any other value is refused."""
    recorded = slices.segments(column)
    places = {name_key(action): place for place, action in enumerate(actions)}
    keys = [name_key(name) for name in recorded.names]
    unlisted = pl.Series([key not in (*places, *ABSENT, EMPTY) for key in keys], dtype=pl.Boolean)
    if unlisted.any():
        why = f"which is not one of the actions: {', '.join(map(repr, actions))}. Add it to `actions`, or correct it."
        column.refuse(unlisted.gather(recorded.codes), why)
    return pl.Series([places.get(key) for key in keys], dtype=pl.UInt8).gather(recorded.codes)
