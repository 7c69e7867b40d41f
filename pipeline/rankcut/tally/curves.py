"""The kernel: place every non-event among the events' distinct scores, the knots.

Those counts give each model's whole ROC curve, exactly, and a row's place is its DeLong placement.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankcut.runtime import threads
from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope, T
from rankcut.tally.prepared import SPAN_ROWS, PreparedBlock
from rankcut.tally.sorting import Floats, Places, bins_among, run_starts

Sums = NDArray[Any]  # int64 without weights, so that pair counts stay exact; float64 with them


@dataclass(frozen=True)
class BinTotals:
    """What one class holds in each bin, riskiest bin first."""

    weight: Sums
    cases: Sums  # what folds are dealt from: rows, or repeated rows under frequency weights
    amounts: Mapping[str, Floats]  # weight times amount
    running: Sums  # of the weight

    @property
    def total(self) -> Any:
        return self.running[-1].item()


@dataclass(frozen=True)
class Curve:
    """One model's counts. With K knots, events have K bins and non-events 2K + 1: gap, knot, gap, ..., gap."""

    knots: Floats  # raw scores, riskiest first
    events: BinTotals
    non_events: BinTotals

    @property
    def tp(self) -> Sums:
        """Events flagged when the first k knots are, for k from 0 to K."""
        return self.events.running

    @property
    def fp(self) -> Sums:
        return self.non_events.running[::2]


@dataclass(frozen=True)
class Curves:
    by_model: dict[str, Curve]
    placements: JointMoments  # feature m + 1: the share of a row's pairs that model m gets wrong, ties at one half


def running(values: Sums) -> Sums:
    """Running totals, starting from 0."""
    totals = np.zeros(len(values) + 1, dtype=values.dtype)
    np.cumsum(values, out=totals[1:])
    return totals


@dataclass
class _SparseBinSums:
    """Sums for each bin. One block fills few of the bins, so it hands over its rows' bins and not a full array."""

    size: int
    bins: Places | None  # None once `values` has an entry for every bin
    values: Sums | None  # None when each row counts as 1

    def dense(self) -> Sums:
        if self.bins is None and self.values is not None:
            return self.values
        return self._added_to(np.zeros(self.size, dtype=np.int64 if self.values is None else np.float64))

    def __add__(self, other: "_SparseBinSums") -> "_SparseBinSums":
        return _SparseBinSums(self.size, None, other._added_to(self.dense()))

    def _added_to(self, total: Sums) -> Sums:
        if self.bins is None:
            total += self.values
        else:
            np.add.at(total, self.bins, 1 if self.values is None else self.values)
        return total


def _row_contributions(prepared: PreparedBlock, model: str) -> list[Floats | None]:
    """What each row adds to its bin, in score order: its weight, its cases, then its amounts."""
    weights, rows = prepared.ordered_weights(model), prepared.ordered(model).rows
    amounts = [values.take(rows) * (1.0 if weights is None else weights) for _, values in _amounts(prepared)]
    return [weights, *([None] if prepared.design.sampling_weights else []), *amounts]


def _amounts(prepared: PreparedBlock) -> list[tuple[str, Floats]]:
    return sorted(prepared.block.amounts.items())


def _bin_totals(sums: list[Sums], names: list[str], sign: int) -> BinTotals:
    sums = [values[::-sign] for values in sums]
    first_amount = len(sums) - len(names)
    return BinTotals(
        sums[0], sums[first_amount - 1], dict(zip(names, sums[first_amount:], strict=True)), running(sums[0])
    )


def _placement_moments(prepared: PreparedBlock, placements: Floats) -> Moments:
    return moments(prepared, len(placements), lambda features, span: np.copyto(features, placements[:, span]))


@dataclass(frozen=True)
class _PlaceNonEvents:
    tables: dict[str, tuple[Floats, Floats]]  # each model's knots and losses

    def __call__(self, prepared: PreparedBlock) -> tuple[tuple[tuple[_SparseBinSums, ...], ...], Moments, list[str]]:
        placements, counts = np.empty((len(self.tables), prepared.block.size)), []
        for placed, (model, (knots, losses)) in zip(placements, self.tables.items(), strict=True):
            ordered = prepared.ordered(model)
            bins = bins_among(knots, ordered.values)
            placed[ordered.rows] = losses.take(bins)
            counts.append(
                tuple(
                    _SparseBinSums(2 * len(knots) + 1, bins, values) for values in _row_contributions(prepared, model)
                )
            )
        return tuple(counts), _placement_moments(prepared, placements), [name for name, _ in _amounts(prepared)]


@dataclass(frozen=True)
class _EventKnots:
    """One model's events, before the non-events are placed among them."""

    knots: Floats  # ascending
    rows: Places  # at each knot
    totals: BinTotals
    losses: Floats  # for each bin, the share of events that a non-event there outranks


def _at_knots(events: PreparedBlock, model: str, sign: int) -> _EventKnots:
    values = events.ordered(model).values
    starts = run_starts(values)
    rows = np.full(len(starts), len(values))
    rows[:-1] = starts[1:]
    rows -= starts
    sums = [
        rows if measure is None else np.add.reduceat(measure, starts) for measure in _row_contributions(events, model)
    ]
    totals = _bin_totals(sums, [name for name, _ in _amounts(events)], sign)
    # These arrays are as long as there are events, so they are filled in place.
    losses = np.empty(2 * len(starts) + 1)
    in_gaps, at_knots = losses[::-sign][::2], losses[::-sign][1::2]
    np.subtract(totals.total, totals.running, out=in_gaps)
    np.add(in_gaps[:-1], in_gaps[1:], out=at_knots)
    in_gaps *= 2
    losses /= 2 * totals.total
    return _EventKnots(values if len(starts) == len(values) else values[starts], rows, totals, losses)


def _for_each(work: Callable[[int], T], models: int, events: PreparedBlock) -> list[T]:
    """Models take a thread each, where there are enough events to repay it."""
    return list((threads.in_order if events.block.size > SPAN_ROWS else map)(work, range(models)))


def trace_curves(scope: Scope, signs: Mapping[str, int]) -> Inquiry[Curves | None]:
    """Each model's curve, given whether its higher (1) or lower (-1) scores are the risky ones.

    None if there is no model, or if the rows have one class only.
    """
    prepared, models = scope.events, list(signs)
    if not models or not prepared.block.size:
        return None
    events = _for_each(lambda index: _at_knots(prepared, models[index], signs[models[index]]), len(models), prepared)
    counts, non_event_moments, amounts = yield from scope.of_non_events(
        _PlaceNonEvents({model: (knotted.knots, knotted.losses) for model, knotted in zip(models, events, strict=True)})
    )
    if not non_event_moments.rows:
        return None
    placements = np.empty((len(models), prepared.block.size))

    def finish(index: int) -> Curve:
        """Place the model's events among the non-events, now that those are counted."""
        knotted, sign = events[index], signs[models[index]]
        non_events = _bin_totals([sparse.dense() for sparse in counts[index]], sorted(set(amounts)), sign)
        losses = np.add(non_events.running[1:-1:2], non_events.running[2::2], out=knotted.losses[: len(knotted.knots)])
        losses /= 2 * non_events.total
        placements[index, prepared.ordered(models[index]).rows] = np.repeat(losses[::-sign], knotted.rows)
        return Curve(knotted.knots[::-sign], knotted.totals, non_events)

    curves = dict(zip(models, _for_each(finish, len(models), prepared), strict=True))
    return Curves(
        curves, JointMoments(_placement_moments(prepared, placements), non_event_moments, prepared.design.simple)
    )
