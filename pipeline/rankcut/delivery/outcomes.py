"""What became of one try to mail one recipient."""

from dataclasses import dataclass
from typing import Literal

# sent: the server took the message. deferred: it did not, but may later. failed: it did not, and will not.
# unknown: the message went out and no answer came back.
Status = Literal["sent", "deferred", "failed", "unknown"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    detail: str


class TryEnded(Exception):
    """The try cannot go on. Its outcome holds for every recipient who has none yet."""

    def __init__(self, status: Status, detail: str) -> None:
        super().__init__(detail)
        self.outcome = Outcome(status, detail)


def of_reply(code: int, text: bytes | str) -> Outcome:
    """The outcome that an SMTP reply means, when it is the last word on a recipient."""
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return Outcome("deferred" if 400 <= code < 500 else "failed", " ".join([str(code), *words.split()]))
