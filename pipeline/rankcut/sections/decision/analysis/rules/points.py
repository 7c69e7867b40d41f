"""Operating points: all that projection and cost need to know of a rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rankcut.tally.flags import Flags

Measures = Mapping[str | None, Any]  # by amount column, with None for cases; numbers, or arrays of thresholds


@dataclass(frozen=True)
class ClassShares:
    """Per case of one class: how many cases, and how much of each amount, are flagged and passed."""

    flagged: Measures
    passed: Measures

    @classmethod
    def from_sums(cls, flagged: Measures, totals: Measures) -> "ClassShares":
        cases = totals[None]
        return cls(
            {key: flagged[key] / cases for key in totals},
            {key: (totals[key] - flagged[key]) / cases for key in totals},
        )


@dataclass(frozen=True)
class OperatingPoint:
    events: ClassShares
    non_events: ClassShares

    def side(self, event: bool) -> ClassShares:
        return self.events if event else self.non_events

    @property
    def sensitivity(self) -> Any:
        return self.events.flagged[None]

    @property
    def specificity(self) -> Any:
        return self.non_events.passed[None]

    @property
    def false_positive_rate(self) -> Any:
        return self.non_events.flagged[None]


def _totals(flags: Flags, event: bool) -> dict[str | None, float]:
    return {key: float(flags.every(event, key) @ flags.side(event).sums) for key in [None, *flags.amounts.of(event)]}


def measured_point(flags: Flags, rule: str) -> OperatingPoint:
    def side(event: bool) -> ClassShares:
        totals, sums = _totals(flags, event), flags.side(event).sums
        return ClassShares.from_sums({key: float(flags.flagged(rule, event, key) @ sums) for key in totals}, totals)

    return OperatingPoint(side(True), side(False))


def stated_point(sensitivity: float, specificity: float, flags: Flags | None) -> OperatingPoint:
    """A rule known by its rates alone is taken to flag cases whatever their amount."""

    def side(event: bool, flagged: float, passed: float) -> ClassShares:
        totals = _totals(flags, event) if flags else {None: 1.0}
        means = {key: total / totals[None] for key, total in totals.items()}
        return ClassShares(
            {key: flagged * m for key, m in means.items()}, {key: passed * m for key, m in means.items()}
        )

    return OperatingPoint(side(True, sensitivity, 1 - sensitivity), side(False, 1 - specificity, specificity))
