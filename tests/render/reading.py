"""Results to draw, and ways to read what was drawn."""

import html
import io
import re
from functools import cache
from unittest.mock import patch

import polars as pl
from pypdf import PdfReader

from rankcut.report import contents
from rankcut.report.documents import draw
from rankcut.sections.summary.exhibits.answers import fit_lines
from tests.support import SCHEME, results_of, synthetic, two_models

SCENARIOS = [
    {"name": "calm", "prevalence": 0.05, "population": 1000},
    {"name": "storm", "prevalence": 0.4, "population": 1000},
]
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10"/>'


@cache
def review():
    """A report with every section."""
    return results_of(
        synthetic(),
        data={"segments": ["g"], "period": {"column": "d", "every": "month"}},
        report={"title": "Review", "classification": "Confidential", "reviewers": ["Head of Risk"]},
        models=two_models(probability=True, threshold=0.3, baseline_auc=0.8),
        scenarios=SCENARIOS,
        cost_schemes=[SCHEME | {"unit": "EUR"}],
        limits=[{"metric": "auc", "model": "a", "red": 0.99}],
    )


def stated(*names, **config):
    """A small report, without rows."""
    models = [
        {"name": name, "sensitivity": 0.8 - i / 10, "specificity": 0.9 + i / 50} for i, name in enumerate(names or "AB")
    ]
    return results_of(**{"models": models, "scenarios": SCENARIOS, "cost_schemes": [SCHEME]} | config)


def with_look(results, **look):
    report = results.report.model_copy(update={"look": results.report.look.model_copy(update=look)})
    return results.model_copy(update={"report": report})


def page(results):
    """The HTML with blank charts, which is much quicker."""
    with patch("rankcut.report.documents.Converter") as converter:
        converter().submit.return_value = BLANK
        return draw(results, ["html"])["report.html"].decode()


def words(markup):
    markup = re.sub(r"<style>.*?</style>", "", markup, flags=re.DOTALL)
    markup = re.sub(r'<span class="word">(.*?)</span>', r"\1", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(markup, name):
    return re.search(rf'<section id="{name}">.*?</section>', markup, re.DOTALL)[0]


def first_page(results):
    return words(page(results).partition('<div id="end-of-first-page">')[0])


def fitness(results):
    """The first page's lines on fitness, by their labels."""
    return {line.label: (line.status, line.text) for line in fit_lines(results)}


def pdf_pages(content):
    return [" ".join(sheet.extract_text().split()) for sheet in PdfReader(io.BytesIO(content)).pages]


def by_headings(results):
    """Each table as its sheet in the workbook has it: a frame with the headings for column names."""
    return {
        table.key: pl.DataFrame([pl.Series(heading, values, strict=False) for heading, _, values in table.flat()])
        for own in contents.tables(results).values()
        for table in own
    }


def titles(results):
    return {figure.key: figure.title for own in contents.figures(results).values() for figure in own}
