"""What the examples in configs/ are meant to show."""

import re
from collections import Counter

import polars as pl
import pytest

from rankcut import evaluate_config
from tests.databases import table_of
from tests.render.reading import first_page, fitness, page, pdf_pages
from tests.support import AS_OF

pytestmark = pytest.mark.slow

PLANTED = [
    "The input “debt_to_income” drifted",
    "down from 0.780 in the “development” sample",
    "There were 26% more defaults than predicted",
    "They look riskier than the rest",
]


def example(folder, name, old="", new=""):
    changed = folder / f"changed-{name}.yaml"
    changed.write_text((folder / f"{name}.yaml").read_text().replace(old, new))
    return evaluate_config(changed, as_of=AS_OF)


def test_the_scorecards_first_page_has_every_planted_fault(examples):
    text = first_page(example(examples, "scorecard").results)
    assert [fault for fault in PLANTED if fault not in text] == []
    assert "missing for 6,755 rejected applicants." in text and "with a missing outcome" not in text
    assert "compare with a blanket rule? If rejected applicants had a default risk of 0% scorecard" in text
    assert "dated 2026-Q3 or later, it is too early to know" in text
    assert "follow up the concerns over ranking, calibration and stability" in text


def test_its_sound_twin_has_none(examples):
    results = example(examples, "scorecard", "applications.parquet", "applications_sound.parquet").results
    text = first_page(results)
    assert [fault for fault in PLANTED if fault in text] == []
    assert {status for label, (status, _) in fitness(results).items() if label != "Limits"} <= {
        "no_finding",
        "cannot_tell",
    }
    assert not any(notice.warning for notice in results.notices) and "Warning" not in text


@pytest.mark.parametrize(
    ("name", "length", "most"), [("claims", "full", 7), ("review", "full", 10), ("review", "brief", 5)]
)
def test_the_answers_take_one_page_and_the_report_few(examples, name, length, most):
    pages = pdf_pages(example(examples, name, "report:\n", f"report:\n  length: {length}\n").pdf())
    assert len(pages) <= most and len(pages[0].split()) <= 400
    assert "becomes cheaper" in pages[0] and "The evidence in brief" in pages[1][:400]
    assert name != "review" or "AUC by period" in pages[0]
    assert "to sign the report is to accept it" in " ".join(pages) and "Sign-off" in pages[-1]


def test_further_findings_in_the_brief_repeat_neither_the_summarys_anchor_nor_its_commentary(examples):
    results = example(examples, "review").results
    report = results.report.model_copy(update={"commentary": {"summary": "Our own view."}})
    shown = page(results.model_copy(update={"report": report}))
    assert [shown.count(text) for text in ("<h3>Summary</h3>", ' id="summary"', "Our own view.")] == [1, 1, 1]


def test_the_fraud_examples_tuned_policy_can_be_deployed_from_its_pdf(examples, request):
    report = example(examples, "fraud")
    results = report.results
    tuned = results.decision.advised_rule
    assert (results.summary.recommendation.action, tuned.name) == ("switch", "tuned")
    printed = re.search(r"CASE WHEN.*END END", " ".join(pdf_pages(report.pdf())), re.DOTALL)[0]
    rows = pl.read_parquet(examples / "data/synthetic_payments.parquet", columns=["channel", "p_new"])
    with table_of(rows, "sqlite", request) as select:
        assert Counter(select(printed)) == {each.action: each.events + each.non_events for each in tuned.actions}
