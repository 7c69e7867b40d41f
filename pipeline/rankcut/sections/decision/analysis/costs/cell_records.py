"""The records of the cost schemes and of the cells, each with its verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rankcut.assumptions.settings import Citations
from rankcut.config.prices import FOUR_PRICES, PriceInput
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.costs.ranges import across_ranges
from rankcut.sections.decision.analysis.costs.settling import Lead, growth_to_settle
from rankcut.sections.decision.analysis.costs.tipping import TippingSearch
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.rules.chosen import threshold_at
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates, cheapest
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.records.costs import (
    ActionCost,
    Cell,
    CellVerdict,
    CheapestThreshold,
    CostScheme,
    Price,
    RuleCost,
)
from rankcut.stats.tolerance import difference
from rankcut.tally.curves import Curve
from rankcut.tally.passes import Scope
from rankcut.tally.sorting import Floats
from rankcut.text.messages import say

NO_RATIO = "A false alarm costs no more than a correct pass, so there is no cost ratio."
SEVERAL_ACTIONS = "There are more than two actions."
NO_LEAD = "The lead is 0, or too small for any sample to show"


@dataclass(frozen=True)
class ModelThresholds:
    """Every threshold of one scored model."""

    model: str
    scope: Scope
    curve: Curve
    candidates: ThresholdCandidates

    def cheapest(self, prices: Prices, scenario: ResolvedScenario) -> CheapestThreshold:
        position = cheapest(self.candidates, prices, scenario)
        point = self.candidates.point(position)
        return CheapestThreshold(
            model=self.model,
            threshold=threshold_at(self.scope, self.model, self.curve, position),
            sensitivity=point.sensitivity,
            specificity=point.specificity,
            flagged=scenario.flagged(point),
            cost=prices.cost(point, scenario),
        )


def _price(parts: Sequence[PriceInput]) -> Price:
    if not parts:
        return Price(times=0.0, column=None)
    *fixed, main = parts
    return Price(times=main.value, column=main.column, between=main.between, fixed=sum(each.value for each in fixed))


def _why_no_ratio(prices: Prices) -> str:
    return SEVERAL_ACTIONS if len(prices.actions) > 2 else NO_RATIO


def scheme_record(prices: Prices, means: Floats, cites: Citations) -> CostScheme:
    scheme = prices.scheme
    ratio = None if scheme.per_case else prices.cost_ratio(means)
    reason = say("It differs from {case} to {case}.") if scheme.per_case else _why_no_ratio(prices)
    four: dict[str, Any] = {
        name: None if scheme.loss else _price([each for each in scheme.inputs if each.price == name])
        for name in FOUR_PRICES
    }
    return CostScheme(
        assumptions=cites.schemes[scheme.name],
        undefined={"cost_ratio": reason} if ratio is None else {},
        name=scheme.name,
        unit=scheme.unit,
        inputs=scheme.inputs,
        cost_ratio=ratio,
        **four,
    )


def rule_cost(cell: PricedCell, name: str, optima: Mapping[str, CheapestThreshold]) -> RuleCost:
    """`optima` holds each model's cheapest threshold in this cell."""
    rule, workload, prices, scenario = cell.work.rules[name], cell.work.workloads[name], cell.prices, cell.scenario
    cost, excess, error = cell.costs[name].total, cell.excess(name, cell.preferred), cell.error(name, cell.preferred)
    in_sample = prices.cost(workload.in_sample, scenario)
    is_threshold = rule.spec and not rule.spec.policy and workload.fits
    optimum = optima.get(rule.spec.model_name or "") if rule.spec and is_threshold else None
    costs = prices.terms(workload.shares, scenario).sum(axis=1)
    stopped = (workload.shares.by_action * prices.stopped * scenario.weights()).sum(axis=1)
    saves = {action: -prices.cost(change, scenario) + 0.0 for action, change in workload.next_place.items()}
    return RuleCost(
        rule=name,
        cost=cost,
        interval=cell.uncertainty.of_cost(name, cost) if cell.uncertainty else None,
        feasible=workload.fits,
        overflow=float(workload.overflow.sum()),
        actions=[
            ActionCost(action=action, cost=costs[at] + 0.0, stopped=stopped[at] + 0.0, next_place_saves=saves.get(at))
            for at, action in enumerate(prices.actions)
        ],
        excess=excess,
        excess_interval=error.around(excess) if error else None,
        in_sample_cost=in_sample if rule.held_out else None,
        above_cheapest_threshold=difference(in_sample, optimum.cost) if optimum else None,
    )


def _verdict(*, tied: bool, has_rival: bool, measured: bool, close: bool) -> CellVerdict:
    if tied:
        return "tie"
    if not has_rival:
        return "no_rival"
    if not measured:
        return "untested"
    return "too_close" if close else "clear"


def cell_record(cell: PricedCell, optima: Sequence[CheapestThreshold], events: float) -> Cell:
    """`events` is the number in the sample."""
    work, best = cell.work, cell.preferred
    rules = {name: rule for name, rule in work.rules.items() if rule.competes}
    costs = [rule_cost(cell, name, {each.model: each for each in optima}) for name in rules]
    same_as = [name for name in rules if name != best and work.same_rows(name, best)]
    # A rule that could not be cross-validated cannot be preferred, but it can still cast doubt.
    others = (each for each in costs if each.rule not in (best, *same_as))
    rivals = sorted((each for each in others if each.feasible or not rules[each.rule].baseline), key=lambda c: c.cost)
    usable = [rival for rival in rivals if work.is_usable(rival.rule)]
    measured = any(rule.measured for rule in rules.values())
    close = [rival.rule for rival in rivals if measured and (rival.excess_interval or (rival.excess,))[0] <= 0]
    tied = [rival.rule for rival in usable if rival.excess == 0]
    leads = {each.rule: Lead(each.excess, error) for each in rivals if close and (error := cell.error(each.rule, best))}
    growth = growth_to_settle(list(leads.values())) if close and not tied else None
    undefined = {} if measured else {"too_close_to_call": "No rate was measured, so there is no interval."}
    undefined |= {"cost_ratio": _why_no_ratio(cell.prices)} if cell.cost_ratio is None else {}
    undefined |= {"events_to_settle": NO_LEAD} if close and growth is None else {}
    search = TippingSearch.of_preferred(cell)
    tips = list(search.inputs())
    unlimited = cell.preferred_without_capacity if cell.scenario.has_capacity else best
    return Cell(
        assumptions=cell.assumptions,
        undefined=undefined,
        scenario=cell.scenario.name,
        cost_scheme=cell.prices.name,
        unit=cell.prices.scheme.unit,
        population=cell.scenario.population,
        prevalence=cell.scenario.prevalence,
        cost_ratio=cell.cost_ratio,
        preferred=best,
        cost=cell.costs[best].total,
        tied_with=tied,
        same_as=same_as,
        decided_by_capacity=unlimited not in (best, *same_as),
        runner_up=usable[0].rule if usable else None,
        verdict=_verdict(tied=bool(tied), has_rival=bool(usable), measured=measured, close=bool(close)),
        too_close_to_call=bool(close) if measured else None,
        close_rivals=close,
        costs=costs,
        cheapest_thresholds=list(optima),
        robustness=search.robustness(tips),
        tipping_points=tips,
        events_to_settle=None if growth is None else math.ceil(events * (growth - 1)),
        expected_loss=max((leads[name].expected_loss for name in close if name in leads), default=None),
        **across_ranges(search, tips),
    )
