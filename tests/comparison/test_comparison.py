import hashlib
import shutil

import pytest

from tests.cli.harness import SCORES, edit, project, rankcut, results_of, run

REPORT = {"title": "Claims, {as_of:%B}", "compare_with": "previous"}


def month(tmp_path, number, **sections):
    done = run(project(tmp_path, **{"report": REPORT} | sections), "--as-of", f"2026-{number:02}-01")
    assert done.code == 0, done.err
    return done.folder


def test_a_first_run_has_nothing_to_compare_with(tmp_path):
    folder = month(tmp_path, 1)
    assert results_of(folder)["comparison"]["as_of"] is None
    month(tmp_path, 1)
    assert rankcut("verify", folder, "--recompute").code == 0


@pytest.mark.slow
def test_previous_is_the_latest_run_of_the_latest_earlier_date(tmp_path):
    month(tmp_path, 2)
    corrected = month(tmp_path, 2, assumptions=["Corrected."])
    for number in (1, 3, 4):
        month(tmp_path, number)
    first, second = month(tmp_path, 3), month(tmp_path, 3)
    results = results_of(first)
    assert (results["comparison"]["title"], results["comparison"]["as_of"]) == ("Claims, February", "2026-02-01")
    digest = hashlib.sha256((corrected / "results.json").read_bytes()).hexdigest()
    assert results["provenance"]["inputs"][-1]["sha256"] == digest
    assert [change["after"] for change in results["comparison"]["assumptions"]] == [None]
    assert (first / "results.json").read_bytes() == (second / "results.json").read_bytes()


def test_nothing_is_listed_when_nothing_changed(tmp_path):
    month(tmp_path, 1)
    comparison = results_of(month(tmp_path, 2))["comparison"]
    assert (comparison["assumptions"], comparison["numbers"], comparison["preferred"]) == ([], [], [])


def test_changed_assumptions_numbers_and_preferences_are_listed(tmp_path):
    month(tmp_path, 1)
    (tmp_path / "scores.csv").write_text(SCORES.replace("1,.4,", "1,.65,"))  # A wins one more pair
    dearer = [{"name": "standard", "false_positive": 1, "false_negative": 17}]
    comparison = results_of(month(tmp_path, 2, cost_schemes=dearer))["comparison"]
    moved = [(change["subject"], change["before"], change["after"]) for change in comparison["numbers"]]
    assert moved == [("A", 12 / 16, 13 / 16), ("observed, standard", 3, 4)]
    assert [(flip["before"], flip["after"]) for flip in comparison["preferred"]] == [("A", "flag everybody")]
    assert any("17" in change["after"] and "17" not in change["before"] for change in comparison["assumptions"])


def test_costs_in_different_units_are_not_set_side_by_side(tmp_path):
    month(tmp_path, 1)
    euros = [{"name": "standard", "unit": "EUR", "false_positive": 10, "false_negative": 20}]
    numbers = results_of(month(tmp_path, 2, cost_schemes=euros))["comparison"]["numbers"]
    assert [(n["unit"], n["before"], n["after"]) for n in numbers] == [("EUR", None, 30), ("cost units", 3, None)]


def test_recomputing_uses_the_same_earlier_run_after_others_appear_and_the_archive_moves(tmp_path):
    january, march = month(tmp_path, 1), month(tmp_path, 3)
    month(tmp_path, 2)
    moved = march.parent.rename(tmp_path / "vault")
    assert rankcut("verify", moved / march.name, "--recompute").code == 0
    shutil.rmtree(moved / january.name)
    done = rankcut("verify", moved / march.name, "--recompute")
    assert done.code == 5
    assert january.name in done.err


def test_a_named_run_is_relative_to_the_config_and_must_be_intact(tmp_path):
    earlier = month(tmp_path, 1).rename(tmp_path / "approved")
    report = {"title": "Other", "compare_with": "approved"}
    later = month(tmp_path, 2, report=report)
    assert results_of(later)["comparison"]["as_of"] == "2026-01-01"
    assert rankcut("verify", later, "--recompute").code == 0
    edit(earlier / "results.json", '"auc": 0.75', '"auc": 0.95')
    for done in [run(tmp_path / "job.yaml"), rankcut("check", tmp_path / "job.yaml")]:
        assert done.code == 2
        assert "report.compare_with" in done.err
        assert "has changed" in done.err


def test_costs_for_different_populations_are_compared_per_thousand_cases(tmp_path):
    month(tmp_path, 1)
    (tmp_path / "scores.csv").write_text(SCORES + "0,.1,.1\n0,.1,.1\n")
    (cost,) = [number for number in results_of(month(tmp_path, 2))["comparison"]["numbers"] if number["kind"] == "cost"]
    assert (cost["before"], cost["after"]) == pytest.approx((375, 300)) and "1,000 cases" in cost["measure"]
