"""What a section gives the front of the report: a line on whether the model is still fit, and its best evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rankcut.records.fitness import TOPICS, FitnessLine, FitStatus, Topic, gravity
from rankcut.text.spelling import quoted

TOPIC_WORDS: dict[Topic, str] = {
    "ranking": "Ranking",
    "rates": "Rates",
    "calibration": "Calibration",
    "stability": "Stability",
    "limits": "Limits",
}
STATUS_WORDS: dict[FitStatus, str] = {
    "concern": "Concern",
    "watch": "Watch",
    "no_finding": "No finding",
    "cannot_tell": "Cannot tell",
    "not_tested": "Not tested",
}


@dataclass(frozen=True)
class FitLine:
    """A stored line as the first page, the terminal, the email and the pack show it."""

    topic: Topic | None  # None for the line that the untested topics share
    status: FitStatus
    text: str
    assumptions: Sequence[str] = ()
    covers: Sequence[str] = ()  # codes of notices, and ids of contradicted assumptions, that need no alert beside it
    is_of_successor: bool = False  # it is about the rule to switch to

    @classmethod
    def of(cls, line: FitnessLine, *, named: bool) -> "FitLine":
        said = [finding for finding in line.findings if finding.text in line.text]
        covers = [name for finding in said for name in finding.covers]
        text = f"{quoted(line.subject)}: {line.text}" if named else line.text
        return cls(line.topic, line.status, text, line.assumptions, covers, line.role == "recommended")

    @property
    def label(self) -> str:
        return TOPIC_WORDS[self.topic] if self.topic else ""

    @property
    def word(self) -> str:
        return STATUS_WORDS[self.status]

    def __str__(self) -> str:
        return f"{self.label}, {self.word.lower()}: {self.text}" if self.topic else f"{self.word}: {self.text}"


def shown_lines(lines: Sequence[FitnessLine]) -> list[FitLine]:
    """A line for each topic, then each concern or watch about the rule to switch to that those do not already give.

    That rule's breaches are left to the advice. With no champion, a topic's line is its gravest.
    """
    judged = [line for line in lines if line.role != "recommended"]
    shown = []
    for topic in TOPICS:
        of_topic = [line for line in judged if line.topic == topic]
        gravest = min(of_topic, key=lambda line: gravity(line.status))
        shown.append(FitLine.of(gravest, named=any(line.text != gravest.text for line in of_topic)))
    said = {(line.topic, line.text) for line in judged}
    warnings = (line for line in lines if line.role == "recommended" and any(line.warnings))
    return shown + [FitLine.of(line, named=True) for line in warnings if (line.topic, line.text) not in said]


class Evidence(NamedTuple):
    """A table or figure that the brief may take, with the reason that ranks it."""

    key: str
    rank: int


BEHIND_ADVICE, BEHIND_FINDING, BACKGROUND = range(3)
