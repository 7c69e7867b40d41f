"""Table columns made from a record's metrics, so that a new metric appears without an edit to any table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from rankcut.exhibits.table import Column
from rankcut.sections.metric import metrics_of
from rankcut.text.messages import say


def metric_columns(record: type[BaseModel], *, without: tuple[str, ...] = (), **options: Any) -> Iterator[Column]:
    """A column for the value of each metric. A table that lays some out by hand names those in `without`."""
    for metric in metrics_of(record):
        if metric.key not in without:
            yield replace(
                Column(metric.heading or metric.title, metric.key, metric.format, say(metric.over)), **options
            )


def interval_columns(record: type[BaseModel], records: Sequence[Any], **options: Any) -> Iterator[Column]:
    """A column for the 95% interval of each metric, if any of the `records` has one. Those of an older run may not."""
    for metric in metrics_of(record):
        if any(getattr(found, metric.interval_key, None) for found in records):
            yield replace(Column(metric.title, metric.interval_key, metric.format.interval, "95% interval"), **options)
