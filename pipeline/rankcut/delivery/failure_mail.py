"""Telling `email.on_failure` that a run has failed."""

import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from rankcut.config.email import Email
from rankcut.config.job import ConfigError, Job
from rankcut.config.schema import Config, ReportConfig
from rankcut.delivery.addresses import distinct
from rankcut.delivery.failure_causes import cause_without_data
from rankcut.delivery.message import MailContent
from rankcut.delivery.retries import Tell, send
from rankcut.delivery.server import check_sender, server_for
from rankcut.errors import DeliveryError, InputError, Terminated
from rankcut.runtime.progress import quiet


@contextmanager
def job_with_failure_mail(load: Callable[[], Job], tell: Tell = quiet) -> Iterator[Job]:
    """Load a job. If that or the block fails, mail the cause and raise the same error.

    Ctrl-C mails nobody, since whoever pressed it knows.
    """
    try:
        job = load()
    except ConfigError as error:
        if salvaged := _mail_settings_of(error):
            _mail_failure(salvaged, error, tell)
        raise
    try:
        yield job
    except (Exception, Terminated) as error:
        _mail_failure(job, error, tell)
        raise


def _mail_settings_of(error: ConfigError) -> Job | None:
    """A job that holds only what a failure's email needs, if the refused config has that much right."""
    document = error.document
    section = document.values.get("email") if isinstance(document.values, dict) else None
    if not isinstance(section, dict):
        return None
    needed = {key: section.get(key) for key in ("from", "on_failure", "smtp")}
    try:
        email = Email.model_validate(needed | {"to": needed["on_failure"]})
    except ValidationError:
        return None
    if any(email.smtp.problems()):
        return None
    config = Config.model_construct(report=ReportConfig.model_construct(title=document.name), models=(), email=email)
    return Job(config, error.as_of, text="", folder=error.folder, series="", document=document)


def _mail_failure(job: Job, error: BaseException, tell: Tell) -> None:
    email = job.config.email
    if not (email and email.on_failure):
        return
    recipients, report = distinct(email.on_failure), job.config.report
    is_written = isinstance(error, DeliveryError)
    subject = f"Report not delivered: {report.title}" if is_written else f"Run failed: {report.title}"
    about = f"The config is {job.folder / job.document.name} on {socket.gethostname()}, as of {job.as_of}."
    advice = "The run's log has the whole message. It is not repeated here, since it may quote a row."
    sections: list[tuple[str, Sequence[str | None]]] = [
        (subject, [report.classification, about]),
        ("Cause", cause_without_data(error, job)),
        ("What to do", [] if isinstance(error, ConfigError | DeliveryError) else [advice]),
    ]
    try:
        check_sender(job, email)
        content = MailContent(email.mailbox, recipients, [], subject, sections)
        outcomes = send(server_for(job, email), content, recipients, None, tell)
    except InputError as refusal:
        tell(f"Nobody could be told of the failure: {refusal}")
        return
    for recipient, outcome in outcomes.items():
        if outcome.status == "sent":
            tell(f"Told {recipient} of the failure.")
        else:
            tell(f"{recipient} could not be told of the failure: {outcome.status}: {outcome.detail}")
