"""How a metric is declared. Limits, tables, the config reference, comparisons and the appendix read the declaration.

A record names its metrics in its fields, as in `ks: Annotated[float | None, KS]`. That is all the listing there is.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import Format
from rankcut.privacy.summaries import ScoreSummary
from rankcut.records.base import Interval
from rankcut.stats.intervals import LEVEL
from rankcut.text.messages import DeclaredText

Basis = TypeVar("Basis")
TOO_FEW = "It needs at least two independent {events} and two independent {non_events}."
UNBOUNDED = (0.0, math.inf)
DISTANCES = (0.0, 0.5)  # from a ratio of 1. More is most likely the ratio itself, such as 0.9, and is never breached.


@dataclass(frozen=True)
class Estimate:
    """A metric's value in one sample or slice, and its interval at any level.

    `interval_at(alpha)` misses the truth with chance alpha. A record stores the interval at 0.05, and a limit over
    slices asks for a wider one. With neither an interval nor a reason, limits take the value as exact.
    """

    value: float | None
    interval_at: Callable[[float], Interval] | None = None
    reason: str | None = None  # why the value or, if there is a value, the interval is undefined
    infinite: bool = False  # the value is None only because JSON has no infinity

    @property
    def interval(self) -> Interval | None:
        """The 95% interval, as a record holds it: None if it has no end."""
        ends = self.interval_at(LEVEL) if self.interval_at else None
        return ends if ends and all(map(math.isfinite, ends)) else None

    @property
    def is_exact(self) -> bool:
        return self.interval_at is None and self.reason is None

    def rescaled(self, factor: float, shift: float = 0.0) -> "Estimate":
        """The estimate of factor × the metric + shift."""
        return self._mapped(lambda number: factor * number + shift)

    def within(self, least: float, most: float = math.inf) -> "Estimate":
        """The same, with its interval cut back to the values that the metric can take."""
        return self._mapped(lambda number: float(min(max(number, least), most)))

    def _mapped(self, monotone: Callable[[float], float]) -> "Estimate":
        original = self.interval_at

        def interval_at(alpha: float) -> Interval:
            assert original
            low, high = sorted(map(monotone, original(alpha)))
            return low, high

        value = None if self.value is None else monotone(self.value)
        return Estimate(value, interval_at if original else None, self.reason)


class Place(NamedTuple):
    """Where a metric is measured: for a model or a rule, in the whole sample or in one slice."""

    subject: str
    by: str | None = None
    slice: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric(Generic[Basis]):
    key: str  # its name in a limit, and its field in the record. Its interval's field is `<key>_interval`.
    title: DeclaredText = DeclaredText()  # noqa: RUF009 (it may name a noun, as in "Flags per {event}")
    estimate: Callable[[Basis], Estimate]  # each section has its own kind of basis, such as a ROC curve
    methods: tuple[MethodDeclaration, ...]  # its formula, reference, limits and assumptions
    format: Format
    bad: Literal["low", "high", "far", "ratio"]  # a "ratio" is bad when it is far from 1, by a factor either way
    ideal: float = 0.0  # limits on a "far" metric are distances from this value
    span: tuple[float, float] = (0.0, 1.0)  # the limits that make sense
    heading: str | None = None  # of its column, if not the title
    over: str = ""  # a heading that its column shares with its neighbours
    needs_outcomes: bool = True
    summary: ScoreSummary | None = None  # what it tells of the events' scores, which privacy limits in a slice
    headline: bool = False  # whether "Since the last report" follows it
    paired: Callable[[Basis, Basis], Estimate] | None = None  # one's less another's on the same rows, for `versus`
    only_versus: bool = False  # a limit on it needs `versus`, and its section's `differences` gives the readings
    is_p_value: bool = False  # its "interval" then runs from p to p adjusted for the number of tests, and is not shown

    @property
    def interval_key(self) -> str:
        return f"{self.key}_interval"

    def allowed(self, level: float) -> Interval:
        """The values that are within a limit at this level."""
        if self.bad == "far":
            return self.ideal - level, self.ideal + level
        if self.bad == "ratio":
            return 1 / level, level
        return (level, math.inf) if self.bad == "low" else (-math.inf, level)


@cache
def metrics_of(record: type[BaseModel]) -> list[Metric[Any]]:
    """The metrics that a record's fields name, in the order of the fields."""
    named = {
        key: item for key, field in record.model_fields.items() for item in field.metadata if isinstance(item, Metric)
    }
    assert all(key == metric.key for key, metric in named.items()), "a field bears its metric's key"
    return list(named.values())


def methods_of(record: type[BaseModel]) -> list[MethodDeclaration]:
    return list(dict.fromkeys(method for metric in metrics_of(record) for method in metric.methods))


def metric_fields(record: type[BaseModel], basis: object) -> dict[str, Any]:
    """The record's fields for all its metrics, computed from `basis`, with the reasons for nulls under `undefined`."""
    return _fields(record, ((metric, metric.estimate(basis)) for metric in metrics_of(record)))


def undefined_fields(record: type[BaseModel], reason: str) -> dict[str, Any]:
    """The same when, for one reason, none of the metrics has a value."""
    return _fields(record, ((metric, Estimate(None, reason=reason)) for metric in metrics_of(record)))


def _fields(record: type[BaseModel], estimates: Iterable[tuple[Metric[Any], Estimate]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    undefined: dict[str, str] = {}
    for metric, estimate in estimates:
        found: dict[str, object] = {metric.key: estimate.value}
        if metric.interval_key in record.model_fields:
            found[metric.interval_key] = estimate.interval
        fields |= found
        if estimate.reason:
            undefined |= {key: estimate.reason for key, value in found.items() if value is None}
    return fields | {"undefined": undefined}
