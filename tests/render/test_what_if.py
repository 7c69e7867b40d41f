"""The what-if sheet, recalculated by LibreOffice, against real runs with the same inputs."""

import io
import subprocess

import polars as pl
import pytest
from openpyxl import load_workbook

from rankcut.report.documents import draw
from tests.decision.policy_rows import CALL, CONFIG, DATA, REVIEW, SCHEME, policy_rows
from tests.render.test_workbook import workbook
from tests.support import one, results_of, synthetic, two_models

FIXED = [policy for policy in CONFIG["policies"] if policy["name"] in ("steps", "recorded", "bands", "stated by group")]
FOUR_PRICES = {"name": "c", "false_positive": 2, "false_negative": {"column": "amount", "times": 0.8}}
WITH_GAPS = CONFIG | {"policies": FIXED, "data": DATA | {"unlabelled": "keep"}}
NO_OUTCOME = "Share with no outcome"


def places(action):
    return f"Places for “{action}” (empty: no limit)"


def calculated(book, folder):
    """openpyxl drops the stored results, so LibreOffice has to work out each."""
    book.save(folder / "asked.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, folder / "asked.xlsx"], check=True, capture_output=True)
    return load_workbook(folder / "out/asked.xlsx", data_only=True)


def stored(results):
    """The workbook as a viewer that does not calculate shows it."""
    return load_workbook(io.BytesIO(draw(results, ["xlsx"])["report.xlsx"]), data_only=True)


def answers(book):
    """The cheapest rule, and each rule's overflow and cost."""
    found = {name: rest for name, *rest in book["what-if"].iter_rows(min_col=4, max_col=6, values_only=True) if name}
    return found["Cheapest"][1], found


def recalculated(results, changes, folder):
    book = workbook(results)
    inputs = {label.value: cell for label, cell in book["what-if"].iter_rows(max_col=2)}
    for label, value in changes.items():
        inputs[label].value = value
    return answers(calculated(book, folder))


def with_gaps(unknown):
    """Rows of which the riskiest have no outcome, or else a quarter at random."""
    rows = policy_rows(6000)
    lacks = pl.col("s") > 0.5 if unknown else pl.int_range(pl.len()) % 4 == 0
    return rows.with_columns(y=pl.when(~lacks).then("y"))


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
    changes = {"Event rate": 0.15, "Number of cases": 5000, 'The loss from an event, times the "amount"': 3}
    changes |= {f"The share of the loss that “{REVIEW}” stops": 0.7, f"The harm of “{REVIEW}” to a non-event": 1}
    changes |= {"The fixed part of the harm of “decline” to a non-event": 20}
    changes |= {places(action): capacities.get(action) for action in CONFIG["actions"][1:]}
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
    rows, changes = synthetic(5000), {"Event rate": 0.2, places("flag"): 1000, "The cost of a caught event": 1}
    found = recalculated(results_of(rows, models=models, cost_schemes=[FOUR_PRICES]), changes, tmp_path)
    scenario, scheme = {"name": "s", "prevalence": 0.2, "capacity": 1000}, FOUR_PRICES | {"true_positive": 1}
    assert_agrees(results_of(rows, models=models, scenarios=[scenario], cost_schemes=[scheme]), *found, 0.01)


@pytest.mark.office
@pytest.mark.parametrize(("unknown", "prevalence", "error"), [(False, "observed", 0.01), (True, 0.1, 0.06)])
def test_cases_with_no_outcome_take_places(unknown, prevalence, error, tmp_path):
    """Loads are exact. Costs are rougher where those cases crowd the head of a queue."""
    scenario = {"name": "s", "prevalence": prevalence, "population": 5000}
    capacities = {CALL: 900, REVIEW: 300, "decline": 100}
    results = results_of(with_gaps(unknown), **WITH_GAPS | {"scenarios": [scenario]})
    assert results.decision.outcomes_unknown == unknown
    found = recalculated(results, {places(action): size for action, size in capacities.items()}, tmp_path)
    asked = results_of(with_gaps(unknown), **WITH_GAPS | {"scenarios": [scenario | {"capacity": capacities}]})
    assert_agrees(asked, *found, interpolation=error)


@pytest.mark.parametrize(("prevalence", "share"), [("observed", 0.25), (0.25, 0)])
def test_the_stored_results_are_the_reports(prevalence, share):
    scenario = CONFIG["scenarios"][0] | {"prevalence": prevalence}
    results = results_of(with_gaps(unknown=False), **WITH_GAPS | {"scenarios": [scenario]})
    book = stored(results)
    assert dict(book["what-if"].iter_rows(max_col=2, values_only=True))[NO_OUTCOME] == share
    assert_agrees(results, *answers(book), interpolation=0.02)


@pytest.mark.office
def test_every_stored_result_is_what_its_formula_gives(tmp_path):
    scenario = CONFIG["scenarios"][0] | {"capacity": {CALL: 150, REVIEW: 0}}
    config = WITH_GAPS | {"policies": CONFIG["policies"], "scenarios": [scenario]}
    results = results_of(with_gaps(unknown=True), **config)
    kept, fresh = stored(results), calculated(workbook(results), tmp_path)
    for name in ("what-if", "what-if working"):
        for cell in (cell for row in kept[name].iter_rows() for cell in row if cell.value not in (None, "")):
            expected = cell.value if isinstance(cell.value, str) else pytest.approx(cell.value, rel=1e-9, abs=1e-9)
            assert fresh[name][cell.coordinate].value == expected, cell


def test_stated_rates_hold_for_the_cases_with_no_outcome_too():
    models = [{"name": "a", "score": "s", "threshold": 0.3}, {"name": "stated", "sensitivity": 0.6, "specificity": 0.7}]
    config = {"models": models, "scenarios": [{"name": "s", "prevalence": 0.1, "capacity": 500}], "champion": "a"}
    schemes = [{"name": "c", "false_positive": 2, "false_negative": 9}]
    results = results_of(with_gaps(unknown=True), data={"unlabelled": "keep"}, **config, cost_schemes=schemes)
    _, found = answers(stored(results))
    for name in ("a", "stated"):
        assert found[name][0] == pytest.approx(one(results.decision.cells[0].costs, rule=name).overflow) != 0
