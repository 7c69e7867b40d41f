"""From counted bins to the population stability index: its records, and what the limits read of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.metric import Estimate
from rankcut.sections.section import Reading
from rankcut.sections.stability.analysis.bins import ComparedSamples, CountedColumn
from rankcut.sections.stability.analysis.drift import judge_drift
from rankcut.sections.stability.metrics import INPUT_PSI, METHOD, PSI, BinShares
from rankcut.sections.stability.records import Drift, InputPsi, Psi, PsiBins, TailShift
from rankcut.tally.bins import effective_size
from rankcut.tally.columns import FollowedColumn
from rankcut.tally.distributions import BinCounts
from rankcut.tally.slices import is_small
from rankcut.text.messages import say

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
    tail: TailShift | None  # if it has drifted there, and PSI does not show it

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
    material: float  # the PSI from which a change matters
    alpha: float  # the level of each comparison's tests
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
        ] or [Reading(Estimate(None, reason=say("There is only one period.")), [])]
        key = (INPUT_PSI if column.is_input else PSI).key
        self.readings[key, column.name, by] = [reading for reading in readings if reading.slice] or readings
        self.readings[key, column.name, None] = readings

    def drifted(self) -> list[Drift]:
        """One finding for each score or input that has drifted anywhere, the largest PSI first."""
        drifted, findings = (each for each in self.comparisons if each.record.verdict == "drifted"), []
        for column, group in groupby(drifted, lambda each: each.counted.column):
            found = list(group)
            worst = max(found, key=lambda each: (each.tail is None, each.value))
            periods = [each.record.period for each in found if each.record.period]
            findings.append(
                Drift(
                    assumptions=cite(worst.record.assumptions, self.cites.material_psi),
                    model=None if column.is_input else column.name,
                    input=column.name if column.is_input else None,
                    period=worst.record.period,
                    value=worst.value,
                    periods=periods,
                    is_current=not periods
                    or self._latest(column) in periods
                    or list(self.samples.periods)[-1] in periods,
                    tail=worst.tail,
                )
            )
        return sorted(findings, key=lambda drift: -(drift.value or 0))

    def _latest(self, column: FollowedColumn) -> str | None:
        """The latest period that settles something. A month that has only begun does not show that drift has ended."""
        records = (each.record for each in reversed(self.comparisons) if each.counted.column == column)
        return next((record.period for record in records if record.verdict != "unsettled"), None)

    def _compare(self, counted: CountedColumn, period: str | None, ids: list[str]) -> PsiComparison:
        now, then = counted.counts[period].bins, counted.reference.bins
        size, reference_size = (effective_size(side.weight, side.variance_weight) for side in (now, then))
        if self.clusters:
            size, reference_size = min(size, self.clusters.now[period]), min(reference_size, self.clusters.reference)
        shares = BinShares(_shares(now), _shares(then), size, reference_size, len(now.weight) - counted.known_bins)
        estimate, test = PSI.estimate(shares), shares.test
        if is_small(reference_size):  # its few values would be the bins, so any other sample would differ from it
            estimate = Estimate(estimate.value, reason=say("The reference has too few {cases} to settle anything."))
        small = is_small(min(size, reference_size) / (test.degrees_of_freedom + 1))
        verdict, tail = judge_drift(counted, period, shares, estimate, small, self.material, self.alpha)
        is_reference = period is not None and period == self.samples.reference_period
        fields: dict[str, Any] = {
            "assumptions": ids,
            "period": period,
            "value": estimate.value,
            "p_value": None if is_reference else test.p_value,
            "small": small,
            "verdict": None if is_reference else verdict,
        }
        record: Psi | InputPsi
        if counted.column.is_input:
            self.input_psi.append(record := InputPsi(input=counted.column.name, **fields))
        else:  # a score is never missing
            self.score_psi.append(record := Psi(model=counted.column.name, shares=list(shares.now[:-1]), **fields))
        return PsiComparison(counted, shares, estimate, record, tail)


def _shares(counts: BinCounts) -> list[float]:
    return (counts.weight / math.fsum(counts.weight)).tolist()


def _score_bins(counted: CountedColumn, ids: list[str]) -> PsiBins:
    return PsiBins(
        assumptions=ids,
        model=counted.column.name,
        edges=list(counted.binning.as_typed.values()),
        bins=counted.binning.names(),
        reference_shares=_shares(counted.reference.bins)[:-1],
    )
