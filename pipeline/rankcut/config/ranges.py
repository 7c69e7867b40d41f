"""A value that is known only to lie between two others."""

from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter, WithJsonSchema, field_validator

from rankcut.config.fields import ConfigModel, Money, OpenShare, Prevalence, Share


def two_ends(wanted: str) -> Any:
    """The validator of a `between` that is not a pair. `wanted` ends its message."""

    def check(ends: Any) -> Any:
        if not isinstance(ends, list | tuple) or len(ends) != 2:
            raise ValueError(f"must be a list of two {wanted}")
        return ends

    return field_validator("between", mode="before")(check)


class ValueRange(ConfigModel):
    between: tuple[Money, Money]

    _has_two_ends = two_ends("numbers, as in [800, 3000]. Write no thousands separator.")

    @field_validator("between")
    @classmethod
    def _rises(cls, ends: tuple[float, float]) -> tuple[float, float]:
        low, high = ends
        if low == high:
            raise ValueError(f"has {low:g} at both ends. Write the one value in place of the range.")
        if low > high:
            raise ValueError(f"runs from {low:g} down to {high:g}. Put the lower end first.")
        return ends


class ShareRange(ValueRange):
    between: tuple[OpenShare, OpenShare]


class ClosedShareRange(ValueRange):
    between: tuple[Share, Share]


def _value_or_range(single: Any, ranged: type[ValueRange]) -> PlainValidator:
    """A mapping is a range, and anything else one value. So an error speaks only of the form that was written."""
    one_value = TypeAdapter(single)

    def validate(value: Any) -> Any:
        if isinstance(value, list):
            raise ValueError("is a list. For a range, write {between: [low, high]}.")
        return (
            ranged.model_validate(value) if isinstance(value, dict | ValueRange) else one_value.validate_python(value)
        )

    return PlainValidator(validate)


RANGE_ENDS = {"type": "array", "items": {"type": ["number", "string"]}, "minItems": 2, "maxItems": 2}
_SCHEMA = WithJsonSchema(
    {
        "type": ["number", "string", "object"],
        "properties": {"between": RANGE_ENDS},
        "required": ["between"],
        "additionalProperties": False,
    }
)
MoneyOrRange = Annotated[float | ValueRange, _value_or_range(Money, ValueRange), _SCHEMA]
ShareOrRange = Annotated[float | ValueRange, _value_or_range(Share, ClosedShareRange), _SCHEMA]
PrevalenceOrRange = Annotated[float | ValueRange | None, _value_or_range(Prevalence, ShareRange), _SCHEMA]


def ends_of(value: float | ValueRange | None) -> tuple[float, float] | None:
    return value.between if isinstance(value, ValueRange) else None


def midpoint(value: float | ValueRange) -> float:
    return sum(value.between) / 2 if isinstance(value, ValueRange) else value
