"""A limit that is removed or loosened must show, and so must what became of each breach."""

import shutil
from email import message_from_bytes, policy
from pathlib import Path

import pytest
import yaml

from rankcut.archive.stored import open_results
from rankcut.sections.comparison.analysis import compare
from tests.cli.harness import project, rankcut, run
from tests.comparison.test_comparison import REPORT
from tests.render.reading import by_headings
from tests.support import classes, results_of

ARCHIVE = Path(__file__).parent.parent / "archive"
MODELS = [{"name": name, "score": "s", "probability": True, "threshold": 0.5} for name in "ab"]


def results(limits, caught=60, groups=("north", "south")):
    """Each group has a sensitivity of `caught` in 100, and a flag rate of (`caught` + 10) in 200."""
    rows = classes([0.9] * caught + [0.1] * (100 - caught), [0.9] * 10 + [0.1] * 90)
    columns = {name: values * len(groups) for name, values in rows.items()}
    columns["g"] = [group for group in groups for _ in range(200)]
    return results_of(columns, data={"segments": ["g"]}, models=MODELS, limits=limits)


def limit(metric="sensitivity", model="a", **settings):
    return {"metric": metric, **({"model": model} if model else {}), **settings}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ([limit(red=0.7)], [], ["removed"]),
        ([], [limit(red=0.7)], ["added"]),
        ([limit(red=0.7)], [limit(red=0.5)], ["loosened"]),
        ([limit(red=0.5)], [limit(red=0.7)], ["tightened"]),
        ([limit("flag_rate", red=0.5)], [limit("flag_rate", red=0.7)], ["loosened"]),
        ([limit("observed_to_expected", red=0.3)], [limit("observed_to_expected", red=0.1)], ["tightened"]),
        ([limit(red=0.7)], [limit(amber=0.7)], ["loosened"]),
        ([limit(amber=0.7)], [limit(red=0.7)], ["tightened"]),
        ([limit(amber=0.8, red=0.7)], [limit(red=0.7)], ["loosened"]),
        ([limit(amber=0.8, red=0.7)], [limit(amber=0.9, red=0.6)], ["loosened"]),
        ([limit(model=None, red=0.7)], [limit(red=0.7)], ["removed"]),
        ([limit(by="g", red=0.7)], [limit(red=0.7)], ["removed", "added"]),
        ([limit(model=None, red=0.7)], [limit(model="b", red=0.7), limit(red=0.7)], []),
        ([limit(amber=0.8, red=0.7)], [limit(red=0.7), limit(amber=0.8)], []),
        ([limit(red=0.7)], [limit(red=0.7, breach_when="certain")], ["loosened"]),
        ([limit(red=0.7)], [limit(red=0.8, breach_when="certain")], ["loosened"]),
        ([limit(red=0.7)], [limit(red=0.7, breach_when="possible")], ["tightened"]),
        ([limit(red=0.7)], [limit(red=0.7, breach_when="estimate")], []),
        ([limit(red=0.7), limit(red=0.5)], [limit(red=0.7)], []),
    ],
)
def test_each_kind_of_change_is_named(before, after, changes):
    assert [found.change for found in compare(results(before), results(after)).limits] == changes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("after", "caught", "outcome", "ending"),
    [
        ([], 60, "limit_removed", ". Its limit was removed."),
        ([limit(red=0.5)], 60, "limit_loosened", ". It is now green at 0.600 only because its limit was loosened."),
        ([limit(amber=0.7)], 65, "limit_loosened", ". It is now amber at 0.650 only because its limit was loosened."),
        (
            [limit(red=0.7, breach_when="certain")],
            69,
            "limit_loosened",
            ". It is now green at 0.690 only because its limit was loosened.",
        ),
        ([limit(red=0.5)], 80, "cleared", ", and is now green at 0.800."),
        ([limit(red=0.65)], 62, "still_breached", ", and is still red at 0.620."),
        ([limit(amber=0.9, red=0.7)], 80, "still_breached", ", and is now amber at 0.800."),
    ],
)
def test_what_became_of_a_breach(after, caught, outcome, ending):
    (breach,) = compare(results([limit(red=0.7)]), results(after, caught)).breaches
    assert (breach.outcome, breach.statement) == (outcome, f"Sensitivity of “a” was red at 0.600{ending}")


def test_a_red_that_would_now_be_amber_is_not_cleared_by_loosening_amber():
    (breach,) = compare(results([limit(amber=0.8, red=0.7)]), results([limit(amber=0.72, red=0.7)], 75)).breaches
    assert (breach.outcome, breach.status_now) == ("limit_loosened", "green")


def test_a_breach_in_a_group_that_is_gone_is_not_cleared():
    limits = [limit(by="g", red=0.7)]
    breaches = compare(results(limits), results(limits, 80, groups=("north", "west"))).breaches
    assert [(b.slice, b.outcome) for b in breaches] == [("south", "not_measured"), ("north", "cleared")]


def test_a_limit_that_failed_closed_is_followed_like_a_breach():
    blind = [{"name": "a", "score": "s", "threshold": 0.95}]
    before = results_of(classes([0.9], [0.1]), models=blind, limits=[limit("precision", red=0.3)])
    (breach,) = compare(before, results([])).breaches
    assert breach.statement == "Precision of “a” was not assessed. Its limit was removed."


def test_many_changes_are_counted_in_the_alerts_and_all_are_in_the_tables():
    before = results([limit(metric, None, by="g", red=0.95) for metric in ("sensitivity", "specificity")])
    after = results([])
    after = after.model_copy(update={"comparison": compare(before, after)})
    lines = [str(alert) for alert in after.alerts(leading=True)]
    assert lines[2] == "Other limits: 2 removed. “Since the last report” lists each."
    assert lines[5:] == ["6 other earlier breaches: Limit removed (6)."]
    tables = by_headings(after)
    assert (len(tables["changed-limits"]), len(tables["earlier-breaches"])) == (4, 8)


@pytest.mark.slow
def test_weakened_limits_lead_the_page_the_terminal_and_the_email(tmp_path):
    email = {"from": "a@example.org", "to": "b@example.org", "smtp": {"host": "localhost"}}
    strict = [limit("auc", "A", red=0.9), limit("auc", "B", red=0.8)]
    assert run(project(tmp_path, report=REPORT, limits=strict), "--as-of", "2026-01-01").code == 3
    config = project(tmp_path, report=REPORT, limits=[limit("auc", "B", red=0.1)], email=email)
    done = run(config, "--as-of", "2026-02-01", formats="html,pdf")
    preview = message_from_bytes(rankcut("send", done.folder, "--dry-run").folder.read_bytes(), policy=policy.default)
    page = (done.folder / "report.html").read_text().partition("<body>")[2]
    for text in (done.err, preview.get_body(("plain",)).get_content(), page):
        opening = text.partition("Ranking")[0]
        assert "AUC of “A” had red at 0.9, and now has no limit." in opening
        assert "AUC of “B” had red at 0.8, and now has red at 0.1." in opening
        assert "AUC of “A” was red at 0.750. Its limit was removed." in opening


@pytest.mark.slow
def test_a_run_of_format_1_is_compared_by_its_settings_not_its_wording(tmp_path):
    stored = shutil.copytree(ARCHIVE / "format-1-with-input", tmp_path / "stored")
    earlier = open_results(stored / "review")
    (stored / "job.yaml").write_bytes((stored / "review" / "config.yaml").read_bytes())
    today = open_results(run(stored / "job.yaml", "--as-of", earlier.report.as_of).folder)

    def reworded(results):
        entries = [entry.model_copy(update={"statement": "In other words."}) for entry in results.assumptions]
        return results.model_copy(update={"assumptions": entries})

    same = compare(reworded(earlier), today)
    assert (same.release, same.limits) == ("0.1.0", [])
    assert not [change for change in same.assumptions if change.after and change.before == "In other words."]

    values = yaml.safe_load((stored / "job.yaml").read_text())
    values["cost_schemes"][0]["false_positive"] = 77
    values.pop("limits")
    (stored / "job.yaml").write_text(yaml.safe_dump(values))
    changed = compare(reworded(earlier), open_results(run(stored / "job.yaml").folder))
    assert [c.id for c in changed.assumptions if c.after and c.before == "In other words."] == ["costs-fixed"]
    assert {change.change for change in changed.limits} == {"removed"}
