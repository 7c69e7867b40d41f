import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import NO_PRIVACY, classes, one, results_of

A, B = {"name": "A", "sensitivity": 0.8, "specificity": 0.9}, {"name": "B", "sensitivity": 0.7, "specificity": 0.96}
TEN = {"name": "c", "false_positive": 1, "false_negative": 10}
LOW, HIGH = ({"name": name, "prevalence": p, "population": 10_000} for name, p in [("low", 0.02), ("high", 0.2)])

rates = st.lists(st.tuples(st.floats(0.05, 0.95), st.floats(0.05, 0.95)), min_size=1, max_size=4)


def stated(pairs):
    return [{"name": f"r{i}", "sensitivity": a, "specificity": b} for i, (a, b) in enumerate(pairs)]


def costs_by_hand(pairs, prevalence, ratio, capacity=np.inf):
    rules = {f"r{i}": pair for i, pair in enumerate(pairs)} | {"flag nobody": (0, 1), "flag everybody": (1, 0)}
    costs = {}
    for name, (sensitivity, specificity) in rules.items():
        caught, alarms = prevalence * sensitivity, (1 - prevalence) * (1 - specificity)
        worked = min(capacity / (1000 * (caught + alarms)), 1) if caught + alarms else 1
        if name != "flag everybody" or capacity >= 1000:
            costs[name] = ratio * (prevalence - worked * caught) + worked * alarms
    return costs


def is_cheapest(name, costs, slack=1e-12):
    return name in costs and costs[name] <= min(costs.values()) + slack


def test_prevalence_reverses_the_preferred_rule():
    decision = results_of(models=[A, B], scenarios=[LOW, HIGH], cost_schemes=[TEN]).decision
    low = one(decision.projections, scenario="low", rule="A")
    assert (low.tp, low.fn, low.tn, low.fp, low.precision) == pytest.approx((160, 40, 8820, 980, 160 / 1140))
    assert [cell.preferred for cell in decision.cells] == ["B", "A"]
    assert [cost.cost for cost in decision.cells[0].costs] == pytest.approx([1380, 992, 2000, 9800])
    assert one(decision.break_even_prevalences, a="A", b="B").prevalence == pytest.approx(3 / 53)
    assert one(decision.break_even_cost_ratios, a="A", b="B", scenario="high").ratio == pytest.approx(2.4)
    assert [regret.worst for regret in decision.regrets] == pytest.approx([388, 1520, 15200, 8808])
    assert one(decision.regrets, least=True).rule == "A"
    assert decision.cells[0].too_close_to_call is None and decision.cells[0].costs[0].interval is None


def test_all_four_outcomes_are_priced():
    scheme = TEN | {"true_positive": -2, "true_negative": 0.1}
    scenario = {"name": "s", "prevalence": 0.1, "population": 1000}
    cell = results_of(models=[A], scenarios=[scenario], cost_schemes=[scheme]).decision.cells[0]
    assert (cell.cost, cell.cost_ratio) == pytest.approx((90 + 200 - 160 + 81, 12 / 0.9))


def test_a_tie_goes_to_the_rule_that_flags_fewer_and_is_called_a_tie():
    scenario = {"name": "s", "prevalence": 0.1, "population": 1000}
    results = results_of(models=[A, B], scenarios=[scenario], cost_schemes=[TEN | {"false_negative": 5.4}])
    assert (results.decision.cells[0].preferred, results.decision.cells[0].tied_with) == ("B", ["A"])
    assert "There is a tie with “A”." in results.summary.decision


@pytest.mark.parametrize(("capacity", "preferred"), [(170, "A"), (159, "A"), (158.9, "B"), (0, "flag nobody")])
def test_a_rule_over_capacity_is_preferred_while_its_worked_cases_save_most(capacity, preferred):
    """A's 170 flags save 710, and B's 106 save 664."""
    scenario = {"name": "s", "prevalence": 0.1, "population": 1000, "capacity": capacity}
    decision = results_of(models=[A, B], scenarios=[scenario], cost_schemes=[TEN]).decision
    assert decision.cells[0].preferred == preferred
    assert decision.preference_map.capacity_share == capacity / 1000


def test_regrets_in_different_units_are_never_compared():
    schemes = [TEN | {"unit": "EUR"}, {"name": "d", "unit": "hours", "false_positive": 1, "false_negative": 1}]
    schemes.append(TEN | {"name": "e", "unit": "eur"})
    regrets = results_of(models=[A, B], scenarios=[HIGH], cost_schemes=schemes).decision.regrets
    assert [(regret.unit, regret.rule) for regret in regrets if regret.least] == [("EUR", "A"), ("hours", "B")]


def test_a_free_false_alarm_has_no_cost_ratio():
    cell = results_of(models=[A], scenarios=[LOW], cost_schemes=[TEN | {"false_positive": 0}]).decision.cells[0]
    assert (cell.preferred, cell.cost_ratio, "cost_ratio" in cell.undefined) == ("flag everybody", None, True)


def test_per_case_costs_use_the_amounts_of_the_cases_that_are_missed():
    rows = classes([0.9, 0.4], [0.6, 0.1]) | {"amount": [100, 5000, None, None]}
    scheme = {"name": "c", "false_positive": 25, "false_negative": {"column": "amount", "times": 0.6}}
    models = [{"name": "m", "score": "s", "threshold": 0.5}, A]
    results = results_of(rows, models=models, cost_schemes=[scheme])
    cell = results.decision.cells[0]
    assert [cost.cost for cost in cell.costs] == pytest.approx([3025, 0.2 * 3060 + 0.1 * 50, 3060, 50])
    assert "amounts-carry-over" in cell.assumptions and results.decision.preference_map.cost_scheme == "c"


@pytest.mark.slow
@given(rates, st.floats(0.01, 0.6), st.floats(0.5, 40), st.sampled_from([100, 400, 1000]))
def test_the_preferred_rule_holds_up_to_each_tipping_point_and_no_further(pairs, prevalence, ratio, capacity):
    scenario = {"name": "s", "prevalence": prevalence, "population": 1000, "capacity": capacity}
    scheme = TEN | {"false_negative": ratio}
    cell = results_of(models=stated(pairs), scenarios=[scenario], cost_schemes=[scheme]).decision.cells[0]
    moves = cell.robustness
    sweeps = [
        (moves.prevalence_below, prevalence, 1e-6, lambda x: (pairs, x, ratio)),
        (moves.prevalence_above, prevalence, 1 - 1e-6, lambda x: (pairs, x, ratio)),
        (moves.cost_ratio_below, ratio, 1e-6, lambda x: (pairs, prevalence, x)),
        (moves.cost_ratio_above, ratio, 1e6, lambda x: (pairs, prevalence, x)),
    ]
    if cell.preferred.startswith("r"):
        i = int(cell.preferred[1:])

        def with_rates(*own):
            return [*pairs[:i], own, *pairs[i + 1 :]], prevalence, ratio

        sweeps.append((moves.sensitivity_below, pairs[i][0], 1e-6, lambda x: with_rates(x, pairs[i][1])))
        sweeps.append((moves.specificity_below, pairs[i][1], 1e-6, lambda x: with_rates(pairs[i][0], x)))
    for tip, start, end, setting in sweeps:
        for value in np.linspace(start, tip.value if tip else end, 40)[:-1]:
            assert is_cheapest(cell.preferred, costs_by_hand(*setting(value), capacity))
        if tip:
            beyond = costs_by_hand(*setting(tip.value * (1 + np.sign(end - start) * 1e-7)), capacity)
            assert is_cheapest(tip.successor, beyond, 1e-7) and tip.successor != cell.preferred
            assert beyond.get(cell.preferred, np.inf) >= beyond[tip.successor] - 1e-15


@pytest.mark.slow
@given(rates, st.floats(0.01, 0.6))
def test_the_map_and_the_break_evens_agree_with_costs_by_hand(pairs, prevalence):
    scenario = {"name": "s", "prevalence": prevalence, "population": 1000}
    decision = results_of(models=stated(pairs), scenarios=[scenario], cost_schemes=[TEN]).decision
    chart = decision.preference_map
    for index, p in enumerate(chart.prevalences):
        spans = [(region.lower[index], region.upper[index], region.rule) for region in chart.regions]
        assert sum(high - low for low, high, _ in spans) == pytest.approx(np.ptp(chart.cost_ratio_range), rel=1e-5)
        assert all(is_cheapest(rule, costs_by_hand(pairs, p, (a + b) / 2), 1e-4) for a, b, rule in spans if a < b)
    for by_ratio, by_prevalence in zip(decision.break_even_cost_ratios, decision.break_even_prevalences, strict=True):
        a, b = by_ratio.a, by_ratio.b
        if by_ratio.ratio:
            for costs in (
                costs_by_hand(pairs, prevalence, by_ratio.ratio),
                costs_by_hand(pairs, by_prevalence.prevalence, 10),
            ):
                assert costs[a] == pytest.approx(costs[b], rel=1e-6)
        costs = costs_by_hand(pairs, prevalence, 2 * (by_ratio.ratio or 1))
        assert costs[by_ratio.cheaper_above or a] == pytest.approx(min(costs[a], costs[b]))


def test_an_equal_cost_line_joins_points_of_equal_cost():
    (line,) = results_of(models=[A, B], scenarios=[HIGH], cost_schemes=[TEN]).decision.equal_cost_lines
    assert [8000 * x + 20_000 * (1 - y) for x, y in line.points] == pytest.approx([4800, 4800])


def test_cost_curve_and_net_benefit_match_direct_counts():
    events, others = np.array([0.3, 0.9, 0.07]), np.array([0.3, 0.1, 0.57, 0.0])
    models = [{"name": "m", "score": "s", "probability": True}]
    decision = results_of(classes(events, others), models=models, cost_schemes=[TEN], privacy=NO_PRIVACY).decision
    points = decision.cost_curves[0].points
    assert points == [(t, (others >= t).sum() + 10 * (events < t).sum()) for t, _ in points]
    assert {(events < t).sum() for t, _ in points} == {0, 1, 2}
    for hundredths in range(1, 100):
        t = float(f"0.{hundredths:02}")
        expected = ((events >= t).sum() - (others >= t).sum() * t / (1 - t)) / 7
        assert one(decision.net_benefit, model="m", threshold=t).value == pytest.approx(expected)
    assert one(decision.net_benefit, model="flag everybody", threshold=0.5).value == pytest.approx(-1 / 7)
