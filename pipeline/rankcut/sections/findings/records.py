"""Each finding, and whether it is overdue."""

from datetime import date
from typing import Literal, get_args

from rankcut.records.base import ResultModel
from rankcut.text.spelling import quoted, shortened

Severity = Literal["critical", "high", "medium", "low"]


class Finding(ResultModel):
    id: str
    title: str
    severity: Severity
    owner: str
    due: date
    status: Literal["open", "closed"]
    overdue: bool
    """It is open, and the report's as-of date is after its due date."""

    @property
    def label(self) -> str:
        """Its id and title, as a sentence names it."""
        return f"{self.id}, {quoted(shortened(self.title, 90))}"

    @property
    def severity_rank(self) -> int:
        """0 for the gravest."""
        return get_args(Severity).index(self.severity)

    @property
    def urgency(self) -> tuple[bool, bool, int, date]:
        """A key that sorts overdue findings first and closed ones last, then by severity and due date."""
        return not self.overdue, self.status == "closed", self.severity_rank, self.due

    def on(self, day: date) -> "Finding":
        """The finding as it stands on that day."""
        return self.model_copy(update={"overdue": self.status == "open" and self.due < day})
