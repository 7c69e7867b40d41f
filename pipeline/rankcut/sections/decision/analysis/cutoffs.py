"""The cut-off table: what each model would flag, catch and cost at about ten thresholds."""

from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration, cite
from rankcut.config.schema import ModelConfig
from rankcut.sections.decision.analysis.costs.cells import scheme_assumptions
from rankcut.sections.decision.analysis.costs.chart_points import shares_on_grid
from rankcut.sections.decision.analysis.costs.grid import CostGrid
from rankcut.sections.decision.analysis.prices import Prices
from rankcut.sections.decision.analysis.rules.digits import PrintedThresholds
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.settled import comparison_of
from rankcut.sections.decision.analysis.scenarios import PROJECTION
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.analysis.workloads import ScenarioWork
from rankcut.sections.decision.records.alternatives import CutoffStep, CutoffTable
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.tolerance import at_most, difference
from rankcut.tally.boundaries import Cut
from rankcut.tally.flags import weigh_flagged
from rankcut.tally.grid import Grid, Grids
from rankcut.tally.measures import Measures
from rankcut.tally.passes import Inquiry, together
from rankcut.tally.swaps import UNKNOWN_KINDS

STEPS = 8
STEP_SIZES = [size * 10.0**power for power in range(-7, -1) for size in (1, 2, 2.5, 5)] + [0.1, 0.125]
NEAR = 0.15  # of a step: how far from its target a rounder threshold may lie
MOST_SCHEMES = 3

CUTOFFS = MethodDeclaration(
    name="Cut-off table",
    formula="Each row is a rule's own threshold or a round one. The round ones flag about equal steps of the {cases}, "
    "up to twice what the rules flag. Costs are for the scenario whose {event} rate is nearest to the sample's.",
    limits="It is in-sample and has no intervals, so its cheapest row looks better than it will be.",
    assumptions=(SAMPLE_PREVALENCE,),
)


@dataclass
class _Threshold:
    threshold: float
    boundary: Cut
    point: Shares
    rules: list[str] = field(default_factory=list)


def cutoff_tables(
    study: AnalysisInputs, grids: Grids, priced: CostGrid, printed: PrintedThresholds, outcomes_unknown: bool
) -> Inquiry[list[CutoffTable]]:
    """All models get the same steps, so that their rows can be read side by side. They are for two actions."""
    config, cites, scope = study.config, study.cites, study.scope
    if not (scope and grids and len(config.actions) == 2 and (config.rules or config.scenarios or priced.schemes)):
        return []
    sample, schemes = priced.evaluation.as_scenario(), priced.schemes[:MOST_SCHEMES]
    work = min(priced.scenarios, key=lambda work: abs(np.log(work.scenario.prevalence / sample.prevalence)))
    scenario = work.scenario
    measured = [rule for rule in priced.evaluation.rules.values() if rule.measured and rule.competes]
    targets = _targets([sample.flagged(rule.in_sample) / sample.population for rule in measured], sample.prevalence)
    shared = cite(
        *(rule.assumptions for rule in measured),
        *cites.scenarios.values(),
        *(scheme_assumptions(prices, cites) for prices in schemes),
        PROJECTION.ids,
        CUTOFFS.ids,
    )

    def table(model: ModelConfig) -> Inquiry[CutoffTable]:
        grid = grids[model.name]
        rows = _thresholds(grid, targets, measured, printed, sample.measures)
        with_unknown: list[float | None] = [None] * len(rows)
        if outcomes_unknown:
            total, *flagged = yield from weigh_flagged(scope, [row.boundary for row in rows], UNKNOWN_KINDS)
            cases = (sample.flagged(row.point) + unknown for row, unknown in zip(rows, flagged, strict=True))
            with_unknown = [float(each / (sample.population + total)) for each in cases]
        return CutoffTable(
            assumptions=cite(cites.scores[model.name], shared),
            model=model.name,
            comparison=comparison_of(model, inclusive=True),
            scenario=scenario.name,
            cost_schemes=[prices.name for prices in schemes],
            steps=_steps(grid, rows, with_unknown, sample.prevalence, work, schemes),
        )

    return [each for each in (yield from together(map(table, config.scored_models))) if each.steps]


def _targets(flag_rates: list[float], prevalence: float) -> list[float]:
    """Equal steps in the share flagged, to about twice what the rules flag or, without rules, four times the events."""
    reach = 2 * max((rate for rate in flag_rates if 0 < rate < 1), default=2 * prevalence)
    step = min(STEP_SIZES, key=lambda size: abs(np.log(size * STEPS / reach)))
    return [step * number for number in range(1, STEPS + 1) if step * number < 1]


def _thresholds(
    grid: Grid, targets: list[float], rules: list[EvaluatedRule], printed: PrintedThresholds, measures: Measures
) -> list[_Threshold]:
    """The model's rules, and the round threshold nearest to each target. Those that flag the same cases are one."""
    model, found = grid.settings.model, []
    for rule in rules:
        cut = rule.settled.boundaries[0] if rule.settled else None
        if rule.settled and isinstance(cut, Cut) and cut.model == model and cut.threshold is not None:
            found.append(_Threshold(printed.of_rule(rule.settled)[None][0] or 0.0, cut, rule.in_sample, [rule.name]))
    points = sorted({_roundest_near(grid, at, NEAR * targets[0]) for at in targets if len(grid.cases) > 2})
    for point in [point for point in points if not any(_is_too_near(grid, point, rule.point) for rule in found)]:
        threshold = grid.threshold(point)
        cut = Cut(model, ">=" if grid.settings.sign > 0 else "<=", grid.scope.as_stored(model, threshold))
        found.append(_Threshold(threshold, cut, shares_on_grid(grid, point, measures)))
    distinct: list[_Threshold] = []
    for candidate in found:
        if same := next((kept for kept in distinct if not any(_gain(kept.point, candidate.point))), None):
            same.rules += candidate.rules
        else:
            distinct.append(candidate)
    return sorted(distinct, key=lambda kept: kept.point.sensitivity + kept.point.false_positive_rate)


def _is_too_near(grid: Grid, point: int, rule: Shares) -> bool:
    """Whether the marginal event rate between a point and a rule would describe fewer than `min_group` cases."""
    events, non_events = (float(weight[-1]) for weight in grid.weight)
    flag_rate = (rule.sensitivity * events + rule.false_positive_rate * non_events) / (events + non_events)
    cases = abs(np.interp(flag_rate, grid.flag_rate, grid.cases) - grid.cases[point])
    return bool(round(cases) < grid.settings.min_group)


def _roundest_near(grid: Grid, flag_rate: float, tolerance: float) -> int:
    """Of the grid's inner points that flag about this share of the cases, the one whose threshold has fewest digits."""
    distances = np.abs(grid.flag_rate - flag_rate).round(12)
    distances[[0, -1]] = np.inf
    near: list[int] = np.flatnonzero(distances <= max(tolerance, distances.min())).tolist()
    return min(near, key=lambda point: (_digits(grid.threshold(point)), distances[point]))


def _digits(number: float) -> int:
    return len(Decimal(repr(number)).normalize().as_tuple().digits)


def _gain(before: Shares, after: Shares) -> tuple[float, float]:
    """The further shares of the events, and of the non-events, that `after` flags."""
    return (
        difference(after.sensitivity, before.sensitivity),
        difference(after.false_positive_rate, before.false_positive_rate),
    )


def _steps(
    grid: Grid,
    thresholds: list[_Threshold],
    with_unknown: list[float | None],
    prevalence: float,
    work: ScenarioWork,
    schemes: list[Prices],
) -> list[CutoffStep]:
    # Past the capacity, the riskiest are worked whatever the threshold. Their cost is a full rule's, or the grid's.
    scenario, own = work.scenario, (work.workloads[name] for row in thresholds for name in row.rules)
    every, capacity = shares_on_grid(grid, np.arange(len(grid.cases)), scenario.measures), scenario.capacities[1]
    when_full = [float(np.interp(capacity, scenario.flagged(every), each.cost(every, scenario))) for each in schemes]
    if full := next((workload for workload in own if not workload.fits), None):
        when_full = [each.cost(full.in_sample, scenario) for each in schemes]

    def cases(of_events: float, of_non_events: float) -> float:
        return min(prevalence * of_events + (1 - prevalence) * of_non_events, 1.0)

    def event_rate(of_events: float, of_non_events: float) -> float | None:
        return prevalence * of_events / cases(of_events, of_non_events) if of_events or of_non_events else None

    steps: list[CutoffStep] = []
    for index, row in enumerate(thresholds):
        point = row.point
        flagged = point.sensitivity, point.false_positive_rate
        passed = difference(1, flagged[0]), difference(1, flagged[1])
        fits = bool(at_most(scenario.flagged(point), capacity))
        steps.append(
            CutoffStep(
                threshold=row.threshold,
                rules=row.rules,
                flag_rate=cases(*flagged),
                flag_rate_with_unknown=with_unknown[index],
                pass_rate=cases(*passed),
                event_rate_passed=event_rate(*passed),
                marginal_event_rate=event_rate(*(_gain(thresholds[index - 1].point, point) if index else flagged)),
                sensitivity=point.sensitivity,
                costs=[prices.cost(point, scenario) for prices in schemes] if fits else when_full,
                within_capacity=fits,
            )
        )
    return steps
