"""The answer to "Is it still fit?": five lines for each rule or model that is judged, and the findings behind them."""

from typing import Literal, get_args

from pydantic import Field

from rankcut.records.base import Record

Topic = Literal["ranking", "rates", "calibration", "stability", "limits"]
FitStatus = Literal["concern", "watch", "cannot_tell", "no_finding", "not_tested"]  # the gravest first
Role = Literal["in_use", "recommended", "candidate"]
TOPICS: tuple[Topic, ...] = get_args(Topic)

# The chance that each line raises a concern about a sound model. They add up to 5%. A line divides its share among
# all the tests that it makes. The limits have none, since their levels are the user's own.
FALSE_CONCERN_RATE: dict[Topic, float] = {"ranking": 0.015, "rates": 0.01, "calibration": 0.02, "stability": 0.005}
ALPHA_PER_RATE_TEST = FALSE_CONCERN_RATE["rates"] / 6  # three rates, each over the periods and since the last report
CARRY_OVER = "rates-carry-over"  # the id of the assumption that the line on rates tests


def gravity(status: FitStatus) -> int:
    """A key that sorts the gravest status first."""
    return get_args(FitStatus).index(status)


class FitFinding(Record):
    """What one test, or one kind of test, says about the subject."""

    code: str
    """What was tested, such as `auc_since_reference`."""
    status: FitStatus
    text: str
    """It stands alone in about 20 words, with its figures, and does not name the subject."""
    covers: list[str] = Field(default_factory=list)
    """Codes of notices, and ids of contradicted assumptions, that need no alert beside this text."""


class FitnessLine(Record):
    """One topic for one subject. The gravest finding sets its status and its text."""

    subject: str
    """The rule, or the model if it has none."""
    model: str | None
    role: Role
    """`candidate` when the config names no champion."""
    topic: Topic
    status: FitStatus
    text: str
    findings: list[FitFinding]
    """The gravest first."""

    @property
    def warnings(self) -> list[FitFinding]:
        """Its concerns and watches, but for those on limits, which have alerts of their own."""
        own = [] if self.topic == "limits" else [f for f in self.findings if f.code not in ("red_limit", "amber_limit")]
        return [finding for finding in own if finding.status in ("concern", "watch")]
