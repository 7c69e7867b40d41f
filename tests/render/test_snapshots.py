"""The text of the example reports, held against the files in snapshots/.

After a change that is meant to alter a report, renew the files and read their diff before you commit it:

    RENEW_SNAPSHOTS=1 .venv/bin/pytest tests/render/test_snapshots.py

A snapshot shows that something changed, not that it was right. Each statistic and verdict needs a test of its own.
"""

import os
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from rankcut import evaluate_config
from tests.render.reading import page
from tests.support import AS_OF

SNAPSHOTS = Path(__file__).parent / "snapshots"
BLOCKS = {"p", "div", "li", "dt", "dd", "tr", "h1", "h2", "h3", "h4", "nav", "footer"}


class PageText(HTMLParser):
    """A page's text, with one heading, paragraph or table row to a line."""

    def __init__(self, markup):
        super().__init__()
        self.text, self.in_row = "", False
        self.feed(markup[markup.index("<body>") :])

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if tag in BLOCKS or attributes.get("class") == "entry":
            self.text += " " if self.in_row else "\n"
        if tag == "tr":
            self.in_row = True
        marks = {"h1": "# ", "h2": "## ", "h3": "### ", "li": "- ", "td": " | ", "th": " | ", "sup": "^"}
        self.text += marks.get(tag, "")

    def handle_endtag(self, tag):
        if tag == "tr":
            self.in_row = False
        if tag in BLOCKS:
            self.text += " " if self.in_row else "\n"
        elif tag == "span":
            self.text += " "

    def handle_data(self, data):
        self.text += data.replace("\n", " ")

    def lines(self):
        return [" ".join(line.split()) for line in self.text.splitlines() if line.strip()]


def snapshot_of(results):
    text = "\n".join(PageText(page(results)).lines()) + "\n"
    text = re.sub(r"\b[0-9a-f]{64}\b", "(hash)", text)
    text = re.sub(r"(?m)^\| Versions \|.*", "| Versions | (versions)", text)
    text = re.sub(r"(?m)^(\| data/.* \|) [\d,]+$", r"\1 (bytes)", text)  # it varies with the file's writer
    return re.sub(r"(?m)^(?=##|(Table|Figure) \d+ )", "\n", text)


@pytest.mark.parametrize("name", ["claims", "review", "scorecard", "stated"])
def test_an_example_reads_as_its_snapshot(name, examples, monkeypatch):
    monkeypatch.chdir(examples.parent)
    text = snapshot_of(evaluate_config(f"configs/{name}.yaml", as_of=AS_OF).results)
    snapshot = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("RENEW_SNAPSHOTS") == "1":
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8"), "If this change is meant, run again with RENEW_SNAPSHOTS=1."
