"""The search for the thresholds that save most within the capacities.

A group's cases are ordered from the riskiest, in runs of tied scores. A boundary's position is the number of runs above
it. With K actions there are K - 1 boundaries, and action k gets the runs from position k up to position k - 1.

In one group, each capacity ties only two neighbouring boundaries, so a dynamic program is exact. Groups that share a
capacity make a multiple-choice knapsack, which is solved to within `GAP` by branch and bound. Its bounds come from
charging a price for each place in a queue, which lets every group choose alone (Lagrangian relaxation). With several
tight capacities these bounds can be loose. The positions that they leave open then go to an integer program.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankcut.stats.tolerance import RELATIVE, at_most

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

GAP = 0.001  # the share of the largest possible saving that may be missed, where groups share a capacity
BRANCHES = 400  # searched with one capacity, and fewer with more, before the integer program takes over
MOST_VARIABLES, MOST_NODES = 100_000, 20_000  # of the integer program
COARSE = 8_000  # positions: a larger problem gets its first prices from about this many
MOST_PIVOTS = 400
INFEASIBLE = 2  # a status of SciPy's
OVERLOAD_PRICE = 1e4  # of exceeding a capacity by its own size, as a multiple of the largest saving


class TooHardToTuneError(Exception):
    """No answer could be shown to be within `GAP` by an integer program of `MOST_VARIABLES` and `MOST_NODES`."""


@dataclass(frozen=True)
class GroupGains:
    """One group's cases, for K actions and n runs of tied scores.

    `gains[k, i]` is what is saved by moving the i riskiest runs from action k to action k + 1, and `load[i]` is the
    number of cases in them. The shapes are (K - 1, n + 1) and (n + 1,), and both start at 0.
    """

    gains: Floats
    load: Floats


def cheapest_positions(groups: Sequence[GroupGains], capacities: Sequence[float | None]) -> list[tuple[int, ...]]:
    """For each group, the positions p[0] >= p[1] >= ... that make the sum of `gains[k, p[k]]` largest.

    `capacities[k]` limits the load of action k over all the groups. The mildest action has none. Equal positions leave
    an action out, and of equal savings the one that acts on the fewest cases wins. The answer is exact for one group,
    and wherever the groups do not compete for a capacity. Otherwise it saves at least 1 - GAP of the most possible.
    """
    limits = np.array([np.inf if capacity is None else capacity for capacity in capacities[1:]], dtype=float)
    positions = np.array([_best_alone(group, limits * (1 + RELATIVE)) for group in groups])
    if len(groups) > 1 and not at_most(_loads(groups, positions).sum(axis=0), limits).all():
        positions = _SharedSearch(groups, limits).run()
    return [tuple(row) for row in positions.tolist()]


def _loads(groups: Sequence[GroupGains], positions: Positions) -> Floats:
    """By group, the load of each action but the mildest."""
    above = np.array([group.load[own] for group, own in zip(groups, positions, strict=True)], dtype=float)
    return -np.diff(above, append=0, axis=1)


def _saving(groups: Sequence[GroupGains], positions: Positions) -> float:
    boundaries = np.arange(positions.shape[1])
    return float(sum(group.gains[boundaries, own].sum() for group, own in zip(groups, positions, strict=True)))


def _best_alone(group: GroupGains, room: Floats) -> Positions:
    """The exact best positions of one group, whose action k + 1 may take a load of `room[k]`."""
    gains, load = group.gains, group.load
    # best[k][i] is the most that boundary k and the stronger ones can save, with boundary k at position i.
    best = [np.where(load <= room[-1], gains[-1], -np.inf)]
    for own, places in zip(gains[-2::-1], room[-2::-1], strict=True):
        if places >= load[-1]:
            best.insert(0, own + np.maximum.accumulate(best[0]))
        else:
            best.insert(0, own + _trailing_maxima(best[0], load.searchsorted(load - places)))
    tolerance = RELATIVE * max(gains.max(), -gains.min())
    positions, first, last = [], 0, len(load) - 1
    for savings, places in zip(best, room, strict=True):
        window = savings[first : last + 1]
        last = first + int(np.argmax(window >= window.max() - tolerance))
        first = int(load.searchsorted(load[last] - places))
        positions.append(last)
    return np.array(positions)


def _trailing_maxima(values: Floats, starts: Positions) -> Floats:
    """The largest of `values[starts[i] : i + 1]` for each i. Two windows as wide as a power of 2 cover each range."""
    levels = np.frexp(np.arange(1, len(values) + 1) - starts)[1].astype(np.int8) - 1
    maxima, widest = np.empty(len(values)), values  # widest[i] is the largest of the 2 ** level values from i on
    for level in range(int(levels.max()) + 1):
        width, ends = 1 << level, np.flatnonzero(levels == level)
        maxima[ends] = np.maximum(widest[starts[ends]], widest[ends + 1 - width])
        widest = np.maximum(widest[:-width], widest[width:])
    return maxima


@dataclass(frozen=True)
class _Candidates:
    """The positions that one branch of the search still allows, with all the groups laid end to end."""

    group: Positions
    position: Positions
    load: Floats
    gains: Floats  # by boundary; minus infinity where that boundary may not lie

    @classmethod
    def of(cls, groups: Sequence[GroupGains]) -> "_Candidates":
        sizes = [len(group.load) for group in groups]
        return cls(
            np.repeat(np.arange(len(groups)), sizes),
            np.concatenate([np.arange(size) for size in sizes]),
            np.concatenate([group.load for group in groups], dtype=float),
            np.concatenate([group.gains for group in groups], axis=1, dtype=float),
        )

    def allowing(self, allowed: NDArray[np.bool_]) -> "_Candidates":
        """Only the allowed places, by boundary and candidate."""
        kept = np.flatnonzero(allowed.any(axis=0))
        gains = np.where(allowed[:, kept], self.gains[:, kept], -np.inf)
        return _Candidates(self.group[kept], self.position[kept], self.load[kept], gains)

    def coarse(self) -> "_Candidates":
        """Evenly spaced candidates, with each group's first."""
        kept = (np.arange(len(self.load)) % (len(self.load) // COARSE + 1) == 0) | (self.position == 0)
        return self.allowing(np.broadcast_to(kept, self.gains.shape))

    def net_gains(self, prices: Floats) -> Floats:
        """The gains, less the price of the places that they take. `prices[k]` is that of a place in action k + 1."""
        return self.gains - np.diff(prices, prepend=0)[:, None] * self.load


def _running_maxima(group: Positions, values: Floats) -> NDArray[np.complex128]:
    """Running maxima that restart with each group, as imaginary parts.

    NumPy orders complex numbers by their real parts first, so the result is also sorted.
    """
    pairs = np.empty(len(values), np.complex128)
    pairs.real, pairs.imag = group, values
    return np.maximum.accumulate(pairs, out=pairs)


@dataclass(frozen=True)
class _Choice:
    """Positions for every group, with what they save and the load that they put on each action."""

    positions: Positions
    saving: float
    loads: Floats


class _SharedSearch:
    """Branch and bound over the positions of groups that share capacities."""

    def __init__(self, groups: Sequence[GroupGains], limits: Floats) -> None:
        self.groups, self.limits = groups, limits
        self.limited = np.flatnonzero(np.isfinite(limits))
        self.best = _Choice(np.zeros((len(groups), len(limits)), np.intp), 0.0, np.zeros(len(limits)))
        self.scale = sum(float(group.gains.max(axis=1).sum()) for group in groups)

    @property
    def target(self) -> float:
        """What a branch must be able to save, to be worth searching."""
        return self.best.saving / (1 - GAP) + RELATIVE * self.scale

    def run(self) -> Positions:
        candidates, prices = _Candidates.of(self.groups), np.zeros(len(self.limits))
        if len(candidates.load) > 2 * COARSE:
            _, prices, mixed = self._relax(candidates.coarse(), prices)
            self._round(mixed)
        if (root := self._promising(candidates, prices)) and not self._branch(root, prices):
            self._solve_integer_program(root)
        return self._improved(self.best.positions, range(len(self.groups)))

    def _branch(self, candidates: _Candidates, prices: Floats) -> bool:
        """Search the branches, and say whether none is left that could reach the target."""
        order = count()
        branches = [(-np.inf, next(order), candidates, prices)]  # the highest bound comes first
        for searched in range(BRANCHES // len(self.limited) ** 2):
            if not branches or -branches[0][0] <= self.target:
                return True
            _, _, candidates, prices = heapq.heappop(branches)
            if not (promising := self._promising(candidates, prices)):
                continue
            bound, prices, mixed = self._relax(promising, prices)
            if bound > self.target and searched & (searched + 1) == 0:  # ever more rarely, since it is slow
                self._round(mixed)
            if bound > self.target and (promising := self._promising(promising, prices)):
                for part in _split(promising, mixed, self.groups):
                    heapq.heappush(branches, (-bound, next(order), part, prices))
        return False

    def _solve_integer_program(self, candidates: _Candidates) -> None:
        """Settle the search with a 0-1 variable for each boundary and position that could still reach the target."""
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to load, and rarely needed
        from scipy.sparse import coo_array

        _, prices, _ = self._relax(candidates, np.zeros(len(self.limits)))
        if not (promising := self._promising(candidates, prices)):
            return
        boundary, place = np.nonzero(np.isfinite(promising.gains))
        if len(place) > MOST_VARIABLES:
            raise TooHardToTuneError
        group, position, load = promising.group[place], promising.position[place], promising.load[place]
        groups, boundaries = self.best.positions.shape

        def sums(rows: Positions, values: Floats | Positions, per_boundary: int) -> Any:
            """A matrix that adds up the chosen values, by boundary and then by row. The last boundary's are all 0."""
            places = (boundary * per_boundary + rows, np.arange(len(place)))
            return coo_array((values, places), ((boundaries + 1) * per_boundary, len(place)), dtype=float).tocsr()

        chosen, positions = sums(group, np.ones(len(place)), groups), sums(group, position, groups)
        above = sums(np.zeros_like(group), load, 1)
        result = milp(
            -promising.gains[boundary, place] * (1e4 / self.scale),  # far above the solver's absolute tolerances
            integrality=1,
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(chosen[:-groups], 1, 1),
                LinearConstraint(positions[:-groups] - positions[groups:], lb=0),
                LinearConstraint(above[:-1] - above[1:], ub=self.limits * (1 + RELATIVE)),
            ],
            options={"mip_rel_gap": 0.9 * GAP, "node_limit": MOST_NODES},
        )
        if result.status == INFEASIBLE:  # nothing reaches the target
            return
        if result.x is not None:
            found = (positions[:-groups] @ result.x.round()).reshape(boundaries, groups).T.astype(np.intp)
            self._offer_positions(self._improved(found, range(groups)))  # which undoes any overload from rounding
        if result.x is None or -result.mip_dual_bound * self.scale / 1e4 > self.target:
            raise TooHardToTuneError

    def _worth_of_places(self, prices: Floats) -> float:
        return float(prices[self.limited] @ self.limits[self.limited]) * (1 + RELATIVE)

    def _offer(self, choice: _Choice) -> None:
        if choice.saving > self.best.saving and at_most(choice.loads, self.limits).all():
            self.best = choice

    def _offer_positions(self, positions: Positions) -> None:
        self._offer(_Choice(positions, _saving(self.groups, positions), _loads(self.groups, positions).sum(axis=0)))

    def _choose(self, candidates: _Candidates, prices: Floats) -> _Choice:
        """What the groups would choose if places had these prices and no limit."""
        running: list[NDArray[np.complex128]] = []
        for net in candidates.net_gains(prices)[::-1]:
            running.insert(0, _running_maxima(candidates.group, net + running[0].imag if running else net))
        last = candidates.group.searchsorted(np.arange(len(self.groups)), "right") - 1
        chosen = np.array([last := maxima.searchsorted(maxima[last]) for maxima in running])
        loads = candidates.load[chosen]
        loads[:-1] -= loads[1:]
        saving = float(np.take_along_axis(candidates.gains, chosen, axis=1).sum())
        choice = _Choice(candidates.position[chosen].T, saving, loads.sum(axis=1))
        self._offer(choice)
        return choice

    def _relax(self, candidates: _Candidates, prices: Floats) -> tuple[float, Floats, list[tuple[float, _Choice]]]:
        """The lowest bound on the saving, the prices that give it, and the weighted mixture of choices that meets it.

        This is the simplex method on mixtures of choices, with `_choose` to find each new column (Dantzig and Wolfe).
        Any prices give a true bound, so neither rounding nor stopping early can lose the best answer.
        """
        size, limits = len(self.limited), self.limits[self.limited]
        unit = np.where(limits > 0, limits, max(group.load[-1] for group in self.groups) / COARSE)
        wanted = np.append(limits / unit, 1)
        # The columns: each capacity's unused places, its overload, and then the choices.
        columns = [*np.eye(size + 1)[:size], *-np.eye(size + 1)[:size]]
        worths = [0.0] * size + [-OVERLOAD_PRICE] * size
        choices: list[_Choice] = []
        basis: list[int] = []
        lowest, lowest_prices = np.inf, prices
        weights, mixed_saving = np.zeros(size + 1), -np.inf
        for _ in range(MOST_PIVOTS):
            choices.append(choice := self._choose(candidates, prices))
            columns.append(np.append(choice.loads[self.limited] / unit, 1))
            worths.append(choice.saving / self.scale)
            if (bound := choice.saving - float(prices @ choice.loads) + self._worth_of_places(prices)) < lowest:
                lowest, lowest_prices = bound, prices
            if lowest <= self.target or lowest - mixed_saving <= GAP / 50 * abs(lowest):
                break
            basis = basis or [*(np.arange(size) + size * (columns[-1] > wanted)[:size]).tolist(), 2 * size]
            weights, duals = _simplex(np.array(columns).T, np.array(worths), wanted, basis)
            mixed_saving = float(duals @ wanted) * self.scale
            prices = np.zeros(len(self.limits))
            prices[self.limited] = duals[:size].clip(0) * self.scale / unit
        mixed = [(w, choices[c - 2 * size]) for c, w in zip(basis, weights.tolist(), strict=False) if c >= 2 * size]
        return lowest, lowest_prices, sorted(mixed, key=lambda pair: -pair[0])

    def _promising(self, candidates: _Candidates, prices: Floats) -> _Candidates | None:
        """The candidates whose own bound at these prices is above the target, or None if there are none."""
        net, group = candidates.net_gains(prices), candidates.group
        through = net.copy()  # the most that a group can save with one boundary held at one candidate
        for k in reversed(range(len(net) - 1)):
            through[k] += _running_maxima(group, through[k + 1]).imag
        milder = np.zeros(len(group))
        for k in range(1, len(net)):
            milder = _running_maxima(-group[::-1], (net[k - 1] + milder)[::-1]).imag[::-1]
            through[k] += milder
        most = np.full(len(self.groups), -np.inf)
        np.maximum.at(most, group, through[0])
        margin = most.sum() + self._worth_of_places(prices) - self.target
        if margin <= 0:
            return None
        return candidates.allowing(through >= most[group] - margin - RELATIVE * np.abs(most[group]))

    def _round(self, mixed: list[tuple[float, _Choice]]) -> None:
        """Make each choice of a mixture fit the capacities, by choosing again for the groups in which they differ."""
        stacked = np.array([choice.positions for _, choice in mixed])
        unsettled = np.flatnonzero((stacked != stacked[0]).any(axis=(0, 2))).tolist()
        for positions in stacked[:2]:
            for again in (unsettled, unsettled[::-1]):
                self._offer_positions(self._improved(positions, again))

    def _improved(self, positions: Positions, indexes: Sequence[int]) -> Positions:
        """These groups in turn take their best positions in the room that the others leave."""
        positions, loads = positions.copy(), _loads(self.groups, positions)
        for index in indexes:
            loads[index] = 0
            room = self.limits * (1 + RELATIVE) - loads.sum(axis=0)
            positions[index] = _best_alone(self.groups[index], room.clip(0))
            loads[index] = _loads([self.groups[index]], positions[[index]])[0]
        return positions


def _simplex(columns: Floats, worths: Floats, wanted: Floats, basis: list[int]) -> tuple[Floats, Floats]:
    """Maximise `worths @ x` where `columns @ x == wanted` and x >= 0, from a feasible basis, which is updated.

    It returns the basic values and the dual prices.
    """
    for _ in range(MOST_PIVOTS):
        inverse = np.linalg.inv(columns[:, basis])
        values, duals = inverse @ wanted, worths[basis] @ inverse
        reduced = worths - duals @ columns
        if reduced[entering := int(reduced.argmax())] <= 1e-10:
            break
        direction = inverse @ columns[:, entering]
        if not len(rows := np.flatnonzero(direction > 1e-9 * np.abs(direction).max())):
            break
        basis[rows[np.argmin(values[rows].clip(0) / direction[rows])]] = entering
    return values, duals


def _split(
    candidates: _Candidates, mixed: list[tuple[float, _Choice]], groups: Sequence[GroupGains]
) -> list[_Candidates]:
    """Two branches, which part the boundary on which a mixture's choices disagree most. None if no choice is left."""
    allowed = np.isfinite(candidates.gains)
    weights = np.array([weight for weight, _ in mixed]).clip(1e-9)
    stacked = np.array([choice.positions for _, choice in mixed])
    mean = np.average(stacked, axis=0, weights=weights)
    spread = np.average(np.abs(stacked - mean), axis=0, weights=weights)
    starts = candidates.group.searchsorted(np.arange(len(groups)))
    lowest = np.minimum.reduceat(np.where(allowed, candidates.position, np.inf), starts, axis=1).T
    highest = np.maximum.reduceat(np.where(allowed, candidates.position, -1), starts, axis=1).T
    if (lowest == highest).all():
        return [candidates] if (stacked != lowest).any() else []
    group, boundary = np.unravel_index(np.where(lowest < highest, spread, -1).argmax(), spread.shape)
    middle = np.clip(mean[group, boundary], lowest[group, boundary], highest[group, boundary] - 1)
    parts = []
    for side in (candidates.position > middle, candidates.position <= middle):
        gains = candidates.gains.copy()
        gains[boundary, side & (candidates.group == group)] = -np.inf
        parts.append(replace(candidates, gains=gains))
    return parts
