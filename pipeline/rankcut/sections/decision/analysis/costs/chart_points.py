"""The points of the decision charts: cost against threshold, and the ROC plane with its equal-cost lines."""

import numpy as np

from rankcut.config.costs import CostSchemeConfig
from rankcut.sections.decision.analysis.costs.cells import ModelThresholds
from rankcut.sections.decision.analysis.costs.cost import ResolvedScenario, cost
from rankcut.sections.decision.analysis.rules.points import OperatingPoint
from rankcut.sections.decision.analysis.rules.search import cheapest
from rankcut.sections.decision.records.charts import CostCurve, EqualCostLine, ReachableRates
from rankcut.sections.decision.records.costs import Cell
from rankcut.tally.drawing import knots_to_draw, points

CELLS_DRAWN = 6


def cost_curve(
    model: ModelThresholds, scheme: CostSchemeConfig, scenario: ResolvedScenario, ids: list[str]
) -> CostCurve:
    positions = np.union1d(knots_to_draw(model.curve), [cheapest(model.candidates, scheme, scenario)])[1:]
    thresholds = np.array([model.at(position) for position in positions])
    drawn = points(thresholds, cost(model.candidates.point(positions), scheme, scenario))
    return CostCurve(
        assumptions=ids, scenario=scenario.name, cost_scheme=scheme.name, model=model.model, points=sorted(drawn)
    )


def reachable_rates(model: ModelThresholds, ids: list[str]) -> ReachableRates:
    point = model.candidates.point(knots_to_draw(model.curve))
    drawn = points(np.append(point.false_positive_rate, 1), np.append(point.sensitivity, 1))
    return ReachableRates(assumptions=ids, model=model.model, points=drawn)


def equal_cost_line(cell: Cell, ratio: float, through: OperatingPoint) -> EqualCostLine:
    slope = (1 - cell.prevalence) / (cell.prevalence * ratio)
    x, y = through.false_positive_rate, through.sensitivity
    ends = np.array([max(0.0, x - y / slope), min(1.0, x + (1 - y) / slope)])
    return EqualCostLine(
        assumptions=cell.assumptions,
        scenario=cell.scenario,
        cost_scheme=cell.cost_scheme,
        rule=cell.preferred,
        points=points(ends, np.round(y + slope * (ends - x), 9).clip(0, 1)),
    )
