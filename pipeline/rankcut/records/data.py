"""Where the rows came from, and what became of them."""

from rankcut.records.base import Count, ResultModel

SMALL_BELOW = 30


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


class Exclusion(ResultModel):
    reason: str
    rows: int


class Data(ResultModel):
    """rows_read is rows_used plus the excluded rows, each counted under one reason."""

    label: str
    event: str
    non_event: str
    rows_read: int
    rows_used: int
    events: int
    non_events: int
    excluded: list[Exclusion]
    event_weight: Count
    """The sum of the events' weights; without weights, their number."""
    non_event_weight: Count
    prevalence: float
    """Weighted."""
    small_below: int = SMALL_BELOW
