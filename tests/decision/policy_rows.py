"""Rows and a config with every kind of policy, under names that need quoting."""

import numpy as np
import polars as pl

from tests.support import synthetic

ACTIONS = ["approve", "o'clock call", "Prüfung", "decline"]
CALL, REVIEW = ACTIONS[1:3]
AMOUNT = 'the "amount"'
TUNED = {"min_cost": {"scenario": "tight", "cost_scheme": "c"}}
SCHEME = {
    "name": "c",
    "loss": {"column": AMOUNT, "times": 2},
    "actions": {
        CALL: {"cost": 0.2, "stops": 0.4, "harm": 0.5},
        REVIEW: {"cost": 3, "stops": 0.85},
        "decline": {"stops": 1, "harm": {"fixed": 12, "column": AMOUNT, "times": 0.5}},
    },
}
STEPS = [
    {"action": "approve", "when": "coalesce(g, '') like 'no%' and w / 2 > 1.9"},
    {"action": "decline", "when": "s >= 0.7 or `order` * w > 3"},
    {"action": REVIEW, "when": f"s * `{AMOUNT}` >= 4"},
    {"action": CALL, "when": "s >= 0.3"},
]
CONFIG = {
    "actions": ACTIONS,
    "champion": "steps",
    "models": [
        {"name": "m", "score": "s", "probability": True},
        {"name": "narrow", "score": "order", "probability": True},
        {"name": "points", "score": {"sql": "600 - 100 * (s + `order`) / w"}, "direction": "lower"},
    ],
    "policies": [
        {"name": "steps", "model": "m", "steps": STEPS},
        {"name": "recorded", "model": "m", "column": "done"},
        {"name": "bands", "model": "narrow", "thresholds": {REVIEW: 0.35, "decline": 0.7}},
        {"name": "stated by group", "model": "m", "thresholds": {CALL: 0.2}, "by": "w"}
        | {"group_thresholds": {"1": {REVIEW: 0.3, "decline": 0.6}, "2": {}}},
        {"name": "tuned", "model": "points", "thresholds": TUNED},
        {"name": "tuned by group", "model": "narrow", "thresholds": TUNED, "by": "g"},
        {"name": "tuned by band", "model": "m", "thresholds": TUNED, "by": "u"},
        {"name": "each", "model": "m", "expected_cost": {"cost_scheme": "c"}},
        {"name": "each narrow", "model": "narrow", "expected_cost": {"cost_scheme": "c"}},
    ],
    "scenarios": [{"name": "tight", "prevalence": 0.25, "population": 1000, "capacity": {REVIEW: 80}}],
    "cost_schemes": [SCHEME],
}
DATA = {"segments": [{"column": "u", "edges": [1.5, 3]}]}


def policy_rows(rows=1500):
    """`order` is a Float32 score with ties at its thresholds. Two of the groups of `g` are too small to tune."""
    rng = np.random.default_rng(7)
    frame = pl.DataFrame(synthetic(rows)).rename({"amount": AMOUNT, "t": "order"})
    groups = rng.choice(["north", "south ", "it's", "rare", ""], rows, p=[0.4, 0.3, 0.26, 0.03, 0.01])
    done = rng.choice([*ACTIONS, "PRÜFUNG", " Decline"], rows)
    return frame.with_columns(pl.col("order").round(2).cast(pl.Float32), g=groups, done=done)
