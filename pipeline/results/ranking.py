"""How well each model orders the cases. No threshold, scenario or cost appears here."""

from typing import Literal

from pydantic import Field

from pipeline.results.base import Count, Interval, Plain, Points, Record, Slice


class PartialAuc(Plain):
    up_to: float
    """The false-positive rate at which it stops."""
    raw: float
    standardised: float


class Decile(Plain):
    """A tenth of the cases, riskiest first. Cases that tie across a border are shared out in proportion."""

    decile: int
    events: float
    event_rate: float
    lift: float
    captured: float
    """The share of all events in this decile and the riskier ones."""


class Distribution(Plain):
    """The share of each class in bins of the raw score. There is one more edge than there are bins."""

    edges: list[float]
    events: list[float]
    non_events: list[float]


class RankedModel(Record):
    name: str
    column: str
    direction: Literal["higher", "lower"]
    auc: float
    auc_se: float | None
    auc_interval: Interval | None
    wins: Count
    ties: Count
    pairs: Count
    gini: float
    ks: float
    average_precision: float
    """Holds at the sample's prevalence only."""
    partial_auc: PartialAuc
    roc: Points
    """False-positive rate, sensitivity."""
    precision_recall: Points
    """Recall, precision. A precision holds from the point before up to its own."""
    gains: Points
    """Share of cases, share of events."""
    deciles: list[Decile]
    distribution: Distribution


class Pair(Record):
    a: str
    b: str
    difference: float
    interval: Interval | None
    z: float | None
    p_value: float | None
    p_holm: float | None


class BaselineTest(Record):
    """One-sided: a small p means that the AUC has fallen since the initial validation."""

    model: str
    baseline_auc: float
    auc: float
    z: float | None
    p_value: float | None


class RankedSlice(Slice):
    model: str
    auc: float | None = None
    auc_se: float | None = None
    auc_interval: Interval | None = None
    gini: float | None = None
    ks: float | None = None
    average_precision: float | None = None


class Ranking(Plain):
    prevalence: float | None = None
    """The sample's: the precision of a random order."""
    small: bool = False
    """A class has fewer independent cases than `data.small_below`, so the tests overstate the evidence."""
    models: list[RankedModel] = Field(default_factory=list)
    pairs: list[Pair] = Field(default_factory=list)
    baseline_tests: list[BaselineTest] = Field(default_factory=list)
    slices: list[RankedSlice] = Field(default_factory=list)
