"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shutil

import pytest
import yaml

import rankcut
from rankcut.config import Config
from rankcut.text.spelling import slug
from tests.support import ROOT, one

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
    ]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "configs", folder / "configs", ignore=shutil.ignore_patterns("data"))
    runpy.run_path(str(folder / "configs/make_examples.py"), run_name="__main__")
    return folder


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    names = {}
    exec(code, names)
    assert names["rankcut"] is rankcut


@pytest.mark.parametrize("code", blocks("yaml"))
def test_yaml_examples_are_valid_and_run_if_their_data_exists(code, checkout):
    values = yaml.load(code, yaml.BaseLoader)
    needed = {"report": {"title": "T"}, "data": {"label": "y", "event": "1"}}
    filled = {"models": [{"name": "m"}], **values, **{key: own | values.get(key, {}) for key, own in needed.items()}}
    assert Config.model_validate(filled)
    if "synthetic_" in code:
        (checkout / "configs/example.yaml").write_text(code)
        assert rankcut.evaluate_config(checkout / "configs/example.yaml").results.decision.cells


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in map(slug, re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE))


def test_in_the_main_example_the_best_ranker_is_not_the_cheapest_rule(checkout):
    results = rankcut.evaluate_config(checkout / "configs/claims.yaml").results
    cell = one(results.decision.cells, scenario="expected", cost_scheme="standard")
    assert (results.summary.best_ranked, results.summary.lead_is_clear) == ("boosted trees", True)
    assert (cell.preferred, cell.too_close_to_call) == ("network score", False)


def test_the_review_example_finds_its_planted_decline(checkout):
    results = rankcut.evaluate_config(checkout / "configs/review.yaml").results
    assert one(results.limits, status="red").slice == "2026-12"
    assert one(results.assumptions, id="rates-carry-over").status == "contradicted"


def test_the_stated_example_reverses_with_prevalence():
    results = rankcut.evaluate_config(ROOT / "configs/stated.yaml").results
    assert [cell.preferred for cell in results.decision.cells] == ["B", "A"]
    assert "“A” risks the least: at worst 388 cost units per 10,000 cases more" in results.summary.decision


def guide_rows(first_cell):
    text = (ROOT / "docs/guide.md").read_text()
    return [
        row.replace(",", "").split(" | ") for row in re.findall(rf"^\| ({first_cell} \|.*) \|$", text, re.MULTILINE)
    ]


def test_the_guides_ten_cases_give_its_table(tmp_path):
    scores, config = re.findall(r"```(?:csv|yaml)\n(.*?)```", (ROOT / "docs/guide.md").read_text(), re.DOTALL)
    (tmp_path / "ten.csv").write_text(scores)
    (tmp_path / "ten.yaml").write_text(config)
    results = rankcut.evaluate_config(tmp_path / "ten.yaml").results
    for name, *printed in guide_rows("[AB]"):
        model, rule = one(results.ranking.models, name=name), one(results.decision.rules, name=name)
        cost = one(results.decision.cells[0].costs, rule=name).cost
        assert [25 * model.auc, model.auc, rule.fn, rule.fp, cost] == pytest.approx(list(map(float, printed)))
    assert len(guide_rows("[AB]")) == 2 and results.summary.recommendation.action == "undecided"
    assert "would save more than any switch" in results.summary.advice[-1]


def test_the_guides_stated_rules_give_its_table():
    results = rankcut.evaluate_config(ROOT / "configs/stated.yaml").results
    for prevalence, name, *printed in guide_rows(r"\d+%"):
        scenario = {"2%": "low", "20%": "high"}[prevalence]
        counts = one(results.decision.projections, scenario=scenario, rule=name)
        cost = one(one(results.decision.cells, scenario=scenario).costs, rule=name).cost
        assert [counts.fn, counts.fp, cost] == pytest.approx(list(map(float, printed)))
    assert len(guide_rows(r"\d+%")) == 4 and any("5.7%" in flip.statement for flip in results.summary.flips)
