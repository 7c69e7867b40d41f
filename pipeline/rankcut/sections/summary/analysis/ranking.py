"""The summary's sentences on which model ranks best."""

from typing import NamedTuple

from rankcut.sections.decision.wording import names
from rankcut.sections.ranking.records import RankedModel, Ranking
from rankcut.text.messages import say
from rankcut.text.spelling import apart, fixed, p_value, quoted

TOO_FEW = "The sample is too small to say that the lead is more than noise."
LEADS = {  # by a pair's verdict, the strongest doubt first: with its figures, and in short
    "too_close": ("Its lead of {gap} over {rivals} could be noise.", "The lead over {rivals} could be noise."),
    "untested": ("Its lead of {gap} over {rivals} cannot be tested on this sample.", "The lead cannot be tested."),
    "small_sample": (TOO_FEW, TOO_FEW),
    "clear": ("Its lead of {gap} over {rivals} is more than noise ({p}).", "The lead is clear."),
}


class RankingVerdict(NamedTuple):
    in_full: str
    in_short: str  # without the figures, for a page that has them in a table
    is_clear: bool | None = None  # the best ranker's lead over every other model


def ranking_verdict(ranking: Ranking, leaders: list[str]) -> RankingVerdict:
    if not leaders:
        unranked = say("Ranking cannot be measured, because no scores were supplied.")
        return RankingVerdict(unranked, unranked)
    first, *others = sorted(ranking.models, key=lambda model: -model.auc)
    second = next((model.auc for model in others if model.name not in leaders), 0.5)
    decimals = max(apart(first.auc, other) for other in (second, 0.5, 1, *(first.auc_interval or ())))
    auc = fixed(first.auc, decimals)
    if first.auc_interval and len(leaders) == 1:
        low, high = (fixed(end, decimals) for end in first.auc_interval)
        auc = say("{auc} (95% interval {low} to {high})", auc=auc, low=low, high=high)
    if len(leaders) > 1:
        opening = say("{models} tie for the best ranking, with an AUC of {auc}.", models=names(leaders), auc=auc)
        lead = RankingVerdict("", say("{models} tie.", models=names(leaders)))
    elif others:
        opening = say("{model} orders the {cases} best, with an AUC of {auc}.", model=quoted(first.name), auc=auc)
        lead = _lead(first, others, ranking)
    else:
        opening, lead = say("{model} has an AUC of {auc}.", model=quoted(first.name), auc=auc), RankingVerdict("", "")
    in_full = [opening, *_against_chance(first, "It"), lead.in_full]
    in_short = [lead.in_short, *_against_chance(first, "Even the best" if others else "It")]
    return RankingVerdict(" ".join(in_full).strip(), " ".join(in_short).strip(), lead.is_clear)


def _lead(first: RankedModel, others: list[RankedModel], ranking: Ranking) -> RankingVerdict:
    """`others` come best first, so the first rival's gap is the smallest."""
    pairs = {p.b if p.a == first.name else p.a: p for p in ranking.pairs if first.name in (p.a, p.b)}
    verdict = next(verdict for verdict in LEADS if any(pair.verdict == verdict for pair in pairs.values()))
    rivals = [model.name for model in others if pairs[model.name].verdict == verdict]
    gap, weakest = abs(pairs[rivals[0]].difference), p_value(max(pair.p_holm or 0.0 for pair in pairs.values()))
    values = {
        "gap": fixed(gap, apart(gap, 0)) + (" or more" if rivals[1:] else ""),
        "rivals": "every other model" if rivals[1:] and verdict == "clear" else names(rivals),
        "p": f"p {weakest}" if weakest.startswith("<") else f"p {'at most' if others[1:] else '='} {weakest}",
    }
    in_full, in_short = (say(message, **values) for message in LEADS[verdict])
    return RankingVerdict(in_full, in_short, {"clear": True, "too_close": False}.get(verdict))


def _against_chance(best: RankedModel, subject: str) -> list[str]:
    if best.auc <= 0.5:
        return [say("{subject} is no better than chance.", subject=subject)]
    if best.auc_interval and best.auc_interval[0] <= 0.5:
        return [say("{subject} cannot be told from chance.", subject=subject)]
    return []
