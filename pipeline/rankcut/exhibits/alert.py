"""A line that a section puts on the first page, in the terminal and in the email."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Alert:
    label: str  # a word or two before the text, such as "Limit removed"
    tone: Literal["red", "amber", "plain"]
    text: str
    leads: bool = False  # it stands above the breached limits

    def __str__(self) -> str:
        return f"{self.label}: {self.text}"
