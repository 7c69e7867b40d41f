"""The shape of a pack's results.json."""

from datetime import date
from typing import Literal

from pydantic import Field

from rankcut.archive.key_figures import OverallStatus
from rankcut.records.base import Interval, ResultModel
from rankcut.records.report import Appearance
from rankcut.sections.decision.records.champion import Doubt
from rankcut.sections.findings.records import Finding
from rankcut.signoff.records import ReviewDecision


class TrendPoint(ResultModel):
    """One as-of date of a report. Its figures are those of the model and rule that the latest run is followed by."""

    as_of: date
    status: OverallStatus | Literal["damaged"]
    auc: float | None = None
    sensitivity: float | None = None
    cost_per_thousand: float | None = None
    """Null unless the run has the latest run's first scenario, cost scheme and unit."""


class ListedSignOff(ResultModel):
    """A role's latest sign-off, as its record gives it. Its signature is not checked."""

    role: str
    decision: ReviewDecision
    signer: str
    comment: str | None
    decision_is_signed: bool


class PackAlert(ResultModel):
    label: str
    tone: Literal["red", "amber", "plain"]
    text: str


class PackedRun(ResultModel):
    """What the pack says of a report's latest run, which is as it was sealed."""

    has_outcomes: bool
    terms: dict[str, list[str]]
    """Its `report.terms` and, below, its `report.locale`. Its entry is worded by both, as its own sentences are."""
    locale: str | None
    tier: str | None
    owner: str | None
    status: OverallStatus
    """The gravest of the limits on the rule in use, or of all of them if there is no champion."""
    challengers_status: OverallStatus = "no_limits"
    """The gravest of the other limits, such as a gate that a challenger must pass."""
    limits_weakened: int
    """Those that were removed or loosened since the run before."""
    fitness_concerns: list[str]
    """What its first page raises a concern over, such as calibration, whatever the limits say."""
    in_use: str | None
    """The champion, or else the report's only model. Null if it has several and does not say."""
    version: str | None
    model: str | None
    """The model that `auc` and its trend follow: the one in use, or else the first."""
    rule: str | None
    """The rule that the trend in cost follows: the one in use, or else that model's first."""
    auc: float | None
    auc_interval: Interval | None
    ranking: str
    decision: str
    """The recommendation in words with what qualifies it, or else the verdict on which rule costs least."""
    action: str | None
    """What the report recommends, such as `keep`. Null if it makes none."""
    cause: Doubt | None
    """What makes it `undecided`, if that is not sampling error."""
    switch_to: str | None
    cost_basis: str | None
    """The scenario and cost scheme of the trend in cost."""
    unit: str | None
    alerts: list[PackAlert]
    open_findings: list[Finding]
    """They are overdue or not on the pack's date."""
    sign_offs: list[ListedSignOff]
    not_signed: list[str]
    damaged_sign_offs: list[str]
    schedule: str | None
    next_run_due: date | None
    run_is_overdue: bool


class PackEntry(ResultModel):
    """One report. `latest` is null if that run is damaged, or if every run is dated after the pack."""

    title: str
    config: str | None = None
    """The end of its config's path, where another report has the same title."""
    folder: str
    """The folder of its latest run, starting at the one that the pack was given."""
    as_of: date | None
    digest: str | None
    """The SHA-256 of that run's manifest."""
    damage: str | None = None
    latest: PackedRun | None = None
    trend: list[TrendPoint] = Field(default_factory=list)
    """Oldest first, and ending with the latest run. Of runs with one date, the last one made."""
    damaged_runs: list[str] = Field(default_factory=list)
    """Older runs that have lost their manifest or a file."""

    @property
    def status_before(self) -> str | None:
        earlier = [point for point in self.trend if point.as_of != self.as_of]
        return earlier[-1].status if earlier else None


class PackResults(ResultModel):
    format_version: Literal[2] = 2
    kind: Literal["pack"] = "pack"
    title: str
    as_of: date
    reviewers: list[str]
    look: Appearance
    locale: str | None
    """The commonest among the reports. It is that of the first page."""
    entries: list[PackEntry]
    """The worst first."""

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"
