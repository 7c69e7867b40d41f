"""A score or an input counted in the reference's bins: in the reference, in each period and in the whole sample."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from rankcut.tally.columns import FollowedColumn, at_precision, tolerance
from rankcut.tally.distributions import BinCounts, count_distribution
from rankcut.tally.passes import Inquiry, Scope, answer, together
from rankcut.tally.quantiles import Quantiles, find_quantiles
from rankcut.tally.sorting import Floats
from rankcut.text.spelling import exact

BinKey = int | str | None  # a bin of numbers by its place, a text, or None for missing values
Border = tuple[float, bool]  # a value, and whether the bin below includes it
Side = Literal["low", "high"]
EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Binning:
    """Where the reference parts a column's numbers: into the bins of PSI, and at its far tails."""

    borders: list[Border]  # ascending; none if the reference has no numbers, which are then all new
    tails: list[tuple[Side, float]]  # each is all that lies strictly beyond a value
    bits: int  # the precision at which numbers are compared
    is_date: bool

    @classmethod
    def of(cls, quantiles: Quantiles, bits: int, is_date: bool) -> "Binning":
        """A value that is a decile more than once gets two borders, and so a bin to itself."""

        def rounded(values: list[float]) -> list[float]:
            return (at_precision(np.array(values), bits) + 0.0).tolist()

        repeats: Counter[float] = Counter()
        for value in rounded(2 * quantiles.few_values if quantiles.few_values else quantiles.deciles):
            repeats[next((seen for seen in repeats if abs(value - seen) <= tolerance(seen)), value)] += 1
        borders = sorted({(value, closed) for value, times in repeats.items() for closed in (True, times == 1)})
        ends: dict[Side, list[float]] = {"low": quantiles.lower_tails, "high": quantiles.upper_tails}
        tails = [(side, value) for side, values in ends.items() for value in sorted(set(rounded(values)))]
        # Later dates than the reference's come with time, so they are no finding.
        return cls(borders, [] if is_date else tails, bits, is_date)

    @property
    def edges(self) -> list[float]:
        """Where each bin or tail starts or stops, ascending. The tally counts between these."""
        tails = [(value, side == "high") for side, value in self.tails]
        return sorted({_start_of_bin_above(border) for border in (*self.borders, *tails)})

    def in_bins(self, counts: Floats) -> Floats:
        """Counts between `edges`, then of texts and missing values, with the former added up into PSI's bins."""
        edges = self.edges
        starts = sorted(edges.index(_start_of_bin_above(border)) + 1 for border in self.borders)
        numbers = [counts[..., start:stop].sum(axis=-1) for start, stop in pairwise([0, *starts, len(edges) + 1])]
        return np.concatenate([np.stack(numbers, axis=-1), counts[..., len(edges) + 1 :]], axis=-1)

    def in_tails(self, weight: Floats) -> list[float]:
        """The weight in each tail, from that between `edges`."""
        edges, found = self.edges, []
        for side, value in self.tails:
            start = edges.index(_start_of_bin_above((value, side == "high"))) + 1
            found.append(math.fsum(weight[start : len(edges) + 1] if side == "high" else weight[:start]))
        return found

    @property
    def as_typed(self) -> dict[float, float]:
        """Each border as the shortest decimal that a float of so many bits turns into it."""
        return {value: float(str(np.dtype(f"float{self.bits}").type(value))) for value, _ in self.borders}

    def names(self, digits: int = 6) -> list[str]:
        """Each bin as an interval, or as the one value that it holds, with more `digits` if the borders need them."""
        edges = self.as_typed
        digits = next(n for n in range(digits, 18) if len({f"{edge:.{n}g}" for edge in edges.values()}) == len(edges))
        names = {-math.inf: "−∞", math.inf: "∞"} | {value: self._spelt(edge, digits) for value, edge in edges.items()}
        ends: list[Border] = [(-math.inf, True), *self.borders, (math.inf, False)]
        return [
            names[low] if low == high else f"({names[low]}, {names[high]}{']' if closed else ')'}"
            for (low, _), (high, closed) in pairwise(ends)
        ]

    def _spelt(self, value: float, digits: int) -> str:
        if self.is_date and value.is_integer() and 1 <= EPOCH + value <= date.max.toordinal():
            return date.fromordinal(EPOCH + int(value)).isoformat()
        return exact(float(f"{value:.{digits}g}"))


def _start_of_bin_above(border: Border) -> float:
    value, closed = border
    return math.nextafter(value + tolerance(value), math.inf) if closed else value - tolerance(value)


class Counts(NamedTuple):
    """Of one period or sample."""

    bins: BinCounts
    tails: list[float]  # the weight in each of the binning's tails


@dataclass(frozen=True)
class ComparedSamples:
    """The rows that are compared, and what they are compared with: a sample of its own, or one of the periods."""

    whole: Scope
    period_column: str | None
    periods: Mapping[str, Scope]
    reference: Scope | None
    reference_period: str | None

    def binning(self, column: FollowedColumn, reference: Scope) -> Inquiry[Binning]:
        """Numbers are compared at the narrower of the two sides' precisions, so that a stored 0.7 equals 0.7."""
        sides = [column.contents(scope.sample) for scope in (self.whole, reference)]
        quantiles = yield from find_quantiles(reference, column)
        return Binning.of(quantiles, min(side.bits or 64 for side in sides), any(side.is_date for side in sides))


@dataclass(frozen=True)
class CountedColumn:
    """The bins are the numbers', the reference's texts, missing values, then one for each value that is new."""

    column: FollowedColumn
    binning: Binning
    texts: list[str]  # of the reference
    has_new_texts: bool
    has_numbers: bool
    reference: Counts
    counts: dict[str | None, Counts]  # by period, and under None for the whole sample against a reference sample
    cases: list[float]  # in each bin, over all the rows of both sides

    @property
    def known_bins(self) -> int:
        """The number of bins before those of new values."""
        return (len(self.binning.borders) + 1 if self.binning.borders else 0) + len(self.texts) + 1

    @property
    def is_always_empty(self) -> bool:
        return not (self.has_numbers or self.texts or self.has_new_texts)


def find_binnings(samples: ComparedSamples, columns: Sequence[FollowedColumn]) -> Inquiry[list[Binning]]:
    """One for each column, or none if there is nothing to compare with."""
    if reference := samples.reference:
        return answer(together(samples.binning(column, reference) for column in columns), reference)
    if samples.reference_period is None:
        return []
    period = samples.periods[samples.reference_period]
    return (yield from together(samples.binning(column, period) for column in columns))


def count_columns(samples: ComparedSamples, binnings: Mapping[FollowedColumn, Binning]) -> Inquiry[list[CountedColumn]]:
    in_reference: Sequence[BinCounts | None] = [None] * len(binnings)
    if reference := samples.reference:
        counts = (count_distribution(reference, column, b.edges, b.bits, None) for column, b in binnings.items())
        in_reference = answer(together(counts), reference)
    columns = zip(binnings.items(), in_reference, strict=True)
    return (yield from together(_count(samples, column, binning, then) for (column, binning), then in columns))


def _count(
    samples: ComparedSamples, column: FollowedColumn, binning: Binning, in_reference: BinCounts | None
) -> Inquiry[CountedColumn]:
    periods = list(samples.periods)
    now = np.stack(
        (yield from count_distribution(samples.whole, column, binning.edges, binning.bits, samples.period_column))
    )
    whole = now.sum(axis=1)
    then = np.stack(in_reference)[:, 0] if in_reference else now[:, periods.index(str(samples.reference_period))]
    contents, reference_contents = (
        column.contents(s.sample) for s in (samples.whole, samples.reference or samples.whole)
    )
    numbers: list[BinKey] = list(range(len(binning.borders) + 1))
    keys, reference_keys = ([*numbers, *of.texts, None] for of in (contents, reference_contents))
    weights = zip(reference_keys, binning.in_bins(then[0]), strict=True)
    texts = [key for key, weight in weights if weight and isinstance(key, str)]
    new_texts = sorted(set(contents.texts) - set(texts))
    order = [*numbers, *texts, None, *new_texts] if binning.borders else [*texts, None, *new_texts, *numbers]

    def arranged(counts: Floats, keys: Sequence[BinKey]) -> Counts:
        return Counts(BinCounts(*_arranged(binning.in_bins(counts), keys, order)), binning.in_tails(counts[0]))

    reference, of_whole = arranged(then, reference_keys), arranged(whole, keys)
    counts: dict[str | None, Counts] = {None: of_whole} if in_reference else {}
    counts |= {period: arranged(now[:, index], keys) for index, period in enumerate(periods)}
    cases = of_whole.bins.cases + (reference.bins.cases if in_reference else 0)
    has_numbers = bool(binning.borders) or bool(binning.in_bins(whole[0])[0])
    return CountedColumn(column, binning, texts, bool(new_texts), has_numbers, reference, counts, cases.tolist())


def _arranged(counts: Floats, keys: Sequence[BinKey], order: Sequence[BinKey]) -> Floats:
    """The counts with their last axis in this order. A bin that `keys` lacks is empty."""
    places = {key: place for place, key in enumerate(keys)}
    padded = np.concatenate([counts, np.zeros((*counts.shape[:-1], 1))], axis=-1)
    return padded[..., [places.get(key, -1) for key in order]]
