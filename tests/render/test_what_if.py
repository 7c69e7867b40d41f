"""The what-if sheet, recalculated by LibreOffice, against real runs with the same inputs."""

import subprocess

import pytest
from openpyxl import load_workbook

from tests.decision.policy_rows import CALL, CONFIG, DATA, REVIEW, SCHEME, policy_rows
from tests.render.test_workbook import workbook
from tests.support import one, results_of, synthetic, two_models

FIXED = [policy for policy in CONFIG["policies"] if policy["name"] in ("steps", "recorded", "bands", "stated by group")]
FOUR_PRICES = {"name": "c", "false_positive": 2, "false_negative": {"column": "amount", "times": 0.8}}


def recalculated(results, changes, folder):
    """With the labelled inputs changed: the cheapest rule, and each rule's overflow and cost."""
    book = workbook(results)
    inputs = {label.value: cell for label, cell in book["what-if"].iter_rows(max_col=2)}
    for label, value in changes.items():
        inputs[label].value = value
    book.save(folder / "asked.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "out",
        folder / "asked.xlsx",
    ]
    subprocess.run(command, check=True, capture_output=True)
    sheet = load_workbook(folder / "out/asked.xlsx", data_only=True)["what-if"]
    found = {name: rest for name, *rest in sheet.iter_rows(min_col=4, max_col=6, values_only=True) if name}
    return found["Cheapest"][1], found


def assert_agrees(results, cheapest, found, interpolation):
    (cell,) = results.decision.cells
    assert cheapest == cell.preferred
    for cost in cell.costs:
        overflow, shown = found[cost.rule]
        if one(results.decision.rules, name=cost.rule).baseline and not cost.feasible:
            assert shown == "over capacity"
        else:
            assert overflow == pytest.approx(cost.overflow, rel=1e-9), cost.rule
            assert shown == pytest.approx(cost.cost, rel=interpolation if overflow else 1e-9), cost.rule


def test_it_comes_first_and_only_where_there_are_costs():
    rules = {"models": two_models(threshold=0.3)}
    assert workbook(results_of(synthetic(), **rules, cost_schemes=[FOUR_PRICES])).sheetnames[0] == "what-if"
    assert workbook(results_of(synthetic(), **rules)).sheetnames[0] == "contents"


@pytest.mark.office
@pytest.mark.parametrize("capacities", [{}, {REVIEW: 300}, {CALL: 900, REVIEW: 0, "decline": 100}], ids=str)
def test_policies_under_other_conditions_and_prices(capacities, tmp_path):
    rows, config = policy_rows(6000), CONFIG | {"policies": FIXED, "data": DATA}
    changes = {"Prevalence": 0.15, "Population": 5000, 'loss, times the "amount"': 3, f"{REVIEW}: stops": 0.7}
    changes |= {f"{REVIEW}: harm": 1, "decline: harm": 20}
    changes |= {f"Capacity: {action} (empty: no limit)": capacities.get(action) for action in CONFIG["actions"][1:]}
    actions = SCHEME["actions"] | {REVIEW: {"cost": 3, "stops": 0.7, "harm": 1}}
    actions["decline"] = {"stops": 1, "harm": actions["decline"]["harm"] | {"fixed": 20}}
    asked = {
        "scenarios": [{"name": "s", "prevalence": 0.15, "population": 5000, "capacity": capacities or None}],
        "cost_schemes": [SCHEME | {"loss": SCHEME["loss"] | {"times": 3}, "actions": actions}],
    }
    found = recalculated(results_of(rows, **config), changes, tmp_path)
    assert_agrees(results_of(rows, **config | asked), *found, interpolation=0.01)


@pytest.mark.office
def test_the_four_prices_with_stated_rates_and_a_chosen_threshold(tmp_path):
    models = [
        {"name": "=a", "score": "s", "threshold": 0.3},
        {"name": "b", "score": "t", "threshold": "youden"},
        {"name": "stated", "sensitivity": 0.6, "specificity": 0.7},
    ]
    rows, changes = synthetic(5000), {"Prevalence": 0.2, "Capacity: flag (empty: no limit)": 1000, "true positive": 1}
    found = recalculated(results_of(rows, models=models, cost_schemes=[FOUR_PRICES]), changes, tmp_path)
    scenario, scheme = {"name": "s", "prevalence": 0.2, "capacity": 1000}, FOUR_PRICES | {"true_positive": 1}
    assert_agrees(results_of(rows, models=models, scenarios=[scenario], cost_schemes=[scheme]), *found, 0.01)
