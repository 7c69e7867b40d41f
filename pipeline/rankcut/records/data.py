"""Where the rows came from, and what became of them."""

from typing import Literal

from pydantic import Field

from rankcut.records.base import Count, ResultModel

SMALL_BELOW = 30
MISSING_LABEL = "missing label"  # the reason under which a row with no outcome is left out
ONLY_SCORED = "scored, but id not in"  # and how it starts when only a model's own file has the row
COMBINED = "combined with other rows of the same"  # how the reason starts for a row that is part of a case
JOINED = "joined to another model's row of the same"  # and for one of a long file
DATA_FRAME = "data frame"  # the name of an input that a program passed in memory
PREVIOUS_REPORT = "previous report"  # the role of the results that a report is compared with


class Input(ResultModel):
    role: str
    """What it supplied, such as "labels and scores" or "previous report"."""
    name: str
    """Its path as the config gives it, or the kind of source if it is not a file."""
    sha256: str
    """Of the file's bytes, or of the rows that a query, table or frame gave."""
    bytes: int | None = None
    query: str | None = None
    reading: str | None = None
    """How it was read, such as "CSV, semicolons, decimal comma, header on line 3"."""
    table: str | None = None
    """The Delta table that the file is part of."""
    version: int | None = None
    """The version of that table that was read."""


class Exclusion(ResultModel):
    reason: str
    rows: int

    @property
    def is_part_of_a_case(self) -> bool:
        """Whether these rows were not dropped, but made into cases with others."""
        return self.reason.startswith((COMBINED, JOINED))


class Unlabelled(ResultModel):
    """Rows that count in volumes, flag rates and drift, and in nothing that needs an outcome."""

    reason: Literal["no_outcome", "immature"]
    """Their label is empty, or their outcome window had not ended by the as-of date."""
    rows: int
    weight: Count
    periods: list[str]
    """The periods that have any of them, in time order."""


class Data(ResultModel):
    """rows_read is rows_used plus the unlabelled and the excluded rows, each counted under one reason."""

    label: str | None
    """Null when no row has an outcome, as are the event, the non-event and the prevalence."""
    event: str | None
    non_event: str | None
    rows_read: int
    rows_used: int
    """The rows with an outcome."""
    events: int
    non_events: int
    excluded: list[Exclusion]
    event_weight: Count
    """The sum of the events' weights; without weights, their number."""
    non_event_weight: Count
    prevalence: float | None
    """Weighted."""
    small_below: int = SMALL_BELOW
    unlabelled: list[Unlabelled] = Field(default_factory=list)
    outcome_window: str | None = None
    """Its length, such as "12 months"."""

    @property
    def is_weighted(self) -> bool:
        labelled = (self.event_weight, self.non_event_weight) != (self.events, self.non_events)
        return labelled or any(group.weight != group.rows for group in self.unlabelled)
