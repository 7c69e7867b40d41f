"""What the first page, the terminal and the email say of the limits."""

from collections.abc import Sequence

from rankcut.exhibits.alert import Alert
from rankcut.sections.limits.records import LimitResult


def severity(limit: LimitResult) -> int:
    """Lowest for the gravest, and below zero for a limit that the reader must be told of."""
    return -3 if limit.fails_closed else {"red": -2, "amber": -1, "not_assessed": 0, "green": 1}[limit.status]


def alerts(limits: Sequence[LimitResult]) -> list[LimitResult]:
    """The limits that fail closed, then the red and the amber breaches, each with the surest first."""
    found = (limit for limit in limits if severity(limit) < 0)
    return sorted(found, key=lambda limit: (severity(limit), bool(limit.could_be_noise), limit.small))


def label(limit: LimitResult) -> str:
    return "Red limit not assessed" if limit.fails_closed else f"{limit.status.capitalize()} limit"


def breach_alerts(limits: Sequence[LimitResult]) -> list[Alert]:
    """Each of `alerts`, with its label, colour and statement."""
    return [
        Alert(label(limit), "amber" if limit.status == "amber" else "red", limit.statement) for limit in alerts(limits)
    ]
