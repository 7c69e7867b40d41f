"""How many rows there are of each kind, and how many of them each rule flags. No outcome is needed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from rankcut.tally.flags import Cut
from rankcut.tally.moments import JointMoments, Moments, flag_moments
from rankcut.tally.passes import Inquiry, Scope, add, together
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import COUNTED_KINDS, RowKind

LABELLED: tuple[RowKind, ...] = (True, False)


@dataclass(frozen=True)
class _SumFlags:
    cuts: tuple[Cut, ...]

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

    def flag_rate(self, rule: str) -> tuple[float, float]:
        """The share that the rule flags, and its effective sample size."""
        features = np.eye(len(self.rules) + 1)
        every, flagged, none = features[0], features[1 + self.rules.index(rule)], 0 * features[0]
        alone = self.sums._replace(shared=[])
        found = JointMoments(alone, alone, self.simple).proportion((flagged, none), (every, none))
        assert found, "there are rows"
        return found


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
            _, clusters = np.unique(np.concatenate([ids for ids, _ in total.shared]), return_inverse=True)
            sums = np.array([np.bincount(clusters, line) for line in np.hstack([sums for _, sums in total.shared])])
            total = total._replace(units=sums.shape[1], products=sums @ sums.T)
        return PooledRows(total, self.rules, self.simple)

    @property
    def event_rate(self) -> tuple[float, float] | None:
        """Among the rows with an outcome, with its effective sample size. None if there are none."""
        every = np.eye(len(self.rules) + 1)[0]
        joint = JointMoments(self.by_kind[True], self.by_kind[False], self.simple)
        return joint.proportion((every, 0 * every), (every, every))


def count_volume(scope: Scope, cuts: Mapping[str, Cut]) -> Inquiry[Volume]:
    """`cuts` are the rules' thresholds. Rows that were left out have no period, so only the whole sample has them."""
    kinds = [*LABELLED, *(k for k in scope.kinds if k not in LABELLED and (k in COUNTED_KINDS or not scope.where))]
    question = _SumFlags(tuple(cuts.values()))
    found = yield from together(scope.of_kinds([kind], question) for kind in kinds)
    return Volume(dict(zip(kinds, found, strict=True)), list(cuts), scope.design.simple)
