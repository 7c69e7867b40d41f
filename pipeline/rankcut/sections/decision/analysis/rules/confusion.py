"""Confusion counts, measured on rows or expected from a rule's shares."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from rankcut.records.base import Interval, as_count
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.metrics import OUTCOMES, Outcome
from rankcut.sections.decision.records.rules import Confusion
from rankcut.sections.metric import Estimate, metric_fields
from rankcut.stats.intervals import spanning, wilson
from rankcut.stats.means import paired_interval
from rankcut.tally.flags import Flags
from rankcut.tally.measures import EVENTS
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class MeasuredOutcomes:
    """What one boundary of a rule did on the rows."""

    flags: Flags
    rule: str  # or the name of one of its further boundaries

    def coefficients(self, outcomes: tuple[Outcome, ...]) -> tuple[Floats, Floats]:
        """What picks the cases with these outcomes out of the events' sums, and out of the non-events'."""

        def of_class(event: bool, if_flagged: Outcome, if_passed: Outcome) -> Floats:
            flagged, every = self.flags.flagged(self.rule, event), self.flags.every(event)
            return float(if_flagged in outcomes) * flagged + float(if_passed in outcomes) * (every - flagged)

        return of_class(True, "tp", "fn"), of_class(False, "fp", "tn")

    def count(self, outcome: Outcome) -> float:
        events, non_events = self.coefficients((outcome,))
        return max(float(events @ self.flags.side(True).sums + non_events @ self.flags.side(False).sums), 0.0)

    def proportion(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...]) -> tuple[float, float] | None:
        """A share and its effective sample size, or None if there are no cases to take it among."""
        return self.flags.joint.proportion(self.coefficients(hits), self.coefficients(among))

    def degrees_of_freedom(self, among: tuple[Outcome, ...]) -> float:
        """Of a share of these outcomes: Kish's number of the clusters that hold them, less 1. Infinite without any."""
        joint = self.flags.joint
        if joint.simple or all(side.units == side.rows for side in (joint.events, joint.non_events)):
            return math.inf
        return sum(map(self.count, among)) ** 2 / joint.square_of_sum(*self.coefficients(among)) - 1

    def correct_rate(self, event: bool) -> tuple[float, float] | None:
        """The `proportion` for the sensitivity (of events) or for the specificity (of non-events)."""
        return self.proportion(("tp",), ("tp", "fn")) if event else self.proportion(("tn",), ("fp", "tn"))

    def share(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], if_empty: str) -> Estimate:
        found = self.proportion(hits, among)
        if found is None:
            return Estimate(None, reason=if_empty)
        return Estimate(found[0], partial(wilson, *found, degrees_of_freedom=self.degrees_of_freedom(among)))

    @property
    def in_sample(self) -> "MeasuredOutcomes":
        return self

    def share_less(self, other: "Evaluated", hits: tuple[Outcome, ...], among: tuple[Outcome, ...]) -> Estimate:
        return _share_less(self, other, hits, among)


@dataclass(frozen=True)
class ExpectedOutcomes:
    """What a rule's shares give among so many events and non-events. Its shares have no interval."""

    counts: dict[Outcome, float]

    @classmethod
    def at(cls, point: Shares, events: float, non_events: float) -> "ExpectedOutcomes":
        tp, fn = events * point.sensitivity, events * point.passed(EVENTS)
        fp, tn = non_events * point.false_positive_rate, non_events * point.specificity
        return cls({"tp": tp, "fp": fp, "fn": fn, "tn": tn})

    def count(self, outcome: Outcome) -> float:
        return self.counts[outcome]

    def share(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], if_empty: str) -> Estimate:
        cases = sum(map(self.count, among))
        return Estimate(sum(map(self.count, hits)) / cases) if cases else Estimate(None, reason=if_empty)


@dataclass(frozen=True)
class CrossValidatedOutcomes:
    """What a threshold that was chosen on these rows did in the folds held out from the choosing."""

    held_out: ExpectedOutcomes
    in_sample: MeasuredOutcomes

    @classmethod
    def at(cls, point: Shares, in_sample: MeasuredOutcomes) -> "CrossValidatedOutcomes":
        events, non_events = (float(in_sample.flags.side(event).sums[0]) for event in (True, False))
        return cls(ExpectedOutcomes.at(point, events, non_events), in_sample)

    def count(self, outcome: Outcome) -> float:
        return self.held_out.count(outcome)

    def share(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], if_empty: str) -> Estimate:
        """The interval holds Wilson's around both the held-out share and the in-sample one.

        The first judges the folds' thresholds and not the printed one. The second judges that one, but flatters it.
        """
        value, measured = self.held_out.share(hits, among, if_empty).value, self.in_sample.proportion(hits, among)
        if value is None or measured is None:
            return Estimate(value, reason=if_empty)
        (in_sample, size), degrees = measured, self.in_sample.degrees_of_freedom(among)

        def interval_at(alpha: float) -> Interval:
            return spanning(*(wilson(centre, size, alpha, degrees) for centre in (min(value, 1.0), in_sample)))

        return Estimate(value, interval_at)

    def share_less(self, other: "Evaluated", hits: tuple[Outcome, ...], among: tuple[Outcome, ...]) -> Estimate:
        return _share_less(self, other, hits, among)


Evaluated = MeasuredOutcomes | CrossValidatedOutcomes


def _share_less(a: Evaluated, b: Evaluated, hits: tuple[Outcome, ...], among: tuple[Outcome, ...]) -> Estimate:
    """One rule's share of a class less another's, on the same rows.

        variance = Σ over units of (hits of a − hits of b − difference × cases)² / (Σ cases)².

    As for one rule, a cross-validated difference has an interval that holds the in-sample one's too.
    """
    first, second, joint = a.in_sample, b.in_sample, a.in_sample.flags.joint
    (share, size), (other, other_size) = (each.proportion(hits, among) or (0.0, 0.0) for each in (first, second))
    size, cases = min(size, other_size), sum(map(first.count, among))
    terms = zip(first.coefficients(hits), second.coefficients(hits), first.coefficients(among), strict=True)
    variance = joint.variance_of_total(
        *((ours - theirs - (share - other) * case) / cases for ours, theirs, case in terms)
    )
    value = sum(a.count(hit) - b.count(hit) for hit in hits) / cases
    degrees = math.inf if joint.simple else min(size - 1, first.degrees_of_freedom(among))

    def interval_at(alpha: float) -> Interval:
        return spanning(*(paired_interval(d, variance, size, degrees, 1, alpha) for d in (value, share - other)))

    return Estimate(value, interval_at).within(-1, 1)


def confusion_fields(outcomes: MeasuredOutcomes | ExpectedOutcomes | CrossValidatedOutcomes) -> dict[str, Any]:
    """The fields of a Confusion, with `undefined`."""
    return metric_fields(Confusion, outcomes) | {str(name): as_count(outcomes.count(name)) for name in OUTCOMES}
