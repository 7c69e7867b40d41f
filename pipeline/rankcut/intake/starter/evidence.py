"""Which columns are the label and the scores, going by the rows first and by the names second."""

import math
from dataclasses import dataclass

import polars as pl

from rankcut.intake.starter.profiles import ColumnProfile
from rankcut.intake.values.labels import label_key

LABEL = r"label|target|outcome|truth|actual|observed|class|event|default|fraud|churn|\bbad\b|^y( true| test)?$"
PREDICTED = r"pred|flag|decision|alert|hat\b"
SCORE = r"score|prob|pred|risk|logit|model|^(p|pd|s|m)( ?\d+| |$)"
NOT_A_SCORE = (
    r"\b(id|key|index|row|weight|w|amount|year|month|date|version|seed|split|run|repeat|iter(ation)?|epoch|threshold)\b"
    r"|fold|^unnamed|^(hour|minute|day|time|step)s?( |$)|\bonset\b"
)
CLEAR = 3.0  # standard errors
FEW_ROWS = 30  # in a smaller class, a perfect split may be luck


@dataclass(frozen=True)
class Separation:
    """How well a score tells one value of a column from the other."""

    auc: float = 0.5
    se: float = math.inf  # if the score had nothing to do with the column

    @property
    def distance(self) -> float:
        return abs(self.auc - 0.5)

    @property
    def is_clear(self) -> bool:
        return self.distance > CLEAR * self.se


def separation(score: ColumnProfile, column: ColumnProfile, value: str) -> Separation:
    """The AUC from the rank sum, with its null standard error sqrt((n + 1) / (12 n1 n0)) (Mann and Whitney, 1947)."""
    rows = pl.DataFrame({"score": score.floats, "marked": column.rows_with(value)}).drop_nulls()
    marked = int(rows["marked"].sum())
    if not (others := rows.height - marked) or not marked:
        return Separation()
    rank_sum = float(rows["score"].rank().filter(rows["marked"]).sum())
    auc = (rank_sum - marked * (marked + 1) / 2) / (marked * others)
    return Separation(auc, math.sqrt((rows.height + 1) / (12 * marked * others)))


def possible_scores(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The columns of numbers that are not plainly something else. Those of two values count only if no others do."""
    numeric = [column for column in columns if column.floats is not None and not column.is_dated]
    plausible = [column for column in numeric if not column.named(NOT_A_SCORE) and not _is_a_counter(column)]
    return [column for column in plausible if len(column.values) > 2] or plausible


def likely_scores(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The possible scores that have a name such as `prob`, or that lie between 0 and 1."""
    return [column for column in possible_scores(columns) if column.named(SCORE) or column.is_share]


def label_candidates(columns: list[ColumnProfile], event: str | None) -> list[ColumnProfile]:
    """The one column that the evidence settles on or, if it does not, all that remain: the best separated first."""
    found = [column for column in columns if len(column.values) == 2]
    found = found or [column for column in columns if column.named(LABEL) and len(column.values) == 1]
    if event is not None:
        found = [column for column in found if label_key(event) in map(label_key, column.values)]
    scores = likely_scores(columns) or possible_scores(columns)
    best = {column: _best_separation(scores, column) for column in found}
    found.sort(key=lambda column: -best[column].distance)
    found = [column for column in found if not _is_a_prediction(column, best[column])] or found
    named = [column for column in found if column.named(LABEL)]
    separated = [column for column in found if best[column].is_clear]
    if len(named) == 1 and (named[0] in separated or not separated):
        return named
    if named and not set(named) & set(separated):  # the names and the rows disagree
        return found
    rivals = named if len(named) > 1 else found
    if len(rivals) > 1 and all(_leads(best[rivals[0]], best[other]) for other in rivals[1:]):
        return rivals[:1]
    return found


def chosen_scores(columns: list[ColumnProfile], label: ColumnProfile | None) -> list[ColumnProfile]:
    """The columns to propose as models. None are, if nothing sets any of several apart."""
    possible, likely = possible_scores(columns), likely_scores(columns)
    separating = [column for column in possible if label and _best_separation([column], label).is_clear]
    # A share that separates nothing, beside one that does, is more likely an input than a model.
    kept = [column for column in likely if column.named(SCORE) or column in separating or not separating]
    return kept or next((only for only in (separating, possible) if len(only) == 1), [])


def are_complements(one: ColumnProfile, other: ColumnProfile) -> bool:
    """Whether they are the probabilities of the two classes, which add up to 1 but for rounding."""
    if one.floats is None or other.floats is None or not (one.is_share and other.is_share):
        return False
    return ((one.floats + other.floats - 1).abs() <= 0.011).all()


def _best_separation(scores: list[ColumnProfile], column: ColumnProfile) -> Separation:
    found = [separation(score, column, column.values[-1]) for score in scores if score is not column]
    return max(found, key=lambda each: each.distance, default=Separation())


def _is_a_prediction(column: ColumnProfile, best: Separation) -> bool:
    """A predicted class is a score cut at a threshold, so that score separates it perfectly."""
    if column.named(PREDICTED) and not column.named(r"\b(default|fraud|bad|churn|event|target|outcome) flag"):
        return True
    marked = int(column.rows_with(column.values[0]).sum())
    is_large = min(marked, column.text.count() - marked) >= FEW_ROWS
    return best.distance > 0.4999 and is_large and not column.named(LABEL)


def _leads(one: Separation, other: Separation) -> bool:
    """Whether `one` is clearly further from chance, and twice as far. A model separates its inputs too, but less."""
    return one.distance >= 2 * other.distance and one.distance - other.distance > CLEAR * math.hypot(one.se, other.se)


def _is_a_counter(column: ColumnProfile) -> bool:
    """Row numbers, or folds: whole numbers from 0 or 1 without a gap, each about as common as the next."""
    if column.floats is None or not column.is_whole or column.named(SCORE):
        return False
    counts = column.floats.drop_nulls().value_counts(name="rows").to_numpy()
    numbers, rows = counts[:, 0], counts[:, 1]
    is_even = len(rows) > 2 and rows.max() - rows.min() <= 2
    return bool(is_even and numbers.min() in (0, 1) and numbers.max() - numbers.min() == len(rows) - 1)
