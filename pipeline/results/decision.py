"""What each rule flags, and what that costs. No AUC appears here."""

from typing import Literal

from pydantic import Field

from pipeline.results.base import Count, Interval, Plain, Points, Record, Slice

Status = Literal["checked", "contradicted", "declared"]


class Confusion(Plain):
    """Counts, and the rates that follow from them. Stated rates have no counts; baselines' rates have no interval."""

    tp: Count | None = None
    fp: Count | None = None
    fn: Count | None = None
    tn: Count | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    precision: float | None = None
    accuracy: float | None = None
    flag_rate: float | None = None
    sensitivity_interval: Interval | None = None
    specificity_interval: Interval | None = None
    precision_interval: Interval | None = None
    accuracy_interval: Interval | None = None
    flag_rate_interval: Interval | None = None


class CrossValidated(Confusion):
    folds: int


class Rule(Confusion, Record):
    """In-sample figures. Where `cross_validated` is set, everything downstream uses that instead."""

    name: str
    model: str | None
    """Null for the two baselines."""
    method: str
    threshold: float | None
    comparison: Literal[">=", ">", "<=", "<"] | None
    description: str
    """The rule in words, such as "Flag when p_v3 ≥ 0.1"."""
    origin: str
    """Where it came from, and what the method implies."""
    cross_validated: CrossValidated | None = None
    barred: str | None = None
    """Why it cannot be preferred in any cell."""


class Scenario(Record):
    name: str
    prevalence: float
    population: float
    capacity: float | None


class Price(Plain):
    """The cost of one case: `times` itself, or `times` the case's value in `column`."""

    times: float
    column: str | None


class CostScheme(Record):
    name: str
    unit: str
    false_positive: Price
    false_negative: Price
    true_positive: Price
    true_negative: Price
    cost_ratio: float | None
    """(cFN - cTP) / (cFP - cTN). Null with per-case costs, or when a false alarm costs nothing extra."""


class Projection(Record):
    scenario: str
    rule: str
    tp: float
    fp: float
    fn: float
    tn: float
    flagged: float
    precision: float | None
    accuracy: float
    within_capacity: bool


class RuleCost(Plain):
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


class CheapestThreshold(Plain):
    """In-sample and within capacity. It never competes for "preferred". A null threshold flags nobody."""

    model: str
    threshold: float | None
    sensitivity: float
    specificity: float
    flagged: float
    cost: float


class TippingPoint(Plain):
    value: float
    successor: str
    """The rule that is preferred just beyond it."""


class Robustness(Plain):
    """How far one thing can move, all else fixed, before the preferred rule loses. Null: it never does."""

    prevalence_below: TippingPoint | None
    prevalence_above: TippingPoint | None
    cost_ratio_below: TippingPoint | None
    cost_ratio_above: TippingPoint | None
    sensitivity_below: TippingPoint | None
    specificity_below: TippingPoint | None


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
    too_close_to_call: bool | None
    close_rivals: list[str]
    """The rules that make it too close to call, cheapest first."""
    costs: list[RuleCost]
    cheapest_thresholds: list[CheapestThreshold]
    robustness: Robustness


class BreakEvenCostRatio(Record):
    a: str
    b: str
    scenario: str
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


class Region(Plain):
    """The cost ratios between which a rule is cheapest, at each of the map's prevalences."""

    rule: str
    lower: list[float]
    upper: list[float]


class MapPoint(Plain):
    scenario: str
    cost_scheme: str
    prevalence: float
    cost_ratio: float


class PreferenceMap(Record):
    """It leaves out capacity and per-case costs, and marks no cell that they decide."""

    prevalences: list[float]
    cost_ratio_range: Interval
    regions: list[Region]
    points: list[MapPoint]
    cells_left_out: int


class CostCurve(Record):
    """In-sample cost against threshold, capacity aside. Only the first few cells have one."""

    scenario: str
    cost_scheme: str
    model: str
    points: Points


class ReachableRates(Record):
    """The false-positive rates and sensitivities that a model's thresholds reach."""

    model: str
    points: Points


class OperatingPoint(Record):
    """The rates that a rule is costed at."""

    rule: str
    false_positive_rate: float
    sensitivity: float


class EqualCostLine(Record):
    """The line on the ROC plane through a cell's preferred rule. Everything above it is cheaper."""

    scenario: str
    cost_scheme: str
    rule: str
    points: Points


class NetBenefit(Record):
    model: str
    """A probability model, or "flag everybody". Flagging nobody has a net benefit of 0."""
    threshold: float
    value: float


class DecisionSlice(Confusion, Slice):
    """Counts at the whole sample's threshold. Ratios are to the largest slice of a segment column."""

    rule: str
    largest: bool = False
    flag_rate_ratio: float | None = None
    false_negative_rate_ratio: float | None = None
    false_positive_rate_ratio: float | None = None


class CarryOver(Record):
    """Whether one rate of one rule held across periods, with the comparison that says most about it."""

    rule: str
    rate: Literal["sensitivity", "specificity"]
    status: Status
    material_change: float
    earlier: str | None = None
    later: str | None = None
    earlier_rate: float | None = None
    later_rate: float | None = None
    change: float | None = None
    interval: Interval | None = None
    """Of the change. Unless the status is `checked`, it is widened for the number of comparisons."""


class Decision(Plain):
    rules: list[Rule]
    scenarios: list[Scenario] = Field(default_factory=list)
    cost_schemes: list[CostScheme] = Field(default_factory=list)
    projections: list[Projection] = Field(default_factory=list)
    cells: list[Cell] = Field(default_factory=list)
    break_even_cost_ratios: list[BreakEvenCostRatio] = Field(default_factory=list)
    break_even_prevalences: list[BreakEvenPrevalence] = Field(default_factory=list)
    regrets: list[Regret] = Field(default_factory=list)
    preference_map: PreferenceMap | None = None
    cost_curves: list[CostCurve] = Field(default_factory=list)
    reachable_rates: list[ReachableRates] = Field(default_factory=list)
    operating_points: list[OperatingPoint] = Field(default_factory=list)
    equal_cost_lines: list[EqualCostLine] = Field(default_factory=list)
    net_benefit: list[NetBenefit] = Field(default_factory=list)
    slices: list[DecisionSlice] = Field(default_factory=list)
    carry_over: list[CarryOver] = Field(default_factory=list)
