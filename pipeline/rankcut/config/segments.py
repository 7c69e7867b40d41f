"""The entries of `data.segments`: a column, a column cut into bands, or several columns crossed."""

import re
from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, model_validator

from rankcut.config import bounds
from rankcut.config.fields import ConfigModel, Number, Several, Text
from rankcut.text.spelling import stated

CROSSED = " × "  # joins the names of crossed columns, and their values
WHOLE_NUMBER = r"0|-?[1-9][0-9]*"
POINT_ZEROS = r"\.(?:00?|0{4,})"  # three zeros could be thousands


def _as_intake_spells_it(group: str) -> str:
    """1.0 names the group 1, in a cross too."""
    return CROSSED.join(re.sub(rf"^({WHOLE_NUMBER}){POINT_ZEROS}$", r"\1", part) for part in group.split(CROSSED))


GroupName = Annotated[Text, AfterValidator(_as_intake_spells_it)]


def _ascending(edges: tuple[float, ...]) -> tuple[float, ...]:
    if len(edges) > (most := bounds.SLICES_PER_COLUMN - 2):  # one more band than edges, and one for missing values
        raise ValueError(f"has {len(edges):,} edges, but the limit is {most}. Use wider bands.")
    for lower, upper in pairwise(edges):
        if lower >= upper or stated(lower) == stated(upper):
            raise ValueError(f"has {stated(upper)} after {stated(lower)}, but each edge must be above the one before.")
    return edges


Edges = Annotated[Several[Number], AfterValidator(_ascending)]


class SegmentColumn(ConfigModel, json_schema_extra={"x-short-form": ["string"]}):
    column: Text
    """One of the crossed columns. A bare name will do."""
    edges: Edges = ()
    """Where its bands start. Default: the edges that it has as a segment of its own, if any."""

    @model_validator(mode="before")
    @classmethod
    def _from_column(cls, value: Any) -> Any:
        return value if isinstance(value, dict | cls) else {"column": value}

    @property
    def bands(self) -> list[str]:
        """The bands' names, lowest first. Each band includes its lower edge."""
        edges = [stated(edge) for edge in self.edges]
        inner = [f"{lower} to under {upper}" for lower, upper in pairwise(edges)]
        return [f"under {edges[0]}", *inner, f"{edges[-1]} and over"] if edges else []


class SegmentConfig(ConfigModel, json_schema_extra={"x-short-form": ["string"]}):
    column: Text | None = None
    """The column whose values make the groups. A bare name will do."""
    edges: Edges = ()
    """Cuts a column of numbers into bands: `[40, 65]` gives "under 40", "40 to under 65" and "65 and over"."""
    cross: Several[SegmentColumn] = ()
    """In place of `column`: two or more columns, with a group for each combination, such as "Asian × Female"."""
    reference: GroupName | None = None
    """The group that the others' rates are divided by. Default: the largest."""

    @model_validator(mode="before")
    @classmethod
    def _from_column(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"column": value}

    @model_validator(mode="after")
    def _column_or_cross(self) -> "SegmentConfig":
        if bool(self.column) == bool(self.cross):
            raise ValueError("needs exactly one of column and cross.")
        if self.cross and self.edges:
            raise ValueError("has edges beside cross. Give them to one column, as in {column: age, edges: [40, 65]}.")
        if self.cross and not 2 <= len({name.casefold() for name in self.columns}) == len(self.cross):
            raise ValueError("must cross two or more columns, each of them once.")
        return self

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.column else [each.column for each in self.cross]

    @property
    def name(self) -> str:
        """What the results and a limit's `by` call it."""
        return CROSSED.join(self.columns)

    def parts(self, segments: "tuple[SegmentConfig, ...]") -> list[SegmentColumn]:
        """The columns that it is made of, each with the edges that apply, given all the config's segments."""
        own = {segment.column: segment.edges for segment in (*segments, self)}
        edges = [each.edges for each in self.cross] or [self.edges]
        return [
            SegmentColumn.model_construct(column=name, edges=given or own.get(name, ()))
            for name, given in zip(self.columns, edges, strict=True)
        ]
