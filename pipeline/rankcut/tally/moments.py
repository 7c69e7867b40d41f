"""Sums and cross-products of per-row features, and the variances that follow from them.

Every interval in the report comes from here, so weights and clusters are handled once.
Feature 0 is always the constant 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places, run_starts

NOISE = 1e-13  # a variance below this share of the terms that cancel in it is rounding error


class Moments(NamedTuple):
    rows: int
    units: float  # independent cases: rows, repeated rows or clusters
    sums: Floats
    row_squares: Floats  # the sums again, but with sampling weights squared
    products: Floats  # summed over units
    shared: list[tuple[Places, Floats]]  # the ids and feature sums of clusters that hold an event


def moments(part: PreparedBlock, width: int, fill: Callable[[Floats, slice], None]) -> Moments:
    """`fill` writes features 1 to `width` of some rows into a matrix with one line for each feature."""
    block, design = part.block, part.design
    sums, squares, products = np.zeros(width + 1), np.zeros(width + 1), np.zeros((width + 1, width + 1))
    units, shared = 0.0, []
    for span in part.spans():
        features = np.empty((width + 1, span.stop - span.start))
        features[0] = 1.0
        fill(features[1:], span)
        weighted = features if block.weight is None else features * block.weight[span]
        sums += (own := weighted.sum(axis=1))
        squares += weighted @ block.weight[span] if design.sampling_weights and block.weight is not None else own
        if block.cluster is not None and design.event_clusters is not None:
            starts = run_starts(block.cluster[span])
            weighted, ids = np.add.reduceat(weighted, starts, axis=1), block.cluster[span][starts]
            has_event = design.event_clusters.take(design.event_clusters.searchsorted(ids), mode="clip") == ids
            shared.append((ids[has_event], weighted[:, has_event]))
        products += weighted @ (features if design.simple else weighted).T
        units += weighted.shape[1]
    return Moments(block.size, float(sums[0]) if design.simple else units, sums, squares, products, shared)


@dataclass(frozen=True)
class VarianceComponents:
    """A variance, split into the events' share, the non-events' share and twice their covariance."""

    events: float
    non_events: float
    between: float

    @property
    def total(self) -> float:
        total = self.events + self.non_events + self.between
        return total if total > NOISE * (self.events + self.non_events) else 0.0


@dataclass(frozen=True)
class JointMoments:
    """The moments of both classes."""

    events: Moments
    non_events: Moments
    simple: bool

    @cached_property
    def _overlap(self) -> tuple[int, Floats]:
        """The number of clusters with rows of both classes, and their cross-products."""
        if not (self.events.shared and self.non_events.shared):
            return 0, np.zeros((len(self.events.sums), len(self.non_events.sums)))
        (ids, sums), (other_ids, other_sums) = (
            (np.concatenate([ids for ids, _ in side.shared]), np.hstack([sums for _, sums in side.shared]))
            for side in (self.events, self.non_events)
        )
        _, here, there = np.intersect1d(ids, other_ids, assume_unique=True, return_indices=True)
        return len(here), sums[:, here] @ other_sums[:, there].T

    @property
    def fewest_units(self) -> float:
        """The number of independent cases in the class that has fewer."""
        return min(self.events.units, self.non_events.units)

    @property
    def has_variance(self) -> bool:
        return self.fewest_units > 1

    @property
    def clusters(self) -> float | None:
        return self.events.units + self.non_events.units - self._overlap[0] if self.events.shared else None

    def spread(self, of_events: Floats, of_non_events: Floats) -> VarianceComponents:
        """The variance of (a mean over events) + (a mean over non-events), each of a weighted sum of features.

        With independent rows this is DeLong's estimator, and with clusters Obuchowski's.
        """
        a, b = _centred(self.events, of_events), _centred(self.non_events, of_non_events)
        overlap, products = self._overlap
        between = 2 * _bessel(self.clusters or 0) * float(a @ products @ b)
        return VarianceComponents(
            _bessel(self.events.units) * _square(a, self.events.products),
            _bessel(self.non_events.units) * _square(b, self.non_events.products),
            between if overlap else 0.0,
        )

    def proportion(self, hits: tuple[Floats, Floats], cases: tuple[Floats, Floats]) -> tuple[float, float] | None:
        """A ratio of two sums over both classes, and how many independent cases it is worth. None if it is 0 / 0."""
        top, bottom = (float(a @ self.events.sums + b @ self.non_events.sums) for a, b in (hits, cases))
        if bottom <= 0:
            return None
        share = min(max(top / bottom, 0.0), 1.0)
        if self.simple:
            return share, bottom
        # Kish's size takes each unit's rows to move as one. It stands in where the sample shows no variance.
        size = bottom**2 / self._square_of_sum(*cases)
        variance = self._square_of_sum(hits[0] - share * cases[0], hits[1] - share * cases[1]) / bottom**2
        if variance > 0 and size > 1 + 1e-9:
            as_rows = bottom**2 / float(cases[0] @ self.events.row_squares + cases[1] @ self.non_events.row_squares)
            size = min(share * (1 - share) / (variance * _bessel(size)), as_rows)
        return share, max(size, 1.0)

    def _square_of_sum(self, a: Floats, b: Floats) -> float:
        own = _square(a, self.events.products) + _square(b, self.non_events.products)
        return VarianceComponents(own, 0.0, 2 * float(a @ self._overlap[1] @ b)).total


def mean_and_square(side: Moments, coefficients: Floats) -> tuple[float, float]:
    """The mean of a weighted sum of features, and the mean of its square."""
    return float(coefficients @ side.sums / side.sums[0]), _square(coefficients, side.products) / side.products[0, 0]


def _centred(side: Moments, coefficients: Floats) -> Floats:
    centred = coefficients / side.sums[0]
    centred[0] = -(centred[1:] @ side.sums[1:]) / side.sums[0]
    return centred


def _square(coefficients: Floats, products: Floats) -> float:
    square = float(coefficients @ products @ coefficients)
    return square if square > NOISE * float(abs(coefficients) @ abs(products) @ abs(coefficients)) else 0.0


def _bessel(units: float) -> float:
    return units / (units - 1) if units > 1 else 1.0
