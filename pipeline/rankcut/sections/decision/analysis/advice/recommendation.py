"""The one place that decides whether to keep the champion. It sees costs, and no AUC."""

from collections.abc import Sequence
from dataclasses import dataclass

from rankcut.assumptions.declarations import cite
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.costs.regret import worst_regrets
from rankcut.sections.decision.records.champion import Advice, Doubt, Recommendation, Saving, UnknownOutcomes
from rankcut.stats.tolerance import at_most

WORTH_RETUNING = 0.02  # of the size of the champion's cost


@dataclass(frozen=True)
class Adviser:
    cells: Sequence[PricedCell]
    champion: str
    savings: Sequence[Saving]  # the retuned champion's among them, if it keeps its limits

    @property
    def retuned(self) -> str | None:
        rules = self.cells[0].work.rules
        return next((saving.rule for saving in self.savings if not rules[saving.rule].competes), None)

    def _of(self, name: str) -> list[tuple[Saving, PricedCell]]:
        return list(zip((saving for saving in self.savings if saving.rule == name), self.cells, strict=True))

    def advice(self, action: Advice, rule: str | None = None, cause: Doubt | None = None) -> Recommendation:
        ids = cite(*(saving.assumptions for saving in self.savings))
        return Recommendation(assumptions=ids, action=action, rule=rule, cause=cause)

    @property
    def is_worth_retuning(self) -> bool:
        """Whether the retuned champion's saving is clear, and large enough, in some cell."""
        return self.retuned is not None and any(
            saving.clear and at_most(WORTH_RETUNING * abs(cell.costs[self.champion].total), saving.saving)
            for saving, cell in self._of(self.retuned)
        )

    def _earns_switch(self, name: str) -> bool:
        """Where a full queue makes two rules do the same, that cell speaks for neither."""
        own = self._of(name)
        return any(saving.clear for saving, _ in own) and all(
            saving.beats_champion or (saving.usable and cell.work.same_rows(name, self.champion))
            for saving, cell in own
        )

    def is_as_good(self, name: str, other: str) -> bool:
        """Whether a rule earns a switch, and is nowhere clearly dearer than another."""
        gaps = ((cell.excess(name, other), cell.error(name, other)) for cell in self.cells)
        return self._earns_switch(name) and all((error.around(gap)[0] if error else gap) <= 0 for gap, error in gaps)

    def _least_regret(self, names: Sequence[str]) -> str:
        """Regrets in the first unit of cost decide, then those in the next. A tie goes to the one preferred most."""
        return min(names, key=lambda n: (worst_regrets(n, self.cells), -sum(c.preferred == n for c in self.cells)))

    def recommend(self) -> Recommendation:
        rivals = list(dict.fromkeys(saving.rule for saving in self.savings if saving.rule != self.retuned))
        better = list(filter(self._earns_switch, rivals))
        if self.retuned and self.is_worth_retuning and self._earns_switch(self.retuned):
            regret = worst_regrets(self.retuned, self.cells)
            if all(regret < worst_regrets(name, self.cells) for name in better):
                return self.advice("retune", self.champion)
        if all(map(self._is_cheapest, self.cells)):
            return self.advice("keep", self.champion)
        if better:
            return self.advice("switch", self._least_regret(better))
        return self.advice("depends" if any(s.clear for s in self.savings if s.rule in rivals) else "undecided")

    def _is_cheapest(self, cell: PricedCell) -> bool:
        """A champion that cannot be preferred, such as a baseline over capacity, stays while nothing is as cheap."""
        is_cheaper = not cell.work.rules[self.champion].barred and cell.excess(self.champion, cell.preferred) < 0
        return is_cheaper or cell.work.same_rows(self.champion, cell.preferred)

    def retune_pays_anyway(self, bounds: Sequence[UnknownOutcomes], champion_costs: dict[str, float]) -> bool:
        """`champion_costs` are on the rows with an outcome, by cost scheme."""
        return any(
            each.clear and at_most(WORTH_RETUNING * abs(champion_costs[each.cost_scheme]), each.saving_bounds[0])
            for each in bounds
            if each.rule == self.retuned
        )

    def recommend_by_bounds(self, bounds: Sequence[UnknownOutcomes], retune_pays: bool) -> Recommendation:
        """The advice when outcomes are unknown. A rule of stated rates has no bounds, and so could be anything."""
        rules = self.cells[0].work.rules
        names = list(dict.fromkeys(saving.rule for saving in self.savings if not rules[saving.rule].barred))
        names = [name for name in names if rules[name].competes or retune_pays]
        own = {name: [each for each in bounds if each.rule == name] for name in names}

        def is_sure(name: str) -> bool:
            fits = all(cell.work.workloads[name].fits for cell in self.cells)
            return fits and any(each.clear for each in own[name]) and all(e.saving_bounds[0] > 0 for e in own[name])

        if better := list(filter(is_sure, names)):
            best = max(better, key=lambda name: [each.saving_bounds[0] for each in own[name]])
            return self.advice("switch", best) if rules[best].competes else self.advice("retune", self.champion)
        rivals = (name for name in names if not rules[name].baseline)
        if any(not own[name] or any(each.saving_bounds[1] > 0 for each in own[name]) for name in rivals):
            return self.advice("undecided", cause="unknown_outcomes")
        return self.advice("keep", self.champion)
