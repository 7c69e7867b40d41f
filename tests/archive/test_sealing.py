import errno
import hashlib
import json
import os
import signal
import socket
from itertools import count

import pytest

from rankcut.archive import manifest
from rankcut.archive.folders import series_name
from rankcut.archive.stored import runs_in
from tests.cli.harness import SCORES, finish, project, rankcut, results_of, run, run_arguments, start


def test_the_manifest_holds_every_hash_and_the_results_hold_no_place_or_time(tmp_path):
    config = project(tmp_path)
    folder = run(config).folder
    sealed = json.loads((folder / "manifest.json").read_bytes())
    assert [item["sha256"] for item in sealed["inputs"]] == [hashlib.sha256(SCORES.encode()).hexdigest()]
    assert {name: output["sha256"] for name, output in sealed["outputs"].items()} == {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in ["config.yaml", "results.json"]
    }
    assert (sealed["run_id"], sealed["host"]) == (folder.name, socket.gethostname())
    assert "polars" in map(str.lower, sealed["versions"])
    assert (folder / "config.yaml").read_bytes() == config.read_bytes()
    assert not any(text in (folder / "results.json").read_text() for text in [folder.name, str(tmp_path)])
    assert not any(path.stat().st_mode & 0o222 for path in folder.iterdir())


@pytest.mark.parametrize("title", ["../../etc", "!!!", "", "理赔" * 200, "a\nb"])
def test_any_title_gives_one_short_folder_name(title):
    name = series_name(title)
    assert name.replace("-", "").isalnum()
    assert len(name.encode()) < 120


def test_titles_that_differ_only_past_the_cut_get_different_folders():
    assert series_name("x" * 200 + "a") != series_name("x" * 200 + "b")


def test_a_run_never_replaces_another_even_with_the_same_id(tmp_path, monkeypatch):
    first = run(project(tmp_path)).folder
    describe = manifest.Manifest.of
    monkeypatch.setattr(manifest.Manifest, "of", lambda *a: describe(*a).model_copy(update={"run_id": first.name}))
    assert run(project(tmp_path, assumptions=["Another."])).code == 1
    assert list(first.parent.iterdir()) == [first]
    assert "Another." not in results_of(first)["provenance"]["config"]


def test_a_run_is_not_written_into_a_sealed_one(tmp_path):
    config = project(tmp_path)
    folder = run(config).folder
    assert run(config, "--out", folder).code == 2
    assert rankcut("verify", folder).code == 0


@pytest.mark.parametrize("failing", range(3))
def test_a_disk_that_fills_at_any_file_leaves_nothing(tmp_path, monkeypatch, failing):
    calls = count()

    def fsync(descriptor):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    done = run(project(tmp_path))
    assert (done.code, done.out) == (1, "")
    assert "No space left" in done.err
    assert list((tmp_path / "out/claims-triage").iterdir()) == []


@pytest.mark.slow
def test_a_write_that_the_system_cuts_short_leaves_nothing(tmp_path):
    quota = "import resource; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))"
    done = finish(start(*run_arguments(project(tmp_path)), before=quota))
    assert done.code == 1
    assert list((tmp_path / "out/claims-triage").iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "step", ["rankcut.workflow.run.evaluate", "rankcut.workflow.run.draw", "os.fsync", "pathlib.Path.rename"]
)
def test_a_kill_leaves_no_run_and_a_later_run_clears_up(tmp_path, step):
    config, series = project(tmp_path), tmp_path / "out/claims-triage"
    kill = f"import pathlib, rankcut.workflow.run; {step} = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)"
    formats = "pdf" if step.endswith("draw") else "json"
    assert finish(start(*run_arguments(config, formats=formats), before=kill)).code == -signal.SIGKILL
    assert runs_in(series) == []
    for hidden in series.glob("*"):
        assert hidden.name.startswith(".")
        os.utime(hidden, (0, 0))
    folder = run(config).folder
    assert list(series.iterdir()) == [folder]


def test_another_runs_unfinished_folder_is_left_alone(tmp_path):
    unfinished = tmp_path / "out/claims-triage/.partial-other"
    unfinished.mkdir(parents=True)
    assert run(project(tmp_path)).code == 0
    assert unfinished.is_dir()
