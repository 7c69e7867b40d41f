"""Synthetic rows, and settings that use every column of them."""

from datetime import date, timedelta

import numpy as np
import polars as pl

SETTINGS = {
    "id": "id",
    "segments": ["region", "band", {"column": "amount", "edges": [21, 150]}, {"cross": ["region", "amount"]}],
    "period": {"column": "day", "every": "quarter"},
    "weight": {"column": "w", "kind": "frequency"},
    "where": "amount >= 20 and day >= '2026-01-05'",
    "missing": "exclude",
    "models": [
        {"name": "m", "score": "s", "probability": True, "grade": "band", "threshold": [0.3, "youden"]},
        {"name": "points", "score": "points", "direction": "lower", "threshold": 600},
        {"name": "today", "flag": "flagged"},
    ],
    "config": {
        "cost_schemes": [{"name": "c", "false_positive": 40, "false_negative": {"column": "amount"}}],
        "privacy": {"min_group": 10},
    },
}


def synthetic(size):
    rng = np.random.default_rng(5)
    event = rng.random(size) < 0.3
    signal = event + rng.normal(size=size)
    return pl.DataFrame(
        {
            "id": [f"{number:05}" for number in range(size)],
            "y": event.astype(np.int8),
            "s": (1 / (1 + np.exp(1.3 - signal))).round(2).clip(0.01, 0.99),
            "points": pl.Series((620 - 40 * (signal + rng.normal(size=size))).astype(int)).scatter([3, 8], None),
            "flagged": signal > 1,
            "region": rng.choice(["north", "007", "NA", "Zürich, old town", ""], size),
            "band": rng.choice([1, 2, 10], size),
            "day": [date(2026, 1, 1) + timedelta(int(days)) for days in rng.integers(0, 270, size)],
            "w": rng.integers(0, 4, size),
            "amount": rng.lognormal(5, 1, size).round(2),
        }
    )
