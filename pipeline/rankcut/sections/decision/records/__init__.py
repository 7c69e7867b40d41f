"""What each rule flags, and what that costs. No AUC appears here."""

from pydantic import Field

from rankcut.records.base import ResultModel
from rankcut.sections.decision.records.alerts import RuleAlerts
from rankcut.sections.decision.records.alternatives import CutoffTable, Swap
from rankcut.sections.decision.records.champion import Recommendation, Saving, SinceChange, ThresholdMove
from rankcut.sections.decision.records.charts import CostCurve, EqualCostLine, PreferenceMap, ReachableRates, RulePoint
from rankcut.sections.decision.records.costs import (
    BreakEvenCostRatio,
    BreakEvenPrevalence,
    Cell,
    CostScheme,
    Projection,
    Regret,
    Scenario,
)
from rankcut.sections.decision.records.rules import CarryOver, DecisionSlice, NetBenefit, Rule


class Decision(ResultModel):
    champion: str | None = None
    """The name of the rule in use."""
    outcomes_unknown: bool = False
    """Rows with no outcome are unlike the labelled ones, so the labelled rows alone give no true rate or saving."""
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
    net_benefit: list[NetBenefit] = Field(default_factory=list)
    slices: list[DecisionSlice] = Field(default_factory=list)
    carry_over: list[CarryOver] = Field(default_factory=list)
    savings: list[Saving] = Field(default_factory=list)
    recommendation: Recommendation | None = None
    since_change: SinceChange | None = None
    threshold_moves: list[ThresholdMove] = Field(default_factory=list)
    alerts: list[RuleAlerts] = Field(default_factory=list)
    swaps: list[Swap] = Field(default_factory=list)
    cutoffs: list[CutoffTable] = Field(default_factory=list)
    has_withheld_points: bool = False
    """For privacy, the cut-off tables, the cheapest thresholds and the curves skip some stretches of the scores."""

    @property
    def has_model_without_rule(self) -> bool:
        """Its cheapest threshold is then all that the costs say of it."""
        with_rules = {rule.model for rule in self.rules}
        return any(best.model not in with_rules for cell in self.cells for best in cell.cheapest_thresholds)
