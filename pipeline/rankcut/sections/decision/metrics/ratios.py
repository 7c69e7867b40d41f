"""A group's flag and error rates as multiples of the reference group's."""

import math
from typing import Protocol

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import RATIO
from rankcut.sections.decision.metrics import OUTCOMES, Outcome
from rankcut.sections.metric import Estimate, Metric

GROUP_RATIOS = MethodDeclaration(
    name="Ratios between groups",
    formula="A group's rate over the reference group's, for flags among all cases, misses among events and false "
    "alarms among non-events. The interval is recovered from the two rates' Wilson intervals (MOVER), with their "
    "correlation where a cluster has rows in both groups.",
    reference="Donner and Zou (2012), Statistical Methods in Medical Research 21, 347–359.",
    limits="Groups that differ in prevalence differ in flag rate even under a perfect model. A ratio shows a "
    "difference, and says nothing of its cause or whether it is lawful. A chosen threshold is taken as fixed.",
)


class GroupAgainstReference(Protocol):
    def ratio(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], cases: str) -> Estimate:
        """The group's share of `hits` `among` some outcomes, over the reference's. `cases` is a name for `among`."""


def _ratio(
    key: str, title: str, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], cases: str
) -> Metric[GroupAgainstReference]:
    return Metric(
        key=key,
        title=title,
        estimate=lambda pair: pair.ratio(hits, among, cases),
        methods=(GROUP_RATIOS,),
        format=RATIO,
        bad="ratio",
        span=(1.0, math.inf),
    )


RATIOS = {  # by their field in a slice's record
    "flag_rate_ratio": _ratio("flag_ratio", "Flag ratio", ("tp", "fp"), OUTCOMES, "cases"),
    "false_negative_rate_ratio": _ratio("miss_ratio", "Miss ratio", ("fn",), ("tp", "fn"), "events"),
    "false_positive_rate_ratio": _ratio("false_alarm_ratio", "False-alarm ratio", ("fp",), ("fp", "tn"), "non-events"),
}
