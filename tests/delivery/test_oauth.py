"""Client credentials and XOAUTH2, against a token endpoint and a mail server on loopback."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from tests.cli.harness import project, run

SECRET = "s3cret~+/&="


class TokenRequest(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
        status, answer = self.server.script.pop(0) if self.server.script else (200, {"access_token": "token-1"})
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(OSError):
            while answer == "silence" and not self.server.closing:
                time.sleep(0.05)
            self.wfile.write(json.dumps(answer).encode())

    def do_GET(self):
        self.server.requests.append(self.path)

    def log_message(self, *_):
        pass


@pytest.fixture
def mailbox(serve):
    return serve("starttls")


@pytest.fixture
def endpoint(mailbox, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), TokenRequest) as server:
        server.socket = mailbox.tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.script, server.closing = [], [], False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        del mailbox.smtp["username"], mailbox.smtp["password_env"]
        mailbox.smtp["oauth"] = {
            "token_url": f"https://127.0.0.1:{server.server_port}/token",
            "client_id": "app",
            "client_secret_env": "TEST_CLIENT_SECRET",
            "scope": "mail send",
        }
        monkeypatch.setenv("TEST_CLIENT_SECRET", SECRET)
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.closing = True
        server.shutdown()


@pytest.fixture
def send(tmp_path, mailbox, endpoint):
    def send():
        done = run(project(tmp_path, email=mailbox.section()), "--send", formats="pdf")
        written = done.err.encode() + b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert b"s3cret" not in written
        assert b"token-1" not in written
        return done

    return send


@pytest.mark.parametrize("token", ["token-1", "token-1" * 90], ids=["in the command", "too long for the command"])
def test_the_token_is_fetched_and_logs_in_as_the_sender(mailbox, endpoint, send, token):
    mailbox.token, endpoint.script = token, [(200, {"access_token": token, "token_type": "Bearer"})]
    assert (send().code, mailbox.logins, mailbox.recipients) == (0, [True], [["ann@example.org"]])
    expected = {"grant_type": "client_credentials", "client_id": "app", "client_secret": SECRET, "scope": "mail send"}
    assert endpoint.requests == [expected]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_endpoint_is_tried_again(mailbox, endpoint, send, waits, status):
    endpoint.script = [(status, "busy")]
    assert (send().code, waits, len(mailbox.envelopes)) == (0, [2], 1)


@pytest.mark.parametrize(
    ("status", "answer", "words"),
    [
        (
            401,
            {"error": "invalid_client", "error_description": f"{SECRET} has\nexpired"},
            "invalid_client: *** has expired",
        ),
        (302, {}, "HTTP 302"),
        (200, "<html>", "gave no token"),
        (200, {"access_token": "a\1user=other"}, "gave no token"),
    ],
)
def test_a_refusal_is_final_and_says_why(mailbox, endpoint, send, status, answer, words):
    endpoint.script = [(status, answer)]
    done = send()
    assert (done.code, len(endpoint.requests), mailbox.logins) == (4, 1, [])
    assert words in done.err


def test_a_token_that_the_mail_server_refuses(mailbox, send, waits):
    mailbox.token = "another"
    done = send()
    assert (done.code, waits, mailbox.envelopes) == (4, [], [])
    assert "the log-in as reports@example.org was refused: 535" in done.err


@pytest.mark.slow
def test_an_endpoint_that_falls_silent_is_given_up(mailbox, endpoint, send):
    endpoint.script = [(200, "silence")]
    mailbox.smtp |= {"timeout": 0.5, "attempts": 1}
    assert re.search("deferred: .* cannot be reached: .*timed out", send().err)


def test_an_untrusted_endpoint_gets_no_secret(mailbox, endpoint, send):
    del mailbox.smtp["ca_file"]
    done = send()
    assert (done.code, endpoint.requests) == (4, [])
    assert "is not trusted" in done.err


@pytest.mark.parametrize(
    ("smtp", "oauth", "words"),
    [
        ({"security": "none"}, {}, "token in the clear"),
        ({"username": "u", "password_env": "P"}, {}, "both oauth and password_env"),
        ({}, {"token_url": "http://login.example.org/token"}, "https://"),
        ({}, {"token_url": "http://localhost.example.org/token"}, "https://"),
        ({}, {"client_secret_env": "TEST_UNSET"}, "TEST_UNSET, which is not set"),
    ],
)
def test_settings_that_cannot_work_safely_are_refused(tmp_path, mailbox, endpoint, smtp, oauth, words):
    mailbox.smtp |= smtp | {"oauth": mailbox.smtp["oauth"] | oauth}
    config = project(tmp_path, email=mailbox.section(), data={"path": "absent.csv", "label": "y", "event": 1})
    done = run(config, "--send", formats="pdf")
    assert (done.code, endpoint.requests) == (2, [])
    assert words in done.err
