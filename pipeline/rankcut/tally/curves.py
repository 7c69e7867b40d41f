"""The kernel: place every non-event among the events' distinct scores, the knots.

Those counts give each model's whole ROC curve, exactly, and a row's place is its DeLong placement.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rankcut.tally.knots import BinnedScores, BinSums, Sums
from rankcut.tally.moments import JointMoments, Moments, moments
from rankcut.tally.passes import Inquiry, Scope, both
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats, run_starts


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
    paired: bool  # whether `placements` has the products of two models, which comparing them needs


def running(values: Sums) -> Sums:
    """Running totals, starting from 0."""
    totals = np.empty(len(values) + 1, dtype=np.promote_types(values.dtype, np.int64))
    totals[0], totals[1:] = 0, values
    return np.cumsum(totals, out=totals)


def _row_contributions(prepared: PreparedBlock, model: str, names: list[str]) -> list[Floats | None]:
    """What each row adds to its bin, in score order: its weight, its cases, then its amounts."""
    weights = prepared.ordered_weights(model)
    amounts = [prepared.block.amounts[name].take(prepared.ordered(model).rows) for name in names]
    weighted = amounts if weights is None else [values * weights for values in amounts]
    return [weights, *([None] if prepared.design.sampling_weights else []), *weighted]


def _bin_totals(sums: list[Sums], names: list[str], sign: int) -> BinTotals:
    sums = [values[::-sign] for values in sums]
    first_amount = len(sums) - len(names)
    return BinTotals(
        sums[0], sums[first_amount - 1], dict(zip(names, sums[first_amount:], strict=True)), running(sums[0])
    )


@dataclass(frozen=True)
class _EventKnots:
    """One model's events. Every slice holds these during a pass, so they are kept small."""

    knots: Floats  # ascending
    rows: Sums  # at each knot: one shared 1 if no scores tie, and otherwise in the narrowest type that holds them
    sums: list[Floats | None]  # of `_row_contributions`, where those are not 1
    amounts: list[str]

    @classmethod
    def of(cls, events: PreparedBlock, model: str, by_row: bool, costed: bool) -> "_EventKnots":
        names = sorted(events.block.amounts) if costed else []
        contributions = _row_contributions(events, model, names)
        values = events.ordered(model).values if by_row else events.ascending(model)
        starts = run_starts(values)
        if len(starts) == len(values):
            return cls(values, np.broadcast_to(np.int64(1), len(values)), contributions, names)
        rows = np.diff(starts, append=len(values))
        sums = [None if measure is None else np.add.reduceat(measure, starts) for measure in contributions]
        return cls(values[starts], rows.astype(np.min_scalar_type(rows.max())), sums, names)

    def totals(self, sign: int) -> BinTotals:
        sums = [self.rows.astype(np.int64, copy=False) if values is None else values for values in self.sums]
        return _bin_totals(sums, self.amounts, sign)


def _non_event_losses(events: BinTotals, sign: int) -> Floats:
    """For each bin in ascending order, the share of the events that a non-event there outranks."""
    losses = np.empty(2 * len(events.weight) + 1)  # twice as long as there are events, so it is filled in place
    in_gaps, at_knots = losses[::-sign][::2], losses[::-sign][1::2]
    np.subtract(events.total, events.running, out=in_gaps)
    np.add(in_gaps[:-1], in_gaps[1:], out=at_knots)
    in_gaps *= 2
    losses /= 2 * events.total
    return losses


def _event_losses(non_events: BinTotals) -> Floats:
    """For each knot, riskiest first, the share of the non-events that outrank an event there."""
    losses = np.add(non_events.running[1:-1:2], non_events.running[2::2], dtype=np.float64)
    losses /= 2 * non_events.total
    return losses


def _moments_by_row(prepared: PreparedBlock, placements: Floats) -> Moments:
    return moments(prepared, len(placements), lambda features, span: np.copyto(features, placements[:, span]))


def _first_two_moments(weight: Sums, losses: Floats) -> tuple[float, float]:
    weighted = weight * losses
    total = weighted.sum()
    weighted *= losses
    return total, weighted.sum()


def _moments_by_bin(rows: int, total: float, by_model: list[tuple[float, float]]) -> Moments:
    """Independent cases in one bin have one placement, so the counts give all but the products of two models."""
    sums, squares = np.array([(total, total), *by_model], dtype=np.float64).T
    products = np.diag(squares)
    products[0] = products[:, 0] = sums
    return Moments(rows, float(total), sums, sums, products, [])


@dataclass(frozen=True)
class _PlaceNonEvents:
    knots: dict[str, Floats]  # by model
    losses: list[Floats]  # for each model, if the moments are summed row by row
    costed: bool

    def __call__(
        self, prepared: PreparedBlock
    ) -> tuple[tuple[tuple[BinSums, ...], ...], Moments | None, int, list[str]]:
        """Each model's sums by bin, the placements' moments, the number of rows and the names of the amounts."""
        block, counts = prepared.block, []
        names = sorted(block.amounts) if self.costed else []
        placements = np.empty((len(self.losses), block.size))
        for index, (model, knots) in enumerate(self.knots.items()):
            contributions = _row_contributions(prepared, model, names)
            binned = BinnedScores(knots, prepared.ordered(model).values if self.losses else prepared.ascending(model))
            if self.losses:
                placements[index][prepared.ordered(model).rows] = binned.look_up(self.losses[index])
            counts.append(tuple(map(binned.sums, contributions)))
        by_row = _moments_by_row(prepared, placements) if self.losses else None
        return tuple(counts), by_row, block.size, names


def trace_curves(
    scope: Scope, signs: Mapping[str, int], *, paired: bool = True, costed: bool = False
) -> Inquiry[Curves | None]:
    """Each model's curve, given whether its higher (1) or lower (-1) scores are the risky ones.

    None if there is no model, or if the rows have one class only. Without `paired`, the models cannot be compared,
    and independent rows are only counted, which takes half the time of following each one through the sort.
    With `costed`, the curves sum the amounts too.
    """
    events, models = scope.events(), list(signs)
    if not models or not (event_rows := events.block.size):
        return None
    by_row = not scope.design.simple or (paired and len(models) > 1)
    knotted = dict(
        zip(models, scope.for_each(partial(_EventKnots.of, events, by_row=by_row, costed=costed), models), strict=True)
    )
    followed = events if by_row else None
    del events  # a slice's copy

    def losses_of(model: str) -> Floats:
        return _non_event_losses(knotted[model].totals(signs[model]), signs[model])

    counts, of_non_events, non_event_rows, amounts = yield from scope.of_non_events(
        _PlaceNonEvents(
            {m: knotted[m].knots for m in models}, scope.for_each(losses_of, models) if by_row else [], costed
        )
    )
    if not non_event_rows:
        return None

    def finish(index: int) -> Curve:
        at_knots, sign = knotted[models[index]], signs[models[index]]
        non_events = _bin_totals([sums.dense() for sums in counts[index]], sorted(set(amounts)), sign)
        return Curve(at_knots.knots[::-sign], at_knots.totals(sign), non_events)

    curves = dict(zip(models, scope.for_each(finish, range(len(models))), strict=True))
    if followed is None or of_non_events is None:
        placements = _placements_by_bin(scope, list(curves.values()), event_rows, non_event_rows)
        return Curves(curves, placements, paired=len(models) == 1)
    placed = np.empty((len(models), event_rows))

    def place_events(index: int) -> None:
        model = models[index]
        losses = _event_losses(curves[model].non_events)[:: -signs[model]]
        has_ties = len(losses) < event_rows
        placed[index][followed.ordered(model).rows] = losses.repeat(knotted[model].rows) if has_ties else losses

    scope.for_each(place_events, range(len(models)))
    followed.forget_rows()
    placements = JointMoments(_moments_by_row(followed, placed), of_non_events, scope.design.simple)
    return Curves(curves, placements, paired=True)


def _placements_by_bin(scope: Scope, curves: list[Curve], event_rows: int, non_event_rows: int) -> JointMoments:
    def of_model(curve: Curve) -> tuple[tuple[float, float], tuple[float, float]]:
        return (
            _first_two_moments(curve.events.weight, _event_losses(curve.non_events)),
            _first_two_moments(curve.non_events.weight, _non_event_losses(curve.events, -1)),
        )

    of_events, of_non_events = map(list, zip(*scope.for_each(of_model, curves), strict=True))
    return JointMoments(
        _moments_by_bin(event_rows, curves[0].events.total, of_events),
        _moments_by_bin(non_event_rows, curves[0].non_events.total, of_non_events),
        simple=True,
    )


@dataclass(frozen=True)
class _MomentsAlongCurve:
    model: str
    sign: int
    knots: Floats  # ascending
    values: Floats
    vertex: int

    def __call__(self, prepared: PreparedBlock) -> Moments:
        ordered, scores = prepared.ordered(self.model), prepared.block.scores[self.model]
        ascending = BinnedScores(self.knots, ordered.values).bins
        bins, values = 2 * len(self.knots) - ascending if self.sign > 0 else ascending, np.empty(len(scores))
        values[ordered.rows] = self.values.take(bins >> 1)
        least_risk = (self.sign * ordered.values[bins < self.vertex]).min(initial=np.inf)

        def fill(features: Floats, span: slice) -> None:
            features[0], features[1] = values[span], self.sign * scores[span] >= least_risk

        return moments(prepared, 2, fill)


def curve_moments(
    scope: Scope, model: str, sign: int, curve: Curve, values: tuple[Floats, Floats], vertex: int
) -> Inquiry[JointMoments]:
    """The moments of two features, for the variances that weights or clusters keep a curve's counts from giving.

    Feature 1 is a row's entry in `values`, which has an array for the events and one for the non-events. Entry k is for
    the rows that knot k is the first to flag, and the non-events have one more, for those that no knot flags.
    Feature 2 is 1 for the rows in the first `vertex` bins, riskiest first.
    """
    knots = np.ascontiguousarray(curve.knots[::-sign])
    events, non_events = yield from both(
        scope.of_kinds([True], _MomentsAlongCurve(model, sign, knots, values[0], vertex)),
        scope.of_non_events(_MomentsAlongCurve(model, sign, knots, values[1], vertex)),
    )
    return JointMoments(events, non_events, scope.design.simple)
