"""Emailing a sealed run to those who have not had its results."""

import shlex
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path
from time import sleep

from rankcut.archive.folders import replace
from rankcut.archive.manifest import PDF
from rankcut.archive.verification import verified
from rankcut.config.email import Email
from rankcut.config.job import Job
from rankcut.delivery.log import Log, locked_log
from rankcut.delivery.message import audience, compose
from rankcut.delivery.smtp import Outcome, Server, server_for, transmit
from rankcut.errors import DeliveryError, InputError, RankcutError
from rankcut.runtime.progress import quiet

Tell = Callable[[str], None]
LONGEST_WAIT = 60  # seconds between tries


def email_of(job: Job, *, has_pdf: bool) -> Email:
    if job.config.email is None:
        raise InputError(f"{job.document.name} has no email section, so there is nobody to send to. Add one.")
    if not has_pdf:
        raise InputError("The email attaches the PDF, so the run needs pdf in --format.")
    return job.config.email


def check_ready(job: Job, *, has_pdf: bool) -> None:
    """Refuse, before the work starts, a job whose report could not be sent."""
    server_for(job, email_of(job, has_pdf=has_pdf))


def deliver(folder: Path, *, again: bool = False, tell: Tell = quiet) -> None:
    run = verified(folder)
    job, results = run.job(), run.results()
    email = email_of(job, has_pdf=PDF in run.manifest.outputs)
    server, message = server_for(job, email), compose(email, run, results)
    with locked_log(run, results) as log:
        outcomes = _send(server, message, _due(audience(email, results), log, again, tell), log, tell)
    if sent := [recipient for recipient, outcome in outcomes.items() if outcome.status == "sent"]:
        tell(f"Sent to {', '.join(sent)}.")
    if failures := [f"{to}: {end.status}: {end.detail}" for to, end in outcomes.items() if end.status != "sent"]:
        advice = [
            f"To mail those who certainly have not had it: rankcut send {shlex.quote(str(folder))}",
            "If the email section is wrong, mend it and run the config again. Nobody is mailed twice.",
        ]
        raise DeliveryError("\n".join(["The report is whole, but its email failed.", *failures, *advice]))


def deliver_new(folder: Path, tell: Tell = quiet) -> None:
    """Send a run that was just made. Whatever fails now, the error must say that the report is whole."""
    try:
        deliver(folder, tell=tell)
    except (RankcutError, OSError) as error:
        raise DeliveryError(str(error)) from error


def write_dry_run(folder: Path, *, again: bool = False, tell: Tell = quiet) -> Path:
    """Write the message beside the run folder. It needs no server and no password, and is not logged."""
    run = verified(folder)
    results = run.results()
    email = email_of(run.job(), has_pdf=PDF in run.manifest.outputs)
    with locked_log(run, results) as log:
        path = log.path.with_name(f"{run.folder.resolve().name}.eml")
        replace(path, compose(email, run, results).as_bytes())
        due = _due(audience(email, results), log, again, tell)
    tell(f"Nothing was sent. It would go to {', '.join(due) or 'nobody'}.")
    return path


def _due(everyone: list[str], log: Log, again: bool, tell: Tell) -> list[str]:
    if again:
        return everyone
    sent = log.having("sent")
    unknown = log.having("unknown") - sent
    for group, why in [
        (sent, "had these results already"),
        (unknown, "may have had these results: the log says unknown"),
    ]:
        if skipped := [recipient for recipient in everyone if recipient.casefold() in group]:
            tell(f"Not mailed, as they {why}: {', '.join(skipped)}. `rankcut send --again` overrides this.")
    return [recipient for recipient in everyone if recipient.casefold() not in sent | unknown]


def _send(server: Server, message: EmailMessage, due: list[str], log: Log, tell: Tell) -> dict[str, Outcome]:
    """Only a recipient who certainly did not get the message is tried again."""
    outcomes: dict[str, Outcome] = {}
    message_id = str(message["Message-ID"])
    for attempt in range(server.settings.attempts):
        if not due:
            break
        if attempt:
            wait = min(2**attempt, LONGEST_WAIT)
            tell(f"Trying again in {wait} seconds, after: {outcomes[due[0]].detail}")
            sleep(wait)
        latest = transmit(server, message, due, lambda accepted: log.expect(accepted, message_id))
        log.record(latest, message_id)
        outcomes |= latest
        due = [recipient for recipient in due if latest[recipient].status == "deferred"]
    return outcomes
