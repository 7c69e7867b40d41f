"""What leaving the rule in use would save, and whether to."""

from typing import Literal

from rankcut.records.base import Count, Interval, Record, ResultModel, retired
from rankcut.sections.decision.records.alternatives import Swap
from rankcut.sections.decision.records.costs import InputChange, Projection, RuleCost
from rankcut.sections.decision.records.rules import Rule

Advice = Literal["keep", "switch", "retune", "depends", "undecided"]
Doubt = Literal["unknown_outcomes", "outcomes_on_one_side", "saving_changed"]


class Saving(Record):
    """In one cell, the champion's cost less another rule's."""

    scenario: str
    cost_scheme: str
    rule: str
    saving: float
    interval: Interval | None
    """Paired, and widened for the number of rivals. Null when nothing in the saving was measured."""
    level: float | None
    """The interval's confidence level."""
    usable: bool
    """Nothing bars the rule from being preferred."""
    clear: bool
    """The rule is usable, and the interval, or without one the saving, lies above 0."""
    beats_champion: bool
    """The rule is usable and cheaper."""
    from_queue_order: bool = False
    """Both rules give every case the same action, so the saving comes from the order of a full queue alone."""
    capacity_in_doubt: bool | None = retired()
    beats_clearly: bool | None = retired()


class Recommendation(Record):
    action: Advice
    rule: str | None
    """The champion for `keep` and `retune`, the rule to move to for `switch`, and otherwise null."""
    cause: Doubt | None = None
    """What makes it `undecided`, if that is not sampling error."""


class RetunedCell(ResultModel):
    """The retuned rule in one cell."""

    scenario: str
    cost_scheme: str
    cost: RuleCost
    tipping_points: list[InputChange]
    """Where the champion would be cheaper again."""


class Retune(Record):
    """The champion at the thresholds of least regret. It is stored only where its saving is clear and large enough."""

    rule: Rule
    savings: list[Saving]
    projections: list[Projection]
    cells: list[RetunedCell]
    swap: Swap | None


class SinceChange(Record):
    """The savings and the recommendation again, on the periods since a saving, or else a rate, changed."""

    first_period: str
    last_period: str
    events: int | None
    """Rows. If they would give away a withheld period's, this is null and there are no savings."""
    savings: list[Saving]
    recommendation: Recommendation | None
    differs: bool | None
    """Whether that recommendation has another action or rule than the whole sample's."""
    changed_saving: str | None = None
    """The rival whose saving has changed in a way that bears on the advice. Null if there is none."""
    whole_sample: Recommendation | None = None
    """What all the periods together advise."""


class UnknownOutcomes(Record):
    """One rule against the champion on the sample as it is: rows with no outcome included, before any capacity."""

    cost_scheme: str
    rule: str
    cases: Count | None
    """Those with no outcome that the two rules treat differently. A small count is null for privacy."""
    milder: Count | None
    """The part of `cases` to which this rule gives the milder action."""
    sample_cases: Count
    """All the cases that the saving is for."""
    saving_bounds: Interval
    """With the event rate of `cases` at its worst for the rule, and at its best."""
    interval: Interval
    """The bounds, each moved outwards by its sampling error."""
    clear: bool
    """The interval lies above 0."""
    break_even_rate: float | None
    """The event rate of `cases` at which the saving is 0."""
    pays_below: bool | None
    """Whether the rule saves below that rate, and not above it."""
    trial_cases: int | None
    """How many of them, drawn at random, must have their outcome observed for an 80% chance of settling it."""


class CutOffRate(Record):
    """The event rate of the riskiest cases that the champion gives an outcome: the nearest evidence on the others."""

    rate: float
    cases: Count


class ThresholdMove(Record):
    """Only in formats 1 and 2: a cheaper threshold for the champion, found in-sample."""

    scenario: str
    cost_scheme: str
    threshold: float | None
    saving: float
    beyond_switching: float
