"""The summary's sentences on which model ranks best."""

from typing import NamedTuple

from rankcut.sections.ranking.records import RankedModel, Ranking
from rankcut.sections.summary.analysis.phrases import names
from rankcut.text.messages import say
from rankcut.text.spelling import apart, fixed, quoted

DOUBTS = {  # by a pair's verdict, the strongest doubt first
    "too_close": "The lead of {best} over {rivals} could be noise.",
    "untested": "The lead of {best} over {rivals} cannot be tested on this sample.",
    "small_sample": "There are too few {cases} to tell whether {best} really leads.",
}


class RankingVerdict(NamedTuple):
    best: str  # the best ranker and its AUC
    lead: str  # whether it beats the others, and chance
    is_clear: bool | None = None  # its lead over every other model


def ranking_verdict(ranking: Ranking, leaders: list[str]) -> RankingVerdict:
    if not leaders:
        return RankingVerdict("", "No model has scores, so none can be ranked.")
    first, *others = sorted(ranking.models, key=lambda model: -model.auc)
    second = next((model.auc for model in others if model.name not in leaders), 0.5)
    decimals = max(apart(first.auc, other) for other in (second, 0.5, 1, *(first.auc_interval or ())))
    auc, chance = fixed(first.auc, decimals), _against_chance(first)
    if len(leaders) > 1:
        tie = say("{models} tie for the best ranking.", models=names(leaders))
        return RankingVerdict(say("The best AUC is {auc}.", auc=auc), " ".join([tie, *chance]))
    if first.auc_interval:
        low, high = (fixed(end, decimals) for end in first.auc_interval)
        auc = say("{auc} (95% interval {low} to {high})", auc=auc, low=low, high=high)
    best = quoted(first.name)
    if not others:
        return RankingVerdict(say("{best} has an AUC of {auc}.", best=best, auc=auc), " ".join(chance))
    opening = say("{best} ranks best, with an AUC of {auc}.", best=best, auc=auc)
    verdicts = {p.b if p.a == first.name else p.a: p.verdict for p in ranking.pairs if first.name in (p.a, p.b)}
    for verdict, message in DOUBTS.items():
        if rivals := [model.name for model in others if verdicts[model.name] == verdict]:
            doubt = say(message, best=best, rivals=names(rivals))
            return RankingVerdict(opening, " ".join([doubt, *chance]), False if verdict == "too_close" else None)
    return RankingVerdict(opening, " ".join(["The lead is more than noise.", *chance]), True)


def _against_chance(best: RankedModel) -> list[str]:
    if best.auc <= 0.5:
        return [say("{model} is no better than chance.", model=quoted(best.name))]
    if best.auc_interval and best.auc_interval[0] <= 0.5:
        return [say("{model} cannot be told from chance.", model=quoted(best.name))]
    return []
