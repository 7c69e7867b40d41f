import shutil
from contextlib import closing
from datetime import datetime
from unittest.mock import patch

import pytest
from jinja2 import Environment

from rankcut.report.page.environment import template_environment
from rankcut.report.pdf.weasy import EmbeddedFile, Typesetter
from tests.cli.harness import project, rankcut, run
from tests.signoff.keys import ANN, PASSWORD, ROOT_CA

REPORT = {"title": "T", "reviewers": ["Model Risk", "Owner"]}
CHART = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 90"><rect opacity=".5" width="77" height="7"/></svg>'
TWO_PAGES = """<html lang="en"><title>T</title><style>table { width: 100%; table-layout: fixed }</style>
<a href="#end">An AUC of 0.75</a><img alt="A chart" style="width: 90px; height: 90px" src="chart:1">
<div id="end" style="break-before: page">{% include "sign_off.html" %}</div>"""


def two_pages(results, *_):
    """A report with one of everything that a copy must keep. It is far quicker to compare than a whole one."""
    page = template_environment(Environment).from_string(TWO_PAGES).render(report=results.report)
    attached = [EmbeddedFile("results.json", results.to_json(), "Results", "Data")]
    with closing(Typesetter({})) as typesetter:
        layout = typesetter.lay_out(page, {"chart:1": lambda: CHART})
        return {"report.pdf": typesetter.write(layout, attached, datetime(2026, 1, 1)).content}


@pytest.fixture(scope="session")
def drawn_once(tmp_path_factory):
    with patch("rankcut.workflow.run.draw", two_pages):
        return run(project(tmp_path_factory.mktemp("signing"), report=REPORT), formats="pdf").folder


@pytest.fixture
def full_report(tmp_path):
    return run(project(tmp_path / "full", report=REPORT), formats="pdf").folder


@pytest.fixture
def folder(drawn_once, tmp_path):
    return shutil.copytree(drawn_once, tmp_path / "out" / drawn_once.name)


@pytest.fixture
def sealed(folder):
    return (folder / "report.pdf").read_bytes()


@pytest.fixture
def trust(tmp_path):
    (tmp_path / "ca.pem").write_bytes(ROOT_CA.pem())
    return ["--trust", tmp_path / "ca.pem"]


@pytest.fixture
def sign(folder, tmp_path, monkeypatch):
    """`rankcut sign`, with somebody's key, or else with the bytes of a signed PDF."""
    monkeypatch.setenv("RANKCUT_KEY_PASSWORD", PASSWORD)

    def sign(*options, role="Model Risk", decision="approved", who=ANN, pdf=None, key=None, run=folder):
        (given := tmp_path / "given").write_bytes(pdf or key or who.p12())
        return rankcut(
            "sign", run, "--role", role, "--decision", decision, "--pdf" if pdf else "--key", given, *options
        )

    return sign
