"""A run that a release wrote must open in every later one. Never edit or regenerate the folders beside this file."""

import json
from pathlib import Path

import pytest

from rankcut import open_run
from tests.cli.harness import project, rankcut, results_of, run
from tests.support import leaves

STORED = [Path(__file__).with_name("format-1"), Path(__file__).with_name("format-2") / "review"]
pytestmark = pytest.mark.parametrize("folder", STORED, ids=["format-1", "format-2"])


def test_it_verifies_and_every_value_survives_opening(folder):
    assert rankcut("verify", folder).code == 0
    opened = json.loads(open_run(folder).results.to_json())
    assert leaves(results_of(folder), skip=["format_version"]).items() <= leaves(opened).items()


def test_it_is_drawn_again(folder, tmp_path):
    assert rankcut("render", folder, "--out", tmp_path, "--format", "html,pdf,xlsx").code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for section in ("comparison", "limits", "ranking", "decision", "calibration", "stability", "assumptions"):
        assert f'id="{section}"' in page
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_a_new_run_can_be_compared_with_it(folder, tmp_path):
    done = run(project(tmp_path, report={"title": "Later", "compare_with": str(folder)}))
    assert results_of(done.folder)["comparison"]["as_of"] == "2026-12-31"
