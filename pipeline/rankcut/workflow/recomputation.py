"""Computing a sealed run's numbers again from its config and inputs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import isclose
from pathlib import Path
from typing import Any

from rankcut.archive.earlier import ROLE, Earlier, as_earlier
from rankcut.archive.manifest import RESULTS
from rankcut.archive.stored import SealedRun, open_run, runs_in
from rankcut.config.job import Job
from rankcut.errors import InputError, VerificationError
from rankcut.records.data import Input
from rankcut.runtime.progress import Progress, quiet
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.moved_inputs import moved_to

SHOWN = 20
# Another processor or library may round the last digits differently. Whole counts must be equal.
RELATIVE, ABSOLUTE = 1e-9, 1e-12
NOT_COMPUTED: dict[str, Any] = {"provenance": True, "report": {"look"}}
SENTENCES = re.compile(
    r"methods.*|summary\.(ranking|decision|agreement)"
    r"|.*\.(statement|title|message|description|origin|evidence|barred|tipping_points(\[\d+\])?|undefined\.\w+)"
)
NAMING_KEYS = ("name", "id", "metric", "a", "b", "model", "rule", "scenario", "cost_scheme", "period")
MOVED = "If the inputs have moved, name their folder with --inputs."


def recompute(run: SealedRun, inputs: Path | None = None, progress: Progress = quiet) -> list[str]:
    """Raise if anything differs. Return remarks on changed versions, which alone are no difference."""
    stored, job = run.results(), _for_audit(run.job(), inputs)
    earlier = _earlier(run, job)
    try:
        fresh = evaluate(job, compare=stored.comparison is not None, earlier=earlier, progress=progress)
    except InputError as error:
        raise VerificationError(f"The inputs are missing or no longer give a report:\n{error}\n{MOVED}") from None
    then, now = stored.provenance.versions, fresh.provenance.versions
    remarks = [
        f"{name} was {then[name]} and is now {now[name]}." for name in then if now.get(name, then[name]) != then[name]
    ]
    old, new = (results.model_dump(mode="json", exclude=NOT_COMPUTED) for results in (stored, fresh))
    found = list(_inputs(stored.provenance.inputs, fresh.provenance.inputs))  # first, since they explain the rest
    for path, was, is_now in _values(old, new, ""):
        # Another release may word the same finding differently.
        reworded = then.get("rankcut") != now["rankcut"] and SENTENCES.fullmatch(path)
        line = f"{path} is {_shown(was)} in the run, but {_shown(is_now)} when computed again."
        (remarks if reworded else found).append(f"Wording: {line}" if reworded else line)
    if found:
        raise VerificationError("\n".join(_first(found) + _first(remarks)))
    return _first(remarks)


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= SHOWN else [*lines[:SHOWN], f"... and {len(lines) - SHOWN:,} more."]


def _for_audit(job: Job, inputs: Path | None) -> Job:
    """Years later the inputs are past any max_age, and the logo and templates, which move no number, may be gone."""
    config = job.config
    report = config.report.model_copy(update={"logo": None, "templates": None})
    data = config.data and config.data.model_copy(update={"max_age": None})
    job = replace(job, config=config.model_copy(update={"report": report, "data": data}))
    return moved_to(job, inputs) if inputs else job


def _earlier(run: SealedRun, job: Job) -> Earlier | None:
    """The very run that was compared with, found by its hash. `previous` may mean another one by now."""
    source = next((item for item in run.manifest.inputs if item.role == ROLE), None)
    if source is None:
        return None
    recorded = Path(run.manifest.compared_with or "")
    nearby = [*runs_in(run.folder.resolve().parent), recorded, job.resolve(source.name), *runs_in(job.folder)]
    for folder in nearby:
        try:
            candidate = open_run(folder)
            if candidate.manifest.outputs[RESULTS].sha256 == source.sha256:
                return as_earlier(candidate, source.name)
        except (InputError, VerificationError, KeyError):
            continue
    raise VerificationError(f"The earlier run {recorded} is missing or has changed. Put a copy of it beside this one.")


def _inputs(stored: list[Input], fresh: list[Input]) -> Iterator[str]:
    """Matched by content, since a moved file may bear another name."""
    unmatched, gone = list(fresh), []
    for item in stored:
        if same := [other for other in unmatched if (other.role, other.sha256) == (item.role, item.sha256)]:
            unmatched.remove(same[0])
        else:
            gone.append(item)
    for item in gone:
        if renewed := [other for other in unmatched if (other.role, other.name) == (item.role, item.name)]:
            unmatched.remove(renewed[0])
            yield f"The input {item.name} has changed: its SHA-256 is {renewed[0].sha256}, not {item.sha256}."
        else:
            yield f"The input {item.name} is missing."
    for item in unmatched:
        yield f"The input {item.name} is extra: the run did not read it."


def _values(then: Any, now: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    """The path of each value that differs, with both versions of it."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from _values(then.get(key), now.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, (old, new) in enumerate(zip(then, now, strict=True)):
            names = [old[key] for key in NAMING_KEYS if isinstance(old, dict) and isinstance(old.get(key), str)]
            yield from _values(old, new, f"{path}[{', '.join(names) or index}]")
    elif isinstance(then, float) and isinstance(now, float) and isclose(then, now, rel_tol=RELATIVE, abs_tol=ABSOLUTE):
        return
    elif then != now:
        yield path, then, now


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "null" if value is None else "a record" if isinstance(value, dict) else repr(value)
