"""The summary's sentence on which model ranks best."""

from rankcut.sections.ranking.records import Ranking
from rankcut.sections.summary.analysis.phrases import names
from rankcut.text.spelling import apart, fixed, p_value, quoted


def ranking_verdict(ranking: Ranking, leaders: list[str]) -> tuple[bool | None, str]:
    """Whether the best ranker's lead is clear, and the sentence."""
    if not leaders:
        return None, "No model has scores, so none can be ranked."
    first, *others = sorted(ranking.models, key=lambda model: -model.auc)
    second = next((model.auc for model in others if model.name not in leaders), 0.5)
    decimals = max(apart(first.auc, other) for other in (second, 0.5, 1, *(first.auc_interval or ())))
    auc = f"an AUC of {fixed(first.auc, decimals)}"
    if first.auc_interval and len(leaders) == 1:
        auc += " (95% interval {} to {})".format(*(fixed(end, decimals) for end in first.auc_interval))
    chance = ""
    if first.auc <= 0.5:
        chance = " That is no better than chance."
    elif first.auc_interval and first.auc_interval[0] <= 0.5:
        chance = " It cannot be told from chance."
    if not others:
        return None, f"{quoted(first.name)}, the only scored model, has {auc}.{chance}"
    if len(leaders) > 1:
        return None, f"{names(leaders)} tie for the best ranking, with {auc}.{chance}"
    pairs = {p.b if p.a == first.name else p.a: p for p in ranking.pairs if first.name in (p.a, p.b)}
    close, untested, small = (
        [model.name for model in others if pairs[model.name].verdict == verdict]
        for verdict in ("too_close", "untested", "small_sample")
    )
    opening = f"{quoted(first.name)} orders the cases best, with {auc}.{chance}"

    def lead_over(rivals: list[str], named: str) -> str:
        """The rivals come best first, so the first one's gap is the smallest."""
        gap = abs(pairs[rivals[0]].difference)
        return f"Its lead of {fixed(gap, apart(gap, 0))}{' or more' if len(rivals) > 1 else ''} over {named}"

    if close:
        return False, f"{opening} {lead_over(close, names(close))} could be noise."
    if untested:
        return None, f"{opening} {lead_over(untested, names(untested))} cannot be tested on this sample."
    if small:
        return None, f"{opening} The sample is too small to say that its lead is more than noise."
    weakest = p_value(max(pair.p_holm or 0.0 for pair in pairs.values()))
    p_text = f"p {weakest}" if weakest.startswith("<") else f"p {'=' if len(others) == 1 else 'at most'} {weakest}"
    rivals = quoted(others[0].name) if len(others) == 1 else "every other model"
    return True, f"{opening} {lead_over([model.name for model in others], rivals)} is more than noise ({p_text})."
