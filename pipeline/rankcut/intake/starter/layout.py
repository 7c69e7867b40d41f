"""How a score file's rows relate to its cases: one row each, or one for each model."""

from dataclasses import dataclass

import polars as pl

from rankcut.intake.starter.evidence import LABEL
from rankcut.intake.starter.profiles import ColumnProfile

ID = r"\b(id|key|uuid|no|number|case|encounter|account|row|index)\b"
MODEL_NAMES = r"^((ml |scoring )?(model|algorithm|algo|classifier|estimator|learner|scorecard)( name| id| version)?)$"
MOST_MODELS = 6


@dataclass(frozen=True)
class LongLayout:
    model: ColumnProfile  # the column that says whose score a row holds
    id: ColumnProfile | None  # the one that lines up their rows, if the sample shows it


def id_columns(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Those that could identify a case: by name, or as text with many values. The named come first."""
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


def _is_unique_within(identifier: ColumnProfile, model: ColumnProfile) -> bool:
    pairs = pl.DataFrame({"id": identifier.text, "model": model.text})
    return identifier.repeats and not pairs.is_duplicated().any()
