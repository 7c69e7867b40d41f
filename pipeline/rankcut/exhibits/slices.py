"""What the tables and charts of segments and periods share."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Protocol

from rankcut.exhibits.formats import COUNT
from rankcut.exhibits.table import Abridge, Column, grouped
from rankcut.records.base import WITHHELD, Slice
from rankcut.text import spelling
from rankcut.text.messages import say

Breached = Collection[tuple[str | None, str | None]]  # the column and value of each slice that breaches a limit


class CheckedLimit(Protocol):
    """What this module reads of a limit's result."""

    @property
    def status(self) -> str: ...
    @property
    def rule(self) -> str | None: ...
    @property
    def by(self) -> str | None: ...
    @property
    def slice(self) -> str | None: ...


def breached_slices(limits: Sequence[CheckedLimit], *, of_rules: bool = False) -> Breached:
    """The slices in which a limit on a model's metric, or on a rule's, is amber or red. No table leaves them out."""
    breaches = (limit for limit in limits if limit.status in ("red", "amber") and limit.by)
    return {(limit.by, limit.slice) for limit in breaches if (limit.rule is not None) == of_rules}


def by_column(slices: Sequence[Any]) -> Iterator[tuple[int, str, list[Any]]]:
    """Each column's slices, with a number for keys and what a title calls the column."""
    for number, records in enumerate(grouped(slices, "by").values(), 1):
        yield number, broken_down_by(records[0]), records


def broken_down_by(record: Slice) -> str:
    """A segment's name, or the length of the periods, such as "month". The column of dates would tell a reader less."""
    if not record.is_period:
        return record.by
    _, _, part = record.value.partition("-")
    return {"": "year", "Q": "quarter", "W": "week"}.get(part[:1], "month")


def label(value: str, small: bool = False) -> str:
    return ((value.strip() and value) or "(empty)") + ("\N{NO-BREAK SPACE}†" if small else "")


def leading_columns(slices: Sequence[Slice], *, sizes: bool = True) -> list[Column]:
    heading = broken_down_by(slices[0]).capitalize() if slices[0].is_period else label(slices[0].by)
    return [
        Column("Period" if slices[0].is_period else "Group", lambda s: label(s.value), on_page=False),
        Column("Small", lambda s: "yes" if s.small else "no", on_page=False),
        Column(heading, lambda s: label(s.value, s.small), in_full=False),
        Column("Rows", "rows", COUNT, on_page=sizes),
        Column(say("{Events}"), "events", COUNT, on_page=sizes),
    ]


def small_note(slices: Sequence[Any]) -> list[str]:
    note = say("† Small: it has few {events} or few {non_events}, so its figures are unsteady.")
    return [note] if any(s.small for s in slices) else []


def is_withheld(record: Any, field: str) -> bool:
    """Whether privacy took the whole slice, or this figure of it."""
    return bool(record.withheld or record.undefined.get(field) == WITHHELD)


def withheld_note(slices: Sequence[Slice], field: str) -> list[str]:
    """For a chart of one field, which has no mark for them."""
    names = list(dict.fromkeys(where(s) for s in slices if is_withheld(s, field)))
    return [f"Withheld for privacy: {spelling.listed(names)}."] if names else []


def abridged(slices: Sequence[Slice], breached: Breached, most: int) -> Abridge:
    rank = {value: i for i, value in enumerate(by_priority(slices))}
    which = "the latest periods" if slices[0].is_period else "the largest groups"
    which += ", small ones last" if slices[0].is_period and any(s.small for s in slices) else ""
    any_breach = any((s.by, s.value) in breached for s in slices)
    kept = f"{which}, and any that breach a limit" if any_breach else which
    return Abridge(most, lambda s: -1 if (s.by, s.value) in breached else rank[s.value], kept)


def by_priority(slices: Sequence[Slice]) -> list[str]:
    """The values that a reader wants first: the latest periods, or the largest groups."""
    if not slices[0].is_period:
        return list(dict.fromkeys(s.value for s in sorted(slices, key=lambda s: -(s.rows or 0))))
    latest_first = {s.value: s.small for s in reversed(slices)}
    return sorted(latest_first, key=latest_first.__getitem__)


def where(record: Slice) -> str:
    return record.value if record.is_period else spelling.quoted(label(record.value))


def weakest(slices: Sequence[Any], field: str) -> list[Any]:
    """The slices with the lowest value. Small ones are passed over, unless no other has a value."""
    defined = [s for s in slices if getattr(s, field) is not None]
    among = [s for s in defined if not s.small] or defined
    low = min(getattr(s, field) for s in among)
    return [s for s in among if getattr(s, field) == low]


def lowest(slices: Sequence[Any], field: str, subject: str, measure: str, spell: Callable[[float], str]) -> str:
    """A title that names the weakest slice."""
    first, *others = weakest(slices, field)
    passed_over = not first.small and any(s.small and getattr(s, field) is not None for s in slices)
    any_withheld = any(is_withheld(s, field) for s in slices)
    kinds = [*(["small"] if passed_over else []), *(["withheld"] if any_withheld else [])]
    aside = f", {' and '.join(kinds)} {'periods' if first.is_period else 'groups'} aside," if kinds else ""
    whose = f" for {spelling.quoted(getattr(first, subject))}" if len(grouped(slices, subject)) > 1 else ""
    ties = f" (tied with {spelling.counted(len(others), 'other')})" if others else ""
    return f"The lowest {measure}{aside} is {spell(getattr(first, field))},{whose} in {where(first)}{ties}"


def number_of(slices: Sequence[Slice], by: str | None = None) -> int | None:
    """The number in the keys of one column's tables and figures. Without `by`, it is the period's."""
    return next((n for n, name, of in by_column(slices) if (name == by if by else of[0].is_period)), None)
