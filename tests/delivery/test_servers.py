"""Servers as they are: slow, dripping, without an extension, or with a home-made certificate."""

import socket
import ssl
import subprocess
import threading
import time

import pytest
import trustme

from tests.cli.harness import project, run

ANN = "ann@example.org"


def send(tmp_path, mailbox, **changes):
    return run(project(tmp_path, email=mailbox.section(**changes)), "--send", formats="pdf")


def test_the_reply_to_the_finished_message_may_take_longer_than_the_timeout(tmp_path, mailbox):
    mailbox.smtp["timeout"] = 1
    mailbox.script["DATA"] = [lambda server: time.sleep(1.5)]
    assert send(tmp_path, mailbox).code == 0
    assert mailbox.recipients == [[ANN]]


@pytest.mark.parametrize(("drop", "pause"), [(b"250-wait\r\n", 0.05), (b"2", 0.05), (b"250-wait\r\n" * 999, 0)])
@pytest.mark.parametrize(("stage", "outcome"), [("greeting", "deferred"), ("last reply", "unknown")])
def test_a_reply_without_end_is_given_up(tmp_path, monkeypatch, drop, pause, stage, outcome):
    monkeypatch.setattr("rankcut.delivery.smtp.LAST_REPLY_SECONDS", 0.5)
    was_cut_off = []

    def serve():
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as lines:
            if stage == "last reply":
                connection.sendall(b"220 hello\r\n250 ehlo\r\n250 mail\r\n250 rcpt\r\n354 data\r\n")
                next(line for line in lines if line == b".\r\n")
            try:
                for _ in range(3000):
                    connection.sendall(drop)
                    time.sleep(pause)
            except OSError:
                was_cut_off.append(True)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        smtp = {"host": "127.0.0.1", "port": listener.getsockname()[1], "security": "none", "attempts": 1}
        email = {"from": "reports@example.org", "to": ANN, "smtp": smtp | {"timeout": 0.5}}
        done = run(project(tmp_path, email=email), "--send", formats="pdf")
        thread.join()
    assert (done.code, was_cut_off) == (4, [True])
    assert f"{ANN}: {outcome}:" in done.err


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
