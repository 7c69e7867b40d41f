"""The summary's sentences on which rule costs least, and how sure that is."""

from collections import Counter

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import cell_in_words, change_in_words
from rankcut.sections.summary.analysis.phrases import amount, names, share_of, to_settle, where
from rankcut.text.money import money
from rankcut.text.spelling import listed, quoted, significant


def decision_verdict(decision: Decision) -> str:
    cells = decision.cells
    if not cells:
        return "No cost scheme is stated, so no rule is preferred."
    if len(cells) == 1:
        cell = cells[0]
        verdict = f"{quoted(cell.preferred)} is preferred in {cell_in_words(cell)}."
    else:
        wins = Counter(cell.preferred for cell in cells).most_common()
        if len(wins) == 1:
            verdict = f"{quoted(wins[0][0])} is preferred in {share_of(len(cells), cells)} of scenario and costs."
        else:
            parts = [f"{quoted(rule)} in {count}" for rule, count in wins[: 4 if len(wins) == 4 else 3]]
            if len(wins) > 4:
                parts.append(f"other rules in {sum(count for _, count in wins[3:])}")
            verdict = f"The preferred rule varies over the {len(cells)} combinations of scenario and costs: "
            verdict += f"{listed(parts)}.{_safest(decision)}"
    is_undecided = decision.recommendation and decision.recommendation.action == "undecided"
    settle = "" if is_undecided else to_settle(cells)  # the advice has it then
    identical = list(dict.fromkeys(rule for cell in cells for rule in cell.same_as))
    alike = (
        f" {names(identical)} flag{'s' if len(identical) == 1 else ''} the same cases as a preferred rule."
        if identical
        else ""
    )
    return f"{verdict} {_confidence(decision)}{settle}{_across_ranges(decision)}{alike}"


def _safest(decision: Decision) -> str:
    least = [regret for regret in decision.regrets if regret.least]
    usable = [regret for regret in decision.regrets if regret.worst is not None]
    if len(least) != 1 or len(usable) == 1:
        return ""
    regret = least[0]
    cases = next((s.population for s in decision.scenarios if s.name == regret.scenario), None)
    if not (regret.worst and cases):
        return f" As one rule for all, {quoted(regret.rule)} would cost no more anywhere."
    rule, worst = quoted(regret.rule), f"{money(regret.worst)} {regret.unit} per {significant(cases)} cases"
    return f" As one rule for all, {rule} risks the least: at worst {worst} more than the preferred rule."


def _confidence(decision: Decision) -> str:
    cells = decision.cells
    single = len(cells) == 1
    ties = [cell for cell in cells if cell.tied_with]
    tie = ""
    if ties:
        tie = (
            f"It ties with {names(ties[0].tied_with)}. " if single else f"It is a tie in {share_of(len(ties), cells)}. "
        )
    if all(rule.method == "baseline" for rule in decision.rules):
        return f"{tie}No model has a threshold, so only the baselines compete."
    if cells[0].too_close_to_call is None:
        return f"{tie}The rates are stated, not measured, so nothing shows how sure this is."
    if any(cell.too_close_to_call for cell in cells):
        return tie + _too_close(cells)
    if not any(cell.runner_up for cell in cells):
        return "No rule that flags other cases can be used within capacity."
    stated = ", taking stated rates as exact" if any(rule.method == "stated" for rule in decision.rules) else ""
    leads = [(cost.excess, cell) for cell in cells for cost in cell.costs if cost.rule == cell.runner_up]
    if single:
        size = f"{amount(*leads[0])} over {quoted(cells[0].runner_up or '')}"
        return f"Its lead of {size} is more than noise{stated}."
    # Leads in different units cannot be compared, and those for different populations only case for case.
    comparable = [(lead, cell) for lead, cell in leads if cell.unit.casefold() == leads[0][1].unit.casefold()]
    lead, cell = min(comparable, key=lambda pair: pair[0] / pair[1].population)
    smallest = "The smallest" if len(comparable) == len(leads) else f"The smallest in {cell.unit}"
    return f"Every lead is more than noise{stated}. {smallest} is {amount(lead, cell)}."


def _too_close(cells: list[Cell]) -> str:
    near = list(dict.fromkeys(rule for cell in cells for rule in cell.capacity_in_doubt))
    capacity = f"{names(near)} may lie either side of the capacity"
    if len(cells) > 1:
        close = sum(bool(cell.too_close_to_call) for cell in cells)
        by_capacity = sum(bool(cell.capacity_in_doubt) for cell in cells)
        cause = "" if not near else f": {capacity}" if close == by_capacity else f"; in {by_capacity}, {capacity}"
        return f"The choice is too close to call{where(close, cells)}{cause}."
    if not cells[0].close_rivals:
        return f"It is too close to call: {capacity}."
    return f"It is too close to call against {names(cells[0].close_rivals)}{f', and {capacity}' if near else ''}."


def _across_ranges(decision: Decision) -> str:
    cells = decision.cells
    ranged = [cell for cell in cells if cell.holds_across_ranges is not None]
    fragile = [cell for cell in ranged if not cell.holds_across_ranges]
    if not fragile:
        return " The choice holds across the stated ranges." if ranged else ""
    text = f" The choice changes within the stated ranges{where(len(fragile), cells)}"
    if len(cells) == 1 and cells[0].changes_in_ranges:
        text += f", to {change_in_words(cells[0].changes_in_ranges[0], decision.cost_schemes[0])}"
    comparable = [cell for cell in fragile if cell.unit.casefold() == fragile[0].unit.casefold()]
    worst = max(comparable, key=lambda cell: (cell.regret_across_ranges or 0) / cell.population)
    risks = ["go over capacity"] if any(cell.over_capacity_in_ranges for cell in fragile) else []
    if worst.regret_across_ranges:
        risks.append(f"lose up to {amount(worst.regret_across_ranges, worst)}")
    return f"{text}; the preferred rule can {' or '.join(risks)}." if risks else f"{text}."
