"""How a rule gives each row its action.

A rule with K ordered actions is K − 1 nested boundaries, each of which flags the rows that get "this action or a
stronger one". A rule that flags or passes has one. Every class here can be pickled and compared.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from rankcut.tally.prepared import SPAN_ROWS
from rankcut.tally.rows import Block
from rankcut.tally.sorting import Floats

Comparison = Literal[">=", ">", "<=", "<"]
COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
Actions = NDArray[np.uint8]  # each row's action, by its place from the mildest
LinearPrice = tuple[tuple[str | None, float], ...]  # the factor of each amount column, with None for the fixed part


class Boundary(Protocol):
    def flags(self, block: Block) -> NDArray[Any]:
        """Whether each row is flagged. Only where a full queue splits a tie is it a share, from 0 to 1."""


def boundary_name(rule: str, action: int) -> str:
    """A rule's first boundary bears the rule's own name. The others get names that no rule can have."""
    return rule if action == 1 else f"{rule}\0{action}"


def actions_of(boundaries: Sequence[Boundary], block: Block) -> Actions:
    actions = np.zeros(block.size, np.uint8)
    for boundary in boundaries:
        actions += boundary.flags(block).view(np.uint8)
    return actions


@dataclass(frozen=True)
class Cut:
    """A threshold on a model's scores or, with no comparison, its column of predicted classes."""

    model: str
    comparison: Comparison | None = None
    threshold: float | None = None  # None flags nobody

    def flags(self, block: Block) -> NDArray[np.bool_]:
        if self.comparison is None:
            return block.flags[self.model]
        if self.threshold is None:
            return np.zeros(block.size, dtype=bool)
        return COMPARE[self.comparison](block.scores[self.model], self.threshold)


@dataclass(frozen=True)
class GroupCuts:
    """A threshold for each group of a policy's `by`."""

    model: str
    comparison: Comparison
    policy: str
    thresholds: tuple[float | None, ...]  # by the group's code

    def flags(self, block: Block) -> NDArray[np.bool_]:
        thresholds = np.array(self.thresholds, dtype=np.float64)  # None becomes NaN, which no score meets
        return COMPARE[self.comparison](block.scores[self.model], thresholds.take(block.branches[self.policy]))


@dataclass(frozen=True)
class Branches:
    """The rows that take some of a policy's steps, or that have some of its recorded actions."""

    policy: str
    flagged: tuple[bool, ...]  # for each step and then for the rows that take none, or for each action

    def flags(self, block: Block) -> NDArray[np.bool_]:
        if self not in block.derived:
            block.derived[self] = np.array(self.flagged).take(block.branches[self.policy])
        return block.derived[self]


@dataclass(frozen=True)
class Constant:
    """A baseline's boundary: it flags every row, or none."""

    flagged: bool

    def flags(self, block: Block) -> NDArray[np.bool_]:
        return np.full(block.size, self.flagged)


@dataclass(frozen=True)
class ExpectedCosts:
    """What each action is expected to cost for a row, at the model's probability and the row's own amounts."""

    model: str
    if_event: tuple[LinearPrice, ...]  # by action
    if_non_event: tuple[LinearPrice, ...]

    @property
    def slack(self) -> float:
        """Costs this close are equal: 0.3 × 7 and 0.7 × 3 differ only by rounding. It is short to write in SQL."""
        largest = max((abs(factor) for price in (*self.if_event, *self.if_non_event) for _, factor in price), default=1)
        return float(f"1e{math.floor(math.log10(largest)) - 10}")

    def of_action(self, action: int, block: Block, rows: Any) -> Floats:
        def price(terms: LinearPrice) -> Any:
            return sum(factor * block.amounts[column][rows] if column else factor for column, factor in terms)

        p = block.scores[self.model][rows]
        return p * price(self.if_event[action]) + (1 - p) * price(self.if_non_event[action])

    def cheapest(self, block: Block) -> Actions:
        """Of equally cheap actions, the mildest. Every boundary and every pass asks, so the block keeps the answer."""
        if self not in block.derived:
            actions = np.zeros(block.size, np.uint8)
            for start in range(0, block.size, SPAN_ROWS):
                rows = slice(start, start + SPAN_ROWS)
                least = self.of_action(0, block, rows)
                for action in range(1, len(self.if_event)):
                    cost = self.of_action(action, block, rows)
                    np.maximum(actions[rows], (cost < least - self.slack) * np.uint8(action), out=actions[rows])
                    np.minimum(least, cost, out=least)
            block.derived[self] = actions
        return block.derived[self]


@dataclass(frozen=True)
class CheapestAtLeast:
    """The rows whose cheapest action is this one or a stronger one."""

    costs: ExpectedCosts
    action: int

    def flags(self, block: Block) -> NDArray[np.bool_]:
        return self.costs.cheapest(block) >= self.action
