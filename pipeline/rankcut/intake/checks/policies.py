"""The branch that each row takes in a policy: the first step that holds, or the action that was recorded."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from rankcut.config.data import Period
from rankcut.intake.batch import ABSENT, Batch, SourceColumn, row_count
from rankcut.intake.plan import PolicyPlan
from rankcut.intake.request import name_key
from rankcut.intake.values import slices
from rankcut.records.base import EMPTY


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
