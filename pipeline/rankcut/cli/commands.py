"""One function for each command. Each imports its own stages, so that a config error does not wait for Polars."""

import json
import shlex
from datetime import date
from pathlib import Path
from typing import Literal

from rankcut.cli.single_run import RunOptions, run_one
from rankcut.cli.terminal import emit, key_password, say, stages
from rankcut.errors import InputError, VerificationError
from rankcut.text.messages import how_many
from rankcut.text.spelling import counted
from rankcut.workflow.jobs import load

WITHOUT_OUTCOME = {"no_outcome": "with no outcome", "immature": "too recent to have an outcome"}


def run(configs: list[Path], out: Path, formats: list[str], as_of: date | None, send: bool, workers: int | None) -> int:
    options = RunOptions(out, formats, as_of, send)
    if len(configs) == 1:
        return run_one(configs[0], options)
    from rankcut.cli.several_runs import run_several

    return run_several(configs, options, workers)


def init(scores: Path | str, label: str | None, event: str | None, encoding: str, out: Path) -> None:
    from rankcut.archive.folders import write_new
    from rankcut.intake import starter_config

    emit(*write_new(out.parent, {out.name: starter_config(scores, out.parent, label, event, encoding).encode()}))
    say(f"Check {out} and fill in any blank key, then: rankcut run {shlex.quote(str(out))}")


def check(config: Path, as_of: date | None) -> None:
    job = load(config, as_of)
    if job.config.schedule:
        from rankcut.delivery.timetable import timetable

        timetable(job)
    with stages() as progress:
        from rankcut.archive.earlier import find_earlier
        from rankcut.workflow.evaluate import check as check_data
        from rankcut.workflow.heading import heading

        find_earlier(job, runs=[])
        data = check_data(job, progress)
    if data is None:
        say(f"{config} is valid. It reads no data.")
        return
    with heading(job).worded():
        found = [counted(data.rows_used, "row"), how_many(data.events, "event")] if data.label else []
        found += [f"{counted(each.rows, 'row')} {WITHOUT_OUTCOME[each.reason]}" for each in data.unlabelled]
        say(f"{config} and its data are valid: {', '.join(found)}.")
        say(*(f"Left out, {counted(exclusion.rows, 'row')}: {exclusion.reason}" for exclusion in data.excluded))


def render(folder: Path, out: Path, formats: list[str]) -> None:
    from rankcut.archive.folders import check_destination, write_new
    from rankcut.archive.manifest import RESULTS
    from rankcut.archive.stored import open_results, without_mail_settings
    from rankcut.report.documents import draw

    results = without_mail_settings(open_results(folder))
    check_destination(out)
    with stages() as progress:
        files = draw(results, [name for name in formats if name != "json"], progress)
    write_new(out, files | ({RESULTS: results.to_json()} if "json" in formats else {}))
    emit(out)


def verify(folder: Path, recompute: bool, inputs: Path | None, digest: str | None, trust: Path | None) -> None:
    from rankcut.archive.verification import edited_documents, verified
    from rankcut.signoff.checking import checked_sign_offs
    from rankcut.signoff.wording import describe_checked

    if inputs and not inputs.is_dir():
        raise InputError(f"--inputs is {inputs}, but must be the folder that holds the inputs now.")
    sealed = verified(folder, digest)
    edited = edited_documents(sealed)
    unchanged = sealed.manifest.outputs.keys() - edited
    say(f"{counted(len(unchanged), 'file')} match the manifest, whose SHA-256 is {sealed.digest}.")
    for name in edited:
        say(f"{name} is an edited copy, for which the run does not vouch. `rankcut render` draws the original again.")
    sign_offs = checked_sign_offs(sealed, trust)
    say(*describe_checked(sign_offs, trusted=trust is not None))
    if sign_offs.problems:
        raise VerificationError("\n".join(sign_offs.problems))
    if recompute or inputs:
        from rankcut.workflow.recomputation import recompute as compute_again

        with stages() as progress:
            remarks = compute_again(sealed, inputs, progress)
        say(*remarks)


def sign(
    folder: Path, role: str, decision: str, comment: str | None, key: Path | None, pdf: Path | None, print_reason: bool
) -> None:
    from rankcut.signoff import signing, wording
    from rankcut.signoff.listing import list_sign_offs

    pending = signing.prepare(folder, role, decision, comment)
    if key:
        filed = signing.sign_with_key(pending, key, key_password)
    elif pdf:
        filed = signing.file_signed_copy(pending, pdf)
    else:
        emit(pending.attestation.statement)
        return
    say(*wording.describe(filed.record))
    if not filed.record.decision_is_signed:
        say(f"To sign the decision too, sign again with this as the reason: {filed.record.statement}")
    say(*wording.not_signed(list_sign_offs(pending.run)))
    emit(filed.pdf)


def pack(
    folders: list[Path], out: Path, formats: list[str], as_of: date | None, title: str, reviewer: list[str]
) -> None:
    if others := sorted(set(formats) - {"html", "pdf", "json"}):
        raise InputError(f"A pack cannot be written as {others[0]}. Choose from html, pdf and json.")
    with stages() as progress:
        from rankcut.pack.concerns import summary_lines
        from rankcut.workflow.pack import PackOptions, make_pack

        options = PackOptions(out, formats, as_of or date.today(), title, list(dict.fromkeys(reviewer)))
        folder, packed = make_pack(folders, options, progress)
    say(*summary_lines(packed.entries))
    emit(folder)


def send(folder: Path, dry_run: bool, again: bool, unknown: Literal["resend", "received"] | None) -> None:
    from rankcut.delivery.sending import deliver, write_dry_run

    if dry_run:
        emit(write_dry_run(folder, again=again, unknown=unknown, tell=say))
    else:
        deliver(folder, again=again, unknown=unknown, tell=say)


def schedule(config: Path, out: Path, formats: list[str], scheduler: str, no_send: bool, env_file: Path | None) -> None:
    from rankcut.delivery.schedulers import SCHEDULERS, scheduled_run, warnings_for

    scheduled = scheduled_run(load(config), config, out, formats, send=not no_send, env_file=env_file)
    emit(SCHEDULERS[scheduler](scheduled))
    say(*warnings_for(scheduler, scheduled))


def schema(subject: str) -> None:
    from rankcut.cli.reference import DIALECT, described_schema, json_schema, reference_page
    from rankcut.sections.results import Results

    if subject == "reference":
        emit(reference_page())
    else:
        emit(json.dumps(json_schema() if subject == "config" else DIALECT | described_schema(Results), indent=1))
