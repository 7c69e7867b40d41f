"""Keeps "Since the last report" from naming a group, or quoting a figure, that today's report would not."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rankcut.records.base import POOL

UNNAMED = "(a small group)"


class GroupName(NamedTuple):
    by: str
    value: str
    model: str | None = None  # for a grade


class PublishedGroup(NamedTuple):
    """A segment value, period or grade that a report names."""

    name: GroupName
    rows: int | None
    is_period: bool
    withheld: bool


@dataclass(frozen=True)
class Unquotable:
    """What may not be repeated from an earlier report. Both reports may rest on the same rows."""

    names: frozenset[GroupName]  # of the groups that were small, or may now be pooled. Their figures go too.
    figures: frozenset[GroupName]  # of the groups whose figures are withheld today

    @classmethod
    def of(cls, then: Iterable[PublishedGroup], now: Iterable[PublishedGroup], min_group: int) -> "Unquotable":
        now = list(now)
        named = {group.name for group in now}

        def is_unnamed(group: PublishedGroup) -> bool:
            # Rows understate frequency weights, but a group that today's report names is large enough.
            if group.is_period or group.name in named or group.name.value == POOL:
                return False
            return group.name._replace(value=POOL) in named or (group.rows or 0) < min_group

        unnamed = frozenset(group.name for group in then if is_unnamed(group))
        return cls(unnamed, frozenset(group.name for group in now if group.withheld))
