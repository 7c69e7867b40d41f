"""How a score file's rows relate to its cases: one row each, or one for each model, class or time."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import polars as pl

from rankcut.intake.starter.evidence import LABEL, possible_scores, separation
from rankcut.intake.starter.profiles import ColumnProfile

ID = r"\b(id|key|uuid|no|number|case|encounter|account|row|index)\b|^(patient|subject|customer|client|member|mrn)$"
MODEL_NAMES = r"^((ml |scoring )?(model|algorithm|algo|classifier|estimator|learner|scorecard)( name| id| version)?)$"
CLASS_NAMES = r"\b(class|level|category|name|variable)\b"
TIMES = r"hour|minute|time|\b(day|date|step|t|hr)\b"
MOST_MODELS = 6
MANY_ROWS = 1000  # in each group, for its deciles to be close to those of all its rows


@dataclass(frozen=True)
class LongLayout:
    model: ColumnProfile  # the column that says whose score a row holds
    id: ColumnProfile | None  # the one that lines up their rows, if the sample shows it


def id_columns(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The columns that could identify a case: by name, or as text with many values. The named come first."""
    whole = [column for column in columns if (column.floats is None or column.is_whole) and not column.is_dated]
    named = [column for column in whole if column.named(ID) and not column.named(MODEL_NAMES)]
    return named + [
        column for column in whole if column.floats is None and len(column.values) > 50 and column not in named
    ]


def long_layout(columns: list[ColumnProfile]) -> LongLayout | None:
    """A column of models' names is known by its own name, or by every id coming once under each of its values."""
    few = [column for column in columns if 2 <= len(column.values) <= 2 * MOST_MODELS and not column.is_dated]
    identifiers = id_columns(columns)
    for model in [column for column in few if column.named(MODEL_NAMES) and (column.floats is None or column.is_whole)]:
        return LongLayout(model, next((each for each in identifiers if _is_unique_within(each, model)), None))
    for model in [column for column in few if column.floats is None and not column.named(LABEL)]:
        for each in identifiers:
            is_grid = each.text.n_unique() * len(model.values) == len(each.text)
            if each is not model and is_grid and _is_unique_within(each, model):
                return LongLayout(model, each)
    return None


def class_column(columns: list[ColumnProfile]) -> ColumnProfile | None:
    """In a file with a row for each class's probability, the column that says which class. It is not the outcome.

    Among the cases of each outcome, the probabilities of one class then mirror those of the other.
    """
    pairs = [column for column in columns if len(column.values) == 2]
    shares = [column for column in possible_scores(columns) if column.is_share]
    for marker, outcome in permutations(sorted(pairs, key=lambda column: not column.named(CLASS_NAMES)), 2):
        if any(_are_mirrored(share, marker, outcome) for share in shares if share not in pairs):
            return marker
    return None


def _are_mirrored(share: ColumnProfile, marker: ColumnProfile, outcome: ColumnProfile) -> bool:
    assert share.floats is not None
    is_first, is_sampled = marker.rows_with(marker.values[0]), False
    for rows in map(outcome.rows_with, outcome.values):
        one, other = (share.floats.filter(rows & side).drop_nulls().to_numpy() for side in (is_first, ~is_first))
        if len(one) == len(other) > 0 and np.allclose(np.sort(one), np.sort(1 - other), rtol=0, atol=0.011):
            continue
        # A sample of a large file may hold the two classes' rows of different cases.
        deciles, is_sampled = np.arange(1, 10) / 10, True
        if min(len(one), len(other)) < MANY_ROWS or not np.allclose(
            np.quantile(one, deciles), np.quantile(1 - other, deciles), rtol=0, atol=0.05
        ):
            return False
    return not is_sampled or separation(share.among(is_first), outcome.among(is_first), outcome.values[0]).is_clear


def followed_case(columns: list[ColumnProfile]) -> ColumnProfile | None:
    """The column of cases that are each scored at several times, as a hospital stay is every hour."""
    times = [column for column in columns if column.named(TIMES) or column.is_dated]
    named = id_columns(columns)
    if any(not column.repeats and column.named(ID) and not column.named(r"\b(row|index)\b") for column in named):
        return None  # each row has an id of its own, as each of a customer's claims does
    for case in [*named, *(column for column in columns if column not in named)]:
        cases = case.text.n_unique()
        is_code = (case.floats is None or case.is_whole) and case not in times
        if not is_code or not 2 < cases <= len(case.text) / 2:
            continue
        # Without a telling name, its rows must come together, and its cases must share their times.
        is_sorted = case.text.rle().len() == cases
        for time in times:
            is_shared = time.text.n_unique() <= len(time.text) / 2
            if (case in named or (is_sorted and is_shared)) and _is_unique_within(case, time):
                return case
    return None


def is_constant_within(column: ColumnProfile, case: ColumnProfile) -> bool:
    return pl.DataFrame({"case": case.text, "value": column.text}).n_unique() == case.text.n_unique()


def _is_unique_within(identifier: ColumnProfile, group: ColumnProfile) -> bool:
    pairs = pl.DataFrame({"id": identifier.text, "group": group.text})
    return identifier.repeats and not pairs.is_duplicated().any()
