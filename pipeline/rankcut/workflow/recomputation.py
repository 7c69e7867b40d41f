"""Computing a sealed run's numbers again from its config and inputs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic_core import from_json

from rankcut.archive.earlier import Earlier, as_earlier
from rankcut.archive.manifest import RESULTS
from rankcut.archive.stored import SealedRun, open_run, runs_in
from rankcut.config.job import Job
from rankcut.errors import InputError, VerificationError
from rankcut.records.data import DATA_FRAME, PREVIOUS_REPORT, Input
from rankcut.runtime.progress import Progress, quiet
from rankcut.workflow.differences import differences
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.moved_inputs import moved_to
from rankcut.workflow.revisions import IN_WORDS, reproducible_parts

SHOWN = 20
NOT_COMPUTED = ("provenance", "report.look")
MOVED = "If the inputs have moved, name their folder with --inputs."


def recompute(run: SealedRun, inputs: Path | None = None, progress: Progress = quiet) -> list[str]:
    """Raise if anything differs. Otherwise return lines that name any changed versions, and say what was checked."""
    if any(item.name == DATA_FRAME and item.bytes is None for item in run.manifest.inputs):
        raise InputError(
            f"{run.folder}: its rows came from a data frame, which a run does not keep, so it cannot be recomputed "
            "here. Pass the frame and the run's config.yaml to rankcut.evaluate_frame, and compare the results."
        )
    stored, job = run.results(), _for_audit(run.job(), inputs)
    versions = {item.table: item.version for item in run.manifest.inputs if item.table and item.version is not None}
    job = replace(job, table_versions=versions)
    earlier = _earlier(run, job)
    try:
        fresh = evaluate(job, compare=stored.comparison is not None, earlier=earlier, progress=progress, any_size=True)
    except InputError as error:
        raise VerificationError(f"The inputs are missing or no longer give a report:\n{error}\n{MOVED}") from None
    then, now = stored.provenance.versions, fresh.provenance.versions
    remarks = [
        f"{name} was {then[name]} and is now {now[name]}." for name in then if now.get(name, then[name]) != then[name]
    ]
    found = list(_inputs(stored.provenance.inputs, fresh.provenance.inputs))  # first, since they explain the rest
    old, new = from_json(run.read(RESULTS)), fresh.model_dump(mode="json")
    checked = "The inputs are unchanged, and give the same numbers."
    if (stored.provenance.release, old["format_version"]) != (fresh.provenance.release, fresh.format_version):
        old, new = reproducible_parts(old, new)
        checked = (
            f"The inputs are unchanged, and so are {IN_WORDS}. "
            f"To check the rest, run this command with rankcut {stored.provenance.release}, which made the run."
        )
    found += [str(difference) for difference in differences(old, new) if not difference.field.startswith(NOT_COMPUTED)]
    if found:
        raise VerificationError("\n".join(_first(found, SHOWN) + remarks))
    return [*remarks, checked]


def _first(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"... and {len(lines) - most:,} more."]


def _for_audit(job: Job, inputs: Path | None) -> Job:
    """Years later the inputs are past any max_age, and the logo and templates, which move no number, may be gone."""
    config = job.config
    report = config.report.model_copy(update={"logo": None, "templates": None, "word_template": None})
    data = config.data and config.data.model_copy(update={"max_age": None})
    job = replace(job, config=config.model_copy(update={"report": report, "data": data}))
    return moved_to(job, inputs) if inputs else job


def _earlier(run: SealedRun, job: Job) -> Earlier | None:
    """The very run that was compared with, found by its hash. `previous` may mean another one by now."""
    source = next((item for item in run.manifest.inputs if item.role == PREVIOUS_REPORT), None)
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
