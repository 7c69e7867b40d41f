"""The cases that two rules treat differently, by the action that each gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankcut.tally.boundaries import Boundary, actions_of
from rankcut.tally.measures import Measures
from rankcut.tally.moments import moments
from rankcut.tally.passes import Inquiry, Scope, all_three
from rankcut.tally.prepared import PreparedBlock
from rankcut.tally.rows import Block, RowKind
from rankcut.tally.sorting import Floats, Places

UNKNOWN_KINDS: tuple[RowKind, ...] = ("no_outcome", "excluded")  # no outcome is on its way, as it is for the immature
Rules = Mapping[str, tuple[Boundary, ...]]
Pair = tuple[str, str]  # the old rule and the new one


class Moves(NamedTuple):
    """Sums by pair of rules, old action, new action and measure. Rows that keep their action are left out."""

    labelled: Floats
    unknown: Floats  # each row with no outcome is entered twice: as an event, and as a non-event
    rows: Floats  # in place of the measures: the rows of events, of non-events and with no outcome


def _moved(rules: Rules, pairs: Sequence[Pair], block: Block) -> list[tuple[Places, Places]]:
    """For each pair, the rows that move, and for each of them old action × actions + new action."""
    actions = {name: actions_of(rules[name], block) for name in {name for pair in pairs for name in pair}}
    found = []
    for old, new in pairs:
        rows = np.flatnonzero(actions[old] != actions[new])
        found.append((rows, actions[old].take(rows) * np.int64(len(rules[old]) + 1) + actions[new].take(rows)))
    return found


def _as_both_classes(block: Block, rows: Places, measures: Measures, means: Floats) -> Floats:
    """The measures of rows with no outcome. An amount that such a row lacks is the mean of the class."""
    values = np.repeat(means[:, None], len(rows), axis=1)
    for event in (True, False):
        for column in (column for column in measures.amounts(event) if column in block.amounts):
            amounts = block.amounts[column].take(rows)
            np.copyto(values[measures.place(event, column)], amounts, where=~np.isnan(amounts))
    return values


@dataclass(frozen=True)
class _CountMoves:
    rules: Rules
    pairs: Sequence[Pair]
    measures: Measures
    means: Floats | None = None  # of each measure in its own class, for rows with no outcome

    def __call__(self, prepared: PreparedBlock) -> tuple[Floats, Floats]:
        block, actions = prepared.block, len(next(iter(self.rules.values()))) + 1
        sums, counts = np.zeros((len(self.pairs), actions**2, len(self.measures))), []
        for of_pair, (rows, cells) in zip(sums, _moved(self.rules, self.pairs, block), strict=True):
            if self.means is None:
                columns = self.measures.of_rows(block, rows)
            else:
                weight = 1.0 if block.weight is None else block.weight.take(rows)
                columns = enumerate(_as_both_classes(block, rows, self.measures, self.means) * weight)
            for place, values in columns:
                of_pair[:, place] = np.bincount(cells, values, actions**2)
            counts.append(np.bincount(cells, None, actions**2))
        shape = (len(self.pairs), actions, actions)
        return sums.reshape(*shape, -1), np.array(counts, np.float64).reshape(shape)


def count_moves(scope: Scope, rules: Rules, pairs: Sequence[Pair], measures: Measures, means: Floats) -> Inquiry[Moves]:
    labelled = _CountMoves(rules, pairs, measures)
    events, non_events, unknown = yield from all_three(
        scope.of_kinds([True], labelled),
        scope.of_kinds([False], labelled),
        scope.of_kinds(UNKNOWN_KINDS, _CountMoves(rules, pairs, measures, means)),
    )
    return Moves(events[0] + non_events[0], unknown[0], np.stack([events[1], non_events[1], unknown[1]], axis=-1))


@dataclass(frozen=True)
class _SquareSavings:
    rules: Rules
    pair: Pair
    measures: Measures
    means: Floats
    factors: Floats

    def __call__(self, prepared: PreparedBlock) -> Floats:
        ((rows, cells),) = _moved(self.rules, [self.pair], prepared.block)
        values = _as_both_classes(prepared.block, rows, self.measures, self.means)
        savings = np.einsum("srm,mr->sr", self.factors[:, cells], values)
        found = moments(prepared.take(rows), len(savings), lambda features, span: np.copyto(features, savings[:, span]))
        return found.products.diagonal()[1:].copy()


def variance_on_unknown(
    scope: Scope, rules: Rules, pair: Pair, measures: Measures, means: Floats, factors: Floats
) -> Inquiry[Floats]:
    """The sampling variance of some savings on the rows with no outcome: Σ over units of (their saving)².

    `factors` holds, for each saving, what a unit of each measure saves by old action, new action and measure.
    """
    flat = factors.reshape(len(factors), -1, len(measures))
    return scope.of_kinds(UNKNOWN_KINDS, _SquareSavings(rules, pair, measures, means, flat))
