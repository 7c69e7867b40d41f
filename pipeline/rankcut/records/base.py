"""What all records in results.json share."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Interval = tuple[float, float]  # 95%
Points = list[tuple[float, float]]  # x and y, thinned for drawing
Count = int | float  # a float only when it is a sum of weights
SliceName = tuple[str, str]  # its column and its value
Status = Literal["checked", "contradicted", "declared"]  # of an assumption
EMPTY = "(empty)"  # the slice that holds the rows with no value
POOL = "(small groups)"  # the slice that holds the values that are too rare to be named
WITHHELD = "Withheld for privacy."  # the reason for a null that hides a small count, or that would give one away


def as_count(value: float) -> Count:
    """A whole number prints as one, whatever rounding it met on the way."""
    return round(value) if abs(value - round(value)) <= 1e-13 * abs(value) else float(value)


def retired() -> Any:
    """A field that only the runs of earlier releases have. It is written only where it has a value."""
    return Field(default=None, exclude_if=lambda value: value is None, description="Only in formats 1 and 2.")


class ResultModel(BaseModel):
    """A frozen mapping in results.json."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Record(ResultModel):
    """Numbers, with what they rest on."""

    assumptions: list[str]
    """Ids in the register."""
    undefined: dict[str, str] = Field(default_factory=dict)
    """For a field that is null because it is undefined, the reason."""


class Notice(ResultModel):
    code: str
    section: str
    message: str
    warning: bool = False
    """The config may not say what its author meant, so the first page and the email show it too."""


class Slice(Record):
    """The rows with one value of a segment column, or in one period."""

    by: str
    value: str
    is_period: bool
    rows: int | None
    events: int | None
    small: bool
    """Its rarer class is worth fewer independent cases than `data.small_below`, given any weights and clusters."""
    withheld: bool = False
    """Its figures are null for privacy."""
