"""A first config for a score file. It proposes columns, and leaves every judgement to the user."""

import json
import os
import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from pathlib import Path

import polars as pl

from rankcut.config.job import SectionChecks, checked_job
from rankcut.errors import InputError
from rankcut.intake.batch import SourceColumn, as_text, is_absent
from rankcut.intake.request import ReadRequest, name_key
from rankcut.intake.sources.monitor import FileMonitor
from rankcut.intake.sources.source import open_file
from rankcut.intake.values import labels, numbers

LABEL = r"label|target|outcome|truth|actual|class|event|default|fraud|churn|bad|^y( |$)"
SCORE = r"score|prob|pred|risk|model|^(p|pd|s|m\d+)( |$)"
NOT_A_SCORE = r"\b(id|key|index|row|weight|w|amount|year|month|date)\b"
MOST_MODELS, MOST_SEGMENTS, MOST_SEGMENT_VALUES, SAMPLED_FILES = 6, 3, 12, 20


@dataclass(frozen=True)
class _ColumnProfile:
    name: str
    values: list[str]  # its distinct values, if they are few
    floats: pl.Series | None  # if it holds numbers
    is_dated: bool
    has_gaps: bool

    def named(self, pattern: str) -> bool:
        return bool(re.search(pattern, re.sub(r"[\W_]+", " ", name_key(self.name))))


def starter_config(scores: Path, folder: Path) -> str:
    """The text of a config that will stand in `folder`."""
    inside = scores.absolute().is_relative_to(folder.absolute()) or not scores.is_absolute()
    path = Path(os.path.relpath(scores, folder.resolve()) if inside else scores).as_posix()
    columns, sheet = _profiles(path, folder)
    two_valued = [column for column in columns if len(column.values) == 2]
    candidates = two_valued or [column for column in columns if column.named(LABEL) and len(column.values) == 1]
    if not candidates:
        raise InputError(f"{scores}: no column has just two values, so none can be the label. Add the outcomes.")
    label = max(candidates, key=lambda column: column.named(LABEL) and not column.named("pred|flag"))
    numeric = [column for column in columns if column is not label and column.floats is not None]
    plausible = [column for column in numeric if not column.named(NOT_A_SCORE) and not column.is_dated]
    graded = [column for column in plausible if len(column.values) not in (1, 2)] or plausible
    models = [column for column in graded if column.named(SCORE) or _is_share(column)] or graded
    if not models:
        raise InputError(f"{scores}: no column beside {label.name!r} holds numbers, so none can be a score.")
    models = models[:MOST_MODELS]
    rest = [column for column in columns if column is not label and not any(column is model for model in models)]
    outcomes = set(map(labels.label_key, label.values))
    flags = [c for c in rest if c.named("pred|flag") and set(map(labels.label_key, c.values)) == outcomes]
    wordy = [c for c in rest if c.floats is None and not c.is_dated and not any(c is flag for flag in flags)]
    segments = [column.name for column in wordy if 2 <= len(column.values) <= MOST_SEGMENT_VALUES]
    spare = [column for column in graded if not any(column is used for used in (*models, *flags))]
    weight = next((column.name for column in rest if column.floats is not None and column.named(r"\bweight")), None)
    dated = next((column.name for column in rest if column.is_dated), None)
    identifier = next((column.name for column in rest if column.named(r"\bid\b")), None)
    others = ", ".join(_yaml(column.name) for column in two_valued[:6] if column is not label)
    gaps = any(column.has_gaps for column in (label, *models))

    lines = [
        "# Check the columns proposed here, fill in data.event, and run this file with `rankcut run`.",
        "report:",
        f"  title: {_yaml(f'Review of {scores.name}')}",
        "",
        "data:",
        f"  path: {_yaml(path)}",
        *([f"  sheet: {_yaml(sheet)}"] if sheet else []),
        f"  label: {_yaml(label.name)}" + (f"  # other columns with two values: {others}" if others else ""),
        f"  event:  # the value that marks an event: {' or '.join(map(_yaml, label.values))}",
        "  missing: exclude  # some rows lack a label or a score; the report counts them"
        if gaps
        else "  # missing: exclude  # leave out and count rows with a missing value, in place of refusing them",
        *([f"  segments: [{', '.join(map(_yaml, segments[:MOST_SEGMENTS]))}]"] if segments else []),
        *([f"  # period: {{column: {_yaml(dated)}, every: month}}"] if dated else []),
        *([f"  # id: {_yaml(identifier)}  # checks that no row comes twice"] if identifier else []),
        *([f"  # weight: {{column: {_yaml(weight)}, kind: sampling}}  # or frequency"] if weight else []),
        "",
        "models:",
    ]
    for model in models:
        lines += [
            f"  - name: {_yaml(model.name[:100])}",
            f"    score: {_yaml(model.name)}",
            "    direction: higher  # or lower, if low scores mean more risk",
            *(
                ["    # probability: true  # if it is the chance of the event; adds calibration"]
                if _is_share(model)
                else []
            ),
            "    # threshold:  # the number in use, or a method such as youden",
        ]
    for key, columns in [("score", spare[:MOST_MODELS]), ("flag", flags)]:
        lines += [f"  # - {{name: {_yaml(c.name[:100])}, {key}: {_yaml(c.name)}}}" for c in columns]
    lines += [
        "",
        "# With thresholds and costs, the report also says which rule is cheapest.",
        "# cost_schemes:",
        "#   - name: standard",
        "#     false_positive:  # the cost of flagging a non-event",
        "#     false_negative:  # the cost of missing an event",
    ]
    return "\n".join(lines) + "\n"


def _profiles(path: str, folder: Path) -> tuple[list[_ColumnProfile], str | None]:
    """Each column, as the first rows of the first files show it; and the sheet, if it is a workbook."""
    text = "{report: {title: init}, models: {name: m, sensitivity: 1, specificity: 1}}"
    job = checked_job(text, "init", folder, date.today(), SectionChecks())
    monitor = FileMonitor(job, None)
    try:
        tables = [open_file(file, ReadRequest()) for file in monitor.files([path], "The score file")[:SAMPLED_FILES]]
    finally:
        monitor.stop()
    batches = [
        load_batch()
        for load_batch in islice((p for table in tables for p in islice(table.loaders(), 2)), SAMPLED_FILES)
    ]
    if not batches:
        raise InputError(f"{path} is empty: it has no rows.")
    names = {name_key(name): name for name in reversed(batches[0]) if all(name in batch for batch in batches)}
    profiles = [_profile([batch[name] for batch in batches]) for name in batches[0] if name in names.values()]
    sheet = re.fullmatch(r"Excel, sheet (.*?)(, header on row \d+)?", tables[0].reading)
    return profiles, sheet[1] if sheet and len(tables) == 1 else None


def _profile(parts: list[SourceColumn]) -> _ColumnProfile:
    text = as_text(pl.concat([as_text(part.values.unique()) for part in parts]).unique()).sort()
    absent = is_absent(text)
    few = text.filter(~absent).head(labels.MOST_SPELLINGS)
    values = list({labels.label_key(value): value for value in few}.values())
    try:  # either mark will do to tell numbers from text
        marks = numbers.decimal_marks_in([few]) or {"point"}
        floats = pl.concat(
            [numbers.to_floats(replace(part, mark=part.mark or max(marks), place=str)) for part in parts]
        )
    except InputError:
        floats = None
    dated = len(few) > 0 and few.str.contains(r"^\d{4}-\d\d(-\d\d|$)").all()
    return _ColumnProfile(parts[0].name, values, floats if len(few) else None, dated, absent.any())


def _is_share(column: _ColumnProfile) -> bool:
    return column.floats is not None and column.floats.is_between(0, 1).all()


def _yaml(text: str) -> str:
    """Plain where that is safe, and otherwise in quotes."""
    if re.fullmatch(r"\w([\w ./-]*\w)?", text) and text.lower() != "null":
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
