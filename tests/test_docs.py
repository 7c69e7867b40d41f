"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shutil

import polars as pl
import pytest
import yaml

import rankcut
from rankcut.config import Config
from rankcut.text.spelling import slug
from tests.cli.harness import rankcut as command
from tests.cli.harness import results_of
from tests.support import ROOT, one

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDE = (ROOT / "docs/guide.md").read_text()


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


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    names = {}
    exec(code, names)
    assert names["rankcut"] is rankcut


@pytest.mark.parametrize("code", blocks("yaml"))
def test_yaml_examples_are_valid(code):
    values = yaml.load(code, yaml.BaseLoader)
    needed = {"report": {"title": "T"}, "data": {"label": "y", "event": "1"}}
    filled = {"models": [{"name": "m"}], **values, **{key: own | values.get(key, {}) for key, own in needed.items()}}
    assert Config.model_validate(filled)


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


@pytest.mark.slow
def test_the_review_example_finds_its_planted_decline(checkout):
    results = rankcut.evaluate_config(checkout / "configs/review.yaml").results
    assert one(results.limits, status="red").slice == "2026-12"
    assert one(results.assumptions, id="rates-carry-over").status == "contradicted"


def test_the_stated_example_reverses_with_prevalence():
    results = rankcut.evaluate_config(ROOT / "configs/stated.yaml").results
    assert [cell.preferred for cell in results.decision.cells] == ["B", "A"]
    assert "“A” risks the least: at worst 388 EUR per 10,000 parts more" in results.summary.decision


def walk_through(checkout, title):
    (config,) = (code for code in re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL) if f"title: {title}" in code)
    (checkout / "configs/example.yaml").write_text(config)
    results = rankcut.evaluate_config(checkout / "configs/example.yaml").results
    promised = re.search(r"advice is `(\w+)`", GUIDE.partition(config)[2])[1]
    assert results.summary.recommendation.action == promised
    return results.decision


@pytest.mark.slow
def test_the_guides_first_two_commands_rank_the_model(checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    shutil.copy("configs/data/synthetic_renewals.csv", "scores.csv")
    init, run = (line.split() for line in re.findall(r"^rankcut (.*?) +#", GUIDE, re.MULTILINE))
    assert command(*init).code == 0
    assert results_of(command(*run, "--format", "json").folder)["summary"]["best_ranked"] == "p_lapse"


@pytest.mark.slow
def test_the_walk_through_on_lapses_lowers_the_threshold(checkout):
    assert walk_through(checkout, "Retention calls").retune.rule.threshold < 0.2


@pytest.mark.slow
def test_the_walk_through_on_fraud_leaves_a_full_queue(checkout):
    decision = walk_through(checkout, "Card fraud")
    assert one(decision.cells[0].costs, rule="live").overflow > 0
    assert decision.advised_rule.name == "tuned" and "decline" in decision.advised_rule.sql


@pytest.mark.slow
def test_the_walk_through_on_credit_gives_bounds_and_a_trial(checkout):
    bounds = one(walk_through(checkout, "A looser cut-off").unknown_outcomes, rule="looser")
    assert bounds.saving_bounds[0] < 0 < bounds.saving_bounds[1] and bounds.trial_cases
    assert bounds.break_even_rate == pytest.approx(500 / (500 + 2000))


@pytest.mark.slow
def test_the_walk_through_on_hourly_scores_times_the_alerts(checkout):
    ward, new = walk_through(checkout, "Sepsis alerts").alerts
    assert new.events_in_time > ward.events_in_time and new.median_lead_hours >= 2


def guide_rows(first_cell):
    return [row.split(" | ") for row in re.findall(rf"^\| ({first_cell} \|.*) \|$", GUIDE, re.MULTILINE)]


def test_the_guides_ten_cases_give_its_table():
    rows = guide_rows("[AB]")
    scores = {name: list(map(float, f"{events}, {others}".split(","))) for name, events, others, *_ in rows}
    results = rankcut.evaluate_frame(
        pl.DataFrame({"y": [1] * 5 + [0] * 5, **scores}),
        {
            "data": {"label": "y", "event": 1},
            "models": [{"name": name, "score": name, "threshold": 0.5} for name in "AB"],
            "cost_schemes": [{"name": "two to one", "false_positive": 1, "false_negative": 2}],
        },
    ).results
    for name, _, _, *printed in rows:
        model, rule = one(results.ranking.models, name=name), one(results.decision.rules, name=name)
        cost = one(results.decision.cells[0].costs, rule=name).cost
        assert [model.auc, rule.fn, rule.fp, cost] == pytest.approx(list(map(float, printed)))


def test_the_guides_stated_rules_give_its_table():
    results = rankcut.evaluate_config(ROOT / "configs/stated.yaml").results
    for cell, (prevalence, *printed) in zip(results.decision.cells, guide_rows(r"\d+%"), strict=True):
        costs = [f"{one(cell.costs, rule=name).cost:,.0f}" for name in "AB"]
        assert [f"{cell.prevalence:.0%}", *costs] == [prevalence, *printed]
    assert results.summary.recommendation.action == "depends"
    assert any("5.7%" in flip.statement for flip in results.summary.flips)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text().partition("## Manual")[2]))
    assert listed == {page.name for page in PAGES[1:]}
