"""Samples that are small enough to price by hand: a few scores, each with its numbers of events and non-events."""

from tests.support import SCHEME, results_of

THREE = ["approve", "review", "decline"]
# At the event rate r, a case costs 10 r to approve, 1 + 5 r to review and 8 (1 - r) to decline.
BY_ACTION = {
    "name": "c",
    "loss": 10,
    "actions": {"review": {"cost": 1, "stops": 0.5}, "decline": {"stops": 1, "harm": 8}},
}
# Of 10,000 cases, 1,000 are events. With a miss at 5, flagging each tier saves 1,400, 900, 300, -600 and -6,000.
TIERS = [(0.9, 300, 100), (0.7, 200, 100), (0.6, 100, 200), (0.3, 200, 1600), (0.1, 200, 7000)]


def at(threshold, name="m", score="s"):
    return {"name": name, "score": score, "threshold": threshold}


def banded(**thresholds):
    """The config of one policy of three actions, which is in use."""
    return {
        "actions": THREE,
        "models": [{"name": "m", "score": "s"}],
        "policies": [{"name": "live", "model": "m", "thresholds": thresholds}],
        "champion": "live",
        "cost_schemes": [BY_ACTION],
    }


def with_capacity(capacity):
    return [{"name": "s", "prevalence": "observed", "capacity": capacity}]


def rows_of(tiers, scale=1):
    """A tier is its score `s`, its events, its non-events, and perhaps a mapping of further columns."""
    return [
        {"s": float(score), "y": y, "n": round(scale * count), **dict(*more)}
        for score, events, non_events, *more in tiers
        for y, count in ((1, events), (0, non_events))
        if count
    ]


def tiered(tiers=TIERS, *, scale=1, data=None, **config):
    data = {"weight": {"column": "n", "kind": "frequency"}, **(data or {})}
    return results_of(rows_of(tiers, scale), data=data, **{"cost_schemes": [SCHEME]} | config)


def advised(results):
    found = results.decision.recommendation
    return found.action, found.rule
