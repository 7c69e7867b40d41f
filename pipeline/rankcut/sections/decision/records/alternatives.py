"""What would change with another rule, or with another threshold."""

from rankcut.records.base import Count, Record, ResultModel


class SwappedAmount(ResultModel):
    """The sum of one amount column over the swapped events, or over the swapped non-events."""

    column: str
    of_events: bool
    added: float | None
    dropped: float | None


class Swap(Record):
    """The sample's cases that a rule flags and the champion does not (added), and the reverse (dropped)."""

    rule: str
    champion: str
    added_events: Count | None
    added_non_events: Count | None
    dropped_events: Count | None
    dropped_non_events: Count | None
    amounts: list[SwappedAmount]
    withheld: bool = False
    """One of its counts is small, so all its figures are null for privacy."""


class CutoffStep(ResultModel):
    """One threshold, in-sample and at the sample's prevalence."""

    threshold: float
    rules: list[str]
    """The model's rules that flag these very cases. Empty for a round threshold between them."""
    flag_rate: float
    pass_rate: float
    event_rate_passed: float | None
    """Null when no case is passed."""
    marginal_event_rate: float | None
    """Among the cases that this step flags and the one before does not. Null when there are none."""
    sensitivity: float
    costs: list[float]
    """Under each of the table's cost schemes."""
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
