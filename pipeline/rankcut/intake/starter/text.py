"""A proposal as the lines of a commented config.

A line that the user may switch on has a # and no space after it, so that removing just the # leaves it in line with its
neighbours. Remarks on lines of their own have two.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from rankcut.intake.starter import evidence
from rankcut.intake.starter.layout import MOST_MODELS, id_columns, is_constant_within
from rankcut.intake.starter.profiles import ColumnProfile
from rankcut.intake.starter.proposal import Proposal, ProposedModel
from rankcut.intake.values.labels import label_key

MOST_SEGMENTS, MOST_SEGMENT_VALUES, NAME_LENGTH = 3, 12, 100
EXAMPLE_FLAG_RATE = 0.1
CASE_NOUNS = (
    r"claim|policy|loan|account|customer|client|member|patient|stay|visit|transaction|payment|order|application"
)
EVENT_NOUNS = r"fraud|default|lapse|readmission|chargeback|cancellation|failure"
AMOUNTS = r"\b(amount|exposure|ead|balance|premium)\b"
COSTS = """\
#cost_schemes:
#  - name: standard
#    unit: USD
#    loss: 1000  # what an event costs if nothing is done{per_case}
#    actions:
#      flag:
#        cost: 50  # of acting on one case, whatever its outcome
#        stops: 60%  # the share of an event's loss that acting prevents
#        harm: 0  # the further cost of acting on a non-event
#    source: Example figures from rankcut init, not estimates  # the report prints this
"""


def config_text(proposal: Proposal, title: str, source: Mapping[str, str]) -> str:
    """`source` holds the keys under `data` that say how to open the file."""
    amounts = [column for column in proposal.unused if column.floats is not None and column.named(AMOUNTS)]
    lines = [
        "## Check the columns proposed here, fill in the blank keys, and run this file with `rankcut run`.",
        "## To use a line that starts with a single #, remove the #.",
        "report:",
        f"  title: {_yaml(title)}",
        f"  #terms: {_terms(proposal, source['path'])}  # your own nouns, in the singular and the plural",
        "",
        "data:",
        *(f"  {key}: {_yaml(text)}" for key, text in source.items()),
        *_class_lines(proposal),
        *_outcome_lines(proposal),
        *_id_lines(proposal),
        *_optional_lines(proposal),
        "",
        "models:",
        *_model_lines(proposal),
        "",
        "## For advice on what to do, use the thresholds above and all the lines below, with figures of your own.",
        f"#champion: {_yaml(_model_names(proposal)[0])}  # the model in use today, or `flag nobody` if there is none",
        COSTS.format(per_case=f"; or {{column: {_yaml(amounts[0].name)}}}" if amounts else ""),
    ]
    return "\n".join(lines)


def _terms(proposal: Proposal, path: str) -> str:
    """The nouns that the names of the id and the label suggest, or else the file's name, or else the usual ones."""
    file = path.rpartition("/")[2]

    def forms(columns: Iterable[ColumnProfile | None], nouns: str, usual: str) -> str:
        found = (noun for column in columns if column for noun in nouns.split("|") if column.named(rf"\b{noun}"))
        in_file_name = (noun for noun in nouns.split("|") if re.search(rf"(?i)(?<![a-z]){noun}s?(?![a-z])", file))
        noun = next(chain(found, in_file_name), usual)
        return f"[{noun}, {re.sub('(?<![aeiou])y$', 'ie', noun)}s]"

    identifiers = [column for column in id_columns(proposal.unused) if not column.repeats]
    cases = [proposal.followed_case, proposal.long.id if proposal.long else None, *identifiers]
    return f"{{case: {forms(cases, CASE_NOUNS, 'case')}, event: {forms([proposal.label], EVENT_NOUNS, 'event')}}}"


def _class_lines(proposal: Proposal) -> Iterator[str]:
    if not (rows := proposal.class_rows):
        return
    yield "  ## Each case has a row for each class's probability, so only the rows of the event's class are used."
    if rows.value:
        yield f"  where: {_yaml(_equals(rows.column, rows.value))}"
    else:  # a blank key would select every row, and this is refused until it is filled in
        unfinished = _equals(rows.column, "").removesuffix("''")
        yield f"  where: {_yaml(unfinished)}  # end it with {_either(rows.column.values)}, in single quotes"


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
        yield "  #missing: exclude  # leave out and count rows with a missing value, in place of refusing them"


def _id_lines(proposal: Proposal) -> Iterator[str]:
    identifiers = id_columns(proposal.unused)
    if (long := proposal.long) and long.id:
        yield f"  id: {_yaml(long.id.name)}  # matches each model's rows to the others'"
    elif long:
        candidates = f": {_either(column.name for column in identifiers)}" if identifiers else ""
        yield f"  id:  # the column that matches each model's rows to the others'{candidates}"
    elif unique := [column for column in identifiers if not column.repeats]:
        yield f"  #id: {_yaml(unique[0].name)}  # checks that no row comes twice"
    repeating = [column for column in identifiers if column.repeats and len(column.values) > MOST_SEGMENT_VALUES]
    if case := proposal.followed_case:
        yield f"  #one_case_per: {_yaml(case.name)}  # it is scored at several times; to judge each row, write cluster"
        yield from _timing_lines(proposal)
    elif repeating and not long:
        yield "  ## If the rows of one value are predictions for a single case, write one_case_per in place of cluster."
        yield f"  #cluster: {_yaml(repeating[0].name)}  # it repeats; this lets the intervals allow for that"


def _timing_lines(proposal: Proposal) -> Iterator[str]:
    """Offer timed alerts if a column says when the event began, and another of its form when each row was scored."""
    for onset in [column for column in proposal.unused if column.named(r"\bonset\b")][:1]:
        others = [column for column in proposal.unused if column is not onset]
        times = [each for each in others if (each.is_dated if onset.is_dated else each.named(r"\bhours?\b"))]
        if times and len(onset.values) > 2:
            unit = "" if onset.is_dated else ", unit: hours"
            yield f"  #timing: {{at: {_yaml(times[0].name)}, onset: {_yaml(onset.name)}{unit}}}  # with one_case_per"


def _optional_lines(proposal: Proposal) -> Iterator[str]:
    case = proposal.followed_case
    taken = [*_flags(proposal), *id_columns(proposal.unused), case]
    steady = [column for column in proposal.unused if not case or is_constant_within(column, case)]
    wordy = [column for column in steady if column.floats is None and not column.is_dated]
    segments = [column for column in wordy if 2 <= len(column.values) <= MOST_SEGMENT_VALUES and column not in taken]
    if segments:
        yield f"  segments: [{', '.join(_yaml(column.name) for column in segments[:MOST_SEGMENTS])}]"
    for column in [column for column in proposal.unused if column.is_dated and not column.named("onset")][:1]:
        yield f"  #period: {{column: {_yaml(column.name)}, every: month}}"
    for column in [each for each in steady if each.floats is not None and each.named(r"\bweight")][:1]:
        yield f"  #weight: {{column: {_yaml(column.name)}, kind: sampling}}  # or frequency"


def _model_names(proposal: Proposal) -> list[str]:
    if proposal.long:
        return [value[:NAME_LENGTH] for value in proposal.long.model.values]
    return [
        model.candidates[0].name[:NAME_LENGTH] if len(model.candidates) == 1 else f"model {index}"
        for index, model in enumerate(proposal.models, 1)
    ]


def _model_lines(proposal: Proposal) -> Iterator[str]:
    for index, name in enumerate(_model_names(proposal)):
        yield f"  - name: {_yaml(name)}"
        if long := proposal.long:
            yield f"    where: {_yaml(_equals(long.model, long.model.values[index]))}"
        yield from _score_lines(proposal.models[0 if long else index], proposal)
    codes = [proposal.followed_case, *id_columns(proposal.unused)]
    spare = [each for each in evidence.possible_scores(proposal.unused) if len(each.values) > 2 and each not in codes]
    for key, columns in [] if proposal.long else [("score", spare[:MOST_MODELS]), ("flag", _flags(proposal))]:
        for column in columns:
            yield f"  #- {{name: {_yaml(column.name[:NAME_LENGTH])}, {key}: {_yaml(column.name)}}}"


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
        yield "    #probability: true  # if it is the chance of the event; adds calibration"
    if score.floats is not None:
        is_lower = model.is_reversed and not proposal.long
        example = score.floats.quantile(EXAMPLE_FLAG_RATE if is_lower else 1 - EXAMPLE_FLAG_RATE)
        yield f"    #threshold: {example:.4g}  # an example; write the number in use, or a method such as youden"


def _flags(proposal: Proposal) -> list[ColumnProfile]:
    """The columns of predicted classes: those that are named so, and hold the label's values."""
    outcomes = set(map(label_key, proposal.labels[0].values))
    predicted = [column for column in proposal.unused if column.named(evidence.PREDICTED)]
    return [column for column in predicted if set(map(label_key, column.values)) == outcomes]


def _equals(column: ColumnProfile, value: str) -> str:
    """The SQL condition that a column has a value."""
    name = column.name.replace('"', '""')
    is_number = column.floats is not None and re.fullmatch(r"0|[1-9][0-9]*", value)
    return f'"{name}" = {value if is_number else _sql_text(value)}'


def _sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _either(choices: Iterable[str]) -> str:
    return " or ".join(map(_yaml, choices))


def _yaml(text: str) -> str:
    """Plain where that is safe, and otherwise in quotes."""
    if re.fullmatch(r"\w([\w ./-]*\w)?", text) and text.lower() != "null":
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
