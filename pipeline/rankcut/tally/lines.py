"""Rows laid in a line, first to last, and summed in bins along it. Queues are worked, and policies tuned, on these.

A row's place in the line is its tier and then its risk, highest first. Within a tier, bins alternate as on a curve:
gap, knot, gap. In a small sample every distinct risk is a knot, so the gaps are empty. In a large one the knots are
events' risks, and the rows of a gap count as tied.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.boundaries import Actions, Boundary, ExpectedCosts, actions_of
from rankcut.tally.knots import BinnedScores
from rankcut.tally.measures import EVENTS, NON_EVENTS, Measures
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import COUNTED_KINDS, Block
from rankcut.tally.sorting import Floats, Places, order

EXACT_ROWS = 250_000  # up to this many, no two rows of different risk share a bin
MOST_KNOTS = 1 << 15  # in a larger sample

Tiers = NDArray[np.uint8]


class Order(Protocol):
    @property
    def tiers(self) -> int: ...

    def places(self, block: Block, rows: Any) -> tuple[Tiers | None, Floats]:
        """The tier and the risk of these rows. The tier is None if there is only one."""


@dataclass(frozen=True)
class ByScore:
    """The riskiest first, by a model's scores. Without a model, all rows are tied."""

    model: str | None
    sign: int = 1
    policy: str | None = None  # whose branches make the tiers
    tier_of_branch: tuple[int, ...] = (0,)

    @property
    def tiers(self) -> int:
        return max(self.tier_of_branch) + 1

    def places(self, block: Block, rows: Any) -> tuple[Tiers | None, Floats]:
        every = block.scores[self.model] if self.model else np.zeros(block.size)
        scores = every if isinstance(rows, slice) and rows == slice(None) else every[rows]
        risks = scores if self.sign > 0 else -scores
        if self.policy is None:
            return None, risks
        return np.array(self.tier_of_branch, np.uint8).take(block.branches[self.policy][rows]), risks


@dataclass(frozen=True)
class ByExpectedGain:
    """The strongest action's rows first, and among them those that gain most over the next milder one in use."""

    costs: ExpectedCosts
    in_use: tuple[int, ...]  # ascending, from the mildest

    @property
    def tiers(self) -> int:
        return len(self.costs.if_event)

    def places(self, block: Block, rows: Any) -> tuple[Tiers | None, Floats]:
        rows = np.arange(block.size)[rows] if isinstance(rows, slice) else rows
        actions, gains = self.costs.cheapest(block)[rows], np.zeros(len(rows))
        for fallback, action in pairwise(self.in_use):
            own = np.flatnonzero(actions == action)
            milder, chosen = (self.costs.of_action(each, block, rows[own]) for each in (fallback, action))
            gains[own] = milder - chosen
        return np.uint8(self.tiers - 1) - actions, gains


@dataclass(frozen=True)
class Line:
    """Bins in order, with the empty ones left out."""

    tiers: Places
    lowest: Floats  # the range of risks that each bin can hold, ends included. At a knot they are equal.
    highest: Floats
    sums: Floats  # by level, bin and measure
    cases: Places  # by class and bin: what folds are dealt from. They are rows, or repeated rows.


@dataclass(frozen=True)
class Levels:
    """A further split of the rows, such as by action or by fold."""

    count: int = 1
    of_rows: Callable[[PreparedBlock], NDArray[Any]] | None = None
    skip_first: bool = False  # the rows of level 0 are left out of the line


def _actions(boundaries: tuple[Boundary, ...], prepared: PreparedBlock) -> Actions:
    return actions_of(boundaries, prepared.block)


def by_action(boundaries: tuple[Boundary, ...], *, skip_mildest: bool) -> Levels:
    return Levels(len(boundaries) + 1, partial(_actions, boundaries), skip_mildest)


def _count_branches(policy: str, branches: int, prepared: PreparedBlock) -> Floats:
    weight = None if prepared.design.sampling_weights else prepared.block.weight
    return np.bincount(prepared.block.branches[policy], weight, branches).astype(np.float64)


def count_branches(scope: Scope, policy: str, branches: int) -> Inquiry[ByClass[Floats]]:
    """The cases in each of a policy's groups: rows, or repeated rows under frequency weights."""
    return scope.of_both(partial(_count_branches, policy, branches))


def _weigh_flags(policy: str, branches: int, boundary: Boundary, prepared: PreparedBlock) -> Floats:
    block, flags = prepared.block, boundary.flags(prepared.block)
    weights = (block.weight, flags if block.weight is None else flags * block.weight)
    return np.array([np.bincount(block.branches[policy], each, branches) for each in weights], np.float64)


def weigh_branches(scope: Scope, policy: str, branches: int, boundary: Boundary) -> Inquiry[Floats]:
    """For each of a policy's groups, the weight of all its rows, and of those that the boundary flags."""
    return scope.of_all(partial(_weigh_flags, policy, branches, boundary))


def _by_tier(block: Block, sequence: Order, rows: Places | None) -> Iterator[tuple[int, Places | None, Floats]]:
    """Each tier's rows and their risks. None stands for all the block's rows."""
    tiers, risks = sequence.places(block, slice(None) if rows is None else rows)
    if tiers is None:
        yield 0, rows, risks
        return
    grouped = tiers.argsort(kind="stable")
    ends = tiers.take(grouped).searchsorted(np.arange(sequence.tiers + 1))
    for tier, (start, stop) in enumerate(pairwise(ends)):
        own = grouped[start:stop]
        yield tier, own if rows is None else rows.take(own), risks.take(own)


def _distinct_risks(sequence: Order, prepared: PreparedBlock) -> tuple[list[Floats], ...]:
    return tuple([np.unique(risks)] for _, _, risks in _by_tier(prepared.block, sequence, None))


def _knots(scope: Scope, sequence: Order, most: int | None) -> Inquiry[list[Floats]]:
    """Each tier's knots, ascending. They depend on the order alone, so rules that share it share their bins."""
    if most is None and sum(scope.sample.sizes.values()) <= EXACT_ROWS:
        found = yield from scope.of_all(partial(_distinct_risks, sequence))
        knots = [np.unique(np.concatenate(pieces)) for pieces in found]
    else:
        events = scope.events().block
        step = -(-events.size // (most or MOST_KNOTS)) or 1
        knots = [_thinned(np.sort(risks), step) for _, _, risks in _by_tier(events, sequence, None)]
    return [each if len(each) else np.zeros(1) for each in knots]


def _thinned(ascending: Floats, step: int) -> Floats:
    """Every distinct value or, if they are more, every `step`-th value and the two ends."""
    distinct = np.unique(ascending)
    if len(distinct) * step <= len(ascending):
        return distinct
    return np.unique(np.append(ascending[::step], ascending[-1]))


@dataclass(frozen=True)
class _SumAlongLine:
    sequence: Order
    knots: list[Floats]
    levels: Levels
    measures: Measures

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats | None, ...]:
        """Each measure's sums by level and bin, then each class's cases. None stands for zeros."""
        block, starts = prepared.block, np.cumsum([0, *(2 * len(knots) + 1 for knots in self.knots)])
        levels = self.levels.of_rows(prepared) if self.levels.of_rows else None
        selected = np.flatnonzero(levels) if self.levels.skip_first and levels is not None else None
        pieces = []
        for tier, own, risks in _by_tier(block, self.sequence, selected):
            model = next((name for name, scores in block.scores.items() if scores is risks), None)
            ordered = prepared.ordered(model) if model else order(np.ascontiguousarray(risks))
            bins = starts[tier + 1] - 1 - BinnedScores(self.knots[tier], ordered.values).bins
            pieces.append((ordered.rows if own is None else own.take(ordered.rows), bins))
        rows, bins = pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
        cells = bins if levels is None else levels.take(rows) * starts[-1] + bins
        sums: list[Floats | None] = [None] * (len(self.measures) + 2)
        for place, values in self.measures.of_rows(block, rows):
            sums[place] = np.bincount(cells, values, self.levels.count * starts[-1]).astype(np.float64, copy=False)
        if prepared.design.sampling_weights and not block.unlabelled:
            sums[-2 if block.event else -1] = np.bincount(bins, None, starts[-1]).astype(np.float64)
        return tuple(sums)


def count_line(
    scope: Scope, sequence: Order, levels: Levels, measures: Measures, most_knots: int | None = None
) -> Inquiry[Line]:
    """With `most_knots`, the knots are events' risks however small the sample is."""
    knots = yield from _knots(scope, sequence, most_knots)
    *found, event_rows, non_event_rows = yield from scope.of_kinds(
        COUNTED_KINDS, _SumAlongLine(sequence, knots, levels, measures)
    )
    tiers = np.repeat(np.arange(len(knots)), [2 * len(each) + 1 for each in knots])
    sums = np.zeros((levels.count, len(tiers), len(measures)))
    for place, values in enumerate(found):
        if values is not None:
            sums[..., place] = values.reshape(levels.count, -1)
    if scope.design.sampling_weights:
        cases = np.array([event_rows, np.zeros(len(tiers)) if non_event_rows is None else non_event_rows])
    else:
        cases = sums[..., [EVENTS, NON_EVENTS]].sum(axis=0).T
    lowest, highest = np.hstack([_bin_ranges(each[::-1]) for each in knots])
    kept = sums.any(axis=(0, 2))
    return Line(tiers[kept], lowest[kept], highest[kept], sums[:, kept], cases[:, kept].round().astype(np.int64))


def _bin_ranges(descending: Floats) -> Floats:
    ranges = np.empty((2, 2 * len(descending) + 1))
    ranges[:, 1::2] = descending
    ranges[0, ::2] = np.append(np.nextafter(descending, np.inf), -np.inf)
    ranges[1, ::2] = np.append(np.inf, np.nextafter(descending, -np.inf))
    return ranges


@dataclass(frozen=True)
class LastPlace:
    """Where a full queue ends: in this bin, whose rows share the places that are left."""

    tier: int
    lowest: float
    highest: float
    share: float


@dataclass(frozen=True)
class FullQueues:
    """What is done with each row when some of a rule's queues are full."""

    boundaries: tuple[Boundary, ...]
    sequence: Order
    last_places: tuple[LastPlace | bool, ...]  # for each boundary's action; or whether it takes all who come, or none

    def _waiting(self, block: Block) -> tuple[Places, Actions, Tiers | None, Floats]:
        """The rows that get more than the mildest action, with their actions and places. Every scenario asks."""
        if (key := (self.boundaries, self.sequence)) not in block.derived:
            actions = actions_of(self.boundaries, block)
            rows = np.flatnonzero(actions)
            block.derived[key] = rows, actions.take(rows), *self.sequence.places(block, rows)
        return block.derived[key]

    def worked(self, block: Block, action: int) -> NDArray[Any]:
        """The share of each row that gets this action or a stronger one."""
        rows, strength, tiers, risks = self._waiting(block)
        done = np.zeros(len(rows), np.float32)  # it serves variances alone
        for each in range(len(self.boundaries), action - 1, -1):
            last, waiting = self.last_places[each - 1], (strength >= each) - done
            if isinstance(last, LastPlace):
                is_ahead, is_reached = risks > last.highest, risks >= last.lowest
                if tiers is not None:
                    earlier, same = tiers < last.tier, tiers == last.tier
                    is_ahead, is_reached = earlier | (same & is_ahead), earlier | (same & is_reached)
                done += waiting * np.maximum(is_ahead, is_reached * np.float32(last.share))
            elif last:
                done += waiting
        worked = np.zeros(block.size, np.float32)
        worked[rows] = done
        return worked


@dataclass(frozen=True)
class WorkedAtLeast:
    """A boundary that a full queue has moved."""

    queues: FullQueues
    action: int

    def flags(self, block: Block) -> NDArray[Any]:
        return self.queues.worked(block, self.action)
