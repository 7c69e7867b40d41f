"""What a section gives the front of the report: a line on whether the model is still fit, and its best evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

FitStatus = Literal["concern", "watch", "no_finding", "unsettled", "not_tested"]
STATUS_WORDS: dict[FitStatus, str] = {
    "concern": "Concern",
    "watch": "Watch",
    "no_finding": "No finding",
    "unsettled": "Cannot tell",
    "not_tested": "Not tested",
}


@dataclass(frozen=True)
class Focus:
    """What the first page is about."""

    model: str | None  # the champion's; None stands for every model
    rule: str | None
    last_time: Mapping[tuple[str, str], float]  # the earlier report's headline numbers, by subject and measure

    def includes(self, model: str | None) -> bool:
        return self.model in (None, model)


@dataclass(frozen=True)
class FitLine:
    label: str
    status: FitStatus
    text: str
    assumptions: Sequence[str] = ()
    covers: Sequence[str] = ()  # codes of notices, and ids of contradicted assumptions, that need no alert beside it

    @property
    def word(self) -> str:
        return STATUS_WORDS[self.status]

    def __str__(self) -> str:
        return f"{self.label}, {self.word.lower()}: {self.text}"


class Evidence(NamedTuple):
    """A table or figure that the brief may take, with the reason that ranks it."""

    key: str
    rank: int


BEHIND_ADVICE, BEHIND_FINDING, BACKGROUND = range(3)
