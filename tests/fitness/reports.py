"""Synthetic reports whose truth is known, and a short way to their lines."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from rankcut.archive.earlier import Earlier
from rankcut.records.data import PREVIOUS_REPORT, Input
from rankcut.workflow.evaluate import evaluate
from tests.support import ROOT, from_mapping, one

MONTHLY = {"period": {"column": "d", "every": "month"}}
COUNTED = {"weight": {"column": "n", "kind": "frequency"}}
NO_LABEL = {"label": None, "event": None}
RULE = {"name": "m", "score": "s", "threshold": 0.5}


def line(results, topic, subject="m"):
    found = one(results.summary.fitness, subject=subject, topic=topic)
    return found.status, found.text


def following(earlier, columns, *, data=None, **config):
    """The next report of a series, a year after `earlier`, or its first if that is None."""
    data = {"path": "frame", "label": "y", "event": 1, **(data or {})}
    config = {"report": {"title": "Test", "compare_with": "previous"}, "models": [RULE], **config}
    as_of = date(earlier.report.as_of.year + 1 if earlier else 2027, 1, 1)
    job = from_mapping(
        {"data": {key: value for key, value in data.items() if value is not None}, **config}, ROOT, as_of
    )
    source = Input(role=PREVIOUS_REPORT, name="previous", sha256="0" * 64, bytes=1, reading="results.json")
    return evaluate(
        job, frame=pl.DataFrame(columns), compare=True, earlier=earlier and Earlier(Path(), earlier, source)
    )


def months(shifts, rows=1000, seed=0):
    """A normal score that is higher for events by each month's shift, so that its AUC is Φ(shift / √2)."""
    rng = np.random.default_rng(seed)
    month, y = np.repeat(np.arange(len(shifts)), rows), rng.random(rows * len(shifts)) < 0.2
    return {
        "y": y.astype(int),
        "s": rng.normal(size=len(y)) + y * np.take(shifts, month),
        "d": [f"2026-{m + 1:02}" for m in month],
    }


def confusions(*by_month, events=1000, non_events=10_000):
    """Weighted rows in which `RULE` has, in each month, these numbers of catches and of false alarms."""
    counts = [n for caught, alarms in by_month for n in (caught, events - caught, alarms, non_events - alarms)]
    return {
        "y": [1, 1, 0, 0] * len(by_month),
        "s": [0.9, 0.1] * 2 * len(by_month),
        "d": [f"2026-{index // 4 + 1:02}" for index in range(len(counts))],
        "n": counts,
    }
