"""Servers as they are: slow, silent, particular, without an extension, or with a home-made certificate."""

import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import trustme

from tests.cli.harness import project, run

ANN = "ann@example.org"


def send(tmp_path, mailbox, **changes):
    return run(project(tmp_path, email=mailbox.section(**changes)), "--send", formats="pdf")


@pytest.mark.slow
def test_the_reply_to_the_finished_message_may_take_longer_than_the_timeout(tmp_path, mailbox):
    mailbox.smtp["timeout"] = 1
    mailbox.script["DATA"] = [lambda server: time.sleep(1.5)]
    assert send(tmp_path, mailbox).code == 0
    assert mailbox.recipients == [[ANN]]


@contextmanager
def scripted(*replies):
    """A server that greets, answers each line with the next reply, and hangs up. None is silence."""
    heard = []

    def serve():
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as lines:
            connection.sendall(b"220 hello\r\n")
            for reply in replies:
                heard.append(lines.readline().decode().strip().lower())
                connection.sendall(reply.encode() + b"\r\n") if reply else lines.read()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield {"host": "127.0.0.1", "port": listener.getsockname()[1], "security": "none", "attempts": 1}, heard
        thread.join()


def send_by(tmp_path, smtp):
    email = {"from": "reports@example.org", "to": ANN, "smtp": smtp}
    return run(project(tmp_path, email=email), "--send", formats="pdf")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replies", "outcome"), [([], "deferred"), (["250 ehlo", "250 mail", "250 rcpt", "354 data"], "unknown")]
)
def test_a_server_that_falls_silent_is_given_up(tmp_path, monkeypatch, replies, outcome):
    monkeypatch.setattr("rankcut.delivery.smtp.LAST_REPLY_SECONDS", 0.4)
    with scripted(*replies, None) as (smtp, _):
        done = send_by(tmp_path, smtp | {"timeout": 0.4})
    assert done.code == 4
    assert f"{ANN}: {outcome}:" in done.err


@pytest.mark.parametrize("security", ["none", "starttls"])
def test_a_refused_greeting_keeps_the_servers_reason(tmp_path, security):
    with scripted("421-4.7.0 Try again later, closing connection. (EHLO)\r\n421 4.7.0 gsmtp") as (smtp, _):
        done = send_by(tmp_path, smtp | {"security": security})
    assert f"{ANN}: deferred: 421 4.7.0 Try again later, closing connection. (EHLO)" in done.err


@pytest.mark.parametrize(
    ("machine", "name"),
    [
        ("batch7.bank.example", "batch7.bank.example"),
        *((bare, "example.org") for bare in ["3f2a9c", "localhost", "localhost.localdomain", "mac.local", "10.0.0.7"]),
    ],
)
def test_the_greeting_gives_a_real_name_and_falls_back_on_helo(tmp_path, monkeypatch, machine, name):
    monkeypatch.setattr(socket, "getfqdn", lambda: machine)
    with scripted("502 what?", "250 helo", "550 no") as (smtp, heard):
        send_by(tmp_path, smtp)
    assert heard == [f"ehlo {name}", f"helo {name}", "mail from:<reports@example.org>"]


def test_a_domain_in_any_script_needs_nothing_of_the_server(tmp_path, serve):
    mailbox = serve("none", enable_SMTPUTF8=False)
    done = send(tmp_path, mailbox, to=[ANN, "bob@Straße.example"], **{"from": "Zürich <reports@bücher.example>"})
    assert done.code == 0
    (envelope,) = mailbox.envelopes
    assert (envelope.mail_from, envelope.rcpt_tos) == (
        "reports@xn--bcher-kva.example",
        [ANN, "bob@xn--strae-oqa.example"],
    )
    assert envelope.original_content.isascii()


def test_an_address_that_cannot_be_mailed_fails_nobody_else(tmp_path, serve):
    mailbox = serve("none", enable_SMTPUTF8=False)
    done = send(tmp_path, mailbox, to=["zoë@example.org", "bob@ü_x.example", ANN])
    assert (done.code, mailbox.recipients, mailbox.last()["To"]) == (4, [[ANN]], ANN)
    assert "zoë@example.org: failed: the server lacks SMTPUTF8" in done.err
    assert "bob@ü_x.example: failed: its domain is not a valid name" in done.err


def test_only_mail_that_must_be_8_bit_is_and_it_says_so(tmp_path, mailbox):
    assert send(tmp_path, mailbox, to=["zoë@example.org", ANN]).code == 0
    assert mailbox.recipients == [[ANN], ["zoë@example.org"]]
    sent = [(envelope.original_content.isascii(), set(envelope.mail_options)) for envelope in mailbox.envelopes]
    assert sent == [(True, set()), (False, {"SMTPUTF8", "BODY=8BITMIME"})]


@pytest.mark.parametrize("password", ["plain", "pässwort£", "long" * 120])
@pytest.mark.parametrize("absent", ["PLAIN", "LOGIN"])
def test_either_way_to_give_a_password_will_do(tmp_path, serve, monkeypatch, absent, password):
    mailbox = serve("starttls", auth_exclude_mechanism=[absent])
    mailbox.password = password
    monkeypatch.setenv("TEST_SMTP_PASSWORD", password)
    assert (send(tmp_path, mailbox).code, mailbox.logins) == (0, [True])


def test_a_server_that_takes_no_password_says_what_it_takes(tmp_path, serve):
    done = send(tmp_path, serve("starttls", auth_exclude_mechanism=["PLAIN", "LOGIN"]))
    assert done.code == 4
    assert "offers only XOAUTH2" in done.err


def test_a_ca_file_of_another_authority_is_not_met_with_advice_to_set_one(tmp_path, serve):
    mailbox = serve("starttls")
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    done = send(tmp_path, mailbox)
    assert (done.code, mailbox.logins) == (4, [])
    assert "Check that ca.pem holds the authority" in done.err


@pytest.mark.slow
def test_an_authority_made_with_openssls_defaults_is_trusted_under_python_3_13s_rules(tmp_path, serve, monkeypatch):
    def strict(*arguments, usual=ssl.create_default_context, **options):
        context = usual(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    mailbox = serve("tls")
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in [
        "-subj /CN=Authority -keyout ca.key -out ca.pem",
        "-subj /CN=Mail -keyout mail.key -out mail.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1",
    ]:
        subprocess.run(f"{request} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    mailbox.tls.load_cert_chain(tmp_path / "mail.pem", tmp_path / "mail.key")
    with socket.create_connection(("127.0.0.1", mailbox.smtp["port"])) as plain, pytest.raises(ssl.SSLError):
        strict(cafile=tmp_path / "ca.pem").wrap_socket(plain, server_hostname="127.0.0.1")
    monkeypatch.setattr(ssl, "create_default_context", strict)
    assert send(tmp_path, mailbox).code == 0
