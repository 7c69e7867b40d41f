"""The committee pack of a small synthetic inventory."""

import errno
import json
import re
import shutil
from datetime import date
from pathlib import Path

import pytest

from rankcut.delivery.timetable import next_run_due
from tests.cli.harness import RED, SECTIONS, edit, project, rankcut, results_of, run

GREEN = [{"metric": "auc", "model": "A", "red": 0.6}]
AMBER = [{"metric": "auc", "model": "A", "amber": 0.9}]
FINDING = {"id": "F-1", "title": "Recalibrate", "severity": "high", "owner": "Risk", "due": "2026-03-10"}
ARCHIVE = Path(__file__).parent.parent / "archive"


def report(folder, title, month, **sections):
    config = project(folder, **{"report": {"title": title + ", {as_of:%B}"}, "limits": GREEN} | sections)
    done = run(config, "--as-of", f"2026-{month:02}-01")
    assert done.code in (0, 3), done.err
    return done.folder


def pack(*folders, out, as_of="2026-03-15", formats="json"):
    done = rankcut("pack", *folders, "--out", out, "--as-of", as_of, "--format", formats)
    assert done.code == 0, done.err
    return done.folder


def entries(tmp_path, **options):
    folder = pack(tmp_path / "out", out=tmp_path / "out", **options)
    return {entry["title"].partition(",")[0]: entry for entry in results_of(folder)["entries"]}


@pytest.mark.slow
def test_the_worst_come_first_and_the_page_says_why(tmp_path):
    report(tmp_path, "Green <b>", 3, champion="A")
    report(tmp_path, "Amber", 3, limits=AMBER)
    report(tmp_path, "Unwatched", 3, limits=[])
    report(tmp_path, "Finding", 3, findings=[FINDING])
    report(tmp_path, "Late", 2, schedule="0 6 1 * *")
    report(tmp_path, "Weakened", 2, limits=RED)
    report(tmp_path, "Weakened", 3)
    report(tmp_path, "Red", 3, limits=RED)
    report(tmp_path, "Future", 4)
    edit(report(tmp_path, "Damaged", 3) / "results.json", '"auc": 0.75', '"auc": 0.95')
    folder = pack(tmp_path / "out", out=tmp_path / "out", formats="html")
    titles = [entry["title"].partition(",")[0] for entry in results_of(folder)["entries"]]
    assert titles == ["Damaged", "Red", "Late", "Weakened", "Finding", "Amber", "Unwatched", "Green <b>", "Future"]
    page = (folder / "report.html").read_text()
    for text in ["results.json has changed", "green, run overdue", "green, limits weakened", "Green &lt;b&gt;"]:
        assert text in page
    assert "a run was due on 1 March 2026" in page and str(tmp_path) not in page
    assert len(entries(tmp_path)) == 9  # the first pack is no report


def test_a_concern_that_no_limit_covers_is_not_hidden_behind_green(tmp_path):
    (tmp_path / "scores.csv").write_text("y,a\n" + "1,.3\n1,.3\n0,.01\n1,.01\n0,.3\n0,.01\n" * 100)
    report(tmp_path, "A", 3, models=[{"name": "A", "score": "a", "probability": True, "threshold": 0.2}])
    latest = entries(tmp_path)["A"]["latest"]
    assert (latest["status"], latest["fitness_concerns"]) == ("green", ["calibration"])
    assert "3.2 times" in latest["alerts"][0]["text"]  # 3 against 0.93


def test_a_challengers_failed_gate_is_shown_apart_from_the_model_in_use(tmp_path):
    limits = [*GREEN, {"metric": "auc", "model": "B", "versus": "A", "red": -0.01}]
    for month in (2, 3):
        report(tmp_path, "A", month, champion="A", limits=limits)
    entry = entries(tmp_path)["A"]
    assert (entry["latest"]["status"], entry["latest"]["challengers_status"]) == ("green", "red")
    assert [point["status"] for point in entry["trend"]] == ["green", "green"]
    assert [alert["label"] for alert in entry["latest"]["alerts"] if "less that of" in alert["text"]] == ["Challenger"]
    page = (pack(tmp_path / "out", out=tmp_path / "out", formats="html") / "report.html").read_text()
    assert "challenger red" in page and "with a red limit" not in page


def test_green_needs_every_limit_assessed(tmp_path):
    limits = [*GREEN, {"metric": "precision", "amber": 0.5}]
    report(tmp_path, "A", 3, models=[{"name": "A", "score": "a", "threshold": 99}], limits=limits)
    assert entries(tmp_path, formats="html")["A"]["latest"]["status"] == "partly_assessed"


def test_findings_are_overdue_on_the_date_of_the_pack(tmp_path):
    report(tmp_path, "A", 3, findings=[FINDING, FINDING | {"id": "F-2", "status": "closed"}])
    for as_of, overdue in [("2026-03-10", False), ("2026-03-11", True)]:
        findings = entries(tmp_path, as_of=as_of)["A"]["latest"]["open_findings"]
        assert [(finding["id"], finding["overdue"]) for finding in findings] == [("F-1", overdue)]


def test_the_trend_follows_the_model_in_use_and_keeps_units_apart(tmp_path):
    euros = [SECTIONS["cost_schemes"][0] | {"unit": "EUR"}]
    report(tmp_path, "A", 1, limits=RED)
    report(tmp_path, "A", 2, limits=RED, cost_schemes=euros)
    report(tmp_path, "A", 2, limits=AMBER, cost_schemes=euros)  # a correction
    latest = report(tmp_path, "A", 3, cost_schemes=euros, champion="B")
    report(tmp_path, "A", 4, limits=RED)
    entry = entries(tmp_path)["A"]
    assert [(p["status"], p["auc"], p["cost_per_thousand"]) for p in entry["trend"]] == [
        ("red", 11 / 16, None),
        ("amber", 11 / 16, 625),  # one false alarm and two misses at 2, in eight cases
        ("no_limits", 11 / 16, 625),  # the limit is on a challenger
    ]
    assert entry["latest"]["action"] == results_of(latest)["summary"]["recommendation"]["action"]
    assert rankcut("verify", tmp_path / entry["folder"], "--digest", entry["digest"]).code == 0


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["manifest.json", "results.json", "config.yaml"])
def test_no_older_run_stands_in_for_a_damaged_one_and_none_is_skipped(tmp_path, lost):
    january, _, march = (report(tmp_path, "A", month) for month in (1, 2, 3))
    (january / lost).unlink()
    entry = entries(tmp_path)["A"]
    assert [point["status"] for point in entry["trend"]] == ["damaged", "green", "green"]
    assert (entry["damage"], entry["damaged_runs"]) == (None, [january.name])
    (march / lost).unlink()
    entry = entries(tmp_path, formats="html")["A"]
    assert entry["latest"] is None and f"{lost} is missing" in entry["damage"]


def refuse_to_read(monkeypatch, path):
    """As another account's file or folder does. A mode would not stop the superuser."""
    for name in ("iterdir", "read_bytes"):

        def guarded(self, usual=getattr(Path, name)):  # noqa: B008
            if self == path or path in self.parents:
                raise PermissionError(errno.EACCES, "Permission denied", str(self))
            return usual(self)

        monkeypatch.setattr(Path, name, guarded)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harm", "words"),
    [
        ("dead link", "leads nowhere"),
        ("file", "is not a run folder"),
        ("kind", "is that of a pack, but results.json is not"),
        ("unreadable", "Permission denied"),
    ],
)
def test_no_green_run_stands_in_for_a_red_one_that_cannot_be_opened(tmp_path, monkeypatch, harm, words):
    report(tmp_path, "Other", 3)
    report(tmp_path, "A", 1)
    red = report(tmp_path, "A", 2, limits=RED)
    if harm == "kind":
        edit(red / "manifest.json", '"kind": "report"', '"kind": "pack"')
    elif harm == "unreadable":
        refuse_to_read(monkeypatch, red)
    else:
        shutil.rmtree(red)
        red.touch() if harm == "file" else red.symlink_to(tmp_path / "unmounted")
    found = entries(tmp_path, formats="html")
    assert (found["A"]["latest"], found["Other"]["damage"]) == (None, None)
    assert words in found["A"]["damage"]
    later = run(project(tmp_path, report={"title": "A, {as_of:%B}", "compare_with": "previous"}))
    assert (later.code, words in later.err) == (2, True)


@pytest.mark.parametrize("harm", ["dead link", "unreadable"])
def test_a_whole_report_that_cannot_be_searched_is_damaged(tmp_path, monkeypatch, harm):
    report(tmp_path, "Other", 3)
    series = report(tmp_path, "Red", 3, limits=RED).parent
    if harm == "unreadable":
        refuse_to_read(monkeypatch, series)
    else:
        shutil.rmtree(series)
        series.symlink_to(tmp_path / "unmounted")
    found = entries(tmp_path, formats="html")
    assert "cannot be searched" in found["red"]["damage"] and found["Other"]["damage"] is None


@pytest.mark.parametrize("pattern", ["*.signoffs", "*.signoffs/*", "*.signoffs/*/signed.pdf"])
def test_a_sign_off_that_cannot_be_read_is_damaged(tmp_path, monkeypatch, pattern):
    shutil.copytree(ARCHIVE / "format-2-signed/runs", tmp_path / "out")
    refuse_to_read(monkeypatch, *tmp_path.glob(f"out/queue-synthetic/{pattern}"))
    (entry,) = entries(tmp_path, as_of="2027-01-31").values()
    (problem,) = entry["latest"]["damaged_sign_offs"]
    assert "Permission denied" in problem and entry["latest"]["sign_offs"] == []


def test_a_run_is_overdue_from_the_day_after_the_next_was_due(tmp_path):
    report(tmp_path, "A", 2, schedule="0 6 1 * *")
    for as_of, overdue in [("2026-03-01", False), ("2026-03-02", True)]:
        assert entries(tmp_path, as_of=as_of)["A"]["latest"]["run_is_overdue"] is overdue


def test_an_edited_status_in_a_manifest_is_damage(tmp_path):
    folder = report(tmp_path, "A", 3, limits=RED)
    edit(folder / "manifest.json", '"status": "red"', '"status": "green"')
    assert "disagree about the key figures" in entries(tmp_path)["A"]["damage"]


def test_runs_of_format_1_and_of_several_reports_in_one_folder(tmp_path):
    runs = shutil.copytree(ARCHIVE / "format-1-with-input", tmp_path / "filed")
    shutil.copytree(ARCHIVE / "format-1", runs / "first")
    stored = [json.loads(path.read_bytes()) for path in runs.glob("*/results.json")]
    folder = pack(runs, runs / "review", out=tmp_path, as_of="2030-01-01", formats="html")
    found = results_of(folder)["entries"]
    assert len(found) == len({results["report"]["series"] for results in stored})
    assert {e["latest"]["decision"] for e in found} <= {results["summary"]["decision"] for results in stored}
    assert {entry["latest"]["action"] for entry in found} == {None}


@pytest.mark.parametrize("has_later_run", [False, True])
def test_a_small_group_that_release_0_1_0_named_is_not_repeated(tmp_path, has_later_run):
    """Its limits are red for a group of one, a group of two and a month of one. The later run has lost them."""
    old = shutil.copytree(ARCHIVE / "format-1-small-groups", tmp_path / "out/small-group-synthetic/old")
    if has_later_run:
        edit(old / "manifest.json", '"config_folder": "."', f'"config_folder": {json.dumps(str(tmp_path))}')
        edit(old / "manifest.json", '"created": "2027', '"created": "2017')
        run(project(tmp_path, report={"title": "Small group (synthetic)"}, limits=GREEN), "--as-of", "2026-04-30")
    folder = pack(tmp_path / "out", out=tmp_path / "out", as_of="2026-12-31", formats="html")
    (entry,) = results_of(folder)["entries"]
    assert entry["trend"][0]["status"] == "red" and entry["latest"]["alerts"]
    assert bool(entry["latest"]["limits_weakened"]) == has_later_run
    written = (folder / "results.json").read_text() + (folder / "report.html").read_text()
    assert [text for text in ["Isle of One", "Twosome", "is 0.000", "was 0.000"] if text in written] == []


def test_an_entry_has_its_reports_nouns_and_locale(tmp_path):
    own = {"terms": {"case": ["claim", "claims"], "event": ["fraud", "frauds"]}, "locale": "de_DE"}
    report(tmp_path, "A", 3, report={"title": "A"} | own, champion="A")
    report(tmp_path, "B", 3, report={"title": "B"} | own, champion="A", cost_schemes=[])
    page = (pack(tmp_path / "out", out=tmp_path / "out", formats="html") / "report.html").read_text()
    assert [text for text in ["per 1.000 claims", "Frauds flagged by “A”", ">0,750<"] if text not in page] == []


def test_a_run_whose_config_a_later_release_would_refuse_is_no_damage(tmp_path, monkeypatch):
    config = project(tmp_path, limits=RED)
    config.write_text(config.read_text().replace('"false_negative": 2', '"false_negative": 3.000'))
    assert run(config).code == 2
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("rankcut.config.fields.LIKE_THOUSANDS", re.compile("never"))
        folder = run(config, "--as-of", "2026-03-01").folder
    assert entries(tmp_path)["Claims triage"]["latest"]["status"] == "red"
    assert rankcut("verify", folder, "--recompute").code == 0


def weighted(tmp_path, rows, models, **data):
    (tmp_path / "scores.csv").write_text("y,a,b,n\n" + "\n".join(rows.split()))
    return {
        "champion": "a",
        "data": SECTIONS["data"] | {"weight": {"column": "n", "kind": "frequency"}} | data,
        "models": [{"name": name, "score": name, "threshold": 0.5} for name in models],
        "cost_schemes": [{"name": "c", "false_positive": 1, "false_negative": 10}],
        "limits": [],
    }


@pytest.mark.parametrize(
    ("rows", "models", "data", "cause", "shown"),
    [
        (
            "1,0,0,90 0,0,0,6000 1,0,1,80 0,0,1,500 0,1,1,1400 0,1,0,800",
            "ab",
            {"outcome_known_if": "a = 0"},
            "unknown_outcomes",
            "outcomes unknown",
        ),
        (
            "1,.9,0,70 0,.9,0,130 1,.6,0,50 0,.6,0,450 0,.4,0,2500 0,.1,0,6000",
            "a",
            {},
            "outcomes_on_one_side",
            "on one side",
        ),
    ],
    ids=["unknown", "one side"],
)
def test_without_every_outcome_the_pack_gives_the_cause_and_no_cost_or_catch_rate(
    tmp_path, rows, models, data, cause, shown
):
    for month in (2, 3):
        latest = report(tmp_path, "A", month, **weighted(tmp_path, rows, models, **data))
    folder = pack(tmp_path / "out", out=tmp_path / "out", formats="html")
    (entry,) = results_of(folder)["entries"]
    assert (entry["latest"]["action"], entry["latest"]["cause"]) == ("undecided", cause)
    assert [(point["sensitivity"], point["cost_per_thousand"]) for point in entry["trend"]] == [(None, None)] * 2
    assert entry["latest"]["decision"] == " ".join(results_of(latest)["summary"]["advice"])
    assert f"{shown}</b>" in (folder / "report.html").read_text()


def test_advice_to_retune_calls_for_attention(tmp_path):
    rows = "1,.9,0,300 0,.9,0,200 1,.4,0,400 0,.4,0,600 1,.1,0,60 0,.1,0,8000"
    report(tmp_path, "A", 3, **weighted(tmp_path, rows, "a"))
    page = (pack(tmp_path / "out", out=tmp_path / "out", formats="html") / "report.html").read_text()
    assert '<b class="amber">retune</b>' in page and "with advice to switch or retune" in page


def test_a_pack_is_sealed(tmp_path):
    report(tmp_path, "A", 3)
    folder = pack(tmp_path / "out", out=tmp_path / "elsewhere")
    assert rankcut("verify", folder).code == 0
    assert "is a committee pack" in rankcut("render", folder, "--out", tmp_path / "again").err
    edit(folder / "manifest.json", '"as_of": "2026', '"as_of": "2025')
    assert "disagree about the as-of date" in rankcut("verify", folder).err
    edit(folder / "results.json", '"green"', '"amber"')
    assert rankcut("verify", folder).code == 5


@pytest.mark.parametrize(("name", "words"), [("absent", "is not a folder"), (".", "holds no run")])
def test_a_folder_without_runs_is_refused(tmp_path, name, words):
    done = rankcut("pack", tmp_path / name, "--out", tmp_path / "out")
    assert (done.code, words in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("schedule", "as_of", "made", "due"),
    [
        ("0 6 1 * *", "2026-03-01", "2026-03-01", "2026-04-01"),
        ("0 6 1 * *", "2026-03-01", "2026-04-02", "2026-04-01"),
        ("0 6 1 * *", "2026-03-20", "2026-03-20", "2026-04-01"),
        ("0 6 1 * *", "2026-03-31", "2026-04-01", "2026-05-01"),
        ("0 6 1 1,4,7,10 *", "2026-01-05", "2026-01-05", "2026-04-01"),
        ("0 6 * * *", "2026-03-01", "2026-03-02", "2026-03-02"),
    ],
)
def test_when_the_next_run_is_due(schedule, as_of, made, due):
    assert str(next_run_due(schedule, date.fromisoformat(as_of), date.fromisoformat(made))) == due
