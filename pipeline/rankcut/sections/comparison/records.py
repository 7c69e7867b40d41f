"""What changed since an earlier report."""

from datetime import date
from typing import Literal

from pydantic import Field

from rankcut.records.base import ResultModel


class AssumptionChange(ResultModel):
    """`before` is null for a new assumption, and `after` for one that is gone."""

    id: str
    title: str
    before: str | None
    after: str | None


class NumberChange(ResultModel):
    section: str
    subject: str
    measure: str
    kind: Literal["count", "share", "number", "cost"]
    unit: str | None = None
    before: float | None
    after: float | None


class PreferenceChange(ResultModel):
    scenario: str
    cost_scheme: str
    before: str
    after: str


class Comparison(ResultModel):
    """What changed since an earlier report. `as_of` is null when there was none to compare with."""

    title: str | None = None
    as_of: date | None = None
    assumptions: list[AssumptionChange] = Field(default_factory=list)
    numbers: list[NumberChange] = Field(default_factory=list)
    preferred: list[PreferenceChange] = Field(default_factory=list)
