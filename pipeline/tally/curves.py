"""The kernel: place every non-event among the events' distinct scores, the knots.

Those counts give each model's whole ROC curve, exactly, and a row's place is its DeLong placement.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.tally.moments import Joint, Moments, moments
from pipeline.tally.part import Part
from pipeline.tally.passes import Inquiry, Scope
from pipeline.tally.sorting import Floats, Places, bins_among, run_starts

Sums = NDArray[Any]  # int64 without weights, so that pair counts stay exact; float64 with them


@dataclass(frozen=True)
class Masses:
    """What one class holds in each bin, riskiest bin first."""

    weight: Sums
    cases: Sums  # what folds are dealt from: rows, or repeated rows under frequency weights
    amounts: Mapping[str, Floats]  # weight times amount

    @cached_property
    def running(self) -> Sums:
        return running(self.weight)

    @property
    def total(self) -> Any:
        return self.running[-1].item()


@dataclass(frozen=True)
class Curve:
    """One model's counts. With K knots, events have K bins and non-events 2K + 1: gap, knot, gap, ..., gap."""

    knots: Floats  # raw scores, riskiest first
    events: Masses
    non_events: Masses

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
    placements: Joint  # feature m + 1: the share of a row's pairs that model m gets wrong, ties at one half


def running(values: Sums) -> Sums:
    """Running totals, starting from 0."""
    totals = np.zeros(len(values) + 1, dtype=values.dtype)
    np.cumsum(values, out=totals[1:])
    return totals


@dataclass
class _Scattered:
    """Sums for each bin. One block fills few of the bins, so it hands over its rows' bins and not a full array."""

    size: int
    bins: Places | None  # None once `values` has an entry for every bin
    values: Sums | None  # None when each row counts as 1

    def dense(self) -> Sums:
        if self.bins is None and self.values is not None:
            return self.values
        return self._added_to(np.zeros(self.size, dtype=np.int64 if self.values is None else np.float64))

    def __add__(self, other: "_Scattered") -> "_Scattered":
        return _Scattered(self.size, None, other._added_to(self.dense()))

    def _added_to(self, total: Sums) -> Sums:
        if self.bins is None:
            total += self.values
        else:
            np.add.at(total, self.bins, 1 if self.values is None else self.values)
        return total


def _measures(part: Part, model: str) -> list[Floats | None]:
    """What each row adds to its bin, in score order: its weight, its cases, then its amounts."""
    weights, rows = part.ordered_weights(model), part.ordered(model).rows
    amounts = [values.take(rows) * (1.0 if weights is None else weights) for _, values in _amounts(part)]
    return [weights, *([None] if part.design.sampling_weights else []), *amounts]


def _amounts(part: Part) -> list[tuple[str, Floats]]:
    return sorted(part.block.amounts.items())


def _masses(sums: list[Sums], names: list[str], sign: int) -> Masses:
    sums = [values[::-sign] for values in sums]
    first_amount = len(sums) - len(names)
    return Masses(sums[0], sums[first_amount - 1], dict(zip(names, sums[first_amount:], strict=True)))


def _placement_moments(part: Part, placements: Floats) -> Moments:
    return moments(part, len(placements), lambda features, span: np.copyto(features, placements[:, span]))


@dataclass(frozen=True)
class _PlaceNonEvents:
    knots: dict[str, Floats]  # ascending
    losses: dict[str, Floats]  # for each bin, the share of events that a non-event there outranks

    def __call__(self, part: Part) -> tuple[tuple[tuple[_Scattered, ...], ...], Moments, list[str]]:
        placements, counts = np.empty((len(self.knots), part.block.size)), []
        for placed, (model, knots) in zip(placements, self.knots.items(), strict=True):
            ordered = part.ordered(model)
            bins = bins_among(knots, ordered.values)
            placed[ordered.rows] = self.losses[model].take(bins)
            counts.append(tuple(_Scattered(2 * len(knots) + 1, bins, values) for values in _measures(part, model)))
        return tuple(counts), _placement_moments(part, placements), [name for name, _ in _amounts(part)]


def _event_masses(events: Part, model: str, sign: int) -> tuple[Floats, Masses]:
    values = events.ordered(model).values
    starts = run_starts(values)
    rows = np.diff(starts, append=len(values))
    sums = [rows if measure is None else np.add.reduceat(measure, starts) for measure in _measures(events, model)]
    return values[starts], _masses(sums, [name for name, _ in _amounts(events)], sign)


def _losses(events: Masses, sign: int) -> Floats:
    losses = np.empty(2 * len(events.weight) + 1)
    riskiest_first = losses[::-sign]
    riskiest_first[::2] = (events.total - events.running) / events.total
    riskiest_first[1::2] = (riskiest_first[:-1:2] + riskiest_first[2::2]) / 2
    return losses


def _place_events(events: Part, curves: dict[str, Curve], signs: Mapping[str, int]) -> Moments:
    placements = np.empty((len(curves), events.block.size))
    for placed, (model, curve) in zip(placements, curves.items(), strict=True):
        ahead = curve.non_events.running
        losses = (ahead[1:-1:2] + ahead[2::2]) / (2 * curve.non_events.total)
        ordered = events.ordered(model)
        rows = np.diff(run_starts(ordered.values), append=events.block.size)
        placed[ordered.rows] = np.repeat(losses[:: -signs[model]], rows)
    return _placement_moments(events, placements)


def trace_curves(scope: Scope, signs: Mapping[str, int]) -> Inquiry[Curves | None]:
    """Each model's curve, given whether its higher (1) or lower (-1) scores are the risky ones.

    None if there is no model, or if the rows have one class only.
    """
    if not signs or not scope.events.block.size:
        return None
    events = {model: _event_masses(scope.events, model, sign) for model, sign in signs.items()}
    counts, non_event_moments, amounts = yield from scope.of_non_events(
        _PlaceNonEvents(
            knots={model: knots for model, (knots, _) in events.items()},
            losses={model: _losses(masses, signs[model]) for model, (_, masses) in events.items()},
        )
    )
    if not non_event_moments.rows:
        return None
    curves = {}
    for (model, (knots, masses)), sums in zip(events.items(), counts, strict=True):
        non_events = _masses([scattered.dense() for scattered in sums], sorted(set(amounts)), signs[model])
        curves[model] = Curve(knots[:: -signs[model]], masses, non_events)
    event_moments = _place_events(scope.events, curves, signs)
    return Curves(curves, Joint(event_moments, non_event_moments, scope.events.design.simple))
