"""What each rule flags, in the whole sample and in each slice."""

from typing import Annotated, Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Record, ResultModel, Slice, Status
from rankcut.sections.decision.metrics.rates import ACCURACY, FLAG_RATE, PRECISION, SENSITIVITY, SPECIFICITY
from rankcut.sections.decision.metrics.workload import FLAGS_PER_EVENT, NPV

THROUGH = " to "  # part of the stored format, and no wording to change


class Confusion(ResultModel):
    """Counts, and the rates that follow from them. Stated rates have no counts; baselines' rates have no interval."""

    tp: Count | None = None
    fp: Count | None = None
    fn: Count | None = None
    tn: Count | None = None
    sensitivity: Annotated[float | None, SENSITIVITY] = None
    specificity: Annotated[float | None, SPECIFICITY] = None
    precision: Annotated[float | None, PRECISION] = None
    accuracy: Annotated[float | None, ACCURACY] = None
    flag_rate: Annotated[float | None, FLAG_RATE] = None
    npv: Annotated[float | None, NPV] = None
    flags_per_event: Annotated[float | None, FLAGS_PER_EVENT] = None
    sensitivity_interval: Interval | None = None
    specificity_interval: Interval | None = None
    precision_interval: Interval | None = None
    accuracy_interval: Interval | None = None
    flag_rate_interval: Interval | None = None
    npv_interval: Interval | None = None
    flags_per_event_interval: Interval | None = None


class AmountCaught(ResultModel):
    """The flagged events' share of all events' amounts. It is null when those are all zero."""

    column: str
    share: float | None
    interval: Interval | None


class RuleAction(ResultModel):
    """The sample's cases that a rule gives one action, before any capacity."""

    action: str
    threshold: float | None = None
    """As stated or, if it was chosen, the least risky score that gets the action. Null where groups have their own."""
    printed_threshold: float | None = None
    events: Count | None
    non_events: Count | None
    no_outcome: Count | None = 0


class GroupThresholds(ResultModel):
    group: str | None
    """Null stands for all the other groups."""
    thresholds: dict[str, float]
    """By action, as printed. An action that the group never gets is left out."""
    flag_rate: float | None = None
    """Among all its cases. Null if they are too few."""
    flag_ratio: float | None = None
    """To the flag rate of the largest group."""


class CrossValidated(Confusion):
    folds: int
    amounts_caught: list[AmountCaught] = Field(default_factory=list)


class Rule(Confusion, Record):
    """In-sample figures. Where `cross_validated` is set, everything downstream uses that instead."""

    name: str
    model: str | None
    """Null for a baseline, and for a policy that names none."""
    version: str | None = None
    """Of its model."""
    method: str
    baseline: bool = Field(default_factory=lambda fields: fields.get("method") == "baseline")
    """It gives every case the same action."""
    threshold: float | None
    """As stated or, if it was chosen, the least risky score that it flags."""
    printed_threshold: float | None = Field(default_factory=lambda fields: fields.get("threshold"))
    """A chosen threshold with the fewest digits that flag the same cases. A stated one is as it was stated."""
    comparison: Literal[">=", ">", "<=", "<"] | None
    description: str
    """The rule in words, such as "Flag when p_v3 ≥ 0.1"."""
    origin: str
    """Where it came from, and what the method implies."""
    sql: str | None = None
    """An expression that gives each row its action's name, in SQLite and in PostgreSQL."""
    actions: list[RuleAction] = Field(default_factory=list)
    """Mildest first. The counts above take every action but the mildest as a flag."""
    by: str | None = None
    groups: list[GroupThresholds] = Field(default_factory=list)
    """The thresholds of the groups of `by`."""
    groups_tuned_together: list[str] = Field(default_factory=list)
    """The groups with too few events to be tuned alone. Those too small to be named are one entry."""
    amounts_caught: list[AmountCaught] = Field(default_factory=list)
    """For each column that prices a miss."""
    cross_validated: CrossValidated | None = None
    barred: str | None = None
    """Why it cannot be preferred in any cell."""

    @property
    def expected_rates(self) -> "CrossValidated | Rule":
        """The rates to expect on new cases: the cross-validated ones, if the threshold was chosen on these rows."""
        return self.cross_validated or self


class NetBenefit(Record):
    model: str
    """A probability model, or "flag everybody". Flagging nobody has a net benefit of 0."""
    threshold: float
    value: float


class DecisionSlice(Confusion, Slice):
    """Counts at the whole sample's threshold. Ratios are to the reference group of a segment column."""

    rule: str
    largest: bool = False
    is_reference: bool = False
    """The ratios are to this group: the one that the config names, or else the largest."""
    ratios_asked_for: bool = True
    """The segment has a `reference` or a limit on a ratio, so the report shows its ratios as the workbook does."""
    flag_rate_ratio: float | None = None
    """It counts the rows with no outcome too, as does the ratio of pass rates."""
    pass_rate_ratio: float | None = None
    false_negative_rate_ratio: float | None = None
    false_positive_rate_ratio: float | None = None
    flag_rate_ratio_interval: Interval | None = None
    pass_rate_ratio_interval: Interval | None = None
    false_negative_rate_ratio_interval: Interval | None = None
    false_positive_rate_ratio_interval: Interval | None = None


class SliceCost(Slice):
    """What a rule costs on the sample's cases of one slice, before any capacity.

    Costs have three digits, and savings two, where a difference between rules could be one person's amount.
    """

    rule: str
    cost_scheme: str
    cost: float | None
    saving: float | None = None
    """Against the champion."""
    shares: list[float] | None
    """Of the slice's cases that get each action, those with no outcome included."""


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
    level: float | None = None
    """The confidence level of the two intervals."""
    material_ratio: float | None = None
    """The factor by which an error rate must move to matter. Null in a run that did not test the ratio."""
    error_ratio: float | None = None
    """The later miss rate, or false-alarm rate, over the earlier one."""
    error_ratio_interval: Interval | None = None
    since: str | None = None
    """For a rate that changed, the first period after the likeliest date of the change."""
    withheld: bool = False
    """It takes in a withheld period, so its figures are null for privacy."""

    @staticmethod
    def span(first: str, last: str) -> str:
        """A run of periods as `earlier` and `later` store it."""
        return first if first == last else first + THROUGH + last

    @property
    def spans(self) -> list[tuple[str, str]]:
        """The first and the last period of each side of the comparison."""
        runs = (run.split(THROUGH) for run in (self.earlier, self.later) if run)
        return [(run[0], run[-1]) for run in runs]
