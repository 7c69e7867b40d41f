"""Each rule's saving against the champion, in every cell."""

from collections.abc import Iterator
from itertools import product

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.records.champion import Saving, ThresholdMove
from rankcut.stats.intervals import LEVEL
from rankcut.stats.tolerance import difference

SAVINGS = MethodDeclaration(
    name="Savings and the recommendation",
    formula="A saving is the champion's cost less another rule's. Its paired interval is widened by Bonferroni's "
    "correction for the rivals other than the baselines. It is clear when the rule is usable, the interval lies above "
    "0, and neither rule may lie either side of the capacity. The recommendation is the first that applies. Keep: the "
    "champion is preferred in every cell. Switch: one rule is cheaper in every cell, or feasible where the champion is "
    "not, and in at least one cell its saving is clear or the champion is surely over capacity; of several, the one of "
    "least regret. It depends: some rule is clearly better in some cell. Otherwise it is undecided.",
    limits="It leaves out the cost of making the switch, and uses no AUC. Stated rates have no interval, so between "
    "them any saving counts as clear. “Keep” does not mean that the champion's lead is clear.",
)


def savings(grid: CostGrid, champion: str) -> Iterator[Saving]:
    rivals = sum(rule.record.method != "baseline" and rule.name != champion for rule in grid.rules)
    alpha = LEVEL / max(rivals, 1)
    for cell, (scenario, costs) in zip(grid.cells, product(grid.scenarios, grid.scheme_costs), strict=True):
        costed, identical, near = (
            costs.costed(scenario),
            costs.same_rows_as(champion),
            grid.near_capacity[scenario.name],
        )
        over_capacity, ids = not scenario.allows(costed[champion].flagged), cite(cell.assumptions, grid.cites.champion)
        for rule in (rule for rule in grid.rules if rule.name != champion):
            is_level = costed[rule.name].costs_the_same(costed[champion])
            saving, interval = 0.0 if is_level else costed[champion].cost - costed[rule.name].cost, None
            if costs.uncertainty and rule.name not in identical:
                interval = costs.uncertainty.of_excess(costs.rules[champion], rule, saving, scenario, alpha)
            usable = scenario.allows(costed[rule.name].flagged) and not rule.record.barred
            in_doubt = champion in near or rule.name in near
            # A rule that flags the champion's own rows is no alternative, even if its folds gave it other rates.
            is_alternative = usable and rule.name not in identical
            clear = is_alternative and not in_doubt and (interval[0] if interval else saving) > 0
            yield Saving(
                assumptions=ids,
                scenario=cell.scenario,
                cost_scheme=cell.cost_scheme,
                rule=rule.name,
                saving=saving,
                interval=interval,
                level=1 - alpha if interval else None,
                usable=usable,
                capacity_in_doubt=in_doubt,
                clear=clear,
                beats_champion=is_alternative and (saving > 0 or over_capacity),
                beats_clearly=clear or (is_alternative and over_capacity and not in_doubt),
            )


def threshold_moves(grid: CostGrid, champion: str) -> Iterator[ThresholdMove]:
    """The cells where moving the champion's threshold would save more than any switch.

    The cheapest threshold is in-sample, so it is set against the rules' in-sample costs.
    """
    records = {rule.name: rule.record for rule in grid.rules}
    for cell in grid.cells:
        best = next((best for best in cell.cheapest_thresholds if best.model == records[champion].model), None)
        if not best:
            continue
        in_sample = {c.rule: c.cost if c.in_sample_cost is None else c.in_sample_cost for c in cell.costs}
        lowest = min(in_sample[c.rule] for c in cell.costs if c.feasible and not records[c.rule].barred)
        if (beyond := difference(lowest, best.cost)) > 0:
            yield ThresholdMove(
                assumptions=cite(cell.assumptions, grid.cites.champion),
                scenario=cell.scenario,
                cost_scheme=cell.cost_scheme,
                threshold=best.threshold,
                saving=difference(in_sample[champion], best.cost),
                beyond_switching=beyond,
            )
