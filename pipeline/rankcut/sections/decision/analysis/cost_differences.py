"""One rule's cost less another's in each cell, for a limit with `versus`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from rankcut.sections.decision.analysis.costs.cells import SchemeCosts
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.metrics.cost import COST_DIFFERENCE
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.metric import Estimate
from rankcut.sections.section import CostCell, Reading
from rankcut.stats.tolerance import difference
from rankcut.text.spelling import quoted


@dataclass(frozen=True)
class CostDifferences:
    scenarios: list[ResolvedScenario]
    scheme_costs: list[SchemeCosts]
    near_capacity: Mapping[str, Collection[str]]  # by scenario, the rules that may lie either side of it

    def readings(self, cells: list[Cell], rule: str, other: str) -> Iterator[Reading]:
        for cell in cells:
            (scenario,) = (scenario for scenario in self.scenarios if scenario.name == cell.scenario)
            (costs,) = (costs for costs in self.scheme_costs if costs.scheme.name == cell.cost_scheme)
            excess = _excess(cell, costs, scenario, rule, other)
            if excess.value is not None and rule in self.near_capacity[cell.scenario]:
                # If it cannot be used, nothing bounds what choosing it would cost.
                excess = Estimate(excess.value, reason=f"{quoted(rule)} may be over capacity there.")
            yield Reading(
                COST_DIFFERENCE.estimate(excess),
                cell.assumptions,
                cross_validated=any(costs.rules[name].held_out for name in (rule, other)),
                cell=CostCell(cell.scenario, cell.cost_scheme, cell.unit),
            )


def _excess(cell: Cell, costs: SchemeCosts, scenario: ResolvedScenario, name: str, other: str) -> Estimate:
    """A rule that cannot be used has no saving to show, however cheap it would be."""
    rule, over, priced = costs.rules[name], costs.rules[other], {cost.rule: cost for cost in cell.costs}
    if rule.record.barred or not priced[name].feasible:
        return Estimate(None, reason=rule.record.barred or f"{quoted(name)} is over capacity there.")
    excess, uncertainty = difference(priced[name].cost, priced[other].cost), costs.uncertainty
    error = uncertainty.error_of_excess(rule, over, scenario) if uncertainty else None
    return Estimate(excess, partial(error.around, excess) if error else None)  # exact if nothing in it was measured
