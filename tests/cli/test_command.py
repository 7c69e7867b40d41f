import json
import os
import pty
import signal
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import jsonschema
import pytest

from rankcut.cli.terminal import escape_controls
from tests.cli.harness import RED, SCORES, finish, project, rankcut, results_of, run, run_arguments, start
from tests.support import ROOT


@pytest.mark.slow
def test_a_default_run_prints_its_folder_and_the_verdicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = finish(start("run", project(tmp_path)))
    assert done.code == 0
    assert done.out.count("\n") == 1
    assert done.folder.parent == Path("reports/claims-triage")
    names = {path.name for path in done.folder.iterdir()}
    assert names == {"report.html", "report.pdf", "results.json", "config.yaml", "manifest.json"}
    summary = results_of(done.folder)["summary"]
    assert f"Ranking:  {summary['ranking']}\nDecision: {summary['decision']}\n" in done.err
    assert "\x1b" not in done.err


def test_a_red_limit_exits_3_and_keeps_the_report(tmp_path):
    done = run(project(tmp_path, limits=RED))
    assert done.code == 3
    assert f"Red limit: {results_of(done.folder)['limits'][0]['statement']}" in done.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--format", "pfd"], "'pfd' is not a format"),
        (["--format", ""], "is not a format"),
        (["--as-of", "03/04/2026"], "year-month-day"),
        (["--as-of", "0001-01-01"], "from 1900"),
        (["--out", ""], "empty"),
        (["--send"], "no email section"),
    ],
)
def test_bad_options_exit_2_and_leave_nothing(tmp_path, options, words):
    done = run(project(tmp_path), *options)
    assert (done.code, done.out) == (2, "")
    assert words in done.err
    assert not (tmp_path / "out").exists()


def test_bad_data_leaves_no_folder(tmp_path):
    (tmp_path / "scores.csv").write_text(SCORES + "2,.5,.5\n")
    assert run(project(tmp_path)).code == 2
    assert not (tmp_path / "out").exists()


def test_an_output_path_that_is_a_file_fails_before_the_data_is_read(tmp_path):
    (tmp_path / "out").write_text("mine")
    done = run(project(tmp_path, data={"path": "absent.csv", "label": "y", "event": 1}))
    assert done.code == 1
    assert "is not a folder" in done.err


@pytest.mark.parametrize("arguments", [["--help"], ["run", "absent.yaml"]])
def test_help_and_config_errors_import_nothing_heavy(tmp_path, arguments):
    list_modules = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    modules = set(finish(start(*arguments, before=list_modules, cwd=tmp_path)).err.split())
    assert "rankcut.cli" in modules
    assert not modules & {"polars", "numpy", "scipy", "rich", "altair", "weasyprint"}


def test_version():
    assert rankcut("--version").out == f"rankcut {version('rankcut')}\n"


@pytest.mark.slow
def test_the_printed_schemas_accept_a_real_config_and_its_results(tmp_path):
    config = project(tmp_path)
    for subject, value in [("config", json.loads(config.read_text())), ("results", results_of(run(config).folder))]:
        schema = json.loads(rankcut("schema", subject).out)
        jsonschema.validate(value, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(value | {"unknown": 1}, schema)


def test_check_counts_the_rows_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = rankcut("check", project(tmp_path))
    assert (done.code, done.out) == (0, "")
    assert "8 rows, 4 events" in done.err
    assert {path.name for path in tmp_path.iterdir()} == {"job.yaml", "scores.csv"}


def test_init_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scores.csv").write_text(SCORES)
    assert rankcut("init", "scores.csv").code == 0
    assert "scores.csv" in Path("rankcut.yaml").read_text()
    Path("rankcut.yaml").write_text("mine")
    assert rankcut("init", "scores.csv").code == 2
    assert Path("rankcut.yaml").read_text() == "mine"


def test_control_characters_are_spelled_out():
    assert escape_controls("a\x1b[2J\r\nb\x9b\u202e Ω") == r"a\x1b[2J\r\nb\x9b\u202e Ω"


def test_a_name_cannot_repaint_the_terminal(tmp_path):
    done = run(project(tmp_path, models=[{"name": "A\x1b[2J", "score": "a", "threshold": 0.7}]))
    assert r"A\x1b[2J" in done.err
    assert "\x1b" not in done.err


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_standard_output_only_the_folder(tmp_path):
    screen, terminal = pty.openpty()
    process = start(*run_arguments(project(tmp_path)), stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert finish(process).folder.is_dir()
    assert b"\x1b[" in shown
    assert b"Sealing the run" in shown


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_nothing(tmp_path, stop):
    before = f"signal.signal(2, signal.default_int_handler); os.fsync = lambda _: signal.raise_signal({stop})"
    done = finish(start(*run_arguments(project(tmp_path)), before=before))
    assert (done.code, done.out) == (128 + stop, "")
    assert list((tmp_path / "out/claims-triage").iterdir()) == []


@pytest.mark.slow
def test_a_log_that_cannot_be_written_does_not_stop_the_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = finish(start(*run_arguments(project(tmp_path)), stderr=writer))
    os.close(writer)
    assert done.code == 0
    assert rankcut("verify", done.folder).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "path"),
    [
        ("config", "configs/config.schema.json"),
        ("results", "docs/results.schema.json"),
        ("reference", "docs/config-reference.md"),
    ],
)
def test_the_published_schemas_and_reference_are_current(subject, path):
    assert rankcut("schema", subject).out.strip() == (ROOT / path).read_text().strip(), "run `make reference`"
