"""The status of each limit."""

from typing import Literal, Protocol

from rankcut.records.base import Record

LimitStatus = Literal["green", "amber", "red", "not_assessed"]
STATUS_WORDS: dict[LimitStatus, str] = {  # the gravest first
    "red": "red",
    "amber": "amber",
    "green": "green",
    "not_assessed": "not assessed",
}


class LimitResult(Record):
    metric: str
    title: str
    model: str | None
    """Null for a metric of one of the models' inputs."""
    rule: str | None
    input: str | None = None
    action: str | None = None
    """The rate counts this action or a stronger one as a flag. Null stands for the second action."""
    versus: str | None = None
    """The model or rule whose metric is taken from this one's to give the value."""
    by: str | None
    slice: str | None
    scenario: str | None = None
    """With `cost_scheme`, the cell of a limit on cost."""
    cost_scheme: str | None = None
    small: bool
    value: float | None
    interval: tuple[float, float] | None = None
    confidence: float | None = None
    """The level of the interval: 0.95, or more where it is widened for the number of slices."""
    bad: Literal["low", "high", "far", "ratio"]
    """With `ratio`, a limit of 1.25 is breached above 1.25 and below 1 / 1.25."""
    ideal: float | None
    """With `far`, amber and red are distances from this value."""
    amber: float | None
    red: float | None
    breach_when: Literal["estimate", "certain", "possible"] = "estimate"
    status: LimitStatus
    could_be_noise: bool | None = None
    """It is a breach, and the data do not rule out a value within the limit. Null in a run that did not test this."""
    fails_closed: bool = False
    """A red limit on the whole sample could not be assessed. That gives the exit code of a red breach."""
    withheld: bool = False
    """Its value and interval are null for privacy. Its status comes from them all the same."""
    statement: str
    """The finding in words."""

    @property
    def subject(self) -> str:
        """The name of what it watches."""
        return self.input or self.rule or self.model or ""


class AppliedLimit(Protocol):
    @property
    def model(self) -> str | None: ...
    @property
    def rule(self) -> str | None: ...


def is_about(limit: AppliedLimit, rule: str | None, model: str | None) -> bool:
    """A limit on a rule is that rule's, one on a model is each of its rules', and one on an input is everyone's.

    A gate belongs to the one that must pass it, not to the one that it is measured against.
    """
    return limit.rule == rule if limit.rule is not None else limit.model in (None, model)
