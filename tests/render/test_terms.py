"""A report with `terms` never falls back on "event" or "case", wherever it is read."""

import io
import re

import docx
import numpy as np
import openpyxl
import polars as pl
import pytest

from rankcut import evaluate_config
from rankcut.delivery.highlights import highlights
from rankcut.report.documents import draw
from rankcut.text.wording import worded
from tests.benchmarks.alerts import TIMING, stays
from tests.cli.harness import project, rankcut, run
from tests.delivery.conftest import mailbox, serve  # noqa: F401
from tests.render.random_configs import TERMS, of_policies, of_thresholds
from tests.render.reading import page, pdf_pages, words
from tests.support import AS_OF, SCHEME, results_of, synthetic, two_models

# A placeholder that was never filled is found too. A capacity has places, and never slots.
LEFTOVER = re.compile(r"(?<![\w.])([Ee]vents?|[Cc]ases?|[Ss]lots?)\b(?! when )|\{[A-Za-z_]+\}")
REPORT = {"title": "Lapses", "terms": TERMS}


def leftovers(*texts):
    return {text[max(0, m.start() - 50) : m.end() + 30] for text in texts for m in LEFTOVER.finditer(text)}


def cells(workbook):
    """Ids, such as `matched-cases`, are for programs."""
    book = openpyxl.load_workbook(io.BytesIO(workbook), data_only=True)
    texts = {value for sheet in book for row in sheet.values for value in row if isinstance(value, str)}
    return [text for text in texts if not re.fullmatch(r"[a-z]+(-[a-z]+)+|event", text)]


def everything_in(results):
    with worded(results.report.terms, results.report.locale):
        terminal = highlights(results)
    return words(page(results)), *cells(draw(results, ["xlsx"])["report.xlsx"]), *terminal


def timed():
    rows, data = stays(np.random.default_rng(1), 150)
    models = [{"name": "m", "score": "s", "threshold": 1.5}]
    return results_of(rows, data=data | {"timing": TIMING}, models=models, report=REPORT)


def backwards_and_small():
    data = {"weight": {"column": "w", "kind": "frequency"}, "cluster": "customer", "segments": ["g"]}
    models = [{"name": "m", "score": "s", "direction": "lower", "threshold": 0.3}, *two_models(probability=True)]
    limits = [{"metric": "flags_per_event", "red": 1}, {"metric": "auc", "model": "a", "versus": "b", "red": -0.01}]
    return results_of(synthetic(60), data=data, models=models, limits=limits, report=REPORT)


def test_a_report_without_terms_is_full_of_them():
    assert leftovers(words(page(results_of(synthetic()))))


@pytest.mark.slow
@pytest.mark.parametrize("make", [timed, backwards_and_small])
def test_unusual_reports(make):
    assert not leftovers(*everything_in(make()))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("make", [of_thresholds, of_policies])
def test_random_reports(make, seed):
    assert not leftovers(*everything_in(make(seed)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claims", "review", "fraud", "scorecard", "stated"])
def test_the_examples(examples, name):
    assert not leftovers(*everything_in(evaluate_config(examples / f"{name}.yaml", as_of=AS_OF).results))


@pytest.mark.slow
def test_a_second_run_in_every_format_with_its_email_and_its_pack(tmp_path, mailbox):  # noqa: F811
    for month, size in ((1, 500), (2, 700)):
        pl.DataFrame(synthetic(size, seed=month)).write_csv(tmp_path / "scores.csv")
        config = project(
            tmp_path,
            report=REPORT | {"compare_with": "previous"},
            models=two_models(probability=True, threshold=0.3),
            champion="a",
            cost_schemes=[SCHEME],
            email=mailbox.section(),
        )
        done = run(config, "--as-of", f"2026-0{month}-01", "--send", formats="pdf,docx,xlsx")
    pack = rankcut("pack", tmp_path / "out", "--out", tmp_path / "packs", "--as-of", "2026-02-02")
    report, packed = (" ".join(pdf_pages(next(each.folder.glob("*.pdf")).read_bytes())) for each in (done, pack))
    assert "Cost of the preferred rule for 1,000 policies" in report and "Sample Lapses" in report
    word = words(docx.Document(done.folder / "report.docx").element.xml)
    emails = [words(mailbox.last().get_body([kind]).get_content()) for kind in ("plain", "html")]
    terminal = [text.replace(str(tmp_path), "") for text in (done.err, pack.err, rankcut("check", config).err)]
    assert not leftovers(report, packed, word, *cells((done.folder / "report.xlsx").read_bytes()), *emails, *terminal)
