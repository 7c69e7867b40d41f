"""AUC, from exact pair counts."""

from dataclasses import dataclass

from pipeline.assumptions.declarations import Declaration
from pipeline.results.base import Count
from pipeline.tally.curves import Curve

AUC = Declaration(
    name="AUC and Gini",
    formula="Over every pair of one event and one non-event: AUC = (wins + ties / 2) / pairs, where a win gives the "
    "event the riskier score. With weights, a pair counts the product of its two. Gini = 2 × AUC − 1.",
    reference="Hanley and McNeil (1982), Radiology 143, 29–36.",
    limits="AUC measures order only. It is not accuracy, and says nothing of what a threshold will cost.",
)


@dataclass(frozen=True)
class PairCounts:
    wins: Count
    ties: Count
    pairs: Count

    @property
    def auc(self) -> float:
        return min((2 * self.wins + self.ties) / (2 * self.pairs), 1.0)


def count_pairs(curve: Curve) -> PairCounts:
    events, non_events = curve.events, curve.non_events
    wins = (events.weight @ (non_events.total - curve.fp[1:])).item()
    ties = (events.weight @ non_events.weight[1::2]).item()
    return PairCounts(wins, ties, events.total * non_events.total)
