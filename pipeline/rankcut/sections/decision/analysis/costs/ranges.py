"""Whether a cell's choice holds across the ranges stated for its prevalence and its prices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import OUTCOME_WORDS
from rankcut.sections.decision.analysis.costs.cells import SchemeCosts
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, class_cost, cost
from rankcut.sections.decision.analysis.costs.preference_map import prevalence_at_capacity
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records.costs import Cell, RangeChange, RangedValue, TippingPoint, WorstCase
from rankcut.stats.tolerance import RELATIVE, at_most

RANGES = MethodDeclaration(
    name="Ranges",
    formula="A cell uses each range's midpoint. Cost is linear in each ranged value, so the preferred rule's excess "
    "over another is largest at a corner of the ranges, or at a prevalence where that rule meets the capacity. The "
    "choice holds when, at all these points, the preferred rule is feasible and no dearer than any feasible rule.",
    limits="Thresholds stay where they are, sampling error is left out, and no value in a range counts as likelier.",
)


def across_ranges(cell: Cell, costs: SchemeCosts, scenario: ResolvedScenario) -> dict[str, Any]:
    """The further fields of a cell that has a range."""
    rules = [rule for rule in costs.rules.values() if not rule.record.barred and rule.name not in cell.same_as]
    best, corners = [rule.name for rule in rules].index(cell.preferred), costs.scheme.corners()
    prevalences = _deciding_prevalences(rules, scenario)
    cases = scenario.population * np.array([prevalences, 1 - prevalences]).T  # by prevalence, then by class
    flagged = cases @ np.array([[rule.point.side(event).flagged[None] for rule in rules] for event in (True, False)])
    feasible = at_most(flagged, scenario.capacity)
    per_case = np.array([[[class_cost(r.point, c, event) for r in rules] for event in (True, False)] for c in corners])
    totals, gross = cases @ per_case, cases @ abs(per_case)  # by corner, then by prevalence, then by rule
    excess = totals[..., [best]] - totals
    excess[~feasible | (excess <= RELATIVE * np.maximum(gross, gross[..., [best]]))] = 0.0
    corner, place, rival = np.unravel_index(excess.argmax(), excess.shape)
    regret, over_capacity = float(excess.max()), not feasible[:, best].all()
    values: dict[RangedValue, float] = {"prevalence": float(prevalences[place])} if scenario.prevalence_range else {}
    values.update({key: getattr(corners[corner], key).times for key in costs.scheme.ranges})
    return {
        "holds_across_ranges": not (regret or over_capacity),
        "regret_across_ranges": regret,
        "over_capacity_in_ranges": over_capacity,
        "changes_in_ranges": list(_changes(cell, costs, scenario)) if regret or over_capacity else [],
        "worst_in_ranges": WorstCase(values=values, cheapest=rules[rival].name) if regret else None,
    }


def _deciding_prevalences(rules: list[EvaluatedRule], scenario: ResolvedScenario) -> Any:
    """The ends of the range, and each prevalence inside it at which a rule just meets the capacity.

    A rival can be dearer at one end and over capacity at the other, and yet cheaper and feasible in between.
    """
    low, high = scenario.prevalence_range or (scenario.prevalence, scenario.prevalence)
    crossings = (prevalence_at_capacity(rule, scenario.capacity / scenario.population) for rule in rules)
    return np.unique([low, high, *(p for p in crossings if p and low < p < high)])


def _changes(cell: Cell, costs: SchemeCosts, scenario: ResolvedScenario) -> Iterator[RangeChange]:
    """The tipping points that lie inside a range, with one value moving at a time."""
    found: list[tuple[RangedValue, bool, TippingPoint | None]] = []
    if ends := scenario.prevalence_range:
        below, above = cell.robustness.prevalence_below, cell.robustness.prevalence_above
        found.append(("prevalence", False, below if below and below.value > ends[0] else None))
        found.append(("prevalence", True, above if above and above.value < ends[1] else None))
    search = costs.tipping_search(scenario, cell.preferred)
    for key, (low, high) in costs.scheme.ranges.items():
        this_price_alone = costs.scheme.at({other: float(other == key) for other in OUTCOME_WORDS})
        slopes = {name: (cost(rule.point, this_price_alone, scenario), 0.0) for name, rule in costs.rules.items()}
        middle = getattr(costs.scheme, key).times
        found += [(key, False, search.tip(slopes, middle, low)), (key, True, search.tip(slopes, middle, high))]
    return (RangeChange(quantity=quantity, rising=rising, **dict(tip)) for quantity, rising, tip in found if tip)
