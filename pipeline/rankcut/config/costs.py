"""Scenarios and cost schemes: the two axes of the decision grid."""

from collections.abc import Mapping
from itertools import product
from typing import Any, Literal

from pydantic import Field, model_validator

from rankcut.config.fields import Capacity, ConfigModel, Name, Population, Text
from rankcut.config.ranges import RANGE_ENDS, MoneyOrRange, PrevalenceOrRange, ValueRange, ends_of

PriceKey = Literal["false_positive", "false_negative", "true_positive", "true_negative"]
OUTCOME_WORDS: dict[PriceKey, str] = {
    "false_positive": "a false alarm",
    "false_negative": "a missed event",
    "true_positive": "a caught event",
    "true_negative": "a correct pass",
}


class ScenarioConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    stated_prevalence: PrevalenceOrRange = Field(alias="prevalence")
    """The share of cases that are events: `0.02`, `2%`, `{between: [1%, 3%]}`, or `observed` for the sample's own."""
    population: Population | None = None
    """The number of cases. Default: the sample's size."""
    capacity: Capacity | None = None
    """The most cases that can be flagged."""
    source: Text | None = None
    """Where these figures come from."""

    @property
    def prevalence(self) -> float | None:
        """The stated value, or the midpoint of its range. None stands for the sample's own."""
        stated = self.stated_prevalence
        return stated.midpoint if isinstance(stated, ValueRange) else stated

    @property
    def prevalence_range(self) -> tuple[float, float] | None:
        return ends_of(self.stated_prevalence)


def _add_range_key(schema: dict[str, Any]) -> None:
    schema["x-short-form"] = ["number", "string"]
    schema["properties"]["between"] = RANGE_ENDS | {
        "description": "Alone: the lowest and highest that a fixed cost can be."
    }


class PriceConfig(ConfigModel, json_schema_extra=_add_range_key):
    """A number, a range such as `{between: [800, 3000]}`, or a mapping that makes the cost differ from case to case."""

    column: Text | None = None
    """A column of amounts, none of them negative."""
    stated_times: MoneyOrRange = Field(default=1.0, alias="times")
    """The cost is the amount times this factor, which may be a range."""

    @property
    def times(self) -> float:
        """The stated value, or the midpoint of its range."""
        return self.stated_times.midpoint if isinstance(self.stated_times, ValueRange) else self.stated_times

    @property
    def times_range(self) -> tuple[float, float] | None:
        return ends_of(self.stated_times)

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        """A fixed cost is a factor with no column."""
        if isinstance(value, dict) and "between" in value:
            if len(value) > 1:
                raise ValueError("takes `between` alone. With a column, write times: {between: [0.4, 0.8]}.")
            return {"times": value}
        if isinstance(value, dict) and not value.get("column"):
            raise ValueError("must be a number, a range, or name a column, as in {column: amount, times: 0.6}.")
        return value if isinstance(value, dict | PriceConfig) else {"times": value}


FREE = PriceConfig.model_construct(stated_times=0.0)


class CostSchemeConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    unit: Name = "cost units"
    """The unit of its costs, such as EUR."""
    false_positive: PriceConfig
    """The cost of flagging a non-event."""
    false_negative: PriceConfig
    """The cost of missing an event."""
    true_positive: PriceConfig = FREE
    """The cost of flagging an event. A benefit is a negative cost."""
    true_negative: PriceConfig = FREE
    """The cost of passing a non-event."""
    source: Text | None = None
    """Where these costs come from."""

    def prices(self, event: bool) -> tuple[PriceConfig, PriceConfig]:
        """What a case of one class costs when it is flagged, and when it is passed."""
        return (self.true_positive, self.false_negative) if event else (self.false_positive, self.true_negative)

    def amount_columns(self, event: bool) -> list[str]:
        return [price.column for price in self.prices(event) if price.column]

    @property
    def per_case(self) -> bool:
        return bool(self.amount_columns(True) or self.amount_columns(False))

    @property
    def ranges(self) -> dict[PriceKey, tuple[float, float]]:
        """The prices that are known only as a range."""
        return {key: ends for key in OUTCOME_WORDS if (ends := getattr(self, key).times_range)}

    def at(self, values: Mapping[PriceKey, float]) -> "CostSchemeConfig":
        """This scheme with some of its prices set to these values."""
        prices = {str(key): getattr(self, key).model_copy(update={"stated_times": v}) for key, v in values.items()}
        return self.model_copy(update=prices)

    def corners(self) -> list["CostSchemeConfig"]:
        """This scheme at every combination of its ranges' ends. Without a range, there is one."""
        return [self.at(dict(zip(self.ranges, ends, strict=True))) for ends in product(*self.ranges.values())]
