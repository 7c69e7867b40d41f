"""The keys of `data` that serve monitoring: the outcome window, the reference sample and the model's inputs."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from rankcut.config.fields import Choice, ConfigModel, Name, Several, Text, shown


def _calendar_length(value: Any) -> str:
    """A length of time in one spelling, such as "1 year" or "12 months"."""
    match = re.fullmatch(r"([1-9][0-9]{0,3}) *(day|week|month|quarter|year)s?", str(value).strip().lower())
    if not match:
        raise ValueError(f"is {shown(value)}, but must be a length of time such as '90 days' or '12 months'.")
    return f"{match[1]} {match[2]}{'' if match[1] == '1' else 's'}"


class OutcomeWindow(ConfigModel, json_schema_extra={"x-short-form": ["string"]}):
    length: Annotated[str, BeforeValidator(_calendar_length), WithJsonSchema({"type": "string"})]
    """How long an outcome takes to be final, in days, weeks, months, quarters or years, such as `12 months`."""
    start: Annotated[Text | None, Field(alias="from")] = None
    """The column of dates at which the window opens. Default: the period's column."""
    format: Text | None = None
    """How those dates are spelled, such as `%d/%m/%Y`. Default: the period's format, if the column is the same."""

    @model_validator(mode="before")
    @classmethod
    def _from_length(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"length": value}


class ReferenceSample(ConfigModel, json_schema_extra={"x-short-form": ["string", "array"]}):
    name: Name = "reference"
    """What the report calls it, such as `development`."""
    path: Several[Text]
    """Files with every model's scores, the inputs, and any weights or clusters. The label and the id are optional."""
    sheet: Text | None = None
    """The sheet of an Excel file."""
    where: Text | None = None
    """A SQL condition that selects its rows. `data.where` does not apply to them."""
    label: Text | None = None
    """Its column of outcomes, if today's rows have none or name it otherwise. Default: `data.label`, if it is there."""
    event: Text | None = None
    """With `label`: the value that marks an event."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"path": value}


class InputConfig(ConfigModel, json_schema_extra={"x-short-form": ["string"]}):
    column: Text
    """The column that holds one of the model's inputs. A bare name will do."""
    kind: Choice[Literal["text"]] | None = None
    """`text` gives each value a bin even if it reads as a number. Use it for codes: a branch's number, or `NA`."""
    format: Text | None = None
    """For dates that could be read day-first or month-first: how they are spelled, such as `%d/%m/%Y`."""

    @model_validator(mode="after")
    def _text_or_dates(self) -> "InputConfig":
        if self.kind and self.format:
            raise ValueError("has a format for dates, but is of the kind text. Remove one of the two.")
        return self

    @model_validator(mode="before")
    @classmethod
    def _from_column(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"column": value}
