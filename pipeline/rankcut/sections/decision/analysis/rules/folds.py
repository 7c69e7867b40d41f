"""Cross-validation of chosen thresholds. Folds are dealt from the tally's counts, so row order cannot matter."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.runtime import threads
from rankcut.sections.decision.analysis.rules.search import ThresholdCandidates
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.tally.knots import Sums
from rankcut.tally.measures import EVENTS, NON_EVENTS
from rankcut.tally.passes import ByClass
from rankcut.tally.sorting import Floats, Places

MOST_TO_DRAW = 10**9  # NumPy's limit for drawing without replacement; past it, evenness changes nothing visible

CROSS_VALIDATION = MethodDeclaration(
    name="Cross-validation",
    formula="Each class is dealt into folds from a fixed seed, with tied scores spread evenly and clusters kept whole. "
    "For each fold, thresholds are chosen on the others, within the whole sample's capacity, and counted on that fold. "
    "Projections, costs and advice use those counts.",
    limits="It judges the way of choosing, not the printed thresholds. Where scores are heavily tied some optimism "
    "remains, and the wider cost intervals allow for that.",
)

Groups = Sequence[ThresholdCandidates]  # one, unless thresholds are tuned by group
Positions = Sequence[tuple[int, ...]]  # of the thresholds: by group, and then by boundary
Chooser = Callable[[Groups], Positions]


@dataclass(frozen=True)
class HeldOut:
    """The shares of a way of choosing thresholds, on rows that took no part in the choice."""

    folds: int
    shares: Shares
    reassigned: ByClass[float]  # the share of each class that its fold's and the final thresholds treat differently


@dataclass(frozen=True)
class ClassBins:
    """One class of independent rows, as the tally has binned it."""

    cases: Sums
    sums: list[Sums]  # its weight, then each of its amounts
    tied: Any  # an index of the bins whose cases all have one score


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


def _deal(cases: Places, tied: Any, folds: int, rng: np.random.Generator) -> Iterator[Places]:
    """Each fold's count of one class in every bin.

    Tied cases are spread evenly. The others are drawn at random, since spreading them evenly would make every fold a
    small copy of the whole sample.
    """
    is_mixed = np.ones(len(cases), dtype=bool)
    is_mixed[tied] = False
    left, total = cases[is_mixed].astype(np.int64), int(cases.sum())
    if total >= MOST_TO_DRAW or not left.any():
        yield from _deal_evenly(cases, folds, rng)
        return
    # NumPy takes time for each case or for each bin, and a bin costs about as much as eight cases.
    method: Literal["count", "marginals"] = "count" if total < 8 * len(left) else "marginals"
    for fold, at_knots in enumerate(_deal_evenly(cases[tied], folds, rng)):
        size = (total + folds - 1 - fold) // folds - at_knots.sum()
        drawn = left if fold == folds - 1 else rng.multivariate_hypergeometric(left, size, method=method)
        dealt = np.empty_like(cases)
        dealt[tied], dealt[is_mixed] = at_knots, drawn
        left = left - drawn
        yield dealt


def train_on_rows(classes: ByClass[ClassBins], folds: int, seed: int) -> Iterator[ByClass[list[Sums]]]:
    """For each fold, the other folds' sums in every bin.

    There are no more folds than the rarer class has cases, and none if it has a single case.
    """
    cases = [side.cases if side.cases.dtype.kind == "i" else side.cases.astype(np.int64) for side in classes]
    folds = min(folds, *(int(side.sum()) for side in cases))
    if folds < 2:
        return

    def training(side: ClassBins, kept: Places) -> list[Sums]:
        return [kept if values is side.cases else values / np.maximum(side.cases, 1) * kept for values in side.sums]

    rng = np.random.default_rng(seed)
    deals = [_deal(counts, side.tied, folds, rng) for counts, side in zip(cases, classes, strict=True)]
    for events, non_events in threads.one_ahead(zip(*deals, strict=True)):
        yield ByClass(training(classes.events, cases[0] - events), training(classes.non_events, cases[1] - non_events))


def train_on_clusters(by_fold: ByClass[list[Floats]]) -> Iterator[ByClass[list[Sums]]]:
    """The same from sums by fold and bin. There are no folds if a class lies in one, leaving nothing to train on."""
    if all(np.count_nonzero(weight.sum(axis=1)) > 1 for weight, *_ in by_fold):
        for fold in range(len(by_fold.events[0])):
            yield ByClass(*([np.delete(sums, fold, 0).sum(axis=0) for sums in side] for side in by_fold))


def totals_of(groups: Groups) -> Floats:
    return np.sum([group.totals for group in groups], axis=0)


def _flagged(groups: Groups, positions: Positions) -> Floats:
    """By group, boundary and measure."""
    return np.array([group.sums(list(own)) for group, own in zip(groups, positions, strict=True)])


def shares_at(groups: Groups, positions: Positions) -> Shares:
    return Shares.from_sums(_flagged(groups, positions).sum(axis=0), totals_of(groups), groups[0].measures)


def cross_validate(
    whole: Groups, trainings: Iterable[Groups], choosers: Sequence[Chooser], finals: Sequence[Positions]
) -> list[HeldOut] | None:
    """The held-out shares of each way of choosing, or None if there are no folds.

    A fold holds what its training rows lack of the whole. `finals` are what each chooser picked on the whole sample.
    """
    totals, measures, folds = totals_of(whole), whole[0].measures, 0
    flagged = [np.zeros((len(final[0]), len(measures))) for final in finals]
    reassigned = [np.zeros(len(measures)) for _ in finals]
    # One that gives every case the same action does so on any rows.
    is_constant = [shares_at(whole, final).only_action is not None for final in finals]
    for training in trainings:
        folds += 1
        for index, (choose, final) in enumerate(zip(choosers, finals, strict=True)):
            chosen = final if is_constant[index] else choose(training)
            held, at_final = (_flagged(whole, each) - _flagged(training, each) for each in (chosen, final))
            flagged[index] += held.sum(axis=0)
            reassigned[index] += abs(held - at_final).sum(axis=(0, 1))
        del training  # before the next is dealt, since each is as large as the curve
    if not folds:
        return None
    return [
        HeldOut(
            folds,
            shares_at(whole, final) if constant else Shares.from_sums(sums.clip(0, totals), totals, measures),
            ByClass(*(min(float(moved[place] / totals[place]), 1.0) for place in (EVENTS, NON_EVENTS))),
        )
        for sums, moved, final, constant in zip(flagged, reassigned, finals, is_constant, strict=True)
    ]
