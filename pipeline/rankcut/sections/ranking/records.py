"""How well each model orders the cases. No threshold, scenario or cost appears here."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Points, Record, ResultModel, Slice
from rankcut.sections.ranking.metrics.auc import AUC, GINI
from rankcut.sections.ranking.metrics.average_precision import AVERAGE_PRECISION
from rankcut.sections.ranking.metrics.ks import KS

PairVerdict = Literal["clear", "too_close", "small_sample", "untested"]
EarlierSample = Literal["validation", "reference", "earlier_periods"]


class PartialAuc(ResultModel):
    up_to: float
    """The false-positive rate at which it stops."""
    raw: float
    standardised: float


class Decile(ResultModel):
    """A tenth of the cases, riskiest first.

    Where a border cuts through a tie, or lies between two of the grid's points, their events are shared in proportion.
    """

    decile: int
    events: float | None
    event_rate: float | None
    lift: float | None
    captured: float | None
    """The share of all events in this decile and the riskier ones."""
    withheld: bool = False


class Distribution(ResultModel):
    """The share of each class in bins of the raw score. There is one more edge than there are bins.

    For privacy, a bin may be wider than the others.
    """

    edges: list[float]
    events: list[float | None]
    """Null in a bin that is withheld for privacy."""
    non_events: list[float | None]


class RankingMetrics(ResultModel):
    """What is measured for each model, in the whole sample and in each slice."""

    auc: Annotated[float | None, AUC] = None
    auc_se: float | None = None
    auc_interval: Interval | None = None
    gini: Annotated[float | None, GINI] = None
    ks: Annotated[float | None, KS] = None
    average_precision: Annotated[float | None, AVERAGE_PRECISION] = None
    """Holds at the sample's prevalence only."""


class RankedModel(RankingMetrics, Record):
    delong_interval: Interval | None = None
    """AUC ± 1.96 standard errors, as pROC gives it, for tying out. It is too narrow in a small sample."""
    name: str
    column: str
    direction: Literal["higher", "lower"]
    auc: Annotated[float, AUC]
    wins: Count
    ties: Count
    pairs: Count
    gini: Annotated[float, GINI]
    gini_interval: Interval | None = None
    ks: Annotated[float, KS]
    ks_interval: Interval | None = None
    average_precision: Annotated[float, AVERAGE_PRECISION]
    """Holds at the sample's prevalence only."""
    average_precision_interval: Interval | None = None
    partial_auc: PartialAuc
    roc: Points
    """False-positive rate, sensitivity. The curves are empty in a sample that is too small for `privacy.min_group`."""
    precision_recall: Points
    """Recall, precision. A precision holds from the point before up to its own."""
    gains: Points
    """Share of cases, share of events."""
    deciles: list[Decile]
    distribution: Distribution
    has_withheld_points: bool = False
    """For privacy, its curves skip some stretches of the scores."""


class Pair(Record):
    a: str
    b: str
    difference: float
    interval: Interval | None
    z: float | None
    p_value: float | None
    p_holm: float | None
    verdict: PairVerdict
    """Whether the difference is more than noise, at 5% after Holm's adjustment.

    With `small_sample` the test says so, but a class has too few independent cases to trust it.
    """


class BaselineTest(Record):
    """One-sided: a small p means that the AUC has fallen since the initial validation."""

    model: str
    baseline_auc: float
    auc: float
    z: float | None
    p_value: float | None


class ReferenceRanking(Record):
    """A model's ranking in the reference sample, and the change since, tested as between independent samples."""

    model: str
    sample: str
    """The reference sample's name."""
    auc: float
    auc_se: float | None
    auc_interval: Interval | None
    gini: float
    ks: float
    auc_now: float
    auc_now_interval: Interval | None = None
    known_by: str | None = None
    """A model in whose order the outcomes stop. Both AUCs then cover only its scores that have outcomes."""
    change: float
    """Today's AUC less the reference's."""
    interval: Interval | None
    z: float | None
    p_value: float | None
    """Two-sided."""
    verdict: Literal["fell", "rose", "could_be_noise", "untested"]


class AucFall(Record):
    """A fall in AUC that is more than noise. It is found whether or not a limit is set."""

    model: str
    against: EarlierSample
    before: float
    now: float
    since: str | None
    """Against earlier periods, the first of the later ones."""
    material: bool
    mix_of: str | None = None
    """A segment whose change of mix explains the fall, which is then no sign of decay."""


class GroupAuc(ResultModel):
    """A model's AUC in one group of a segment."""

    by: str
    value: str
    cases: Count
    auc: float
    interval: Interval


class RankedSlice(RankingMetrics, Slice):
    model: str
    cases: Count | None = None
    """The sum of its rows' weights. Null if it has one class only, and in formats 1 and 2."""
    effective_cases: float | None = None
    """The number of independent cases that its rarer class is worth. Null if it has one class only."""


class Ranking(ResultModel):
    prevalence: float | None = None
    """The sample's: the precision of a random order."""
    small: bool = False
    """A class is worth fewer independent cases than `data.small_below`, so the tests overstate the evidence."""
    models: list[RankedModel] = Field(default_factory=list)
    pairs: list[Pair] = Field(default_factory=list)
    baseline_tests: list[BaselineTest] = Field(default_factory=list)
    reference: list[ReferenceRanking] = Field(default_factory=list)
    slices: list[RankedSlice] = Field(default_factory=list)
    falls: list[AucFall] | None = None
    """Null in a run that did not look for them."""
    followed_over_periods: list[str] = Field(default_factory=list)
    """The models with enough periods to look for a fall over time."""
