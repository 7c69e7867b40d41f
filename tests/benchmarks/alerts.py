"""How often the intervals of the timed alerts hold: python -m tests.benchmarks.alerts [REPEATS]"""

import sys

import numpy as np
import polars as pl

from tests.support import results_of

TIMING = {"at": "hour", "onset": "onset", "unit": "hours", "useful": {"between": ["1 hour", "12 hours"]}}
MEASURES = ("per_100_case_days", "share_in_time", "median_lead_hours")
SETTINGS = {
    "400 stays": {},
    "wards of 10 stays": {"ward": 10},
    "case-control weights": {"kept": 0.3},
}


def stays(rng, count=400, ward=1, kept=1.0):
    """Synthetic hourly scores that rise before an onset, with the settings of `data`. Stays in a ward are alike."""
    is_event = rng.random(count) < 0.25
    length, wards = rng.integers(5, 60, count), np.arange(count) // ward
    onset, level = rng.uniform(0, length), 0.6 * rng.normal(size=count)[wards]
    stay = np.arange(count).repeat(length * (is_event | (rng.random(count) < kept)))
    hour = np.arange(len(stay)) - stay.searchsorted(stay)
    rise = 2.5 * is_event[stay] * np.exp(-np.abs(onset[stay] - hour) / 8)
    columns = {
        "stay": stay,
        "hour": hour,
        "onset": np.where(is_event, onset.round(2), np.nan)[stay],
        "y": is_event[stay].astype(int),
        "s": level[stay] + rise + 0.6 * rng.normal(size=len(stay)),
        "ward": wards[stay],
        "w": np.where(is_event, 1, 1 / kept)[stay],
    }
    data = {"one_case_per": "stay", "timing": TIMING | {"snooze": "6 hours"}}
    data |= {"cluster": "ward"} if ward > 1 else {}
    data |= {"weight": {"column": "w", "kind": "sampling"}} if kept < 1 else {}
    return pl.DataFrame(columns), data


def alerts_of(rows, data):
    return results_of(rows, data=data, models=[{"name": "m", "score": "s", "threshold": 1.5}]).decision.alerts[0]


def coverage(repeats, truth, seed=1, **settings):
    rng = np.random.default_rng(seed)
    found = [alerts_of(*stays(rng, **settings)) for _ in range(repeats)]
    ends = {measure: np.array([getattr(each, f"{measure}_interval") for each in found]) for measure in MEASURES}
    return [
        float(np.mean((ends[m][:, 0] <= getattr(truth, m)) & (getattr(truth, m) <= ends[m][:, 1]))) for m in MEASURES
    ]


def population():
    return alerts_of(*stays(np.random.default_rng(0), 60_000))


if __name__ == "__main__":
    repeats, truth = int(sys.argv[1]) if sys.argv[1:] else 400, population()
    print("| Setting | Alerts per 100 case-days | Share in time | Median lead |\n" + "| --- " * 4 + "|")
    for name, settings in SETTINGS.items():
        print(
            f"| {name} |", " | ".join(f"{rate:.1%}" for rate in coverage(repeats, truth, **settings)), "|", flush=True
        )
