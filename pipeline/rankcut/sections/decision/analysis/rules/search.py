"""The exact search for a threshold.

Flagging a further non-event never helps, so an optimum lies at an event's score or at "flag nobody".
The candidates are kept in order: the one at position k flags the k riskiest distinct event scores.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.thresholds import Threshold
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.stats.tolerance import RELATIVE, at_most
from rankcut.tally.curves import Curve, running
from rankcut.tally.knots import Sums
from rankcut.tally.measures import EVENTS, NON_EVENTS, Measures
from rankcut.tally.passes import ByClass
from rankcut.tally.sorting import Floats

BRANCHES = 32

SEARCH = MethodDeclaration(
    name="Choosing a threshold",
    formula="Every {event}'s score, and flagging nobody, is a candidate, and ties are never split. Youden maximises "
    "sensitivity + specificity; closest to the top left minimises the squared errors of the two. Of equal optima, the "
    "one that flags fewest is taken, and printed with the fewest digits that flag the same {cases}.",
    reference="Youden (1950), Cancer 3, 32–35.",
    limits="A threshold looks better on the rows it was chosen on, so each cell's cheapest threshold never competes.",
)
TuningCell = tuple[Prices, ResolvedScenario]


@dataclass(frozen=True)
class ThresholdCandidates:
    """Every candidate threshold of one model, or of one group: the sums of the measures over the rows it flags."""

    running: Sequence[Sums]  # for each measure, by position
    totals: Floats
    measures: Measures

    @classmethod
    def of(cls, curve: Curve, measures: Measures) -> "ThresholdCandidates":
        def sums(event: bool) -> list[Sums]:
            side = curve.events if event else curve.non_events
            return [side.running, *(running(side.amounts[name]) for name in measures.amounts(event))]

        return cls.from_curve_sums(ByClass(sums(True), sums(False)), measures)

    @classmethod
    def from_curve_sums(cls, sums: ByClass[list[Sums]], measures: Measures) -> "ThresholdCandidates":
        """From each class's running sums over the bins of a curve, where non-events have two bins for each knot."""
        columns: list[Sums] = [np.broadcast_to(0, len(sums.events[0]))] * len(measures)
        totals = np.zeros(len(measures))
        for event in (True, False):
            for place, values in zip(measures.places(event), sums.of(event), strict=True):
                columns[place], totals[place] = values if event else values[::2], values[-1]
        return cls(columns, totals, measures)

    @property
    def top(self) -> int:
        """The last position, which flags every event."""
        return len(self.running[EVENTS]) - 1

    def sums(self, positions: Any) -> Floats:
        """The measures at a position, or at each of an array or slice of them."""
        return np.stack([column[positions] for column in self.running], axis=-1, dtype=np.float64)

    def point(self, positions: Any) -> Shares:
        """The shares of a rule that flags up to a position, or up to each of several."""
        return Shares.from_sums(self.sums(positions)[..., None, :], self.totals, self.measures)

    def first(self, holds: Callable[[Shares], Any]) -> int:
        """The first position where `holds` is true, or `top + 1`. Once true, it must stay true at later positions."""
        return bisect_left(range(self.top + 1), True, key=lambda position: bool(holds(self.point(position))))

    def fewest_with_same_catch(self, position: int) -> int:
        """The first position that catches as many events as this one."""
        return int(self.running[EVENTS].searchsorted(self.running[EVENTS][position]))


def lowest(candidates: ThresholdCandidates, terms: Callable[[Shares], Floats], top: int) -> int:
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
        parts = terms(candidates.point(positions)).reshape(*positions.shape, -1)
        totals = parts.sum(axis=-1)
        best = np.unravel_index(totals.argmin(), totals.shape)
        good_enough = totals[best] + RELATIVE * abs(parts[best]).sum()
        if step == 1:
            return int(positions[totals <= good_enough].min())
        bounds = np.minimum(parts[:, :-1], parts[:, 1:]).sum(axis=-1)
        step //= BRANCHES
        positions = np.unique(positions[:, :-1][bounds <= good_enough])[:, None] + step * np.arange(BRANCHES + 1)


def last_within_capacity(candidates: ThresholdCandidates, scenario: ResolvedScenario) -> int:
    if not scenario.has_capacity:
        return candidates.top
    return candidates.first(lambda point: not at_most(scenario.flagged(point), scenario.capacities[1])) - 1


def cheapest(candidates: ThresholdCandidates, prices: Prices, scenario: ResolvedScenario) -> int:
    return lowest(candidates, lambda point: prices.terms(point, scenario), last_within_capacity(candidates, scenario))


def choose(candidates: ThresholdCandidates, threshold: Threshold, cell: TuningCell | None) -> int | None:
    """The position that a method picks, or None if its constraint cannot be met. `cell` is for `min_cost`."""
    if cell:
        return cheapest(candidates, *cell)
    if threshold.method:
        power = 1 if threshold.method == "youden" else 2
        return lowest(
            candidates,
            lambda at: np.stack([at.passed(EVENTS), at.false_positive_rate], axis=-1) ** power,
            candidates.top,
        )
    target = threshold.target
    if threshold.kind == "min_sensitivity":
        return candidates.first(lambda point: at_most(target, point.sensitivity))
    if threshold.kind == "min_specificity":
        return candidates.fewest_with_same_catch(
            candidates.first(lambda point: not at_most(target, point.specificity)) - 1
        )
    caught, flagged = candidates.running[EVENTS], candidates.running[EVENTS] + candidates.running[NON_EVENTS]
    if threshold.kind == "max_flagged":
        meets = at_most(flagged, target * (caught[-1] + candidates.totals[NON_EVENTS]))
    else:
        meets = (caught > 0) & at_most(target * flagged, caught)
    return candidates.fewest_with_same_catch(np.flatnonzero(meets)[-1]) if meets.any() else None
