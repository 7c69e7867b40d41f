"""How many rows there are of each kind, and how many of them each rule flags. No outcome is needed."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Literal, NamedTuple, get_args

import numpy as np

from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.stats.two_rates import difference_ends
from rankcut.tally.boundaries import Boundary
from rankcut.tally.moments import ROUNDING, JointMoments, Moments, flag_moments
from rankcut.tally.passes import Inquiry, Scope, add, together
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import COUNTED_KINDS, RowKind, UnlabelledKind
from rankcut.tally.sorting import Floats, Places

SLIGHT = 0.1  # of the labelled rows' share that is flagged, or that is passed if that is smaller
LABELLED: tuple[RowKind, ...] = (True, False)


@dataclass(frozen=True)
class _SumFlags:
    cuts: tuple[Boundary, ...]

    def __call__(self, prepared: PreparedBlock) -> Moments:
        block = prepared.block
        flags = [cut.flags(block) for cut in self.cuts]
        # Any cluster may have rows of several kinds, so the sums of every one are kept, to be joined later.
        return flag_moments(PreparedBlock(block, replace(prepared.design, event_clusters=block.cluster)), flags)


@dataclass(frozen=True)
class PooledRows:
    """The rows of some kinds, taken as one sample."""

    sums: Moments  # of a constant 1, then of each rule's flags
    rules: list[str]
    simple: bool

    @property
    def rows(self) -> int:
        return self.sums.rows

    @property
    def weight(self) -> float:
        return float(self.sums.sums[0])

    def flagged(self, rule: str) -> float:
        return float(self.sums.sums[1 + self.rules.index(rule)])

    def flag_rate(self, rule: str, flagged: bool = True) -> tuple[float, float]:
        """The share that the rule flags, or else passes, and its effective sample size."""
        features = np.eye(len(self.rules) + 1)
        every, flags, none = features[0], features[1 + self.rules.index(rule)], 0 * features[0]
        alone = self.sums._replace(shared=[])
        found = JointMoments(alone, alone, self.simple).proportion((flags, none), (every, none))
        assert found, "there are rows"
        # Rounding must not leave a rule that flags every row with a sliver of passed ones.
        share = 1.0 if found[0] > 1 - ROUNDING else found[0]
        return share if flagged else 1 - share, found[1]

    @property
    def degrees_of_freedom(self) -> float:
        """Of a share of these rows: Kish's number of their clusters, less 1. Infinite if the rows are independent."""
        return math.inf if self.simple or self.sums.units == self.rows else self.sums.effective_size - 1

    def correlation_with(self, other: "PooledRows", rule: str) -> float:
        """Of the rule's flag rates in two sets of rows that may share clusters.

        It is Σab / √(Σa² Σb²) over clusters, where a and b are a cluster's flags − share × cases in each set.
        """
        if not (self.sums.shared and other.sums.shared):
            return 0.0
        (ids, a), (other_ids, b) = self._residuals(rule), other._residuals(rule)
        _, here, there = np.intersect1d(ids, other_ids, assume_unique=True, return_indices=True)
        scale = math.sqrt((a @ a) * (b @ b))
        return float(a[here] @ b[there]) / scale if scale else 0.0

    def _residuals(self, rule: str) -> tuple[Places, Floats]:
        ((ids, sums),) = self.sums.shared
        return ids, sums[1 + self.rules.index(rule)] - self.flag_rate(rule)[0] * sums[0]


class UnlabelledGap(NamedTuple):
    """How often a rule flags one kind of row with no outcome, against the rows that have one."""

    rule: str
    kind: UnlabelledKind
    rows: int
    share: float
    labelled_share: float
    interval: tuple[float, float]  # of the difference, widened for the number of comparisons

    @property
    def verdict(self) -> Literal["could_be_noise", "differs_slightly", "differs"]:
        if self.interval[0] <= 0 <= self.interval[1]:
            return "could_be_noise"
        is_slight = abs(self.share - self.labelled_share) < SLIGHT * min(self.labelled_share, 1 - self.labelled_share)
        return "differs_slightly" if is_slight else "differs"


@dataclass(frozen=True)
class Volume:
    by_kind: Mapping[RowKind, Moments]
    rules: list[str]
    simple: bool

    def rows(self, kind: RowKind) -> int:
        return self.by_kind[kind].rows if kind in self.by_kind else 0

    def pooled(self, kinds: Collection[RowKind] = COUNTED_KINDS) -> PooledRows:
        """These kinds together. A cluster is one unit, whatever kinds its rows are of."""
        total: Moments = reduce(add, (sums for kind, sums in self.by_kind.items() if kind in kinds))
        if total.shared:
            ids, clusters = np.unique(np.concatenate([ids for ids, _ in total.shared]), return_inverse=True)
            sums: Floats = np.array(
                [np.bincount(clusters, line) for line in np.hstack([sums for _, sums in total.shared])]
            )
            total = total._replace(units=sums.shape[1], products=sums @ sums.T, shared=[(ids, sums)])
        return PooledRows(total, self.rules, self.simple)

    def unlabelled_gaps(self) -> Iterator[UnlabelledGap]:
        unlabelled = {kind: self.pooled([kind]) for kind in get_args(UnlabelledKind) if self.rows(kind)}
        labelled, z = self.pooled(LABELLED), critical_value(LEVEL / max(len(unlabelled) * len(self.rules), 1))
        for rule, (kind, rows) in product(self.rules, unlabelled.items()):
            rate, base = rows.flag_rate(rule), labelled.flag_rate(rule)
            low, high = map(float, difference_ends(rate, base, z))
            yield UnlabelledGap(rule, kind, rows.rows, rate[0], base[0], (low, high))

    @property
    def event_rate(self) -> tuple[float, float] | None:
        """Among the rows with an outcome, with its effective sample size. None if there are none."""
        every = np.eye(len(self.rules) + 1)[0]
        joint = JointMoments(self.by_kind[True], self.by_kind[False], self.simple)
        return joint.proportion((every, 0 * every), (every, every))


def count_volume(scope: Scope, cuts: Mapping[str, Boundary]) -> Inquiry[Volume]:
    """`cuts` are the rules' thresholds. Rows that were left out have no period, so only the whole sample has them."""
    kinds = [*LABELLED, *(k for k in scope.kinds if k not in LABELLED and (k in COUNTED_KINDS or not scope.where))]
    question = _SumFlags(tuple(cuts.values()))
    found = yield from together(scope.of_kinds([kind], question) for kind in kinds)
    return Volume(dict(zip(kinds, found, strict=True)), list(cuts), scope.design.simple)
