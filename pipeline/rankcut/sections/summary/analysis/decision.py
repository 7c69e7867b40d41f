"""The summary's sentences on which rule costs least, and how sure that is."""

from collections import Counter
from collections.abc import Iterator

from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.wording import change_in_words, names
from rankcut.sections.summary.analysis import unknown_outcomes
from rankcut.sections.summary.phrases import STATED_RATES, amount, to_settle, where
from rankcut.text.messages import say
from rankcut.text.spelling import quoted, whole

MOST_WINNERS = 3


def decision_verdict(decision: Decision, unknown_rates: Interval) -> str:
    if not decision.cost_schemes:
        return say("No cost scheme is stated, so no rule is preferred.")
    if decision.outcomes_unknown:
        text = say("The costs are uncertain, because some outcomes are missing.")
        hint = [] if decision.champion else [say("Name the champion to get bounds on each saving.")]
        return " ".join([text, *hint, *unknown_outcomes.worth(decision, unknown_rates)])
    if not decision.costs_hold:
        return say("No rule is preferred, since outcomes seem to be missing on one side of the cut-off.")
    parts = (_cheapest(decision), _confidence(decision), _across_ranges(decision), _alike(decision))
    return " ".join(sentence for part in parts for sentence in part if sentence)


def _cheapest(decision: Decision) -> Iterator[str]:
    cells, wins = decision.cells, Counter(cell.preferred for cell in decision.cells)
    for rule, _ in wins.most_common(MOST_WINNERS):
        own = [cell for cell in cells if cell.preferred == rule]
        yield say("{rule} is cheapest{where}.", rule=quoted(rule), where=where(own, decision))
    if others := sum(count for _, count in wins.most_common()[MOST_WINNERS:]):
        yield say("Other rules are cheapest in the remaining {count}.", count=whole(others))
    least = [regret for regret in decision.regrets if regret.least]
    if len(wins) > 1 and len(least) == 1 and sum(regret.worst is not None for regret in decision.regrets) > 1:
        (regret,) = least
        cell = next((c for c in cells if (c.scenario, c.cost_scheme) == (regret.scenario, regret.cost_scheme)), None)
        if regret.worst and cell:
            message = "As one rule for all, {rule} risks the least: at worst {size} more."
            yield say(message, rule=quoted(regret.rule), size=amount(regret.worst, cell))
        else:
            yield say("As one rule for all, {rule} would cost no more anywhere.", rule=quoted(regret.rule))


def _confidence(decision: Decision) -> Iterator[str]:
    cells = decision.cells
    if ties := [cell for cell in cells if cell.tied_with]:
        rivals = names(dict.fromkeys(rule for cell in ties for rule in cell.tied_with))
        yield say("There is a tie with {rivals}{where}.", rivals=rivals, where=where(ties, decision))
    if all(rule.baseline for rule in decision.rules):
        yield say("No model has a threshold, so only the baselines compete.")
    elif cells[0].too_close_to_call is None:
        yield say("The rates are stated, not measured, so nothing shows how sure this is.")
    elif close := [cell for cell in cells if cell.too_close_to_call]:
        if len(cells) == 1:
            yield say("It is too close to call against {rivals}.", rivals=names(cells[0].close_rivals))
        else:
            yield say("The choice is too close to call{where}.", where=where(close, decision))
        yield to_settle(cells)
    elif not any(cell.runner_up for cell in cells):
        yield say("No rule that acts differently can be used.")
    else:
        yield from _leads(decision)


def _leads(decision: Decision) -> Iterator[str]:
    leads = [(cost, cell) for cell in decision.cells for cost in cell.costs if cost.rule == cell.runner_up]
    if len(decision.cells) == 1:
        ((cost, cell),) = leads
        message = "Its lead of {size} over {rival} is more than noise."
        yield say(message, size=amount(cost.excess, cell), rival=quoted(cost.rule))
    else:
        yield say("Every lead is more than noise.")
    if any(rule.method == "stated" for rule in decision.rules):
        yield say(STATED_RATES)


def _across_ranges(decision: Decision) -> Iterator[str]:
    ranged = [cell for cell in decision.cells if cell.holds_across_ranges is not None]
    if not (fragile := [cell for cell in ranged if not cell.holds_across_ranges]):
        yield say("The choice holds across the stated ranges.") if ranged else ""
        return
    if len(decision.cells) == 1 and fragile[0].changes_in_ranges:
        change = change_in_words(fragile[0].changes_in_ranges[0], decision.cost_schemes[0])
        yield say("Within the stated ranges, the choice changes to {change}.", change=change)
    else:
        yield say("The choice changes within the stated ranges{where}.", where=where(fragile, decision))
    comparable = [cell for cell in fragile if cell.unit.casefold() == fragile[0].unit.casefold()]
    worst = max(comparable, key=lambda cell: (cell.regret_across_ranges or 0) / cell.population)
    yield say("Holding to it can lose up to {size}.", size=amount(worst.regret_across_ranges or 0, worst))


def _alike(decision: Decision) -> Iterator[str]:
    if alike := [cell for cell in decision.cells if cell.same_as]:
        rules = names(dict.fromkeys(rule for cell in alike for rule in cell.same_as))
        yield say("The same {cases} are flagged by {rules}{where}.", rules=rules, where=where(alike, decision))
