"""Which runs are one report: for `compare_with: previous`, and for the pack."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import polars as pl
import pytest
import yaml

from rankcut import SeriesWarning, run_config, run_frame
from rankcut.archive.folders import series_name
from tests.cli.harness import RED, SCORES, SECTIONS, edit, project, rankcut, results_of, run

GREEN = [{"metric": "auc", "model": "A", "red": 0.6}]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "reports"


def config(folder, title="Mortgages", name="job.yaml", limits=GREEN, **sections):
    written = project(folder, report={"title": title, "compare_with": "previous"}, limits=limits, **sections)
    return written.rename(folder / name)


def month(config, out, number):
    done = run(config, "--out", out, "--as-of", f"2026-{number:02}-01")
    assert done.code in (0, 3), done.err
    return done.folder


def compared_with(folder):
    return json.loads((folder / "manifest.json").read_bytes())["compared_with"]


def as_release_0_2_left_it(folder, parent):
    """Its manifest knew no series, and it went to the folder of its title."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["series_id"], manifest["config_file"]
    (folder / "manifest.json").unlink()
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 2}))
    return folder.rename(parent / folder.name)


def packed(out):
    done = rankcut("pack", out, "--out", out, "--as-of", "2026-12-31", "--format", "json")
    return [(e["config"], [point["status"] for point in e["trend"]]) for e in results_of(done.folder)["entries"]]


@pytest.mark.slow
@pytest.mark.parametrize("is_old", [False, True], ids=["new runs", "runs of 0.2.0"])
@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        (("a", "LTV > 80%", "1.yaml"), ("a", "LTV < 80%", "2.yaml"), (None, None)),
        (("a", "LTV", "1.yaml"), ("a", "LTV", "2.yaml"), ("1.yaml", "2.yaml")),
        (("a", "LTV", "job.yaml"), ("b", "LTV", "job.yaml"), ("a/job.yaml", "b/job.yaml")),
    ],
    ids=["signs in the title", "another file", "another folder"],
)
def test_different_reports_are_never_one_series(tmp_path, out, one, other, names, is_old):
    red, green = config(tmp_path / one[0], *one[1:], limits=RED), config(tmp_path / other[0], *other[1:])
    first = [month(red, out, 1), month(green, out, 2)]
    assert first[0].parent != first[1].parent and compared_with(first[1]) is None
    if is_old:
        first = [as_release_0_2_left_it(folder, first[0].parent) for folder in first]
    second = [month(red, out, 3), month(green, out, 4)]
    assert [compared_with(folder) for folder in second] == list(map(str, first))
    assert [folder.parent for folder in second] == [folder.parent for folder in first]
    assert packed(out) == [(names[0], ["red", "red"]), (names[1], ["green", "green"])]


def test_a_title_that_changes_its_meaning_starts_a_series_and_says_so(tmp_path, out):
    month(config(tmp_path, "LTV > 80%", limits=RED), out, 1)
    done = run(config(tmp_path, "LTV < 80%"), "--out", out, "--as-of", "2026-02-01")
    assert "This run starts a new series" in done.err
    assert packed(out) == [(None, ["red"]), (None, ["green"])]


@pytest.mark.slow
@pytest.mark.parametrize("is_old", [False, True], ids=["new runs", "runs of 0.2.0"])
@pytest.mark.parametrize("change", ["edited", "capitals", "renamed", "moved"])
def test_a_series_carries_on(tmp_path, out, change, is_old):
    path = config(tmp_path / "a", "Mortgages, {as_of}")
    first = month(path, out, 1)
    if is_old:
        as_release_0_2_left_it(first, first.parent)
    if change == "edited":
        shutil.copy(path.with_name("scores.csv"), path.with_name("new.csv"))
        config(path.parent, "Mortgages, {as_of}", data=SECTIONS["data"] | {"path": "new.csv"})
    elif change == "capitals":
        config(path.parent, "MORTGAGES {as_of}")
    elif change == "renamed":
        path = path.rename(path.with_name("other.yaml"))
    else:
        path = path.parent.rename(tmp_path / "b") / path.name
    assert compared_with(month(path, out, 2)) == str(first)
    assert packed(out) == [(None, ["green", "green"])]


def test_two_namesakes_that_move_together_each_carry_on(tmp_path, out):
    first = {name: month(config(tmp_path / "a", name=name), out, 1) for name in ["1.yaml", "2.yaml"]}
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert compared_with(month(config(moved, name="3.yaml"), out, 2)) is None
    for name in ["2.yaml", "1.yaml"]:
        assert compared_with(month(moved / name, out, 2)) == str(first[name])


def test_a_link_to_each_new_deployment_names_one_config(tmp_path, out):
    link, folders = tmp_path / "current", []
    for number in (1, 2):
        link.unlink(missing_ok=True)
        link.symlink_to(config(tmp_path / f"release-{number}").parent)
        folders.append(month(link / "job.yaml", out, number))
    assert compared_with(folders[1]) == str(folders[0])


def test_a_config_that_is_gone_is_not_taken_over_by_one_with_other_data(tmp_path, out):
    month(gone := config(tmp_path / "a", limits=RED), out, 1)
    gone.unlink()
    month(config(tmp_path / "b", data=SECTIONS["data"] | {"where": "a > 0"}), out, 2)
    assert [statuses for _, statuses in packed(out)] == [["red"], ["green"]]


def data(**settings):
    return {"data": SECTIONS["data"] | settings}


def models(**scores):
    return {"models": [{"name": name, "score": score, "threshold": 0.7} for name, score in scores.items()]}


def stated(name, specificity):
    return {
        "data": None,
        "cost_schemes": [],
        "models": [{"name": name, "sensitivity": 0.8, "specificity": specificity}],
    }


def rewritten(folder, sections, is_red=False, series=None):
    """The one config file of a folder, written again. Its rows have a second outcome, `z`, and a `region`."""
    header, *rows = SCORES.split()
    path = (sections.get("data") or SECTIONS["data"])["path"]
    (folder / path).write_text(f"{header},z,region\n" + "".join(f"{row},{row[0]},{r}\n" for row in rows for r in "NS"))
    report = {"title": "Mortgages", "compare_with": "previous", "series": series}
    limits = [{"metric": "sensitivity", "red": 0.99 if is_red else 0.1}]
    return project(folder, report=report, limits=limits, **sections)


def as_release_0_3_left_it(folder, first):
    """It took every run from one file with one title for one series."""
    ids = [json.loads((each / "manifest.json").read_bytes())["series_id"] for each in (folder, first)]
    edit(folder / "manifest.json", *ids)
    return folder.rename(first.parent / folder.name)


def left_by(release, folders):
    if release == "0.3.0":
        return [as_release_0_3_left_it(folder, folders[0]) for folder in folders]
    return [as_release_0_2_left_it(folder, folders[0].parent) for folder in folders] if release == "0.2.0" else folders


def told(config, out, number):
    done = run(config, "--out", out, "--as-of", f"2026-{number:02}-01")
    return done.folder, "".join(line for line in done.err.splitlines() if line.startswith("This run"))


RELEASES = ["now", "0.3.0", "0.2.0"]
# Two reports, the month in which the second is first run, the settings that differ, and their names in the pack.
TWO_REPORTS = {
    "rows and models": ({}, data(path="cards.csv") | models(C="a"), 2, "data.path and models", ("A, B", "C")),
    "rows and outcome": ({}, data(path="cards.csv", label="z"), 2, "data.path and data.label", ("y", "z")),
    "outcome and models": (models(A="a"), data(label="z") | models(B="b"), 2, "data.label and models", ("A", "B")),
    "stated models": (stated("A", 0.9), stated("B", 0.7), 2, "models", ("A", "B")),
    "files on one date": (data(path="p1.csv"), data(path="p2.csv"), 1, "data.path", ("p1.csv", "p2.csv")),
    "filters on one date": (*(data(where=f"region {sign} 'N'") for sign in ("=", "<>")), 1, "data.where", None),
    "negation on one date": (*(data(where=f"region {word} ('N')") for word in ("in", "not in")), 1, "data.where", None),
    "outcomes on one date": ({}, data(label="z"), 1, "data.label", ("y", "z")),
    "models on one date": (models(A="a"), models(B="b"), 1, "models", ("A", "B")),
}


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("case", TWO_REPORTS)
def test_two_reports_from_one_file_with_one_title_are_two_series(tmp_path, out, case, release):
    red, green, start, settings, names = TWO_REPORTS[case]
    names = names or (red["data"]["where"], green["data"]["where"])
    red_run = month(rewritten(tmp_path, red, is_red=True), out, 1)
    green_run, remark = told(rewritten(tmp_path, green), out, start)
    assert f"starts a new series, since it differs in {settings} from" in remark and "report.series: " in remark
    assert compared_with(green_run) is None
    first = left_by(release, [red_run, green_run])
    assert packed(out) == [(names[0], ["red"]), (names[1], ["green"])]
    second = [told(rewritten(tmp_path, sections, sections is red), out, 3) for sections in (red, green)]
    assert [(compared_with(folder), remark) for folder, remark in second] == [(str(each), "") for each in first]
    assert packed(out) == [(names[0], ["red", "red"]), (names[1], ["green", "green"])]


COSTS = {"cost_schemes": [{"name": "new", "false_positive": 2, "false_negative": 9}]}
# Each month's config, and the setting that its run remarks on.
EDITS = [
    (data(path="scores_2026-01.csv") | models(A="a"), None),
    (data(path="scores_2026-02.csv") | models(A="a", B="b") | COSTS, None),
    (data(path="scores_march.csv") | {"models": {"name": "B", "score": "b", "threshold": 0.5}}, None),
    (data(path="scores_04.csv") | models(renamed="b"), None),
    (data(path="extract.csv") | models(renamed="b", C="a") | COSTS, "data.path"),
    (data(path="extract.csv", label="z") | models(C="a"), "data.label"),
    (data(path="extract.csv", label="z", where="region = 'N'") | models(C="a"), "data.where"),
    (data(path="extract_2026Q3.csv", label="z", where="region = 'N'") | models(D="b"), "models"),
]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_config_that_is_edited_month_by_month_carries_on(tmp_path, out, release):
    folders = []
    for number, (sections, setting) in enumerate(EDITS, 1):
        folder, remark = told(rewritten(tmp_path, sections), out, number)
        assert compared_with(folder) == (str(folders[-1]) if folders else None)
        assert f"though it differs in {setting}." in remark if setting else not remark
        folders += left_by(release, [folder])
    assert packed(out) == [(None, ["green"] * len(EDITS))]


@pytest.mark.parametrize(
    "correction",
    [data(path="scores_fixed.csv"), data(where="region is not null"), data(path="scores_2026-02.csv"), models(C="a")],
    ids=["a longer name", "a filter", "another month's file", "a model's name"],
)
def test_a_correction_on_the_same_date_takes_the_place_of_the_run(tmp_path, out, correction):
    first = month(rewritten(tmp_path, {}), out, 1)
    month(rewritten(tmp_path, {}, is_red=True), out, 2)
    assert compared_with(month(rewritten(tmp_path, correction), out, 2)) == str(first)
    assert packed(out) == [(None, ["green", "green"])]


@pytest.mark.parametrize("release", RELEASES[1:])
def test_an_earlier_releases_drafts_stay_in_their_series(tmp_path, out, release):
    drafts = [month(rewritten(tmp_path, data(path=f"{name}.csv")), out, 1) for name in ("sample", "trial", "book")]
    drafts = left_by(release, drafts)
    assert compared_with(month(rewritten(tmp_path, data(path="book.csv")), out, 2)) == str(drafts[-1])
    assert packed(out) == [(None, ["green", "green"])]


def test_a_run_of_an_earlier_month_is_made_again_from_that_months_config(tmp_path, out):
    for number, name in [(1, "old"), (2, "new"), (1, "old")]:
        month(rewritten(tmp_path, data(path=f"{name}.csv")), out, number)
    assert packed(out) == [(None, ["green", "green"])]


def test_reports_with_a_file_for_each_month_keep_apart_and_a_newcomer_takes_over_neither(tmp_path, out):
    first = {book: month(rewritten(tmp_path, data(path=f"{book}_jan.csv")), out, 1) for book in ("cards", "loans")}
    newcomer, remark = told(rewritten(tmp_path, data(path="leases_feb.csv")), out, 2)
    assert compared_with(newcomer) is None and "equally like several reports" in remark
    for book in ("loans", "cards"):
        assert compared_with(month(rewritten(tmp_path, data(path=f"{book}_feb.csv")), out, 2)) == str(first[book])


@pytest.mark.parametrize("is_another_file", [False, True])
def test_the_setting_that_the_message_gives_carries_the_series_on(tmp_path, out, is_another_file):
    first = month(rewritten(tmp_path, {}), out, 1)
    folder, overhauled = tmp_path / "copy" if is_another_file else tmp_path, data(path="new.csv") | models(C="a")
    folder.mkdir(exist_ok=True)
    stray, remark = told(rewritten(folder, overhauled), out, 2)
    shutil.rmtree(stray)
    series = re.search(r"set report\.series: (\w+)\.", remark)[1]
    second, remark = told(rewritten(folder, overhauled, series=series), out, 2)
    assert (compared_with(second), remark) == (str(first), "")
    assert compared_with(month(rewritten(folder, overhauled), out, 3)) == str(second)
    assert packed(out) == [(None, ["green"] * 3)]


def test_a_name_keeps_apart_reports_that_nothing_else_does(tmp_path, out):
    names = ["north", None, "south"]
    first = [month(rewritten(tmp_path, {}, name == "north", name), out, 1) for name in names]
    second = [month(rewritten(tmp_path, {}, name == "north", name), out, 2) for name in names]
    assert [compared_with(folder) for folder in second] == list(map(str, first))
    assert dict(packed(out)) == {
        "north": ["red"] * 2,
        None: ["green"] * 2,
        "south": ["green"] * 2,
    }


def test_a_run_that_has_lost_its_config_hides_behind_neither_report(tmp_path, out):
    configs = [({}, False), (data(path="cards.csv") | models(C="a"), False), ({}, True)]
    runs = [month(rewritten(tmp_path, *each), out, number) for number, each in enumerate(configs, 1)]
    (left_by("0.3.0", runs)[-1] / "config.yaml").unlink()
    assert [trend[-1] for _, trend in packed(out)] == ["damaged", "damaged"]


MAPPING = SECTIONS | {"report": {"title": "Mortgages", "compare_with": "previous"}}


def test_two_mappings_with_one_title_are_two_series(tmp_path, out, monkeypatch):
    monkeypatch.chdir(project(tmp_path).parent)
    shutil.copy("scores.csv", "cards.csv")
    mappings = [MAPPING | {"limits": RED}, MAPPING | data(path="cards.csv") | {"limits": GREEN}]
    sealed = partial(run_config, out=out, formats=["json"])
    first = [sealed(mappings[0], as_of="2026-01-01").folder]
    with pytest.warns(SeriesWarning, match=r"new series, since it differs in data\.path"):
        first.append(sealed(mappings[1], as_of="2026-01-01").folder)
    assert [compared_with(sealed(each, as_of="2026-02-01").folder) for each in mappings] == list(map(str, first))
    assert packed(out) == [("scores.csv", ["red", "red"]), ("cards.csv", ["green", "green"])]


@pytest.mark.filterwarnings("ignore::rankcut.SeriesWarning")
@pytest.mark.parametrize("data_is_beside", [True, False])
def test_a_mapping_in_another_working_directory_carries_on_if_it_reads_the_same_file(
    tmp_path, out, monkeypatch, data_is_beside
):
    mapping, folders = MAPPING if data_is_beside else MAPPING | data(path=str(tmp_path / "1/scores.csv")), []
    for number in (1, 2):
        monkeypatch.chdir(project(tmp_path / str(number)).parent)
        folders.append(run_config(mapping, out=out, formats=["json"], as_of=f"2026-0{number}-01").folder)
    assert compared_with(folders[1]) == (None if data_is_beside else str(folders[0]))


def test_frames_are_told_apart_by_their_models_and_a_doubt_is_a_warning(tmp_path, out, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, sealed = pl.read_csv(SCORES.encode()), partial(run_frame, out=out, formats=["json"])
    first = sealed(frame, MAPPING | models(A="a"), as_of="2026-01-01").folder
    with pytest.warns(SeriesWarning, match="new series, since it differs in models"):
        assert compared_with(sealed(frame, MAPPING | models(B="b"), as_of="2026-02-01").folder) is None
    for _ in range(2):
        assert compared_with(sealed(frame[1:], MAPPING | models(A="a"), as_of="2026-02-01").folder) == str(first)
    with pytest.warns(SeriesWarning, match=r"same date but read other data\. If they are two .* report\.series"):
        sealed(frame[2:], MAPPING | models(A="a"), as_of="2026-02-01")


@pytest.mark.parametrize("stored", ["format-1-with-input/review", "format-2/review", "format-3/policies"])
def test_a_run_that_a_release_wrote_is_carried_on(tmp_path, out, stored):
    stored = Path(__file__).parent / stored
    shutil.copy(stored.with_name("scores.csv"), tmp_path)
    values = yaml.safe_load((stored / "config.yaml").read_bytes())
    values["report"]["compare_with"] = "previous"
    (tmp_path / "job.yaml").write_text(yaml.safe_dump(values))
    earlier = shutil.copytree(stored, out / series_name(results_of(stored)["report"]["series"]) / "earlier")
    assert compared_with(run(tmp_path / "job.yaml", "--out", out, "--as-of", "2027-01-31").folder) == str(earlier)
