"""What changed since an earlier report."""

from datetime import date
from typing import Literal

from pydantic import Field

from rankcut.records.base import Interval, Record, ResultModel
from rankcut.sections.limits.records import LimitStatus
from rankcut.sections.ranking.records import GroupAuc

BreachOutcome = Literal["limit_removed", "limit_loosened", "not_assessed", "still_breached", "not_measured", "cleared"]
ComparedMetric = Literal["auc", "sensitivity", "specificity", "flag_rate"]
EarlierReport = Literal["last_report", "first_report"]
FindingChangeKind = Literal["vanished", "postponed", "downgraded", "reopened", "new", "closed"]


class AssumptionChange(ResultModel):
    """`before` is null for a new assumption, and `after` for one that is gone."""

    id: str
    title: str
    before: str | None
    after: str | None


class NumberChange(ResultModel):
    section: str
    subject: str
    measure: str
    kind: Literal["count", "share", "number", "cost"]
    unit: str | None = None
    metric: str | None = None
    """Its key, if the measure is a metric that a limit could name. Null in formats 1 and 2."""
    before: float | None
    after: float | None


class MetricChange(Record):
    """The test of a model's AUC, or of a rule's rate, against an earlier report. Only a flag rate's is two-sided."""

    subject: str
    metric: ComparedMetric
    against: EarlierReport
    as_of: date
    """Of that report."""
    before: float
    now: float
    verdict: Literal["material", "slight", "ruled_out", "inconclusive"]
    """With the first two it is clearly worse. With `ruled_out`, the 95% interval excludes a material change."""
    mix_of: str | None = None
    """A segment whose change of mix explains a fall in AUC."""


class EarlierAuc(ResultModel):
    """What later reports need in order to test a model's AUC against that of one report."""

    model: str
    version: str | None
    as_of: date
    auc: float
    interval: Interval
    groups: list[GroupAuc]


class PreferenceChange(ResultModel):
    scenario: str
    cost_scheme: str
    before: str
    after: str


class WatchedMetric(ResultModel):
    """What a limit is applied to."""

    metric: str
    model: str | None
    rule: str | None
    input: str | None
    versus: str | None
    by: str | None
    action: str | None = None
    subject: str
    """The same in words."""


class LimitChange(WatchedMetric):
    change: Literal["removed", "loosened", "tightened", "added"]
    before: str | None
    """Its levels in words."""
    after: str | None
    statement: str

    @property
    def weakens(self) -> bool:
        return self.change in ("removed", "loosened")


class EarlierBreach(WatchedMetric):
    """A limit that the earlier report breached, or that failed closed in it, and what became of it."""

    slice: str | None
    status_before: LimitStatus
    value_before: float | None
    status_now: LimitStatus | None
    value_now: float | None
    outcome: BreachOutcome
    """`limit_loosened` if it has a milder status only for that reason, and `not_measured` if its slice is gone."""
    statement: str


class FindingChange(ResultModel):
    id: str
    title: str
    change: FindingChangeKind
    statement: str

    @property
    def weakens(self) -> bool:
        return self.change in ("vanished", "postponed", "downgraded")


class Comparison(ResultModel):
    """What changed since an earlier report. `as_of` is null when there was none to compare with."""

    title: str | None = None
    as_of: date | None = None
    release: str | None = None
    """The version of rankcut that made the earlier report, if it was another."""
    limits: list[LimitChange] | None = None
    """Null if limits were not compared, as in a run of format 1."""
    breaches: list[EarlierBreach] = Field(default_factory=list)
    findings: list[FindingChange] = Field(default_factory=list)
    assumptions: list[AssumptionChange] = Field(default_factory=list)
    numbers: list[NumberChange] = Field(default_factory=list)
    changes: list[MetricChange] = Field(default_factory=list)
    first_aucs: list[EarlierAuc] = Field(default_factory=list)
    """From the first report that had each model in its present version. Each report hands them on to the next."""
    auc_falls: list[str] = Field(default_factory=list)
    """The models whose AUC is clearly lower than in the last report."""
    catch_rate_falls: list[str] = Field(default_factory=list)
    """The rules whose sensitivity is clearly lower than in the last report."""
    preferred: list[PreferenceChange] = Field(default_factory=list)
