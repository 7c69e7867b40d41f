"""Intervals on costs, and on the difference between two rules' costs on the same rows.

A row's cost is the mildest action's price plus, for each boundary that flags it, the step in price. That is linear in
the flags, so the tally's moments give its variance.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.stats.intervals import LEVEL, critical_value
from rankcut.stats.tolerance import difference
from rankcut.tally.flags import Flags
from rankcut.tally.largest import UNSEEN_AMOUNT
from rankcut.tally.measures import EVENTS, NON_EVENTS
from rankcut.tally.moments import VarianceComponents, mean_and_square
from rankcut.tally.sorting import Floats

COST_INTERVALS = MethodDeclaration(
    name="Intervals on costs, and too close to call",
    formula="A cost, or the paired difference of two, is a mean over {events} plus a mean over {non_events}, ± 1.96 "
    "standard errors (Student's multiple with clusters). It includes an observed prevalence's error, a few imaginary "
    "{cases} so that small counts cannot look certain, and one unseen amount of twice the largest that the rules may "
    "treat differently. For chosen thresholds the variance is doubled. A lead whose interval holds 0 is too close to "
    "call.",
    reference="Agresti and Coull (1998), The American Statistician 52, 119–126; Bonett and Price (2012), Journal of "
    "Educational and Behavioral Statistics 37, 479–488.",
    limits="It covers sampling error only. Stated prevalences, prices and rates are taken as exact.",
)


@dataclass(frozen=True)
class SamplingError:
    """Of a cost, or of the difference of two, in one scenario."""

    variance: float
    shift: float = 0.0  # how far the imaginary cases move the estimate
    fall: float = 0.0  # how far one unseen case with a very large amount could lower it
    rise: float = 0.0  # and how far it could raise it
    degrees_of_freedom: float = math.inf  # finite with clusters

    def __neg__(self) -> "SamplingError":
        return SamplingError(self.variance, -self.shift, self.rise, self.fall, self.degrees_of_freedom)

    def margins(self, alpha: float = LEVEL, growth: float = 1.0) -> tuple[float, float]:
        """How far the interval reaches below and above the estimate, in a sample `growth` times as large.

        On each side, margin = d ∓ shift + z × √(variance + d²), where d is that side's `fall` or `rise`.
        """
        z, shift = critical_value(alpha, growth * self.degrees_of_freedom), self.shift / growth
        below, above = (
            unseen + z * math.sqrt(self.variance / growth + unseen**2)
            for unseen in (self.fall / growth, self.rise / growth)
        )
        return max(below - shift, 0.0), max(above + shift, 0.0)

    def around(self, value: float, alpha: float = LEVEL) -> Interval:
        """The interval at the level 1 − alpha. It always holds the estimate."""
        below, above = self.margins(alpha)
        return value - below, value + above


@dataclass(frozen=True)
class PricedRule:
    """A rule with what is done in one scenario, and the prices at which its sampling error counts.

    More cases ahead in a full queue push others out of its last places. So those prices charge each place what the
    last one saves.
    """

    rule: EvaluatedRule
    shares: Shares
    table: Floats

    def row_cost(self, flags: Flags, event: bool) -> Floats:
        """The coefficients, on the features of `flags`, of the cost of one row of a class."""
        prices = self.table[:, flags.measures.places(event)]
        grid = np.zeros((len(flags.names) + 1, prices.shape[1]))
        if not self.rule.uncertain:
            grid[0] = self.action_shares(event) @ prices
            return grid.ravel()
        grid[0] = prices[0]
        for name, step in zip(self.rule.boundary_names, np.diff(prices, axis=0), strict=True):
            grid[flags.line(name, event)] += step
        return grid.ravel()

    def action_shares(self, event: bool) -> Floats:
        return self.shares.by_action[:, EVENTS if event else NON_EVENTS]

    def possible_actions(self, event: bool) -> Floats:
        """What it could do with a case that the sample lacks: a line of shares by action for each possibility."""
        if self.rule.uncertain:
            return np.eye(len(self.table))[list(self.rule.queues.uses)]
        return self.action_shares(event)[None]


class _ClassError(NamedTuple):
    """The sampling error of the mean cost, or difference in cost, of one class."""

    variance: float
    shift: float  # how far the imaginary cases move the mean
    fall: float  # how far one unseen amount could lower it
    rise: float
    mean: float


class _ErrorOfMeans(NamedTuple):
    events: _ClassError
    non_events: _ClassError
    between: float  # twice the covariance of the two means
    with_prevalence: tuple[float, float]  # each mean's covariance with the sample's prevalence


ErrorCache = dict[object, _ErrorOfMeans]  # for one cost scheme: without a full queue, an entry serves every scenario


@dataclass(frozen=True)
class CostUncertainty:
    """The intervals in one cell."""

    work: ScenarioWork
    flags: Flags
    prices: Prices
    known: ErrorCache

    def of_cost(self, name: str, cost: float) -> Interval | None:
        """The 95% interval of one rule's cost."""
        rule = self.work.rules[name]
        if not (rule.measured or rule.baseline) or not (error := self._in_scenario(self._of_means(name, None))):
            return None
        low, high = error.around(cost)
        return min(max(low, self._least_cost()), cost), high

    def of_difference(self, name: str, other: str) -> SamplingError | None:
        """The sampling error of one rule's cost less another's, or None if nothing in the difference was measured."""
        if self.work.rules[other].uncertain and not self.work.rules[name].uncertain:
            reverse = self.of_difference(other, name)
            return -reverse if reverse else None
        return self._in_scenario(self._of_means(name, other))

    def priced(self, name: str) -> PricedRule:
        workload, scenario, table = self.work.workloads[name], self.work.scenario, self.prices.table.copy()
        for action, change in workload.next_place.items():
            table[action, [EVENTS, NON_EVENTS]] -= self.prices.cost(change, scenario) * (1 - scenario.unlabelled_share)
        return PricedRule(self.work.rules[name], workload.shares, table)

    def _in_scenario(self, means: _ErrorOfMeans) -> SamplingError | None:
        """The error of a total over a events and b non-events: variance = a² V₁ + b² V₀ + 2ab Cov."""
        scenario, joint, events, non_events = self.work.scenario, self.flags.joint, means.events, means.non_events
        a, b = scenario.cases(True), scenario.cases(False)
        parts = VarianceComponents(a * a * events.variance, b * b * non_events.variance, a * b * means.between)
        variance, shift = parts.total, a * events.shift + b * non_events.shift
        if scenario.observed and joint.prevalence_variance:
            added, moved = self._of_prevalence(means, variance)
            variance, shift = variance + added, shift + moved
        if variance <= 0:
            return None
        fall, rise = max(a * events.fall, b * non_events.fall), max(a * events.rise, b * non_events.rise)
        degrees = joint.degrees_of_freedom(parts) if joint.clusters else math.inf
        return SamplingError(variance, shift, fall, rise, degrees)

    def _of_prevalence(self, means: _ErrorOfMeans, variance: float) -> tuple[float, float]:
        """What an observed prevalence p adds to a total's variance, and how far its imaginary cases move the total.

        By the delta method, with the slope g = N × (the events' mean − the non-events'), it adds
        g² Var(p) + 2g Cov(p, total). Var(p) is Agresti and Coull's, with two imaginary cases of each class.
        """
        scenario = self.work.scenario
        prevalence, slope = (
            scenario.prevalence,
            scenario.population * difference(means.events.mean, means.non_events.mean),
        )
        size = prevalence * (1 - prevalence) / self.flags.joint.prevalence_variance
        adjusted = (size * prevalence + 2) / (size + 4)
        alone = slope**2 * adjusted * (1 - adjusted) / (size + 4)
        of_events, of_non_events = means.with_prevalence
        covariance = scenario.cases(True) * of_events + scenario.cases(False) * of_non_events
        shared = max(slope * covariance, -math.sqrt(alone * variance))  # a correlation is never below -1
        return alone + 2 * shared, slope * (adjusted - prevalence)

    def _least_cost(self) -> float:
        """A cost that no rule can beat."""
        table = self.prices.table
        if (table[:, NON_EVENTS + 1 :] < 0).any():
            return -math.inf
        return float(table.min(axis=0)[[EVENTS, NON_EVENTS]] @ self.work.scenario.weights()[[EVENTS, NON_EVENTS]])

    def _of_means(self, name: str, other: str | None) -> _ErrorOfMeans:
        """The sampling error of a rule's mean costs or, with `other`, of their difference on the same rows.

        Each class's variance is s² / n, where s² is the variance of a row's cost (or difference in cost); with weights
        or clusters it is the sandwich estimator of Obuchowski (1997), Biometrics 53, 567–578.
        If only one of the two rules has sampling error, it must be the first.
        """
        is_queued = any(self.work.workloads[each].is_queued for each in (name, other) if each)
        key = name, other, id(self.flags), self.work.scenario.name if is_queued else None
        if key not in self.known:
            pair = _Comparison(self.flags, self.prices, self.priced(name), self.priced(other) if other else None)
            rows = pair.row_cost(True), pair.row_cost(False)
            plain = self.flags.joint.variance_of_means(*rows)
            events, non_events = pair.error(True, plain.events), pair.error(False, plain.non_events)
            # The covariance changes in step with the variances, so that the correlation stays within ±1.
            grown = events.variance * non_events.variance / (plain.events * plain.non_events or math.inf)
            between = plain.between * min(math.sqrt(grown), pair.widening)
            covariances = self.flags.joint.covariances_with_prevalence(*rows)
            self.known[key] = _ErrorOfMeans(events, non_events, between, covariances)
        return self.known[key]


@dataclass(frozen=True)
class _Comparison:
    """One rule's cost, less another's if there is one."""

    flags: Flags
    prices: Prices
    first: PricedRule
    second: PricedRule | None

    @property
    def _both(self) -> list[PricedRule]:
        return [self.first, self.second] if self.second else [self.first]

    @property
    def widening(self) -> int:
        """Of the variance. Folds share their training rows, so cross-validated shares vary more than the rows show."""
        return 2 if any(each.rule.held_out for each in self._both) else 1

    def row_cost(self, event: bool) -> Floats:
        own = self.first.row_cost(self.flags, event)
        return own - self.second.row_cost(self.flags, event) if self.second else own

    def error(self, event: bool, plain_variance: float) -> _ClassError:
        places = self.flags.measures.places(event)
        own, *other = (float((each.shares.by_action * each.table)[:, places].sum()) for each in self._both)
        variance, shift = self._with_imaginary_cases(event, plain_variance)
        return _ClassError(self.widening * variance, shift, *self._unseen(event), difference(own, sum(other)))

    def _price_of(self, event: bool, action: int, table: Floats) -> Floats:
        """The coefficients of a row's cost if it gets this action."""
        prices = table[action, self.flags.measures.places(event)]
        return np.append(prices, np.zeros(len(self.flags.names) * len(prices)))

    def _widest_step(self, event: bool) -> tuple[int, float]:
        """Of the actions in play, the two whose prices differ most: the stronger, and what the milder costs beyond it.

        With amounts, that is the root of the mean square.
        """
        uses = np.any([each.rule.queues.uses for each in self._both], axis=0)
        steps = []
        for milder, stronger in combinations(sorted({0, 1, *np.flatnonzero(uses).tolist()}), 2):
            mild, strong = (self._price_of(event, action, self.prices.table) for action in (milder, stronger))
            mean, square = mean_and_square(self.flags.side(event), mild - strong)
            steps.append((stronger, math.copysign(math.sqrt(square), mean)))
        return max(steps, key=lambda step: abs(step[1]))

    def _independent_cases(self, event: bool) -> float:
        """How many independent cases one class is worth, which sets the weight of an imaginary one."""
        side = self.flags.side(event)
        if self.flags.joint.simple:
            return side.units
        measured = [MeasuredOutcomes(self.flags, each.rule.name) for each in self._both if each.rule.uncertain]
        return min((found[1] for each in measured if (found := each.correct_rate(event))), default=side.units)

    def _with_imaginary_cases(self, event: bool, variance: float) -> tuple[float, float]:
        """The variance of one class's mean once k imaginary cases are added, and how far they move that mean.

        Variance = (sum of squared deviations of the n real and k imaginary cases) / (n + k)². For one rate this is
        the interval of Agresti and Coull (1998), and for a paired difference that of Bonett and Price (2012).
        """
        first, second, side = self.first, self.second, self.flags.side(event)
        if not first.rule.uncertain and not self.prices.scheme.amount_columns(event):
            return variance, 0.0
        size, mean = self._independent_cases(event), mean_and_square(side, self.row_cost(event))[0]
        stronger, step = self._widest_step(event)
        if second and second.rule.uncertain == first.rule.uncertain:
            # Very large amounts that both rules treat alike must not make the imaginary cases large.
            fixed = float(np.ptp(self.prices.table[:, EVENTS if event else NON_EVENTS]))
            apart = min(abs(step), fixed + size * max(self._unseen(event)))
            imaginary = [apart, -apart]
        elif not first.rule.uncertain:  # only the amounts are uncertain
            imaginary = [0.0, 2 * mean]
        else:
            flagged = self._price_of(event, stronger, first.table) - (
                second.row_cost(self.flags, event) if second else 0
            )
            if_flagged = mean_and_square(side, flagged)[0]
            imaginary = [if_flagged, if_flagged + step] * 2
        padded = size + len(imaginary)
        shift = sum(value - mean for value in imaginary) / padded
        squares = size * (size * variance + shift**2) + sum((value - mean - shift) ** 2 for value in imaginary)
        reassigned = sum(each.rule.held_out.reassigned.of(event) for each in self._both if each.rule.held_out)
        return squares / padded**2 + step**2 * reassigned / size, shift

    def _unseen(self, event: bool) -> tuple[float, float]:
        """How far one more case, of twice the largest amount, could lower and could raise a class's mean.

        A sample of heavy-tailed amounts usually lacks the rare cases that carry much of the true mean, and its
        variance is then too small as well. In a comparison, the amounts that both rules treat alike do not count,
        unless the rules differ on most cases. That they agree on a large one is then mere chance.
        """
        if not self.prices.scheme.amount_columns(event):
            return 0.0, 0.0
        side, measures, unseen = self.flags.side(event), self.flags.measures, []
        for column, largest in zip(measures.amounts(event), self.flags.by_class.of(event).largest, strict=True):
            mean = mean_and_square(side, self.flags.every(event, column))[0]
            if self.second and self._share_apart(event) <= 0.5:
                pairs = zip(self._boundaries(self.first, event), self._boundaries(self.second, event), strict=True)
                unseen.append(largest.treated_differently(list(pairs), mean))
            else:
                unseen.append(largest.overall(mean))
        by_action = UNSEEN_AMOUNT * self.prices.table[:, measures.places(event)[1:]] @ unseen / side.sums[0]
        moves = self.first.possible_actions(event) @ by_action
        if self.second:
            moves = moves[:, None] - self.second.possible_actions(event) @ by_action
        return max(-float(moves.min()), 0.0), max(float(moves.max()), 0.0)

    def _share_apart(self, event: bool) -> float:
        """The share of a class that the rules treat differently. A move to a nearby action counts in part."""
        ranks = np.zeros_like(self.prices.table)
        ranks[:, EVENTS if event else NON_EVENTS] = np.linspace(0, 1, len(ranks))
        first, *second = (replace(each, table=ranks).row_cost(self.flags, event) for each in self._both)
        return mean_and_square(self.flags.side(event), first - sum(second))[1]

    def _boundaries(self, priced: PricedRule, event: bool) -> list[int | float]:
        """Each boundary's place in the flags or, if the rule reads no rows, the share of the class that it flags."""
        if priced.rule.uncertain:
            return list(map(self.flags.names.index, priced.rule.boundary_names))
        return priced.action_shares(event)[:0:-1].cumsum()[::-1].tolist()
