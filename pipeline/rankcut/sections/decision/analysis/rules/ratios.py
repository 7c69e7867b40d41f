"""One group's rates against those of the reference group."""

import math
from dataclasses import dataclass
from typing import Any

from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.metrics import Outcome
from rankcut.sections.decision.metrics.ratios import RATIOS
from rankcut.sections.metric import Estimate
from rankcut.stats.intervals import critical_value
from rankcut.stats.two_rates import ratio_ends
from rankcut.tally.shared_clusters import SharedClusters

MOST_CORRELATION = 0.99  # two rates that move as one in a sample need not do so beyond it


@dataclass(frozen=True)
class GroupOutcomes:
    value: str
    outcomes: MeasuredOutcomes


@dataclass(frozen=True)
class GroupPair:
    """What one rule did in a group and in the reference group."""

    group: GroupOutcomes
    reference: GroupOutcomes | None  # None if it had to be pooled
    clusters: SharedClusters | None

    def ratio(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], cases: str) -> Estimate:
        if self.reference is None:
            return Estimate(None, reason="The reference group is pooled with the small groups.")
        own, base = (side.outcomes.proportion(hits, among) for side in (self.group, self.reference))
        if own is None or base is None:
            return Estimate(None, reason=f"There are no {cases}{' in the reference group' if own else ''}.")
        if own[0] == base[0] == 0:
            return Estimate(None, reason="The rate is zero here and in the reference group.")
        if self.group.value == self.reference.value:
            return Estimate(1.0)
        correlation = self._correlation(hits, among, own[0], base[0])
        degrees = min(side.outcomes.degrees_of_freedom(among) for side in (self.group, self.reference))

        def interval_at(alpha: float) -> Interval:
            low, high = ratio_ends(own, base, critical_value(alpha, degrees), correlation)
            return float(low), float(high)

        if base[0] == 0:
            return Estimate(None, interval_at, "The reference group's rate is zero.", infinite=True)
        return Estimate(own[0] / base[0], interval_at)

    def _correlation(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], *shares: float) -> float:
        """Σab / √(Σa² Σb²) over clusters, where a and b are a cluster's hits − share × cases in each group."""
        if self.clusters is None or self.reference is None:
            return 0.0
        residuals, squares = {}, 1.0
        for side, share in zip((self.group, self.reference), shares, strict=True):
            of_hits, of_cases = side.outcomes.coefficients(hits), side.outcomes.coefficients(among)
            residuals[side.value] = of_hits[0] - share * of_cases[0], of_hits[1] - share * of_cases[1]
            squares *= side.outcomes.flags.joint.square_of_sum(*residuals[side.value])
        correlation = self.clusters.sum_of_products(residuals) / math.sqrt(squares) if squares else 0.0
        return min(max(correlation, -MOST_CORRELATION), MOST_CORRELATION)


def ratio_fields(pair: GroupPair) -> dict[str, Any]:
    """The ratios and intervals of a slice's record, with the reasons for nulls under `undefined`."""
    fields: dict[str, Any] = {"undefined": {}}
    for name, metric in RATIOS.items():
        estimate = metric.estimate(pair)
        if estimate.value is None:
            fields["undefined"][name] = estimate.reason
        else:
            fields |= {name: estimate.value, f"{name}_interval": estimate.interval}
    return fields
