"""A finding: something that a review asked to have put right."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from rankcut.config.fields import Choice, ConfigModel, Name, Text, shown


def _day(value: Any) -> date:
    with suppress(TypeError, ValueError):
        return date.fromisoformat(value)
    raise ValueError(f"is {shown(value)}, but must be a date in the form 2026-09-30.")


class FindingConfig(ConfigModel):
    id: Name
    """Its reference, such as `F-12`. It is followed from one report to the next by this."""
    title: Text
    """What is to be done."""
    severity: Choice[Literal["critical", "high", "medium", "low"]]
    """How much it matters."""
    owner: Name
    """Who is to do it."""
    due: Annotated[date, BeforeValidator(_day)]
    """The last day for it, such as `2026-09-30`. An open finding is overdue on any later as-of date."""
    status: Choice[Literal["open", "closed"]] = "open"
    """Close a finding before you delete it, or the next report says that it vanished."""
