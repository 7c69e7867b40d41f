"""Emailing a sealed run to those who have not had its results."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rankcut.archive.folders import replace
from rankcut.archive.manifest import PDF
from rankcut.archive.verification import verified
from rankcut.config.email import Email
from rankcut.config.job import Job
from rankcut.delivery.addresses import address_key
from rankcut.delivery.log import DeliveryLog, locked_log
from rankcut.delivery.message import encode
from rankcut.delivery.outcomes import Outcome
from rankcut.delivery.report_mail import audience, report_mail
from rankcut.delivery.retries import Tell, send
from rankcut.delivery.server import check_sender, server_for
from rankcut.errors import DeliveryError, InputError, RankcutError
from rankcut.runtime.progress import quiet

IfUnknown = Literal["resend", "received"] | None  # what the user says to do about an earlier `unknown`


@dataclass(frozen=True)
class Recipients:
    due: list[str]  # to be mailed now
    in_doubt: list[str]  # not to be mailed, though the log cannot say that they have had the results


def email_of(job: Job, *, has_pdf: bool) -> Email:
    email = job.config.email
    if email is None:
        raise InputError(f"{job.document.name} has no email section, so there is nobody to send to. Add one.")
    if email.attach == "pdf" and not has_pdf:
        raise InputError(
            "The email attaches the PDF, so the run needs pdf in --format. Or set email.attach.", cause="pdf_left_out"
        )
    check_sender(job, email)
    return email


def check_ready(job: Job, *, has_pdf: bool) -> None:
    """Refuse, before the work starts, a job whose report could not be sent."""
    server_for(job, email_of(job, has_pdf=has_pdf))


def deliver(folder: Path, *, again: bool = False, unknown: IfUnknown = None, tell: Tell = quiet) -> None:
    """Raises a DeliveryError unless everyone is known to have the results, from now or from before."""
    run = verified(folder)
    job, results = run.job(), run.results()
    email = email_of(job, has_pdf=PDF in run.manifest.outputs)
    server = server_for(job, email)
    with locked_log(run) as log:
        recipients = _recipients(audience(email, results), log, again, unknown, tell)
        outcomes = dict.fromkeys(recipients.in_doubt, Outcome("unknown", "an earlier try was never confirmed"))
        if outcomes and unknown == "received":
            log.record(dict.fromkeys(outcomes, Outcome("sent", "confirmed with --unknown received")), message_id="")
            tell(f"Recorded as received: {', '.join(outcomes)}.")
            outcomes = {}
        if recipients.due:
            outcomes |= send(server, report_mail(email, run, results), recipients.due, log, tell)
    if sent := [recipient for recipient, outcome in outcomes.items() if outcome.status == "sent"]:
        tell(f"Sent to {', '.join(sent)}.")
    if len(sent) < len(outcomes):
        raise _not_delivered(folder, outcomes)


def deliver_new(folder: Path, tell: Tell = quiet) -> None:
    """Send a run that was just made. Whatever fails now, the error must say that the report is whole."""
    try:
        deliver(folder, tell=tell)
    except (RankcutError, OSError) as error:
        raise DeliveryError(str(error)) from error


def write_dry_run(folder: Path, *, again: bool = False, unknown: IfUnknown = None, tell: Tell = quiet) -> Path:
    """Write the message beside the run folder. It needs no server and no password, and is not logged."""
    run = verified(folder)
    results = run.results()
    email = email_of(run.job(), has_pdf=PDF in run.manifest.outputs)
    everyone, content = audience(email, results), report_mail(email, run, results)
    with locked_log(run) as log:
        path = log.path.with_name(f"{run.folder.resolve().name}.eml")
        replace(path, encode(content, international=any(map(content.is_international, everyone))).as_bytes())
        recipients = _recipients(everyone, log, again, unknown, tell)
    if recipients.in_doubt:
        tell(f"These may have had the results, as the log says unknown: {', '.join(recipients.in_doubt)}.")
    tell(f"Nothing was sent. It would go to {', '.join(recipients.due) or 'nobody'}.")
    return path


def _recipients(everyone: list[str], log: DeliveryLog, again: bool, unknown: IfUnknown, tell: Tell) -> Recipients:
    if again:
        return Recipients(everyone, [])
    sent, unconfirmed = log.having("sent"), set() if unknown == "resend" else log.having("unknown")
    if done := [recipient for recipient in everyone if address_key(recipient) in sent]:
        tell(
            f"Not mailed, as they had these results already: {', '.join(done)}. `rankcut send --again` overrides this."
        )
    in_doubt = [recipient for recipient in everyone if address_key(recipient) in unconfirmed - sent]
    return Recipients([recipient for recipient in everyone if recipient not in done + in_doubt], in_doubt)


def _not_delivered(folder: Path, outcomes: dict[str, Outcome]) -> DeliveryError:
    command, statuses = f"rankcut send {shlex.quote(str(folder))}", {outcome.status for outcome in outcomes.values()}
    lines = ["The report is whole, but its email failed."]
    lines += [
        f"{to}: {outcome.status}: {outcome.detail}" for to, outcome in outcomes.items() if outcome.status != "sent"
    ]
    if statuses & {"deferred", "failed"}:
        lines.append(f"To mail those who certainly have not had it: {command}")
        lines.append("If the email section is wrong, mend it and run the config again. Nobody is mailed twice.")
    if "unknown" in statuses:
        lines.append(f"Those marked unknown may have had it. To mail them anyway: {command} --unknown resend")
        lines.append(f"If they confirm that they have it: {command} --unknown received")
    return DeliveryError("\n".join(lines))
