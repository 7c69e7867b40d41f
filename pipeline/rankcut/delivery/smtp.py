"""One conversation with the mail server, and what it says about each recipient."""

import os
import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from typing import Literal

from rankcut.config.email import Email, Smtp
from rankcut.config.job import Job
from rankcut.errors import InputError

# sent: the server took the message. deferred: it did not, but may later. failed: it did not, and will not.
# unknown: the message went out and no answer came back.
Status = Literal["sent", "deferred", "failed", "unknown"]
PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class Outcome:
    status: Status
    detail: str


@dataclass(frozen=True)
class Server:
    settings: Smtp
    sender: str
    trust: ssl.SSLContext
    password: str = field(repr=False)

    @property
    def port(self) -> int:
        return self.settings.port or PORTS[self.settings.security]


def server_for(job: Job, email: Email) -> Server:
    """Everything about the server that can be checked without calling it."""
    settings = email.smtp
    password = os.environ.get(settings.password_env, "") if settings.password_env else ""
    if settings.password_env and not password:
        place = job.at("email", "smtp", "password_env")
        raise InputError(f"{place} names {settings.password_env}, which is not set. Set it to the password.")
    ca_file = job.resolve(settings.ca_file) if settings.ca_file else None
    try:
        trust = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        place = job.at("email", "smtp", "ca_file")
        raise InputError(f"{place}: {ca_file} cannot be read as PEM certificates: {error.strerror}.") from None
    return Server(settings, email.sender, trust, password)


def transmit(
    server: Server, message: EmailMessage, recipients: list[str], before_sending: Callable[[list[str]], None]
) -> dict[str, Outcome]:
    """Try once. `before_sending` gets the accepted recipients, at the last moment when none can have the message."""
    outcomes: dict[str, Outcome] = {}
    handed_over = False
    try:
        with closing(_connect(server)) as client:
            _secure_and_log_in(client, server)
            international = getattr(message.policy, "utf8", False)
            _expect(client.mail(server.sender, ["SMTPUTF8"] if international else []), 250)
            for recipient in recipients:
                code, text = client.rcpt(recipient)
                if code not in (250, 251):
                    outcomes[recipient] = _answer(code, text)
            accepted = [recipient for recipient in recipients if recipient not in outcomes]
            if accepted:
                # smtplib's own data() hides whether a connection broke before or after the message went out.
                _expect(client.docmd("DATA"), 354)
                before_sending(accepted)
                handed_over = True
                client.send(re.sub(rb"(?m)^\.", b"..", message.as_bytes()) + b".\r\n")
                code, text = _expect(client.getreply(), 250)
                outcomes |= dict.fromkeys(accepted, Outcome("sent", _answer(code, text).detail))
            with suppress(OSError):
                client.quit()
    except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        outcomes = dict.fromkeys(recipients, _failure(error, server, handed_over)) | outcomes
    return outcomes


def _connect(server: Server) -> smtplib.SMTP:
    host, timeout = server.settings.host, server.settings.timeout
    if server.settings.security == "tls":
        return smtplib.SMTP_SSL(host, server.port, timeout=timeout, context=server.trust)
    return smtplib.SMTP(host, server.port, timeout=timeout)


def _secure_and_log_in(client: smtplib.SMTP, server: Server) -> None:
    if server.settings.security == "starttls":
        client.starttls(context=server.trust)  # raises if the server does not offer it
    client.ehlo_or_helo_if_needed()
    if not (username := server.settings.username):
        return
    if (username + server.password).isascii():
        client.login(username, server.password)
    else:  # smtplib logs in with ASCII only
        credentials = b64encode(f"\0{username}\0{server.password}".encode()).decode()
        _expect(client.docmd("AUTH", f"PLAIN {credentials}"), 235)


def _expect(reply: tuple[int, bytes], code: int) -> tuple[int, bytes]:
    if reply[0] != code:
        raise smtplib.SMTPResponseException(*reply)
    return reply


def _answer(code: int, text: bytes | str) -> Outcome:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return Outcome("deferred" if 400 <= code < 500 else "failed", " ".join([str(code), *words.split()]))


def _failure(error: Exception, server: Server, handed_over: bool) -> Outcome:
    place = f"{server.settings.host}:{server.port}"
    if isinstance(error, smtplib.SMTPResponseException) and error.smtp_code >= 400:
        return _answer(error.smtp_code, error.smtp_error)
    if handed_over:
        return Outcome("unknown", f"{place} did not confirm the message: {error}")
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "For a private authority, set email.smtp.ca_file"
        return Outcome("failed", f"the certificate of {place} is not trusted: {error.verify_message}. {advice}")
    if isinstance(error, smtplib.SMTPServerDisconnected | ssl.SSLEOFError):
        return Outcome("deferred", f"{place} broke off: {error}")
    if isinstance(error, smtplib.SMTPException | ssl.SSLError | UnicodeError):
        return Outcome("failed", f"{place}: {str(error).rstrip('.')}. Check email.smtp's host, port and security")
    return Outcome("deferred", f"{place} cannot be reached: {error}")
