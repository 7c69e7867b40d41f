"""The one place that decides whether to keep the champion. It sees costs, and no AUC."""

from rankcut.assumptions.declarations import cite
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.analysis.costs.regret import regrets
from rankcut.sections.decision.records.champion import Recommendation, Saving


def recommend(grid: CostGrid, champion: str, savings: list[Saving]) -> Recommendation:
    ids = cite(*(saving.assumptions for saving in savings))
    if all(champion in (cell.preferred, *cell.same_as) for cell in grid.cells):
        return Recommendation(assumptions=ids, action="keep", rule=champion)
    clear_somewhere = {saving.rule for saving in savings if saving.beats_clearly}
    everywhere = {saving.rule for saving in savings} - {saving.rule for saving in savings if not saving.beats_champion}
    # A champion that is surely over capacity must go. Doubt about the cheapest rule's own load is then no reason to
    # name a dearer one, which would often be "flag nobody".
    must_go = any(p.rule == champion and not (p.within_capacity or p.capacity_in_doubt) for p in grid.projections)
    if better := everywhere if must_go else everywhere & clear_somewhere:
        return Recommendation(assumptions=ids, action="switch", rule=_of_least_regret(grid, better))
    return Recommendation(assumptions=ids, action="depends" if clear_somewhere else "undecided", rule=None)


def _of_least_regret(grid: CostGrid, names: set[str]) -> str:
    """Regrets in the first unit of cost decide, then those in the next. A tie goes to the rule preferred most often."""
    worst = regrets([rule.record for rule in grid.rules], grid.cells)

    def order(name: str) -> tuple[list[float], int]:
        wins = sum(cell.preferred == name for cell in grid.cells)
        return [regret.worst or 0.0 for regret in worst if regret.rule == name], -wins

    return min((rule.name for rule in grid.rules if rule.name in names), key=order)
