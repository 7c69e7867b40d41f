"""The exact search for a threshold.

Flagging a further non-event never helps, so an optimum lies at an event's score or at "flag nobody".
The candidates are kept in order: the one at position k flags the k riskiest distinct event scores.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import CostSchemeConfig
from rankcut.config.thresholds import Threshold
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, cost_terms
from rankcut.sections.decision.analysis.rules.points import ClassShares, Measures, OperatingPoint
from rankcut.stats.tolerance import RELATIVE, at_most
from rankcut.tally.curves import Curve, running

BRANCHES = 32

SEARCH = MethodDeclaration(
    name="Choosing a threshold",
    formula="Every event's score, and flagging nobody, is a candidate; tied scores are never split. Youden maximises "
    "sensitivity + specificity. Closest to the top left minimises (1 − sensitivity)² + (1 − specificity)². A minimum "
    "sensitivity flags the fewest cases that meet it; the other constraints catch the most events within theirs. Of "
    "equal optima, the one that flags fewest is taken. It is printed with the fewest digits that "
    "flag the same cases.",
    reference="Youden (1950), Cancer 3, 32–35.",
    limits="A threshold looks better on the rows it was chosen on than on new ones. The cheapest threshold shown in "
    "each cell is in-sample, so it never competes to be preferred.",
)


@dataclass(frozen=True)
class ThresholdCandidates:
    """Every candidate threshold of one model: how many cases, and how much of each amount, it flags in each class."""

    events: Measures
    non_events: Measures
    non_event_totals: Measures

    @classmethod
    def from_bins(cls, events: Measures, non_events: Measures) -> "ThresholdCandidates":
        ahead = {key: running(values) for key, values in non_events.items()}
        return cls._from_running({key: running(values) for key, values in events.items()}, ahead)

    @classmethod
    def of(cls, curve: Curve) -> "ThresholdCandidates":
        events, non_events = (
            {None: side.running, **{key: running(values) for key, values in side.amounts.items()}}
            for side in (curve.events, curve.non_events)
        )
        return cls._from_running(events, non_events)

    @classmethod
    def _from_running(cls, events: Measures, ahead: Measures) -> "ThresholdCandidates":
        return cls(events, {key: sums[::2] for key, sums in ahead.items()}, {key: s[-1] for key, s in ahead.items()})

    @property
    def top(self) -> int:
        """The last position, which flags every event."""
        return len(self.events[None]) - 1

    def point(self, positions: Any) -> OperatingPoint:
        """The operating point at a position, or at an array or slice of them."""
        event_totals = {key: sums[-1] for key, sums in self.events.items()}
        return OperatingPoint(
            ClassShares.from_sums({key: sums[positions] for key, sums in self.events.items()}, event_totals),
            ClassShares.from_sums(
                {key: sums[positions] for key, sums in self.non_events.items()}, self.non_event_totals
            ),
        )

    def first(self, holds: Callable[[OperatingPoint], Any]) -> int:
        """The first position where `holds` is true, or `top + 1`. Once true, it must stay true at later positions."""
        return bisect_left(range(self.top + 1), True, key=lambda position: bool(holds(self.point(position))))

    def fewest_with_same_catch(self, position: int) -> int:
        """The first position that catches as many events as this one."""
        return int(self.events[None].searchsorted(self.events[None][position]))


def lowest(candidates: ThresholdCandidates, terms: Callable[[OperatingPoint], list[Any]], top: int) -> int:
    """The first position up to `top` where a sum of terms is lowest. Each term only rises, or only falls.

    This is a branch-and-bound search. The terms at the two ends of a stretch of positions bound the sum inside it,
    so only the stretches that could hold the minimum are divided further.
    """
    step = 1
    while step * BRANCHES**2 < top:
        step *= BRANCHES
    positions = np.arange(0, top + step, step)[None, :]
    while True:
        positions = np.minimum(positions, top)
        parts = terms(candidates.point(positions))
        totals = np.asarray(sum(parts))
        best = totals.argmin()
        good_enough = totals.flat[best] + RELATIVE * sum(abs(part.flat[best]) for part in parts)
        if step == 1:
            return int(positions[totals <= good_enough].min())
        bounds = sum(np.minimum(part[:, :-1], part[:, 1:]) for part in parts)
        step //= BRANCHES
        positions = np.unique(positions[:, :-1][bounds <= good_enough])[:, None] + step * np.arange(BRANCHES + 1)


def last_within_capacity(candidates: ThresholdCandidates, scenario: ResolvedScenario) -> int:
    if scenario.capacity >= scenario.population:
        return candidates.top
    return candidates.first(lambda point: not scenario.allows(scenario.flagged(point))) - 1


def cheapest(candidates: ThresholdCandidates, scheme: CostSchemeConfig, scenario: ResolvedScenario) -> int:
    return lowest(
        candidates, lambda point: cost_terms(point, scheme, scenario), last_within_capacity(candidates, scenario)
    )


def choose(
    candidates: ThresholdCandidates, threshold: Threshold, cell: tuple[CostSchemeConfig, ResolvedScenario] | None
) -> int | None:
    """The position that a method picks, or None if its constraint cannot be met. `cell` is for `min_cost`."""
    if cell:
        return cheapest(candidates, *cell)
    if threshold.method:
        power = 1 if threshold.method == "youden" else 2
        return lowest(
            candidates, lambda at: [at.events.passed[None] ** power, at.false_positive_rate**power], candidates.top
        )
    target = threshold.target
    if threshold.kind == "min_sensitivity":
        return candidates.first(lambda point: at_most(target, point.sensitivity))
    if threshold.kind == "min_specificity":
        return candidates.fewest_with_same_catch(
            candidates.first(lambda point: not at_most(target, point.specificity)) - 1
        )
    caught, flagged = candidates.events[None], candidates.events[None] + candidates.non_events[None]
    if threshold.kind == "max_flagged":
        meets = at_most(flagged, target * (caught[-1] + candidates.non_event_totals[None]))
    else:
        meets = (caught > 0) & at_most(target * flagged, caught)
    return candidates.fewest_with_same_catch(np.flatnonzero(meets)[-1]) if meets.any() else None
