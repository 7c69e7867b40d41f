"""Scenarios and cost schemes: the two axes of the decision grid."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter, WithJsonSchema, model_validator

from rankcut.config.fields import Capacity, ConfigModel, Name, Population, Text
from rankcut.config.prices import FOUR_PRICES, PriceInput, PriceName
from rankcut.config.ranges import RANGE_ENDS, MoneyOrRange, PrevalenceOrRange, ShareOrRange, ends_of, midpoint
from rankcut.text.money import NO_UNIT

_ONE_CAPACITY, _CAPACITIES = TypeAdapter[float](Capacity), TypeAdapter(dict[Name, Capacity])
Capacities = Annotated[
    float | dict[str, float],
    PlainValidator(lambda value: (_CAPACITIES if isinstance(value, dict) else _ONE_CAPACITY).validate_python(value)),
    WithJsonSchema({"type": ["number", "string", "object"], "additionalProperties": {"type": ["number", "string"]}}),
]


class ScenarioConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    stated_prevalence: PrevalenceOrRange = Field(alias="prevalence")
    """The share of cases that are events: `0.02`, `2%`, `{between: [1%, 3%]}`, or `observed` for the sample's own."""
    population: Population | None = None
    """The number of cases. Default: the sample's size."""
    capacity: Capacities | None = None
    """The most flagged cases that can be worked, or the most for each action, as in `{review: 2000}`."""
    source: Text | None = None
    """Where these figures come from."""

    @property
    def prevalence(self) -> float | None:
        """The stated value, or the midpoint of its range. None stands for the sample's own."""
        return None if self.stated_prevalence is None else midpoint(self.stated_prevalence)

    @property
    def prevalence_range(self) -> tuple[float, float] | None:
        return ends_of(self.stated_prevalence)

    def capacities(self, actions: Sequence[str]) -> dict[str, float]:
        """The capacity of each action that has one."""
        if isinstance(self.capacity, dict):
            return self.capacity
        return {} if self.capacity is None else {actions[1]: self.capacity}


def _add_range_key(schema: dict[str, Any]) -> None:
    schema["x-short-form"] = ["number", "string"]
    schema["properties"]["between"] = RANGE_ENDS | {
        "description": "Alone: the lowest and highest that a fixed cost can be."
    }


class PriceConfig(ConfigModel, json_schema_extra=_add_range_key):
    """A number, a range such as `{between: [800, 3000]}`, or a mapping that makes the cost differ from case to case."""

    column: Text | None = None
    """A column of amounts, none of them negative."""
    times: MoneyOrRange = 1.0
    """The cost is the amount times this factor, which may be a range."""
    fixed: MoneyOrRange | None = None
    """A sum that is added for each case, which may be a range."""

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        if isinstance(value, dict) and "between" in value:
            if len(value) > 1:
                raise ValueError("takes `between` alone. With a column, write times: {between: [0.4, 0.8]}.")
            return {"fixed": value}
        if isinstance(value, dict) and not value.get("column") and (list(value) != ["fixed"] or value["fixed"] is None):
            raise ValueError("must be a number, a range, or name a column, as in {column: amount, times: 0.6}.")
        return value if isinstance(value, dict | PriceConfig) else {"fixed": value}

    def inputs(self, price: PriceName, action: str | None = None) -> Iterator[PriceInput]:
        if self.fixed is not None:
            yield PriceInput(price, midpoint(self.fixed), action, None, ends_of(self.fixed), bool(self.column))
        if self.column:
            yield PriceInput(price, midpoint(self.times), action, self.column, ends_of(self.times))


class ActionPrices(ConfigModel):
    cost: PriceConfig | None = None
    """What the action costs for every case that gets it. Default: 0."""
    stops: ShareOrRange | None = None
    """The share of an event's loss that it prevents, or a range. Only the mildest action may leave it out."""
    harm: PriceConfig | None = None
    """What it costs, beyond `cost`, when the case is a non-event. Default: 0."""

    def inputs(self, action: str) -> Iterator[PriceInput]:
        yield from self.cost.inputs("cost", action) if self.cost else ()
        if self.stops is not None:
            yield PriceInput("stops", midpoint(self.stops), action, between=ends_of(self.stops))
        yield from self.harm.inputs("harm", action) if self.harm else ()


class CostSchemeConfig(ConfigModel):
    name: Name
    """Its name in the report."""
    unit: Name = NO_UNIT
    """The unit of its costs, such as EUR."""
    loss: PriceConfig | None = None
    """The cost of an event on which nothing is done."""
    actions: dict[Name, ActionPrices] = Field(default_factory=dict)
    """With `loss`: each action's `cost`, `stops` and `harm`."""
    false_positive: PriceConfig | None = None
    """In place of `loss` and `actions`, with two actions: the cost of flagging a non-event."""
    false_negative: PriceConfig | None = None
    """With `false_positive`: the cost of missing an event."""
    true_positive: PriceConfig | None = None
    """The cost of flagging an event. A benefit is a negative cost. Default: 0."""
    true_negative: PriceConfig | None = None
    """The cost of passing a non-event. Default: 0."""
    source: Text | None = None
    """Where these costs come from."""

    @property
    def inputs(self) -> list[PriceInput]:
        """Every number that was typed."""
        names: list[PriceName] = ["loss", *FOUR_PRICES]
        own = [each for name in names if (price := getattr(self, name)) for each in price.inputs(name)]
        return own + [each for action, prices in self.actions.items() for each in prices.inputs(action)]

    @property
    def ranges(self) -> list[PriceInput]:
        """The numbers that are known only as a range."""
        return [each for each in self.inputs if each.between]

    def corners(self) -> list[list[PriceInput]]:
        """The inputs at every combination of their ranges' ends. Without a range, there is one."""
        ends = [[replace(each, value=end) for end in each.between] if each.between else [each] for each in self.inputs]
        return list(map(list, product(*ends)))

    def amount_columns(self, event: bool) -> list[str]:
        """The columns that the prices of one class read."""
        prices = {"cost", "loss" if event else "harm", *(name for name, at in FOUR_PRICES.items() if at[0] == event)}
        return [each.column for each in self.inputs if each.column and each.price in prices]

    @property
    def miss_column(self) -> str | None:
        """The column that prices an event on which nothing is done."""
        price = self.loss or self.false_negative
        return price.column if price else None

    @property
    def per_case(self) -> bool:
        return any(each.column for each in self.inputs)
