"""The records of the scenarios, and of what each rule would do in them."""

import math
from collections.abc import Sequence

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.records.base import Interval
from rankcut.sections.decision.analysis.queues import FULL_QUEUES
from rankcut.sections.decision.analysis.rules.confusion import ExpectedOutcomes, MeasuredOutcomes
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.scenarios import PROJECTION, ResolvedScenario
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.sections.decision.metrics import OUTCOMES
from rankcut.sections.decision.records.costs import ActionLoad, Projection, Scenario
from rankcut.sections.metric import metric_fields
from rankcut.stats.intervals import LEVEL, wilson
from rankcut.tally.flags import Flags
from rankcut.tally.measures import EVENTS, NON_EVENTS


def scenario_record(scenario: ResolvedScenario, actions: Sequence[str], cites: Citations) -> Scenario:
    capacities = {name: size for name, size in zip(actions, scenario.capacities, strict=True) if math.isfinite(size)}
    return Scenario(
        assumptions=cites.scenarios[scenario.name],
        name=scenario.name,
        prevalence=scenario.prevalence,
        population=scenario.population,
        capacity=capacities.get(actions[1]),
        capacities=capacities,
        prevalence_range=scenario.prevalence_range,
    )


def projection(
    work: ScenarioWork, name: str, flags: Flags | None, actions: Sequence[str], cites: Citations
) -> Projection:
    """`flags` are those before any capacity."""
    scenario, rule, workload = work.scenario, work.rules[name], work.workloads[name]
    outcomes = ExpectedOutcomes.at(rule.shares, scenario.cases(True), scenario.cases(False))
    interval = _flagged_interval(rule, scenario, flags)
    done = workload.shares.by_action * scenario.weights()
    further = cite(cites.variance if interval else [], FULL_QUEUES.ids if workload.is_queued else [])
    return Projection(
        assumptions=cite(rule.assumptions, cites.scenarios[scenario.name], PROJECTION.ids, further),
        scenario=scenario.name,
        rule=name,
        flagged=scenario.flagged(rule.shares),
        flagged_interval=interval,
        within_capacity=workload.fits,
        actions=[
            ActionLoad(action=action, load=load, overflow=overflow, events=own[EVENTS], non_events=own[NON_EVENTS])
            for action, load, overflow, own in zip(actions, workload.loads, workload.overflow, done, strict=True)
        ],
        **{str(key): count for key, count in outcomes.counts.items()},
        **metric_fields(Projection, outcomes),
    )


def _flagged_interval(rule: EvaluatedRule, scenario: ResolvedScenario, flags: Flags | None) -> Interval | None:
    """The 95% interval of the expected number flagged, or None if nothing in it was measured.

    A cross-validated rule's interval covers the in-sample one too. Its folds are held within the capacity that it
    was fitted to, so their rates alone would understate what the printed threshold flags.
    """
    if not flags:
        return None
    if not rule.uncertain:
        return _at_stated_rates(rule.shares, scenario, flags)
    outcomes = MeasuredOutcomes(flags, rule.name)
    around = _at_observed_prevalence if scenario.observed else _at_stated_prevalence
    ends = [end for point in (rule.shares, rule.in_sample) for end in around(point, scenario, outcomes)]
    return max(min(ends), 0.0), min(max(ends), scenario.population)


def _wilson_margins(share: float, size: float, degrees_of_freedom: float) -> tuple[float, float]:
    """How far Wilson's interval reaches below and above a share."""
    share = min(max(share, 0.0), 1.0)
    low, high = wilson(share, size, LEVEL, degrees_of_freedom)
    return max(share - low, 0.0), max(high - share, 0.0)


def _at_stated_rates(point: Shares, scenario: ResolvedScenario, flags: Flags) -> Interval | None:
    """Only an observed prevalence can be in error."""
    slope, variance = point.sensitivity - point.false_positive_rate, flags.joint.prevalence_variance
    if not (scenario.observed and slope and variance):
        return None
    size = scenario.prevalence * (1 - scenario.prevalence) / variance
    below, above = _wilson_margins(scenario.prevalence, size, (flags.joint.clusters or math.inf) - 1)
    low, high = sorted(scenario.flagged(point) + scenario.population * slope * move for move in (-below, above))
    return low, high


def _at_observed_prevalence(point: Shares, scenario: ResolvedScenario, outcomes: MeasuredOutcomes) -> Interval:
    """The share flagged is then one proportion of the whole sample."""
    flagged, share = scenario.flagged(point), outcomes.proportion(("tp", "fp"), OUTCOMES)
    assert share
    below, above = _wilson_margins(flagged / scenario.population, share[1], outcomes.degrees_of_freedom(OUTCOMES))
    return flagged - scenario.population * below, flagged + scenario.population * above


def _at_stated_prevalence(point: Shares, scenario: ResolvedScenario, outcomes: MeasuredOutcomes) -> Interval:
    """Each end lies √(a² + b² + 2ρab) from the estimate.

    Here a and b are the distances to that end of the Wilson intervals of the events and of the non-events flagged,
    and ρ is the correlation that clusters give them. Zou and Donner (2008), Statistics in Medicine 27, 1693–1702.
    """
    flags, margins = outcomes.flags, []
    for event in (True, False):
        rate = outcomes.correct_rate(event)
        assert rate
        degrees = outcomes.degrees_of_freedom(("tp", "fn") if event else ("fp", "tn"))
        of_share = _wilson_margins(point.flagged(EVENTS if event else NON_EVENTS), rate[1], degrees)
        margins.append([scenario.cases(event) * margin for margin in of_share])
    spread = flags.joint.variance_of_means(*outcomes.coefficients(("tp", "fp")))
    correlation = spread.between / (2 * math.sqrt(spread.events * spread.non_events) or math.inf)
    below, above = (math.sqrt(max(a * a + b * b + 2 * correlation * a * b, 0.0)) for a, b in zip(*margins, strict=True))
    return scenario.flagged(point) - below, scenario.flagged(point) + above
