"""How far one number can move, all else fixed, before another rule is cheaper.

Cost is linear in each price, and in the prevalence and the rates until a queue is full. Past that it bends, so the
search looks along a grid and narrows the first stretch in which the leader loses until that is straight.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.prices import PriceInput
from rankcut.sections.decision.analysis.costs.cells import PricedCell
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.records.costs import InputChange, Robustness, TippingPoint
from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.measures import COUNTS, NON_EVENTS
from rankcut.tally.sorting import Floats

FAR = 1e9  # times a value that has no bound
PIECES = np.linspace(0, 1, 17)
STRAIGHT = 1e-10  # of the cost
MOST_ROUNDS = 12
# Distances in log-odds, or in logarithms, at which a value is tried: close together at first.
STEPS = np.concatenate([np.arange(0.02, 1, 0.02), np.arange(1, 4, 0.05), np.arange(4, 20, 0.5)])

TIPPING_POINTS = MethodDeclaration(
    name="Tipping points",
    formula="A tipping point is the nearest prevalence, price, capacity or rate at which another rule is cheaper, with "
    "full queues worked. For sensitivity and specificity, only the preferred rule's rate falls.",
    limits="One thing moves at a time, thresholds stay where they are, and sampling error is left out.",
)

Terms = Callable[[Floats, Sequence[str]], Floats]  # at some values, some rules' costs by action and measure


def prevalence_grid(scenario: ResolvedScenario) -> Floats:
    """The prevalences at which the rules are compared, ascending from 0 to 1."""
    points = [0.0, scenario.prevalence, 1.0, *(scenario.prevalence_range or ())]
    if not scenario.has_capacity:
        return np.unique(points)
    odds = scenario.prevalence / (1 - scenario.prevalence) * np.exp([*-STEPS, *STEPS])
    in_range = np.linspace(*scenario.prevalence_range, 65) if scenario.prevalence_range else np.empty(0)
    return np.unique([*points, *odds / (1 + odds), *in_range])


@dataclass(frozen=True)
class TippingSearch:
    """Finds where `leader` stops being the cheapest of itself and its `rivals`."""

    cell: PricedCell
    leader: str
    rivals: Sequence[str]

    @classmethod
    def of_preferred(cls, cell: PricedCell) -> "TippingSearch":
        """A rule that does the same is no rival, if only its folds could set the two apart."""
        work, best = cell.work, cell.preferred

        def is_twin(name: str) -> bool:
            folded = work.rules[name].held_out or work.rules[best].held_out
            return name == best or bool(folded and work.same_rows(name, best))

        return cls(cell, best, [name for name in work.usable if not is_twin(name)])

    def inputs(self) -> Iterator[InputChange]:
        """The nearest tipping point in each direction, for every number in the scenario and the cost scheme."""
        scenario, grid = self.cell.scenario, prevalence_grid(self.cell.scenario)
        below, above = grid[grid <= scenario.prevalence][::-1], grid[grid >= scenario.prevalence]
        for values in (below, above):
            yield from self._change("prevalence", self._at_prevalences, values, bends=scenario.has_capacity)
        for typed in self.cell.prices.scheme.inputs:
            for end in _ends(typed):
                yield from self._change(typed.key, partial(self._at_prices, typed), np.array([typed.value, end]))
        for action, capacity in enumerate(scenario.capacities):
            if capacity < scenario.population:
                terms, name = partial(self._at_capacities, action), self.cell.prices.actions[action]
                more = (capacity or 1.0) * np.exp(STEPS)
                fewer = [*capacity * np.exp(-STEPS), 0.0]
                for others in (fewer, [*more[more < scenario.population], scenario.population]):
                    yield from self._change("capacity", terms, np.array([capacity, *others]), bends=True, action=name)

    def robustness(self, inputs: Sequence[InputChange]) -> Robustness:
        """`inputs` are those found above. The cost ratio and the rates are for two actions."""
        cell, ratio, rule = self.cell, self.cell.cost_ratio, self.cell.work.rules[self.leader]
        by_prevalence = {
            tip.rising: TippingPoint(value=tip.value, successor=tip.successor)
            for tip in inputs
            if tip.quantity == "prevalence"
        }

        def by_ratio(factor: float) -> TippingPoint | None:
            return self._tip(self._at_ratios, np.array([ratio, ratio * factor])) if ratio and ratio > 0 else None

        def by_rate(event: bool, rate: float) -> TippingPoint | None:
            if rule.baseline or len(cell.prices.actions) > 2 or not rate:  # a baseline's rates cannot fall
                return None
            bends = cell.scenario.has_capacity
            return self._tip(partial(self._at_rates, event), np.linspace(rate, 0, 101 if bends else 2), bends)

        return Robustness(
            prevalence_below=by_prevalence.get(False),
            prevalence_above=by_prevalence.get(True),
            cost_ratio_below=by_ratio(0.0),
            cost_ratio_above=by_ratio(FAR),
            sensitivity_below=by_rate(True, rule.shares.sensitivity),
            specificity_below=by_rate(False, rule.shares.specificity),
        )

    def _done(self, names: Sequence[str]) -> Floats:
        return np.array([self.cell.work.workloads[name].shares.by_action for name in names])

    def _at_prevalences(self, prevalences: Floats, names: Sequence[str]) -> Floats:
        weights = self.cell.scenario.weights(prevalences)[:, None, None]
        return self.cell.work.shares_at(names, prevalences) * self.cell.prices.table * weights

    def _at_capacities(self, action: int, values: Floats, names: Sequence[str]) -> Floats:
        capacities = np.tile(self.cell.scenario.capacities, (len(values), 1))
        capacities[:, action] = values
        return self.cell.work.shares_at(names, None, capacities) * self.cell.prices.table * self.cell.scenario.weights()

    def _at_prices(self, typed: PriceInput, values: Floats, names: Sequence[str]) -> Floats:
        tables = np.array([self.cell.prices.table_with(typed, value) for value in values.tolist()])
        return self._done(names) * tables[:, None] * self.cell.scenario.weights()

    def _at_ratios(self, ratios: Floats, names: Sequence[str]) -> Floats:
        """The ratio scales every event's costs alike."""
        prices = self.cell.prices
        scales = np.where(prices.of_class(True), ratios[:, None] / ratios.dtype.type(self.cell.cost_ratio), 1.0)
        return self._done(names) * prices.table * self.cell.scenario.weights() * scales[:, None, None]

    def _at_rates(self, event: bool, rates: Floats, names: Sequence[str]) -> Floats:
        """The leader, which comes first, errs on more cases of one class. They are like the ones that it gets right."""
        cell, queues = self.cell, self.cell.work.workloads[self.leader].queues
        (passed, flagged), places = queues.shares.by_action, cell.prices.measures.places(event)
        count, capacities = places[0], np.array(cell.scenario.capacities)
        kept = rates / (flagged if event else passed)[count]
        added = np.outer(kept - 1, flagged[places]) if event else np.outer(1 - kept, passed[places])
        weights = np.tile(cell.scenario.load_weights(), (len(rates), 1))
        if flagged[count]:  # they are spread along the queue as those of their class are
            weights[:, count] *= 1 + added[:, 0] / flagged[count]
            worked = queues.work(weights, capacities).shares.by_action[:, 1]
            worked[:, places] += (
                worked[:, places] * (kept - 1)[:, None] if event else added * worked[:, [count]] / flagged[count]
            )
        else:  # a rule with no false alarm puts the new ones last
            worked = queues.work(weights, capacities).shares.by_action[:, 1]
            free = np.maximum(capacities[1] - (worked[:, :COUNTS] * weights).sum(axis=1), 0)
            worked[:, places] += (
                added * np.minimum(free / np.maximum(added[:, 0] * weights[:, NON_EVENTS], 1e-300), 1)[:, None]
            )
        shares = np.repeat(self._done(names)[None], len(rates), axis=0)
        shares[:, 0, 0], shares[:, 0, 1] = passed + flagged - worked, worked
        return shares * cell.prices.table * cell.scenario.weights()

    def _change(
        self, quantity: str, terms: Terms, values: Floats, *, bends: bool = False, action: str | None = None
    ) -> Iterator[InputChange]:
        if tip := self._tip(terms, values, bends):
            rising = bool(values[-1] > values[0])
            yield InputChange(quantity=quantity, rising=rising, action=action, value=tip.value, successor=tip.successor)

    def _tip(self, terms: Terms, values: Floats, bends: bool = False) -> TippingPoint | None:
        """`values` run from the stated one to the last that is possible, where a change no longer counts."""
        start, end, rivals = float(values[0]), float(values[-1]), list(self.rivals)
        if start == end or not rivals:
            return None
        for round_ in range(MOST_ROUNDS):
            parts = terms(values, [self.leader, *rivals])
            costs, gross = parts.sum(axis=(2, 3)), abs(parts).sum(axis=(2, 3))
            leads, scale = costs[:, 1:] - costs[:, :1], np.maximum(gross[:, 1:], gross[:, :1])
            is_lost = leads < -RELATIVE * scale
            if not is_lost[1:].any():
                return None
            after = 1 + int(is_lost[1:].any(axis=1).argmax())
            if not bends or (round_ and (abs(np.diff(leads, 2, axis=0)) <= STRAIGHT * scale[1:-1]).all()):
                break
            if round_ + 1 < MOST_ROUNDS:
                rivals = [rival for rival, lost in zip(rivals, is_lost[after], strict=True) if lost]
                values = np.append(values[after - 1] + PIECES[:-1] * (values[after] - values[after - 1]), values[after])
        before, beyond = np.where(leads[after - 1] > RELATIVE * scale[after - 1], leads[after - 1], 0), leads[after]
        crossings = np.where(is_lost[after], before / np.where(is_lost[after], before - beyond, 1), np.inf)
        first = np.flatnonzero(crossings <= crossings.min() * (1 + 1e-9))
        steepest = first[np.flatnonzero(beyond[first] <= beyond[first].min() * (1 - 1e-9))[0]]
        value = float(values[after - 1] + crossings.min() * (values[after] - values[after - 1]))
        if math.isclose(value, end, rel_tol=0, abs_tol=1e-9 * abs(end - start)):
            return None
        return TippingPoint(value=value, successor=rivals[steepest])


def _ends(typed: PriceInput) -> tuple[float, float]:
    """The least and the most that a number could be. A cost does not turn into a benefit unless its range says so."""
    if typed.price == "stops":
        return 0.0, 1.0
    far, (low, high) = FAR * max(abs(typed.value), 1.0), typed.between or (typed.value, typed.value)
    return -far if low < 0 else 0.0, far if high >= 0 else 0.0
