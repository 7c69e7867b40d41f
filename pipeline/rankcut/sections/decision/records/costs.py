"""Scenarios, cost schemes, and what each rule costs in each cell of their grid."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.config.costs import PriceKey
from rankcut.records.base import Interval, Record, ResultModel
from rankcut.sections.decision.metrics.rates import ACCURACY, PRECISION

CellVerdict = Literal["clear", "too_close", "tie", "untested", "no_rival"]
TippingCause = Literal["cost", "over_capacity", "within_capacity"]


class Scenario(Record):
    name: str
    prevalence: float
    population: float
    capacity: float | None
    prevalence_range: Interval | None = None
    """Where it was stated as a range, whose midpoint is `prevalence`."""


class Price(ResultModel):
    """The cost of one case: `times` itself, or `times` the case's value in `column`."""

    times: float
    column: str | None
    between: Interval | None = None
    """Where it was stated as a range, whose midpoint is `times`."""


class CostScheme(Record):
    name: str
    unit: str
    false_positive: Price
    false_negative: Price
    true_positive: Price
    true_negative: Price
    cost_ratio: float | None
    """(cFN - cTP) / (cFP - cTN). Null with per-case costs, or when a false alarm costs nothing extra."""

    @property
    def prices(self) -> tuple[Price, ...]:
        return self.false_positive, self.false_negative, self.true_positive, self.true_negative


class Projection(Record):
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
    capacity_in_doubt: bool = False
    """That interval spans the capacity."""


class RuleCost(ResultModel):
    rule: str
    cost: float
    interval: Interval | None
    """Null when nothing in the cost was measured."""
    feasible: bool
    """Within the scenario's capacity."""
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
    cause: TippingCause | None = None
    """The successor becomes cheaper, the preferred rule goes over capacity, or a cheaper one comes within it."""


class Robustness(ResultModel):
    """How far one thing can move, all else fixed, before the preferred rule loses. Null: it never does."""

    prevalence_below: TippingPoint | None
    prevalence_above: TippingPoint | None
    cost_ratio_below: TippingPoint | None
    cost_ratio_above: TippingPoint | None
    sensitivity_below: TippingPoint | None
    specificity_below: TippingPoint | None


RangedValue = Literal["prevalence"] | PriceKey


class RangeChange(TippingPoint):
    """Where the choice changes inside one range, with every other value at its midpoint."""

    quantity: RangedValue
    rising: bool


class WorstCase(ResultModel):
    """Where in the ranges the preferred rule loses most."""

    values: dict[RangedValue, float]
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
    """A cheaper rule is over capacity."""
    runner_up: str | None
    verdict: CellVerdict
    """How sure the preference is. `untested`: no rate was measured. `no_rival`: no other rule can be used."""
    too_close_to_call: bool | None
    close_rivals: list[str]
    """The feasible rules whose cost makes it too close to call, cheapest first."""
    capacity_in_doubt: list[str] = Field(default_factory=list)
    """The rules that make it too close to call because they may lie on either side of the capacity."""
    costs: list[RuleCost]
    cheapest_thresholds: list[CheapestThreshold]
    robustness: Robustness
    events_to_settle: int | None = None
    """When it is too close to call: the further events for an 80% chance of a clear result, if the lead is true."""
    expected_loss: float | None = None
    """When a lead could be noise: the expected loss from choosing the preferred rule now, against its nearest rival."""
    holds_across_ranges: bool | None = None
    """The preferred rule is feasible, and no dearer than any feasible rule, throughout. Null without a range."""
    regret_across_ranges: float | None = None
    """The most that it costs above the cheapest feasible rule, anywhere in the ranges."""
    over_capacity_in_ranges: bool | None = None
    changes_in_ranges: list[RangeChange] = Field(default_factory=list)
    worst_in_ranges: WorstCase | None = None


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
