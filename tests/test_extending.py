"""The architecture page's examples of a new metric and a new section, applied to a copy of the code."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.harness import project
from tests.render.reading import section, words
from tests.support import ROOT


def declare(path, after, example):
    """Add an example's import to a module, and its field below the line `after`."""
    imported, field = example.strip().split("\n\n")
    text = path.read_text()
    assert after in text
    path.write_text(
        text.replace("\nfrom rankcut", f"\n{imported}\nfrom rankcut", 1).replace(after, f"{after}\n    {field}", 1)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    work = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(ROOT / "pipeline/rankcut", work / "rankcut")
    shutil.copytree(ROOT / "templates", package / "templates")
    page = (ROOT / "docs/architecture.md").read_text()
    metric, field, new_section, template, entry = re.findall(r"```(?:py|jinja)\n(.*?)```", page, re.DOTALL)

    (package / "sections/ranking/metrics/ties.py").write_text(metric)
    declare(package / "sections/ranking/records.py", "    auc_se: float | None = None", field)

    (package / "sections/size").mkdir()
    (package / "sections/size/__init__.py").touch()
    (package / "sections/size/section.py").write_text(new_section)
    (package / "templates/size.html").write_text(template)
    declare(package / "sections/results.py", "StabilitySection()]", entry)

    config = project(work, models=[{"name": "m", "score": "s"}], limits=[{"metric": "tied", "amber": 0.1}])
    (work / "scores.csv").write_text("y,s\n1,0.9\n1,0.5\n0,0.5\n0,0.1\n")
    command = [sys.executable, "-c", "from rankcut.cli import main; main()", "run", config, "--format", "html"]
    done = subprocess.run(command, cwd=work, env=os.environ | {"PYTHONPATH": str(work)}, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return work / Path(done.stdout.strip())


def test_the_metric_reaches_the_results_the_limits_the_table_and_the_appendix(folder):
    results, page = json.loads((folder / "results.json").read_bytes()), (folder / "report.html").read_text()
    assert results["ranking"]["models"][0]["tied"] == 0.25
    assert [(limit["value"], limit["status"]) for limit in results["limits"]] == [(0.25, "amber")]
    assert re.search(r"Tied pairs.* 25\.0%", words(section(page, "brief")))
    assert "Ties over pairs." in words(section(page, "methods"))


def test_the_section_reaches_the_results_and_the_page(folder):
    assert json.loads((folder / "results.json").read_bytes())["size"]["models"] == 1
    assert re.search(
        r"Size of the review Table \d+ Models reviewed Models 1",
        words(section((folder / "report.html").read_text(), "size")),
    )
