"""A table as data. The page, the workbook and the Python API all read the same definition."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from rankcut.exhibits.formats import TEXT, Format
from rankcut.records.base import WITHHELD
from rankcut.text.money import rounded


@dataclass(frozen=True)
class Null:
    """A value that is undefined, with the reason. A plain None is a cell that does not apply."""

    reason: str


@dataclass(frozen=True)
class Column:
    heading: str
    source: str | Callable[[Any], Any]  # a field of the record, or a function of it
    format: Format = TEXT
    over: str = ""  # a heading that it shares with its neighbours
    null: str | None = None  # why it is null, when the record does not say
    on_page: bool = True  # otherwise it is only in the workbook and the API
    in_full: bool = True  # otherwise it is only on the page
    spread: bool = False  # repeated for each value of the table's `across`
    rounded_to: str | Callable[[Any], Any] | None = None  # the interval that sets how many digits the page shows

    def shown(self, record: Any) -> Any:
        """Its value as the page has it. The workbook's is not rounded."""
        value = self.value(record)
        if self.rounded_to is None or value is None or isinstance(value, Null):
            return value
        interval = self.rounded_to(record) if callable(self.rounded_to) else getattr(record, self.rounded_to)
        return tuple(rounded(end, interval) for end in value) if self.format.is_interval else rounded(value, interval)

    def value(self, record: Any) -> Any:
        if callable(self.source):
            found, reason = self.source(record), None
        else:
            found, reasons = getattr(record, self.source), getattr(record, "undefined", {})
            estimate = self.source.removesuffix("_interval")  # an interval is undefined for its estimate's reason
            reason = reasons.get(self.source) or (reasons.get(estimate) if getattr(record, estimate) is None else None)
        if getattr(record, "withheld", False) and not (self.format.is_text or self._has_reasons(record)):
            reason = WITHHELD
        reason = reason or self.null
        return Null(reason) if found is None and reason else found

    def _has_reasons(self, record: Any) -> bool:
        """Whether the record itself says why this column's value is null."""
        return isinstance(self.source, str) and hasattr(record, "undefined")


@dataclass(frozen=True)
class Abridge:
    """How a long table is shortened: the page keeps the `most` rows of lowest `rank`, and all that rank below zero.

    A row of infinite rank is left to the workbook, unless all are.
    """

    most: int
    rank: Callable[[Any], float] = lambda _: 0
    kept: str = "the first"
    at_most: int | None = None  # however many rank below zero; the page sets it


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    records: Sequence[Any]
    columns: Sequence[Column]
    subtitle: str = ""
    notes: Sequence[str] = ()
    cites: Sequence[Any] | None = None  # the records whose assumptions it rests on, if not its own
    group: Callable[[Any], str] | None = None  # a heading over each run of rows
    tone: Callable[[Any], str] = lambda _: ""  # a row's CSS class
    across: Callable[[Any], str] | None = None  # on the page, up to `most_across` of these sit side by side
    most_across: int = 3
    abridge: Abridge | None = None
    sheet: str = ""  # its name in the workbook, if that is not its key
    on_page: bool = True  # otherwise it is left to the workbook and the API, unless a user's template shows it

    @property
    def assumptions(self) -> list[str]:
        return cited(self.records if self.cites is None else self.cites)

    def flat(self) -> Iterator[tuple[str, Format, list[Any]]]:
        """Every column in full, with an interval as two, then the reasons for any undefined values."""
        reasons: list[dict[str, list[str]]] = [{} for _ in self.records]
        for column in (column for column in self.columns if column.in_full):
            name = f"{column.over}: {column.heading}" if column.over else column.heading
            values = [column.value(record) for record in self.records]
            for row, value in zip(reasons, values, strict=True):
                if isinstance(value, Null):
                    row.setdefault(value.reason, []).append(name)
            values = [None if isinstance(value, Null) else value for value in values]
            if column.format.is_interval:
                for end, side in enumerate(("lower", "upper")):
                    yield f"{name}, {side}", column.format, [value and value[end] for value in values]
            else:
                yield name, column.format, values
        if any(reasons):
            lines = [" ".join(f"{', '.join(names)}: {sentence(why)}" for why, names in row.items()) for row in reasons]
            yield "Why undefined", TEXT, [line or None for line in lines]


def in_workbook(sheet: str = "") -> str:
    """Where a note sends its reader, as in "All are {in_workbook}." A run has no workbook unless it is asked for."""
    return f"on the workbook's sheet “{sheet}” (--format xlsx)" if sheet else "in the workbook (--format xlsx)"


def cited(records: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(slug for record in records for slug in getattr(record, "assumptions", ())))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def grouped(records: Iterable[Any], field: str) -> dict[Any, list[Any]]:
    """The records by one field, in the order in which its values first appear."""
    groups: dict[Any, list[Any]] = {}
    for record in records:
        groups.setdefault(getattr(record, field), []).append(record)
    return groups


class JoinedRecord(SimpleNamespace):
    __slots__ = ("joined_from",)  # the record itself, which is kept out of the fields


def joined(record: Any, **more: Any) -> JoinedRecord:
    """A nested record, with the fields of its parent that a row needs."""
    row = JoinedRecord(**vars(record) | more)
    row.joined_from = record
    return row
