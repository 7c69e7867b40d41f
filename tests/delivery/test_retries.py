"""Whatever fails and however often it is rerun, nobody gets the same results twice."""

import errno
import json
import os
import signal
import socket
import time

import pytest

from rankcut import DeliveryError, run_config
from tests.cli.harness import NO_DRAWING, RED, SCORES, finish, project, rankcut, run, run_arguments, start

ANN, BOB = "ann@example.org", "bob@example.org"


@pytest.fixture
def config(tmp_path, mailbox):
    return project(tmp_path, email=mailbox.section(to=[ANN, BOB]))


def send(config, *options):
    return run(config, "--send", *options, formats="pdf")


def start_sending(config):
    return start(*run_arguments(config, "--send", formats="pdf"), before=NO_DRAWING)


def logged(config):
    lines = (config.parent / "out/claims-triage/deliveries.jsonl").read_text().splitlines()
    return [(entry["recipient"], entry["outcome"]) for entry in map(json.loads, lines)]


def drop(server):
    server.transport.abort()


@pytest.mark.slow
def test_a_rerun_mails_nobody_unless_told_to(config, mailbox):
    folder = send(config).folder
    assert [send(config).code, rankcut("send", folder).code] == [0, 0]
    assert len(mailbox.envelopes) == 1
    assert rankcut("send", folder, "--again").code == 0
    assert mailbox.recipients == [[ANN, BOB]] * 2


def test_a_new_recipient_alone_is_mailed(tmp_path, mailbox):
    send(project(tmp_path, email=mailbox.section(to=[ANN])))
    send(project(tmp_path, email=mailbox.section(to=[BOB, ANN.upper()])))
    assert mailbox.recipients == [[ANN], [BOB]]


def test_new_results_are_mailed(config, mailbox):
    send(config)
    (config.parent / "scores.csv").write_text(SCORES + "0,.1,.1\n")
    send(config)
    assert len(mailbox.envelopes) == 2


def test_a_changed_config_is_mailed_though_its_inputs_are_the_same(tmp_path, mailbox):
    for limits in ([], RED):
        send(project(tmp_path, email=mailbox.section(), limits=limits))
    assert len(mailbox.envelopes) == 2


@pytest.mark.slow
@pytest.mark.parametrize("report", [{}, {"compare_with": "previous"}])
def test_a_retry_after_midnight_is_not_mailed_but_next_weeks_report_is(tmp_path, mailbox, report):
    config = project(tmp_path, email=mailbox.section(), report={"title": "Claims"} | report)
    for day, total in [("01", 1), ("02", 1), ("08", 2)]:
        assert send(config, "--as-of", f"2026-03-{day}").code == 0
        assert len(mailbox.envelopes) == total


def test_a_partial_refusal_exits_4_and_only_the_refused_is_mailed_later(tmp_path, mailbox, waits):
    config = project(tmp_path, email=mailbox.section(to=[ANN, BOB]), limits=RED)
    mailbox.script[BOB] = ["550 No such user"]
    done = send(config)
    assert (done.code, waits) == (4, [])
    assert f"{BOB}: failed: 550 No such user" in done.err
    assert rankcut("send", done.folder).code == 0
    assert mailbox.recipients == [[ANN], [BOB]]
    assert sorted(logged(config)) == [(ANN, "sent"), (BOB, "failed"), (BOB, "sent")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "reply", "recipients"),
    [(BOB, "451 Greylisted", [[ANN], [BOB]]), ("DATA", "452 Full", [[ANN, BOB]]), (BOB, drop, [[ANN, BOB]])],
)
def test_a_temporary_failure_is_tried_again(config, mailbox, step, reply, recipients):
    mailbox.script[step] = [reply]
    assert send(config).code == 0
    assert mailbox.recipients == recipients


@pytest.mark.parametrize(("reply", "outcomes"), [("451 Later", ["deferred"] * 6), ("552 Too large", ["failed"] * 2)])
def test_tries_are_bounded_and_the_report_stays_whole(config, mailbox, reply, outcomes):
    mailbox.script["DATA"] = [reply] * 9
    done = send(config)
    assert done.code == 4
    assert [outcome for _, outcome in logged(config)] == outcomes
    assert rankcut("verify", done.folder).code == 0


@pytest.mark.slow
def test_a_server_that_is_down_is_tried_after_growing_pauses(tmp_path, mailbox, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mailbox.smtp["port"] = deaf.getsockname()[1]
        done = send(project(tmp_path, email=mailbox.section()))
    assert (done.code, waits) == (4, [2, 4])
    assert "cannot be reached" in done.err


@pytest.mark.slow
def test_a_connection_dropped_after_the_message_is_unknown_and_not_repeated(config, mailbox):
    mailbox.script["DATA"] = [drop]
    assert send(config).code == 4
    assert logged(config) == [(ANN, "unknown"), (BOB, "unknown")]
    rerun = send(config)
    assert (rerun.code, len(mailbox.envelopes)) == (4, 1)
    assert "--unknown resend" in rerun.err
    with pytest.raises(DeliveryError, match="may have had"):
        run_config(config, out=config.parent / "out", send=True)


@pytest.mark.slow
@pytest.mark.parametrize(("choice", "further"), [("resend", [[BOB]]), ("received", [])])
def test_an_unknown_is_settled_by_hand_and_for_those_in_doubt_alone(config, mailbox, choice, further):
    mailbox.script[BOB], mailbox.script["DATA"] = ["451 Greylisted"], [None, drop]
    folder = send(config).folder
    assert rankcut("send", folder, "--unknown", choice, "--dry-run").code == 0
    assert rankcut("send", folder).code == 4
    assert rankcut("send", folder, "--unknown", choice).code == 0
    assert send(config).code == 0
    assert mailbox.recipients == [[ANN], [BOB], *further]


@pytest.mark.slow
def test_552_for_a_recipient_is_temporary_and_a_long_list_gets_through_in_parts(tmp_path, mailbox):
    everyone = [f"member{number}@example.org" for number in range(5)]
    for earlier, address in enumerate(everyone):
        mailbox.script[address] = ["552 Too many recipients"] * earlier
    assert send(project(tmp_path, email=mailbox.section(to=everyone))).code == 0
    assert mailbox.recipients == [[address] for address in everyone]


@pytest.mark.slow
@pytest.mark.parametrize("step", [BOB, "DATA"])
def test_a_kill_during_sending_leads_to_exactly_one_email(config, mailbox, step):
    mailbox.script[step] = [lambda server: process.kill()]
    process = start_sending(config)
    assert finish(process).code == -signal.SIGKILL
    assert send(config).code == (4 if step == "DATA" else 0)  # after the message, the log says unknown
    assert mailbox.recipients == [[ANN, BOB]]


@pytest.mark.slow
def test_two_runs_at_once_seal_two_folders_and_send_one_email(config, mailbox):
    def hold_until_the_other_is_ready(server):
        for _ in range(250):
            if len(list(config.parent.glob("out/*/2*/manifest.json"))) == 2:
                break
            time.sleep(0.1)
        time.sleep(0.5)

    mailbox.script[ANN] = [hold_until_the_other_is_ready]
    first, second = map(finish, [start_sending(config), start_sending(config)])
    assert (first.code, second.code) == (0, 0)
    assert first.folder != second.folder
    assert [rankcut("verify", done.folder).code for done in (first, second)] == [0, 0]
    assert mailbox.recipients == [[ANN, BOB]]


@pytest.mark.slow
@pytest.mark.parametrize("step", [BOB, "DATA"])
def test_a_disk_that_fills_before_or_after_sending_leads_to_exactly_one_email(config, mailbox, monkeypatch, step):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        mailbox.script[step] = [lambda server: patch.setattr(os, "fsync", full)]
        done = send(config)
    assert done.code == 4
    assert "No space left" in done.err
    assert send(config).code == (4 if step == "DATA" else 0)
    assert mailbox.recipients == [[ANN, BOB]]


@pytest.mark.slow
def test_a_damaged_log_stops_the_email(config, mailbox):
    log = send(config).folder.parent / "deliveries.jsonl"
    log.write_bytes(log.read_bytes()[:-20])
    done = send(config)
    assert (done.code, len(mailbox.envelopes)) == (4, 1)
    assert "deliveries.jsonl:2" in done.err
