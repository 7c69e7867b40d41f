"""How often the monitoring verdicts are given, by simulation: `python -m tests.benchmarks.monitoring [RUNS]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import norm

from tests.support import results_of

MONTHLY = {"period": {"column": "d", "every": "month"}}


def months(count, rows):
    return np.repeat([f"2026-{number:02}" for number in range(1, count + 1)], rows)


def finds_drift(rng, rows, shift=0.0):
    """Six months of a score, a number, a text of 5 values and one of 200. The number shifts in the last month."""
    size = 6 * rows
    columns = {"d": months(6, rows), "s": rng.random(size), "x": rng.normal(size=size)}
    columns["x"][-rows:] += shift
    columns |= {f"t{values}": np.char.add("v", rng.integers(0, values, size).astype(str)) for values in (5, 200)}
    data = MONTHLY | {"label": None, "event": None, "inputs": ["x", "t5", "t200"]}
    return bool(results_of(columns, data=data).stability.drifted)


def finds_unlabelled_rows_differ(rng, per_cluster):
    """Three rules, and 300 customers of whom a random third have no outcomes."""
    customer = np.repeat(np.arange(300), per_cluster)
    labels = pl.Series(np.arange(len(customer)) % 2).scatter(np.flatnonzero(customer % 3 == 0), None)
    columns = {"y": labels, "s": rng.normal(size=300)[customer] + 0.3 * rng.normal(size=len(customer)), "c": customer}
    data = {"unlabelled": "keep"} | ({"cluster": "c"} if per_cluster > 1 else {})
    results = results_of(columns, data=data, models=[{"name": "m", "score": "s", "threshold": [0, 0.8, 1.5]}])
    return any(notice.code == "unlabelled_rows_differ" for notice in results.notices)


def finds_late_outcomes(rng, ratio):
    """Six months of 2,000 cases. The event rate is 5%, times `ratio` in the last two."""
    rates = np.repeat([0.05, 0.05 * ratio], [8000, 4000])
    columns = {"y": rng.random(12_000) < rates, "d": months(6, 2000)}
    return results_of(columns, data=MONTHLY, models=[{"name": "m", "flag": "y"}]).stability.event_rate_fall is not None


def finds_a_change_in_auc(rng, events, auc_now=0.85):
    """The reference has 100 events and an AUC of 0.85. Each sample has ten non-events for an event."""

    def sample(events, auc):
        y = np.arange(11 * events) < events
        return pl.DataFrame({"y": y, "s": rng.normal(size=len(y)) + np.sqrt(2) * norm.ppf(auc) * y})

    with tempfile.TemporaryDirectory() as folder:
        sample(100, 0.85).write_parquet(path := Path(folder, "reference.parquet"))
        (record,) = results_of(sample(events, auc_now), data={"reference": path}).ranking.reference
    return record.verdict in ("fell", "rose")


TRIALS = {
    "drift, with none, at 50 rows a month": (finds_drift, 50),
    "drift, with none, at 500 rows a month": (finds_drift, 500),
    "drift, with a true PSI of 0.45, at 500 rows a month": (finds_drift, 500, 0.7),
    "unlabelled rows differ, when they do not": (finds_unlabelled_rows_differ, 1),
    "the same with 10 rows a customer": (finds_unlabelled_rows_differ, 10),
    "late outcomes, when the rate exactly halves": (finds_late_outcomes, 0.5),
    "late outcomes, when it falls to a quarter": (finds_late_outcomes, 0.25),
    "a change in AUC, with none, at 20 events": (finds_a_change_in_auc, 20),
    "a change in AUC, with none, at 500 events": (finds_a_change_in_auc, 500),
    "a change in AUC, with a fall to 0.75, at 500 events": (finds_a_change_in_auc, 500, 0.75),
}


def share_found(name, runs):
    trial, *arguments = TRIALS[name]
    rng = np.random.default_rng(list(TRIALS).index(name))
    return np.mean([trial(rng, *arguments) for _ in range(runs)])


if __name__ == "__main__":
    for name in TRIALS:
        print(f"{share_found(name, int(sys.argv[1]) if sys.argv[1:] else 200):6.1%}  {name}", flush=True)
