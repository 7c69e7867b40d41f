"""Which run `compare_with: previous` finds when some are damaged, and the warning about unchanged inputs."""

import pytest

from tests.cli.harness import SCORES, edit, project, results_of, run
from tests.comparison.test_comparison import REPORT, month


def cut_short(path):
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[: len(content) // 2])


DAMAGE = {
    "no manifest": lambda folder: (folder / "manifest.json").unlink(),
    "half a manifest": lambda folder: cut_short(folder / "manifest.json"),
    "half the results": lambda folder: cut_short(folder / "results.json"),
    "half of both": lambda folder: [cut_short(folder / name) for name in ("manifest.json", "results.json")],
    "no files": lambda folder: [path.unlink() for path in list(folder.iterdir())],
    "an earlier date": lambda folder: edit(folder / "manifest.json", '"as_of": "2026', '"as_of": "2025'),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_latest_run_stops_the_comparison(tmp_path, damage):
    month(tmp_path, 1)
    DAMAGE[damage](february := month(tmp_path, 2))
    done = run(project(tmp_path, report=REPORT), "--as-of", "2026-03-01")
    assert done.code == 2
    assert february.name in done.err and "report.compare_with" in done.err


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_an_older_run_does_not(tmp_path, damage):
    january = month(tmp_path, 1)
    month(tmp_path, 2)
    DAMAGE[damage](january.rename(january.with_name("20200101T000000Z-abcdef")))
    assert results_of(month(tmp_path, 3))["comparison"]["as_of"] == "2026-02-01"


@pytest.mark.parametrize("damage", ["no manifest", "half the results", "half of both"])
def test_nor_does_damage_to_a_run_of_a_later_date(tmp_path, damage):
    month(tmp_path, 1)
    DAMAGE[damage](month(tmp_path, 5))
    assert results_of(month(tmp_path, 3))["comparison"]["as_of"] == "2026-01-01"


def test_unchanged_inputs_get_a_warning(tmp_path):
    def warned(number):
        notices = results_of(month(tmp_path, number))["notices"]
        return any(notice["code"] == "same_inputs_as_last_report" and notice["warning"] for notice in notices)

    assert [warned(1), warned(2), warned(3)] == [False, True, True]
    (tmp_path / "scores.csv").write_text(SCORES + "0,.1,.1\n")
    assert not warned(4)
