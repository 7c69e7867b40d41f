"""The architecture page's new policy, sentence, metric and section, applied to a copy of the code."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.harness import project
from tests.render.reading import section, words
from tests.support import ROOT

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/architecture.md").read_text()
RULES = "sections/decision/analysis/rules"
# A policy that gives the second action to a band of scores. For each file: the text to look for, and what goes before.
BAND = {
    "config/policies.py": {
        '"steps", "recorded"': '"band", ',
        "    steps: Annotated": "    band: tuple[Number, Number] | None = None\n",
        "self.steps, self.column": "self.band, ",
        "        if self.steps:": '        if self.band:\n            return "band"\n',
    },
    "config/policy_checks.py": {
        "        yield from _groups(": "        if policy.band and policy.band[0] >= policy.band[1]:\n"
        '            yield (*at, "band"), "must rise."\n',
    },
    "assumptions/settings.py": {'"steps": "Its steps': '"band": "Its band was set beforehand.", '},
    "tally/boundaries.py": {
        "@dataclass(frozen=True)\nclass Cut:": """@dataclass(frozen=True)
class Band:
    model: str
    low: float
    high: float

    def flags(self, block):
        return (block.scores[self.model] >= self.low) & (block.scores[self.model] < self.high)
""",
    },
    f"{RULES}/settled.py": {
        "from rankcut.tally.curves": "from rankcut.tally.boundaries import Band, Constant\n",
        "    if model.flag:": """    if policy and policy.band:
        boundaries = (Band(model.name, *policy.band), *(Constant(False) for _ in actions[1:]))
        return SettledRule(rule, boundaries, by_score, tuple(action == 1 for action in actions))
""",
    },
    f"{RULES}/descriptions.py": {
        "    if policy and policy.expected_cost:": """    if policy and policy.band:
        return say("Scores from {low} to under {high}", low=exact(policy.band[0]), high=exact(policy.band[1]))
""",
    },
    f"{RULES}/expressions.py": {
        "    if policy and policy.expected_cost:": """    if policy and policy.band:
        low, high = map(sql.literal, policy.band)
        return sql.case_expression([(f"{score} >= {low} AND {score} < {high}", actions[1])], actions[0])
""",
    },
}


def insert(path, before, new):
    text = path.read_text()
    assert before in text, f"{path.name} no longer has {before!r}"
    path.write_text(text.replace(before, new + before, 1))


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
    sentence, metric, field, new_section, template, entry = re.findall(r"```(?:py|jinja)\n(.*?)```", PAGE, re.DOTALL)

    for name, additions in BAND.items():
        for before, new in additions.items():
            insert(package / name, before, new)
    insert(
        package / "sections/summary/analysis/advice.py",
        "    yield consequences.for_queues(",
        textwrap.indent(sentence, "    "),
    )

    (package / "sections/ranking/metrics/ties.py").write_text(metric)
    declare(package / "sections/ranking/records.py", "    auc_se: float | None = None", field)

    (package / "sections/size").mkdir()
    (package / "sections/size/__init__.py").touch()
    (package / "sections/size/section.py").write_text(new_section)
    (package / "templates/size.html").write_text(template)
    declare(package / "sections/results.py", "StabilitySection()]", entry)

    config = project(
        work,
        report={"title": "Extended", "terms": {"case": ["claim", "claims"]}},
        models=[{"name": "m", "score": "s"}],
        policies=[{"name": "unsure", "model": "m", "band": [0.3, 0.95]}],
        champion="unsure",
        limits=[{"metric": "tied", "amber": 0.1}],
    )
    (work / "scores.csv").write_text("y,s\n1,0.9\n1,0.5\n0,0.5\n0,0.1\n")
    command = [sys.executable, "-c", "from rankcut.cli import main; main()", "run", config, "--format", "html"]
    done = subprocess.run(command, cwd=work, env=os.environ | {"PYTHONPATH": str(work)}, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return work / Path(done.stdout.strip())


def test_the_policy_is_costed_and_deployed_from_the_files_that_the_page_lists(folder):
    assert re.findall(r"^\| `(.*?)`", PAGE.split("## A new kind of policy")[1].split("##")[0], re.MULTILINE) == [*BAND]
    decision = json.loads((folder / "results.json").read_bytes())["decision"]
    rule, cost = decision["rules"][0], decision["cells"][0]["costs"][0]
    assert (rule["description"], rule["tp"], rule["fp"], cost["cost"]) == ("Scores from 0.3 to under 0.95", 2, 1, 1)
    with closing(sqlite3.connect(":memory:")) as database:
        query = f"select {rule['sql']} from (select ? as s)"
        assert [database.execute(query, [s]).fetchone()[0] for s in (0.1, 0.3, 0.95)] == ["pass", "flag", "pass"]


def test_the_sentence_reaches_the_page_in_the_readers_nouns(folder):
    assert "“unsure” goes on deciding all claims." in words((folder / "report.html").read_text())


def test_every_path_on_the_page_exists():
    package = ROOT / "pipeline/rankcut"
    starts = [ROOT, package, *(package / "sections" / name for name in ("", "decision/analysis", "summary/analysis"))]
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", PAGE)) - {"section.py"}
    missing = {path for path in paths if not any((start / path).exists() for start in starts)}
    assert missing == {"sections/ranking/metrics/ties.py", "sections/size/"}  # the examples' own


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
