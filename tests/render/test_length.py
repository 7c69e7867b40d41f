"""A report stays under 60 pages, whatever it has too much of, and says what it leaves out."""

import io
import re
from contextlib import contextmanager
from functools import cache
from unittest.mock import Mock, patch

import numpy as np
import pytest
from pypdf import PdfReader

from rankcut.records.base import Notice
from rankcut.report.documents import draw
from rankcut.report.page.compose import compose
from rankcut.report.page.length import estimated_pages
from rankcut.report.page.size_limits import MOST_PAGES, STEPS
from tests.render.reading import BLANK, page, review, words
from tests.support import results_of, synthetic

TEXT = "so many words " * 600


def named(start):
    return f"{start} {TEXT}"[:120].strip()


@cache
def crowded():
    """Much of everything, with the longest names and long texts."""
    rng, segments = np.random.default_rng(1), [named(f"g{n}") for n in range(12)]
    rows = synthetic(900) | {name: rng.choice([named(n) for n in range(3)], 900) for name in segments}
    rows["grade"] = (rows["s"] * 30).astype(int)
    model = {"score": "s", "probability": True, "grade": "grade", "source": TEXT, "baseline_auc": 0.9}
    finding = {"title": TEXT[:400], "severity": "high", "owner": named("o"), "due": "2020-01-01"}
    return results_of(
        rows,
        report={
            "title": TEXT[:500],
            "purpose": TEXT,
            "reviewers": [named(n) for n in range(500)],
            "page_size": "letter",
        }
        | {"commentary": dict.fromkeys(["summary", "ranking", "decision"], "A line.\n\n" * 2000 + TEXT)},
        data={"segments": segments, "period": {"column": "d", "every": "month"}, "inputs": ["amount", "g"]},
        models=[{"name": named(f"m{n}"), "threshold": 0.1 + n / 20, **model} for n in range(8)],
        champion=named("m0"),
        scenarios=[{"name": named(n), "prevalence": 0.01 + n / 50, "source": TEXT} for n in range(12)],
        cost_schemes=[{"name": named(n), "false_positive": 1, "false_negative": 2 + n} for n in range(3)],
        limits=[{"metric": metric, "by": by, "red": 0.999} for metric in ("auc", "sensitivity") for by in segments],
        findings=[{"id": f"F{n}", **finding} for n in range(500)],
        assumptions=[f"Own {n}. {TEXT[:200]}" for n in range(1000)],
    )


def with_many(results, files=0, notices=0):
    first = results.provenance.inputs[0]
    inputs = [first.model_copy(update={"name": f"part-{n}.csv", "role": "scores", "bytes": 2}) for n in range(files)]
    notes = [Notice(code="c", section="data", message=f"{n} {TEXT[:300]}", warning=n % 2) for n in range(notices)]
    provenance = results.provenance.model_copy(update={"inputs": [*inputs, first]})
    return results.model_copy(update={"provenance": provenance, "notices": notes})


def pages_of(results):
    printed = compose(results, Mock(submit=lambda _: BLANK)).for_print[0]
    return estimated_pages(printed, results.report.look.page_size)


@contextmanager
def only_step(room):
    with patch("rankcut.report.page.compose.STEPS", [room]):
        yield


@pytest.mark.slow
def test_the_estimate_is_a_little_above_the_pages_that_are_laid_out():
    with patch("rankcut.report.documents.Converter") as converter:
        converter().submit.return_value = BLANK
        laid_out = len(PdfReader(io.BytesIO(draw(review(), ["pdf"])["report.pdf"])).pages)
    assert laid_out - 1 <= pages_of(review()) <= 1.25 * laid_out


@pytest.mark.slow
def test_a_report_with_too_much_of_everything_is_short_enough():
    results = with_many(crowded(), files=20_000, notices=2000)
    with only_step(STEPS[0]):
        assert pages_of(results) > 5 * MOST_PAGES
    assert pages_of(results) <= MOST_PAGES


@pytest.mark.slow
def test_it_says_what_it_leaves_out_and_every_link_still_leads_somewhere():
    results = crowded()
    shown = page(results)
    text, ids = words(shown), set(re.findall(r' id="([^"]+)"', shown))
    assert set(re.findall(r'href="#([^"]+)"', shown)) <= ids
    printed = shown.count('class="item-number"')
    assert f"no room here for {len(results.assumptions) - printed:,} further assumptions" in text
    assert "Own 0." in text
    assert all(entry.title[:100] in text for entry in results.assumptions if entry.status == "contradicted")
    assert re.search(r"no room here for \d+ further breakdowns", text)
    assert "cut for want of room" in text
    assert f"{500 - shown.count('text sign') + 1} more, named in the config" in text
    rows, more = map(int, re.search(r"Shows (\d+) of 500 rows, and has no room for (\d+) more", text).groups())
    assert rows + more == 500


@pytest.mark.slow
def test_many_breaches_are_counted_and_each_limit_has_a_turn_among_those_listed():
    rows = synthetic(9000) | {"g": np.arange(9000) % 60}
    limits = [{"metric": metric, "by": "g", "red": 0.999} for metric in ("auc", "sensitivity")]
    results = results_of(
        rows, data={"segments": ["g"]}, models=[{"name": "m", "score": "s", "threshold": 0.5}], limits=limits
    )
    text = words(page(results))
    assert "AUC g 60 60 0 0 0 0 Sensitivity g 60 60 0 0 0 0" in text
    assert "Shows 100 of 120 rows, and has no room for 20 more that need attention" in text
    assert text.count("red AUC m g:") == text.count("red Sensitivity m g:") == 50


@pytest.mark.slow
def test_thousands_of_files_take_a_few_lines_and_hide_no_other_input():
    results = with_many(review(), files=20_000)
    text = words(page(results))
    assert pages_of(results) < pages_of(review()) + 1
    assert "19,994 more inputs" in text
    assert "20,001 sources in all, of which the files hold 40,000 bytes" in text
    assert results.provenance.inputs[-1].sha256 in text


@pytest.mark.parametrize("length", [1, 30_000])
def test_commentary_is_whole_while_there_is_room_and_is_never_markup(length):
    said = "<b>" + "word " * (length // 5) + "end."
    results = review()
    results = results.model_copy(update={"report": results.report.model_copy(update={"commentary": {"data": said}})})
    for room in STEPS[:2]:
        with only_step(room):
            assert said.replace("<", "&lt;").replace(">", "&gt;") in page(results)


@pytest.mark.slow
def test_a_legend_too_long_for_the_page_is_cut_and_says_so():
    def with_models(count):
        return words(page(results_of(synthetic(), models=[{"name": named(n), "score": "s"} for n in range(count)])))

    assert "The key has room" not in with_models(12)
    assert "The key has room for the first 13 of 20 names" in with_models(20)


def test_an_abridged_table_names_its_sheet():
    results = results_of(
        synthetic(3000) | {"g": np.arange(3000) % 50},
        data={"segments": [{"column": "g", "reference": "0"}]},
        models=[{"name": "m", "score": "s", "threshold": 0.5}],
    )
    assert "on the workbook's sheet “ratios-by-g”" in words(page(results))
