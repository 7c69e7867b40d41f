"""How far AUC has fallen since the reference sample."""

import math
from typing import NamedTuple

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.privacy.summaries import ScoreSummary
from rankcut.records.base import Interval
from rankcut.sections.metric import Estimate, Metric

METHOD = MethodDeclaration(
    name="AUC against the reference sample",
    formula="The change is today's AUC less the reference's. z = change / √(today's variance + the reference's), with "
    "DeLong's variances, two-sided. Each end of the interval is the change ± the root of the summed squares of the "
    "distances to the two AUCs' own interval ends on that side. It is more than noise by the test of a fall in AUC. "
    "Where outcomes stop at a cut-off, both samples keep only the bands of that score in which the share of known "
    "outcomes is at least half the overall one. The AUC drop is the change with its sign reversed.",
    reference="Zou and Donner (2008), Statistics in Medicine 27, 1693–1702.",
    limits="The two samples are taken as independent. A model that was fitted on the reference has a flattering AUC "
    "there, so some fall is to be expected. AUC also moves with the mix of {cases}, when the model has not changed.",
)


class TwoAucs(NamedTuple):
    reference: Estimate
    today: Estimate


def _drop(aucs: TwoAucs) -> Estimate:
    then, now = aucs.reference.value, aucs.today.value
    reason = next((auc.reason for auc in aucs if auc.value is None or not auc.interval_at), None)
    if then is None or now is None:
        return Estimate(None, reason=reason)
    interval_then, interval_now = aucs.reference.interval_at, aucs.today.interval_at
    if not (interval_then and interval_now):
        return Estimate(then - now, reason=reason)

    def interval_at(alpha: float) -> Interval:
        (low_then, high_then), (low_now, high_now) = interval_then(alpha), interval_now(alpha)
        return then - now - math.hypot(then - low_then, high_now - now), then - now + math.hypot(
            high_then - then, now - low_now
        )

    return Estimate(then - now, interval_at)


AUC_DROP = Metric(
    key="auc_drop",
    title="AUC drop",
    estimate=_drop,
    methods=(METHOD,),
    format=DECIMAL,
    bad="high",
    span=(-1.0, 1.0),
    summary=ScoreSummary("rank_sum"),
)
