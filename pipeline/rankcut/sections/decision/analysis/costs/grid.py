"""The rules carried to every scenario and cost scheme."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config, bounds
from rankcut.config.costs import PriceConfig
from rankcut.sections.decision.analysis.costs import chart_points
from rankcut.sections.decision.analysis.costs.break_even import break_even_prevalence, break_even_ratio
from rankcut.sections.decision.analysis.costs.capacity import flagged_interval, spans_capacity
from rankcut.sections.decision.analysis.costs.cells import NO_RATIO, ModelThresholds, SchemeCosts
from rankcut.sections.decision.analysis.costs.close_calls import what_would_settle
from rankcut.sections.decision.analysis.costs.cost import COST, PER_CASE_COST, PROJECTION, ResolvedScenario
from rankcut.sections.decision.analysis.costs.preference_map import preference_map
from rankcut.sections.decision.analysis.costs.ranges import across_ranges
from rankcut.sections.decision.analysis.costs.regret import regrets
from rankcut.sections.decision.analysis.costs.uncertainty import CostUncertainty
from rankcut.sections.decision.analysis.costs.weighted_rates import CostWeightedRates
from rankcut.sections.decision.analysis.rules.confusion import ExpectedOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import MapPoint, PreferenceMap, RulePoint
from rankcut.sections.decision.records.costs import BreakEvenCostRatio, Cell, CostScheme, Price, Projection, Scenario
from rankcut.sections.metric import metric_fields
from rankcut.tally.flags import Flags

MAPS_DRAWN = 4


def _price(stated: PriceConfig) -> Price:
    return Price(times=stated.times, column=stated.column, between=stated.times_range)


@dataclass(frozen=True)
class CostGrid:
    """Builds the records of every scenario and cost scheme, each with the assumptions that it rests on."""

    rules: list[EvaluatedRule]
    scenarios: list[ResolvedScenario]
    scheme_costs: list[SchemeCosts]
    thresholds: list[ModelThresholds]
    flags: Flags | None
    events: float  # in the sample: rows, or the sum of their frequency weights
    cites: Citations

    @classmethod
    def of(
        cls,
        config: Config,
        rules: list[EvaluatedRule],
        scenarios: list[ResolvedScenario],
        thresholds: list[ModelThresholds],
        flags: Flags | None,
        cites: Citations,
    ) -> "CostGrid":
        by_name = {rule.name: rule for rule in rules}
        scheme_costs = [
            SchemeCosts(scheme, by_name, thresholds, CostUncertainty(flags, scheme) if flags else None)
            for scheme in config.cost_schemes
        ]
        events, weight = 0.0, config.data.weight if config.data else None
        if flags:
            events = flags.side(True).rows if weight and weight.kind == "sampling" else float(flags.side(True).sums[0])
        return cls(rules, scenarios, scheme_costs, thresholds, flags, events, cites)

    def decision(self) -> Decision:
        pairs = list(combinations(self.rules, 2))
        rules = [rule.record for rule in self.rules]
        per_case = {costs.scheme.name for costs in self.scheme_costs if costs.scheme.per_case}
        points = {rule.name: rule.point for rule in self.rules}
        has_model_rules = len(self.rules) > 2
        maps = self._maps() if has_model_rules else []
        return Decision(
            rules=rules,
            scenarios=[self._scenario(scenario) for scenario in self.scenarios],
            cost_schemes=[self._scheme(costs) for costs in self.scheme_costs],
            projections=self.projections,
            cells=self.cells,
            break_even_cost_ratios=list(self._break_even_ratios()),
            break_even_prevalences=[
                break_even_prevalence(a, b, costs.scheme, self._of_pair(a, b, self._of_scheme(costs)))
                for costs, (a, b) in product(self.scheme_costs, pairs)
            ],
            regrets=regrets(rules, self.cells),
            preference_map=maps[0] if maps else None,
            further_preference_maps=maps[1:],
            cost_curves=[
                chart_points.cost_curve(model, costs.scheme, scenario, self._of_curve(model, scenario, costs))
                for scenario, costs in list(product(self.scenarios, self.scheme_costs))[: chart_points.CELLS_DRAWN]
                for model in self.thresholds
            ],
            reachable_rates=[chart_points.reachable_rates(m, self.cites.scores[m.model]) for m in self.thresholds],
            operating_points=[
                RulePoint(
                    assumptions=rule.assumptions,
                    rule=rule.name,
                    false_positive_rate=rule.point.false_positive_rate,
                    sensitivity=rule.point.sensitivity,
                )
                for rule in self.rules
            ],
            equal_cost_lines=[
                chart_points.equal_cost_line(cell, cell.cost_ratio, points[cell.preferred])
                for cell in self.cells
                if cell.cost_ratio and cell.cost_scheme not in per_case
            ][: chart_points.CELLS_DRAWN],
        )

    @cached_property
    def projections(self) -> list[Projection]:
        return [self._projection(rule, scenario) for scenario in self.scenarios for rule in self.rules]

    @cached_property
    def near_capacity(self) -> dict[str, set[str]]:
        """For each scenario, the rules whose interval for the number flagged spans its capacity."""
        found: dict[str, set[str]] = {scenario.name: set() for scenario in self.scenarios}
        for projection in self.projections:
            if projection.capacity_in_doubt:
                found[projection.scenario].add(projection.rule)
        return found

    @cached_property
    def cells(self) -> list[Cell]:
        return [self._cell(scenario, costs) for scenario, costs in product(self.scenarios, self.scheme_costs)]

    def _cell(self, scenario: ResolvedScenario, costs: SchemeCosts) -> Cell:
        shared = cite(self._of_rules, *self.cites.scores.values(), self.cites.variance)
        ids = cite(shared, self.cites.scenarios[scenario.name], self._of_scheme(costs))
        cell = costs.cell(scenario, self.near_capacity[scenario.name], ids)
        if cell.too_close_to_call:
            projections = {p.rule: p for p in self.projections if p.scenario == scenario.name}
            cell = cell.model_copy(update=what_would_settle(cell, costs, scenario, projections, self.events))
        if scenario.prevalence_range or costs.scheme.ranges:
            cell = cell.model_copy(update=across_ranges(cell, costs, scenario))
        return cell

    @cached_property
    def _plain_rates(self) -> CostWeightedRates:
        return CostWeightedRates.plain({rule.name: rule for rule in self.rules})

    def _break_even_ratios(self) -> Iterator[BreakEvenCostRatio]:
        """One set for all fixed costs, unless every scheme has per-case costs, and one for each scheme that has."""
        per_case = [costs for costs in self.scheme_costs if costs.scheme.per_case]
        sets = [(costs.rates, self._of_scheme(costs)) for costs in per_case if costs.rates]
        if len(per_case) < len(self.scheme_costs) or not per_case:
            sets.insert(0, (self._plain_rates, []))
        pairs = list(combinations(self.rules, 2))
        too_many = len(sets) * len(self.scenarios) * len(pairs) > bounds.BREAK_EVENS
        preferred = {(cell.scenario, cell.cost_scheme): cell.preferred for cell in self.cells}
        for (rates, ids), scenario, (a, b) in product(sets, self.scenarios, pairs):
            if too_many and rates.cost_scheme and preferred[scenario.name, rates.cost_scheme] not in (a.name, b.name):
                continue
            yield break_even_ratio(
                a, b, scenario, rates, self._of_pair(a, b, self.cites.scenarios[scenario.name] + ids)
            )

    def _maps(self) -> list[PreferenceMap]:
        """Cells share a map when they share a capacity, and either fixed costs or one scheme's per-case costs."""
        groups: dict[tuple[str | None, float | None], tuple[CostWeightedRates, list[MapPoint]]] = {}
        for scenario, costs in product(self.scenarios, self.scheme_costs):
            if costs.rates and costs.ratio:
                key = (costs.rates.cost_scheme, scenario.capacity_share)
                groups.setdefault(key, (costs.rates, []))[1].append(costs.map_point(scenario))
        if not self.scheme_costs:
            shares = [scenario.capacity_share for scenario in self.scenarios] or [None]
            groups = {(None, share): (self._plain_rates, []) for share in shares}
        drawn = list(groups.items())[:MAPS_DRAWN]
        left_out = len(self.cells) - sum(len(points) for _, (_, points) in drawn)
        ids = cite(self._of_rules, COST.ids, *self.cites.scenarios.values(), *map(self._of_scheme, self.scheme_costs))
        return [
            preference_map(self.rules, rates, share, points, left_out, ids) for (_, share), (rates, points) in drawn
        ]

    @cached_property
    def _of_rules(self) -> list[str]:
        return cite(*(rule.assumptions for rule in self.rules), PROJECTION.ids)

    def _of_scheme(self, costs: SchemeCosts) -> list[str]:
        per_case = PER_CASE_COST.ids if costs.scheme.per_case else []
        return self.cites.schemes[costs.scheme.name] + COST.ids + per_case

    def _of_pair(self, a: EvaluatedRule, b: EvaluatedRule, setting: list[str]) -> list[str]:
        return cite(a.assumptions, b.assumptions, setting, PROJECTION.ids, COST.ids)

    def _of_curve(self, model: ModelThresholds, scenario: ResolvedScenario, costs: SchemeCosts) -> list[str]:
        of_scenario = self.cites.scenarios[scenario.name]
        return cite(self.cites.scores[model.model], of_scenario, self._of_scheme(costs), PROJECTION.ids)

    def _scenario(self, scenario: ResolvedScenario) -> Scenario:
        capacity = scenario.capacity if math.isfinite(scenario.capacity) else None
        return Scenario(
            assumptions=self.cites.scenarios[scenario.name],
            name=scenario.name,
            prevalence=scenario.prevalence,
            population=scenario.population,
            capacity=capacity,
            prevalence_range=scenario.prevalence_range,
        )

    def _scheme(self, costs: SchemeCosts) -> CostScheme:
        scheme = costs.scheme
        ratio = None if scheme.per_case else costs.ratio
        reason = "It differs from case to case." if scheme.per_case else NO_RATIO
        return CostScheme(
            assumptions=self.cites.schemes[scheme.name],
            undefined={"cost_ratio": reason} if ratio is None else {},
            name=scheme.name,
            unit=scheme.unit,
            false_positive=_price(scheme.false_positive),
            false_negative=_price(scheme.false_negative),
            true_positive=_price(scheme.true_positive),
            true_negative=_price(scheme.true_negative),
            cost_ratio=ratio,
        )

    def _projection(self, rule: EvaluatedRule, scenario: ResolvedScenario) -> Projection:
        point, flagged = rule.point, scenario.flagged(rule.point)
        outcomes = ExpectedOutcomes.at(point, scenario.cases(True), scenario.cases(False))
        interval = flagged_interval(rule, scenario, self.flags)
        variance = self.cites.variance if interval else []
        return Projection(
            assumptions=cite(rule.assumptions, self.cites.scenarios[scenario.name], PROJECTION.ids, variance),
            flagged_interval=interval,
            capacity_in_doubt=spans_capacity(interval, scenario),
            scenario=scenario.name,
            rule=rule.name,
            flagged=flagged,
            within_capacity=scenario.allows(flagged),
            **{str(name): count for name, count in outcomes.counts.items()},
            **metric_fields(Projection, outcomes),
        )
