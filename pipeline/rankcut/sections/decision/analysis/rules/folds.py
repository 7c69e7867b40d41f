"""Cross-validation of chosen thresholds. Folds are dealt from the tally's counts, so row order cannot matter."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.runtime import threads
from rankcut.sections.decision.analysis.rules.points import ClassShares, Measures, OperatingPoint
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates
from rankcut.tally.cluster_folds import FoldSums
from rankcut.tally.curves import BinTotals, Curve
from rankcut.tally.passes import ByClass
from rankcut.tally.sorting import Floats, Places

MOST_TO_DRAW = 10**9  # NumPy's limit for drawing without replacement; past it, evenness changes nothing visible

CROSS_VALIDATION = MethodDeclaration(
    name="Cross-validation",
    formula="Each class is dealt into folds at random, from a fixed seed, with the cases tied at an event's score "
    "spread evenly. With clusters, whole clusters are dealt. "
    "For each fold the threshold is chosen on the others and counted on that fold, and the counts are "
    "added. No fold's threshold may pass a capacity or a maximum share flagged on the whole sample. Projections, "
    "costs and preferences use those rates.",
    limits="It judges the way of choosing, not the one printed threshold. Where scores are heavily tied, the "
    "folds resemble each other and some optimism remains; the wider cost intervals allow for that.",
)


@dataclass(frozen=True)
class HeldOut:
    """The rates of a way of choosing a threshold, on rows that took no part in the choice."""

    folds: int
    point: OperatingPoint
    reassigned: ByClass[float]  # the share of each class that its fold's and the final threshold treat differently


@dataclass(frozen=True)
class Fold:
    """What the events, and then the non-events, hold in each bin of the curve."""

    training: list[Measures]
    held: list[Measures]


def _deal_evenly(cases: Places, folds: int, rng: np.random.Generator) -> Iterator[Places]:
    """Shuffle the bins, lay their cases in a line, and deal them round the folds."""
    shuffled = rng.permutation(len(cases))
    in_line = cases[shuffled]
    first_fold = np.empty(len(cases), np.int16)  # the one that each bin's first case goes to
    first_fold[shuffled] = (in_line.cumsum() - in_line) % folds
    del shuffled, in_line
    extra = (cases % folds).astype(np.int16)
    for fold in range(folds):
        turn = fold - first_fold
        turn += (turn < 0) * np.int16(folds)
        yield cases // folds + (turn < extra)


def _deal_non_events(cases: Places, folds: int, rng: np.random.Generator) -> Iterator[Places]:
    """Each fold's count of non-events in every bin.

    Those tied with an event are spread evenly. Those between two events' scores are drawn at random, since spreading
    them evenly would make every fold a small copy of the whole sample.
    """
    left, total = cases[::2].astype(np.int64), int(cases.sum())
    if total >= MOST_TO_DRAW:
        yield from _deal_evenly(cases, folds, rng)
        return
    for fold, at_knots in enumerate(_deal_evenly(cases[1::2], folds, rng)):
        size = (total + folds - 1 - fold) // folds - at_knots.sum()
        dealt = np.empty_like(cases)
        dealt[1::2], dealt[::2] = at_knots, left if fold == folds - 1 else rng.multivariate_hypergeometric(left, size)
        left -= dealt[::2]
        yield dealt


def _measures(masses: BinTotals, cases: Places) -> Measures:
    """What so many of each bin's cases hold. Unless it has sampling weights, a case weighs 1."""

    def share_of(values: Floats) -> Floats:
        return values / np.maximum(masses.cases, 1) * cases

    weight = cases if masses.weight is masses.cases else share_of(masses.weight)
    return {None: weight, **{key: share_of(values) for key, values in masses.amounts.items()}}


def folds_of_rows(curve: Curve, folds: int, seed: int) -> Iterator[Fold]:
    """Folds of independent rows: no more than the rarer class has cases, and none if it has a single case."""
    sides = curve.events, curve.non_events
    cases = [side.cases if side.cases.dtype.kind == "i" else side.cases.astype(np.int64) for side in sides]
    folds = min(folds, *(int(side.sum()) for side in cases))
    if folds < 2:
        return
    rng = np.random.default_rng(seed)
    deals = zip(_deal_evenly(cases[0], folds, rng), _deal_non_events(cases[1], folds, rng), strict=True)
    for dealt in threads.one_ahead(deals):
        yield Fold(
            training=[_measures(sides[side], cases[side] - dealt[side]) for side in (0, 1)],
            held=[_measures(sides[side], dealt[side]) for side in (0, 1)],
        )


def folds_of_clusters(counted: ByClass[FoldSums]) -> Iterator[Fold]:
    """Folds of whole clusters. There are none if a class lies in one fold, since nothing would be left to train on."""
    if any(np.count_nonzero(side[None].sum(axis=1)) < 2 for side in counted):
        return
    for fold in range(len(counted.events[None])):
        yield Fold(
            training=[{key: np.delete(sums, fold, 0).sum(axis=0) for key, sums in side.items()} for side in counted],
            held=[{key: sums[fold] for key, sums in side.items()} for side in counted],
        )


def cross_validate(
    folds: Iterable[Fold], choosers: list[Callable[[ThresholdCandidates], int]], final_positions: list[int]
) -> list[HeldOut] | None:
    """The held-out rates of each way of choosing, or None if there are no folds.

    A chooser picks a candidate on the training folds. `final_positions` holds what each picked on the whole sample.
    """
    totals: list[dict[str | None, float]] = [defaultdict(float), defaultdict(float)]
    flagged: list[list[dict[str | None, float]]] = [[defaultdict(float), defaultdict(float)] for _ in choosers]
    reassigned, count = np.zeros((len(choosers), 2)), 0
    for fold in folds:
        count += 1
        positions = _positions(fold, choosers)
        for side, bins_per_candidate in enumerate((1, 2)):
            for key, values in fold.held[side].items():
                totals[side][key] += float(values.sum())
                for index, position in enumerate(positions):
                    flagged[index][side][key] += float(values[: position * bins_per_candidate].sum())
            for index, ends in enumerate(zip(positions, final_positions, strict=True)):
                between = slice(min(ends) * bins_per_candidate, max(ends) * bins_per_candidate)
                reassigned[index, side] += fold.held[side][None][between].sum()
        del fold  # before the next is dealt, since each is as large as the curve
    if not count:
        return None
    return [
        HeldOut(
            count,
            OperatingPoint(*(_side(sums[side], totals[side]) for side in (0, 1))),
            ByClass(*(float(moved[side] / totals[side][None]) for side in (0, 1))),
        )
        for sums, moved in zip(flagged, reassigned, strict=True)
    ]


def _positions(fold: Fold, choosers: list[Callable[[ThresholdCandidates], int]]) -> list[int]:
    training = ThresholdCandidates.from_bins(*fold.training)
    return [choose(training) for choose in choosers]


def _side(flagged: Measures, totals: Measures) -> ClassShares:
    return ClassShares.from_sums({key: min(value, totals[key]) for key, value in flagged.items()}, totals)
