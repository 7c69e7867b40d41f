import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from rankcut.delivery.timetable import timetable
from rankcut.workflow.jobs import load
from tests.cli.harness import PROGRAM, SECTIONS, project, rankcut

AWKWARD = 'it\'s 100% "$HOME" `id` é'
MONTHLY = "0 6 1 * *"


def as_cron_reads(line):
    """The command of a crontab line: it ends at a bare %, and \\% becomes %."""
    return re.split(r"(?<!\\)%", line.split(maxsplit=5)[5])[0].replace("\\%", "%")


@pytest.mark.slow
def test_the_cron_line_mails_a_real_report_under_an_empty_environment(tmp_path, serve, monkeypatch):
    mailbox = serve("starttls")
    mailbox.smtp["ca_file"] = "../ca.pem"
    config = project(tmp_path / AWKWARD, email=mailbox.section(), schedule=MONTHLY)
    monkeypatch.chdir(config.parent)
    Path("secrets.env").write_text(f"TEST_SMTP_PASSWORD='{mailbox.password}'\n")
    printed = rankcut("schedule", config.name, "--env-file", "secrets.env").out
    assert mailbox.password not in printed
    line = printed.splitlines()[-1]
    assert line.startswith(f"{MONTHLY} ")
    done = subprocess.run(["/bin/sh", "-c", as_cron_reads(line)], env={}, cwd="/", capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    (pdf,) = config.parent.glob("reports/claims-triage/*/report.pdf")
    assert next(mailbox.last().iter_attachments()).get_content() == pdf.read_bytes()


@pytest.mark.parametrize("name", [AWKWARD, "%%", "a\\%b", "a\\\\b\\"])
def test_the_cron_line_means_the_same_to_cron_and_to_a_shell(tmp_path, name):
    config = project(tmp_path / name, schedule=MONTHLY)
    line = rankcut("schedule", config, "--out", tmp_path).out.strip()
    expected = [PROGRAM, "run", str(config), "--out", str(tmp_path), "--format", "html,pdf"]
    assert shlex.split(as_cron_reads(line)) == shlex.split(line)[5:] == expected
    assert "\\\\" not in line


def test_a_line_break_in_a_path_is_refused(tmp_path):
    done = rankcut("schedule", project(tmp_path / "a\nb", schedule=MONTHLY))
    assert (done.code, done.out) == (2, "")


@pytest.mark.parametrize("command", ["check", "schedule"])
@pytest.mark.parametrize(
    "text",
    ["monthly", "0 6 1 *", "0 0 6 1 * *", "60 6 1 * *", "0 6 31 2 *", "0 6 L * *", "5/10 * * * *", "0 6 * * 1;id"],
)
def test_what_cron_would_not_run_is_refused_with_its_line(tmp_path, command, text):
    done = rankcut(command, project(tmp_path, schedule=text))
    assert done.code == 2
    assert re.match(r"job.yaml:\d+: schedule is ", done.err)


@pytest.mark.parametrize(
    ("text", "calendars", "github"),
    [
        (MONTHLY, ["*-*-01 06:00:00"], MONTHLY),
        ("*/20 8-9 * */3 mon-wed", ["Mon,Tue,Wed *-01,04,07,10-* 08,09:00,20,40:00"], "*/20 8-9 * */3 mon-wed"),
        ("30 6 1,15 * 7", ["*-*-01,15 06:30:00", "Sun *-*-* 06:30:00"], "30 6 1,15 * 0"),
    ],
)
def test_each_scheduler_gets_the_same_times(tmp_path, text, calendars, github):
    times = timetable(load(project(tmp_path, schedule=text)))
    assert (times.for_systemd(), times.for_github()) == (calendars, github)


@pytest.fixture
def printed(tmp_path, monkeypatch):
    """What is printed for a scheduler, for a config with a secret and an awkward path."""
    smtp = {"host": "127.0.0.1", "username": "reports", "password_env": "SMTP_PASSWORD"}
    email = {"from": "reports@example.org", "to": "ann@example.org", "smtp": smtp}
    config = project(tmp_path / AWKWARD, email=email, schedule="30 6 1,15 * 7", report={"title": "Schäden\n100%"})
    monkeypatch.chdir(tmp_path)
    return lambda scheduler, *options: rankcut("schedule", config, "--for", scheduler, *options).out


def test_systemd_expands_nothing_in_a_path(printed):
    assert '/it\'s 100%% \\"$$HOME\\" `id` é/job.yaml" --out' in printed("systemd")
    assert "--send" in printed("systemd")
    assert not re.search("--send|EnvironmentFile", printed("systemd", "--no-send"))


@pytest.mark.parametrize("scheduler", ["systemd", "github"])
def test_two_reports_with_one_title_get_two_units_or_workflows(tmp_path, monkeypatch, scheduler):
    monkeypatch.chdir(tmp_path)
    configs = [project(tmp_path / name, schedule=MONTHLY) for name in "ab"]
    assert len({rankcut("schedule", config, "--for", scheduler).out.splitlines()[0] for config in configs}) == 2


def test_a_run_that_hangs_is_ended(printed):
    assert "\nTimeoutStartSec=2h\n" in printed("systemd")
    assert yaml.safe_load(printed("github"))["jobs"]["report"]["timeout-minutes"] == 120


@pytest.mark.parametrize("scheduler", ["github", "cron"])
@pytest.mark.parametrize("limit", [{}, {"max_age": "7 days"}])
def test_the_workflow_says_that_max_age_never_fires_on_a_checkout(tmp_path, monkeypatch, scheduler, limit):
    monkeypatch.chdir(tmp_path)
    done = rankcut("schedule", project(tmp_path, schedule=MONTHLY, data=SECTIONS["data"] | limit), "--for", scheduler)
    expected = scheduler == "github" and bool(limit)
    assert ("# data.max_age never fires" in done.out, "max_age never fires" in done.err) == (expected, expected)


def test_the_scheduler_is_given_the_client_secret(tmp_path):
    oauth = {"token_url": "https://127.0.0.1/token", "client_id": "app", "client_secret_env": "CLIENT_SECRET"}
    email = {"from": "reports@example.org", "to": "ann@example.org", "smtp": {"host": "127.0.0.1", "oauth": oauth}}
    assert "CLIENT_SECRET='...'" in rankcut("schedule", project(tmp_path, schedule=MONTHLY, email=email)).out


def test_the_workflow_passes_the_secret_and_keeps_the_delivery_log(printed):
    steps = yaml.safe_load(printed("github"))["jobs"]["report"]["steps"]
    (step,) = [step for step in steps if step.get("run", "").startswith("rankcut")]
    assert shlex.split(step["run"])[2:] == [f"{AWKWARD}/job.yaml", "--out", "reports", "--format", "html,pdf", "--send"]
    assert step["env"] == {"SMTP_PASSWORD": "${{ secrets.SMTP_PASSWORD }}"}
    kept = [step["with"]["path"].split() for step in steps if "path" in step.get("with", {})]
    assert kept == [["reports/schäden-100", "reports/schäden-100-" + "[0-9a-f]" * 8]] * 3


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(printed):
    _, service, service_text, timer, timer_text = re.split(r"(?m)^# ~/.config/systemd/user/(.*)\n", printed("systemd"))
    Path(service).write_text(service_text)
    Path(timer).write_text(timer_text)
    done = subprocess.run(["systemd-analyze", "verify", f"./{service}", f"./{timer}"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "rankcut" not in done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflow(printed):
    done = subprocess.run(["actionlint", "-"], input=printed("github"), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
