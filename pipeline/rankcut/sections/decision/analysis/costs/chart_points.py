"""The points of the decision charts: cost against threshold and against capacity, and the ROC plane."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.sections.decision.analysis.costs.cells import PricedCell, scheme_assumptions
from rankcut.sections.decision.analysis.queues import Queues
from rankcut.sections.decision.analysis.rules.evaluated import EvaluatedRule, Evaluation
from rankcut.sections.decision.analysis.scenarios import PROJECTION
from rankcut.sections.decision.analysis.shares import Shares
from rankcut.sections.decision.records.charts import CapacityCurve, CostCurve, EqualCostLine, QueueCurve, ReachableRates
from rankcut.stats.tolerance import RELATIVE
from rankcut.tally.grid import Grid, Grids, rounded_points
from rankcut.tally.measures import COUNTS, EVENTS, NON_EVENTS, UNLABELLED, Measures
from rankcut.tally.sorting import Floats, Places

CELLS_DRAWN = 6
QUEUE_STEPS = 16
CAPACITY_STEPS = 24


def shares_on_grid(grid: Grid, at: Places | int, measures: Measures) -> Shares:
    """Of a rule that flags up to one of the grid's points, or up to each of several."""
    sums = np.zeros((len(grid.cases), len(measures)))
    for event in (True, False):
        columns = [grid.weight.of(event), *(grid.amounts.of(event)[name] for name in measures.amounts(event))]
        sums[:, measures.places(event)] = np.transpose(columns)
    return Shares.from_sums(sums[at][..., None, :], sums[-1], measures)


def cost_curves(grids: Grids, cells: Sequence[PricedCell], cites: Citations) -> Iterator[CostCurve]:
    drawn = {model: grid.drawn()[1:] for model, grid in grids.items() if not grid.too_small}
    thresholds = {model: np.array(list(map(grids[model].threshold, at))) for model, at in drawn.items() if cells}
    for cell in cells[:CELLS_DRAWN]:
        setting = cite(cites.scenarios[cell.scenario.name], scheme_assumptions(cell.prices, cites), PROJECTION.ids)
        for model, at in drawn.items():
            costs = cell.prices.cost(shares_on_grid(grids[model], at, cell.prices.measures), cell.scenario)
            yield CostCurve(
                assumptions=cite(cites.scores[model], setting),
                scenario=cell.scenario.name,
                cost_scheme=cell.prices.name,
                model=model,
                points=sorted(rounded_points(thresholds[model], costs)),
            )


def reachable_rates(grids: Grids, cites: Citations) -> Iterator[ReachableRates]:
    for model, grid in grids.items():
        if len(at := grid.drawn()):
            drawn = rounded_points(grid.false_positive_rate[at], grid.sensitivity[at])
            yield ReachableRates(assumptions=cites.scores[model], model=model, points=drawn)


def equal_cost_lines(cells: Sequence[PricedCell]) -> Iterator[EqualCostLine]:
    """A rule whose queue is full is not costed at its own point, so no line goes through it."""
    plain = (c for c in cells if c.cost_ratio and not c.prices.scheme.per_case and c.work.workloads[c.preferred].fits)
    for cell in list(plain)[:CELLS_DRAWN]:
        through, prevalence = cell.work.rules[cell.preferred].shares, cell.scenario.prevalence
        slope = (1 - prevalence) / (prevalence * (cell.cost_ratio or 1))
        x, y = through.false_positive_rate, through.sensitivity
        ends = np.array([max(0.0, x - y / slope), min(1.0, x + (1 - y) / slope)])
        yield EqualCostLine(
            assumptions=cell.assumptions,
            scenario=cell.scenario.name,
            cost_scheme=cell.prices.name,
            rule=cell.preferred,
            points=rounded_points(ends, np.round(y + slope * (ends - x), 9).clip(0, 1)),
        )


def published_queues(rule: EvaluatedRule, grids: Grids, evaluation: Evaluation, min_group: int) -> Queues:
    """An exact point in a queue, less a point of one of the model's curves, could be a single case.

    So the queues of plain thresholds have their points on the model's grid, and the others are blurred.
    """
    if not (rule.settled and rule.settled.is_plain_threshold):
        return _blurred(rule.queues, evaluation.totals, min_group)
    grid, whole = grids[rule.settled.spec.model_name or ""], rule.shares.by_action[:, None]
    flagged = shares_on_grid(grid, grid.drawn(), evaluation.measures).by_action[:, 1]
    stronger = rule.in_sample.by_action[::-1].cumsum(axis=0)[::-1] - rule.in_sample.by_action
    inner = (flagged - stronger[:, None]).clip(0, whole)
    # The grid has no rows without an outcome. They are taken to lie along the queue as the others do.
    cases = evaluation.totals[:UNLABELLED]
    inner[..., UNLABELLED] = (
        whole[..., UNLABELLED] * (inner[..., :UNLABELLED] @ cases) / np.maximum(whole[..., :UNLABELLED] @ cases, 1e-300)
    )
    return replace(rule.queues, running=np.concatenate([0 * whole, inner, whole], axis=1))


def _blurred(queues: Queues, totals: Floats, min_group: int) -> Queues:
    """A few points, each an average over a stretch of the line, and rounded to whole cases."""
    cases = np.maximum(totals[:COUNTS], 1)
    along = queues.running[1:, :, :COUNTS].sum(axis=0) @ cases
    steps = int(min(QUEUE_STEPS, along[-1] // (2 * max(min_group, 1))))
    if steps < 2 or queues.running.shape[1] == 2:
        return replace(queues, running=queues.running[:, [0, -1]])
    # Most is saved at the head of a queue, so the points lie closer there.
    centres = along[-1] * (np.arange(1, steps) / steps) ** (1.5 if along[-1] > 400 * min_group else 1)
    half = np.diff(centres, prepend=0) / 2
    places = centres[:, None] + half[:, None] * np.linspace(-1, 1, 9)
    inner = np.array([[np.interp(places, along, each).mean(axis=1) for each in own.T] for own in queues.running])
    inner = inner.swapaxes(1, 2)
    inner[..., :COUNTS] = (inner[..., :COUNTS] * cases).round() / cases
    inner[..., COUNTS:] = np.vectorize(lambda value: float(f"{value:.3g}"), otypes=[float])(inner[..., COUNTS:])
    whole = queues.running[:, -1:]
    return replace(queues, running=np.concatenate([0 * whole, np.minimum(inner, whole), whole], axis=1))


def queue_curves(
    rule: EvaluatedRule, queues: Queues, actions: Sequence[str], measures: Measures, cites: Citations
) -> Iterator[QueueCurve]:
    """A rule's curves share their points, so that one queue's overflow can be placed among another's cases."""
    moves = np.append(True, (np.diff(queues.running[1:, :, :COUNTS], axis=1) > RELATIVE).any(axis=(0, 2)))
    moves[-1] |= moves.sum() < 2  # an empty queue has two ends too
    for action in (action for action in range(1, len(actions)) if queues.uses[action]):
        columns = queues.running[action, moves].T.tolist()
        of_events, of_non_events = (
            {name: columns[measures.place(event, name)] for name in measures.amounts(event)} for event in (True, False)
        )
        yield QueueCurve(
            assumptions=cite(rule.assumptions, cites.sample if len(measures) > COUNTS else []),  # for mean amounts
            rule=rule.name,
            action=actions[action],
            events=columns[EVENTS],
            non_events=columns[NON_EVENTS],
            event_amounts=of_events,
            non_event_amounts=of_non_events,
        )


def capacity_curves(cells: Sequence[PricedCell], queues: dict[str, Queues]) -> Iterator[CapacityCurve]:
    """In the first cell with a full queue, or else with a capacity, for the action that overflows most."""
    limited = [cell for cell in cells if cell.scenario.has_capacity]
    if not (limited and queues):
        return
    cell = next((each for each in limited if not all(each.work.workloads[name].fits for name in queues)), limited[0])
    scenario, workloads = cell.scenario, [cell.work.workloads[name] for name in queues]
    loads, stated = np.max([each.loads for each in workloads], axis=0), np.array(scenario.capacities)
    action = int((loads - stated).argmax())
    capacities = np.tile(stated, (CAPACITY_STEPS + 1, 1))
    reach = max(1.5 * stated[action], min(1.1 * loads[action], 3 * stated[action] or np.inf)) or 1.0
    capacities[:, action] = np.linspace(0, reach, CAPACITY_STEPS + 1)
    for name, own in queues.items():
        costs = cell.prices.cost(own.work(scenario.load_weights(), capacities).shares, scenario)
        yield CapacityCurve(
            assumptions=cite(cell.assumptions, cell.work.rules[name].assumptions),
            scenario=scenario.name,
            cost_scheme=cell.prices.name,
            action=cell.prices.actions[action],
            rule=name,
            points=rounded_points(capacities[:, action], costs),
        )
