"""Each group's flag, pass and error rates against those of its segment's reference group.

Flags and passes need no outcome, so they count every row that is kept: a declined applicant is a flagged case.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rankcut.config import Config
from rankcut.config.segments import CROSSED, SegmentConfig
from rankcut.records.base import EMPTY, POOL, Interval
from rankcut.sections.decision.metrics.ratios import RATIOS, Among, GroupRatio
from rankcut.sections.metric import Estimate
from rankcut.sections.section import Reading
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.intervals import critical_value
from rankcut.stats.two_rates import ratio_ends
from rankcut.tally.boundaries import Boundary
from rankcut.tally.passes import Inquiry, together
from rankcut.tally.slices import is_small
from rankcut.tally.volumes import PooledRows, Volume, count_volume
from rankcut.text.messages import say

MOST_CORRELATION = 0.99  # two rates that move as one in a sample need not do so beyond it

Group = Mapping[Among, PooledRows]


@dataclass(frozen=True)
class GroupPair:
    """What one rule did in a group and in the reference group."""

    rule: str
    group: Group
    reference: Group | str  # or the reason why there is none

    def ratio(self, flagged: bool, among: Among) -> Estimate:
        if isinstance(self.reference, str):
            return Estimate(None, reason=self.reference)
        rows, reference_rows = self.group[among], self.reference[among]
        if not (rows.weight and reference_rows.weight):
            return Estimate(None, reason=_none_of(among, in_reference=bool(rows.weight)))
        own, base = (side.flag_rate(self.rule, flagged) for side in (rows, reference_rows))
        if own[0] == base[0] == 0:
            return Estimate(None, reason=say("The rate is zero here and in the reference group."))
        if self.group is self.reference:
            return Estimate(1.0)
        correlation = min(max(rows.correlation_with(reference_rows, self.rule), -MOST_CORRELATION), MOST_CORRELATION)
        degrees = min(rows.degrees_of_freedom, reference_rows.degrees_of_freedom)

        def interval_at(alpha: float) -> Interval:
            low, high = ratio_ends(own, base, critical_value(alpha, degrees), correlation)
            return float(low), float(high)

        if base[0] == 0:
            return Estimate(None, interval_at, say("The reference group's rate is zero."), infinite=True)
        return Estimate(own[0] / base[0], interval_at)

    def is_small(self, among: Among) -> bool:
        """Whether either rate rests on too few cases for its estimate to settle a limit."""
        sides = [self.group] if isinstance(self.reference, str) else [self.group, self.reference]
        return any(is_small(side[among].sums.effective_size) for side in sides)


def _none_of(among: Among, *, in_reference: bool) -> str:
    if among == "events":
        return say("There are no {events} in the reference group.") if in_reference else say("There are no {events}.")
    if in_reference:
        return say("There are no {non_events} in the reference group.")
    return say("There are no {non_events}.")


@dataclass(frozen=True)
class CountedSegment:
    segment: SegmentConfig
    groups: Mapping[str, Group]

    @property
    def largest(self) -> str | None:
        """Among the groups that stand for someone: neither the pool nor one with a blank value."""
        named = (value for value in self.groups if value != POOL and not self._is_blank(value))
        return max(named, key=lambda value: self.groups[value]["cases"].weight, default=None)

    @property
    def reference(self) -> str | None:
        return self.segment.reference or self.largest

    def _is_blank(self, value: str) -> bool:
        return EMPTY in (value.split(CROSSED) if self.segment.cross else [value])

    def pairs(self, rule: str) -> dict[str, GroupPair]:
        reference: Group | str
        if (name := self.reference) is None:
            reference = say("Every group is blank or pooled, so none can be the reference.")
        else:
            reference = self.groups.get(name) or say("The reference group is pooled with the small groups.")
        return {value: GroupPair(rule, group, reference) for value, group in self.groups.items()}


def count_segments(study: AnalysisInputs, boundaries: Mapping[str, Boundary]) -> Inquiry[list[CountedSegment]]:
    scope, data = study.all_rows, study.config.data
    if not (scope and data and boundaries):
        return []

    def count(segment: SegmentConfig) -> Inquiry[CountedSegment]:
        groups = scope.slices(segment.name, unlabelled=True)
        volumes = yield from together(count_volume(rows, boundaries) for rows in groups.values())
        return CountedSegment(segment, dict(zip(groups, map(_group, volumes), strict=True)))

    return (yield from together(map(count, data.segments)))


def ratio_fields(config: Config, segments: Sequence[CountedSegment]) -> dict[tuple[str, str, str], dict[str, Any]]:
    """The further fields of each slice's record, by rule, segment and value."""
    ratio_keys = {metric.key for metric in RATIOS.values()}
    limited = {limit.by for limit in config.limits if limit.metric in ratio_keys}
    fields = {}
    for counted in segments:
        by, largest, reference = counted.segment.name, counted.largest, counted.reference
        for rule in (rule for rule in config.rules if rule.method != "stated"):
            # A rule with thresholds by group treats equal scores differently, so the reader must see what that does.
            shown = bool(counted.segment.reference) or by in limited or bool(rule.policy and rule.policy.by)
            for value, pair in counted.pairs(rule.name).items():
                marks = {"largest": value == largest, "is_reference": value == reference, "ratios_asked_for": shown}
                fields[rule.name, by, value] = _ratio_fields(pair) | marks
    return fields


def _group(volume: Volume) -> Group:
    return {"cases": volume.pooled(), "events": volume.pooled([True]), "non_events": volume.pooled([False])}


def _ratio_fields(pair: GroupPair) -> dict[str, Any]:
    """The ratios and intervals of a slice's record, with the reasons for nulls under `undefined`."""
    fields: dict[str, Any] = {"undefined": {}}
    for name, metric in RATIOS.items():
        estimate = metric.estimate(pair)
        if estimate.value is None:
            fields["undefined"][name] = estimate.reason
        else:
            fields |= {name: estimate.value, f"{name}_interval": estimate.interval}
    return fields


def ratio_readings(counted: CountedSegment, boundary: str, metric: GroupRatio, ids: list[str]) -> list[Reading]:
    """The reference group gets no ratio, since its own is 1 whatever the rule does."""
    found = [
        Reading(metric.estimate(pair), ids, counted.segment.name, value, pair.is_small(metric.among))
        for value, pair in counted.pairs(boundary).items()
        if value != counted.reference
    ]
    return found or [Reading(Estimate(None, reason=say("There is only one group.")), [])]
