"""The cases on which each rule and the champion disagree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankcut.tally.flags import Cut
from rankcut.tally.passes import ByClass, Inquiry, Scope
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.sorting import Floats


@dataclass(frozen=True)
class _CountSwaps:
    champion: Cut | bool
    cuts: tuple[Cut, ...]
    amounts: ByClass[list[str]]

    def __call__(self, prepared: PreparedBlock) -> Floats:
        block = prepared.block
        in_use = self.champion.flags(block) if isinstance(self.champion, Cut) else np.bool_(self.champion)
        amounts = [block.amounts[name] for name in self.amounts.of(block.event)]
        sums = np.zeros((len(self.cuts), 2, 1 + len(amounts)))
        for of_rule, cut in zip(sums, self.cuts, strict=True):
            flags = cut.flags(block)
            for totals, swapped in zip(of_rule, (flags & ~in_use, in_use & ~flags), strict=True):
                if block.weight is None:
                    totals[:] = [np.count_nonzero(swapped), *(values[swapped].sum() for values in amounts)]
                else:
                    weights = block.weight[swapped]
                    totals[:] = [weights.sum(), *(values[swapped] @ weights for values in amounts)]
        return sums


def count_swaps(
    scope: Scope, champion: Cut | bool, cuts: Mapping[str, Cut], amounts: ByClass[list[str]]
) -> Inquiry[ByClass[Floats]]:
    """Weighted sums, indexed by rule, by added or dropped, and by cases or each amount.

    A champion of True flags everybody, and one of False nobody.
    """
    return scope.of_both(_CountSwaps(champion, tuple(cuts.values()), amounts))
