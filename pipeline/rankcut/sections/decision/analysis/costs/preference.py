"""Which rule is preferred, and how far one assumption can move before another takes over."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.config.schema import EVERYBODY, NOBODY
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.records.costs import Robustness, TippingCause, TippingPoint
from rankcut.stats.tolerance import RELATIVE, at_most

TIPPING_POINTS = MethodDeclaration(
    name="Tipping points",
    formula="Cost and the number flagged are linear in prevalence, in the cost ratio and in each rate. A tipping point "
    "is the nearest value at which another feasible rule becomes cheaper, or the preferred rule passes the capacity. "
    "For sensitivity and specificity, only the preferred rule's rate falls.",
    limits="One thing moves at a time, thresholds stay where they are, and sampling error is left out.",
)


@dataclass(frozen=True)
class CostedRule:
    """A rule's cost and volume in one cell, with the rates and per-case costs that they follow from."""

    name: str
    cost: float
    gross: float  # costs and benefits before they cancel: the scale of any rounding error
    flagged: float
    event_cost: float  # per event
    non_event_cost: float
    sensitivity: float
    false_positive_rate: float

    def costs_the_same(self, other: "CostedRule") -> bool:
        return abs(self.cost - other.cost) <= RELATIVE * max(self.gross, other.gross)


def prefer(costed_rules: list[CostedRule], scenario: ResolvedScenario) -> CostedRule:
    """The cheapest within capacity. A tie goes to the one that flags fewer, then to a baseline, then to the first."""
    feasible = [rule for rule in costed_rules if scenario.allows(rule.flagged)]
    cheapest = min(feasible, key=lambda rule: rule.cost)
    tied = [rule for rule in feasible if rule.costs_the_same(cheapest)]
    fewest = min(rule.flagged for rule in tied)
    return min((s for s in tied if at_most(s.flagged, fewest)), key=lambda s: s.name not in (NOBODY, EVERYBODY))


Slopes = Mapping[str, tuple[float, float]]  # by rule: the change in cost and in cases flagged; absent means none


def _while_negative(value: float, slope: float) -> tuple[float, float]:
    """The t ≥ 0 for which value + slope × t is below 0."""
    if slope == 0:
        return 0.0, math.inf if value < 0 else 0.0
    return (max(-value / slope, 0.0), math.inf) if slope < 0 else (0.0, -value / slope)


@dataclass(frozen=True)
class TippingSearch:
    """Finds the tipping points of one cell's preferred rule."""

    preferred: CostedRule
    rivals: list[CostedRule]  # rules that could be preferred, and that flag other rows than the preferred one
    nobody: CostedRule
    everybody: CostedRule
    scenario: ResolvedScenario

    def robustness(self, ratio: float | None) -> Robustness:
        """The nearest tipping point in each direction. `ratio` is the cell's cost ratio."""
        best, everyone, scenario = self.preferred, [self.preferred, *self.rivals], self.scenario
        size, events, non_events = scenario.population, scenario.cases(True), scenario.cases(False)
        by_prevalence = {
            s.name: (size * (s.event_cost - s.non_event_cost), size * (s.sensitivity - s.false_positive_rate))
            for s in everyone
        }
        by_ratio = {s.name: (events * s.event_cost / ratio, 0.0) for s in everyone} if ratio and ratio > 0 else {}
        sensitivity, specificity = best.sensitivity, 1 - best.false_positive_rate
        by_sensitivity, by_specificity = {}, {}
        if best.name not in (NOBODY, EVERYBODY):  # a baseline's rates cannot fall
            if sensitivity:
                by_sensitivity[best.name] = (events * (best.event_cost - self.nobody.event_cost) / sensitivity, events)
            if specificity:
                saved = best.non_event_cost - self.everybody.non_event_cost
                by_specificity[best.name] = (non_events * saved / specificity, -non_events)
        return Robustness(
            prevalence_below=self.tip(by_prevalence, scenario.prevalence, 0.0),
            prevalence_above=self.tip(by_prevalence, scenario.prevalence, 1.0),
            cost_ratio_below=self.tip(by_ratio, ratio or 0.0, 0.0),
            cost_ratio_above=self.tip(by_ratio, ratio or 0.0, math.inf),
            sensitivity_below=self.tip(by_sensitivity, sensitivity, 0.0),
            specificity_below=self.tip(by_specificity, specificity, 0.0),
        )

    def tip(self, slopes: Slopes, start: float, end: float) -> TippingPoint | None:
        """Move a value from `start` towards `end`, and find where the preferred rule first loses."""
        if not slopes:
            return None
        best, sign, reach = self.preferred, math.copysign(1, end - start), abs(end - start) * (1 - 1e-9)
        room = self.scenario.capacity * (1 + RELATIVE) or math.ulp(0)
        best_cost_slope, best_flag_slope = slopes[best.name]
        losing: list[tuple[float, float, TippingCause]] = [
            (*_while_negative(room - best.flagged, -sign * best_flag_slope), "over_capacity")
        ]
        for rival in self.rivals:
            cost_slope, flag_slope = slopes.get(rival.name, (0.0, 0.0))
            closing = (
                0.0 if math.isclose(cost_slope, best_cost_slope, rel_tol=RELATIVE) else cost_slope - best_cost_slope
            )
            cheaper = _while_negative(0.0 if rival.costs_the_same(best) else rival.cost - best.cost, sign * closing)
            feasible = _while_negative(rival.flagged - room, sign * flag_slope)
            cause: TippingCause = "within_capacity" if feasible[0] > cheaper[0] else "cost"
            losing.append((max(cheaper[0], feasible[0]), min(cheaper[1], feasible[1]), cause))
        spans = [(begins, min(ends, reach), cause) for begins, ends, cause in losing if begins < min(ends, reach)]
        if not spans:
            return None
        begins, ends, cause = min(spans)
        beyond = sign * (begins + min((ends - begins) / 2, 1e-7 * (abs(start) + begins)))
        moved = [
            replace(rival, cost=rival.cost + beyond * slope[0], flagged=rival.flagged + beyond * slope[1])
            for rival in self.rivals
            for slope in [slopes.get(rival.name, (0.0, 0.0))]
        ]
        has_feasible = any(self.scenario.allows(rival.flagged) for rival in moved)
        successor = prefer(moved, self.scenario).name if has_feasible else NOBODY
        return TippingPoint(value=start + sign * begins, successor=successor, cause=cause)
