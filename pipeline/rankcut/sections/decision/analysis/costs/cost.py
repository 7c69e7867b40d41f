"""Projection of an operating point to a scenario, and its cost under a scheme."""

import math
from dataclasses import dataclass
from typing import Any

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration
from rankcut.config.costs import CostSchemeConfig, ScenarioConfig
from rankcut.records.data import Data
from rankcut.sections.decision.analysis.rules.points import OperatingPoint
from rankcut.stats.tolerance import at_most

RATES_CARRY_OVER = MethodAssumption(
    id="rates-carry-over",
    title="Rates carry over",
    statement="Each rule's sensitivity and specificity hold in every scenario: only the mix of events and non-events "
    "changes, not what either looks like.",
)
COSTS_ADD_UP = MethodAssumption(
    id="costs-add-up",
    title="Costs add up",
    statement="Each case costs the same however many others are flagged, and the lowest expected cost is the aim.",
)
AMOUNTS_CARRY_OVER = MethodAssumption(
    id="amounts-carry-over",
    title="Amounts carry over",
    statement="In every scenario, flagged and passed cases have the same mean amounts as in the sample. A rule given "
    "by its rates flags large and small amounts alike.",
)
PROJECTION = MethodDeclaration(
    name="Projection",
    formula="With N cases and prevalence p: caught = N × p × sensitivity; missed = N × p × (1 − sensitivity); false "
    "alarms = N × (1 − p) × (1 − specificity); correct passes = N × (1 − p) × specificity. Nothing is rounded. The "
    "interval of the number flagged joins the Wilson intervals of the two rates, or at an observed prevalence is "
    "Wilson's for the share flagged. For a cross-validated rule it also covers the in-sample interval.",
    reference="Zou and Donner (2008), Statistics in Medicine 27, 1693–1702.",
    limits="These are expected counts. Actual counts vary around them, and may pass a capacity that the mean meets.",
    assumptions=(RATES_CARRY_OVER,),
)
COST = MethodDeclaration(
    name="Cost and the preferred rule",
    formula="Cost is the sum of the four projected counts, each times its price. The preferred rule is the cheapest "
    "within capacity; a tie goes to the rule that flags fewer. Costs and bounds are compared to 12 digits.",
    reference="Elkan (2001), The foundations of cost-sensitive learning, IJCAI.",
    limits="Only the listed rules compete. Another threshold may be cheaper than all of them.",
    assumptions=(COSTS_ADD_UP,),
)
PER_CASE_COST = MethodDeclaration(
    name="Per-case costs",
    formula="A count's price is the factor times the mean amount of the sample's cases with that outcome.",
    limits="A few very large amounts can decide the result. The intervals allow for one unseen case of twice the "
    "largest amount, and not for more.",
    assumptions=(AMOUNTS_CARRY_OVER,),
)


@dataclass(frozen=True)
class ResolvedScenario:
    """A scenario, with what it leaves to the sample filled in."""

    name: str
    prevalence: float
    population: float
    capacity: float  # infinite when there is none
    observed: bool = False  # the prevalence is the sample's own, and so has sampling error
    prevalence_range: tuple[float, float] | None = None

    @classmethod
    def of(cls, scenario: ScenarioConfig, data: Data | None) -> "ResolvedScenario":
        size = data.event_weight + data.non_event_weight if data else math.nan
        prevalence = scenario.prevalence or (data.prevalence if data else None) or math.nan
        capacity = math.inf if scenario.capacity is None else scenario.capacity
        return cls(
            scenario.name,
            prevalence,
            scenario.population or size,
            capacity,
            scenario.prevalence is None,
            scenario.prevalence_range,
        )

    @property
    def capacity_share(self) -> float | None:
        """The capacity as a share of all cases, or None if every case can be flagged."""
        return self.capacity / self.population if self.capacity < self.population else None

    def cases(self, event: bool) -> float:
        return self.population * (self.prevalence if event else 1 - self.prevalence)

    def flagged(self, point: OperatingPoint) -> Any:
        return self.cases(True) * point.sensitivity + self.cases(False) * point.false_positive_rate

    def allows(self, flagged: float) -> bool:
        return bool(at_most(flagged, self.capacity))


def class_terms(point: OperatingPoint, scheme: CostSchemeConfig, event: bool) -> list[Any]:
    """What flagging and passing cost, per case of one class. Free outcomes are left out."""
    side = point.side(event)
    priced = zip(scheme.prices(event), (side.flagged, side.passed), strict=True)
    return [price.times * measures[price.column] for price, measures in priced if price.times]


def class_cost(point: OperatingPoint, scheme: CostSchemeConfig, event: bool) -> float:
    return float(sum(class_terms(point, scheme, event)))


def cost_terms(point: OperatingPoint, scheme: CostSchemeConfig, scenario: ResolvedScenario) -> list[Any]:
    """The cost of each priced outcome. Their sum is the cost."""
    return [scenario.cases(event) * term for event in (True, False) for term in class_terms(point, scheme, event)]


def cost(point: OperatingPoint, scheme: CostSchemeConfig, scenario: ResolvedScenario) -> Any:
    return sum(cost_terms(point, scheme, scenario))


def cost_ratio(scheme: CostSchemeConfig, nobody: OperatingPoint, everybody: OperatingPoint) -> float | None:
    """What a miss costs beyond a catch, over what a false alarm costs beyond a pass; on average, if costs vary."""
    miss = class_cost(nobody, scheme, True) - class_cost(everybody, scheme, True)
    alarm = class_cost(everybody, scheme, False) - class_cost(nobody, scheme, False)
    return miss / alarm if alarm > 0 and math.isfinite(miss / alarm) else None
