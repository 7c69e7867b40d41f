"""What a release wrote must open in every later one. Never edit or regenerate the folders beside this file."""

import json
import shutil
from pathlib import Path

import pytest

from rankcut import open_run
from rankcut.archive.verification import verified
from rankcut.delivery.log import fingerprint
from rankcut.sections.results import Results
from tests.archive.test_verify import forge
from tests.cli.harness import project, rankcut, results_of, run
from tests.support import leaves

FORMAT = Results.model_fields["format_version"].default
HERE = Path(__file__).parent
SIGNED = sorted(path.parent for path in HERE.glob("format-*/ca.pem"))  # made by store_release.py
MONITORED = [HERE / "format-1", HERE / "format-2/review"]
POLICIES = sorted(HERE.glob("format-*/policies"))
WITH_INPUT = [HERE / "format-1-with-input/review", HERE / "format-1-with-input/clustered", HERE / "format-2/review"]


def sealed_in(stored, series):
    (manifest,) = stored.glob(f"runs/{series}/*/manifest.json")
    return manifest.parent


QUEUES = [sealed_in(stored, "queue-synthetic") for stored in SIGNED]


def stored_in(folder):
    return HERE / folder.relative_to(HERE).parts[0]


def each(folders):
    return pytest.mark.parametrize("folder", folders, ids=[stored_in(folder).name for folder in folders])


@pytest.mark.slow
@each([*MONITORED, *QUEUES, *POLICIES])
def test_it_verifies_and_every_value_survives_opening(folder):
    assert rankcut("verify", folder).code == 0
    opened = json.loads(open_run(folder).results.to_json())
    stored, now = leaves(results_of(folder), skip=["format_version"]), leaves(opened)
    assert {path: now.get(path) for path in stored} == stored  # a retired field that was null is left out


@pytest.mark.slow
@each([*MONITORED, *QUEUES, *POLICIES])
def test_it_is_drawn_again(folder, tmp_path):
    assert rankcut("render", folder, "--out", tmp_path, "--format", "html,pdf,xlsx").code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    in_full = ("comparison", "limits", "ranking", "decision", "calibration")
    for section in ("assumptions", *(in_full if folder in MONITORED else ())):
        assert f'id="{section}"' in page
    if folder in MONITORED:  # a PSI near 0 is left to the workbook
        assert open_run(folder).tables["psi"].height
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


@each([*MONITORED, *QUEUES, *POLICIES])
def test_a_new_run_can_be_compared_with_it(folder, tmp_path):
    done = run(project(tmp_path, report={"title": "Later", "compare_with": str(folder)}))
    assert results_of(done.folder)["comparison"]["as_of"] == "2026-12-31"


@each(SIGNED)
@pytest.mark.parametrize(("series", "line"), [("queue-synthetic", "Model Risk: conditional"), ("_packs", "Chair: app")])
def test_the_sign_offs_of_a_run_and_of_a_pack_still_verify(folder, series, line):
    done = rankcut("verify", sealed_in(folder, series), "--trust", folder / "ca.pem")
    assert done.code == 0, done.err
    assert line in done.err and "its certificate is trusted" in done.err


@each(SIGNED)
def test_a_new_pack_repeats_a_signed_run_and_passes_over_the_old_pack(folder, tmp_path):
    done = rankcut("pack", folder / "runs", "--out", tmp_path, "--format", "json", "--as-of", "2027-01-31")
    (entry,) = results_of(done.folder)["entries"]
    latest = entry["latest"]
    assert (latest["status"], latest["in_use"], latest["auc"]) == ("amber", "a", pytest.approx(36_829.5 / 45_045))
    assert [(each["role"], each["decision"]) for each in latest["sign_offs"]] == [("Model Risk", "conditional")]
    assert latest["not_signed"] == ["Owner"]


@each(SIGNED)
@pytest.mark.parametrize("forgotten", ["run_id", "results"])
def test_what_an_earlier_release_mailed_is_not_mailed_again(folder, tmp_path, forgotten):
    """Either the run's id or its fingerprint is enough."""
    sent = sealed_in(shutil.copytree(folder, tmp_path / "copy"), "queue-synthetic")
    log = sent.with_name("deliveries.jsonl")
    log.write_text(json.dumps(json.loads(log.read_bytes()) | {forgotten: "another"}))
    assert "It would go to nobody" in rankcut("send", sent, "--dry-run").err


def test_a_run_of_format_1_has_the_fingerprint_that_release_0_1_0_logged():
    assert (
        fingerprint(verified(HERE / "format-1")) == "33de47b2952ec7179dcb848d9a9dfc932d59b74c3687797956206e48679892bb"
    )


@pytest.mark.slow
@each([folder for folder in WITH_INPUT + QUEUES if results_of(folder)["format_version"] < FORMAT])
def test_what_every_release_must_reproduce_still_agrees(folder):
    done = rankcut("verify", folder, "--recompute", "--inputs", stored_in(folder))
    assert done.code == 0, done.err
    assert f"To check the rest, run this command with rankcut {open_run(folder).results.provenance.release}" in done.err
    assert "give the same numbers" not in done.err


def test_a_forged_ledger_auc_or_count_is_a_difference_and_a_chosen_threshold_is_not(tmp_path):
    def change(results):
        results["data"].update(rows_read=1)
        results["ranking"]["models"][0].update(auc=0.99)
        for rule in results["decision"]["rules"][:2]:
            rule.update(tp=1)

    stored = shutil.copytree(HERE / "format-1-with-input", tmp_path / "runs")
    forge(stored / "review", change)
    done = rankcut("verify", stored / "review", "--recompute", "--inputs", stored)
    assert done.code == 5
    assert [line.partition(" in the run")[0] for line in done.err.splitlines() if " in the run" in line] == [
        "data.rows_read is 1",
        "ranking.models[a].auc is 0.99",
        "decision.rules[a].tp is 1",
    ]
