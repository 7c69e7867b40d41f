"""Cost schemes of `loss` and `actions`, prices with a fixed part, and what is refused."""

import numpy as np
import pytest

from rankcut.errors import InputError
from tests.decision.test_champion_config import config_with
from tests.decision.tiers import BY_ACTION, at, banded, tiered
from tests.support import SCHEME, assert_same_numbers, one, results_of, synthetic


def costs(results):
    return {each.rule: each.cost for each in results.decision.cells[0].costs}


def calling(stops):
    """The rule calls 600 events and 400 non-events, at 2 each. It saves 6,000 × `stops` - 2,000."""
    scheme = {"name": "c", "loss": 10, "actions": {"flag": {"cost": 2, "stops": stops}}}
    return tiered(models=[at(0.5)], cost_schemes=[scheme])


def test_the_two_forms_are_one_table():
    by_action = {"name": "c", "loss": 10, "actions": {"flag": {"cost": 2, "stops": "75%", "harm": 1}}}
    four = {"name": "c", "false_negative": 10, "true_positive": 4.5, "false_positive": 3}
    first, second = (tiered(models=[at(0.5)], cost_schemes=[scheme]).decision for scheme in (by_action, four))
    assert first.cells[0].cost == pytest.approx(400 * 10 + 600 * 4.5 + 400 * 3)
    assert_same_numbers(first.cells[0].costs, second.cells[0].costs, skip=["stopped"])


def test_each_action_has_its_cost_and_the_loss_that_it_stops():
    results = tiered(**banded(review=0.6, decline=0.9))
    own = one(results.decision.cells[0].costs, rule="live").actions
    assert [each.cost for each in own] == pytest.approx([4000, 600 + 1500, 800])
    assert [each.stopped for each in own] == pytest.approx([0, 1500, 3000])
    assert costs(results) == pytest.approx(
        {"live": 6900, "approve all": 10_000, "review all": 15_000, "decline all": 72_000}
    )
    assert one(results.assumptions, id="costs-c").statement == (
        "In cost units, the loss from an event is 10. "
        "“review” costs 1, stops 50% of the loss, and does a non-event a harm of 0 (not stated). "
        "“decline” costs 0 (not stated), stops 100% of the loss, and does a non-event a harm of 8."
    )


def test_a_range_on_stops_is_priced_at_its_midpoint_and_checked_to_its_ends():
    results = calling({"between": ["20%", "80%"]})
    (cell,) = results.decision.cells
    assert (cell.preferred, cell.cost, cell.regret_across_ranges) == ("m", pytest.approx(9000), pytest.approx(800))
    assert [(c.quantity, c.rising, c.value) for c in cell.changes_in_ranges] == [
        ("flag.stops", False, pytest.approx(1 / 3))
    ]
    assert (
        "changes to “flag nobody” once the share of the loss that “flag” stops is below 33.3%."
        in results.summary.decision
    )
    assert calling({"between": ["40%", "80%"]}).decision.cells[0].holds_across_ranges


def test_no_tipping_point_asks_an_action_to_stop_more_than_all():
    """Calling everybody would pay if a call stopped 450% of the loss."""
    tips = calling(0.5).decision.cells[0].tipping_points
    assert [tip.rising for tip in tips if tip.quantity == "flag.stops"] == [False]


@pytest.mark.parametrize("form", ["four prices", "loss and actions"])
def test_a_price_is_its_fixed_part_plus_a_factor_times_its_column(form):
    rows = synthetic()
    miss, alarm = {"fixed": 3, "column": "amount", "times": 0.5}, {"fixed": 1, "column": "w", "times": 0.25}
    scheme = {"false_negative": miss, "false_positive": alarm}
    scheme = scheme if form == "four prices" else {"loss": miss, "actions": {"flag": {"stops": 1, "harm": alarm}}}
    results, flagged = results_of(rows, models=[at(0.3)], cost_schemes=[{"name": "c", **scheme}]), rows["s"] >= 0.3
    by_row = np.where(rows["y"], ~flagged * (3 + 0.5 * rows["amount"]), flagged * (1 + 0.25 * rows["w"]))
    assert costs(results)["m"] == pytest.approx(by_row.sum())
    assert "3 + 0.5 × amount" in one(results.assumptions, id="costs-c").statement


def scheme(text):
    return f"cost_schemes: [{{name: c, {text}}}]"


FLAG = "actions: {flag: {cost: 1, stops: 50%}}"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (scheme(FLAG), "loss is required. Write loss: 1000, .* Or give false_positive and false_negative"),
        (scheme("loss: 9"), "flag.stops is required: the share of the loss"),
        (scheme("loss: 9, actions: {flag: {cost: 1}}"), "flag.stops is required"),
        (scheme("loss: 9, actions: {falg: {stops: 1}}"), "falg is not one of the actions.*flag"),
        (scheme("loss: 9, actions: {flag: {stops: 50}}"), "stops is 50, .*50%"),
        (scheme("loss: 9, actions: {flag: {stops: {between: [90%, 70%]}}}"), "runs from 0.9 down to 0.7"),
        (scheme(f"loss: 9, false_positive: 1, {FLAG}"), "false_positive cannot stand beside `loss`"),
        (scheme("false_positive: 1"), "false_negative is required"),
        (scheme(f"loss: -9, {FLAG}"), "loss is negative"),
        (scheme("loss: 9, actions: {flag: {stops: 1, harm: -1}}"), "flag makes a non-event cheaper to flag"),
        (scheme("loss: 9, actions: {flag: {stops: 1, harm: {between: [-1, 5]}}}"), "cheaper to flag.*both ends"),
        (scheme("loss: 9, actions: {flag: {stops: 0}}"), "cannot tell rules apart"),
        (scheme(f"loss: {{fixed: 1, times: 2}}, {FLAG}"), "loss must be a number, a range, or name a column"),
        (scheme(f"loss: 3.000, {FLAG}"), "loss is .*3000"),
        ("scenarios: [{name: s, prevalence: 1%, capacity: {pass: 5}}]", "pass is the mildest action"),
        ("scenarios: [{name: s, prevalence: 1%, capacity: {falg: 5}}]", "falg is not one of the actions"),
        ("scenarios: [{name: s, prevalence: 1%, capacity: {flag: 0.2}}]", "must be a number of cases, not a share"),
    ],
)
def test_a_bad_scheme_or_capacity_is_refused_with_its_line(line, message):
    with pytest.raises(InputError, match=f"a.yaml:7: .*{message}"):
        config_with(line)


RANGE = {"between": [1, 2]}
RANGED = {"cost": {"fixed": RANGE, "column": "s", "times": RANGE}, "stops": {"between": [0.5, 1]}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"cost_schemes": [SCHEME]}, "cannot price 3 actions. Write loss: 1000, actions: {review:"),
        ({"cost_schemes": [BY_ACTION | {"actions": {"review": {"stops": 1}}}]}, "decline.stops is required"),
        (
            {
                "cost_schemes": [
                    BY_ACTION
                    | {
                        "loss": RANGE,
                        "actions": dict.fromkeys(["review", "decline"], RANGED | {"harm": RANGED["cost"]}),
                    }
                ]
            },
            "has 11 ranges, but the limit is 10",
        ),
        ({"scenarios": [{"name": "s", "prevalence": 0.1, "capacity": 50}]}, "must name its action, as in {review: 50}"),
        (
            {
                "scenarios": [{"name": "s", "prevalence": 0.1, "capacity": {"review": 50}}],
                "policies": [{"name": "live", "steps": [{"action": "review", "when": "s > 0.5"}]}],
            },
            "needs a `model`, whose scores say which cases a full queue works first",
        ),
    ],
)
def test_what_three_actions_need_is_asked_for(config, message):
    with pytest.raises(InputError) as error:
        tiered(**banded(review=0.5) | config)
    assert message in str(error.value)
