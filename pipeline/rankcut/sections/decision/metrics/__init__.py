"""The decision metrics. Each is a function of one rule's `Outcomes`: measured, cross-validated or projected."""

from typing import Literal, Protocol

from rankcut.sections.metric import Estimate

Outcome = Literal["tp", "fp", "fn", "tn"]
OUTCOMES: tuple[Outcome, ...] = ("tp", "fp", "fn", "tn")
RULE_READINGS, COST_READINGS = "rules", "costs"  # what the analysis leaves in its bases for the limits to read


class Outcomes(Protocol):
    def share(self, hits: tuple[Outcome, ...], among: tuple[Outcome, ...], if_empty: str) -> Estimate:
        """The cases with the outcomes `hits` over those with the outcomes `among`, or `if_empty` as the reason."""
