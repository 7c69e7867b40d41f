"""One cell of the grid: every rule's cost in one scenario under one cost scheme, and which is preferred."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs.uncertainty import CostUncertainty, ErrorCache, SamplingError
from rankcut.sections.decision.analysis.prices import COST, PER_CASE_COST, Prices
from rankcut.sections.decision.analysis.queues import FULL_QUEUES
from rankcut.sections.decision.analysis.rules.evaluated import Evaluation
from rankcut.sections.decision.analysis.scenarios import PROJECTION, ResolvedScenario
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.stats.tolerance import RELATIVE, at_most
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class Cost:
    total: float
    gross: float  # costs and benefits before they cancel: the scale of any rounding error
    flagged: float

    @classmethod
    def of(cls, shares: Shares, prices: Prices, scenario: ResolvedScenario) -> "Cost":
        terms = prices.terms(shares, scenario)
        return cls(float(terms.sum()) + 0.0, float(abs(terms).sum()), scenario.flagged(shares))

    def above(self, other: "Cost") -> float:
        """The difference, which is exactly 0 when the two count as equal."""
        excess = self.total - other.total
        return 0.0 if abs(excess) <= RELATIVE * max(self.gross, other.gross) else excess


def prefer(costs: Mapping[str, Cost]) -> str:
    """The cheapest. A tie goes to the one that flags fewer, and then to the first."""
    cheapest = min(costs.values(), key=lambda cost: cost.total)
    tied = {name: cost for name, cost in costs.items() if cost.above(cheapest) == 0}
    fewest = min(cost.flagged for cost in tied.values())
    return next(name for name, cost in tied.items() if at_most(cost.flagged, fewest))


@dataclass(frozen=True)
class PricedCell:
    evaluation: Evaluation
    work: ScenarioWork
    prices: Prices
    uncertainty: CostUncertainty | None
    assumptions: list[str]

    @property
    def scenario(self) -> ResolvedScenario:
        return self.work.scenario

    @property
    def names(self) -> dict[str, str]:
        """The fields by which a record says that it is of this cell."""
        return {"scenario": self.scenario.name, "cost_scheme": self.prices.name}

    @property
    def unit(self) -> str:
        """Costs are comparable where this is the same."""
        return self.prices.scheme.unit.casefold()

    @cached_property
    def costs(self) -> dict[str, Cost]:
        """Of what is done."""
        return {name: Cost.of(each.shares, self.prices, self.scenario) for name, each in self.work.workloads.items()}

    @cached_property
    def preferred(self) -> str:
        return prefer({name: self.costs[name] for name in self.work.usable})

    @property
    def preferred_without_capacity(self) -> str:
        rules = sorted(self.work.rules.values(), key=lambda rule: not rule.baseline)
        usable = (rule for rule in rules if rule.competes and not rule.barred)
        return prefer({rule.name: Cost.of(rule.shares, self.prices, self.scenario) for rule in usable})

    @property
    def mean_amounts(self) -> Floats:
        return self.evaluation.mean_amounts

    @cached_property
    def cost_ratio(self) -> float | None:
        return self.prices.cost_ratio(self.mean_amounts)

    def excess(self, name: str, other: str) -> float:
        return self.costs[name].above(self.costs[other])

    def error(self, name: str, other: str) -> SamplingError | None:
        """Of `excess`. None if the rules do the same, or if nothing in the difference was measured."""
        if not self.uncertainty or self.work.same_rows(name, other):
            return None
        return self.uncertainty.of_difference(name, other)


def scheme_assumptions(prices: Prices, cites: Citations) -> list[str]:
    return cite(cites.schemes[prices.name], COST.ids, PER_CASE_COST.ids if prices.scheme.per_case else [])


def price_cells(
    evaluation: Evaluation, scenarios: Sequence[ScenarioWork], schemes: Sequence[Prices], cites: Citations
) -> Iterator[PricedCell]:
    """By scenario, and then by cost scheme."""
    known: dict[str, ErrorCache] = {prices.name: {} for prices in schemes}
    competing = [rule for rule in evaluation.rules.values() if rule.competes]
    variance = cites.variance if evaluation.flags else []
    of_rules = cite(*(rule.assumptions for rule in competing), PROJECTION.ids, variance)
    for work in scenarios:
        queued = FULL_QUEUES.ids if work.scenario.has_capacity else []
        for prices in schemes:
            ids = cite(of_rules, cites.scenarios.get(work.scenario.name, []), scheme_assumptions(prices, cites), queued)
            uncertainty = CostUncertainty(work, work.flags, prices, known[prices.name]) if work.flags else None
            yield PricedCell(evaluation, work, prices, uncertainty, ids)
