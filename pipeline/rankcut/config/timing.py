"""`data.timing`: when each of a case's rows was scored, and how long before the onset an alert helps."""

from datetime import timedelta
from typing import Literal

from pydantic import field_validator

from rankcut.config.fields import Choice, ConfigModel, Duration, Text
from rankcut.config.ranges import two_ends


class UsefulTime(ConfigModel):
    between: tuple[Duration, Duration]
    """The shortest and the longest lead that helps, ends included, as in `[1 hour, 12 hours]`."""

    _has_two_ends = two_ends("lengths of time, as in [0 hours, 12 hours].")

    @field_validator("between")
    @classmethod
    def _rises(cls, ends: tuple[timedelta, timedelta]) -> tuple[timedelta, timedelta]:
        if ends[0] > ends[1]:
            raise ValueError("has the longer lead first. Put the shorter one first, as in [0 hours, 12 hours].")
        return ends


class Timing(ConfigModel):
    at: Text
    """The column that says when each row was scored: times, or numbers in `unit`."""
    onset: Text
    """The column that says when the event began, in the same form. Only an event needs one."""
    unit: Choice[Literal["seconds", "minutes", "hours", "days", "weeks"]] | None = None
    """What the two columns count, if they hold numbers."""
    format: Text | None = None
    """How the times are spelled, such as `%d/%m/%Y %H:%M`. ISO times need none."""
    useful: UsefulTime | None = None
    """How long before the onset an alert helps. Default: any time up to it."""
    snooze: Duration = timedelta(0)
    """How long an alert silences its case, such as `8 hours`. Default: every flagged row alerts."""

    @property
    def shortest_lead(self) -> timedelta:
        return self.useful.between[0] if self.useful else timedelta(0)

    @property
    def longest_lead(self) -> timedelta | None:
        return self.useful.between[1] if self.useful else None
