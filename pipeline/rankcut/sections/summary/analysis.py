"""The summary's sentences, worded from the other sections' verdicts."""

from collections import Counter

from rankcut.assumptions.declarations import TippingStatement
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import cell_in_words
from rankcut.sections.ranking.records import Ranking
from rankcut.sections.summary.records import Flip, Summary
from rankcut.stats.tolerance import at_most
from rankcut.text.spelling import apart, fixed, listed, p_value, quoted, significant


def summarise(ranking: Ranking, decision: Decision, tips: list[TippingStatement]) -> Summary:
    top = max((model.auc for model in ranking.models), default=0.0)
    leaders = [model.name for model in ranking.models if at_most(top, model.auc)]
    best = leaders[0] if len(leaders) == 1 else None
    clear, ranking_verdict = _ranking_verdict(ranking, leaders)
    disagree, agreement = _agreement(best, clear, ranking, decision)
    nearest: dict[str, TippingStatement] = {}
    for tip in sorted(tips, key=lambda tip: tip.distance):
        nearest.setdefault(tip.kind, tip)
    return Summary(
        best_ranked=best,
        lead_is_clear=clear,
        disagree=disagree,
        ranking=ranking_verdict,
        decision=_decision_verdict(decision),
        agreement=agreement,
        flips=[Flip(assumption=tip.assumption, statement=tip.statement) for tip in nearest.values()],
    )


def _names(names: list[str]) -> str:
    return listed([quoted(name) for name in names], most=3)


def _ranking_verdict(ranking: Ranking, leaders: list[str]) -> tuple[bool | None, str]:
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
        return None, f"{_names(leaders)} tie for the best ranking, with {auc}.{chance}"
    pairs = {p.b if p.a == first.name else p.a: p for p in ranking.pairs if first.name in (p.a, p.b)}
    close, untested, small = (
        [model.name for model in others if pairs[model.name].verdict == verdict]
        for verdict in ("too_close", "untested", "small_sample")
    )
    opening = f"{quoted(first.name)} orders the cases best, with {auc}.{chance}"
    if close:
        return False, f"{opening} Its lead over {_names(close)} could be noise."
    if untested:
        return None, f"{opening} Its lead over {_names(untested)} cannot be tested on this sample."
    if small:
        return None, f"{opening} The sample is too small to say that its lead is more than noise."
    weakest = p_value(max(pair.p_holm or 0.0 for pair in pairs.values()))
    p_text = f"p {weakest}" if weakest.startswith("<") else f"p {'=' if len(others) == 1 else 'at most'} {weakest}"
    rivals = quoted(others[0].name) if len(others) == 1 else "every other model"
    return True, f"{opening} Its lead over {rivals} is more than noise ({p_text})."


def _share_of(count: int, cells: list[Cell]) -> str:
    if count == len(cells):
        return "both combinations" if count == 2 else f"all {count} combinations"
    return f"{count} of the {len(cells)} combinations"


def _decision_verdict(decision: Decision) -> str:
    cells = decision.cells
    if not cells:
        return "No cost scheme is stated, so no rule is preferred."
    if len(cells) == 1:
        cell = cells[0]
        cost = f"{significant(cell.cost)} {cell.unit} per {significant(cell.population)} cases"
        verdict = f"{quoted(cell.preferred)} is preferred in {cell_in_words(cell)}, at {cost}."
    else:
        wins = Counter(cell.preferred for cell in cells).most_common()
        if len(wins) == 1:
            verdict = f"{quoted(wins[0][0])} is preferred in {_share_of(len(cells), cells)} of scenario and costs."
        else:
            parts = [f"{quoted(rule)} in {count}" for rule, count in wins[: 4 if len(wins) == 4 else 3]]
            if len(wins) > 4:
                parts.append(f"other rules in {sum(count for _, count in wins[3:])}")
            verdict = f"The preferred rule varies over the {len(cells)} combinations of scenario and costs: "
            verdict += f"{listed(parts)}.{_safest(decision)}"
    identical = list(dict.fromkeys(rule for cell in cells for rule in cell.same_as))
    alike = (
        f" {_names(identical)} flag{'s' if len(identical) == 1 else ''} the same cases as a preferred rule."
        if identical
        else ""
    )
    return f"{verdict} {_confidence(decision)}{alike}"


def _safest(decision: Decision) -> str:
    least = [regret for regret in decision.regrets if regret.least]
    usable = [regret for regret in decision.regrets if regret.worst is not None]
    if len(least) != 1 or len(usable) == 1:
        return ""
    regret = least[0]
    cases = next((s.population for s in decision.scenarios if s.name == regret.scenario), None)
    if not (regret.worst and cases):
        return f" As one rule for all, {quoted(regret.rule)} would cost no more anywhere."
    rule, worst = quoted(regret.rule), f"{significant(regret.worst)} {regret.unit} per {significant(cases)} cases"
    return f" As one rule for all, {rule} risks the least: at worst {worst} more than the preferred rule."


def _confidence(decision: Decision) -> str:
    cells = decision.cells
    single = len(cells) == 1
    ties = [cell for cell in cells if cell.tied_with]
    tie = ""
    if ties:
        tie = (
            f"It ties with {_names(ties[0].tied_with)}. "
            if single
            else f"It is a tie in {_share_of(len(ties), cells)}. "
        )
    if all(rule.method == "baseline" for rule in decision.rules):
        return f"{tie}No model has a threshold, so only the baselines compete."
    if cells[0].too_close_to_call is None:
        return f"{tie}The rates are stated, not measured, so nothing shows how sure this is."
    if close := [cell for cell in cells if cell.too_close_to_call]:
        if single:
            return f"{tie}It is too close to call against {_names(close[0].close_rivals)}."
        return f"{tie}The choice is too close to call in {_share_of(len(close), cells)}."
    if not any(cell.runner_up for cell in cells):
        return "No rule that flags other cases can be used within capacity."
    stated = ", taking stated rates as exact" if any(rule.method == "stated" for rule in decision.rules) else ""
    return f"{'Its' if single else 'Every'} lead is more than noise{stated}."


def _agreement(best: str | None, clear: bool | None, ranking: Ranking, decision: Decision) -> tuple[bool | None, str]:
    cells, model_of = decision.cells, {rule.name: rule.model for rule in decision.rules}
    cannot = "Ranking and decision cannot be compared:"
    if best is None:
        return None, f"{cannot} {'no single model ranks best' if ranking.models else 'no model has scores'}."
    if not cells:
        return None, f"{cannot} no cost scheme is stated."
    if best not in model_of.values():
        return None, f"{cannot} {quoted(best)} has no threshold, so it makes no decision."
    ranker = f"{quoted(best)} {'ranks best' if len(ranking.models) > 1 else 'is the only scored model'}"
    against = [cell for cell in cells if model_of[cell.preferred] != best]
    if not against:
        where = "" if len(cells) == 1 else f" in {_share_of(len(cells), cells)}"
        return False, f"Ranking and decision agree: {ranker}, and also gives the preferred rule{where}."
    winners = list(dict.fromkeys(cell.preferred for cell in against))
    where = "" if len(cells) == 1 else f" in {_share_of(len(against), cells)}"
    preferred = f"{_names(winners)} is" if len(winners) == 1 else "other rules are"
    text = f"Ranking and decision disagree: {ranker}, but {preferred} preferred{where}"
    alike = all(any(model_of[rule] == best for rule in cell.same_as) for cell in against)
    level = all(
        any(model_of[cost.rule] == best and cost.feasible and cost.excess == 0 for cost in c.costs) for c in against
    )
    close = all(any(model_of[rule] == best for rule in c.close_rivals) for c in against)
    if alike:
        return True, f"{text}, though the best ranker's rule flags the same cases."
    if level:
        return True, f"{text}, though only on a tie."
    if close:
        return True, f"{text}, though by a margin that could be noise."
    return True, f"{text}{', and the lead in ranking could be noise' if clear is False else ''}."
