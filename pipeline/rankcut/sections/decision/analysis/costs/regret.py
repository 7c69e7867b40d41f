"""What it would cost to settle on one rule for every cell."""

from collections.abc import Sequence

from rankcut.assumptions.declarations import MethodDeclaration, cite
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.records.costs import Regret
from rankcut.stats.tolerance import at_most
from rankcut.text.messages import say

REGRET = MethodDeclaration(
    name="Regret",
    formula="A rule's regret in a cell is its cost less the preferred rule's. Its worst regret is the largest over "
    "all cells with the same unit of cost.",
    reference="Savage (1951), Journal of the American Statistical Association 46, 55–67.",
    limits="It weighs no scenario by its likelihood, and scenarios with more {cases} count for more.",
)


def _by_unit(cells: Sequence[PricedCell]) -> list[list[PricedCell]]:
    """Costs in different units cannot be compared."""
    return [[cell for cell in cells if cell.unit == unit] for unit in dict.fromkeys(cell.unit for cell in cells)]


def _worst(name: str, cells: Sequence[PricedCell]) -> tuple[float, PricedCell]:
    return max(((cell.excess(name, cell.preferred), cell) for cell in cells), key=lambda found: found[0])


def worst_regrets(name: str, cells: Sequence[PricedCell]) -> list[float]:
    """A rule's largest regret in each unit of cost."""
    return [_worst(name, group)[0] for group in _by_unit(cells)]


def regrets(cells: Sequence[PricedCell]) -> list[Regret]:
    """Each unit has its own least regret."""
    found = []
    for group in _by_unit(cells):
        ids, unit = cite(*(cell.assumptions for cell in group)), group[0].prices.scheme.unit
        names = [name for name, rule in group[0].work.rules.items() if rule.competes]
        worst = {name: _worst(name, group) for name in names if all(cell.work.is_usable(name) for cell in group)}
        least = min(regret for regret, _ in worst.values())
        for name in names:
            if name not in worst:
                reason = {"worst": say("It cannot be preferred in every scenario.")}
                found.append(Regret(assumptions=ids, undefined=reason, unit=unit, rule=name, worst=None))
                continue
            regret, cell = worst[name]
            scenario, scheme = cell.names.values() if regret else (None, None)
            found.append(
                Regret(
                    assumptions=ids,
                    unit=unit,
                    rule=name,
                    worst=regret,
                    scenario=scenario,
                    cost_scheme=scheme,
                    least=at_most(regret, least),
                )
            )
    return found
