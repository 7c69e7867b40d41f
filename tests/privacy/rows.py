"""Synthetic rows with small counts in every table, and a config that publishes all that it can of them."""

import numpy as np
import polars as pl

from tests.support import SCHEME, results_of

LEAST = 6
MONTHS = [f"2026-0{month}" for month in range(1, 7)]
RISKS = np.array([0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.45, 0.6, 0.8, 0.95])
MODELS = [
    {"name": "a", "score": "s", "probability": True, "grade": "grade", "threshold": 0.25},
    {"name": "b", "score": "t", "threshold": 0.4},
]
LIMITS = [
    *({"metric": m, "by": by, "red": 0.6} for m in ("auc", "sensitivity", "flag_rate") for by in ("g", "d")),
    {"metric": "miss_ratio", "by": "g", "red": 1.25},
    {"metric": "sensitivity", "rule": "b", "versus": "a", "by": "g", "red": -0.1},
    {"metric": "observed_to_expected", "by": "g", "red": 0.2},
    {"metric": "jeffreys_p", "amber": 0.05},
    {"metric": "psi", "amber": 0.1},
    {"metric": "input_psi", "amber": 0.1},
]


def people(seed, size=2500):
    rng = np.random.default_rng(seed)
    grade = rng.integers(0, 10, size)
    return pl.DataFrame(
        {
            "y": (rng.random(size) < RISKS[grade]).astype(int),
            "s": RISKS[grade],
            "t": RISKS[(grade + rng.integers(-2, 3, size)).clip(0, 9)],
            "grade": [f"G{number}" for number in grade],
            "g": rng.choice(list("pqrstu"), size, p=[0.42, 0.3, 0.16, 0.08, 0.025, 0.015]),
            "x": rng.choice(["F", "M"], size),
            "d": rng.choice(MONTHS, size, p=[0.3, 0.25, 0.2, 0.015, 0.085, 0.15]),
            "region": rng.choice(["north", "south"], size),
        }
    )


def published(rows, segments=("g", "x", {"cross": ["g", "x"]}), data=None, **config):
    data = {"segments": segments, "period": {"column": "d", "every": "month"}, "inputs": ["region"], **(data or {})}
    settings = {"models": MODELS, "limits": LIMITS, "cost_schemes": [SCHEME], "champion": "a"}
    return results_of(rows, data=data, **settings | {"privacy": {"min_cell": LEAST}} | config)
