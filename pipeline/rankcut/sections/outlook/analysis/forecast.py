"""The outlook's arithmetic: direct standardisation of the settled rows to a period's scores.

The scores are cut into narrow strata. A stratum's settled rows are scaled to as many cases as the period has in it, and
a statistic is read off the scaled events and non-events. No curve is fitted, so any score will do.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.tally.score_cells import CellCounts
from rankcut.tally.sorting import Floats, Places

FEWEST_IN_STRATUM = 10
FEWEST_TO_RANK = 10


class Linearised(NamedTuple):
    """A statistic of the events and non-events in each cell."""

    value: float
    gradient: Floats  # what one more case adds: a line for events and one for non-events, and a column for each cell
    step: float = 0.0  # by how much it jumps when one case changes class, if it moves in steps


Statistic = Callable[[Floats, Floats], Linearised]


def event_rate(events: Floats, non_events: Floats) -> Linearised:
    total = float(events.sum() + non_events.sum())
    rate = float(events.sum()) / total
    return Linearised(rate, np.outer([1 - rate, -rate], np.ones(len(events))) / total, 1 / total)


def auc(events: Floats, non_events: Floats) -> Linearised:
    """The gradient is each cell's DeLong placement less the AUC."""
    m, n = float(events.sum()), float(non_events.sum())
    outranks = (non_events.cumsum() - non_events / 2) / n
    is_outranked = 1 - (events.cumsum() - events / 2) / m
    value = float(events @ outranks) / m
    return Linearised(value, np.array([(outranks - value) / m, (is_outranked - value) / n]))


def events_among(cases: float) -> Statistic:
    """The events as a share of a number of cases that is known already, such as those that a rule flags."""
    return lambda events, _: Linearised(
        float(events.sum()) / cases, np.outer([1, 0], np.ones(len(events))) / cases, 1 / cases
    )


MEASURES: dict[Literal["event_rate", "auc"], Statistic] = {"event_rate": event_rate, "auc": auc}


@dataclass(frozen=True)
class ClusterEffects:
    """The factors by which clusters raise the two parts of a forecast's variance."""

    settled: float = 1.0
    period: float = 1.0
    degrees_of_freedom: float = math.inf


INDEPENDENT = ClusterEffects()


@dataclass(frozen=True)
class Forecast:
    """A share from 0 to 1, and what its interval needs."""

    value: float
    error: float
    below: float  # what is added to each end of the interval
    above: float
    degrees_of_freedom: float

    def interval(self, alpha: float = LEVEL) -> tuple[float, float]:
        """It is symmetric on the arcsine scale, on which the spread of a share does not depend on its size."""
        value, margin = min(max(self.value, 0.0), 1.0), min(self.error / 4, 0.5)
        inside = min(max(value, margin), 1 - margin)
        spread = self.error / (2 * math.sqrt(inside * (1 - inside))) if 0 < inside < 1 else 0.0
        centre, half = math.asin(math.sqrt(value)), critical_value(alpha, self.degrees_of_freedom) * spread
        low, high = math.sin(max(centre - half, 0)) ** 2, math.sin(min(centre + half, math.pi / 2)) ** 2
        return max(low - self.below, 0.0), min(high + self.above, 1.0)


@dataclass(frozen=True)
class Target:
    """A period's cases in each cell."""

    to_come: CellCounts
    known: Floats  # a line for its events and one for its non-events
    cluster_size: float = 1.0
    is_held_out: bool = False  # only then can its sampling weights depend on its outcomes, as the settled rows' may

    @property
    def cases(self) -> float:
        return float(self.to_come.weight.sum() + self.known.sum())

    @property
    def share_beyond(self) -> float:
        """The share of its cases whose score lies beyond those of all the settled rows."""
        return float(self.to_come.weight[[0, -1]].sum()) / self.cases


@dataclass(frozen=True)
class ScoreMeaning:
    """What became of the settled rows at each score."""

    counts: CellCounts  # a line for events, one for non-events, and one for rows that never got an outcome

    @cached_property
    def case_weights(self) -> Floats:
        """What one case of each line weighs: 1, but for sampling weights."""
        weight, squares = (part.sum(axis=1) for part in self.counts)
        return np.divide(squares, weight, out=np.ones(len(weight)), where=weight > 0)

    @property
    def cases(self) -> Floats:
        """The effective number of cases in each line."""
        return self.counts.weight.sum(axis=1) / self.case_weights

    @cached_property
    def strata(self) -> Places:
        """Each cell's stratum. From the riskiest down, one ends at the first knot that gives it enough cases.

        So none is a single score that the period may never repeat, unless no settled row lies just above that score.
        """
        cases = self.counts.weight.sum(axis=0) / self.case_weights[self.cases > 0].max()
        enough = max(FEWEST_IN_STRATUM, float(cases.sum()) ** (1 / 3)) * (1 - 1e-9)
        strata, stratum, held = np.zeros(len(cases), np.int64), 0, 0.0
        for cell, count in reversed(list(enumerate(cases.tolist()))):
            strata[cell], held = stratum, held + count
            if cell % 2 and held >= enough:
                stratum, held = stratum + 1, 0.0
        return strata.clip(max=max(stratum - 1, 0))  # what is left joins the last one

    def _by_stratum(self, values: Floats) -> Floats:
        """For each cell, the sum over all the lines and cells of its stratum."""
        return np.bincount(self.strata, np.atleast_2d(values).sum(axis=0)).astype(np.float64)[self.strata]

    @cached_property
    def _shares(self) -> Floats:
        """Each count's share of its stratum, less the bias that unequal sampling weights give a ratio (Tin, 1965)."""
        weight, squares = map(self._by_stratum, self.counts)
        return (self.counts.weight * (1 - squares / weight**2) + self.counts.variance_weight / weight) / weight

    def expected(self, to_come: Floats) -> Floats:
        """The events and non-events in each cell that these cases should turn out to be."""
        return self._shares[:2] * self._by_stratum(to_come)

    def can_rank(self, target: Target) -> bool:
        """Whether a period is expected to have enough of each class for its AUC to be near normal."""
        classes = (target.known + self.expected(target.to_come.weight)).sum(axis=1) / self.case_weights[:2]
        return bool(classes.min() >= FEWEST_TO_RANK)

    def residuals(self, gradient: Floats) -> Floats:
        """What a case of each line and cell adds to a statistic, less the mean of its stratum."""
        added = np.vstack([gradient, np.zeros(gradient.shape[1])])
        return added - self._by_stratum(added * self.counts.weight) / self._by_stratum(self.counts.weight)

    def forecast(self, statistic: Statistic, target: Target, clusters: ClusterEffects = INDEPENDENT) -> Forecast:
        """The statistic of a period's known events and non-events, together with its cases to come.

        In a stratum, let the settled rows weigh t and the cases to come m, with T and M the sums of their squared
        weights, and let s² be the variance of the residuals. Then

            variance = Σ over strata of s² × (T × m² / t² + M).

        The first term is the error in what the scores mean, and the second is the chance in the period's own outcomes.
        The most that one more settled case could move the estimate is added in square, after Fay and Feuer (1997),
        since a stratum with no event shows no variance.
        """
        to_come, known = target.to_come, target.known
        found = statistic(*(known + self.expected(to_come.weight)))
        residuals = self.residuals(found.gradient)
        weight, squares = map(self._by_stratum, self.counts)
        scale = self._by_stratum(to_come.weight) / weight
        size = weight**2 / squares
        by_weight, by_square = ((part * residuals**2).sum(axis=0) * size / (size - 1).clip(0.5) for part in self.counts)
        one_more = np.abs(residuals[:2] * scale * self.case_weights[:2, None]).max()
        of_meaning = float(by_square @ scale**2 + one_more**2)
        spread = by_square / squares if target.is_held_out else by_weight / weight
        of_chance = float(spread @ self._by_stratum(to_come.variance_weight))

        half_step = found.step * float(self.case_weights[0]) / 2
        extremes = [found.value, *(statistic(*(known + each)).value for each in self._extremes(to_come.weight))]
        return Forecast(
            min(found.value, 1.0),
            math.sqrt(clusters.settled * of_meaning + clusters.period * of_chance),
            half_step + found.value - min(extremes),
            half_step + max(extremes) - found.value,
            clusters.degrees_of_freedom,
        )

    def _extremes(self, to_come: Floats) -> list[Floats]:
        """`expected` again, if the cases beyond the settled scores are all events above and all non-events below."""
        found = []
        for ends in ([0], [-1], [0, -1]):
            inside, certain = to_come.copy(), np.zeros((2, len(to_come)))
            inside[ends] = 0
            certain[[0 if end else 1 for end in ends], ends] = to_come[ends]
            counts = self.expected(inside) + certain
            if to_come[ends].all() and counts.sum(axis=1).all():
                found.append(counts)
        return found
