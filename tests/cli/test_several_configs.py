"""`rankcut run` with several configs, and the pool of processes behind it."""

import os
import signal
from pathlib import Path

import pytest

from rankcut.cli import several_runs
from rankcut.cli.workers import WorkerPool
from tests.cli.harness import RED, finish, project, rankcut, run, start


@pytest.mark.slow
def test_every_config_runs_in_order_and_gives_the_bytes_that_it_gives_alone(tmp_path):
    first = project(tmp_path / "first", report={"title": "First"}, limits=RED)
    last = project(tmp_path / "last", report={"title": "Last"})
    options = ["--out", tmp_path / "out", "--format", "html,pdf", "--workers", "1"]
    done = rankcut("run", first, tmp_path / "absent.yaml", last, *options)
    folders = [Path(line) for line in done.out.splitlines()]
    assert (done.code, [folder.parent.name for folder in folders]) == (2, ["first", "last"])
    marks = ["[1/3]", "Red limit:", "[2/3]", "cannot be read", "[3/3]", "(exit code 3)", "(exit code 2)"]
    assert sorted(marks, key=done.err.index) == marks
    alone = run(last, formats="html,pdf").folder
    for name in ["results.json", "report.html", "report.pdf"]:
        assert (folders[1] / name).read_bytes() == (alone / name).read_bytes()


@pytest.mark.parametrize(
    ("codes", "gravest"), [([0, 0], 0), ([0, 3], 3), ([3, 4, 0], 4), ([4, 2, 3], 2), ([2, 1, 4], 1), ([2, None, 0], 1)]
)
def test_the_exit_code_is_the_gravest(tmp_path, monkeypatch, codes, gravest):
    transcripts = [None if code is None else several_runs.RunTranscript(code) for code in codes]
    monkeypatch.setattr(WorkerPool, "result", lambda _, number: transcripts[number])
    done = rankcut("run", *[project(tmp_path)] * len(codes))
    assert done.code == gravest
    assert ("process was killed" in done.err) == (None in codes)


@pytest.mark.slow
def test_results_keep_their_order_and_a_killed_worker_costs_one_task(tmp_path):
    flag = f"__import__('pathlib').Path({str(tmp_path / 'flag')!r})"
    tasks = [
        f"next('waited' for _ in range(1200) if __import__('time').sleep(0.1) or {flag}.exists())",
        "__import__('signal').raise_signal(9)",
        "'polars' in __import__('sys').modules",
        f"{flag}.touch() or 'last'",
    ]
    with WorkerPool(eval, tasks, workers=2) as pool:
        assert list(map(pool.result, range(4))) == ["waited", None, False, "last"]


@pytest.mark.slow
def test_a_stop_ends_the_workers_too(tmp_path):
    os.mkfifo(waiting := tmp_path / "waiting.yaml")
    process = start("run", waiting, project(tmp_path), "--out", tmp_path / "out", "--workers", "1")
    with waiting.open("w"):  # this returns once the worker is reading the config
        process.send_signal(signal.SIGTERM)
        done = finish(process)  # the worker shares the pipes, so this waits for it as well
    assert (done.code, done.out) == (143, "")
    assert not (tmp_path / "out").exists()
