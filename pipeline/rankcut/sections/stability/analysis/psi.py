"""From counted bins to the population stability index: its records, and what the limits read of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.metric import Estimate
from rankcut.sections.section import Reading
from rankcut.sections.stability.analysis.distributions import ComparedSamples, CountedColumn
from rankcut.sections.stability.analysis.psi_bins import as_typed, in_words
from rankcut.sections.stability.metrics import INPUT_PSI, METHOD, PSI, BinShares
from rankcut.sections.stability.records import InputPsi, Psi, PsiBins
from rankcut.tally.bins import effective_size
from rankcut.tally.distributions import BinCounts
from rankcut.tally.slices import is_small

ReadingKey = tuple[str, str, str | None]  # a metric's key, the model, rule or input, and the limit's `by`


@dataclass(frozen=True)
class ClusterSizes:
    """Kish's size over clusters, which takes the rows of a cluster to fall in one bin."""

    now: Mapping[str | None, float]  # by period, and under None for the whole sample
    reference: float


@dataclass(frozen=True)
class PsiComparison:
    """One score or input, in one period or the whole sample, against the reference."""

    counted: CountedColumn
    shares: BinShares
    estimate: Estimate
    record: Psi | InputPsi

    @property
    def value(self) -> float:
        assert self.estimate.value is not None
        return self.estimate.value


@dataclass
class PsiRecords:
    """Gathers what follows from each counted score or input."""

    samples: ComparedSamples
    cites: Citations
    clusters: ClusterSizes | None
    score_bins: list[PsiBins] = field(default_factory=list)
    score_psi: list[Psi] = field(default_factory=list)
    input_psi: list[InputPsi] = field(default_factory=list)
    comparisons: list[PsiComparison] = field(default_factory=list)  # without the reference period against itself
    readings: dict[ReadingKey, list[Reading]] = field(default_factory=dict)

    def add(self, counted: CountedColumn) -> None:
        column, cites, by = counted.column, self.cites, self.samples.period_column
        ids = cite(
            cite(cites.sample, cites.text_inputs) if column.is_input else cites.scores[column.name],
            cites.slices[by] if by else [],
            cites.reference,
            METHOD.ids,
        )
        if not column.is_input:
            self.score_bins.append(_score_bins(counted, ids))
        found = [self._compare(counted, period, cite(ids, cites.variance)) for period in counted.counts]
        found = [each for each in found if each.record.p_value is not None]
        self.comparisons += found
        readings = [
            Reading(each.estimate, each.record.assumptions, None, each.record.period, each.record.small, True)
            for each in found
        ] or [Reading(Estimate(None, reason="There is only one period."), [])]
        key = (INPUT_PSI if column.is_input else PSI).key
        self.readings[key, column.name, by] = [reading for reading in readings if reading.slice] or readings
        self.readings[key, column.name, None] = readings

    def _compare(self, counted: CountedColumn, period: str | None, ids: list[str]) -> PsiComparison:
        now, then = counted.counts[period], counted.reference
        size, reference_size = (effective_size(side.weight, side.variance_weight) for side in (now, then))
        if self.clusters:
            size, reference_size = min(size, self.clusters.now[period]), min(reference_size, self.clusters.reference)
        shares = BinShares(_shares(now), _shares(then), size, reference_size, len(now.weight) - counted.known_bins)
        estimate, test = PSI.estimate(shares), shares.test
        is_reference = period is not None and period == self.samples.reference_period
        fields: dict[str, Any] = {
            "assumptions": ids,
            "period": period,
            "value": estimate.value,
            "p_value": None if is_reference else test.p_value,
            "small": is_small(min(size, reference_size) / (test.degrees_of_freedom + 1)),
        }
        record: Psi | InputPsi
        if counted.column.is_input:
            self.input_psi.append(record := InputPsi(input=counted.column.name, **fields))
        else:  # a score is never missing
            self.score_psi.append(record := Psi(model=counted.column.name, shares=list(shares.now[:-1]), **fields))
        return PsiComparison(counted, shares, estimate, record)


def _shares(counts: BinCounts) -> list[float]:
    return (counts.weight / math.fsum(counts.weight)).tolist()


def _score_bins(counted: CountedColumn, ids: list[str]) -> PsiBins:
    return PsiBins(
        assumptions=ids,
        model=counted.column.name,
        edges=list(as_typed(counted.borders, counted.bits).values()),
        bins=in_words(counted.borders, counted.bits),
        reference_shares=_shares(counted.reference)[:-1],
    )
