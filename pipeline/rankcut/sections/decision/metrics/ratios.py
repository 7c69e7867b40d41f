"""A group's flag, pass and error rates as multiples of the reference group's, and what a limit on one needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import RATIO
from rankcut.sections.metric import Estimate, Metric

if TYPE_CHECKING:
    from rankcut.config import Config
    from rankcut.config.document import Problem

Among = Literal["cases", "events", "non_events"]

GROUP_RATIOS = MethodDeclaration(
    name="Ratios between groups",
    formula="A group's rate over the reference group's: for flags and passes among all {cases}, with an outcome or "
    "not, misses among {events} and false alarms among {non_events}. The interval is recovered from the two rates' "
    "Wilson intervals (MOVER), with their correlation where a cluster has rows in both groups.",
    reference="Donner and Zou (2012), Statistical Methods in Medical Research 21, 347–359.",
    limits="Groups that differ in {event} rate differ in flag rate even under a perfect model. A ratio shows a "
    "difference, and says nothing of its cause or whether it is lawful. A chosen threshold is taken as fixed.",
)


class GroupAgainstReference(Protocol):
    def ratio(self, flagged: bool, among: Among) -> Estimate:
        """The share of the group's rows of this kind that is flagged, or else passed, over the reference's."""


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupRatio(Metric[GroupAgainstReference]):
    among: Among


def _ratio(key: str, title: str, among: Among, *, flagged: bool) -> GroupRatio:
    return GroupRatio(
        key=key,
        title=title,
        estimate=lambda pair: pair.ratio(flagged, among),
        methods=(GROUP_RATIOS,),
        format=RATIO,
        bad="ratio",
        span=(1.0, math.inf),
        among=among,
    )


RATIOS = {  # by their field in a slice's record
    "flag_rate_ratio": _ratio("flag_ratio", "Flag ratio", "cases", flagged=True),
    "pass_rate_ratio": _ratio("pass_ratio", "Pass ratio", "cases", flagged=False),
    "false_negative_rate_ratio": _ratio("miss_ratio", "Miss ratio", "events", flagged=False),
    "false_positive_rate_ratio": _ratio("false_alarm_ratio", "False-alarm ratio", "non_events", flagged=True),
}


def ratio_limit_problems(config: "Config") -> Iterator["Problem"]:
    segments = config.data.segment_names if config.data else ()
    period = config.data.period.column if config.data and config.data.period else None
    for index, limit in enumerate(config.limits):
        if limit.metric in (metric.key for metric in RATIOS.values()) and limit.by in (None, period):
            advice = f"Set `by` to {' or '.join(map(repr, segments))}." if segments else "Add data.segments, and `by`."
            yield ("limits", index), f"is on {limit.metric}, which compares the groups of a segment. {advice}"
