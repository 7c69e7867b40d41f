"""Intervals on costs, and on the difference between two rules' costs on the same rows."""

import math
from dataclasses import dataclass, field

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import CostSchemeConfig
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, class_cost
from rankcut.sections.decision.analysis.costs.sampling_error import SamplingError
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.stats.intervals import LEVEL
from rankcut.stats.tolerance import difference
from rankcut.tally.flags import Flags
from rankcut.tally.moments import VarianceComponents, mean_and_square
from rankcut.tally.passes import ByClass
from rankcut.tally.sorting import Floats

COST_INTERVALS = MethodDeclaration(
    name="Intervals on costs, and too close to call",
    formula="A cost, or the difference of two on the same rows, is a mean over events plus a mean over non-events; "
    "its interval is ± 1.96 standard errors, or Student's multiple with clusters. An observed prevalence p adds "
    "(N × the gap between the two means)² × the variance of p. So that small counts cannot look certain, each class "
    "gains imaginary cases: two flagged and two passed for one rule, or one that each rule alone flags for a pair. "
    "With per-case costs, each end also allows for one unseen case of twice the largest amount. For a "
    "cross-validated rule, the variance of the cases that its folds treat differently is added and the sum is "
    "doubled. A choice is too close to call when the interval of its lead over any feasible rule includes 0, or when "
    "it hangs on a rule whose interval for the number flagged spans the capacity.",
    reference="Agresti and Coull (1998), The American Statistician 52, 119–126; Bonett and Price (2012), Journal of "
    "Educational and Behavioral Statistics 37, 479–488.",
    limits="It covers sampling error only. Stated prevalences, prices and rates are taken as exact. With per-case "
    "costs or a cross-validated rule, the interval is wider than 95% usually needs.",
)
UNSEEN_AMOUNT = 2  # times the largest in the sample


@dataclass(frozen=True)
class _ErrorOfMeans:
    """The sampling error of a mean cost per event and per non-event. One serves every scenario."""

    spread: VarianceComponents
    shifts: ByClass[float]  # how far the imaginary cases move each mean
    with_prevalence: tuple[float, float]  # each mean's covariance with the sample's prevalence
    unseen: ByClass[tuple[float, float]]  # how far one very large amount could lower, and raise, each mean
    gap: float  # the events' mean less the non-events'


@dataclass
class CostUncertainty:
    """The intervals under one cost scheme."""

    flags: Flags
    scheme: CostSchemeConfig
    _errors: dict[tuple[str, str | None], _ErrorOfMeans] = field(default_factory=dict)

    def of_cost(self, rule: EvaluatedRule, cost: float, scenario: ResolvedScenario) -> Interval | None:
        """The 95% interval of one rule's cost."""
        error = None if rule.record.method == "stated" else self._in_scenario(self._of_means(rule, None), scenario)
        if not error:
            return None
        low, high = error.around(cost)
        return min(max(low, self._least(scenario)), cost), high

    def of_excess(
        self, rule: EvaluatedRule, over: EvaluatedRule, excess: float, scenario: ResolvedScenario, alpha: float = LEVEL
    ) -> Interval | None:
        """The paired interval of `excess`, which is `rule`'s cost less `over`'s, at the level 1 − alpha."""
        error = self.error_of_excess(rule, over, scenario)
        return error.around(excess, alpha) if error else None

    def error_of_excess(
        self, rule: EvaluatedRule, over: EvaluatedRule, scenario: ResolvedScenario
    ) -> SamplingError | None:
        """The sampling error of `rule`'s cost less `over`'s, or None if nothing in the difference was measured."""
        if over.uncertain and not rule.uncertain:
            reverse = self.error_of_excess(over, rule, scenario)
            return -reverse if reverse else None
        return self._in_scenario(self._of_means(rule, over), scenario)

    def _in_scenario(self, means: _ErrorOfMeans, scenario: ResolvedScenario) -> SamplingError | None:
        """The error of a total over a events and b non-events: variance = a² V₁ + b² V₀ + 2ab Cov."""
        a, b, spread = scenario.cases(True), scenario.cases(False), means.spread
        parts = VarianceComponents(a * a * spread.events, b * b * spread.non_events, a * b * spread.between)
        variance, joint = parts.total, self.flags.joint
        shift = a * means.shifts.events + b * means.shifts.non_events
        if scenario.observed and joint.prevalence_variance:
            added, moved = self._of_prevalence(means, scenario, variance)
            variance, shift = variance + added, shift + moved
        if variance <= 0:
            return None
        fall, rise = (max(a * of_events, b * of_others) for of_events, of_others in zip(*means.unseen, strict=True))
        degrees = joint.degrees_of_freedom(parts) if joint.clusters else math.inf
        return SamplingError(variance, shift, fall, rise, degrees)

    def _of_prevalence(self, means: _ErrorOfMeans, scenario: ResolvedScenario, variance: float) -> tuple[float, float]:
        """What an observed prevalence p adds to a total's variance, and how far its imaginary cases move the total.

        By the delta method, with the slope g = N × (the events' mean − the non-events'), it adds
        g² Var(p) + 2g Cov(p, total). Var(p) is Agresti and Coull's, with two imaginary cases of each class.
        """
        prevalence, slope = scenario.prevalence, scenario.population * means.gap
        size = prevalence * (1 - prevalence) / self.flags.joint.prevalence_variance
        adjusted = (size * prevalence + 2) / (size + 4)
        alone = slope**2 * adjusted * (1 - adjusted) / (size + 4)
        covariance = scenario.cases(True) * means.with_prevalence[0] + scenario.cases(False) * means.with_prevalence[1]
        shared = max(slope * covariance, -math.sqrt(alone * variance))  # a correlation is never below -1
        return alone + 2 * shared, slope * (adjusted - prevalence)

    def _least(self, scenario: ResolvedScenario) -> float:
        """A cost that no rule can beat."""
        return sum(
            scenario.cases(event)
            * min(price.times if not price.column else 0 if price.times >= 0 else -math.inf for price in prices)
            for event in (True, False)
            for prices in [self.scheme.prices(event)]
        )

    def _priced(self, event: bool, rule: EvaluatedRule | float) -> Floats:
        """The coefficients of a row's cost under a rule, or under flagging a fixed share of the class."""

        def flagged(column: str | None) -> Floats:
            if isinstance(rule, EvaluatedRule) and rule.uncertain:
                return self.flags.flagged(rule.name, event, column)
            share = rule.point.side(event).flagged[None] if isinstance(rule, EvaluatedRule) else rule
            return share * self.flags.every(event, column)

        flag, leave = self.scheme.prices(event)
        passed = self.flags.every(event, leave.column) - flagged(leave.column)
        return flag.times * flagged(flag.column) + leave.times * passed

    def _of_means(self, rule: EvaluatedRule, over: EvaluatedRule | None) -> _ErrorOfMeans:
        """The sampling error of `rule`'s cost or, with `over`, of the difference in cost on the same rows.

        Each class's variance is s² / n, where s² is the variance of a row's cost (or difference in cost); with weights
        or clusters it is the sandwich estimator of Obuchowski (1997), Biometrics 53, 567–578.
        If only one of the two rules has sampling error, it must be `rule`.
        """
        key = (rule.name, over.name if over else None)
        if key not in self._errors:
            others = [self._priced(event, over) if over else 0 * self.flags.every(event) for event in (True, False)]
            rows = [self._priced(event, rule) - other for event, other in zip((True, False), others, strict=True)]
            spread = self.flags.joint.variance_of_means(*rows)
            (events, shift), (non_events, other_shift) = (
                self._adjusted(True, rule, over, rows[0], others[0], spread.events),
                self._adjusted(False, rule, over, rows[1], others[1], spread.non_events),
            )
            # The covariance shrinks in step with the variances, so that the correlation stays within ±1.
            shrunk = events * non_events / (spread.events * spread.non_events or math.inf)
            factor = 2 if rule.held_out or (over and over.held_out) else 1
            between = spread.between * min(math.sqrt(shrunk), 1)
            on_events, on_non_events = (
                difference(
                    class_cost(rule.point, self.scheme, event),
                    class_cost(over.point, self.scheme, event) if over else 0.0,
                )
                for event in (True, False)
            )
            self._errors[key] = _ErrorOfMeans(
                spread=VarianceComponents(factor * events, factor * non_events, factor * between),
                shifts=ByClass(shift, other_shift),
                with_prevalence=self.flags.joint.covariances_with_prevalence(*rows),
                unseen=ByClass(self._unseen(True, rule, over), self._unseen(False, rule, over)),
                gap=difference(on_events, on_non_events),
            )
        return self._errors[key]

    def _unseen(self, event: bool, rule: EvaluatedRule, over: EvaluatedRule | None) -> tuple[float, float]:
        """How far one more case, of twice the largest amount, could lower and could raise a class's mean.

        A sample of heavy-tailed amounts usually lacks the rare cases that carry much of the true mean, and its
        variance is then too small as well. A measured rule might flag such a case or pass it.
        """
        if not self.scheme.amount_columns(event):
            return 0.0, 0.0
        side = self.flags.side(event)
        added = {
            column: UNSEEN_AMOUNT * largest.given_mean(mean_and_square(side, self.flags.every(event, column))[0])
            for column, largest in zip(self.flags.amounts.of(event), self.flags.largest.of(event), strict=True)
        }
        if_flagged, if_passed = (
            price.times * added[price.column] / float(side.sums[0]) if price.column else 0.0
            for price in self.scheme.prices(event)
        )

        def possible_costs(each: EvaluatedRule) -> list[float]:
            shares = (0.0, 1.0) if each.uncertain else (each.point.side(event).flagged[None],)
            return [share * if_flagged + (1 - share) * if_passed for share in shares]

        moves = [a - b for a in possible_costs(rule) for b in (possible_costs(over) if over else [0.0])]
        return max(-min(moves), 0.0), max(*moves, 0.0)

    def _size(self, event: bool, *rules: EvaluatedRule | None) -> float:
        """How many independent cases one class is worth, which sets the weight of an imaginary one."""
        side = self.flags.side(event)
        if self.flags.joint.simple:
            return side.units
        measured = [MeasuredOutcomes(self.flags, rule.name) for rule in rules if rule and rule.uncertain]
        sizes = [found[1] for outcomes in measured if (found := outcomes.correct_rate(event))]
        return min(sizes, default=side.units)

    def _adjusted(
        self, event: bool, rule: EvaluatedRule, over: EvaluatedRule | None, row: Floats, other: Floats, variance: float
    ) -> tuple[float, float]:
        """The variance of one class's mean once k imaginary cases are added, and how far they move that mean.

        Variance = (sum of squared deviations of the n real and k imaginary cases) / (n + k)². For one rate this is
        the interval of Agresti and Coull (1998), and for a paired difference that of Bonett and Price (2012).
        """
        if not rule.uncertain and not self.scheme.amount_columns(event):
            return variance, 0.0
        side = self.flags.side(event)
        size, mean = self._size(event, rule, over), mean_and_square(side, row)[0]
        mean_extra, square_extra = mean_and_square(side, self._priced(event, 0.0) - self._priced(event, 1.0))
        extra = math.copysign(math.sqrt(square_extra), mean_extra)  # what passing a case costs beyond flagging it
        if over and over.uncertain == rule.uncertain:
            imaginary = [extra, -extra]
        elif not rule.uncertain:  # only the amounts are uncertain
            imaginary = [0.0, 2 * mean]
        else:
            flagged = mean_and_square(side, self._priced(event, 1.0) - other)[0]
            imaginary = [flagged, flagged + extra] * 2
        padded = size + len(imaginary)
        shift = sum(value - mean for value in imaginary) / padded
        squares = size * (size * variance + shift**2) + sum((value - mean - shift) ** 2 for value in imaginary)
        reassigned = sum(each.held_out.reassigned.of(event) for each in (rule, over) if each and each.held_out)
        return squares / padded**2 + square_extra * reassigned / size, shift
