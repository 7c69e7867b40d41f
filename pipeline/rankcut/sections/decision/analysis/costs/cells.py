"""One cell of the grid: every rule's cost in one scenario under one cost scheme, and the verdict."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from rankcut.config.costs import CostSchemeConfig
from rankcut.config.schema import EVERYBODY, NOBODY
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, class_cost, cost, cost_ratio, cost_terms
from rankcut.sections.decision.analysis.costs.preference import CostedRule, TippingSearch, prefer
from rankcut.sections.decision.analysis.costs.uncertainty import CostUncertainty
from rankcut.sections.decision.analysis.costs.weighted_rates import CostWeightedRates
from rankcut.sections.decision.analysis.rules.cuts import threshold_at
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates, cheapest
from rankcut.sections.decision.records.charts import MapPoint
from rankcut.sections.decision.records.costs import Cell, CellVerdict, CheapestThreshold, RuleCost
from rankcut.stats.tolerance import difference
from rankcut.tally.curves import Curve
from rankcut.tally.flags import Flags
from rankcut.tally.passes import Scope

NO_RATIO = "A false alarm costs no more than a correct pass, so there is no cost ratio."


@dataclass(frozen=True)
class ModelThresholds:
    """Every threshold of one scored model."""

    model: str
    scope: Scope
    curve: Curve
    candidates: ThresholdCandidates

    def at(self, position: int) -> float | None:
        return threshold_at(self.scope, self.model, self.curve, position)

    def cheapest(self, scheme: CostSchemeConfig, scenario: ResolvedScenario) -> CheapestThreshold:
        position = cheapest(self.candidates, scheme, scenario)
        point = self.candidates.point(position)
        return CheapestThreshold(
            model=self.model,
            threshold=self.at(position),
            sensitivity=point.sensitivity,
            specificity=point.specificity,
            flagged=scenario.flagged(point),
            cost=cost(point, scheme, scenario),
        )


def same_rows(a: EvaluatedRule, b: EvaluatedRule, flags: Flags | None) -> bool:
    """Whether two rules flag exactly the same rows."""
    if a.measured and b.measured and flags:
        return not flags.differ[flags.rules.index(a.name), flags.rules.index(b.name)]
    # Otherwise rules are known to agree only when both flag nobody, or both everybody.
    rates = {rate for rule in (a, b) for rate in (rule.in_sample.sensitivity, rule.in_sample.false_positive_rate)}
    return a is b or rates in ({0}, {1})


def _costed(rule: EvaluatedRule, scheme: CostSchemeConfig, scenario: ResolvedScenario) -> CostedRule:
    point = rule.point
    terms = cost_terms(point, scheme, scenario)
    return CostedRule(
        name=rule.name,
        cost=sum(terms) + 0.0,
        gross=sum(map(abs, terms)),
        flagged=scenario.flagged(point),
        event_cost=class_cost(point, scheme, True),
        non_event_cost=class_cost(point, scheme, False),
        sensitivity=point.sensitivity,
        false_positive_rate=point.false_positive_rate,
    )


def _could_be_cheaper(cost: RuleCost) -> bool:
    """Whether the preferred rule's lead over this one could be noise."""
    return (cost.excess_interval or (cost.excess,))[0] <= 0


def _verdict(*, tied: bool, has_rival: bool, measured: bool, close: bool, capacity_in_doubt: bool) -> CellVerdict:
    if tied:
        return "tie"
    if capacity_in_doubt:
        return "too_close"
    if not has_rival:
        return "no_rival"
    if not measured:
        return "untested"
    return "too_close" if close else "clear"


@dataclass(frozen=True)
class SchemeCosts:
    """All the rules under one cost scheme. It makes that scheme's cell for any scenario."""

    scheme: CostSchemeConfig
    rules: Mapping[str, EvaluatedRule]
    thresholds: list[ModelThresholds]
    uncertainty: CostUncertainty | None

    @property
    def ratio(self) -> float | None:
        return cost_ratio(self.scheme, self.rules[NOBODY].point, self.rules[EVERYBODY].point)

    @cached_property
    def rates(self) -> CostWeightedRates | None:
        return CostWeightedRates.under(self.scheme, self.rules)

    def map_point(self, scenario: ResolvedScenario) -> MapPoint:
        assert self.ratio
        return MapPoint(
            scenario=scenario.name,
            cost_scheme=self.scheme.name,
            prevalence=scenario.prevalence,
            cost_ratio=self.ratio,
            prevalence_range=scenario.prevalence_range,
            cost_ratio_range=self._ratio_range,
        )

    @cached_property
    def _ratio_range(self) -> Interval | None:
        """The cost ratios that the ranges span. None if a corner lies off the map's scales, or would redraw the map."""
        ratios = []
        for corner in self.scheme.corners() if self.scheme.ranges else ():
            ratio = cost_ratio(corner, self.rules[NOBODY].point, self.rules[EVERYBODY].point)
            rates = CostWeightedRates.under(corner, self.rules)
            if not (ratio and rates and self.rates and rates.is_close_to(self.rates)):
                return None
            ratios.append(ratio)
        return (min(ratios), max(ratios)) if ratios else None

    def costed(self, scenario: ResolvedScenario) -> dict[str, CostedRule]:
        return {name: _costed(rule, self.scheme, scenario) for name, rule in self.rules.items()}

    def same_rows_as(self, name: str) -> set[str]:
        flags = self.uncertainty.flags if self.uncertainty else None
        return {other for other, rule in self.rules.items() if same_rows(rule, self.rules[name], flags)}

    def tipping_search(self, scenario: ResolvedScenario, preferred: str) -> TippingSearch:
        costed, identical = self.costed(scenario), self.same_rows_as(preferred)
        rivals = [rule for name, rule in costed.items() if name not in identical and not self.rules[name].record.barred]
        return TippingSearch(costed[preferred], rivals, costed[NOBODY], costed[EVERYBODY], scenario)

    def cell(self, scenario: ResolvedScenario, near_capacity: Collection[str], assumptions: list[str]) -> Cell:
        """`near_capacity` names the rules whose interval for the number flagged spans the scenario's capacity."""
        costed_rules = self.costed(scenario)
        eligible = [rule for name, rule in costed_rules.items() if not self.rules[name].record.barred]
        best = prefer(eligible, scenario)
        identical = self.same_rows_as(best.name)
        optima = {model.model: model.cheapest(self.scheme, scenario) for model in self.thresholds}
        costs = [self._rule_cost(s, best, s.name in identical, optima, scenario) for s in costed_rules.values()]
        rivals = sorted((c for c in costs if c.feasible and c.rule not in identical), key=lambda rival: rival.cost)
        open_rivals = [rival for rival in rivals if not self.rules[rival.rule].record.barred]
        measured = any(rule.measured for rule in self.rules.values())
        close = [rival.rule for rival in rivals if measured and _could_be_cheaper(rival)]
        shut_out = [c for c in costs if not (c.feasible or self.rules[c.rule].record.barred) and _could_be_cheaper(c)]
        in_doubt = [name for name in (best.name, *(c.rule for c in shut_out)) if measured and name in near_capacity]
        tied = [rival.rule for rival in open_rivals if rival.excess == 0]
        ratio = self.ratio
        undefined = {} if measured else {"too_close_to_call": "No rate was measured, so there is no interval."}
        return Cell(
            assumptions=assumptions,
            undefined=undefined | ({"cost_ratio": NO_RATIO} if ratio is None else {}),
            scenario=scenario.name,
            cost_scheme=self.scheme.name,
            unit=self.scheme.unit,
            population=scenario.population,
            prevalence=scenario.prevalence,
            cost_ratio=ratio,
            preferred=best.name,
            cost=best.cost,
            tied_with=tied,
            same_as=[name for name in costed_rules if name in identical and name != best.name],
            decided_by_capacity=any(not cost.feasible and cost.excess < 0 for cost in costs),
            runner_up=open_rivals[0].rule if open_rivals else None,
            verdict=_verdict(
                tied=bool(tied),
                has_rival=bool(open_rivals),
                measured=measured,
                close=bool(close),
                capacity_in_doubt=bool(in_doubt),
            ),
            too_close_to_call=bool(close or in_doubt) if measured else None,
            close_rivals=close,
            capacity_in_doubt=in_doubt,
            costs=costs,
            cheapest_thresholds=list(optima.values()),
            robustness=self.tipping_search(scenario, best.name).robustness(ratio),
        )

    def _rule_cost(
        self,
        costed: CostedRule,
        best: CostedRule,
        is_identical: bool,
        optima: Mapping[str, CheapestThreshold],
        scenario: ResolvedScenario,
    ) -> RuleCost:
        rule, intervals = self.rules[costed.name], self.uncertainty
        excess = 0.0 if costed.costs_the_same(best) else costed.cost - best.cost
        in_sample = cost(rule.in_sample, self.scheme, scenario) if rule.held_out else costed.cost
        above = None
        if optimum := optima.get(rule.record.model or ""):
            above = difference(in_sample, optimum.cost)
        paired = intervals and not is_identical and intervals.of_excess(rule, self.rules[best.name], excess, scenario)
        return RuleCost(
            rule=costed.name,
            cost=costed.cost,
            interval=intervals.of_cost(rule, costed.cost, scenario) if intervals else None,
            feasible=scenario.allows(costed.flagged),
            excess=excess,
            excess_interval=paired or None,
            in_sample_cost=in_sample if rule.held_out else None,
            above_cheapest_threshold=above,
        )
