"""What leaving the rule in use would save, and whether to."""

from typing import Literal

from rankcut.records.base import Interval, Record

Action = Literal["keep", "switch", "depends", "undecided"]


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
    """The rule is within capacity, and nothing else bars it from being preferred."""
    capacity_in_doubt: bool
    """The rule or the champion may lie either side of the capacity."""
    clear: bool
    """The rule is usable, capacity is not in doubt, and the interval, or without one the saving, lies above 0."""
    beats_champion: bool
    """The rule is usable, and it is cheaper or the champion is over capacity."""
    beats_clearly: bool
    """The saving is clear, or the champion is surely over capacity and the rule surely within it."""


class Recommendation(Record):
    action: Action
    rule: str | None
    """The champion for `keep`, the rule to move to for `switch`, and otherwise null."""


class SinceChange(Record):
    """The savings and the recommendation again, on the periods since carry-over was contradicted."""

    first_period: str
    last_period: str
    events: int | None
    """Rows. If they would give away a withheld period's, this is null and there are no savings."""
    savings: list[Saving]
    recommendation: Recommendation | None
    differs: bool | None
    """Whether that recommendation has another action or rule than the whole sample's."""


class ThresholdMove(Record):
    """A cell where another threshold of the champion's model costs less than every usable rule, all in-sample."""

    scenario: str
    cost_scheme: str
    threshold: float | None
    """With the fewest digits that flag the same cases."""
    saving: float
    """Against the champion."""
    beyond_switching: float
    """Against the cheapest usable rule, which may be the champion."""
