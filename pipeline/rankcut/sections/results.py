"""The list of sections, which is also the shape of results.json."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rankcut.exhibits.alert import Alert
from rankcut.exhibits.palette import Palette, palette
from rankcut.records.base import Notice, ResultModel
from rankcut.records.data import Data
from rankcut.records.fitness import Topic
from rankcut.records.report import Assumption, Heading, Method, Provenance
from rankcut.sections.calibration.records import Calibration
from rankcut.sections.calibration.section import CalibrationSection
from rankcut.sections.comparison.records import Comparison
from rankcut.sections.comparison.section import ComparisonSection
from rankcut.sections.data.section import DataSection
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.section import DecisionSection
from rankcut.sections.findings.records import Finding
from rankcut.sections.findings.section import FindingsSection
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.limits.section import LimitsSection
from rankcut.sections.metric import Metric
from rankcut.sections.outlook.records import Outlook
from rankcut.sections.outlook.section import OutlookSection
from rankcut.sections.ranking.records import Ranking
from rankcut.sections.ranking.section import RankingSection
from rankcut.sections.section import MeasuredSection, Section
from rankcut.sections.stability.records import Stability
from rankcut.sections.stability.section import StabilitySection
from rankcut.sections.summary.records import Summary
from rankcut.sections.summary.section import SummarySection


class Results(ResultModel):
    """Every number in a rankcut report, and every chart's points. It holds no rows, clock time or host name."""

    format_version: Literal[3] = 3
    report: Heading

    # The sections, in the order of the page.
    summary: Annotated[Summary, SummarySection()]
    comparison: Annotated[Comparison | None, ComparisonSection()] = None
    limits: Annotated[list[LimitResult], LimitsSection()]
    findings: Annotated[list[Finding], FindingsSection()] = Field(default_factory=list)
    data: Annotated[Data | None, DataSection()]
    """Null when every model is given by its rates."""
    ranking: Annotated[Ranking, RankingSection()]
    decision: Annotated[Decision, DecisionSection()]
    calibration: Annotated[Calibration, CalibrationSection()]
    stability: Annotated[Stability, StabilitySection()]
    outlook: Annotated[Outlook | None, OutlookSection()] = None
    """Null when no outcomes are still to come, or too few are known to say what the scores mean."""

    choosing_data: Data | None = None
    """The separate rows on which thresholds were chosen."""
    reference_data: Data | None = None
    """The rows of the reference sample."""
    notices: list[Notice]
    assumptions: list[Assumption]
    methods: list[Method]
    provenance: Provenance

    @property
    def lacks_outcomes(self) -> bool:
        """Whether there are rows but no label, so that the report covers volumes, flags and drift alone."""
        return self.data is not None and self.data.label is None

    @property
    def red_limit_breached(self) -> bool:
        """Whether a red limit is breached, or could not be assessed on the whole sample. The command exits with 3."""
        return any(limit.status == "red" or limit.fails_closed for limit in self.limits)

    @property
    def palette(self) -> Palette:
        """The colour of each model and rule. With no outcomes, only the stability section has their names."""
        rules: dict[str, str | None] = {rule.name: rule.model for rule in self.decision.rules}
        if self.decision.retune:
            rules[self.decision.retune.rule.name] = self.decision.retune.rule.model
        scored = [model.name for model in self.ranking.models] or [bins.model for bins in self.stability.bins]
        baselines = [rule.name for rule in self.decision.rules if rule.baseline]
        return palette(scored, rules or {rate.rule: rate.model for rate in self.stability.flags}, baselines)

    def has_finding(self, topic: Topic) -> bool:
        """Whether any line on this topic of fitness is a concern or a watch."""
        return any(line.topic == topic and line.status in ("concern", "watch") for line in self.summary.fitness)

    def alerts(self, *, leading: bool) -> list[Alert]:
        """The sections' lines that stand above the breached limits, or those that stand below them."""
        return [alert for section in SECTIONS for alert in section.alerts(self) if alert.leads == leading]

    def to_json(self) -> bytes:
        """The bytes of results.json."""
        return self.model_dump_json(indent=1).encode() + b"\n"


SECTIONS = [item for field in Results.model_fields.values() for item in field.metadata if isinstance(item, Section)]
METRICS: dict[str, tuple[Metric[Any], MeasuredSection]] = {  # by key, each with the section that measures it
    metric.key: (metric, section)
    for section in SECTIONS
    if isinstance(section, MeasuredSection)
    for metric in section.metrics
}
