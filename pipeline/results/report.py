"""results.json as a whole, and the records that speak of the report itself."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from pipeline.results.base import Notice, Part, Plain
from pipeline.results.data import Data, Input
from pipeline.results.decision import Decision, Status
from pipeline.results.monitoring import Calibration, LimitResult, Stability
from pipeline.results.ranking import Ranking


class Look(Plain):
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
    page_size: Literal["a4", "letter"]
    classification: str | None
    logo: Annotated[str, Field(pattern=r"^data:image/")] | None
    """A data URI."""
    templates: dict[str, str]
    """The text of each overriding template, by name."""


class Heading(Plain):
    title: str
    series: str
    """The title without its dates. It names the folder that holds every period's run."""
    purpose: str | None
    owner: str | None
    reviewers: list[str]
    as_of: date
    commentary: dict[str, str]
    look: Look


class Flip(Plain):
    """An assumption that could change the answer."""

    assumption: str
    statement: str


class Summary(Plain):
    """The sentences that the first page, the terminal and the email share."""

    best_ranked: str | None
    lead_is_clear: bool | None
    """Whether the best ranker beats every other model at 5%, after Holm's adjustment."""
    disagree: bool | None
    ranking: str
    decision: str
    agreement: str
    flips: list[Flip]
    """At most four, nearest tipping point first."""


class Assumption(Plain):
    id: str
    title: str
    statement: str
    origin: Literal["config", "default", "method"]
    status: Status
    source: str | None = None
    evidence: str | None = None
    tipping_points: list[str] = Field(default_factory=list)
    used_by: list[str] = Field(default_factory=list)
    """The lists in results.json whose records cite it, such as `decision.cells`."""


class Method(Plain):
    section: Part
    name: str
    formula: str
    reference: str | None
    limits: str


class AssumptionChange(Plain):
    """`before` is null for a new assumption, and `after` for one that is gone."""

    id: str
    title: str
    before: str | None
    after: str | None


class NumberChange(Plain):
    section: Part
    subject: str
    measure: str
    kind: Literal["count", "share", "number", "cost"]
    unit: str | None = None
    before: float | None
    after: float | None


class PreferenceChange(Plain):
    scenario: str
    cost_scheme: str
    before: str
    after: str


class Comparison(Plain):
    """What changed since an earlier report. `as_of` is null when there was none to compare with."""

    title: str | None = None
    as_of: date | None = None
    assumptions: list[AssumptionChange] = Field(default_factory=list)
    numbers: list[NumberChange] = Field(default_factory=list)
    preferred: list[PreferenceChange] = Field(default_factory=list)


class Provenance(Plain):
    inputs: list[Input]
    config: str
    """The config as written."""
    config_sha256: str
    command: str
    """The command that makes this report again."""
    versions: dict[str, str]


class Results(Plain):
    """Every number in a rankcut report, and every chart's points. It holds no rows, clock time or host name."""

    format_version: Literal[1] = 1
    report: Heading
    data: Data | None
    """Null when every model is given by its rates."""
    choosing_data: Data | None = None
    """The separate rows on which thresholds were chosen."""
    summary: Summary
    ranking: Ranking
    decision: Decision
    calibration: Calibration
    stability: Stability
    limits: list[LimitResult]
    comparison: Comparison | None = None
    notices: list[Notice]
    assumptions: list[Assumption]
    methods: list[Method]
    provenance: Provenance

    @property
    def red_limit_breached(self) -> bool:
        return any(limit.status == "red" for limit in self.limits)

    def to_json(self) -> bytes:
        """The bytes of results.json."""
        return self.model_dump_json(indent=1).encode() + b"\n"
