"""The user's amber and red limits, held against the results."""

from typing import Any, Literal

from rankcut.assumptions.declarations import cite
from rankcut.config.schema import Config, LimitConfig
from rankcut.sections.limits.records import LimitResult
from rankcut.sections.metric import Metric
from rankcut.sections.results import METRICS, Results
from rankcut.sections.section import Reading, Subject
from rankcut.stats.tolerance import at_most
from rankcut.text.spelling import apart, fixed, quoted, stated


def assess(config: Config, results: Results, ids: list[str]) -> list[LimitResult]:
    """One record for each limit, each model or rule that it watches, and each slice. `ids` are the limits' own."""
    records = []
    for limit in config.limits:
        metric, section = METRICS[limit.metric]
        for subject in section.watched_by(limit, config):
            readings = section.readings(results, metric, subject, limit.by)
            records += [_judge(limit, metric, subject, reading, ids) for reading in readings]
    return records


def _breaches(value: float, level: float | None, metric: Metric[Any]) -> bool:
    if level is None:
        return False
    if metric.bad == "low":
        return not at_most(level, value)
    return not (at_most(value, metric.ideal + level) and (metric.bad == "high" or at_most(metric.ideal - level, value)))


def _judge(limit: LimitConfig, metric: Metric[Any], watched: Subject, reading: Reading, ids: list[str]) -> LimitResult:
    (model, rule), value = watched, reading.value
    status: Literal["green", "amber", "red", "not_assessed"] = "not_assessed"
    where = ""
    if reading.slice:
        where = f" in {reading.slice}" if reading.is_period else f" for {limit.by} {quoted(reading.slice)}"
    subject = f"{metric.title} of {quoted(rule or model)}{where}{' (a small slice)' if reading.small else ''}"
    if value is None:
        statement = f"{subject} is not assessed. {reading.reason}"
    else:
        red, amber = (_breaches(value, level, metric) for level in (limit.red, limit.amber))
        status = "red" if red else "amber" if amber else "green"
        basis = ", cross-validated," if reading.cross_validated else ""
        statement = f"{subject}{basis} {_finding(value, limit, metric, red, amber)}."
    return LimitResult(
        assumptions=cite(reading.assumptions, ids),
        undefined={"value": reading.reason} if reading.reason else {},
        metric=limit.metric,
        title=metric.title,
        model=model,
        rule=rule,
        by=limit.by,
        slice=reading.slice,
        small=reading.small,
        value=value,
        bad=metric.bad,
        ideal=metric.ideal if metric.bad == "far" else None,
        amber=limit.amber,
        red=limit.red,
        status=status,
        statement=statement,
    )


def _finding(value: float, limit: LimitConfig, metric: Metric[Any], red: bool, amber: bool) -> str:
    colour, level = ("red", limit.red) if red else ("amber", limit.amber)
    if level is None or not (red or amber):
        return f"is {fixed(value, 3)}, within its limits"
    if metric.bad == "far":
        shown = fixed(value, apart(abs(value - metric.ideal), level))
        return f"is {shown}, further from {stated(metric.ideal)} than the {colour} limit of {stated(level)}"
    side = "below" if metric.bad == "low" else "above"
    return f"is {fixed(value, apart(value, level))}, {side} the {colour} limit of {stated(level)}"
