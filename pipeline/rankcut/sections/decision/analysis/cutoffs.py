"""The cut-off table: what each model would flag, catch and cost at about ten thresholds."""

from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from rankcut.assumptions.declarations import SAMPLE_PREVALENCE, MethodDeclaration, cite
from rankcut.assumptions.settings import Citations
from rankcut.config.costs import CostSchemeConfig
from rankcut.config.schema import Config
from rankcut.sections.decision.analysis.costs.cost import COST, PER_CASE_COST, PROJECTION, ResolvedScenario, cost
from rankcut.sections.decision.analysis.rules.cuts import comparison_of
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule
from rankcut.sections.decision.analysis.rules.points import ClassShares, OperatingPoint
from rankcut.sections.decision.records.alternatives import CutoffStep, CutoffTable
from rankcut.stats.tolerance import difference
from rankcut.tally.grid import Grid, Grids

STEPS = 8
STEP_SIZES = [size * 10.0**power for power in range(-7, -1) for size in (1, 2, 2.5, 5)] + [0.1, 0.125]
NEAR = 0.15  # of a step: how far from its target a rounder threshold may lie
MOST_SCHEMES = 3

CUTOFFS = MethodDeclaration(
    name="Cut-off table",
    formula="Each row is a rule's own threshold or a round one. The round ones flag about equal steps of the {cases}, "
    "up to twice what the rules flag. Costs are for the scenario whose prevalence is nearest to the sample's.",
    limits="It is in-sample and has no intervals, so its cheapest row looks better than it will be.",
    assumptions=(SAMPLE_PREVALENCE,),
)


@dataclass
class _Threshold:
    threshold: float
    point: OperatingPoint
    rules: list[str] = field(default_factory=list)


def operating_point(grid: Grid, point: int) -> OperatingPoint:
    """The shares of each class, and of its amounts, that are flagged at one of the grid's points."""

    def shares(event: bool) -> ClassShares:
        sums = {None: grid.weight.of(event), **grid.amounts.of(event)}
        flagged, totals = ({key: float(line[at]) for key, line in sums.items()} for at in (point, -1))
        return ClassShares.from_sums(flagged, totals)

    return OperatingPoint(shares(True), shares(False))


def cutoff_tables(
    config: Config, grids: Grids, rules: list[EvaluatedRule], scenarios: list[ResolvedScenario], cites: Citations
) -> list[CutoffTable]:
    """All models get the same steps, so that their rows can be read side by side."""
    if not grids:
        return []
    events, non_events = (float(weight[-1]) for weight in next(iter(grids.values())).weight)
    prevalence, schemes = events / (events + non_events), list(config.cost_schemes[:MOST_SCHEMES])
    scenario = min(scenarios, key=lambda scenario: abs(np.log(scenario.prevalence / prevalence)))
    measured = [rule for rule in rules if rule.measured]
    targets = _targets([rule.record.flag_rate or 0.0 for rule in measured], prevalence)
    shared = cite(
        *(rule.assumptions for rule in measured),
        *cites.scenarios.values(),
        *(cites.schemes[s.name] + COST.ids + (PER_CASE_COST.ids if s.per_case else []) for s in schemes),
        PROJECTION.ids,
        CUTOFFS.ids,
        cites.pooling,
    )
    tables = [
        CutoffTable(
            assumptions=cite(cites.scores[model.name], shared),
            model=model.name,
            comparison=comparison_of(model, inclusive=True),
            scenario=scenario.name,
            cost_schemes=[scheme.name for scheme in schemes],
            steps=_steps(_thresholds(grids[model.name], targets, measured), prevalence, scenario, schemes),
        )
        for model in config.scored_models
    ]
    return [table for table in tables if table.steps]


def _targets(flag_rates: list[float], prevalence: float) -> list[float]:
    """Equal steps in the share flagged, to about twice what the rules flag or, without rules, four times the events."""
    reach = 2 * max((rate for rate in flag_rates if 0 < rate < 1), default=2 * prevalence)
    step = min(STEP_SIZES, key=lambda size: abs(np.log(size * STEPS / reach)))
    return [step * number for number in range(1, STEPS + 1) if step * number < 1]


def _thresholds(grid: Grid, targets: list[float], rules: list[EvaluatedRule]) -> list[_Threshold]:
    """The model's rules, and the round threshold nearest to each target. Those that flag the same cases are one."""
    found = [
        _Threshold(rule.record.threshold, rule.in_sample, [rule.name])
        for rule in rules
        if rule.record.model == grid.settings.model and rule.record.threshold is not None
    ]
    if len(grid.cases) > 2:
        points = sorted({_roundest_near(grid, target, NEAR * targets[0]) for target in targets})
        found += [
            _Threshold(grid.threshold(point), operating_point(grid, point))
            for point in points
            if not any(_is_too_near(grid, point, rule.point) for rule in found)
        ]
    distinct: list[_Threshold] = []
    for candidate in found:
        if same := next((kept for kept in distinct if not any(_gain(kept.point, candidate.point))), None):
            same.rules += candidate.rules
        else:
            distinct.append(candidate)
    return sorted(distinct, key=lambda kept: kept.point.sensitivity + kept.point.false_positive_rate)


def _is_too_near(grid: Grid, point: int, rule: OperatingPoint) -> bool:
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


def _gain(before: OperatingPoint, after: OperatingPoint) -> tuple[float, float]:
    """The further shares of the events, and of the non-events, that `after` flags."""
    return (
        difference(after.sensitivity, before.sensitivity),
        difference(after.false_positive_rate, before.false_positive_rate),
    )


def _steps(
    thresholds: list[_Threshold], prevalence: float, scenario: ResolvedScenario, schemes: list[CostSchemeConfig]
) -> list[CutoffStep]:
    def cases(of_events: float, of_non_events: float) -> float:
        return min(prevalence * of_events + (1 - prevalence) * of_non_events, 1.0)

    def event_rate(of_events: float, of_non_events: float) -> float | None:
        return prevalence * of_events / cases(of_events, of_non_events) if of_events or of_non_events else None

    steps: list[CutoffStep] = []
    for index, row in enumerate(thresholds):
        point = row.point
        flagged = point.sensitivity, point.false_positive_rate
        passed = difference(1, flagged[0]), difference(1, flagged[1])
        steps.append(
            CutoffStep(
                threshold=row.threshold,
                rules=row.rules,
                flag_rate=cases(*flagged),
                pass_rate=cases(*passed),
                event_rate_passed=event_rate(*passed),
                marginal_event_rate=event_rate(*(_gain(thresholds[index - 1].point, point) if index else flagged)),
                sensitivity=point.sensitivity,
                costs=[cost(point, scheme, scenario) for scheme in schemes],
                within_capacity=scenario.allows(scenario.flagged(point)),
            )
        )
    return steps
