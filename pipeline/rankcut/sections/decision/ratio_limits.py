"""Limits on the ratios between groups: what they need in a config, and what they read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rankcut.config import Config
from rankcut.config.document import Problem
from rankcut.sections.decision.metrics.ratios import RATIOS
from rankcut.sections.decision.records.rules import DecisionSlice
from rankcut.sections.metric import Estimate, Metric, Place
from rankcut.sections.section import Reading


def problems(config: Config) -> Iterator[Problem]:
    segments = config.data.segment_names if config.data else ()
    period = config.data.period.column if config.data and config.data.period else None
    for index, limit in enumerate(config.limits):
        if limit.metric in (metric.key for metric in RATIOS.values()) and limit.by in (None, period):
            advice = f"Set `by` to {' or '.join(map(repr, segments))}." if segments else "Add data.segments, and `by`."
            yield ("limits", index), f"is on {limit.metric}, which compares the groups of a segment. {advice}"


def readings(records: Sequence[DecisionSlice], metric: Metric[Any], bases: Mapping[Any, Any]) -> list[Reading]:
    """One for each of a rule's groups but the reference, whose ratio is 1 whatever the rule does."""
    return [
        Reading.of(group, metric.estimate(bases["ratios", Place(group.rule, group.by, group.value)]))
        for group in records
        if not group.is_reference
    ] or [Reading(Estimate(None, reason="There is only one group."), [])]
