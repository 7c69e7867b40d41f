"""Sums and cross-products of per-row features, and the variances that follow from them.

Every interval in the report comes from here, so weights and clusters are handled once.
Feature 0 is always the constant 1.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, Places

ROUNDING = 1e-13  # a variance below this share of the terms that cancel in it is rounding error
FEW_FEATURES = 4


class Moments(NamedTuple):
    rows: int
    units: float  # independent cases: rows, repeated rows or clusters
    sums: Floats
    row_squares: Floats  # the sums again, but with sampling weights squared
    products: Floats  # summed over units
    shared: list[tuple[Places, Floats]]  # the ids and feature sums of clusters that hold an event

    @property
    def effective_size(self) -> float:
        """Kish's (Σw)² / Σw² over the units: the number of equal, independent cases that they are worth.

        Kish (1965), Survey Sampling, Wiley. It takes the rows of a cluster to move as one.
        """
        return float(self.sums[0] * (self.sums[0] / self.products[0, 0])) if self.products[0, 0] else 0.0


def moments(prepared: PreparedBlock, width: int, fill: Callable[[Floats, slice], None]) -> Moments:
    """The sums and cross-products of `width` features over one block.

    `fill(matrix, rows)` writes the features of those rows into the matrix, which has one line for each feature.
    """
    block, design = prepared.block, prepared.design
    sums, squares, products = np.zeros(width + 1), np.zeros(width + 1), np.zeros((width + 1, width + 1))
    units, shared = 0.0, []
    for span in prepared.spans():
        features = np.empty((width + 1, span.stop - span.start))
        features[0] = 1.0
        fill(features[1:], span)
        weighted: Floats = features if block.weight is None else features * block.weight[span]
        sums += (span_sums := weighted.sum(axis=1))
        squares += weighted @ block.weight[span] if design.sampling_weights and block.weight is not None else span_sums
        if block.cluster is not None and design.event_clusters is not None:
            of_rows, with_event, ids = prepared.clusters_in(span)
            weighted = np.array([np.bincount(of_rows, feature) for feature in weighted])
            shared.append((ids, weighted.take(with_event, axis=1)))
        if design.simple and width <= FEW_FEATURES:
            products += _few_products(weighted, features, span_sums)
        else:
            products += weighted @ (features if design.simple else weighted).T
        units += weighted.shape[1]
    return Moments(block.size, float(sums[0]) if design.simple else units, sums, squares, products, shared)


def _few_products(weighted: Floats, features: Floats, sums: Floats) -> Floats:
    """`weighted @ features.T`, whose first line and column are the sums. On so few lines BLAS is slow at it."""
    products = np.empty((len(sums), len(sums)))
    products[0] = products[:, 0] = sums
    for line in range(1, len(sums)):
        products[line, line:] = products[line:, line] = np.vecdot(features[line:], weighted[line])
    return products


def flag_moments(prepared: PreparedBlock, flags: Sequence[NDArray[np.bool_]]) -> Moments:
    """`moments` of features that are 0 or 1. Without weights or clusters, they are counts of bits."""
    block = prepared.block
    if block.weight is not None or block.cluster is not None:

        def fill(features: Floats, span: slice) -> None:
            for feature, flag in zip(features, flags, strict=True):
                feature[:] = flag[span]

        return moments(prepared, len(flags), fill)
    bits = np.zeros((len(flags), -(-block.size // 64)), np.uint64)
    for packed, flag in zip(bits.view(np.uint8), flags, strict=True):
        packed[: -(-block.size // 8)] = np.packbits(flag)
    products = np.full((len(flags) + 1, len(flags) + 1), float(block.size))
    for index, line in enumerate(bits, 1):
        products[index, 1:] = np.bitwise_count(bits & line).sum(axis=1)
    products[0] = products[:, 0] = sums = products.diagonal().copy()
    return Moments(block.size, float(block.size), sums, sums, products, [])


@dataclass(frozen=True)
class VarianceComponents:
    """A variance, split into the events' share, the non-events' share and twice their covariance."""

    events: float
    non_events: float
    between: float

    @property
    def total(self) -> float:
        total = self.events + self.non_events + self.between
        return total if total > ROUNDING * (self.events + self.non_events) else 0.0


@dataclass(frozen=True)
class JointMoments:
    """The moments of both classes."""

    events: Moments
    non_events: Moments
    simple: bool

    @cached_property
    def _mixed_clusters(self) -> tuple[int, Floats]:
        """The number of clusters with rows of both classes, and their cross-products."""
        if not (self.events.shared and self.non_events.shared):
            return 0, np.zeros((len(self.events.sums), len(self.non_events.sums)))
        (ids, sums), (other_ids, other_sums) = (
            (np.concatenate([ids for ids, _ in of_class.shared]), np.hstack([sums for _, sums in of_class.shared]))
            for of_class in (self.events, self.non_events)
        )
        _, here, there = np.intersect1d(ids, other_ids, assume_unique=True, return_indices=True)
        return len(here), sums[:, here] @ other_sums[:, there].T

    @property
    def fewest_units(self) -> float:
        """The number of independent cases in the class that has fewer."""
        return min(self.events.units, self.non_events.units)

    @property
    def fewest_effective(self) -> float:
        """The effective size of the class that has the smaller one."""
        return min(self.events.effective_size, self.non_events.effective_size)

    @cached_property
    def effective_size(self) -> float:
        """Kish's size of both classes together."""
        of_events, of_non_events = (np.eye(len(of_class.sums))[0] for of_class in (self.events, self.non_events))
        total = float(self.events.sums[0] + self.non_events.sums[0])
        return total * (total / self.square_of_sum(of_events, of_non_events))

    @property
    def rare_unit_weight(self) -> float:
        """Σw² / Σw over the units of the class with less weight: what one more of its cases would add to a sum."""
        present = (of_class for of_class in (self.events, self.non_events) if of_class.rows)
        rarer = min(present, key=lambda of_class: of_class.sums[0])
        return float(rarer.products[0, 0] / rarer.sums[0])

    def variance_of_total(self, of_events: ArrayLike, of_non_events: ArrayLike) -> float:
        """The variance of a weighted sum over both classes whose terms have mean 0, such as a statistic's influences.

        variance = n / (n − 1) × Σ over units of (their weighted terms)², with n the effective size. The number of
        events counts as random. Woodruff (1971), Journal of the American Statistical Association 66, 411–414.
        """
        return _bessel(self.effective_size) * self.square_of_sum(np.asarray(of_events), np.asarray(of_non_events))

    def degrees_of_freedom(self, variance: VarianceComponents) -> float:
        """Of a `variance_of_means`: (V₁ + V₀)² / (V₁² / (m − 1) + V₀² / (n − 1)), with effective sizes m and n.

        Satterthwaite (1946), Biometrics Bulletin 2, 110–114. With clusters, it is at most their number less one.
        """
        within = variance.events + variance.non_events
        share = variance.events / within if within else 0.5
        m, n = (max(of_class.effective_size - 1, 1) for of_class in (self.events, self.non_events))
        return min(1 / (share**2 / m + (1 - share) ** 2 / n), (self.clusters or math.inf) - 1)

    @property
    def has_variance(self) -> bool:
        return self.fewest_units > 1

    @property
    def clusters(self) -> float | None:
        return self.events.units + self.non_events.units - self._mixed_clusters[0] if self.events.shared else None

    def variance_of_means(self, of_events: Floats, of_non_events: Floats) -> VarianceComponents:
        """The variance of (a mean over events) + (a mean over non-events), each of a weighted sum of features.

        Each argument holds one coefficient for each feature. For a unit (a row or a cluster), let a be the sum of
        weight × (value − mean) / total weight over its events, and b the same over its non-events. Then

            variance = m / (m − 1) × Σa² + n / (n − 1) × Σb² + 2 × c / (c − 1) × Σab,

        where m units hold an event, n hold a non-event, and c is the number of clusters. With independent rows this is
        the estimator of DeLong et al. (1988), Biometrics 44, 837–845, and with clusters that of Obuchowski (1997),
        Biometrics 53, 567–578.
        """
        a, b = _centred(self.events, of_events), _centred(self.non_events, of_non_events)
        mixed, products = self._mixed_clusters
        between = 2 * _bessel(self.clusters or 0) * float(a @ products @ b)
        return VarianceComponents(
            _bessel(self.events.units) * _quadratic_form(a, self.events.products),
            _bessel(self.non_events.units) * _quadratic_form(b, self.non_events.products),
            between if mixed else 0.0,
        )

    @cached_property
    def _prevalence_deviations(self) -> tuple[Floats, Floats]:
        """The coefficients of (label − prevalence) / total weight, for the events and for the non-events."""
        events, non_events = self.events.sums[0], self.non_events.sums[0]
        a, b = np.zeros_like(self.events.sums), np.zeros_like(self.non_events.sums)
        a[0], b[0] = np.array([non_events, -events]) / (events + non_events) ** 2
        return a, b

    @cached_property
    def prevalence_variance(self) -> float:
        """Σ over units of (Σ weight × (label − p) / total weight)². For n plain rows it is p × (1 − p) / n."""
        return _bessel(self.clusters or 0) * self.square_of_sum(*self._prevalence_deviations)

    def covariances_with_prevalence(self, of_events: Floats, of_non_events: Floats) -> tuple[float, float]:
        """The covariance of the prevalence with a mean over events, and with one over non-events.

        Both are 0 without sampling weights or clusters.
        """
        a, b = _centred(self.events, of_events), _centred(self.non_events, of_non_events)
        (u, v), mixed = self._prevalence_deviations, self._mixed_clusters[1]
        return float(a @ (self.events.products @ u + mixed @ v)), float(b @ (self.non_events.products @ v + u @ mixed))

    def proportion(self, hits: tuple[Floats, Floats], cases: tuple[Floats, Floats]) -> tuple[float, float] | None:
        """The share hits / cases, and its effective sample size. None if it is 0 / 0.

        Each argument holds the coefficients for the events and for the non-events. With sampling weights or clusters,

            variance = Σ over units of (hits − share × cases)² / (Σ cases)²,    size = share × (1 − share) / variance,

        and the size is at most Kish's for the rows, (Σw)² / Σw². See Korn and Graubard (1998), Survey Methodology 24,
        193–201.
        """
        numerator, denominator = (float(a @ self.events.sums + b @ self.non_events.sums) for a, b in (hits, cases))
        if denominator <= 0:
            return None
        share = min(max(numerator / denominator, 0.0), 1.0)
        if self.simple:
            return share, denominator
        # Kish's size takes each unit's rows to move as one. It stands in where the sample shows no variance.
        size = denominator**2 / self.square_of_sum(*cases)
        variance = self.square_of_sum(hits[0] - share * cases[0], hits[1] - share * cases[1]) / denominator**2
        if variance > 0 and size > 1 + 1e-9:
            as_rows = denominator**2 / float(
                cases[0] @ self.events.row_squares + cases[1] @ self.non_events.row_squares
            )
            size = min(share * (1 - share) / (variance * _bessel(size)), as_rows)
        return share, max(size, 1.0)

    def square_of_sum(self, a: Floats, b: Floats) -> float:
        """Σ over units of (a · its events' features + b · its non-events' features)²."""
        within_classes = _quadratic_form(a, self.events.products) + _quadratic_form(b, self.non_events.products)
        return VarianceComponents(within_classes, 0.0, 2 * float(a @ self._mixed_clusters[1] @ b)).total


def mean_and_square(of_class: Moments, coefficients: Floats) -> tuple[float, float]:
    """The mean of a weighted sum of features, and the mean of its square."""
    return float(coefficients @ of_class.sums / of_class.sums[0]), _quadratic_form(
        coefficients, of_class.products
    ) / of_class.products[0, 0]


def _centred(of_class: Moments, coefficients: Floats) -> Floats:
    """The coefficients of (value − its mean) / total weight. Feature 0, the constant, carries the mean."""
    centred = coefficients / of_class.sums[0]
    centred[0] = -(centred[1:] @ of_class.sums[1:]) / of_class.sums[0]
    return centred


def _quadratic_form(coefficients: Floats, products: Floats) -> float:
    """Σ over units of (coefficients · features)², or 0 if that is lost in rounding."""
    square = float(coefficients @ products @ coefficients)
    return square if square > ROUNDING * float(abs(coefficients) @ abs(products) @ abs(coefficients)) else 0.0


def _bessel(units: float) -> float:
    """Bessel's correction, n / (n − 1), which makes a sample variance unbiased."""
    return units / (units - 1) if units > 1 else 1.0
