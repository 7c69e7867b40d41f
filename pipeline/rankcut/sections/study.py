"""What the workflow hands to each section's `analyse`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.privacy.pooling import TinyPeriods
from rankcut.records.data import Data
from rankcut.tally.boundaries import Boundary
from rankcut.tally.curves import Curves, trace_curves
from rankcut.tally.grid import Grids, GridSettings, lay_grids
from rankcut.tally.passes import Inquiry, Scope, SharedInquiry
from rankcut.tally.slices import SliceScope, count_labelled_cases

if TYPE_CHECKING:
    from rankcut.sections.decision.analysis.rules.settled import SettledRule


@dataclass(frozen=True)
class AnalysisInputs:
    """The config, and the rows to put questions to. A report of stated rates has no rows."""

    config: Config
    cites: Citations
    data: Data | None = None
    scope: Scope | None = None  # the whole sample, if any row has an outcome
    slices: Sequence[SliceScope] = field(default_factory=list)
    choosing: Scope | None = None  # the separate rows on which thresholds are chosen
    all_rows: Scope | None = None  # the whole sample, also when no row has an outcome
    reference: Scope | None = None  # the reference sample

    @property
    def reference_name(self) -> str:
        assert self.config.data and self.config.data.reference
        return self.config.data.reference.name

    @cached_property
    def rules(self) -> SharedInquiry[Mapping[str, "SettledRule"]]:
        """Every rule that reads rows, with its thresholds stated or chosen. Decision settles them."""
        from rankcut.sections.decision.analysis.rules.settled import settle_rules

        return SharedInquiry(settle_rules(self))

    def cuts(self) -> Inquiry[Mapping[str, Boundary]]:
        """What each of those rules flags: the rows that get more than the mildest action."""
        return {name: rule.boundaries[0] for name, rule in (yield from self.rules.result()).items()}

    def boundaries(self) -> Inquiry[Mapping[str, Boundary]]:
        """The same for every action but the mildest, under the names that `boundary_name` gives."""
        rules = yield from self.rules.result()
        return {name: boundary for rule in rules.values() for name, boundary in rule.named_boundaries.items()}

    @cached_property
    def curves(self) -> SharedInquiry[Curves | None]:
        """Every scored model's ROC counts on the whole sample. Ranking and decision both read them."""
        assert self.scope
        signs = {model.name: model.sign for model in self.config.scored_models}
        return SharedInquiry(trace_curves(self.scope, signs, costed=len(self.config.actions) == 2))

    @cached_property
    def grids(self) -> SharedInquiry[Grids]:
        """For every scored model, the only points down its order at which a curve or table may give counts."""
        assert self.scope
        least = self.config.privacy.min_group
        settings = [
            GridSettings(model.name, model.sign, least, is_risk, model.grade_key if is_risk and model.grade else None)
            for model in self.config.scored_models
            for is_risk in [model in self.config.probability_models]
        ]
        return SharedInquiry(lay_grids(self.scope, settings))

    @cached_property
    def tiny_periods(self) -> SharedInquiry[TinyPeriods]:
        """The periods with too few cases for their outcomes to be shown, or for any test to single them out."""
        return SharedInquiry(self._find_tiny_periods())

    def _find_tiny_periods(self) -> Inquiry[TinyPeriods]:
        data = self.config.data
        if not (data and data.period and self.scope):
            return TinyPeriods()
        cases = yield from count_labelled_cases(self.scope, data.period.column)
        return TinyPeriods.of({period: sum(each) for period, each in cases.items()}, self.config.privacy.min_group)
