"""The functions that notebooks and schedulers call."""

import os
import warnings
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import polars as pl

from rankcut.archive.stored import open_results
from rankcut.archive.verification import verified
from rankcut.config.job import MAPPING, Job
from rankcut.errors import InputError, SeriesWarning, VerificationError
from rankcut.report.output_formats import Format, checked_formats
from rankcut.runtime.process import refuse_forked_process
from rankcut.signoff import signing
from rankcut.signoff.checking import checked_sign_offs
from rankcut.signoff.listing import SignOffList
from rankcut.signoff.records import FiledSignOff, ReviewDecision
from rankcut.workflow.api_report import Report as Report
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.frame_jobs import frame_job
from rankcut.workflow.jobs import as_yaml, from_text, read_config
from rankcut.workflow.run import run

if TYPE_CHECKING:
    import pandas as pd

ConfigSource = str | PathLike[str] | Mapping[str, Any]
Frame: TypeAlias = "pl.DataFrame | pl.LazyFrame | pd.DataFrame"
T = TypeVar("T")


def run_config(
    config: ConfigSource,
    *,
    out: str | PathLike[str] = "reports",
    formats: Collection[Format] = ("html", "pdf"),
    as_of: date | str | None = None,
    send: bool = False,
) -> Report:
    """Make the report and seal it in a new folder, as `rankcut run` does.

    Args:
        config: The path of a YAML config, or a mapping with the same keys. Paths in a mapping start from the working
            directory.
        out: The folder under which runs are kept.
        formats: Any of "html", "pdf", "docx", "xlsx" and "json". results.json is always written.
        as_of: The report's date, as a date or as text such as "2026-12-31". The default is today.
        send: Whether to email the report to those in the config's `email` section who have not had these results,
            and any failure to `email.on_failure`.

    Returns:
        The report, with its `folder`. A red limit raises nothing: read `results.red_limit_breached`.

    Raises:
        InputError: The config, the data or an argument is wrong. No run is left.
        DeliveryError: The run is sealed, but its email failed, now or in an earlier try that was never confirmed.
        RankcutError: The environment failed, such as a full disk or a database that is down.

    Example:
        >>> report = rankcut.run_config("configs/stated.yaml", out="reports", formats=["json"])
        >>> sorted(path.name for path in report.folder.iterdir())
        ['config.yaml', 'manifest.json', 'results.json']
    """
    return _sealed(lambda: _job(config, as_of), None, out, formats, send)


def evaluate_config(config: ConfigSource, *, as_of: date | str | None = None) -> Report:
    """Compute a config's results, and write nothing. `report.compare_with` is not acted on.

    Args:
        config: The path of a YAML config, or a mapping with the same keys. Paths in a mapping start from the working
            directory.
        as_of: The report's date, as a date or as text such as "2026-12-31". The default is today.

    Returns:
        The report, with no `folder`.

    Raises:
        InputError: The config, the data or the date is wrong.
        RankcutError: The environment failed, such as a database that is down.

    Example:
        >>> rankcut.evaluate_config("configs/stated.yaml", as_of="2026-12-31").results.report.as_of
        datetime.date(2026, 12, 31)
    """
    return Report(evaluate(_job(config, as_of)))


def evaluate_frame(
    frame: Frame,
    config: ConfigSource,
    *,
    choose_on: "Frame | None" = None,
    reference: "Frame | None" = None,
    as_of: date | str | None = None,
) -> Report:
    """Compute the results for the rows of a frame, and write nothing.

    Args:
        frame: A Polars frame, eager or lazy, or a pandas frame, which needs the `pandas` extra. It takes the place
            of any path, query or table in `data`.
        config: The path of a YAML config, or a mapping with the same keys. It needs no title.
        choose_on: Other rows on which to choose thresholds, in place of `data.choose_on.path`.
        reference: Other rows to compare with, in place of `data.reference.path`.
        as_of: The report's date, as a date or as text such as "2026-12-31". The default is today.

    Returns:
        The report, with no `folder`.

    Raises:
        InputError: The config, a frame or the date is wrong.

    Example:
        >>> frame = polars.DataFrame({"fraud": [1, 1, 0, 0], "p": [0.9, 0.4, 0.6, 0.1]})
        >>> config = {"data": {"label": "fraud", "event": 1}, "models": [{"name": "new", "score": "p"}]}
        >>> rankcut.evaluate_frame(frame, config).results.ranking.models[0].auc
        0.75
    """
    return Report(evaluate(_frame_job(config, as_of, frame, choose_on=choose_on, reference=reference), frame=frame))


def run_frame(
    frame: Frame,
    config: ConfigSource,
    *,
    choose_on: "Frame | None" = None,
    reference: "Frame | None" = None,
    out: str | PathLike[str] = "reports",
    formats: Collection[Format] = ("html", "pdf"),
    as_of: date | str | None = None,
    send: bool = False,
) -> Report:
    """Make the report on the rows of a frame, and seal it in a new folder. The run keeps their hash, not the rows.

    Args:
        frame: As for `evaluate_frame`.
        config: As for `evaluate_frame`.
        choose_on: As for `evaluate_frame`.
        reference: As for `evaluate_frame`.
        out: As for `run_config`.
        formats: As for `run_config`.
        as_of: As for `run_config`.
        send: As for `run_config`.

    Returns:
        The report, with its `folder`.

    Raises:
        InputError: The config, a frame or an argument is wrong. No run is left.
        DeliveryError: The run is sealed, but its email failed.
        RankcutError: The environment failed, such as a full disk.

    Example:
        >>> frame = polars.DataFrame({"fraud": [1, 1, 0, 0], "p": [0.9, 0.4, 0.6, 0.1]})
        >>> config = {"data": {"label": "fraud", "event": 1}, "models": [{"name": "new", "score": "p"}]}
        >>> rankcut.run_frame(frame, config, formats=["json"]).folder.parent.name
        'model-review'
    """
    make_job = partial(_frame_job, config, as_of, frame, choose_on=choose_on, reference=reference)
    return _sealed(make_job, frame, out, formats, send)


def open_run(folder: str | PathLike[str]) -> Report:
    """Open a stored run, of this release or an earlier one. It needs no data.

    Args:
        folder: A run folder. Its results.json is checked against its manifest.

    Returns:
        The report as it was sealed.

    Raises:
        InputError: The folder holds no run, or its results.json is unreadable or comes from a newer release.
        VerificationError: results.json differs from the manifest, or the manifest is damaged.

    Example:
        >>> made = rankcut.run_config("configs/stated.yaml", formats=["json"])
        >>> rankcut.open_run(made.folder).results == made.results
        True
    """
    return Report(open_results(Path(folder)), Path(folder))


def sign_run(
    folder: str | PathLike[str],
    *,
    role: str,
    decision: ReviewDecision,
    key: str | PathLike[str] | None = None,
    password: str | None = None,
    pdf: str | PathLike[str] | None = None,
    comment: str | None = None,
) -> FiledSignOff:
    """Add a reviewer's sign-off beside a run, as `rankcut sign` does. It needs the `sign` extra.

    Args:
        folder: A run folder with a PDF. It is not changed.
        role: One of `report.reviewers`, or any role if the report names none.
        decision: "approved", "conditional" or "rejected".
        key: A PKCS #12 file with the reviewer's key and certificate.
        password: The key's password. The default is RANKCUT_KEY_PASSWORD; there is no prompt.
        pdf: In place of `key`, a copy of the run's PDF that the reviewer signed in another program.
        comment: Text to sign with the decision, such as its conditions.

    Returns:
        The sign-off: its `record`, and the path of the signed `pdf`.

    Raises:
        InputError: An argument is wrong, the key cannot sign, or `pdf` is not this run's PDF, validly signed.
        VerificationError: The run differs from its manifest.
        RankcutError: pyHanko is missing, or the sign-off cannot be written.

    Example:
        >>> run = rankcut.run_config("configs/stated.yaml", formats=["pdf"]).folder
        >>> signed = rankcut.sign_run(run, role="Model Risk", decision="approved", key="ann.p12", password="secret")
        >>> signed.record.signer, signed.record.decision_is_signed
        ('Ann', True)
    """
    pending = signing.prepare(Path(folder), role, decision, comment)
    if key and not pdf:
        secret = os.environ.get("RANKCUT_KEY_PASSWORD") if password is None else password
        return _outside_event_loop(lambda: signing.sign_with_key(pending, Path(key), lambda: secret))
    if pdf and not key:
        return _outside_event_loop(lambda: signing.file_signed_copy(pending, Path(pdf)))
    raise InputError("Give either key, to sign here, or pdf, to file a copy that was signed elsewhere.")


def verify_run(folder: str | PathLike[str], *, trust: str | PathLike[str] | None = None) -> SignOffList:
    """Check a run against its manifest, and check its sign-offs, as `rankcut verify` does.

    The run's Word document may have been edited: only its other files are the record.

    Args:
        folder: A run folder.
        trust: A file of the authorities that may certify a signer. Without it, a signer's name is only a claim.

    Returns:
        The sign-offs in `filed`, oldest first, and the other reviewers in `not_signed`.

    Raises:
        VerificationError: A file or a sign-off has changed, or no authority in `trust` vouches for a signer.
        InputError: The folder holds no run, or `trust` holds no certificate.
        RankcutError: There is a signature to check, and pyHanko is missing.

    Example:
        >>> rankcut.verify_run(rankcut.run_config("configs/stated.yaml", formats=["json"]).folder).filed
        []
    """
    sealed = verified(Path(folder))
    sign_offs = _outside_event_loop(lambda: checked_sign_offs(sealed, None if trust is None else Path(trust)))
    if sign_offs.problems:
        raise VerificationError("\n".join(sign_offs.problems))
    return sign_offs


def _outside_event_loop(work: Callable[[], T]) -> T:
    """pyHanko starts an event loop, which cannot be done in a thread that has one, as a notebook's has."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def _sealed(
    make_job: Callable[[], Job], frame: Any, out: str | PathLike[str], formats: Collection[Format], send: bool
) -> Report:
    names = checked_formats(formats.split(",") if isinstance(formats, str) else list(formats))
    if send:
        from rankcut.delivery import failure_mail, sending

        with failure_mail.job_with_failure_mail(make_job) as job:
            sending.check_ready(job, has_pdf="pdf" in names)
            done = run(job, Path(out), names, frame=frame)
            sending.deliver_new(done.folder)
    else:
        done = run(make_job(), Path(out), names, frame=frame)
    if done.remark:
        warnings.warn(done.remark, SeriesWarning, stacklevel=3)
    return Report(done.results, done.folder)


def _job(config: ConfigSource, as_of: date | str | None) -> Job:
    refuse_forked_process()
    return from_text(*_written(config), _day(as_of))


def _frame_job(config: ConfigSource, as_of: date | str | None, frame: Any, **others: Any) -> Job:
    refuse_forked_process()
    if frame is None:
        raise InputError("The frame is None, but must be a Polars or pandas frame.")
    return frame_job(*_written(config), _day(as_of), {key: rows for key, rows in others.items() if rows is not None})


def _written(config: ConfigSource) -> tuple[str, str, Path]:
    """A config's text, its name in messages, and the folder that its paths start from."""
    if isinstance(config, Mapping):
        return as_yaml(config), MAPPING, Path.cwd()
    if not isinstance(config, str | PathLike):
        raise InputError(f"The config is a {type(config).__name__}, but must be a path or a mapping.")
    return read_config(Path(config)), Path(config).name, Path(config).absolute().parent


def _day(as_of: date | str | None) -> date | None:
    try:
        moment = as_of if as_of is None or isinstance(as_of, date) else datetime.fromisoformat(as_of)
    except (ValueError, TypeError):
        raise InputError(f"as_of is {as_of!r}, but must be a date such as 2026-12-31.") from None
    return moment.date() if isinstance(moment, datetime) else moment
