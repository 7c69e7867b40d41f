"""Which runs are one report: for `compare_with: previous`, and for the pack."""

import json
import shutil

import pytest

from tests.cli.harness import RED, SECTIONS, project, rankcut, results_of, run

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
