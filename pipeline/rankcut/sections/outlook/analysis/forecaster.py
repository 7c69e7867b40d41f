"""Counts one model's cells, or one rule's, in every period, and forecasts a period from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from rankcut.sections.outlook.analysis.clusters import Clustering, cluster_size, measure_clustering
from rankcut.sections.outlook.analysis.forecast import INDEPENDENT, Forecast, ScoreMeaning, Statistic, Target
from rankcut.sections.outlook.analysis.periods import PeriodName, Periods
from rankcut.tally.passes import Inquiry, Scope, add, answer, together
from rankcut.tally.score_cells import CellCounts, RowKinds, ScoreCells, count_cells
from rankcut.tally.sorting import Floats

T = TypeVar("T")
SETTLED: RowKinds = [True, False, "no_outcome"]  # the lines of a `ScoreMeaning`
KINDS: RowKinds = [*SETTLED, "immature"]


@dataclass(frozen=True)
class Samples:
    today: Scope
    periods: Periods
    reference: Scope | None  # only if it gives the scores their meaning

    @property
    def basis(self) -> Scope:
        return self.reference or self.today

    def on_basis(self, inquiry: Inquiry[T]) -> Inquiry[T]:
        """The reference sample has passes of its own."""
        return answer(inquiry, self.reference) if self.reference else (yield from inquiry)


@dataclass(frozen=True)
class Forecaster:
    samples: Samples
    by_period: Mapping[PeriodName, CellCounts]  # with a line for each of `KINDS`
    of_reference: CellCounts | None
    cluster_sizes: Mapping[PeriodName, float]
    clustering: Mapping[str, Clustering]  # by measure; empty when rows are independent

    @cached_property
    def meaning(self) -> ScoreMeaning:
        return self.meaning_in(self.samples.periods.settled)

    def meaning_in(self, periods: Sequence[PeriodName]) -> ScoreMeaning:
        """From the settled rows of these periods, or else from the reference."""
        counts = self.of_reference or reduce(add, (self.by_period[name] for name in periods))
        return ScoreMeaning(CellCounts(*(part[: len(SETTLED)] for part in counts)))

    def awaited(self, period: PeriodName) -> Target:
        """A period's known outcomes count towards what it will show. Without periods, the open rows stand alone."""
        known = self.by_period[period].weight[:2]
        return self._target(period, self.samples.periods.awaiting[period], known if period else 0 * known)

    def held_out(self, period: PeriodName) -> Target:
        """Its settled rows, as if their outcomes were still to come."""
        return replace(self._target(period, SETTLED, 0 * self.by_period[period].weight[:2]), is_held_out=True)

    def _target(self, period: PeriodName, kinds: RowKinds, known: Floats) -> Target:
        lines = [KINDS.index(kind) for kind in kinds]
        to_come = CellCounts(*(part[lines].sum(axis=0) for part in self.by_period[period]))
        return Target(to_come, known, self.cluster_sizes.get(period, 1.0))

    def forecast(self, meaning: ScoreMeaning, target: Target, measure: str, statistic: Statistic) -> Forecast:
        clustering = self.clustering.get(measure)
        effects = clustering.effects(target.cluster_size) if clustering else INDEPENDENT
        return meaning.forecast(statistic, target, effects)


def count_periods(samples: Samples, cells: ScoreCells, statistics: Mapping[Any, Statistic]) -> Inquiry[Forecaster]:
    """`statistics` are those that will be forecast, by measure. Only clusters need them, and a further pass."""
    scopes, reference = samples.periods.scopes, samples.reference
    counts = yield from together(count_cells(scope, cells, KINDS) for scope in scopes.values())
    by_period = dict(zip(scopes, counts, strict=True))
    of_reference = answer(count_cells(reference, cells, KINDS), reference) if reference else None
    alone = Forecaster(samples, by_period, of_reference, {}, {})
    if samples.today.design.event_clusters is None or not np.any(alone.meaning.counts.weight[:2]):
        return alone
    sizes = yield from together(cluster_size(scope, cells, KINDS) for scope in scopes.values())
    measuring = measure_clustering(samples.basis, cells, alone.meaning.counts, list(statistics.values()))
    clustering = dict(zip(statistics, (yield from samples.on_basis(measuring)), strict=True))
    return Forecaster(samples, by_period, of_reference, dict(zip(scopes, sizes, strict=True)), clustering)
