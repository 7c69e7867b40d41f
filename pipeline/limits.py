"""The user's amber and red limits, held against the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pipeline.assumptions.declarations import cite
from pipeline.config.metrics import METRICS, Metric
from pipeline.config.schema import Config, Limit
from pipeline.results.base import Record, Slice
from pipeline.results.decision import Decision, Rule
from pipeline.results.monitoring import Calibration, LimitResult, Stability
from pipeline.results.ranking import Ranking
from pipeline.spelling import apart, fixed, quoted, stated
from pipeline.tolerance import at_most


@dataclass(frozen=True)
class Reading:
    value: float | None
    assumptions: list[str]
    reason: str | None = None  # why there is no value
    slice: str | None = None
    small: bool = False
    is_period: bool = False
    cross_validated: bool = False


@dataclass(frozen=True)
class Sections:
    ranking: Ranking
    decision: Decision
    calibration: Calibration
    stability: Stability


def assess(config: Config, sections: Sections, ids: list[str]) -> list[LimitResult]:
    return [
        _judge(limit, model, rule, reading, ids)
        for limit in config.limits
        for model, rule in config.watched_by(limit)
        for reading in list(_readings(limit, model, rule, sections)) or [_nothing_to_read(limit)]
    ]


def _nothing_to_read(limit: Limit) -> Reading:
    reason = "There is only one period." if limit.metric == "psi" else "Stated rates cannot be broken down."
    return Reading(None, [], reason)


def _readings(limit: Limit, model: str, rule: str | None, sections: Sections) -> Iterator[Reading]:
    section, stability = METRICS[limit.metric].section, sections.stability
    if section == "stability":
        small = {period.period for period in stability.periods if period.small}
        for psi in stability.psi:
            if psi.model == model and psi.period != stability.reference:
                yield Reading(psi.value, psi.assumptions, slice=psi.period, small=psi.period in small, is_period=True)
        return
    part = getattr(sections, section)
    if limit.by:
        key, name = ("rule", rule) if rule else ("model", model)
        records = [record for record in part.slices if record.by == limit.by and getattr(record, key) == name]
    else:
        records = [record for record in (part.rules if rule else part.models) if record.name == (rule or model)]
    yield from (_read(record, limit.metric) for record in records)


def _read(record: Record, metric: str) -> Reading:
    held_out = record.cross_validated if isinstance(record, Rule) else None
    value = getattr(held_out or record, metric)
    reason = record.undefined.get(metric, "No case is flagged.") if value is None else None
    if isinstance(record, Slice):
        return Reading(value, record.assumptions, reason, record.value, record.small, record.is_period)
    return Reading(value, record.assumptions, reason, cross_validated=bool(held_out))


def _breaches(value: float, level: float | None, metric: Metric) -> bool:
    if level is None:
        return False
    if metric.bad == "low":
        return not at_most(level, value)
    return not (at_most(value, metric.ideal + level) and (metric.bad == "high" or at_most(metric.ideal - level, value)))


def _judge(limit: Limit, model: str, rule: str | None, reading: Reading, ids: list[str]) -> LimitResult:
    metric, value = METRICS[limit.metric], reading.value
    status: Literal["green", "amber", "red", "not_assessed"] = "not_assessed"
    where = ""
    if reading.slice:
        where = f" in {reading.slice}" if reading.is_period else f" for {limit.by} {quoted(reading.slice)}"
    subject = f"{metric.title} of {quoted(rule or model)}{where}{' (a small slice)' * reading.small}"
    if value is None:
        statement = f"{subject} is not assessed. {reading.reason}"
    else:
        red, amber = (_breaches(value, level, metric) for level in (limit.red, limit.amber))
        status = "red" if red else "amber" if amber else "green"
        statement = f"{subject}{', cross-validated,' * reading.cross_validated} {_finding(value, limit, red, amber)}."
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


def _finding(value: float, limit: Limit, red: bool, amber: bool) -> str:
    metric = METRICS[limit.metric]
    colour, level = ("red", limit.red) if red else ("amber", limit.amber)
    if level is None or not (red or amber):
        return f"is {fixed(value, 3)}, within its limits"
    if metric.bad == "far":
        shown = fixed(value, apart(abs(value - metric.ideal), level))
        return f"is {shown}, further from {stated(metric.ideal)} than the {colour} limit of {stated(level)}"
    side = "below" if metric.bad == "low" else "above"
    return f"is {fixed(value, apart(value, level))}, {side} the {colour} limit of {stated(level)}"
