"""The exact search for a threshold.

Flagging a further non-event never helps, so an optimum lies at an event's score or at "flag nobody".
Those candidates form a ladder: rung k flags the k riskiest distinct event scores.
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
    "equal optima, the one that flags fewest is taken.",
    reference="Youden (1950), Cancer 3, 32–35.",
    limits="A threshold looks better on the rows it was chosen on than on new ones. The cheapest threshold shown in "
    "each cell is in-sample, so it never competes to be preferred.",
)


@dataclass(frozen=True)
class ThresholdCandidates:
    """For each class: running sums at every rung, and totals."""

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
        return len(self.events[None]) - 1

    def point(self, rungs: Any) -> OperatingPoint:
        """The operating point at a rung, or at an array or slice of them."""
        event_totals = {key: sums[-1] for key, sums in self.events.items()}
        return OperatingPoint(
            ClassShares.from_sums({key: sums[rungs] for key, sums in self.events.items()}, event_totals),
            ClassShares.from_sums({key: sums[rungs] for key, sums in self.non_events.items()}, self.non_event_totals),
        )

    def first(self, holds: Callable[[OperatingPoint], Any]) -> int:
        """The first rung where something that stays true becomes true; one past the top if it never does."""
        return bisect_left(range(self.top + 1), True, key=lambda rung: bool(holds(self.point(rung))))

    def fewest_with_same_catch(self, rung: int) -> int:
        return int(self.events[None].searchsorted(self.events[None][rung]))


def lowest(ladder: ThresholdCandidates, terms: Callable[[OperatingPoint], list[Any]], top: int) -> int:
    """The first rung up to `top` where a sum of terms is lowest. Each term only rises, or only falls.

    The ends of a stretch of rungs then bound the sum inside it, so most stretches need no closer look.
    """
    step = 1
    while step * BRANCHES**2 < top:
        step *= BRANCHES
    rungs = np.arange(0, top + step, step)[None, :]
    while True:
        rungs = np.minimum(rungs, top)
        parts = terms(ladder.point(rungs))
        totals = np.asarray(sum(parts))
        best = totals.argmin()
        good_enough = totals.flat[best] + RELATIVE * sum(abs(part.flat[best]) for part in parts)
        if step == 1:
            return int(rungs[totals <= good_enough].min())
        bounds = sum(np.minimum(part[:, :-1], part[:, 1:]) for part in parts)
        step //= BRANCHES
        rungs = np.unique(rungs[:, :-1][bounds <= good_enough])[:, None] + step * np.arange(BRANCHES + 1)


def last_within_capacity(ladder: ThresholdCandidates, conditions: ResolvedScenario) -> int:
    if conditions.capacity >= conditions.population:
        return ladder.top
    return ladder.first(lambda point: not conditions.allows(conditions.flagged(point))) - 1


def cheapest(ladder: ThresholdCandidates, scheme: CostSchemeConfig, conditions: ResolvedScenario) -> int:
    return lowest(ladder, lambda point: cost_terms(point, scheme, conditions), last_within_capacity(ladder, conditions))


def choose(
    ladder: ThresholdCandidates, threshold: Threshold, cell: tuple[CostSchemeConfig, ResolvedScenario] | None
) -> int | None:
    """The rung that a method picks, or None if its constraint cannot be met. `cell` is for `min_cost`."""
    if cell:
        return cheapest(ladder, *cell)
    if threshold.method:
        power = 1 if threshold.method == "youden" else 2
        return lowest(ladder, lambda at: [at.events.passed[None] ** power, at.false_positive_rate**power], ladder.top)
    target = threshold.target
    if threshold.kind == "min_sensitivity":
        return ladder.first(lambda point: at_most(target, point.sensitivity))
    if threshold.kind == "min_specificity":
        return ladder.fewest_with_same_catch(ladder.first(lambda point: not at_most(target, point.specificity)) - 1)
    caught, flagged = ladder.events[None], ladder.events[None] + ladder.non_events[None]
    if threshold.kind == "max_flagged":
        meets = at_most(flagged, target * (caught[-1] + ladder.non_event_totals[None]))
    else:
        meets = (caught > 0) & at_most(target * flagged, caught)
    return ladder.fewest_with_same_catch(np.flatnonzero(meets)[-1]) if meets.any() else None
