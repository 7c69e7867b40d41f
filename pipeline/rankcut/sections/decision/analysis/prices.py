"""A cost scheme as a table with the shape of a rule's shares, so that a cost is a sum of their products."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration
from rankcut.config import Config
from rankcut.config.costs import CostSchemeConfig
from rankcut.config.prices import PriceInput, price_table
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario, measures_of
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.tally.measures import Measures
from rankcut.tally.sorting import Floats

COSTS_ADD_UP = MethodAssumption(
    id="costs-add-up",
    title="Costs add up",
    statement="Each {case} costs the same whatever is done with the others, and the lowest expected cost is the aim.",
)
AMOUNTS_CARRY_OVER = MethodAssumption(
    id="amounts-carry-over",
    title="Amounts carry over",
    statement="In every scenario, the {cases} that get each action have the same mean amounts as in the sample. A rule "
    "given by its rates flags large and small amounts alike.",
)
COST = MethodDeclaration(
    name="Cost and the preferred rule",
    formula="Cost is the sum of the projected counts, each times its price. The preferred rule is the cheapest, to 12 "
    "digits; a tie goes to the rule that flags fewer.",
    reference="Elkan (2001), The foundations of cost-sensitive learning, IJCAI.",
    limits="Only the listed rules compete. Another threshold may be cheaper than all of them.",
    assumptions=(COSTS_ADD_UP,),
)
PER_CASE_COST = MethodDeclaration(
    name="Costs that vary by {case}",
    formula="A count's price is the factor times the mean amount of the sample's {cases} with that outcome and action.",
    limits="A few very large amounts can decide the result. The intervals allow for one unseen {case} of twice the "
    "largest amount, and not for more.",
    assumptions=(AMOUNTS_CARRY_OVER,),
)


@dataclass(frozen=True)
class Prices:
    scheme: CostSchemeConfig
    actions: Sequence[str]
    measures: Measures

    @property
    def name(self) -> str:
        return self.scheme.name

    @cached_property
    def table(self) -> Floats:
        """What one unit of each measure costs under each action."""
        return self.table_of(self.scheme.inputs)

    def table_of(self, inputs: Iterable[PriceInput]) -> Floats:
        table = np.zeros((len(self.actions), len(self.measures)))
        for (event, action), terms in price_table(inputs, self.actions).items():
            for column, factor in terms.items():
                table[action, self.measures.place(event, column)] = factor
        return table

    def table_with(self, changed: PriceInput, value: float) -> Floats:
        """The table if one input had another value."""
        return self.table_of(replace(each, value=value) if each == changed else each for each in self.scheme.inputs)

    @cached_property
    def loss(self) -> Floats:
        """What one unit of each measure costs for an event on which nothing is done."""
        return self.table_of(each for each in self.scheme.inputs if each.price in ("loss", "false_negative"))[0]

    @cached_property
    def stopped(self) -> Floats:
        """The part of that loss which each action prevents."""
        left = self.table_of(each for each in self.scheme.inputs if each.price not in ("cost", "harm"))
        return (self.loss - left) * self.of_class(True)

    def of_class(self, event: bool) -> Floats:
        """1 for the measures of one class, and 0 for the others."""
        return np.isin(np.arange(len(self.measures)), self.measures.places(event)).astype(np.float64)

    def terms(self, shares: Shares, scenario: ResolvedScenario) -> Floats:
        """The cost of each action and measure."""
        return shares.by_action * self.table * scenario.weights()

    def cost(self, shares: Shares, scenario: ResolvedScenario) -> Any:
        total = self.terms(shares, scenario).sum(axis=(-2, -1)) + 0.0
        return total if np.ndim(total) else float(total)

    def class_cost(self, shares: Shares, event: bool) -> float:
        """Per case of one class."""
        return float((shares.by_action * self.table)[:, self.measures.places(event)].sum())

    def cost_ratio(self, means: Floats) -> float | None:
        """What a miss costs beyond a catch, over what a false alarm costs beyond a pass, at the mean amounts."""
        return self.ratio_of(self.table, means)

    def ratio_of(self, table: Floats, means: Floats) -> float | None:
        if len(table) > 2:
            return None
        flagging = (table[1] - table[0]) * means
        miss, alarm = (float(flagging[self.measures.places(event)].sum()) for event in (True, False))
        return -miss / alarm + 0.0 if alarm > 0 and math.isfinite(miss / alarm) else None


def price_schemes(config: Config) -> dict[str, Prices]:
    return {scheme.name: Prices(scheme, config.actions, measures_of(config)) for scheme in config.cost_schemes}
