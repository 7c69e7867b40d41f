"""What it would cost to settle on one rule for every cell."""

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.sections.decision.records.costs import Cell, Regret
from rankcut.sections.decision.records.rules import Rule
from rankcut.stats.tolerance import at_most

REGRET = MethodDeclaration(
    name="Regret",
    formula="A rule's regret in a cell is its cost less the preferred rule's. Its worst regret is the largest over "
    "all cells with the same unit of cost.",
    reference="Savage (1951), Journal of the American Statistical Association 46, 55–67.",
    limits="It weighs no scenario by its likelihood, and scenarios with more cases count for more.",
)


def regrets(rules: list[Rule], cells: list[Cell]) -> list[Regret]:
    """Costs in different units cannot be compared, so each unit has its own least regret."""
    found = []
    for unit in dict.fromkeys(cell.unit.casefold() for cell in cells):
        group = [cell for cell in cells if cell.unit.casefold() == unit]
        ids = cite(*(cell.assumptions for cell in group))
        records = [_regret(rule, index, group, ids) for index, rule in enumerate(rules)]
        least = min(record.worst for record in records if record.worst is not None)
        found += [r.model_copy(update={"least": r.worst is not None and at_most(r.worst, least)}) for r in records]
    return found


def _regret(rule: Rule, index: int, cells: list[Cell], ids: list[str]) -> Regret:
    unit = cells[0].unit
    if rule.barred or not all(cell.costs[index].feasible for cell in cells):
        reason = rule.barred or "It is over capacity in at least one scenario."
        return Regret(assumptions=ids, undefined={"worst": reason}, unit=unit, rule=rule.name, worst=None)
    cell = max(cells, key=lambda cell: cell.costs[index].excess)
    worst = cell.costs[index].excess
    scenario, scheme = (cell.scenario, cell.cost_scheme) if worst else (None, None)
    return Regret(assumptions=ids, unit=unit, rule=rule.name, worst=worst, scenario=scenario, cost_scheme=scheme)
