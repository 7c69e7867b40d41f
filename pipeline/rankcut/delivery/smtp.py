"""One conversation with the mail server, and what it says about each recipient."""

import re
import smtplib
import socket
import ssl
from collections.abc import Callable
from contextlib import closing, suppress
from email.message import EmailMessage

from rankcut.delivery.addresses import with_ascii_domain
from rankcut.delivery.login import log_in
from rankcut.delivery.oauth import access_token
from rankcut.delivery.outcomes import Outcome, TryEnded, of_reply
from rankcut.delivery.server import Server

# RFC 5321, 4.5.3.2.6: a server may be scanning the message, and giving up early leaves its fate unknown.
LAST_REPLY_SECONDS = 600.0
FULL_NAME = re.compile(
    r"(?!localhost)([a-z0-9-]+\.)+(?!local(domain)?$|arpa$)[a-z][a-z0-9-]*", re.IGNORECASE | re.ASCII
)
UNKNOWN_COMMAND = (500, 501, 502, 504)  # RFC 5321, 3.2 and 4.1.4: a server that has only HELO
BLOCK_BYTES = 65_536  # the timeout holds for each block, so that a slow line can carry a large message


def transmit(
    server: Server, message: EmailMessage, recipients: list[str], before_last_line: Callable[[list[str]], None]
) -> dict[str, Outcome]:
    """Try once. `before_last_line` gets the accepted recipients, at the last moment when none can have the message."""
    outcomes: dict[str, Outcome] = {}
    handed_over, settings = False, server.settings
    try:
        token = access_token(settings.oauth, server) if settings.oauth else None
        with closing(_connect(server)) as client:
            _greet(client)
            if settings.security == "starttls":
                client.starttls(context=server.trust)  # raises if the server does not offer it
                _greet(client)
            if settings.secret_env:
                log_in(client, server, token)
            _expect(client.mail(server.sender, _mail_options(client, message)), 250)
            for recipient in recipients:
                if refusal := _offer_recipient(client, recipient):
                    outcomes[recipient] = refusal
            if accepted := [recipient for recipient in recipients if recipient not in outcomes]:
                _send_all_but_last_line(client, message)
                before_last_line(accepted)
                handed_over = True
                client.send(b".\r\n")
                reply = _expect(_last_reply(client), 250)
                outcomes |= dict.fromkeys(accepted, Outcome("sent", of_reply(*reply).detail))
            with suppress(OSError):
                client.quit()
    except (TryEnded, OSError, UnicodeError) as error:  # smtplib's and ssl's errors are OSErrors
        outcomes = dict.fromkeys(recipients, _failure(error, server, handed_over)) | outcomes
    return outcomes


def _connect(server: Server) -> smtplib.SMTP:
    host, name, timeout = server.settings.host, _client_name(server), server.settings.timeout
    if server.settings.security == "tls":
        return smtplib.SMTP_SSL(host, server.port, name, timeout=timeout, context=server.trust)
    return smtplib.SMTP(host, server.port, name, timeout=timeout)


def _client_name(server: Server) -> str:
    """This machine's full name, or else the sender's domain. Gmail's relay refuses smtplib's "[127.0.0.1]"."""
    name = socket.getfqdn()
    return name if FULL_NAME.fullmatch(name) else server.sender.rpartition("@")[2]


def _greet(client: smtplib.SMTP) -> None:
    """smtplib answers any refusal of EHLO with HELO, and so loses the reason if the server has hung up."""
    reply = client.ehlo()
    _expect(client.helo() if reply[0] in UNKNOWN_COMMAND else reply, 250)


def _last_reply(client: smtplib.SMTP) -> tuple[int, bytes]:
    assert client.sock
    client.sock.settimeout(max(client.timeout, LAST_REPLY_SECONDS))
    reply = client.getreply()
    client.sock.settimeout(client.timeout)
    return reply


def _mail_options(client: smtplib.SMTP, message: EmailMessage) -> list[str]:
    """Only an address in the headers can make a message 8-bit: all other text is encoded."""
    if not getattr(message.policy, "utf8", False):
        return []
    if not (client.has_extn("smtputf8") and client.has_extn("8bitmime")):
        raise TryEnded("failed", "the server lacks SMTPUTF8 or 8BITMIME, so it takes only ASCII before an address's @")
    return ["SMTPUTF8", "BODY=8BITMIME"]


def _offer_recipient(client: smtplib.SMTP, recipient: str) -> Outcome | None:
    """None if the server accepts the recipient."""
    code, text = client.rcpt(with_ascii_domain(recipient))
    if code in (250, 251):
        return None
    refusal = of_reply(code, text)
    # RFC 5321, 4.5.3.1.10: older servers say 552 for "too many recipients", which is temporary.
    return Outcome("deferred", refusal.detail) if code == 552 else refusal


def _send_all_but_last_line(client: smtplib.SMTP, message: EmailMessage) -> None:
    """A server drops a message that lacks its last line. smtplib's data() hides on which side of it a failure fell."""
    _expect(client.docmd("DATA"), 354)
    content = re.sub(rb"(?m)^\.", b"..", message.as_bytes())
    for start in range(0, len(content), BLOCK_BYTES):
        client.send(content[start : start + BLOCK_BYTES])


def _expect(reply: tuple[int, bytes], code: int) -> tuple[int, bytes]:
    if reply[0] != code:
        raise smtplib.SMTPResponseException(*reply)
    return reply


def _failure(error: Exception, server: Server, handed_over: bool) -> Outcome:
    place = f"{server.settings.host}:{server.port}"
    if isinstance(error, TryEnded):
        return error.outcome
    if isinstance(error, smtplib.SMTPResponseException) and error.smtp_code >= 400:
        return of_reply(error.smtp_code, error.smtp_error)
    if handed_over:
        return Outcome("unknown", f"{place} did not confirm the message: {error}")
    if isinstance(error, ssl.SSLCertVerificationError):
        return Outcome("failed", server.why_untrusted(place, error))
    if isinstance(error, smtplib.SMTPServerDisconnected | ssl.SSLEOFError):
        return Outcome("deferred", f"{place} broke off: {error}")
    if isinstance(error, smtplib.SMTPException | ssl.SSLError | UnicodeError):
        return Outcome("failed", f"{place}: {str(error).rstrip('.')}. Check email.smtp's host, port and security")
    return Outcome("deferred", f"{place} cannot be reached: {error}")
