"""The few figures of a run that its manifest repeats, so that a trend over many runs need not open their results."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from rankcut.records.base import ResultModel
from rankcut.sections.limits.records import LimitResult, is_about

OverallStatus = Literal["red", "amber", "not_assessed", "partly_assessed", "no_limits", "green"]  # the gravest first


class CellCosts(ResultModel):
    scenario: str
    cost_scheme: str
    unit: str
    per_case: dict[str, float]
    """Each rule's cost over the scenario's population."""


class KeyFigures(ResultModel):
    series: str
    status: OverallStatus
    """The gravest of its limits. A red limit that fails closed is red, and `not_assessed` means that none was."""
    status_in_use: OverallStatus | None = None
    """The gravest of the limits on the rule in use, or of all if there is no champion. Null in formats 1 and 2."""
    auc: dict[str, float]
    """Each model's AUC."""
    sensitivity: dict[str, float | None]
    """Each rule's sensitivity. It is cross-validated where the threshold was chosen."""
    first_cell: CellCosts | None
    """Null, and no sensitivity is given, where outcomes are unknown or lie on one side of the cut-off."""


def key_figures(results_json: bytes) -> KeyFigures:
    """Read them from a results.json of any format. A damaged field raises pydantic's ValidationError."""
    results, costs = _StoredResults.model_validate_json(results_json), None
    costs_hold = results.decision.costs_hold
    for cell in results.decision.cells[:1] if costs_hold else ():
        per_case = {entry.rule: entry.cost / cell.population for entry in cell.costs}
        costs = CellCosts(scenario=cell.scenario, cost_scheme=cell.cost_scheme, unit=cell.unit, per_case=per_case)
    return KeyFigures(
        series=results.report.series,
        status=_overall(results.limits),
        status_in_use=_in_use(results),
        auc={model.name: model.auc for model in results.ranking.models},
        sensitivity={
            rule.name: (rule.cross_validated or rule).sensitivity for rule in results.decision.rules if costs_hold
        },
        first_cell=costs,
    )


def limits_status(limits: Sequence["LimitResult | _StoredLimit"]) -> OverallStatus:
    """The gravest status of these checks. It is green only if every one of them was assessed."""
    status = _overall(limits)
    return "partly_assessed" if status == "green" and any(m.status == "not_assessed" for m in limits) else status


def _in_use(results: "_StoredResults") -> OverallStatus | None:
    if not results.summary.fitness:
        return None
    line = next((line for line in results.summary.fitness if line.role == "in_use"), None)
    return limits_status([m for m in results.limits if not line or is_about(m, line.subject, line.model)])


def _overall(limits: Sequence["LimitResult | _StoredLimit"]) -> OverallStatus:
    found = {"red" if limit.fails_closed else limit.status for limit in limits}
    order: tuple[OverallStatus, ...] = ("red", "amber", "green", "not_assessed")
    return next((status for status in order if status in found), "no_limits")


# The parts of results.json that are read. All else is skipped, which is far quicker than opening the whole.


class _StoredPart(BaseModel, defer_build=True):
    pass


class _StoredHeading(_StoredPart):
    series: str


class _StoredLimit(_StoredPart):
    status: str
    fails_closed: bool = False
    model: str | None
    rule: str | None


class _StoredLine(_StoredPart):
    subject: str
    model: str | None
    role: str


class _StoredSummary(_StoredPart):
    fitness: Sequence[_StoredLine] = ()


class _StoredModel(_StoredPart):
    name: str
    auc: float


class _StoredRanking(_StoredPart):
    models: list[_StoredModel]


class _StoredRates(_StoredPart):
    sensitivity: float | None


class _StoredRule(_StoredRates):
    name: str
    cross_validated: _StoredRates | None


class _StoredCost(_StoredPart):
    rule: str
    cost: float


class _StoredCostCell(_StoredPart):
    scenario: str
    cost_scheme: str
    unit: str
    population: float
    costs: list[_StoredCost]


class _StoredRecommendation(_StoredPart):
    cause: str | None = None


class _StoredDecision(_StoredPart):
    rules: list[_StoredRule]
    cells: list[_StoredCostCell]
    recommendation: _StoredRecommendation | None = None
    outcomes_unknown: bool = False

    @property
    def costs_hold(self) -> bool:
        """Whether figures from the labelled rows alone can be believed, as `Decision.costs_hold` has it."""
        return not (
            self.outcomes_unknown or (self.recommendation and self.recommendation.cause == "outcomes_on_one_side")
        )


class _StoredResults(_StoredPart):
    report: _StoredHeading
    summary: _StoredSummary
    limits: list[_StoredLimit]
    ranking: _StoredRanking
    decision: _StoredDecision
