"""The points of the decision section's charts."""

from rankcut.records.base import Interval, Points, Record, ResultModel


class Region(ResultModel):
    """The cost ratios between which a rule is cheapest, at each of the map's prevalences."""

    rule: str
    lower: list[float]
    upper: list[float]


class MapPoint(ResultModel):
    scenario: str
    cost_scheme: str
    prevalence: float
    cost_ratio: float
    prevalence_range: Interval | None = None
    cost_ratio_range: Interval | None = None


class PreferenceMap(Record):
    """The cheapest rule within one capacity, under fixed costs or under one scheme's per-case costs."""

    prevalences: list[float]
    cost_ratio_range: Interval
    regions: list[Region]
    points: list[MapPoint]
    cells_left_out: int
    """The cells that are on no map."""
    capacity_share: float | None = None
    """The capacity as a share of all cases. Null: there is none."""
    cost_scheme: str | None = None
    """The scheme whose per-case costs it holds for. Null: fixed costs."""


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


class RulePoint(Record):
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


class QueueCurve(Record):
    """The cases that a rule sends to one action, summed in the order of its queue, from none to all.

    The points lie on the model's grid, or are smoothed and rounded, so that they tell no single case's outcome.
    """

    rule: str
    action: str
    events: list[float]
    """As shares of all events."""
    non_events: list[float]
    event_amounts: dict[str, list[float]]
    """By column: their amounts over the number of all events."""
    non_event_amounts: dict[str, list[float]]


class CapacityCurve(Record):
    """A rule's cost in one cell, against the capacity of one action."""

    scenario: str
    cost_scheme: str
    action: str
    rule: str
    points: Points
