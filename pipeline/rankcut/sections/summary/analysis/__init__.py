"""The summary's sentences, worded from the other sections' verdicts."""

import math

from rankcut.assumptions.declarations import TippingStatement
from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.ranking.records import Ranking
from rankcut.sections.summary.analysis.advice import advice
from rankcut.sections.summary.analysis.agreement import agreement_of
from rankcut.sections.summary.analysis.consequences import impact
from rankcut.sections.summary.analysis.decision import decision_verdict
from rankcut.sections.summary.analysis.ranking import ranking_verdict
from rankcut.sections.summary.analysis.unknown_outcomes import extremes, reversals
from rankcut.sections.summary.records import Flip, Summary
from rankcut.stats.tolerance import at_most

MOST_FLIPS = 4
FAR = math.log(10)  # a number that must move more than tenfold is given only if there is none nearer


def summarise(ranking: Ranking, decision: Decision, tips: list[TippingStatement], unknown_rates: Interval) -> Summary:
    top = max((model.auc for model in ranking.models), default=0.0)
    leaders = [model.name for model in ranking.models if at_most(top, model.auc)]
    best = leaders[0] if len(leaders) == 1 else None
    ranked = ranking_verdict(ranking, leaders)
    clear = ranked.is_clear
    agreement = agreement_of(best, clear, ranking, decision)
    nearest: dict[str, TippingStatement] = {}
    for tip in sorted(tips, key=lambda tip: tip.distance):
        if tip.distance <= FAR or not nearest:
            nearest.setdefault(tip.kind, tip)
    flips = [Flip(assumption=tip.assumption, statement=tip.statement) for tip in nearest.values()]
    return Summary(
        best_ranked=best,
        lead_is_clear=clear,
        disagree=agreement.disagree,
        agreement_is_clear=agreement.is_clear,
        recommendation=decision.recommendation,
        advice=advice(decision),
        impact=impact(decision),
        ranking=ranked.in_full,
        ranking_lead=ranked.in_short,
        decision=decision_verdict(decision, unknown_rates),
        extremes=extremes(decision, unknown_rates),
        agreement=agreement.sentence,
        flips=[*reversals(decision), *flips][:MOST_FLIPS],
    )
