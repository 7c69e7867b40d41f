"""Intervals on costs, and on the difference between two rules' costs on the same rows."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.costs import CostSchemeConfig
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.stats.intervals import Z
from rankcut.tally.flags import Flags
from rankcut.tally.moments import VarianceComponents, mean_and_square
from rankcut.tally.sorting import Floats

COST_INTERVALS = MethodDeclaration(
    name="Intervals on costs, and too close to call",
    formula="A cost, or the difference of two on the same rows, is a mean over events plus a mean over non-events; "
    "its interval is ± 1.96 standard errors, or Student's multiple with clusters. "
    "So that small counts cannot look certain, each class gains imaginary "
    "cases: two flagged and two passed for one rule, or one that each rule alone flags for a pair. For a "
    "cross-validated rule, the variance of the cases that its folds treat differently is added and the sum is "
    "doubled. A lead is too close to call when its interval over any feasible rule includes 0.",
    reference="Agresti and Coull (1998), The American Statistician 52, 119–126; Bonett and Price (2012), Journal of "
    "Educational and Behavioral Statistics 37, 479–488.",
    limits="It covers sampling error only. Prevalences, prices and stated rates are taken as exact.",
)


@dataclass(frozen=True)
class _Estimate:
    """The sampling error of a mean cost per event and per non-event. One such estimate serves every scenario."""

    spread: VarianceComponents
    shifts: tuple[float, float]  # how far the imaginary cases move the events' and the non-events' mean

    def around(self, value: float, scenario: ResolvedScenario, sign: int = 1) -> Interval | None:
        """The 95% interval of a total over a events and b non-events: variance = a² V₁ + b² V₀ + 2ab Cov."""
        a, b = scenario.cases(True), scenario.cases(False)
        variance = VarianceComponents(
            a * a * self.spread.events, b * b * self.spread.non_events, a * b * self.spread.between
        ).total
        if not variance:
            return None
        centre, half = value + sign * (a * self.shifts[0] + b * self.shifts[1]), Z * math.sqrt(variance)
        return min(centre - half, value), max(centre + half, value)


@dataclass
class CostUncertainty:
    """The intervals under one cost scheme."""

    flags: Flags
    scheme: CostSchemeConfig
    _estimates: dict[tuple[str, str | None], _Estimate] = field(default_factory=dict)

    def of_cost(self, rule: EvaluatedRule, cost: float, scenario: ResolvedScenario) -> Interval | None:
        interval = None if rule.record.method == "stated" else self._estimate(rule, None).around(cost, scenario)
        return interval and (min(max(interval[0], self._least(scenario)), cost), interval[1])

    def of_excess(
        self, rule: EvaluatedRule, over: EvaluatedRule, excess: float, scenario: ResolvedScenario
    ) -> Interval | None:
        if over.uncertain and not rule.uncertain:
            return self._estimate(over, rule).around(excess, scenario, sign=-1)
        return self._estimate(rule, over).around(excess, scenario)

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

    def _estimate(self, rule: EvaluatedRule, over: EvaluatedRule | None) -> _Estimate:
        """The sampling error of `rule`'s cost or, with `over`, of the difference in cost on the same rows.

        Each class's variance is s² / n, where s² is the variance of a row's cost (or difference in cost); with weights
        or clusters it is the sandwich estimator of Obuchowski (1997), Biometrics 53, 567–578.
        If only one of the two rules has sampling error, it must be `rule`.
        """
        key = (rule.name, over.name if over else None)
        if key not in self._estimates:
            others = [self._priced(event, over) if over else 0 * self.flags.every(event) for event in (True, False)]
            rows = [self._priced(event, rule) - other for event, other in zip((True, False), others, strict=True)]
            spread = self.flags.joint.variance_of_means(*rows)
            (events, shift), (non_events, other_shift) = (
                self._adjusted(True, rule, over, rows[0], others[0], spread.events),
                self._adjusted(False, rule, over, rows[1], others[1], spread.non_events),
            )
            # The covariance shrinks in step with the variances, so that the correlation stays within ±1.
            shrunk = events * non_events / (spread.events * spread.non_events or math.inf)
            factor = self._widening * (2 if rule.held_out or (over and over.held_out) else 1)
            between = spread.between * min(math.sqrt(shrunk), 1)
            spread = VarianceComponents(factor * events, factor * non_events, factor * between)
            self._estimates[key] = _Estimate(spread, (shift, other_shift))
        return self._estimates[key]

    def _size(self, event: bool, *rules: EvaluatedRule | None) -> float:
        """How many independent cases one class is worth, which sets the weight of an imaginary one."""
        side = self.flags.side(event)
        if self.flags.joint.simple:
            return side.units
        measured = [MeasuredOutcomes(self.flags, rule.name) for rule in rules if rule and rule.uncertain]
        sizes = [found[1] for outcomes in measured if (found := outcomes.correct_rate(event))]
        return min(sizes, default=side.units)

    @cached_property
    def _widening(self) -> float:
        """With clusters, the variance factor that turns the normal quantile into Student's."""
        if not (clusters := self.flags.joint.clusters):
            return 1.0
        from scipy.special import stdtrit  # slow to load, and seldom needed

        return float(stdtrit(max(clusters - 1, 1), 0.975) / Z) ** 2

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
