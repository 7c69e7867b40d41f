"""Whether a reading breaches a limit, and how sure that is."""

import math
from dataclasses import dataclass
from typing import Any

from rankcut.config.limits import LimitConfig
from rankcut.records.base import Interval
from rankcut.sections.limits.records import LimitStatus
from rankcut.sections.metric import Metric
from rankcut.sections.section import Reading
from rankcut.stats.tolerance import at_most


@dataclass(frozen=True)
class LimitVerdict:
    """The status of one reading, with the interval that it was judged by."""

    status: LimitStatus
    interval: Interval | None = None
    could_be_noise: bool = False


def is_past(ends: Interval, level: float, metric: Metric[Any], *, wholly: bool) -> bool:
    """Whether all of an interval, or any of it, lies outside what a limit allows. A value at a limit is within it."""
    least, most = metric.allowed(level)
    low, high = reversed(ends) if wholly else ends
    return (least > -math.inf and not at_most(least, low)) or (most < math.inf and not at_most(high, most))


def judge(limit: LimitConfig, metric: Metric[Any], reading: Reading, alpha: float) -> LimitVerdict:
    """The status of one reading, from its interval at the level 1 − alpha."""
    estimate = reading.estimate
    value = math.inf if estimate.infinite else estimate.value
    if value is None:
        return LimitVerdict("not_assessed")
    interval = estimate.interval_at(alpha) if estimate.interval_at else None
    # With no interval the value is either exact, as a stated rate is, or could be anything.
    unknown = not (interval or estimate.is_exact or estimate.infinite)
    if unknown and (reading.small or limit.trigger != "estimate"):
        return LimitVerdict("not_assessed")
    ends = (-math.inf, math.inf) if unknown else interval or (value, value)

    def gravest(ends: Interval, *, wholly: bool) -> LimitStatus:
        if limit.red is not None and is_past(ends, limit.red, metric, wholly=wholly):
            return "red"
        return "amber" if limit.amber is not None and is_past(ends, limit.amber, metric, wholly=wholly) else "green"

    status_when = {
        "estimate": gravest((value, value), wholly=True),
        "certain": gravest(ends, wholly=True),
        "possible": gravest(ends, wholly=False),
    }
    if reading.small:
        settled = status_when["certain"] != "green" or status_when["possible"] == "green"
        return LimitVerdict(status_when["certain"] if settled else "not_assessed", interval)
    status = status_when[limit.trigger]
    return LimitVerdict(status, interval, could_be_noise=status != status_when["certain"])
