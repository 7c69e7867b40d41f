"""A proposal as the lines of a commented config."""

import json
import re
from collections.abc import Iterable, Iterator

from rankcut.intake.starter import evidence
from rankcut.intake.starter.layout import MOST_MODELS, id_columns
from rankcut.intake.starter.profiles import ColumnProfile
from rankcut.intake.starter.proposal import Proposal, ProposedModel
from rankcut.intake.values.labels import label_key

MOST_SEGMENTS, MOST_SEGMENT_VALUES, NAME_LENGTH = 3, 12, 100
COSTS = """
# With thresholds and costs, the report also says which rule is cheapest.
# cost_schemes:
#   - name: standard
#     false_positive:  # the cost of flagging a non-event
#     false_negative:  # the cost of missing an event
"""


def config_text(proposal: Proposal, title: str, path: str, sheet: str | None) -> str:
    lines = [
        "# Check the columns proposed here, fill in the blank keys, and run this file with `rankcut run`.",
        "report:",
        f"  title: {_yaml(title)}",
        "",
        "data:",
        f"  path: {_yaml(path)}",
        *([f"  sheet: {_yaml(sheet)}"] if sheet else []),
        *_outcome_lines(proposal),
        *_id_lines(proposal),
        *_optional_lines(proposal),
        "",
        "models:",
        *_model_lines(proposal),
    ]
    return "\n".join([*lines, COSTS])


def _outcome_lines(proposal: Proposal) -> Iterator[str]:
    if label := proposal.label:
        yield f"  label: {_yaml(label.name)}"
    else:
        yield f"  label:  # the column of outcomes: {_either(column.name for column in proposal.labels)}"
    if proposal.event is not None:
        yield f"  event: {_yaml(proposal.event)}"
    else:
        yield "  event:  # the value that marks an event" + (f": {_either(label.values[:10])}" if label else "")
    scores = [model.candidates[0] for model in proposal.models if len(model.candidates) == 1]
    if any(column.text.null_count() for column in (*scores, *([label] if label else []))):
        yield "  missing: exclude  # some rows lack a label or a score; the report counts them"
    else:
        yield "  # missing: exclude  # leave out and count rows with a missing value, in place of refusing them"


def _id_lines(proposal: Proposal) -> Iterator[str]:
    identifiers = id_columns(proposal.unused)
    if (long := proposal.long) and long.id:
        yield f"  id: {_yaml(long.id.name)}  # matches each model's rows to the others'"
    elif long:
        candidates = f": {_either(column.name for column in identifiers)}" if identifiers else ""
        yield f"  id:  # the column that matches each model's rows to the others'{candidates}"
    elif unique := [column for column in identifiers if not column.repeats]:
        yield f"  # id: {_yaml(unique[0].name)}  # checks that no row comes twice"
    repeating = [column for column in identifiers if column.repeats and len(column.values) > MOST_SEGMENT_VALUES]
    for column in [] if long else repeating[:1]:
        yield f"  # cluster: {_yaml(column.name)}  # it repeats; this lets the intervals allow for that"
        yield f"  # one_case_per: {_yaml(column.name)}  # or this, if its rows are predictions for a single case"


def _optional_lines(proposal: Proposal) -> Iterator[str]:
    taken = [*_flags(proposal), *id_columns(proposal.unused)]
    wordy = [column for column in proposal.unused if column.floats is None and not column.is_dated]
    segments = [column for column in wordy if 2 <= len(column.values) <= MOST_SEGMENT_VALUES and column not in taken]
    if segments:
        yield f"  segments: [{', '.join(_yaml(column.name) for column in segments[:MOST_SEGMENTS])}]"
    for column in [column for column in proposal.unused if column.is_dated][:1]:
        yield f"  # period: {{column: {_yaml(column.name)}, every: month}}"
    for column in [each for each in proposal.unused if each.floats is not None and each.named(r"\bweight")][:1]:
        yield f"  # weight: {{column: {_yaml(column.name)}, kind: sampling}}  # or frequency"


def _model_lines(proposal: Proposal) -> Iterator[str]:
    for index, model in enumerate(proposal.models, 1):
        if long := proposal.long:
            for value in long.model.values:
                yield f"  - name: {_yaml(value[:NAME_LENGTH])}"
                yield f"    where: {_yaml(_equals(long.model, value))}"
                yield from _score_lines(model, proposal)
        else:
            name = model.candidates[0].name[:NAME_LENGTH] if len(model.candidates) == 1 else f"model {index}"
            yield f"  - name: {_yaml(name)}"
            yield from _score_lines(model, proposal)
    spare = [column for column in evidence.possible_scores(proposal.unused) if len(column.values) > 2]
    for key, columns in [] if proposal.long else [("score", spare[:MOST_MODELS]), ("flag", _flags(proposal))]:
        for column in columns:
            yield f"  # - {{name: {_yaml(column.name[:NAME_LENGTH])}, {key}: {_yaml(column.name)}}}"


def _score_lines(model: ProposedModel, proposal: Proposal) -> Iterator[str]:
    score, event = model.candidates[0], _yaml(proposal.likely_event or "")
    if len(model.candidates) > 1:
        yield f"    score:  # the column of scores for the event: {_either(each.name for each in model.candidates)}"
    elif model.complement:
        yield f"    score: {_yaml(score.name)}  # if the event is {event}; otherwise {_yaml(model.complement.name)}"
    else:
        yield f"    score: {_yaml(score.name)}"
    if model.is_reversed and not proposal.long:
        yield f"    direction: lower  # in these rows low scores go with {event}; check that the model means them to"
    else:
        yield "    direction: higher  # or lower, if low scores mean more risk"
    if score.is_share and not model.is_reversed:
        yield "    # probability: true  # if it is the chance of the event; adds calibration"
    yield "    # threshold:  # the number in use, or a method such as youden"


def _flags(proposal: Proposal) -> list[ColumnProfile]:
    """The columns of predicted classes: those that are named so, and hold the label's values."""
    outcomes = set(map(label_key, proposal.labels[0].values))
    predicted = [column for column in proposal.unused if column.named(evidence.PREDICTED)]
    return [column for column in predicted if set(map(label_key, column.values)) == outcomes]


def _equals(column: ColumnProfile, value: str) -> str:
    """The SQL condition that a column has a value."""
    name, text = column.name.replace('"', '""'), value.replace("'", "''")
    is_number = column.floats is not None and re.fullmatch(r"0|[1-9][0-9]*", value)
    return f'"{name}" = {value}' if is_number else f"\"{name}\" = '{text}'"


def _either(choices: Iterable[str]) -> str:
    return " or ".join(map(_yaml, choices))


def _yaml(text: str) -> str:
    """Plain where that is safe, and otherwise in quotes."""
    if re.fullmatch(r"\w([\w ./-]*\w)?", text) and text.lower() != "null":
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
