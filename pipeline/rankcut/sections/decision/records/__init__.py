"""What each rule flags, and what that costs. No AUC appears here."""

from pydantic import Field

from rankcut.config.policies import DEFAULT_ACTIONS
from rankcut.records.base import ResultModel, retired
from rankcut.sections.decision.records.alerts import RuleAlerts
from rankcut.sections.decision.records.alternatives import CutoffTable, Swap
from rankcut.sections.decision.records.champion import (
    CutOffRate,
    Recommendation,
    Retune,
    Saving,
    SinceChange,
    ThresholdMove,
    UnknownOutcomes,
)
from rankcut.sections.decision.records.charts import (
    CapacityCurve,
    CostCurve,
    EqualCostLine,
    PreferenceMap,
    QueueCurve,
    ReachableRates,
    RulePoint,
)
from rankcut.sections.decision.records.costs import (
    BreakEvenCostRatio,
    BreakEvenPrevalence,
    Cell,
    CostScheme,
    Projection,
    Regret,
    Scenario,
)
from rankcut.sections.decision.records.rules import CarryOver, DecisionSlice, NetBenefit, Rule, SliceCost


class Decision(ResultModel):
    champion: str | None = None
    """The name of the rule in use."""
    outcomes_unknown: bool = False
    """Rows with no outcome are unlike the labelled ones, so the labelled rows alone give no true rate or saving."""
    actions: list[str] = Field(default_factory=lambda: list(DEFAULT_ACTIONS))
    """Mildest first."""
    rules: list[Rule]
    scenarios: list[Scenario] = Field(default_factory=list)
    cost_schemes: list[CostScheme] = Field(default_factory=list)
    projections: list[Projection] = Field(default_factory=list)
    cells: list[Cell] = Field(default_factory=list)
    break_even_cost_ratios: list[BreakEvenCostRatio] = Field(default_factory=list)
    break_even_prevalences: list[BreakEvenPrevalence] = Field(default_factory=list)
    regrets: list[Regret] = Field(default_factory=list)
    preference_map: PreferenceMap | None = None
    further_preference_maps: list[PreferenceMap] = Field(default_factory=list)
    """For the cells with another capacity, or other per-case costs."""
    cost_curves: list[CostCurve] = Field(default_factory=list)
    reachable_rates: list[ReachableRates] = Field(default_factory=list)
    operating_points: list[RulePoint] = Field(default_factory=list)
    equal_cost_lines: list[EqualCostLine] = Field(default_factory=list)
    queues: list[QueueCurve] = Field(default_factory=list)
    capacity_curves: list[CapacityCurve] = Field(default_factory=list)
    net_benefit: list[NetBenefit] = Field(default_factory=list)
    slices: list[DecisionSlice] = Field(default_factory=list)
    slice_costs: list[SliceCost] = Field(default_factory=list)
    carry_over: list[CarryOver] = Field(default_factory=list)
    savings: list[Saving] = Field(default_factory=list)
    recommendation: Recommendation | None = None
    since_change: SinceChange | None = None
    alerts: list[RuleAlerts] = Field(default_factory=list)
    retune: Retune | None = None
    unknown_outcomes: list[UnknownOutcomes] = Field(default_factory=list)
    rate_inside_cut_off: CutOffRate | None = None
    threshold_moves: list[ThresholdMove] | None = retired()
    swaps: list[Swap] = Field(default_factory=list)
    cutoffs: list[CutoffTable] = Field(default_factory=list)
    has_withheld_points: bool = False
    """For privacy, the cut-off tables, the cheapest thresholds and the curves skip some stretches of the scores."""

    @property
    def costs_hold(self) -> bool:
        """Whether the cells, which rest on the rows with an outcome, can be believed."""
        is_one_sided = self.recommendation is not None and self.recommendation.cause == "outcomes_on_one_side"
        return not (self.outcomes_unknown or is_one_sided)

    @property
    def has_named_actions(self) -> bool:
        """Whether the actions are the author's own, and not the usual pass and flag."""
        return self.actions != list(DEFAULT_ACTIONS)

    @property
    def projections_with_retune(self) -> list[Projection]:
        """Those of every rule, and then those of the retuned champion."""
        return [*self.projections, *(self.retune.projections if self.retune else ())]

    @property
    def advised_rule(self) -> Rule | None:
        """The rule to keep or to switch to, or the champion at its new thresholds."""
        if self.retune and self.recommendation and self.recommendation.action == "retune":
            return self.retune.rule
        return next(
            (rule for rule in self.rules if self.recommendation and rule.name == self.recommendation.rule), None
        )

    @property
    def has_model_without_rule(self) -> bool:
        """Its cheapest threshold is then all that the costs say of it."""
        with_rules = {rule.model for rule in self.rules}
        return any(best.model not in with_rules for cell in self.cells for best in cell.cheapest_thresholds)
