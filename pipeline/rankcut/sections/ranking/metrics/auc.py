"""AUC and Gini, from exact pair counts."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rankcut.assumptions.declarations import MethodDeclaration
from rankcut.exhibits.formats import DECIMAL
from rankcut.privacy.summaries import ScoreSummary
from rankcut.records.base import Count
from rankcut.sections.metric import TOO_FEW, Estimate, Metric
from rankcut.sections.ranking.metrics import MeasuredCurve
from rankcut.stats.auc_interval import FEW_CASES, FEW_MISRANKED, auc_interval
from rankcut.stats.means import paired_interval
from rankcut.text.messages import say

if TYPE_CHECKING:
    from rankcut.tally.curves import Curve


PAIR_COUNTING = MethodDeclaration(
    name="AUC and Gini",
    formula="Over every pair of one {event} and one {non_event}: AUC = (wins + ties / 2) / pairs, where a win gives "
    "the {event} the riskier score. With weights, a pair counts the product of its two. Gini = 2 × AUC − 1.",
    reference="Hanley and McNeil (1982), Radiology 143, 29–36.",
    limits="AUC measures order only. It is not accuracy, and says nothing of what a threshold will cost.",
)
DELONG = MethodDeclaration(
    name="Intervals and paired tests for AUC",
    formula="A row's placement is the share of its pairs that it wins. Var(AUC) = Var({events}' placements) / "
    "{events} + Var({non_events}' placements) / {non_events}. The interval is taken on the logit scale, with "
    "Student's t on "
    f"Satterthwaite's degrees of freedom. Below {FEW_CASES} effective {{cases}} in either class, or where their number "
    f"times (1 − AUC) is below {FEW_MISRANKED}, it is stretched to hold Newcombe's score interval too. Two "
    "models are compared on the differences of their placements, two-sided, with Holm's adjustment over all pairs. "
    "With sampling weights or clusters, the weighted deviations are summed within each row or cluster before squaring.",
    reference="DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845; Obuchowski (1997), Biometrics 53, "
    "567–578; Newcombe (2006), Statistics in Medicine 25, 559–573; "
    "Holm (1979), Scandinavian Journal of Statistics 6, 65–70.",
    limits="The paired test is a large-sample method. In a small sample it is too eager, so no lead is called clear.",
)


@dataclass(frozen=True)
class PairCounts:
    wins: Count
    ties: Count
    pairs: Count

    @property
    def auc(self) -> float:
        return min((2 * self.wins + self.ties) / (2 * self.pairs), 1.0)


def count_pairs(curve: "Curve") -> PairCounts:
    events, non_events = curve.events, curve.non_events
    wins = (events.weight @ (non_events.total - curve.fp[1:])).item()
    ties = (events.weight @ non_events.weight[1::2]).item()
    return PairCounts(wins, ties, events.total * non_events.total)


def _auc(measured: MeasuredCurve) -> Estimate:
    auc = count_pairs(measured.curve).auc
    if measured.auc_variance is None:
        return Estimate(auc, reason=say(TOO_FEW))
    return Estimate(auc, partial(auc_interval, auc, measured.auc_variance))


def _gini(measured: MeasuredCurve) -> Estimate:
    return _auc(measured).rescaled(2, -1)


def _auc_less(measured: MeasuredCurve, other: MeasuredCurve) -> Estimate:
    """An imaginary case that one model ranks perfectly and the other at random differs by a half."""
    difference = count_pairs(measured.curve).auc - count_pairs(other.curve).auc
    variance = measured.variance_of_aucs({measured.model: 1, other.model: -1})
    if variance is None:
        return Estimate(difference, reason=say(TOO_FEW))
    size = min(variance.events, variance.non_events)
    interval_at = partial(paired_interval, difference, variance.total, size, variance.degrees_of_freedom, 0.5)
    return Estimate(difference, interval_at).within(-1, 1)


def _gini_less(measured: MeasuredCurve, other: MeasuredCurve) -> Estimate:
    return _auc_less(measured, other).rescaled(2)


AUC = Metric(
    key="auc",
    title="AUC",
    estimate=_auc,
    methods=(PAIR_COUNTING, DELONG),
    format=DECIMAL,
    bad="low",
    headline=True,
    paired=_auc_less,
    summary=ScoreSummary("rank_sum"),
)
GINI = Metric(
    key="gini",
    title="Gini",
    estimate=_gini,
    methods=(PAIR_COUNTING,),
    format=DECIMAL,
    bad="low",
    span=(-1.0, 1.0),
    paired=_gini_less,
    summary=ScoreSummary("rank_sum"),
)
