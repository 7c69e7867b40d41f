"""Scenarios and cost schemes: the two axes of the decision grid."""

from typing import Any

from pydantic import model_validator

from rankcut.config.fields import Capacity, ConfigModel, Money, Name, Population, Prevalence, Text


class ScenarioConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    prevalence: Prevalence
    """The share of cases that are events: `0.02`, `2%`, or `observed` for the sample's own."""
    population: Population | None = None
    """The number of cases. Default: the sample's size."""
    capacity: Capacity | None = None
    """The most cases that can be flagged."""
    source: Text | None = None
    """Where these figures come from."""


class PriceConfig(ConfigModel, json_schema_extra={"x-short-form": ["number", "string"]}):
    """A number, or a mapping that makes the cost differ from case to case."""

    column: Text | None = None
    """A column of amounts, none of them negative."""
    times: Money = 1.0
    """The cost is the amount times this factor."""

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        """A fixed cost is a factor with no column."""
        if isinstance(value, dict) and not value.get("column"):
            raise ValueError("must be a number, or name a column, as in {column: amount, times: 0.6}.")
        return value if isinstance(value, dict | PriceConfig) else {"times": value}


FREE = PriceConfig.model_construct(times=0.0)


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
