"""Scenarios, cost schemes, and what each rule costs in each cell of their grid."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rankcut.config.policies import DEFAULT_ACTIONS
from rankcut.config.prices import FOUR_PRICES as FOUR_PRICES
from rankcut.config.prices import PriceInput as PriceInput
from rankcut.config.prices import PriceName as PriceName
from rankcut.records.base import Interval, Record, ResultModel, retired
from rankcut.sections.decision.metrics.rates import ACCURACY, PRECISION

CellVerdict = Literal["clear", "too_close", "tie", "untested", "no_rival"]
TippingCause = Literal["cost", "over_capacity", "within_capacity"]


def _capacity_of_flags(fields: dict[str, Any]) -> dict[str, float]:
    return {} if fields.get("capacity") is None else {DEFAULT_ACTIONS[1]: fields["capacity"]}


class Scenario(Record):
    name: str
    prevalence: float
    population: float
    capacity: float | None
    """Of the second action."""
    capacities: dict[str, float] = Field(default_factory=_capacity_of_flags)
    """Of each action that has one."""
    prevalence_range: Interval | None = None
    """Where it was stated as a range, whose midpoint is `prevalence`."""


class Price(ResultModel):
    """The cost of one case: `times` itself, or `times` the case's value in `column`, plus `fixed`."""

    times: float
    column: str | None
    between: Interval | None = None
    """Where it was stated as a range, whose midpoint is `times`."""
    fixed: float = 0.0


def _four_inputs(fields: dict[str, Any]) -> list[PriceInput]:
    prices = ((name, fields.get(name)) for name in FOUR_PRICES)
    return [PriceInput(name, p.times, None, p.column, p.between) for name, p in prices if p and (p.times or p.between)]


class CostScheme(Record):
    name: str
    unit: str
    false_positive: Price | None
    """This and the next three are null for a scheme of `loss` and `actions`."""
    false_negative: Price | None
    true_positive: Price | None
    true_negative: Price | None
    inputs: list[PriceInput] = Field(default_factory=_four_inputs)
    """Every number that was typed."""
    cost_ratio: float | None
    """(cFN - cTP) / (cFP - cTN). Null with per-case costs, or when a false alarm costs nothing extra."""

    @property
    def per_case(self) -> bool:
        return any(each.column for each in self.inputs)

    def input(self, key: str) -> PriceInput:
        return next(each for each in self.inputs if each.key == key)


class ActionLoad(ResultModel):
    """One action of one rule in one scenario."""

    action: str
    load: float
    """The cases sent to it, those that a stronger action had no place for included."""
    overflow: float
    """The part of the load that finds no place."""
    events: float
    """Among the cases that get the action in the end."""
    non_events: float


class Projection(Record):
    """The four counts are those before any capacity. `actions` has what is done."""

    scenario: str
    rule: str
    tp: float
    fp: float
    fn: float
    tn: float
    flagged: float
    precision: Annotated[float | None, PRECISION]
    accuracy: Annotated[float, ACCURACY]
    within_capacity: bool
    flagged_interval: Interval | None = None
    """Of the expected number flagged. Null when nothing in it was measured."""
    actions: list[ActionLoad] = Field(default_factory=list)
    capacity_in_doubt: bool | None = retired()


class ActionCost(ResultModel):
    action: str
    cost: float
    """Of the cases that get it."""
    stopped: float
    """The loss that it prevents."""
    next_place_saves: float | None = None
    """Where its queue is full: what each further place would save."""


class RuleCost(ResultModel):
    rule: str
    cost: float
    interval: Interval | None
    """Null when nothing in the cost was measured."""
    feasible: bool
    """Within the scenario's capacities. Otherwise its cost is that of what is done."""
    overflow: float | None = None
    """The cases that find no place. Null in a run that did not price full queues."""
    actions: list[ActionCost] = Field(default_factory=list)
    excess: float
    """Its cost less the preferred rule's. Negative only for a rule that cannot be preferred."""
    excess_interval: Interval | None
    """Paired."""
    in_sample_cost: float | None = None
    """For a cross-validated rule, the optimistic cost that `cost` replaces."""
    above_cheapest_threshold: float | None = None
    """Its in-sample cost less that of its own model's cheapest threshold."""


class CheapestThreshold(ResultModel):
    """In-sample and within capacity. It never competes for "preferred". A null threshold flags nobody."""

    model: str
    threshold: float | None
    """The least risky score that it flags."""
    printed_threshold: float | None = Field(default_factory=lambda fields: fields.get("threshold"))
    """With the fewest digits that flag the same cases, if the page shows it."""
    sensitivity: float
    specificity: float
    flagged: float
    cost: float


class TippingPoint(ResultModel):
    value: float
    successor: str
    """The rule that is preferred just beyond it."""
    cause: TippingCause | None = retired()


class Robustness(ResultModel):
    """How far one thing can move, all else fixed, before the preferred rule loses. Null: it never does."""

    prevalence_below: TippingPoint | None
    prevalence_above: TippingPoint | None
    cost_ratio_below: TippingPoint | None
    cost_ratio_above: TippingPoint | None
    sensitivity_below: TippingPoint | None
    specificity_below: TippingPoint | None


class InputChange(TippingPoint):
    """Where the choice changes as one number in the config moves, with every other as stated or at its midpoint."""

    quantity: str
    """`prevalence`, `capacity`, or the key of a price, such as `false_negative` or `review.stops`."""
    rising: bool
    action: str | None = None
    """Whose capacity it is."""


class WorstCase(ResultModel):
    """Where in the ranges the preferred rule loses most."""

    values: dict[str, float]
    cheapest: str


class Cell(Record):
    scenario: str
    cost_scheme: str
    unit: str
    population: float
    prevalence: float
    cost_ratio: float | None
    """With per-case costs, the ratio of the mean costs; its tipping points then scale every event's costs alike."""
    preferred: str
    cost: float
    """Of the preferred rule."""
    tied_with: list[str]
    """Rules that cost the same but flag other cases."""
    same_as: list[str]
    """Rules that flag the same rows as the preferred one, and so count as one with it."""
    decided_by_capacity: bool
    """Without the capacities, another rule would be preferred."""
    runner_up: str | None
    verdict: CellVerdict
    """How sure the preference is. `untested`: no rate was measured. `no_rival`: no other rule can be used."""
    too_close_to_call: bool | None
    close_rivals: list[str]
    """The usable rules whose cost makes it too close to call, cheapest first."""
    costs: list[RuleCost]
    cheapest_thresholds: list[CheapestThreshold]
    robustness: Robustness
    tipping_points: list[InputChange] = Field(default_factory=list)
    """The nearest in each direction for the prevalence, each price and each capacity."""
    events_to_settle: int | None = None
    """When it is too close to call: the further events for an 80% chance of a clear result, if the lead is true."""
    expected_loss: float | None = None
    """When a lead could be noise: the expected loss from choosing the preferred rule now, against its nearest rival."""
    holds_across_ranges: bool | None = None
    """The preferred rule is no dearer than any usable rule, throughout. Null without a range."""
    regret_across_ranges: float | None = None
    """The most that it costs above the cheapest usable rule, anywhere in the ranges."""
    changes_in_ranges: list[InputChange] = Field(default_factory=list)
    worst_in_ranges: WorstCase | None = None
    capacity_in_doubt: list[str] | None = retired()
    over_capacity_in_ranges: bool | None = retired()


class BreakEvenCostRatio(Record):
    a: str
    b: str
    scenario: str
    cost_scheme: str | None = None
    """A scheme with per-case costs, whose events' costs the ratio scales alike. Null stands for all fixed costs."""
    ratio: float | None
    cheaper_above: str | None
    """The cheaper rule above the ratio or, if there is none, at every ratio. Null when they always tie."""


class BreakEvenPrevalence(Record):
    a: str
    b: str
    cost_scheme: str
    prevalence: float | None
    cheaper_above: str | None


class Regret(Record):
    """A rule's largest excess over the preferred rule, among the cells with one unit of cost."""

    unit: str
    rule: str
    worst: float | None
    scenario: str | None = None
    cost_scheme: str | None = None
    least: bool = False
