"""The `where` condition, which selects rows."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rankcut.intake.where.condition import Condition


def parse_condition(sql: str, setting: str, *, is_score: bool = False) -> "Condition":
    """Parse a condition, or a score's expression. `setting` names it in messages.

    sqlglot is slow to load, so only a call loads it.
    """
    from rankcut.intake.where import condition

    return condition.parse_condition(sql, setting, is_score=is_score)
