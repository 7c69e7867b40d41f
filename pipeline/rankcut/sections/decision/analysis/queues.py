"""What is done when a rule sends an action more cases than there are places."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rankcut.assumptions.declarations import MethodAssumption, MethodDeclaration
from rankcut.sections.decision.analysis.shares import Shares, per_case
from rankcut.stats.tolerance import at_most
from rankcut.tally.lines import LastPlace, Line
from rankcut.tally.measures import COUNTS, UNLABELLED, Measures
from rankcut.tally.sorting import Floats, Places

PROBES = np.arange(17)  # each round of the search cuts the line into sixteen

QUEUE_ORDER = MethodAssumption(
    id="queue-order",
    title="The order of a full queue",
    statement="A full queue is worked riskiest first, by the rule's model. A rule's earlier steps go before its later "
    "ones. Under expected cost, {cases} that a stronger action turned away go first, then the largest gains. {Cases} "
    "with no place get the rule's next milder action.",
)
FULL_QUEUES = MethodDeclaration(
    name="Full queues",
    formula="From the strongest action down, the first {cases} in the rule's order take the places, and those tied at "
    "the last share them. A further place is valued over the next tenth of the capacity. For the intervals, each place "
    "is charged at that value, which allows for the error in where the queue ends.",
    limits="Past 250,000 rows, {cases} between two neighbouring {events} count as tied. So do runs of "
    "privacy.min_group {cases} or more, at any capacity or prevalence but the scenario's own. A baseline over capacity "
    "is never preferred.",
    assumptions=(QUEUE_ORDER,),
)


class Worked(NamedTuple):
    """Each array has a line for each of the settings that were asked about."""

    shares: Shares
    loads: Floats  # by action: the cases sent to it, those that a stronger action turned away included
    overflow: Floats  # by action
    last_bins: Places  # by action: where in the line its queue ends, if it is full
    last_shares: Floats  # and the share of that bin which finds a place


@dataclass(frozen=True)
class Queues:
    """One rule's cases, in the order in which each action would work them."""

    shares: Shares  # before any capacity
    uses: tuple[bool, ...]  # by action: whether the rule gives it, and so whether it takes those turned away
    running: Floats  # by action, place in the line and measure: the shares up to there, from none to all

    @classmethod
    def of(
        cls, shares: Shares, uses: tuple[bool, ...], line: Line | None, totals: Floats, measures: Measures
    ) -> "Queues":
        """Without a line, all the cases are tied.

        Cross-validated shares differ a little from the line's own. They follow the line as far as they can, and what
        is left of them comes last.
        """
        whole = shares.by_action[:, None, :]
        inner = [np.minimum(per_case(line.sums.cumsum(axis=1), totals, measures), whole)] if line else []
        return cls(shares, uses, np.concatenate([0 * whole, *inner, whole], axis=1))

    def work(self, load_weights: Floats, capacities: Floats) -> Worked:
        """Both arguments may have a line for each of several settings."""
        weights, capacities = np.atleast_2d(load_weights), np.atleast_2d(capacities)
        settings, whole = max(len(weights), len(capacities)), self.shares.by_action
        weights, capacities = (np.broadcast_to(each, (settings, each.shape[1])) for each in (weights, capacities))
        loads, done = weights @ whole[:, :COUNTS].T, np.repeat(whole[None], settings, axis=0)
        overflow, last_bins, last_shares = np.zeros_like(loads), np.zeros(loads.shape, np.int64), np.ones_like(loads)
        if at_most(loads, capacities).all():
            return Worked(Shares(done), loads, overflow, last_bins, last_shares)
        taken = np.zeros_like(done)  # of each action's own cases, by that action or a milder one
        for action in (action for action in range(len(whole) - 1, 0, -1) if self.uses[action]):
            waiting = whole[action:] - taken[:, action:]
            loads[:, action] = np.einsum("psc,pc->p", waiting[..., :COUNTS], weights)
            if len(full := np.flatnonzero(~at_most(loads[:, action], capacities[:, action]))):
                places = capacities[full, action]
                found = _fill(self.running[action:], taken[full, action:], weights[full], places)
                waiting[full], last_bins[full, action], last_shares[full, action] = found
                overflow[full, action] = loads[full, action] - places
            taken[:, action:] += waiting
            done[:, action] = waiting.sum(axis=1)
        done[:, 0] += (whole[1:] - taken[:, 1:]).sum(axis=1)
        loads[:, 0] = np.einsum("pc,pc->p", done[:, 0, :COUNTS], weights)
        return Worked(Shares(done), loads, overflow, last_bins, last_shares)

    def places_at(self, weights: Floats, totals: Floats) -> Floats:
        """Where in the line each of these weights of labelled cases is reached. A place may lie within a bin."""
        reached = self.running[1:, :, :UNLABELLED].sum(axis=0) @ totals[:UNLABELLED]
        return np.interp(weights, reached, np.arange(len(reached)))

    def straightened(self, places: Floats, worked: Worked) -> "Queues":
        """The same queues, with the cases between two neighbouring places counted as tied.

        They stay exact where each action's own cases end, and where the full queues of `worked` do.
        """
        own_ends = (self.running[1:] == self.running[1:, -1:]).all(axis=2).argmax(axis=1)
        last = self.running.shape[1] - 1
        kept = np.unique([0, *places, *own_ends, *(worked.last_bins + worked.last_shares)[worked.overflow > 0], last])
        bins = np.minimum(kept.astype(np.intp), last - 1)
        share = (kept - bins)[:, None]
        return replace(self, running=self.running[:, bins] * (1 - share) + self.running[:, bins + 1] * share)

    def last_places(self, worked: Worked, line: Line) -> tuple[LastPlace | bool, ...]:
        """Where each queue ends among the rows, in the first setting."""

        def last_place(action: int) -> LastPlace | bool:
            at = worked.last_bins[0, action]
            if not worked.overflow[0, action] or at >= len(line.tiers):
                return self.uses[action]
            share = float(worked.last_shares[0, action])
            return LastPlace(int(line.tiers[at]), float(line.lowest[at]), float(line.highest[at]), share)

        return tuple(map(last_place, range(1, len(self.uses))))


def _fill(running: Floats, taken: Floats, weights: Floats, places: Floats) -> tuple[Floats, Places, Floats]:
    """Who gets the places, by the action that they were first sent to; the last bin; and the share of it that does.

    `taken` is what stronger actions have already worked. That is the start of each line, so what waits up to any
    point is the running sum less `taken`, where that is above 0.
    """

    def waiting_up_to(points: Places, measures: slice) -> Floats:
        return np.maximum(np.moveaxis(running[:, points, measures], 0, 2) - taken[:, None, :, measures], 0)

    def load(waiting: Floats) -> Floats:
        return (waiting[..., :COUNTS].sum(axis=2) * weights[:, None]).sum(axis=2)

    settings = np.arange(len(places))
    low, high = np.zeros_like(settings), np.full_like(settings, running.shape[1] - 1)
    while (high - low).max() > 1:
        points = low[:, None] + (high - low)[:, None] * PROBES // PROBES[-1]
        fitting = (load(waiting_up_to(points[:, 1:-1], slice(COUNTS))) <= places[:, None]).sum(axis=1)
        low, high = points[settings, fitting], points[settings, fitting + 1]
    ends = waiting_up_to(np.column_stack([low, high]), slice(None))
    before, after = load(ends).T
    share = ((places - before) / np.where(after > before, after - before, 1)).clip(0, 1)
    return ends[:, 0] + share[:, None, None] * (ends[:, 1] - ends[:, 0]), low, share
