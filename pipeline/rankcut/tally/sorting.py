"""Sorting and searching, the two steps that the tally's speed rests on."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.int64]
MANY_SOUGHT = 10_000  # Polars searches two or three times as fast as NumPy, but is slower to start


@dataclass(frozen=True)
class Ordered:
    values: Floats  # ascending
    rows: Places  # where each value came from


def order(scores: Floats) -> Ordered:
    """An exact sort that keeps row numbers, at a third of the cost of `argsort`.

    The row number replaces the lowest bits of each score, so a plain sort carries it along.
    Scores that differ only in those bits are then put right.
    """
    low_bits = (1 << len(scores).bit_length()) - 1
    keys = scores.view(np.int64) & ~low_bits
    keys |= np.arange(len(scores))
    keys.view(np.float64).sort()
    rows = keys & low_bits
    values = scores.take(rows)
    inverted = np.flatnonzero(values[1:] < values[:-1])
    if len(inverted):
        keys &= ~low_bits
        rounded = keys.view(np.float64)
        doubtful = np.unique(rounded[inverted])
        starts, stops = rounded.searchsorted(doubtful), rounded.searchsorted(doubtful, "right")
        lengths = stops - starts
        places = np.repeat(stops - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        repaired = places[values[places].argsort(kind="stable")]
        values[places], rows[places] = values[repaired], rows[repaired]
    return Ordered(values, rows)


def run_starts(ascending: NDArray[np.generic]) -> Places:
    """Where each run of equal values begins."""
    is_start = np.ones(len(ascending), dtype=bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def count_below(ascending: NDArray[Any], sought: NDArray[Any], *, or_equal: bool = False) -> Places:
    """For each sought value, how many of the ascending ones are below it."""
    side: Literal["left", "right"] = "right" if or_equal else "left"
    if len(sought) < MANY_SOUGHT:
        return ascending.searchsorted(sought, side)
    return pl.Series(ascending).search_sorted(pl.Series(sought), side).to_numpy().astype(np.int64)
