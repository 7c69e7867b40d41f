"""A real SMTP server on loopback, whose replies a test can script."""

import email
import email.policy
import os
import socket
import ssl
from base64 import b64decode
from collections import defaultdict
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Mailbox:
    """`script` maps DATA or a recipient to its next replies. A reply may be a function of the server."""

    def __init__(self):
        self.script = defaultdict(list)
        self.envelopes, self.logins = [], []
        self.password, self.token = "correct horse", "token-1"
        self.smtp = {}

    @property
    def recipients(self):
        return [envelope.rcpt_tos for envelope in self.envelopes]

    def last(self):
        return email.message_from_bytes(self.envelopes[-1].original_content, policy=email.policy.default)

    def section(self, **changes):
        return {"from": "reports@example.org", "to": ["ann@example.org"], "smtp": self.smtp} | changes

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(server.transport.get_extra_info("ssl_object") is not None)
        return AuthResult(success=(given.login, given.password) == (b"reports", self.password.encode()), handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        given = b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        self.logins.append(server.transport.get_extra_info("ssl_object") is not None)
        if given == f"user=reports@example.org\1auth=Bearer {self.token}\1\1".encode():
            return AuthResult(success=True)
        await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=False, handled=False)

    def reply(self, step, server):
        reply = self.script[step].pop(0) if self.script[step] else None
        return (reply(server) if callable(reply) else reply) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if (reply := self.reply(address, server)).startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        if (reply := self.reply("DATA", server)).startswith("250"):
            self.envelopes.append(envelope)
        return reply


@pytest.fixture
def serve(tmp_path, monkeypatch):
    def serve(security, certified="127.0.0.1", **server_options):
        mailbox, authority = Mailbox(), trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified).configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        mailbox.smtp = {"host": "127.0.0.1", "port": port, "security": security}
        if security != "none":
            mailbox.smtp |= {"username": "reports", "password_env": "TEST_SMTP_PASSWORD", "ca_file": "ca.pem"}
            monkeypatch.setenv("TEST_SMTP_PASSWORD", mailbox.password)
        # It would take a password in the clear, so that a client which offers one is found out.
        options = {"starttls": {"tls_context": context}, "tls": {"ssl_context": context}, "none": {}}[security]
        options |= {"authenticator": mailbox.authenticate, "auth_require_tls": False, "server_hostname": "localhost"}
        options |= server_options
        mailbox.tls = context
        controller = Controller(mailbox, "127.0.0.1", port, ready_timeout=60, **options)
        controller.start()
        running.callback(controller.stop)
        return mailbox

    with ExitStack() as running:
        yield serve


@pytest.fixture
def mailbox(serve):
    return serve("none")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, which are recorded and not taken."""
    waits = []
    monkeypatch.setattr("rankcut.delivery.retries.sleep", waits.append)
    return waits


@pytest.fixture(autouse=True)
def no_system_authorities(monkeypatch):
    """None of them vouches for a test's server, and loading them takes longer than a test."""
    monkeypatch.setenv("SSL_CERT_FILE", os.devnull)


@pytest.fixture(autouse=True)
def quick_pdf(monkeypatch):
    monkeypatch.setattr("rankcut.workflow.run.draw", lambda *_: {"report.pdf": b"%PDF\r\n.\r\n\n" + bytes(range(256))})
