"""How many cases a rule may really flag, and whether that leaves its feasibility in doubt."""

import math

from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario
from rankcut.sections.decision.analysis.rules.confusion import MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.points import OperatingPoint
from rankcut.sections.decision.metrics import OUTCOMES
from rankcut.stats.intervals import LEVEL, wilson
from rankcut.tally.flags import Flags


def flagged_interval(rule: EvaluatedRule, scenario: ResolvedScenario, flags: Flags | None) -> Interval | None:
    """The 95% interval of the expected number flagged, or None if nothing in it was measured.

    A cross-validated rule's interval covers the in-sample one too. Its folds are held within the capacity that it
    was fitted to, so their rates alone would understate what the printed threshold flags.
    """
    if not flags:
        return None
    if not rule.uncertain:
        return _at_stated_rates(rule.point, scenario, flags)
    outcomes = MeasuredOutcomes(flags, rule.name)
    around = _at_observed_prevalence if scenario.observed else _at_stated_prevalence
    ends = [end for point in (rule.point, rule.in_sample) for end in around(point, scenario, outcomes)]
    return max(min(ends), 0.0), min(max(ends), scenario.population)


def spans_capacity(interval: Interval | None, scenario: ResolvedScenario) -> bool:
    return interval is not None and scenario.allows(interval[0]) and not scenario.allows(interval[1])


def _wilson_margins(share: float, size: float, degrees_of_freedom: float) -> tuple[float, float]:
    """How far Wilson's interval reaches below and above a share."""
    share = min(max(share, 0.0), 1.0)
    low, high = wilson(share, size, LEVEL, degrees_of_freedom)
    return max(share - low, 0.0), max(high - share, 0.0)


def _at_stated_rates(point: OperatingPoint, scenario: ResolvedScenario, flags: Flags) -> Interval | None:
    """Only an observed prevalence can be in error."""
    slope, variance = point.sensitivity - point.false_positive_rate, flags.joint.prevalence_variance
    if not (scenario.observed and slope and variance):
        return None
    size = scenario.prevalence * (1 - scenario.prevalence) / variance
    below, above = _wilson_margins(scenario.prevalence, size, (flags.joint.clusters or math.inf) - 1)
    low, high = sorted(scenario.flagged(point) + scenario.population * slope * move for move in (-below, above))
    return low, high


def _at_observed_prevalence(point: OperatingPoint, scenario: ResolvedScenario, outcomes: MeasuredOutcomes) -> Interval:
    """The share flagged is then one proportion of the whole sample."""
    flagged, share = scenario.flagged(point), outcomes.proportion(("tp", "fp"), OUTCOMES)
    assert share
    below, above = _wilson_margins(flagged / scenario.population, share[1], outcomes.degrees_of_freedom(OUTCOMES))
    return flagged - scenario.population * below, flagged + scenario.population * above


def _at_stated_prevalence(point: OperatingPoint, scenario: ResolvedScenario, outcomes: MeasuredOutcomes) -> Interval:
    """Each end lies √(a² + b² + 2ρab) from the estimate.

    Here a and b are the distances to that end of the Wilson intervals of the events and of the non-events flagged,
    and ρ is the correlation that clusters give them. Zou and Donner (2008), Statistics in Medicine 27, 1693–1702.
    """
    flags, margins = outcomes.flags, []
    for event in (True, False):
        rate = outcomes.correct_rate(event)
        assert rate
        degrees = outcomes.degrees_of_freedom(("tp", "fn") if event else ("fp", "tn"))
        of_share = _wilson_margins(point.side(event).flagged[None], rate[1], degrees)
        margins.append([scenario.cases(event) * margin for margin in of_share])
    spread = flags.joint.variance_of_means(*outcomes.coefficients(("tp", "fp")))
    correlation = spread.between / (2 * math.sqrt(spread.events * spread.non_events) or math.inf)
    below, above = (math.sqrt(max(a * a + b * b + 2 * correlation * a * b, 0.0)) for a, b in zip(*margins, strict=True))
    return scenario.flagged(point) - below, scenario.flagged(point) + above
