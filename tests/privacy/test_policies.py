"""What `min_cell` and `min_group` do to the records of actions, full queues and unknown outcomes."""

import numpy as np
import polars as pl
import pytest

from rankcut.records.base import WITHHELD
from tests.render.reading import page
from tests.support import NO_PRIVACY, leaves, one, results_of

SCORES = {"approve": 0.1, "review": 0.5, "decline": 0.9}
MODELS = [{"name": "m", "score": "s"}, {"name": "n", "score": "t"}]
BANDS = {"review": 0.3, "decline": 0.7}
FIXED = {
    "name": "c",
    "loss": 100,
    "actions": {"review": {"cost": 5, "stops": 0.8}, "decline": {"stops": 1, "harm": 20}},
}
BY_AMOUNT = {"name": "c", "false_positive": 7, "false_negative": {"column": "amount"}}


def counted(*rows, columns=("g", "y", "s", "t", "n")):
    return pl.DataFrame(rows, schema=columns, orient="row", infer_schema_length=None)


def with_actions(rows, data=None, **config):
    data = {"weight": {"column": "n", "kind": "frequency"}, **(data or {})}
    policies = [{"name": name, "model": model, "thresholds": BANDS} for name, model in (("old", "m"), ("new", "n"))]
    settings = {"actions": list(SCORES), "models": MODELS, "policies": policies, "cost_schemes": [FIXED]}
    return results_of(rows, data=data, champion="old", **settings | config)


def even_groups(*groups):
    return [(g, y, score, score, 20) for g in groups for y in (0, 1) for score in SCORES.values()]


def test_a_few_cases_of_one_action_withhold_their_slice_though_many_are_flagged():
    few_reviews = [(g, y, s, t, 2 if (y, s) == (1, 0.5) else n) for g, y, s, t, n in even_groups("c")]
    rows = counted(*even_groups("a", "a", "b"), *few_reviews)
    decision = with_actions(rows, {"segments": ["g"]}, privacy={"min_cell": 5}).decision
    for records in (decision.slices, decision.slice_costs):
        assert {each.value for each in records if each.withheld} == {"b", "c"}
    hidden = one(decision.slice_costs, value="c", rule="new")
    assert (hidden.cost, hidden.saving, hidden.shares) == (None, None, None)


def test_a_few_cases_with_no_outcome_withhold_their_segment():
    rows = counted(*even_groups("a", "a", "b", "c"), *[(g, None, 0.9, 0.9, n) for g, n in (("b", 30), ("c", 2))])
    decision = with_actions(rows, {"segments": ["g"], "unlabelled": "keep"}, privacy={"min_cell": 5}).decision
    assert {each.value for each in decision.slice_costs if each.withheld} == {"b", "c"}


@pytest.mark.parametrize(("moved", "is_withheld"), [(2, True), (5, False)])
def test_a_small_move_between_two_stronger_actions_withholds_the_swap_set(moved, is_withheld):
    rows = counted(*even_groups("a"), ("a", 1, 0.1, 0.5, 30), ("a", 1, 0.5, 0.9, moved))
    results = with_actions(rows, privacy={"min_cell": 5})
    (swap,) = results.decision.swaps
    assert (swap.withheld, swap.added_events is None, not swap.moves) == (is_withheld,) * 3
    assert "None" not in page(results).replace("None of", "")


def test_a_slices_cost_does_not_show_the_amount_of_its_only_miss():
    sizes = {"a": 40, "b": 15, "c": 1}
    rows = [(g, y, s, 100.0, 30) for g in sizes for y, s in ((0, 0.1), (0, 0.9), (1, 0.9))]
    rows += [(g, 1, 0.1, 73519.25 if misses == 1 else 100.0, misses) for g, misses in sizes.items()]

    def costs(**config):
        data = {"segments": ["g"], "weight": {"column": "n", "kind": "frequency"}}
        models = [{"name": "m", "score": "s", "threshold": 0.5}]
        frame = counted(*rows, columns=("g", "y", "s", "amount", "n"))
        return results_of(frame, data=data, models=models, cost_schemes=[BY_AMOUNT], **config).decision.slice_costs

    assert [each.cost for each in costs(privacy=NO_PRIVACY)] == [4210, 1710, 73729.25]
    assert [each.cost for each in costs()] == [4210, None, None]  # b hides c from the total
    assert costs()[2].undefined["cost"] == WITHHELD


def test_nor_does_the_difference_between_two_rules_show_the_amount_of_the_only_case_that_they_swap():
    rows = [(g, y, s, s, 100.0, 30) for g in "ab" for y in (0, 1) for s in (0.1, 0.9)]
    rows += [("a", 1, 0.1, 0.9, 73519.25, 1), ("b", 1, 0.1, 0.9, 111.0, 41)]

    def money(**config):
        costs = results_of(
            counted(*rows, columns=("g", "y", "s", "t", "amount", "n")),
            data={"segments": ["g"], "weight": {"column": "n", "kind": "frequency"}},
            models=[model | {"threshold": 0.5} for model in MODELS],
            champion="m",
            cost_schemes=[BY_AMOUNT],
            **config,
        ).decision.slice_costs
        return [each.cost for each in costs] + [each.saving for each in costs if each.rule == "n"]

    assert money(privacy=NO_PRIVACY) == pytest.approx([76729.25, 7761, 3210, 3210, 73519.25, 4551])
    assert money() == [76700, 7760, 3210, 3210, 74000, 4600]  # b is rounded too, or a would follow from the total


def test_a_queue_has_no_point_inside_withheld_grades():
    events = [90, 60, 40, 2, 30, 25, 20, 10]
    rows = [(f"G{k}", y, 0.9 - k / 10, 0.0, n) for k, e in enumerate(events) for y, n in ((1, e), (0, 100 - e))]

    def events_along_queue(privacy):
        results = results_of(
            counted(*rows),
            data={"weight": {"column": "n", "kind": "frequency"}},
            models=[{"name": "m", "score": "s", "probability": True, "grade": "g", "threshold": 0.25}],
            scenarios=[{"name": "s", "prevalence": "observed", "capacity": 200}],
            cost_schemes=[{"name": "c", "false_positive": 1, "false_negative": 5}],
            privacy=privacy,
        )
        queue = one(results.decision.queues, rule="m")
        return np.diff(np.array(queue.events) * sum(events)).round().tolist(), results

    assert 2 in events_along_queue({})[0]
    steps, results = events_along_queue({"min_cell": 5})
    assert min(steps) >= 5
    assert sum(steps) == sum(events[:7])
    assert not results.decision.capacity_curves
    assert "None" not in page(results).replace("None of", "")


def test_bounds_on_one_case_of_unknown_outcome_give_neither_its_amount_nor_a_small_count():
    rows = [(y, s, s, 100.0, 300 if y == (s > 0.5) else 10) for y in (0, 1) for s in (0.1, 0.9)]
    rows += [(None, 0.9, 0.9, 100.0, 200), (None, 0.9, 0.1, 73519.25, 1)]

    def results(**privacy):
        data = {"weight": {"column": "n", "kind": "frequency"}, "unlabelled": "keep"}
        return results_of(
            counted(*rows, columns=("y", "s", "t", "amount", "n")),
            data=data | {"unknown_event_rate": {"between": [0, 1]}},
            models=[model | {"threshold": 0.5} for model in MODELS],
            champion="m",
            cost_schemes=[BY_AMOUNT],
            privacy=privacy,
        )

    assert one(results(min_group=0).decision.unknown_outcomes, rule="n").saving_bounds == (-73519.25, 7)
    by_default = results()
    assert one(by_default.decision.unknown_outcomes, rule="n").saving_bounds == (-74000, 7)
    assert -73519.25 not in leaves(by_default).values()
    strict = results(min_cell=5)
    found = one(strict.decision.unknown_outcomes, rule="n")
    assert (found.cases, found.milder, strict.decision.swaps[0].withheld) == (None, None, True)
    assert "None" not in page(strict).replace("None of", "")
