"""Limits on a report's size that depend on the rows as well as the config. They are checked before any counting."""

from collections.abc import Mapping, Sequence

from rankcut.config import Job, bounds
from rankcut.errors import InputError
from rankcut.sections.results import METRICS

ADVICE = "Split the report, or use fewer segments or longer periods."


def refuse_too_large(job: Job, slice_values: Mapping[str, Sequence[str]]) -> None:
    """`slice_values` has the values of each segment column and of the period column."""
    config = job.config
    assert config.data
    slices = sum(len(slice_values[column]) for column in config.data.slice_columns)
    measured = len(config.scored_models) + sum(rule.method != "stated" for rule in config.rules)
    if measured * slices > bounds.SLICE_RECORDS:
        raise InputError(
            f"{job.at('data')} has {slices:,} slices, each with {measured} models and rules to measure. That makes "
            f"{measured * slices:,} sets of figures, but the limit is {bounds.SLICE_RECORDS:,}. {ADVICE}"
        )
    checks = sum(
        len(METRICS[limit.metric][1].watched_by(limit, config)) * len(slice_values.get(limit.by or "") or [None])
        for limit in config.limits
    )
    if checks > bounds.LIMIT_CHECKS:
        raise InputError(
            f"{job.at('limits')} makes {checks:,} checks, one for each model, rule or input in each slice, "
            f"but the limit is {bounds.LIMIT_CHECKS:,}. Name the model, rule or input that each limit is on. {ADVICE}"
        )
