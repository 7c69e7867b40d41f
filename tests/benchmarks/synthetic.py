"""Synthetic scores for the timings: python -m tests.benchmarks.synthetic ROWS FILE.parquet [PREVALENCE]"""

import sys
from datetime import date

import numpy as np
import polars as pl

REGIONS = ["coast", "delta", "hills", "plains", "city"]


def scores(rows, prevalence=0.05, models=3):
    """The outcome `y`, and each model's calibrated probability in `m0`, `m1` and so on.

    A model sees a standard normal signal that is shifted for events. Half of its variance is common to all models.
    """
    rng = np.random.default_rng(7)
    is_event, common = rng.random(rows) < prevalence, rng.standard_normal(rows)
    columns = {"y": is_event.astype(np.int8)}
    for k in range(models):
        shift = 1.35 + 0.25 * k / models
        signal = (common + rng.standard_normal(rows)) / np.sqrt(2) + shift * is_event
        odds = prevalence / (1 - prevalence) * np.exp(shift * signal - shift**2 / 2)
        columns[f"m{k}"] = odds / (1 + odds)
    return pl.DataFrame(columns)


def codes(rows, distinct):
    """Whole numbers below `distinct`, in no order."""
    return pl.Series(np.random.default_rng(distinct).integers(0, distinct, rows))


def portfolio(rows, prevalence=0.05):
    """Three models' scores, with an id, one of five regions, one of twelve months and an amount for each case."""
    months = pl.date_range(date(2026, 1, 1), date(2026, 12, 1), "1mo", eager=True)
    return scores(rows, prevalence).with_columns(
        id=pl.int_range(rows),
        region=pl.Series(REGIONS).gather(codes(rows, len(REGIONS))),
        month=months.gather(codes(rows, len(months))),
        amount=np.random.default_rng(8).gamma(1.5, 450, rows).round(2),
    )


if __name__ == "__main__":
    portfolio(int(sys.argv[1]), *map(float, sys.argv[3:])).write_parquet(sys.argv[2])
