"""The ways to write a threshold: a number, a method's name, or a method with its setting."""

from collections.abc import Iterable
from typing import Any, Literal, Self, cast

from pydantic import ModelWrapValidatorHandler, model_validator

from rankcut.config.fields import ConfigModel, Name, Number, Share, shown
from rankcut.text.hints import did_you_mean

Method = Literal[
    "fixed",
    "youden",
    "closest_top_left",
    "min_sensitivity",
    "min_specificity",
    "min_precision",
    "max_flagged",
    "min_cost",
]
BARE_METHODS = ("youden", "closest_top_left")


class CellName(ConfigModel):
    scenario: Name
    """The name of a scenario."""
    cost_scheme: Name
    """The name of a cost scheme."""


class WithThresholds(ConfigModel):
    """Settings that remember how their stated thresholds were written, which is lost once those are numbers."""

    _is_percentage: bool = False

    @classmethod
    def _written_thresholds(cls, settings: Any) -> Iterable[Any]:
        """The thresholds among valid settings, as written."""
        raise NotImplementedError

    @model_validator(mode="wrap")
    @classmethod
    def _note_percentage(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        valid = handler(value)
        if isinstance(value, dict | str):
            valid._is_percentage = any(str(each).strip().endswith("%") for each in cls._written_thresholds(value))
        return valid

    @property
    def is_percentage(self) -> bool:
        """Whether a threshold was written as 5%, and not as 0.05."""
        return self._is_percentage


class Threshold(WithThresholds, json_schema_extra={"x-short-form": ["number", "string"]}):
    """A number, `youden`, `closest_top_left`, or a mapping with one of these keys."""

    fixed: Number | None = None
    """A stated threshold. A bare number means the same."""
    method: Literal["youden", "closest_top_left"] | None = None
    """A method that needs no setting. Its bare name means the same."""
    min_sensitivity: Share | None = None
    """Flag the fewest cases that catch this share of events."""
    min_specificity: Share | None = None
    """Catch the most events while passing this share of non-events."""
    min_precision: Share | None = None
    """Catch the most events while this share of flags is right, at the sample's prevalence."""
    max_flagged: Share | None = None
    """Catch the most events while flagging at most this share of the sample."""
    min_cost: CellName | None = None
    """The cheapest threshold for one scenario and cost scheme, within the scenario's capacity."""
    name: Name | None = None
    """A name for its rule, beside one of the keys above, as in `{fixed: 0.1, name: strict}`."""

    @classmethod
    def _written_thresholds(cls, settings: Any) -> Iterable[Any]:
        return [settings.get("fixed") if isinstance(settings, dict) else settings]

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        if isinstance(value, dict):
            if sum(setting is not None for key, setting in value.items() if key != "name") != 1:
                raise ValueError("must hold exactly one method with its setting. For several, write a list.")
            return value
        word = str(value).strip().lower()
        if word in BARE_METHODS:
            return {"method": word}
        if word in cls.model_fields and word != "name":
            raise ValueError(f"is {word}, which needs a setting. Write {{{word}: ...}}.")
        if word[:1].isalpha():
            raise ValueError(f"is {shown(value)}, but must be a number or a method. {did_you_mean(word, BARE_METHODS)}")
        return {"fixed": value}

    @property
    def kind(self) -> Method:
        return self.method or cast(Method, next(key for key, value in self if value is not None))

    @property
    def target(self) -> float | None:
        """The bound of a constrained method."""
        bounds = (self.min_sensitivity, self.min_specificity, self.min_precision, self.max_flagged)
        return next((bound for bound in bounds if bound is not None), None)

    @property
    def label(self) -> str:
        """What tells this threshold from the model's others, in a rule's name."""
        if self.fixed is not None:
            return repr(self.fixed).removesuffix(".0")
        if self.min_cost:
            return f"min cost, {self.min_cost.scenario}, {self.min_cost.cost_scheme}"
        words = "Youden" if self.kind == "youden" else self.kind.replace("_", " ")
        return words if self.target is None else f"{words} {self.target * 100:.10g}%"
