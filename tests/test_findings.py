"""Findings: which are overdue, where they show, and what the next report says of those that changed."""

import pytest

from rankcut import InputError, Report
from rankcut.delivery.highlights import highlights
from rankcut.sections.comparison.analysis import compare
from tests.render.reading import by_headings
from tests.support import results_of

STATED = [{"name": "review", "sensitivity": 0.8, "specificity": 0.9}]


def finding(number=1, due="2026-12-30", **settings):
    return {"id": f"F-{number}", "title": "Recalibrate", "severity": "high", "owner": "Risk", "due": due} | settings


def listing(*findings, **config):
    """The results as of 31 December 2026."""
    return results_of(models=STATED, findings=list(findings), **config)


def test_only_an_open_finding_past_its_day_is_overdue():
    results = listing(finding(1), finding(2, "2026-12-31"), finding(3, status="closed"))
    assert [found.overdue for found in results.findings] == [True, False, False]
    line = "F-1, “Recalibrate”, of high severity, was due from Risk on 30 December 2026 and is 1 day late."
    assert [text for text in highlights(results) if "F-" in text] == [f"Overdue finding: {line}"]


def test_the_first_page_names_the_gravest_and_the_section_lists_all():
    overdue = [finding(1, severity="low"), finding(2), finding(3, severity="critical", title="<b>Stop</b>")]
    report = Report(listing(*overdue, finding(4, "2027-06-01"), report={"title": "T", "tier": "2"}))
    first_page, _, rest = report.html().partition('<section id="brief">')
    assert first_page.index("F-3, “&lt;b&gt;Stop") < first_page.index("F-2, ") < first_page.index("overdue</b> F-1.")
    assert "F-4" not in first_page and "Tier: 2" in first_page
    assert "Open: 4, of which 3 are overdue. Closed: 0." in rest
    assert by_headings(report.results)["findings"]["Id"].to_list() == ["F-3", "F-2", "F-1", "F-4"]


@pytest.mark.parametrize(
    ("before", "after", "changes", "alerts"),
    [
        ([finding()], [], ["vanished"], 1),
        ([finding(status="closed")], [], [], 0),
        ([finding()], [finding(due="2027-03-31")], ["postponed"], 1),
        ([finding()], [finding(due="2026-11-30", title="Reworded")], [], 0),
        ([finding()], [finding(due="2027-03-31", severity="low")], ["postponed", "downgraded"], 2),
        ([finding()], [finding(status="closed", due="2027-03-31")], ["closed"], 0),
        ([finding(status="closed")], [finding()], ["reopened"], 0),
        ([finding(1)], [finding(2)], ["vanished", "new"], 1),
    ],
)
def test_changes_since_the_last_report(before, after, changes, alerts):
    results = listing(*after)
    results = results.model_copy(update={"comparison": compare(listing(*before), results)})
    assert [found.change for found in results.comparison.findings] == changes
    assert len(results.alerts(leading=True)) == alerts


def test_a_postponement_gives_both_dates():
    (change,) = compare(listing(finding()), listing(finding(due="2027-03-31"))).findings
    assert change.statement == "F-1, “Recalibrate”, was due on 30 December 2026, and is now due on 31 March 2027."


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ([finding(due="03/04/2026")], "findings.0..due is '03/04/2026', but must be a date in the form 2026-09-30"),
        ([finding(due="2026-02-30")], "must be a date"),
        ([finding(due=None)], "due"),
        ([finding(), finding()], "repeats 'F-1'"),
        ([finding(status="done")], "'open' or 'closed'"),
        ([finding(number) for number in range(501)], "the limit is 500"),
    ],
)
def test_bad_findings_are_refused(findings, words):
    with pytest.raises(InputError, match=words):
        listing(*findings)
