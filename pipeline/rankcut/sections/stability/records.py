"""Volumes, event rates, flag rates and the population stability index, by period and against a reference."""

from typing import Literal

from pydantic import Field

from rankcut.records.base import Count, Interval, Record, ResultModel

InputKind = Literal["numbers", "dates", "text", "numbers and text", "empty"]
DriftVerdict = Literal["drifted", "slight", "steady", "unsettled"]


class PeriodVolume(Record):
    period: str
    rows: int | None
    """With an outcome or not."""
    events: int | None
    small: bool
    event_rate: float | None
    """Among the rows with an outcome."""
    interval: Interval | None
    immature: int | None = 0
    """Rows whose outcome window had not ended."""
    no_outcome: int | None = 0
    """Other rows with no outcome."""
    withheld: bool = False
    """Some figures are null for privacy."""


class FlagRate(Record):
    """What a rule flags among all the rows, with an outcome or not."""

    rule: str
    model: str | None
    period: str | None
    """Null for the whole sample."""
    rows: int | None
    cases: Count | None
    """The sum of the rows' weights; without weights, their number."""
    flagged: Count | None
    """Of those cases."""
    share: float | None
    interval: Interval | None
    withheld: bool = False


class UnlabelledCheck(Record):
    """Whether a rule flags some rows with no outcome as often as it flags the labelled ones."""

    rule: str
    reason: Literal["no_outcome", "immature", "excluded"]
    """`excluded` rows were left out because their label is missing."""
    rows: int
    share: float
    labelled_share: float
    interval: Interval
    """Of share − labelled_share, widened for the number of these checks."""
    verdict: Literal["differs", "differs_slightly", "could_be_noise"]


class PsiBins(Record):
    model: str
    edges: list[float]
    bins: list[str]
    """Each bin as an interval, lowest scores first, with its edges rounded for reading."""
    reference_shares: list[float] | None = Field(default_factory=list)
    """Empty in a run of format 1, whose reference is among the periods. Null if it is withheld."""


class ComparedShares(Record):
    """A period, or the whole sample, against the reference."""

    period: str | None
    """Null for the whole sample against a reference sample."""
    value: float | None
    withheld: bool = False
    """A bin has a small count, or would give one away, so the figures are null for privacy."""
    p_value: float | None = None
    """Of the two-sample chi-squared test. Null for the reference period itself, and in a run of format 1."""
    small: bool = False
    """It or the reference has too few cases for its number of bins, so chance alone gives a large PSI."""
    verdict: DriftVerdict | None = None
    """`slight` is clear but not material, and `steady` rules out a material PSI. Null for the reference period itself,
    and in a run of format 1 or 2."""


class Psi(ComparedShares):
    model: str
    shares: list[float] | None
    """Of the period's cases in each bin, before the floor."""


class InputPsi(ComparedShares):
    input: str


class InputBin(ResultModel):
    name: str
    reference_share: float
    share: float


class InputShares(Record):
    """An input's bins where it moved most. Rare texts are shown pooled here, though PSI gives each its own bin."""

    input: str
    kind: InputKind
    period: str | None
    value: float | None
    bins: list[InputBin] | None
    """Those that hold a case on either side."""
    withheld: bool = False


class TailShift(ResultModel):
    """The share of cases beyond one of the reference's far quantiles. PSI's outer bins are too wide to show it."""

    side: Literal["low", "high"]
    share: float | None
    """Null if it is withheld, as is the reference's."""
    reference_share: float | None


class Drift(Record):
    """A score or an input that has clearly and materially moved. It is found whether or not a limit is set."""

    model: str | None
    input: str | None
    period: str | None
    """Where it moved most. Null for the whole sample against a reference sample."""
    value: float | None
    """Null if it is withheld."""
    periods: list[str]
    """Every period in which it has drifted."""
    is_current: bool
    """Whether it has drifted in the latest period or, without periods, in the whole sample."""
    tail: TailShift | None = None
    """What moved, if PSI does not show it."""


class EventRateFall(Record):
    """The latest periods have clearly under half the event rate of the earlier ones, as when outcomes arrive late."""

    since: str
    """The first of the latest periods."""
    event_rate: float | None
    """Null if it is withheld, as is the earlier one."""
    earlier_event_rate: float | None


class Stability(ResultModel):
    reference: str | None = None
    """The period that the others are compared with. Its own PSI is 0."""
    reference_sample: str | None = None
    """The name of the sample that takes the place of a reference period."""
    floor: float | None = None
    periods: list[PeriodVolume] = Field(default_factory=list)
    flags: list[FlagRate] = Field(default_factory=list)
    unlabelled_checks: list[UnlabelledCheck] = Field(default_factory=list)
    event_rate_fall: EventRateFall | None = None
    bins: list[PsiBins] = Field(default_factory=list)
    psi: list[Psi] = Field(default_factory=list)
    input_psi: list[InputPsi] = Field(default_factory=list)
    input_shares: list[InputShares] = Field(default_factory=list)
    """One for each input that was compared, first those that moved most."""
    material_psi: float | None = None
    """Null when drift was not tested."""
    drifted: list[Drift] = Field(default_factory=list)
    """The largest PSI first."""
