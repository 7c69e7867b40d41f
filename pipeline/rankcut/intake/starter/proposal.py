"""What to propose for each key of a first config. Where the evidence does not settle one, it gives the candidates."""

from dataclasses import dataclass, replace
from itertools import combinations

from rankcut.errors import InputError
from rankcut.intake.request import name_key
from rankcut.intake.starter import evidence
from rankcut.intake.starter.layout import MOST_MODELS, LongLayout, class_column, followed_case, long_layout
from rankcut.intake.starter.profiles import ColumnProfile
from rankcut.intake.values.labels import label_key
from rankcut.text.hints import did_you_mean


@dataclass(frozen=True)
class ProposedModel:
    candidates: list[ColumnProfile]  # for its score: just one, if that is settled
    is_reversed: bool = False  # low scores clearly go with the event
    complement: ColumnProfile | None = None  # the probability of the other class


@dataclass(frozen=True)
class ClassRows:
    """The file has a row for each class's probability, and only the event's rows are wanted."""

    column: ColumnProfile
    value: str | None  # the event's, if that is settled


@dataclass(frozen=True)
class Proposal:
    labels: list[ColumnProfile]  # just one, if that is settled
    event: str | None  # as the user gave it
    likely_event: str | None  # that, or else 1 or true: it orients the scores, but is never written as the event
    models: list[ProposedModel]
    long: LongLayout | None
    class_rows: ClassRows | None
    followed_case: ColumnProfile | None  # the column of cases that have a row for each time
    unused: list[ColumnProfile]

    @property
    def label(self) -> ColumnProfile | None:
        return self.labels[0] if len(self.labels) == 1 else None


def propose(columns: list[ColumnProfile], origin: str, label_name: str | None, event: str | None) -> Proposal:
    if class_rows := _class_rows(columns, label_name, event):
        kept = class_rows.column.rows_with(class_rows.value or class_rows.column.values[-1])
        columns = [column.among(kept) for column in columns if column is not class_rows.column]
    given = _given_label(columns, origin, label_name, event) if label_name else None
    long = long_layout([column for column in columns if column is not given])
    columns = [column for column in columns if not long or column not in (long.model, long.id)]
    labels = [given] if given else evidence.label_candidates(columns, event)
    if not labels:
        wanted = "two values" if event is None else f"two values of which one is {event!r}"
        raise InputError(f"{origin}: no column has just {wanted}, so none can be the label. Name it with --label.")
    label = labels[0] if len(labels) == 1 else None
    rest = [column for column in columns if column not in labels]
    if not (possible := evidence.possible_scores(rest)):
        raise InputError(f"{origin}: no column beside {labels[0].name!r} holds numbers that could be a score.")

    is_binary = label and set(map(label_key, label.values)) == {0, 1}
    likely_event = event or ("1" if is_binary else None)
    models = _paired(evidence.chosen_scores(rest, label)) or [ProposedModel(possible)]
    if label and likely_event and not (class_rows and not class_rows.value):
        models = [_oriented(model, label, likely_event) for model in models]
    models = models[: 1 if long else MOST_MODELS]
    used = [column for model in models for column in (*model.candidates, model.complement)]
    needed = [*labels, *used, *([long.model, long.id] if long else []), class_rows and class_rows.column]
    if repeated := [column.name for column in needed if column and column.is_repeated]:
        raise InputError(
            f"{origin}: two columns are named {repeated[0]!r}, so a config could not name one. Rename one."
        )
    unused = [column for column in rest if column not in used and not column.is_repeated]
    return Proposal(labels, event, likely_event, models, long, class_rows, followed_case(unused), unused)


def _class_rows(columns: list[ColumnProfile], label_name: str | None, event: str | None) -> ClassRows | None:
    column = class_column(columns)
    if not column or name_key(column.name) == name_key(label_name or ""):
        return None
    wanted = event or "1"
    values = [value for value in column.values if label_key(value) == label_key(wanted)]
    values = values or [value for value in column.values if name_key(value).endswith(f"_{name_key(wanted)}")]
    is_settled = len(values) == 1 and (event or set(map(label_key, column.values)) == {0, 1})
    return ClassRows(column, values[0] if is_settled else None)


def _given_label(columns: list[ColumnProfile], origin: str, name: str, event: str | None) -> ColumnProfile:
    if not (label := next((column for column in columns if name_key(column.name) == name_key(name)), None)):
        hint = did_you_mean(name, [column.name for column in columns])
        raise InputError(f"--label is {name!r}, which {origin} does not have. {hint}")
    if len(label.values) > 2 and label.floats is not None and not label.is_whole:
        raise InputError(f"--label is {name!r}, but that column holds scores or amounts, and not two classes.")
    if event is not None and len(label.values) > 1 and label_key(event) not in map(label_key, label.values):
        raise InputError(f"--event is {event!r}, which column {name!r} never is. {did_you_mean(event, label.values)}")
    return label


def _paired(scores: list[ColumnProfile]) -> list[ProposedModel]:
    """The probabilities of the two classes are one model, with two candidates for its score."""
    others: dict[ColumnProfile, ColumnProfile] = {}
    for one, other in combinations(scores[: 2 * MOST_MODELS], 2):
        if not {one, other} & {*others, *others.values()} and evidence.are_complements(one, other):
            others[one] = other
    firsts = [score for score in scores if score not in others.values()]
    return [ProposedModel([score, others[score]] if score in others else [score]) for score in firsts]


def _oriented(model: ProposedModel, label: ColumnProfile, event: str) -> ProposedModel:
    """Pick the event's own probability of a pair, or see whether a single score runs the other way."""
    first = model.candidates[0]
    if len(model.candidates) == 1:
        found = evidence.separation(first, label, event)
        return replace(model, is_reversed=found.is_clear and found.auc < 0.5)
    if len(model.candidates) > 2 or not evidence.are_complements(*model.candidates):
        return model
    found, spelled = evidence.separation(first, label, event), name_key(event)
    named = [column for column in model.candidates if name_key(column.name).strip(")]").endswith(spelled)]
    if found.is_clear:
        own = model.candidates[0 if found.auc > 0.5 else 1]
    elif len(named) == 1:
        own = named[0]
    else:
        return model
    return ProposedModel([own], complement=next(column for column in model.candidates if column is not own))
