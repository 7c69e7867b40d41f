"""What would change with another rule, or with another threshold."""

from pydantic import ConfigDict, Field

from rankcut.records.base import Count, Record, ResultModel


class SwappedAmount(ResultModel):
    """The sum of one amount column over the swapped events, or over the swapped non-events."""

    column: str
    of_events: bool
    added: float | None
    dropped: float | None


class Move(ResultModel):
    """The sample's cases to which the champion gives one action, and the other rule another."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    old: str = Field(alias="from")
    to: str
    events: Count | None
    non_events: Count | None
    unknown: Count | None = 0
    """Cases with no outcome, the immature apart."""
    loss: float | None = None
    """What these events cost if nothing is done, under the swap's cost scheme."""
    saving: float | None = None
    """On the cases with an outcome, under that scheme."""


class Swap(Record):
    """The sample's cases that a rule flags and the champion does not (added), and the reverse (dropped)."""

    rule: str
    champion: str
    added_events: Count | None
    added_non_events: Count | None
    dropped_events: Count | None
    dropped_non_events: Count | None
    added_unknown: Count | None = 0
    """Cases with no outcome, the immature apart."""
    dropped_unknown: Count | None = 0
    amounts: list[SwappedAmount]
    moves: list[Move] = Field(default_factory=list)
    """Old action by new action, for every pair that has a case."""
    cost_scheme: str | None = None
    """The first, which prices the moves."""
    withheld: bool = False
    """One of its counts is small, so all its figures are null for privacy."""


class CutoffStep(ResultModel):
    """One threshold, in-sample and at the sample's prevalence."""

    threshold: float
    rules: list[str]
    """The model's rules that flag these very cases. Empty for a round threshold between them."""
    flag_rate: float
    flag_rate_with_unknown: float | None = None
    """Where outcomes are unknown: the share flagged once the cases that have none are counted too."""
    pass_rate: float
    event_rate_passed: float | None
    """Null when no case is passed."""
    marginal_event_rate: float | None
    """Among the cases that this step flags and the one before does not. Null when there are none."""
    sensitivity: float
    costs: list[float]
    """Under each of the table's cost schemes, with a full queue worked."""
    within_capacity: bool


class CutoffTable(Record):
    """One model's thresholds, from the one that flags fewest."""

    model: str
    comparison: str
    """How a score is held against a round threshold."""
    scenario: str
    """The one that is costed: that with the prevalence nearest to the sample's."""
    cost_schemes: list[str]
    steps: list[CutoffStep]
