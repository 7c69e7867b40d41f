"""The Jeffreys test of a group's event rate against its mean probability. A group is a band, a grade or the total."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rankcut.records.base import as_count
from rankcut.sections.calibration.analysis.findings import FIRM_OTHERS, is_material, severity
from rankcut.sections.calibration.analysis.one_factor import Binomial
from rankcut.stats.intervals import LEVEL, wilson
from rankcut.tally.bins import Binned, ClusterSquares
from rankcut.tally.passes import ByClass


class ClassSums(NamedTuple):
    weight: float
    variance_weight: float  # Σw² under sampling weights, else Σw

    @property
    def typical_weight(self) -> float:
        """Σw² / Σw under sampling weights, else 1."""
        return self.variance_weight / self.weight


@dataclass(frozen=True)
class GroupSums:
    events: ClassSums
    non_events: ClassSums
    expected: float
    risks: ByClass[float]  # the sums of weight * p(1 - p)² and of weight * p²(1 - p)
    clusters: ClusterSquares | None

    @classmethod
    def of(cls, bins: ByClass[Binned], span: slice, clusters: ClusterSquares | None) -> "GroupSums":
        """The sums over a run of narrow bins."""
        events, non_events = (
            ClassSums(float(b.weight[span].sum()), float(b.variance_weight[span].sum())) for b in bins
        )
        weight, scores = (
            (bins.events.weight + bins.non_events.weight)[span],
            (bins.events.scores + bins.non_events.scores)[span],
        )
        p = (scores[weight > 0] / weight[weight > 0]).clip(max=1)
        variance = weight[weight > 0] * p * (1 - p)
        return cls(events, non_events, float(scores.sum()), ByClass(variance @ (1 - p), variance @ p), clusters)

    @property
    def cases(self) -> float:
        return self.events.weight + self.non_events.weight

    @property
    def rate(self) -> float:
        return self.events.weight / self.cases

    @property
    def mean_probability(self) -> float:
        return min(self.expected / self.cases, 1.0)

    @property
    def cluster_size(self) -> float:
        """The size of a typical row's cluster: Σ (a cluster's weight)² / Σw²."""
        by_row = self.events.variance_weight + self.non_events.variance_weight
        return max(self.clusters.weights / by_row, 1.0) if self.clusters else 1.0

    @property
    def has_both_outcomes(self) -> bool:
        return self.events.weight > 0 and self.non_events.weight > 0


def back_tests(groups: Sequence[GroupSums], asset_correlation: float | None) -> list[tuple[dict[str, Any], Binomial]]:
    """The fields of a `BackTest` for each group, and its count. The groups share 5% among both tails of them all.

    With an asset correlation, the findings come from the one-factor test.
    """
    from scipy.special import betainc, betaincc  # slow to load, and only calibration needs it

    level, correlation, tested = LEVEL / (2 * len(groups)), _correlation(groups), []
    for group in groups:
        rate, mean, weights = group.rate, group.mean_probability, _typical_weights(group, groups)
        size = _size_if_calibrated(group, weights) / _design_effect(group, correlation, level)
        observed_size = _weighted_size(group, weights, rate) / _design_effect(group, correlation, LEVEL / 2)
        shape = (size * rate + 0.5, size * (1 - rate) + 0.5)
        under, over = float(betainc(*shape, mean)), float(betaincc(*shape, mean))
        # The test alone would call tiny probabilities with no event too low, so the gap's sign counts too.
        marked = rate != mean and (under if rate > mean else over) < level
        count = Binomial(size, rate, mean)
        fields: dict[str, Any] = {
            "cases": as_count(group.cases),
            "events": as_count(group.events.weight),
            "expected": group.expected,
            "mean_probability": mean,
            "event_rate": rate,
            "interval": wilson(rate, observed_size),
            "p_underestimated": under,
            "p_overestimated": over,
        }
        if asset_correlation is not None:
            marked = count.is_clear(asset_correlation, 2 * level)
            fields["p_with_correlation"] = count.at_least(asset_correlation)
            fields["p_overestimated_with_correlation"] = count.at_most(asset_correlation)
        # Far out, the Jeffreys tail of a few events is too small, so a concern rests on the exact binomial.
        firm = marked and count.is_clear(asset_correlation or 0.0, FIRM_OTHERS / len(groups))
        fields["finding"] = ("too low" if rate > mean else "too high") if marked else None
        fields["severity"] = severity(material=not mean or is_material(rate / mean), firm=firm, clear=marked)
        tested.append((fields, count))
    return tested


def _typical_weights(group: GroupSums, groups: Sequence[GroupSums]) -> ByClass[float]:
    """Of the group's events and non-events. A class that is absent takes the ratio of the two in the nearest group."""
    if group.has_both_outcomes:
        return ByClass(group.events.typical_weight, group.non_events.typical_weight)
    mixed = [other for other in groups if other.has_both_outcomes]
    nearest = min(mixed, key=lambda other: abs(other.mean_probability - group.mean_probability), default=None)
    ratio = nearest.events.typical_weight / nearest.non_events.typical_weight if nearest else 1.0
    if group.events.weight:
        return ByClass(group.events.typical_weight, group.events.typical_weight / ratio)
    return ByClass(group.non_events.typical_weight * ratio, group.non_events.typical_weight)


def _weighted_size(group: GroupSums, typical: ByClass[float], rate: float) -> float:
    """The number of unweighted cases whose event rate would vary as much, if `rate` were the true one.

    The linearised variance of a weighted rate is Σ w² (outcome − rate)² / W². With the events' weight at rate × W,
    that is rate × (1 − rate) / size, where

        size = W / ((1 − rate) × w1 + rate × w0),

    and w1 and w0 are Σw² / Σw of the events and of the non-events. When both are equal this is Kish's size.
    """
    return group.cases / ((1 - rate) * typical.events + rate * typical.non_events)


def _size_if_calibrated(group: GroupSums, typical: ByClass[float]) -> float:
    """The size at the mean probability m, or less where a spread of probabilities makes m itself uncertain.

    That happens in a wide group of a case-control sample. Summed case by case, the variance of observed less expected
    events is V = Σ weight × p × (1 − p) × ((1 − p) × w1 + p × w0), which is that of m × (1 − m) × W² / V cases.
    """
    mean = group.mean_probability
    size = _weighted_size(group, typical, mean)
    variance = group.risks.events * typical.events + group.risks.non_events * typical.non_events
    return min(size, mean * (1 - mean) * group.cases**2 / variance) if variance > 0 and mean < 1 else size


def _design_effect(group: GroupSums, shared_correlation: float, tail: float) -> float:
    """The factor by which clusters multiply the variance of the group's event rate: 1 + correlation × (size − 1).

    A group's own few events often understate the correlation, so that of all the groups is its floor. Few clusters
    measure it badly, so the factor is multiplied by (t / z)² at the tail that is tested, as in Korn and Graubard
    (1998), Survey Methodology 24, 193–201. It never exceeds the cluster size, which is Kish's bound.
    """
    from scipy.special import ndtri, stdtrit

    if group.clusters is None:
        return 1.0
    clusters = group.cases**2 / group.clusters.weights
    if clusters < 2:
        return group.cluster_size
    correlation = max(shared_correlation, _correlation([group])) if group.has_both_outcomes else shared_correlation
    widening = float(stdtrit(clusters - 1, tail) / ndtri(tail)) ** 2
    return min((1 + correlation * (group.cluster_size - 1)) * widening, group.cluster_size)


def _correlation(groups: Sequence[GroupSums]) -> float:
    """How alike the outcomes in a cluster are: 0 for independent rows, and about 1 if they share one outcome.

    It is the excess of the variance summed by cluster over that summed by row, as a share of the excess that shared
    outcomes would give. So that few events never prove independence, it is averaged with two more that show 1.
    """
    excess = most = rarer = 0.0
    for group in groups:
        if group.clusters and group.has_both_outcomes:
            events, non_events, rate = group.events, group.non_events, group.rate
            by_row = (1 - rate) ** 2 * events.variance_weight + rate**2 * non_events.variance_weight
            excess += group.clusters.residuals - by_row
            most += by_row * (group.cluster_size - 1)
            rarer += min(of_class.weight / of_class.typical_weight for of_class in (events, non_events))
    return (rarer * max(excess / most, 0.0) + 2) / (rarer + 2) if most > 0 else 1.0
