"""Runs that the releases made of synthetic scores are computed again. Never edit or regenerate them.

If this fails after you revise a method, declare the revision in workflow/revisions.py.
"""

import shutil
from pathlib import Path

import pytest

from rankcut.workflow import revisions
from tests.archive.test_verify import forge
from tests.cli.harness import rankcut

STORED = Path(__file__).with_name("format-1-with-input")


def recompute(folder):
    return rankcut("verify", folder, "--recompute", "--inputs", STORED)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STORED, tmp_path / "runs") / "review"


@pytest.mark.parametrize("name", ["review", "clustered"])
def test_the_counts_and_estimates_still_agree(name):
    done = recompute(STORED / name)
    assert done.code == 0, done.err
    assert "rankcut was 0.1.0" in done.err


def test_a_run_of_format_2_still_agrees():
    stored = STORED.with_name("format-2")
    done = rankcut("verify", stored / "review", "--recompute", "--inputs", stored)
    assert done.code == 0, done.err


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda results: results["ranking"]["models"][0].update(auc=0.99), "ranking.models[a].auc is 0.99"),
        (lambda results: results["decision"]["rules"][0].update(tp=1), "decision.rules[a, a].tp is 1"),
        (lambda results: results["decision"]["cells"][0].update(cost=1.5), "decision.cells[calm, fixed].cost is 1.5"),
        (lambda results: results["decision"]["cells"][0].update(preferred="x"), "preferred is 'x'"),
        (lambda results: results["calibration"]["models"][0].update(slope=1.0), "calibration.models[a].slope is 1.0"),
        (lambda results: results["limits"][0].update(value=0.5), ".value is 0.5"),
        (lambda results: results["limits"].pop(0), "is absent or null in the run, but a record"),
        (lambda results: results["ranking"]["slices"].pop(), "is absent or null in the run, but a record"),
    ],
)
def test_a_forged_count_or_estimate_is_still_a_difference(copy, change, place):
    forge(copy, change)
    done = recompute(copy)
    assert done.code == 5
    assert place in done.err.partition("A later release")[0]


def test_the_figures_of_a_revised_method_are_remarks_that_name_the_release(copy, monkeypatch):
    forge(copy, lambda results: results["ranking"]["models"][0].update(ks=0.123))
    revised = revisions.Revision("KS", r"ranking\.models\.ks")
    monkeypatch.setitem(revisions.REVISIONS, "0.1.0", [revised])  # not after the run's own release
    assert recompute(copy).code == 5
    monkeypatch.setitem(revisions.REVISIONS, "0.1.1", [revised])
    done = recompute(copy)
    assert done.code == 0
    assert "revised KS. To reproduce what this run has, use rankcut 0.1.0:\n  ranking.models[a].ks is 0.123" in done.err
