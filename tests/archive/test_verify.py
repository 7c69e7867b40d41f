import hashlib
import json
import os
import shutil

import docx
import pytest

from rankcut.archive.key_figures import key_figures
from rankcut.archive.stored import read_results
from tests.cli.harness import SCORES, SECTIONS, edit, project, rankcut, results_of, run


@pytest.fixture
def folder(tmp_path):
    return run(project(tmp_path / "work")).folder


def forge(folder, change):
    """Rewrite results.json and the manifest to match, as someone who can write to the folder could."""
    results, manifest = (json.loads((folder / name).read_bytes()) for name in ["results.json", "manifest.json"])
    change(results)
    content = json.dumps(results)
    manifest["outputs"]["results.json"] = {
        "sha256": hashlib.sha256(content.encode()).hexdigest(),
        "bytes": len(content),
    }
    manifest["versions"] = results["provenance"]["versions"]
    if "key_figures" in manifest:
        manifest["key_figures"] = key_figures(content).model_dump()
    for name, text in [("results.json", content), ("manifest.json", json.dumps(manifest))]:
        (folder / name).unlink()
        (folder / name).write_text(text)


def test_changed_missing_and_extra_files_are_all_named(folder):
    edit(folder / "results.json", '"auc": 0.75', '"auc": 0.95')
    (folder / "config.yaml").unlink()
    (folder / "notes.txt").touch()
    done = rankcut("verify", folder)
    assert done.code == 5
    assert all(
        text in done.err for text in ["results.json has changed", "config.yaml is missing", "notes.txt is extra"]
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{", "", "damaged"),
        (hashlib.sha256(SCORES.encode()).hexdigest(), "0" * 64, "disagree about the inputs"),
        ('"config.yaml"', '"../job.yaml"', "damaged"),
    ],
)
def test_an_edited_manifest_is_a_difference(folder, old, new, words):
    edit(folder / "manifest.json", old, new)
    done = rankcut("verify", folder)
    assert done.code == 5
    assert words in done.err


def test_what_a_file_manager_leaves_is_passed_over_but_a_folder_of_that_name_is_not(folder):
    for name in [".DS_Store", "Thumbs.db", "Desktop.ini", "._results.json", "~$report.xlsx", ".~lock.report.xlsx#"]:
        (folder / name).write_bytes(b"\0")
    (folder / "~WRL0001.tmp").touch()
    assert rankcut("verify", folder).code == 0
    (folder / ".directory").mkdir()
    assert rankcut("verify", folder).code == 5


@pytest.fixture(scope="module")
def with_word(tmp_path_factory):
    """Two months' runs of one report."""
    config = project(tmp_path_factory.mktemp("word"))
    return [run(config, "--as-of", f"2026-0{month}-01", formats="docx").folder for month in (1, 2)]


def copied(runs, out):
    return [shutil.copytree(each, out / "report" / each.name) for each in runs]


def damage_in_pack(out):
    (entry,) = results_of(rankcut("pack", out, "--out", out, "--format", "json").folder)["entries"]
    return bool(entry["damage"]), len(entry["damaged_runs"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report.docx", "report with comments.docx"])
def test_saving_the_word_document_is_no_damage_but_is_named(with_word, tmp_path, name):
    for folder in copied(with_word, tmp_path):
        assert "edited" not in rankcut("verify", folder).err
        document = docx.Document(folder / "report.docx")
        document.add_paragraph("The committee's own note.")
        document.save(folder / name)
    done = rankcut("verify", folder)
    assert done.code == 0 and f"{name} is an edited copy" in done.err
    assert done.err.startswith("2 files match" if name == "report.docx" else "3 files match")
    assert damage_in_pack(tmp_path) == (False, 0)
    done = rankcut("verify", folder, "--digest", hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest())
    assert done.code == 5 and f"{name} was saved after the run" in done.err


@pytest.mark.slow
@pytest.mark.parametrize("harm", ["removed", "cut short", "a lost block"])
def test_a_word_document_that_is_missing_or_broken_is_damage(with_word, tmp_path, harm):
    for folder in copied(with_word, tmp_path):
        content = (folder / "report.docx").read_bytes()
        (folder / "report.docx").unlink()
        if harm != "removed":
            (folder / "report.docx").write_bytes(content[:2000] + (b"" if harm == "cut short" else content[2100:]))
    assert rankcut("verify", folder).code == 5
    assert damage_in_pack(tmp_path) == (True, 1)


@pytest.mark.parametrize("changed", [{"config_sha256": "0" * 64}, {"config": "report: {title: T}"}, {"config": "{"}])
def test_the_results_must_hold_the_sealed_config(folder, changed):
    forge(folder, lambda results: results["provenance"].update(changed))
    done = rankcut("verify", folder)
    assert done.code == 5
    assert "disagree about the config" in done.err


def test_a_missing_manifest_is_a_difference_but_a_wrong_folder_is_a_mistake(folder):
    done = rankcut("verify", folder.parent)
    assert done.code == 2
    assert f"Did you mean {folder}?" in done.err
    (folder / "manifest.json").unlink()
    assert rankcut("verify", folder).code == 5


def test_a_consistent_forgery_is_caught_by_the_digest_and_by_recomputing(folder):
    digest = hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest()
    assert rankcut("verify", folder, "--digest", digest).code == 0
    forge(folder, lambda results: results["ranking"]["models"][0].update(auc=0.750001))
    assert rankcut("verify", folder).code == 0
    assert rankcut("verify", folder, "--digest", digest).code == 5
    done = rankcut("verify", folder, "--recompute")
    assert done.code == 5
    assert "ranking.models[A].auc is 0.750001 in the run, but 0.75 when" in done.err


def test_a_changed_library_is_remarked_on_but_is_no_difference(folder):
    forge(folder, lambda results: results["provenance"]["versions"].update(rankcut="0.0.1"))
    done = rankcut("verify", folder, "--recompute")
    assert done.code == 0
    assert "rankcut was 0.0.1" in done.err


def test_other_wording_is_a_difference_only_within_one_release(folder):
    forge(folder, lambda results: results["summary"].update(ranking="Other words."))
    assert rankcut("verify", folder, "--recompute").code == 5
    forge(folder, lambda results: results["provenance"]["versions"].update(rankcut="0.0.1"))
    done = rankcut("verify", folder, "--recompute")
    assert done.code == 0
    assert "To check the rest, run this command with rankcut 0.0.1" in done.err
    assert "give the same numbers" not in done.err
    forge(folder, lambda results: results["ranking"]["models"][0].update(auc=0.76))
    assert rankcut("verify", folder, "--recompute").code == 5


def test_recomputing_works_from_anywhere_and_years_later(tmp_path, monkeypatch):
    report = {"title": "Claims {previous_month}", "logo": "logo.svg"}
    data = SECTIONS["data"] | {"path": "{as_of:%Y}.csv", "max_age": "2 days"}
    config = project(tmp_path / "work", report=report, data=data)
    monkeypatch.chdir(config.parent)
    (config.parent / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    shutil.move("scores.csv", "2020.csv")
    made = rankcut("run", config.name, "--format", "json", "--as-of", "2020-05-01").folder
    shutil.move(made, tmp_path / "archived")
    os.utime("2020.csv", (0, 0))
    config.unlink()
    (config.parent / "logo.svg").unlink()
    monkeypatch.chdir("/")
    assert rankcut("verify", tmp_path / "archived", "--recompute").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", ["data/scores.csv", "data/*.csv", "data", "../work/data/scores.csv", "{}/data/scores.csv", "{}/data/*.csv"]
)
def test_inputs_that_moved_are_found_where_the_auditor_says(tmp_path, path):
    work = tmp_path / "work"
    config = project(work, data=SECTIONS["data"] | {"path": path.format(work)})
    (work / "data").mkdir()
    (work / "scores.csv").rename(work / "data/scores.csv")
    folder = run(config).folder
    (tmp_path / "vault").mkdir()
    (work / "data").rename(tmp_path / "vault/data")
    lost = rankcut("verify", folder, "--recompute")
    assert lost.code == 5
    assert "--inputs" in lost.err
    assert rankcut("verify", folder, "--recompute", "--inputs", tmp_path / "vault").code == 0


@pytest.mark.slow
def test_a_models_own_file_and_the_choosing_sample_may_move_too(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    rows = [f"{number},{line}\n" for number, line in enumerate(SCORES.splitlines()[1:] * 2)]
    for name, lines in [("scores.csv", rows[:8]), ("own.csv", rows[:8]), ("earlier.csv", rows[8:])]:
        (work / name).write_text("".join(["id,y,a,b\n", *lines]))
    data = SECTIONS["data"] | {"id": "id", "choose_on": str(work / "earlier.csv")}
    models = [{"name": "A", "score": "a", "threshold": "youden"}, {"name": "B", "score": "b", "path": f"{work}/ow*"}]
    folder = run(project(work, data=data, models=models), "--out", tmp_path / "out").folder
    done = rankcut("verify", folder, "--inputs", work.rename(tmp_path / "vault"))
    assert done.code == 0, done.err
    assert "same numbers" in done.err


def test_a_changed_input_is_named_even_if_no_number_moves(tmp_path, folder):
    (tmp_path / "work/scores.csv").write_text(SCORES.replace(".95", "0.95"))
    assert rankcut("verify", folder).code == 0
    done = rankcut("verify", folder, "--recompute")
    assert done.code == 5
    assert "The input scores.csv has changed" in done.err


def test_stored_results_are_read_back_exactly(folder):
    assert read_results(folder / "results.json").to_json() == (folder / "results.json").read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ('"format_version": 3', '"format_version": 4', 2, "newer format 4"),
        ('"format_version": 3,', "", 2, "no format_version"),
        ("{", "", 2, "not valid JSON"),
        ('"auc": 0.75', '"auc": "high"', 2, "damaged at ranking.models.0.auc"),
        ('"auc": 0.75', '"auc": 0.95', 5, "has changed"),
    ],
)
def test_render_refuses_results_that_are_newer_damaged_or_changed(tmp_path, folder, old, new, code, words):
    edit(folder / "results.json", old, new)
    done = rankcut("render", folder, "--out", tmp_path / "again")
    assert done.code == code
    assert words in done.err
    assert not (tmp_path / "again").exists()


def test_render_never_overwrites_or_writes_into_a_run(tmp_path, folder, monkeypatch):
    monkeypatch.setattr("rankcut.report.documents.draw", lambda *_: {"report.html": b"new", "report.pdf": b"new"})
    (tmp_path / "link").symlink_to(folder)
    (tmp_path / "report.pdf").write_text("signed")
    for out in [folder, folder / "inside", tmp_path / "link", tmp_path]:
        assert rankcut("render", folder, "--out", out).code == 2
    assert (tmp_path / "report.pdf").read_text() == "signed"
    assert not (tmp_path / "report.html").exists()
    assert rankcut("verify", folder).code == 0
    assert rankcut("render", folder / "results.json", "--out", tmp_path / "new").code == 0
