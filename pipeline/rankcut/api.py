"""The functions that notebooks and schedulers call."""

import os
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from rankcut.archive.stored import open_results, without_mail_settings
from rankcut.archive.verification import verified
from rankcut.config import Job
from rankcut.errors import InputError, VerificationError
from rankcut.report import documents, notebook
from rankcut.report.output_formats import Format, checked_formats
from rankcut.sections.results import Results
from rankcut.signoff import signing
from rankcut.signoff.checking import checked_sign_offs
from rankcut.signoff.listing import SignOffList
from rankcut.signoff.records import FiledSignOff, ReviewDecision
from rankcut.workflow.evaluate import evaluate
from rankcut.workflow.jobs import from_mapping, load
from rankcut.workflow.run import run

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

ConfigSource = str | PathLike[str] | Mapping[str, Any]
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Report:
    """Results, and the tables, charts and documents that can be made from them. Printing it shows the verdicts.

    Attributes:
        results: The content of results.json, as typed, frozen objects.
        folder: The sealed run, or None if nothing was written.

    Example:
        >>> report = rankcut.evaluate_config("configs/stated.yaml")
        >>> [cell.preferred for cell in report.results.decision.cells]
        ['B', 'A']
        >>> report.tables["assumptions"].columns[:3]
        ['Number', 'Id', 'Title']
        >>> pathlib.Path("review.xlsx").write_bytes(report.xlsx()) > 0
        True
    """

    results: Results
    folder: Path | None = None

    def __repr__(self) -> str:
        summary = self.results.summary
        return "\n".join(summary.lines)

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table in full, as a Polars frame, under the name of its sheet in the workbook."""
        return notebook.tables(self.results)

    @cached_property
    def charts(self) -> "dict[str, alt.TopLevelMixin]":
        """Every figure by name, as an Altair chart with its title and legend."""
        return notebook.charts(self.results)

    def html(self) -> str:
        """Draw the report as one HTML page that needs no other file.

        Raises:
            InputError: A template in `report.templates` is wrong.
            RankcutError: The charts could not be drawn.
        """
        return documents.draw(self.results, ["html"])["report.html"].decode()

    def pdf(self) -> bytes:
        """Draw the report, and return the bytes of a PDF/A file.

        Raises:
            InputError: The logo or a template in `report.templates` is wrong.
            RankcutError: The charts could not be drawn, or Pango or a font is missing.
        """
        return documents.draw(without_mail_settings(self.results), ["pdf"])["report.pdf"]

    def docx(self) -> bytes:
        """Return the bytes of a Word document with the same text, tables and figures as the HTML."""
        return documents.draw(self.results, ["docx"])["report.docx"]

    def xlsx(self) -> bytes:
        """Return the bytes of an Excel workbook with every table in full, one to a sheet."""
        return documents.draw(self.results, ["xlsx"])["report.xlsx"]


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
    names = checked_formats(formats.split(",") if isinstance(formats, str) else list(formats))
    if not send:
        done = run(_job(config, as_of), Path(out), names)
        return Report(done.results, done.folder)
    from rankcut.delivery import failure_mail, sending

    with failure_mail.job_with_failure_mail(lambda: _job(config, as_of)) as job:
        sending.check_ready(job, has_pdf="pdf" in names)
        done = run(job, Path(out), names)
        sending.deliver_new(done.folder)
    return Report(done.results, done.folder)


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
    frame: "pl.DataFrame | pl.LazyFrame | pd.DataFrame", config: Mapping[str, Any], *, as_of: date | str | None = None
) -> Report:
    """Compute the results for the rows of a frame, and write nothing.

    Args:
        frame: A Polars frame, eager or lazy, or a pandas frame, which needs the `pandas` extra.
        config: A mapping with a config's keys. It needs no title, and may not name a path, query or table in `data`.
        as_of: The report's date, as a date or as text such as "2026-12-31". The default is today.

    Returns:
        The report, with no `folder`.

    Raises:
        InputError: The config, the frame or the date is wrong.

    Example:
        >>> frame = polars.DataFrame({"fraud": [1, 1, 0, 0], "p": [0.9, 0.4, 0.6, 0.1]})
        >>> config = {"data": {"label": "fraud", "event": 1}, "models": [{"name": "new", "score": "p"}]}
        >>> rankcut.evaluate_frame(frame, config).results.ranking.models[0].auc
        0.75
    """
    data = config.get("data")
    if not isinstance(data, Mapping):
        raise InputError("The config needs a data section that names the label and the event.")
    for key in {"path", "query", "table"} & data.keys():
        raise InputError(f"data.{key} has no effect, since the frame supplies the rows. Remove it.")
    filled = {"report": {"title": "Model review"}, **config, "data": {"path": "frame", **data}}
    return Report(evaluate(_job(filled, as_of), frame=frame))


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


def _job(config: ConfigSource, as_of: date | str | None) -> Job:
    try:
        moment = datetime.fromisoformat(as_of) if isinstance(as_of, str) else as_of
    except ValueError:
        raise InputError(f"as_of is {as_of!r}, but must be a date such as 2026-12-31.") from None
    day = moment.date() if isinstance(moment, datetime) else moment
    return from_mapping(config, Path.cwd(), day) if isinstance(config, Mapping) else load(Path(config), day)
