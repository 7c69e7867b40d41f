"""The rules carried to every scenario and cost scheme."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs import chart_points
from rankcut.sections.decision.analysis.costs.break_even import break_even_prevalence, break_even_ratio
from rankcut.sections.decision.analysis.costs.cells import NO_RATIO, ModelThresholds, SchemeCosts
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
    """Builds the records of every scenario and cost scheme, each with the assumptions that it rests on."""

    rules: list[EvaluatedRule]
    scenarios: list[ResolvedScenario]
    scheme_costs: list[SchemeCosts]
    thresholds: list[ModelThresholds]
    cites: Citations

    def decision(self) -> Decision:
        pairs = list(combinations(self.rules, 2))
        rules = [rule.record for rule in self.rules]
        per_case = {costs.scheme.name for costs in self.scheme_costs if costs.scheme.per_case}
        points = {rule.name: rule.point for rule in self.rules}
        has_model_rules = len(self.rules) > 2
        map_ids = cite(self._of_rules, COST.ids, *self.cites.scenarios.values(), *self.cites.schemes.values())
        return Decision(
            rules=rules,
            scenarios=[self._scenario(scenario) for scenario in self.scenarios],
            cost_schemes=[self._scheme(costs) for costs in self.scheme_costs],
            projections=[self._projection(rule, scenario) for scenario in self.scenarios for rule in self.rules],
            cells=self.cells,
            break_even_cost_ratios=[
                break_even_ratio(a, b, scenario, self._of_pair(a, b, self.cites.scenarios[scenario.name]))
                for scenario, (a, b) in product(self.scenarios, pairs)
            ],
            break_even_prevalences=[
                break_even_prevalence(a, b, costs.scheme, self._of_pair(a, b, self._of_scheme(costs)))
                for costs, (a, b) in product(self.scheme_costs, pairs)
            ],
            regrets=regrets(rules, self.cells),
            preference_map=preference_map(self.rules, self.cells, per_case, map_ids) if has_model_rules else None,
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
    def cells(self) -> list[Cell]:
        shared = cite(self._of_rules, *self.cites.scores.values(), self.cites.variance)
        return [
            costs.cell(scenario, cite(shared, self.cites.scenarios[scenario.name], self._of_scheme(costs)))
            for scenario, costs in product(self.scenarios, self.scheme_costs)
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
        fields = vars(scenario) | {"capacity": capacity}
        return Scenario(assumptions=self.cites.scenarios[scenario.name], **fields)

    def _scheme(self, costs: SchemeCosts) -> CostScheme:
        scheme = costs.scheme
        ratio = None if scheme.per_case else costs.ratio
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

    def _projection(self, rule: EvaluatedRule, scenario: ResolvedScenario) -> Projection:
        point, flagged = rule.point, scenario.flagged(rule.point)
        outcomes = ExpectedOutcomes.at(point, scenario.cases(True), scenario.cases(False))
        return Projection(
            assumptions=cite(rule.assumptions, self.cites.scenarios[scenario.name], PROJECTION.ids),
            scenario=scenario.name,
            rule=rule.name,
            flagged=flagged,
            within_capacity=scenario.allows(flagged),
            **{str(name): count for name, count in outcomes.counts.items()},
            **metric_fields(Projection, outcomes),
        )
