"""How often the outlook's intervals hold what a period goes on to show: python -m tests.benchmarks.outlook [REPEATS]"""

import sys
from collections import defaultdict

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from tests.support import results_of

WINDOW = {"period": {"column": "month", "every": "month"}, "outcome_window": "3 months"}
MONTHS = np.array([f"2026-{month:02}" for month in range(13)])
THRESHOLD = 1.0
SETTINGS = {
    "5,000 earlier cases": {},
    "800 earlier cases": {"earlier": 800},
    "a period of 200": {"later": 200},
    "a far riskier period": {"shift": 1.2},
    "rare events, AUC 0.97": {"earlier": 20_000, "intercept": -9, "slope": 3.5},
    "seven grades": {"grades": True},
    "risk that does not rise with the score": {"bent": True},
    "clusters of 10": {"cluster": 10},
    "case-control weights": {"earlier": 40_000, "kept": 0.1},
    "the riskiest never get an outcome": {"declined": True},
}


def portfolio(rng, earlier=5000, later=8000, shift=0.3, intercept=-2.5, slope=1.3, later_slope=None, **kinds):
    """Four mature months and one to come, with the outcomes that it will have. Also the settings of `data`.

    With `later_slope`, the score ranks less well from the last mature month on.
    """
    size = kinds.get("cluster", 1)
    is_later = np.arange(earlier + later) >= earlier
    month = np.where(is_later, 12, rng.integers(1, 5, earlier + later))
    x = rng.normal(shift * is_later)
    x = x.round().clip(-3, 3) if kinds.get("grades") else x
    customer = np.arange(len(x)) // size
    hidden = rng.normal(size=len(x))[customer] * 1.5 * (size > 1)
    slopes = np.where(month >= 4, later_slope or slope, slope)
    y = (rng.random(len(x)) < expit(intercept + slopes * (np.abs(x) if kinds.get("bent") else x) + hidden)).astype(
        float
    )
    if kinds.get("declined"):
        y[rng.random(len(x)) < expit(3 * (x - 1.3))] = np.nan
    is_sampled = (y == 0) & ~is_later
    kept = ~is_sampled | (rng.random(len(x)) < kinds.get("kept", 1))
    weight = np.where(is_sampled, 1 / kinds.get("kept", 1), 1)
    columns = {"y": y, "s": x, "month": MONTHS[month], "customer": customer, "w": weight}
    data = WINDOW | {"unlabelled": "keep"} | ({"cluster": "customer"} if size > 1 else {})
    data |= {"weight": {"column": "w", "kind": "sampling"}} if "kept" in kinds else {}
    return {name: values[kept] for name, values in columns.items()}, data


def outlook_of(columns, data):
    return results_of(columns, data=data, models=[{"name": "m", "score": "s", "threshold": THRESHOLD}]).outlook


def rates(repeats, seed=1, **settings):
    """The share of samples in which each interval holds, and in which the back-test contradicts the assumption."""
    rng, found = np.random.default_rng(seed), defaultdict(list)
    for _ in range(repeats):
        columns, data = portfolio(rng, **settings)
        outlook = outlook_of(columns, data)
        shown = (columns["month"] == "2026-12") & ~np.isnan(columns["y"])
        y, s = columns["y"][shown], columns["s"][shown]
        (period,), (rule,) = outlook.periods, outlook.rules
        for name, interval, value in [
            ("event rate", period.event_rate_interval, y.mean()),
            ("AUC", period.auc_interval, roc_auc_score(y, s)),
            ("catches", rule.catches_interval, y[s >= THRESHOLD].sum()),
        ]:
            found[name] += [interval[0] <= value <= interval[1]] if interval else []
        found["contradicted"].append(outlook.models[0].verdict == "contradicted")
    return {name: float(np.mean(hits)) for name, hits in found.items()}


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 400
    print("| Setting | Event rate | AUC | Catches | Contradicted |\n" + "| --- " * 5 + "|")
    for name, settings in (SETTINGS | {"AUC falls from 0.80 to 0.62": {"later_slope": 0.45}}).items():
        print(f"| {name} |", " | ".join(f"{rate:.1%}" for rate in rates(repeats, **settings).values()), "|", flush=True)
