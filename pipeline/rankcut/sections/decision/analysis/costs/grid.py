"""The grid: every rule carried to every scenario, and priced under every cost scheme."""

from collections.abc import Sequence
from dataclasses import dataclass

from rankcut.sections.decision.analysis.costs.cells import PricedCell, price_cells
from rankcut.sections.decision.analysis.prices import Prices, price_schemes
from rankcut.sections.decision.analysis.rules.evaluated import Evaluation
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario
from rankcut.sections.decision.analysis.workloads import ScenarioWork, work_scenarios
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.passes import Inquiry, Scope


@dataclass(frozen=True)
class CostGrid:
    evaluation: Evaluation
    scenarios: list[ScenarioWork]
    schemes: list[Prices]
    cells: list[PricedCell]


def price_grid(
    study: AnalysisInputs, scope: Scope | None, evaluation: Evaluation, scenarios: Sequence[ResolvedScenario]
) -> Inquiry[CostGrid]:
    worked = yield from work_scenarios(scope, evaluation.rules, scenarios, evaluation.flags)
    schemes = list(price_schemes(study.config).values())
    return CostGrid(evaluation, worked, schemes, list(price_cells(evaluation, worked, schemes, study.cites)))
