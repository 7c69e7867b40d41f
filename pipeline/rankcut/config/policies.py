"""Actions, and the policies that give each case one of them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator, TypeAdapter, WithJsonSchema, model_validator

from rankcut.config import bounds
from rankcut.config.fields import ConfigModel, Name, Number, Several, Text, shown
from rankcut.config.segments import GroupName
from rankcut.config.thresholds import CellName, WithThresholds

PolicyKind = Literal["steps", "recorded", "thresholds", "min_cost", "expected_cost"]
DEFAULT_ACTIONS = ("pass", "flag")


def _two_to_six(actions: tuple[str, ...]) -> tuple[str, ...]:
    if not 2 <= len(actions) <= bounds.ACTIONS:
        raise ValueError(
            f"lists {len(actions)}, but must list 2 to {bounds.ACTIONS} actions, mildest first, "
            "as in [approve, review, decline]."
        )
    return actions


Actions = Annotated[Several[Name], AfterValidator(_two_to_six)]


class StepConfig(ConfigModel):
    action: Name
    """One of `actions`."""
    when: Text
    """A SQL condition, in the language of `data.where`. A null result is a missing value."""


class ExpectedCost(ConfigModel):
    cost_scheme: Name
    """The name of the cost scheme whose prices decide."""


class TunedThresholds(ConfigModel):
    min_cost: CellName


StatedThresholds = dict[Name, Number]
_STATED = TypeAdapter(StatedThresholds)


def _stated_or_tuned(value: Any) -> dict[str, float] | TunedThresholds:
    """Only the form that was written is validated, so that an error speaks of it alone."""
    if not isinstance(value, dict):
        raise ValueError(
            f"is {shown(value)}, but must give each action's threshold, as in {{review: 0.1, decline: 0.6}}, "
            "or be {min_cost: {scenario: ..., cost_scheme: ...}}."
        )
    if "min_cost" not in value:
        return _STATED.validate_python(value)
    if len(value) > 1:
        raise ValueError("takes min_cost alone, which tunes every action's threshold. Remove the rest, or min_cost.")
    return TunedThresholds.model_validate(value)


_CELL_SCHEMA = {
    "type": "object",
    "properties": {"scenario": {"type": "string"}, "cost_scheme": {"type": "string"}},
    "required": ["scenario", "cost_scheme"],
    "additionalProperties": False,
}
StatedOrTuned = Annotated[
    dict[str, float] | TunedThresholds,
    PlainValidator(_stated_or_tuned),
    WithJsonSchema(
        {
            "type": "object",
            "properties": {"min_cost": _CELL_SCHEMA},
            "additionalProperties": {"type": ["number", "string"]},
        }
    ),
]


class PolicyConfig(WithThresholds):
    name: Name
    """Its name in the report."""
    model: Name | None = None
    """The model whose scores it uses. With `steps` or `column`, it orders a full queue and has its fitness reported."""
    steps: Annotated[Several[StepConfig], Field(max_length=bounds.STEPS)] = ()
    """The first step that holds gives its action. If none does, the case gets the mildest."""
    column: Text | None = None
    """The column that records the action taken. Letter case and surrounding spaces are ignored."""
    written_thresholds: Annotated[StatedOrTuned | None, Field(alias="thresholds")] = None
    """By action, as `{review: 0.1, decline: 0.6}`; or `{min_cost: {scenario: ..., cost_scheme: ...}}` to tune them."""
    by: Text | None = None
    """A column, or one of `data.segments`, whose groups have thresholds of their own."""
    group_thresholds: dict[GroupName, StatedThresholds] = Field(default_factory=dict)
    """With `by`: stated thresholds for some groups, as `{web: {review: 0.05}}`. The other groups use `thresholds`."""
    expected_cost: ExpectedCost | None = None
    """Gives each case the action that costs least at the model's probability and the case's own amounts."""
    source: Text | None = None
    """Where the policy comes from."""

    @classmethod
    def _written_thresholds(cls, settings: Any) -> Iterable[Any]:
        return (settings.get("thresholds") or {}).values()

    @property
    def percent_thresholds(self) -> list[float]:
        """Its thresholds, if they were written as 5% and not as 0.05."""
        return list((self.thresholds or {}).values()) if self.is_percentage else []

    @model_validator(mode="after")
    def _one_kind(self) -> "PolicyConfig":
        if sum(map(bool, (self.steps, self.column, self.written_thresholds is not None, self.expected_cost))) != 1:
            raise ValueError("needs exactly one of steps, column, thresholds and expected_cost.")
        return self

    @property
    def thresholds(self) -> dict[str, float] | None:
        """The stated thresholds, by action. With `by`, they serve the groups that `group_thresholds` leaves out."""
        return self.written_thresholds if isinstance(self.written_thresholds, dict) else None

    @property
    def min_cost(self) -> CellName | None:
        """The cell in which the thresholds are tuned."""
        return self.written_thresholds.min_cost if isinstance(self.written_thresholds, TunedThresholds) else None

    @property
    def kind(self) -> PolicyKind:
        if self.steps:
            return "steps"
        if self.column:
            return "recorded"
        if self.expected_cost:
            return "expected_cost"
        return "min_cost" if self.min_cost else "thresholds"

    @property
    def group_key(self) -> str:
        """What the groups of `by` are filed under in `Sample.slices`. No column's name can clash with it."""
        return f"\0by {self.name}\0{self.by}"
