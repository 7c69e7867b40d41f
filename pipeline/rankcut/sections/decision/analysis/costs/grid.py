"""The rules carried to every scenario and cost scheme."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs import chart_points
from rankcut.sections.decision.analysis.costs.break_even import break_even_prevalence, break_even_ratio
from rankcut.sections.decision.analysis.costs.cells import NO_RATIO, ModelThresholds, Pricing
from rankcut.sections.decision.analysis.costs.cost import COST, PER_CASE_COST, PROJECTION, ResolvedScenario
from rankcut.sections.decision.analysis.costs.preference_map import preference_map
from rankcut.sections.decision.analysis.costs.regret import regrets
from rankcut.sections.decision.analysis.rules.confusion import ExpectedOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.charts import RulePoint
from rankcut.sections.decision.records.costs import Cell, CostScheme, Price, Projection, Scenario
from rankcut.sections.metric import metric_fields


@dataclass(frozen=True)
class CostGrid:
    rules: list[EvaluatedRule]
    scenarios: list[ResolvedScenario]
    pricings: list[Pricing]
    thresholds: list[ModelThresholds]
    cites: Citations

    def decision(self) -> Decision:
        pairs = list(combinations(self.rules, 2))
        rules = [rule.record for rule in self.rules]
        per_case = {pricing.scheme.name for pricing in self.pricings if pricing.scheme.per_case}
        points = {rule.name: rule.point for rule in self.rules}
        has_own_rules = len(self.rules) > 2
        map_ids = cite(self._of_rules, COST.ids, *self.cites.scenarios.values(), *self.cites.schemes.values())
        return Decision(
            rules=rules,
            scenarios=[self._scenario(conditions) for conditions in self.scenarios],
            cost_schemes=[self._scheme(pricing) for pricing in self.pricings],
            projections=[self._projection(rule, conditions) for conditions in self.scenarios for rule in self.rules],
            cells=self.cells,
            break_even_cost_ratios=[
                break_even_ratio(a, b, conditions, self._of_pair(a, b, self.cites.scenarios[conditions.name]))
                for conditions, (a, b) in product(self.scenarios, pairs)
            ],
            break_even_prevalences=[
                break_even_prevalence(a, b, pricing.scheme, self._of_pair(a, b, self._of_scheme(pricing)))
                for pricing, (a, b) in product(self.pricings, pairs)
            ],
            regrets=regrets(rules, self.cells),
            preference_map=preference_map(self.rules, self.cells, per_case, map_ids) if has_own_rules else None,
            cost_curves=[
                chart_points.cost_curve(model, pricing.scheme, conditions, self._of_curve(model, conditions, pricing))
                for conditions, pricing in list(product(self.scenarios, self.pricings))[: chart_points.CELLS_DRAWN]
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
    def cells(self) -> list[Cell]:
        shared = cite(self._of_rules, *self.cites.scores.values(), self.cites.variance)
        return [
            pricing.cell(conditions, cite(shared, self.cites.scenarios[conditions.name], self._of_scheme(pricing)))
            for conditions, pricing in product(self.scenarios, self.pricings)
        ]

    @cached_property
    def _of_rules(self) -> list[str]:
        return cite(*(rule.assumptions for rule in self.rules), PROJECTION.ids)

    def _of_scheme(self, pricing: Pricing) -> list[str]:
        return self.cites.schemes[pricing.scheme.name] + COST.ids + PER_CASE_COST.ids * pricing.scheme.per_case

    def _of_pair(self, a: EvaluatedRule, b: EvaluatedRule, setting: list[str]) -> list[str]:
        return cite(a.assumptions, b.assumptions, setting, PROJECTION.ids, COST.ids)

    def _of_curve(self, model: ModelThresholds, conditions: ResolvedScenario, pricing: Pricing) -> list[str]:
        scenario = self.cites.scenarios[conditions.name]
        return cite(self.cites.scores[model.model], scenario, self._of_scheme(pricing), PROJECTION.ids)

    def _scenario(self, conditions: ResolvedScenario) -> Scenario:
        capacity = conditions.capacity if math.isfinite(conditions.capacity) else None
        fields = vars(conditions) | {"capacity": capacity}
        return Scenario(assumptions=self.cites.scenarios[conditions.name], **fields)

    def _scheme(self, pricing: Pricing) -> CostScheme:
        scheme = pricing.scheme
        ratio = None if scheme.per_case else pricing.ratio
        reason = "It differs from case to case." if scheme.per_case else NO_RATIO
        return CostScheme(
            assumptions=self.cites.schemes[scheme.name],
            undefined={"cost_ratio": reason} if ratio is None else {},
            name=scheme.name,
            unit=scheme.unit,
            false_positive=Price(**dict(scheme.false_positive)),
            false_negative=Price(**dict(scheme.false_negative)),
            true_positive=Price(**dict(scheme.true_positive)),
            true_negative=Price(**dict(scheme.true_negative)),
            cost_ratio=ratio,
        )

    def _projection(self, rule: EvaluatedRule, conditions: ResolvedScenario) -> Projection:
        point, flagged = rule.point, conditions.flagged(rule.point)
        outcomes = ExpectedOutcomes.at(point, conditions.cases(True), conditions.cases(False))
        return Projection(
            assumptions=cite(rule.assumptions, self.cites.scenarios[conditions.name], PROJECTION.ids),
            scenario=conditions.name,
            rule=rule.name,
            flagged=flagged,
            within_capacity=conditions.allows(flagged),
            **{str(name): count for name, count in outcomes.counts.items()},
            **metric_fields(Projection, outcomes),
        )
