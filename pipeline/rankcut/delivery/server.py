"""The mail server's settings, with its secret and the certificates to trust."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from rankcut.config.email import Email, Smtp
from rankcut.config.job import Job
from rankcut.delivery.addresses import domain_fault, with_ascii_domain
from rankcut.errors import InputError

PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class Server:
    settings: Smtp
    sender: str
    trust: ssl.SSLContext
    ca_file: Path | None
    secret: str = field(repr=False)  # the password, or OAuth's client secret

    @property
    def port(self) -> int:
        return self.settings.port or PORTS[self.settings.security]

    def why_untrusted(self, place: str, error: ssl.SSLCertVerificationError) -> str:
        """The message for a certificate that was refused, with the advice that fits."""
        if "mismatch" in error.verify_message:
            advice = "Use the name that its certificate bears"
        elif "expired" in error.verify_message or "not yet valid" in error.verify_message:
            advice = "Check this machine's clock, or have the certificate renewed"
        elif self.ca_file:
            advice = f"Check that {self.ca_file.name} holds the authority that issued it"
        else:
            advice = "For a private authority, set email.smtp.ca_file"
        return f"the certificate of {place} is not trusted: {error.verify_message.rstrip('.')}. {advice}"


def server_for(job: Job, email: Email) -> Server:
    """Check everything about the server that can be checked without calling it."""
    settings = email.smtp
    secret = os.environ.get(settings.secret_env, "") if settings.secret_env else ""
    if settings.secret_env and not secret:
        key, what = (("oauth", "client_secret_env"), "secret") if settings.oauth else (("password_env",), "password")
        place = job.at("email", "smtp", *key)
        raise InputError(
            f"{place} names {settings.secret_env}, which is not set. Set it to the {what}.", cause="variable_not_set"
        )
    ca_file = job.resolve(settings.ca_file) if settings.ca_file else None
    try:
        trust = tls_context(ca_file)
    except OSError as error:
        place = job.at("email", "smtp", "ca_file")
        raise InputError(f"{place}: {ca_file} cannot be read as PEM certificates: {error.strerror}.") from None
    return Server(settings, with_ascii_domain(email.sender), trust, ca_file, secret)


def check_sender(job: Job, email: Email) -> None:
    if fault := domain_fault(email.sender):
        raise InputError(f"{job.at('email', 'from')} is {email.sender!r}, but {fault}.")


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Verify the server's name and chain against `ca_file`, or else against the system's authorities."""
    context = ssl.create_default_context(cafile=ca_file)
    if ca_file:
        # Python 3.13 refuses an authority that lacks a keyUsage extension, as one made with openssl's defaults does.
        # The user has named this one, so it is trusted as earlier versions of Python trust it.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
