"""A score or an input counted in the reference's bins: in the reference, in each period and in the whole sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.sections.stability.analysis.psi_bins import Border, borders, lower_edges
from rankcut.tally.columns import FollowedColumn
from rankcut.tally.distributions import BinCounts, count_distribution
from rankcut.tally.passes import Inquiry, Scope, answer, together
from rankcut.tally.quantiles import find_deciles
from rankcut.tally.sorting import Floats

BinKey = int | str | None  # a bin of numbers by its place, a text, or None for missing values


@dataclass(frozen=True)
class ComparedSamples:
    """The rows that are compared, and what they are compared with: a sample of its own, or one of the periods."""

    whole: Scope
    period_column: str | None
    periods: Mapping[str, Scope]
    reference: Scope | None
    reference_period: str | None

    def bits(self, column: FollowedColumn) -> int:
        """Numbers are compared at the narrower of the two sides' precisions, so that a stored 0.7 equals 0.7."""
        return min(column.contents(scope.sample).bits or 64 for scope in (self.whole, self.reference) if scope)


@dataclass(frozen=True)
class CountedColumn:
    """The bins are the numbers', the reference's texts, missing values, then one for each value that is new."""

    column: FollowedColumn
    borders: list[Border]  # none if the reference has no numbers, which are then all new
    bits: int
    texts: list[str]  # of the reference
    has_new_texts: bool
    has_numbers: bool
    reference: BinCounts  # with one entry for each bin, like each of the next
    counts: dict[str | None, BinCounts]  # by period, and under None for the whole sample against a reference sample
    cases: list[float]  # in each bin, over all the rows of both sides

    @property
    def known_bins(self) -> int:
        """The number of bins before those of new values."""
        return (len(self.borders) + 1 if self.borders else 0) + len(self.texts) + 1


def count_columns(samples: ComparedSamples, columns: Sequence[FollowedColumn]) -> Inquiry[list[CountedColumn]]:
    """Nothing is counted if there is nothing to compare with."""
    if reference := samples.reference:
        binned = answer(together(_bin_reference(samples, reference, column) for column in columns), reference)
        return (yield from together(_count(samples, c, *found) for c, found in zip(columns, binned, strict=True)))
    return (yield from together(_against_period(samples, column) for column in columns if samples.periods))


def _borders(samples: ComparedSamples, reference: Scope, column: FollowedColumn) -> Inquiry[list[Border]]:
    return borders((yield from find_deciles(reference, column)), samples.bits(column))


def _bin_reference(
    samples: ComparedSamples, reference: Scope, column: FollowedColumn
) -> Inquiry[tuple[list[Border], BinCounts]]:
    bins = yield from _borders(samples, reference, column)
    return bins, (yield from count_distribution(reference, column, lower_edges(bins), samples.bits(column), None))


def _against_period(samples: ComparedSamples, column: FollowedColumn) -> Inquiry[CountedColumn]:
    bins = yield from _borders(samples, samples.periods[str(samples.reference_period)], column)
    return (yield from _count(samples, column, bins, None))


def _count(
    samples: ComparedSamples, column: FollowedColumn, bins: list[Border], of_reference: BinCounts | None
) -> Inquiry[CountedColumn]:
    bits, periods = samples.bits(column), list(samples.periods)
    counted = yield from count_distribution(samples.whole, column, lower_edges(bins), bits, samples.period_column)
    contents, reference_contents = (
        column.contents(s.sample) for s in (samples.whole, samples.reference or samples.whole)
    )
    numbers: list[BinKey] = list(range(len(bins) + 1))
    keys, reference_keys = ([*numbers, *of.texts, None] for of in (contents, reference_contents))
    now = np.stack(counted)
    then = (
        now[:, periods.index(str(samples.reference_period))] if of_reference is None else np.stack(of_reference)[:, 0]
    )
    texts = [key for key, weight in zip(reference_keys, then[0], strict=True) if weight and isinstance(key, str)]
    new_texts = sorted(set(contents.texts) - set(texts))
    order = [*numbers, *texts, None, *new_texts] if bins else [*texts, None, *new_texts, *numbers]
    now, then = _arranged(now, keys, order), _arranged(then, reference_keys, order)
    whole = now.sum(axis=1)
    counts: dict[str | None, BinCounts] = {} if of_reference is None else {None: BinCounts(*whole)}
    counts |= {period: BinCounts(*now[:, index]) for index, period in enumerate(periods)}
    cases = whole[2] if of_reference is None else whole[2] + then[2]
    has_numbers = bool(contents.bits or reference_contents.bits)
    return CountedColumn(
        column, bins, bits, texts, bool(new_texts), has_numbers, BinCounts(*then), counts, cases.tolist()
    )


def _arranged(counts: Floats, keys: Sequence[BinKey], order: Sequence[BinKey]) -> Floats:
    """The counts with their last axis in this order. A bin that `keys` lacks is empty."""
    places = {key: place for place, key in enumerate(keys)}
    padded = np.concatenate([counts, np.zeros((*counts.shape[:-1], 1))], axis=-1)
    return padded[..., [places.get(key, -1) for key in order]]
