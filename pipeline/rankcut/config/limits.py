"""An amber or red limit on a metric."""

from typing import Annotated, Literal

from pydantic import AfterValidator, ValidationInfo

from rankcut.config.fields import Choice, ConfigModel, Name, Number, Text
from rankcut.text.hints import did_you_mean


def _metric(name: str, info: ValidationInfo) -> str:
    """The sections declare the metrics, and their keys come in the validation's context."""
    known = (info.context or {}).get("metrics")
    if known and name not in known:
        raise ValueError(f"is {name!r}, which is not a metric. {did_you_mean(name, known)}")
    return name


class LimitConfig(ConfigModel):
    metric: Annotated[Choice[str], AfterValidator(_metric)]
    """The metric to watch."""
    model: Name | None = None
    """The model. Default: each model that has the metric."""
    rule: Name | None = None
    """For a decision metric, one rule. Default: each rule of the model."""
    action: Name | None = None
    """For a decision metric: it counts this action or a stronger one as a flag. Default: the second action."""
    input: Text | None = None
    """For `input_psi`, one of `data.inputs`. Default: each of them."""
    versus: Name | None = None
    """Another model or rule. The limit is then on this one's metric less the other's, on the same rows."""
    by: Text | None = None
    """A segment column or the period column: the limit then holds for each of its slices."""
    amber: Number | None = None
    """Past this, the status is amber. A value at a limit is within it."""
    red: Number | None = None
    """Past this, the status is red and the command exits with 3."""
    breach_when: Choice[Literal["estimate", "certain", "possible"]] | None = None
    """Whether the estimate, all of its interval or any must be past. Default: `estimate`; `possible` with `versus`."""

    @property
    def trigger(self) -> Literal["estimate", "certain", "possible"]:
        """`breach_when`, with its default filled in."""
        return self.breach_when or ("possible" if self.versus else "estimate")
