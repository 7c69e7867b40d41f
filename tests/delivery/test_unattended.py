"""Nobody is watching: a failure is mailed without any row's data, and no state of the console loses the email."""

import os
import pickle
import signal
from typing import get_args

import polars as pl
import pytest

from rankcut import InputError, run_config, run_frame
from rankcut.delivery.failure_causes import CAUSES
from rankcut.errors import Cause
from tests.cli.harness import NO_DRAWING, RED, SECTIONS, finish, project, rankcut, run, run_arguments, start
from tests.support import synthetic, two_models

OWNER = "owner@example.org"
ROWS = "id,y,a,b\nP7731,1,.9173,.9\nP7732,0,.2,.2\n"


@pytest.fixture
def configured(tmp_path, mailbox):
    return lambda **sections: project(tmp_path, **{"email": mailbox.section(on_failure=OWNER)} | sections)


def send(config):
    return run(config, "--send", formats="pdf")


def told(mailbox):
    """The text of the one message that reached the owner, as both of its parts give it."""
    assert mailbox.recipients == [[OWNER]]
    assert not list(mailbox.last().iter_attachments())
    return "".join(mailbox.last().get_body([kind]).get_content() for kind in ["plain", "html"])


@pytest.mark.parametrize(
    ("rows", "data", "words"),
    [
        (ROWS, {"path": "2026-03.csv"}, ["An input file is missing.", "data.path", "Input: 2026-03.csv"]),
        (ROWS, {"max_age": "1 day"}, ["older than data.max_age"]),
        ("", {}, ["has no rows"]),
        (ROWS + "P7733,1,Okafor,.5\n", {}, ["value that is not allowed", "Column: a"]),
        (ROWS + "P7733,Okafor,.5,.5\n", {}, ["value that is not allowed", "Column: y"]),
        (ROWS + "P7733,1,Okafor's 'no such file',.5\n", {}, ["value that is not allowed"]),
        (ROWS + "P7733,1,,.5\n", {}, ["lacks a required value", "Column: a"]),
        (ROWS + "P7731,1,.5,.5\n", {}, ["An id occurs more than once."]),
        (ROWS + "P7733,1,.5,.5,Okafor,x\n", {}, ["unreadable, damaged or cut off"]),
        (ROWS.replace(",0,", ",1,"), {}, ["all have the same outcome"]),
        (ROWS, {"where": "id = 'cannot be read'"}, ["has no rows"]),
        (ROWS.replace("id,", "no such file,", 1) + "P7733,1,Okafor,.5\n", {"id": "no such file"}, ["not allowed"]),
        ("P7730,Okafor,.5,.5\nP7731,1,.9173,.9\n", {}, ["column that the config names is missing", "data.label"]),
    ],
)
def test_a_fault_in_the_data_is_mailed_without_the_data(tmp_path, mailbox, configured, rows, data, words):
    (tmp_path / "scores.csv").write_text(rows)
    os.utime(tmp_path / "scores.csv", (0, 0))
    done = send(configured(data=SECTIONS["data"] | {"id": "id"} | data))
    assert done.code == 2
    assert mailbox.last()["Subject"] == "Run failed: Claims triage"
    text = told(mailbox)
    assert [word for word in words if word not in text] == []
    assert [value for value in ["P773", "Okafor", ".9173", "line 4"] if value in text] == []


@pytest.mark.parametrize("is_valid", [True, False])
@pytest.mark.parametrize(
    "path",
    [
        "https://127.0.0.1:1/scores.csv?X-Amz-Signature=Okafor",
        "https://127.0.0.1:1/Okafor/scores.csv",
        "s3://AKIA:Oka/Okafor@bucket/scores.csv",
        "scores.csv?sv=1&sig=Okafor",
        "AccountName=a;AccountKey=Okafor",
    ],
)
def test_a_key_in_an_address_is_never_mailed(mailbox, configured, path, is_valid):
    data = SECTIONS["data"] | {"path" if is_valid else "max_age": path}
    assert send(configured(data=data)).code in (1, 2)
    assert "Oka" not in told(mailbox)


@pytest.mark.slow
def test_a_time_limit_prints_the_finished_runs_and_tells_of_the_others(tmp_path, mailbox):
    def config(name, **sections):
        email = mailbox.section(on_failure=f"{name}@example.org", attach="none")
        return project(tmp_path / name, report={"title": name}, email=email, **sections)

    # A worker waits at each pipe. The second gets there only after it has answered for the finished config.
    pipes = [tmp_path / "first.yaml", tmp_path / "third.yaml"]
    finished, never = config("finished", limits=RED), config("never")
    for pipe in pipes:
        os.mkfifo(pipe)
    options = ["--out", tmp_path / "out", "--format", "json", "--workers", "2", "--send"]
    process = start("run", pipes[0], finished, pipes[1], never, *options)
    with pipes[0].open("w"), pipes[1].open("w"):
        for pipe in pipes:
            config(pipe.stem).replace(pipe)
        process.send_signal(signal.SIGTERM)
        done = finish(process)
    assert (done.code, done.folder.parent.name) == (143, "finished")
    assert f"{finished}: red limit (exit code 3)" in done.err and f"{never}: stopped (exit code 143)" in done.err
    assert mailbox.recipients == [[f"{name}@example.org"] for name in ["ann", "first", "third", "never"]]


def test_every_cause_has_a_sentence_and_survives_a_worker():
    assert set(CAUSES) == set(get_args(Cause))
    error = pickle.loads(pickle.dumps(InputError("text", cause="bad_value", columns=["a"])))
    assert (str(error), error.cause, error.columns) == ("text", "bad_value", ("a",))


def test_a_database_that_is_down(mailbox, configured, monkeypatch, tmp_path):
    monkeypatch.setenv("TEST_DATABASE", f"sqlite:///{tmp_path}/absent.db")
    data = {"query": "select 1", "connection_env": "TEST_DATABASE", "label": "y", "event": 1}
    assert send(configured(data=data)).code == 1
    assert "The database cannot be reached." in told(mailbox)


def test_an_unexpected_error_gives_only_its_type(mailbox, configured, monkeypatch):
    monkeypatch.setattr("rankcut.workflow.run.draw", lambda *_: int("Okafor"))
    with pytest.raises(ValueError, match="Okafor"):
        send(configured())
    assert "unexpected ValueError" in told(mailbox)
    assert "Okafor" not in told(mailbox)


def test_a_config_that_is_refused_is_mailed_if_it_still_says_how(mailbox, configured):
    config = configured(modles=[], email=mailbox.section(on_failure=OWNER, to="no address"))
    with pytest.raises(InputError) as raised:
        run_config(config, send=True)
    assert "modles is not a known key" in told(mailbox)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_refused_config_never_sends_a_password_in_the_clear(mailbox, configured, monkeypatch):
    monkeypatch.setenv("TEST_SMTP_PASSWORD", mailbox.password)
    mailbox.smtp |= {"username": "reports", "password_env": "TEST_SMTP_PASSWORD"}
    assert (send(configured()).code, mailbox.logins, mailbox.envelopes) == (2, [], [])


def test_a_recipient_who_was_refused_is_reported(mailbox, configured):
    mailbox.script["ann@example.org"] = ["550 No such user"]
    assert send(configured()).code == 4
    assert "ann@example.org: failed: 550 No such user" in told(mailbox)
    assert mailbox.last()["Subject"] == "Report not delivered: Claims triage"


def test_when_the_owner_cannot_be_told_the_first_failure_stands(mailbox, configured):
    mailbox.script[OWNER] = ["550 No such user"]
    done = send(configured(data=SECTIONS["data"] | {"path": "absent.csv"}))
    assert done.code == 2
    assert "could not be told" in done.err
    assert "absent.csv" in done.err


def test_a_red_limit_is_no_failure_and_nothing_is_sent_unless_asked(mailbox, configured):
    assert run(configured(data=SECTIONS["data"] | {"path": "absent.csv"})).code == 2
    assert send(configured(limits=RED)).code == 3
    assert mailbox.recipients == [["ann@example.org"]]


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "recipients"), [(signal.SIGTERM, [[OWNER]]), (signal.SIGINT, [])])
def test_a_time_limit_is_mailed_and_ctrl_c_is_not(mailbox, configured, stop, recipients):
    before = (
        f"{NO_DRAWING}; signal.signal(2, signal.default_int_handler); os.fsync = lambda _: signal.raise_signal({stop})"
    )
    done = finish(start(*run_arguments(configured(), "--send", formats="pdf"), before=before))
    assert (done.code, mailbox.recipients) == (128 + stop, recipients)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["nobody reads", "closed"])
def test_output_that_cannot_be_written_loses_nothing(tmp_path, mailbox, configured, fault):
    reader, writer = os.pipe()
    os.close(reader)
    closed = {"preexec_fn": lambda: os.closerange(0, 3)}
    streams = closed if fault == "closed" else {"stdout": writer, "stderr": writer}
    done = finish(start(*run_arguments(configured(), "--send", formats="pdf"), before=NO_DRAWING, **streams))
    os.close(writer)
    assert (done.code, mailbox.recipients) == (0, [["ann@example.org"]])
    assert rankcut("verify", *tmp_path.glob("out/*/2*")).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "environment",
    [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
    ids=["console", "file system"],
)
def test_a_title_that_the_locale_cannot_encode_loses_nothing(tmp_path, mailbox, configured, environment):
    arguments = run_arguments(configured(report={"title": "理赔 Ω"}), "--send", formats="pdf")
    done = finish(start(*arguments, before=NO_DRAWING, env=os.environ | environment, errors="replace"))
    assert (done.code, mailbox.last()["Subject"]) == (0, "理赔 Ω")
    assert done.folder.parent == tmp_path / "out/理赔-ω"
    assert rankcut("verify", done.folder).code == 0


def test_a_frames_report_is_mailed_once(mailbox, tmp_path):
    config = {"data": {"label": "y", "event": 1}, "models": two_models(), "email": mailbox.section()}
    for _ in range(2):
        report = run_frame(pl.DataFrame(synthetic()), config, out=tmp_path / "out", formats=["pdf"], send=True)
    assert mailbox.recipients == [["ann@example.org"]]
    assert next(mailbox.last().iter_attachments()).get_content() == (report.folder / "report.pdf").read_bytes()
