"""The recommendation in words. The decision section has decided it; nothing is decided here."""

from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, Saving
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import cell_in_words, level, noise
from rankcut.sections.summary.analysis.phrases import amount, named_cells, names, to_settle, where
from rankcut.text.money import money, money_range
from rankcut.text.spelling import counted, exact, quoted, with_version

SavingInCell = tuple[float, Cell, Interval | None]


def advice(decision: Decision) -> list[str]:
    """The recommendation with its saving, then what qualifies it. It is empty without a recommendation."""
    found = decision.recommendation
    if not (found and decision.champion):
        return []
    words = {"keep": _keep, "switch": _switch, "depends": _depends, "undecided": _undecided}[found.action]
    sentences = [words(decision, _with_version(decision, decision.champion)), _stated(decision)]
    qualifiers = [_ranges(decision), _since_change(decision), _threshold_move(decision)]
    return [" ".join(filter(None, sentences)), *filter(None, qualifiers)]


def _with_version(decision: Decision, name: str) -> str:
    return with_version(name, next(rule.version for rule in decision.rules if rule.name == name))


def _comparable(decision: Decision, savings: list[Saving]) -> list[SavingInCell]:
    """The savings that are in the first one's unit, each with its cell and its interval."""
    cells = {(cell.scenario, cell.cost_scheme): cell for cell in decision.cells}
    found = [(saving.saving, cells[saving.scenario, saving.cost_scheme], saving.interval) for saving in savings]
    return [each for each in found if each[1].unit.casefold() == found[0][1].unit.casefold()]


def _per_case(saving: SavingInCell) -> float:
    return saving[0] / saving[1].population


def _size(decision: Decision, savings: list[Saving]) -> str:
    """One saving with its interval, or the span of several. Only those in the first one's unit can be compared."""
    comparable = _comparable(decision, savings)
    (first, cell, _), only = comparable[0], savings[0]
    if len(savings) == 1:
        if not (only.interval and only.level):
            return amount(first, cell)
        return f"{amount(first, cell, only.interval)} ({level(only.level)} interval {money_range(only.interval)})"
    comparable.sort(key=_per_case)
    least, most = comparable[0], comparable[-1]
    others = "" if len(comparable) == len(savings) else f" where costs are in {cell.unit}"
    if amount(*least) == amount(*most):
        return amount(*most) + others
    start = (
        money(least[0], least[2] or noise(least[1])) if least[1].population == most[1].population else amount(*least)
    )
    return f"{start} to {amount(*most)}{others}, by {_what_varies([cell for _, cell, _ in comparable])}"


def _size_and_place(decision: Decision, savings: list[Saving]) -> str:
    """The cells are counted only if the saving is not in all of them."""
    size, cells = _size(decision, savings), decision.cells
    return size if len(savings) == len(cells) else f"{size}{',' if savings[1:] else ''}{where(len(savings), cells)}"


def _what_varies(cells: list[Cell]) -> str:
    scenarios, schemes = {cell.scenario for cell in cells}, {cell.cost_scheme for cell in cells}
    return " and ".join(word for word, kinds in [("scenario", scenarios), ("costs", schemes)] if len(kinds) > 1)


def _keep(decision: Decision, champion: str) -> str:
    cells = decision.cells
    close = sum(bool(cell.too_close_to_call) for cell in cells)
    doubt = f", though the choice is too close to call{where(close, cells)}" if close else ""
    anywhere = " in any combination of scenario and costs" if len(cells) > 1 else ""
    if not any(rule.model and rule.name != decision.champion for rule in decision.rules):
        return f"Keep {champion}, the rule in use. It has no rival but flagging everybody or nobody{doubt}."
    reason = f"No usable rule costs less{anywhere}"
    if any(saving.usable and saving.saving > 0 for saving in decision.savings):  # only their folds tell them apart
        reason = "The preferred rule flags the same cases"
    return f"Keep {champion}, the rule in use. {reason}{doubt}.{_over_capacity(decision)}"


def _switch(decision: Decision, champion: str) -> str:
    assert decision.recommendation and decision.recommendation.rule
    rule, cells = decision.recommendation.rule, decision.cells
    savings = [saving for saving in decision.savings if saving.rule == rule]
    text = f"Switch from {champion}, the rule in use, to {_with_version(decision, rule)}."
    if cheaper := [saving for saving in savings if saving.saving > 0]:
        clear = sum(saving.clear for saving in savings if saving.interval)
        text += f" It saves {_size_and_place(decision, cheaper)}"
        text += f", and the saving is clear{where(clear, cells)}." if clear and len(cells) > 1 else "."
    if dearer := [_as_loss(saving) for saving in savings if saving.saving < 0]:
        text += f" It costs an extra {_size(decision, dearer)}{where(len(dearer), cells) if cheaper else ''}."
    if not any(rule in (cell.preferred, *cell.same_as, *cell.tied_with) for cell in cells):
        text += f" {names(list(dict.fromkeys(cell.preferred for cell in cells)))} may cost less still."
    close = [rival for cell in cells if cell.preferred == rule for rival in cell.close_rivals]
    if rivals := [rival for rival in dict.fromkeys(close) if rival != decision.champion]:
        text += f" It is not clearly better than {names(rivals)}{' everywhere' if cells[1:] else ''}."
    text += _over_capacity(decision)
    if near := sum(p.capacity_in_doubt for p in decision.projections if p.rule == rule):
        text += f" {quoted(rule)} may exceed the capacity in {counted(near, 'scenario')}."
    return text


def _as_loss(saving: Saving) -> Saving:
    interval = saving.interval and (-saving.interval[1], -saving.interval[0])
    return saving.model_copy(update={"saving": -saving.saving, "interval": interval})


def _over_capacity(decision: Decision) -> str:
    over = [p for p in decision.projections if p.rule == decision.champion and not p.within_capacity]
    if not over:
        return ""
    verb = "may be" if any(projection.capacity_in_doubt for projection in over) else "is"
    return f" The rule in use {verb} over capacity in {names([projection.scenario for projection in over])}."


def _depends(decision: Decision, champion: str) -> str:
    cells, better = decision.cells, [saving for saving in decision.savings if saving.clear]
    if not better:  # only capacity speaks against the champion
        return f"It depends on the scenario. No rule is better than {champion} everywhere.{_over_capacity(decision)}"
    largest = {(s.scenario, s.cost_scheme): s for s in sorted(better, key=lambda saving: saving.saving)}
    best = [saving for saving in better if largest[saving.scenario, saving.cost_scheme] is saving]
    rules = list(dict.fromkeys(saving.rule for saving in best))
    subject = f"{names(rules)} is" if len(rules) == 1 else "another rule is"
    sure = "clearly better" if all(saving.interval for saving in best) else "better"
    text = f"It depends on the {_what_varies(cells) or 'costs'}. Against {champion}, the rule in use, {subject} {sure}"
    text += named_cells({(saving.scenario, saving.cost_scheme) for saving in best}, cells)
    text += f", saving {_size(decision, best)}"
    losses = [saving for saving in decision.savings if [saving.rule] == rules and saving.saving < 0 and saving.usable]
    worse = [_as_loss(saving) for saving in losses]
    rest = f"Elsewhere it costs up to {_largest(decision, worse)} more" if worse else "No rule is better everywhere"
    beaten = {saving.rule for saving in decision.savings if not saving.beats_champion}
    if steady := [rule.name for rule in decision.rules if rule.name not in {*beaten, decision.champion}]:
        rest = f"{rest + '. ' if worse else ''}{names(steady)} may be better everywhere, but nowhere clearly"
    return f"{text}. {rest}.{_over_capacity(decision)}"


def _largest(decision: Decision, savings: list[Saving]) -> str:
    """Per case, and among those in the first one's unit."""
    return amount(*max(_comparable(decision, savings), key=_per_case))


def _undecided(decision: Decision, champion: str) -> str:
    cells, better = decision.cells, [saving for saving in decision.savings if saving.beats_champion]
    text = f"Undecided: no rule is clearly better than {champion}, the rule in use."
    if cheaper := [saving for saving in better if saving.saving > 0]:
        rule = max(cheaper, key=lambda saving: saving.saving).rule
        of_rule = [saving for saving in cheaper if saving.rule == rule]
        doubt = "capacity is in doubt" if all(saving.capacity_in_doubt for saving in of_rule) else "that could be noise"
        if doubt.endswith("noise") and all(cell.verdict == "clear" for cell in cells):
            doubt += ", given the number of rivals"  # only the widened interval holds 0
        text += f" {quoted(rule)} would save {_size_and_place(decision, of_rule)}, but {doubt}."
    elif not better:
        text += " No usable rule costs less, but another is as cheap."
    return text + to_settle(cells) + _over_capacity(decision)


def _stated(decision: Decision) -> str:
    stated = {rule.name for rule in decision.rules if rule.method == "stated"}
    named = decision.recommendation.rule if decision.recommendation else None
    clear = [
        s for s in decision.savings if s.clear and named in (None, s.rule) and stated & {decision.champion, s.rule}
    ]
    if any(not saving.interval for saving in clear):
        return "Stated rates have no interval, so the saving is taken at face value."
    return "Stated rates are taken as exact." if clear else ""


def _ranges(decision: Decision) -> str:
    if any(cell.holds_across_ranges is False for cell in decision.cells):
        return "This rests on the midpoints of the stated ranges, and the cheapest rule changes within them."
    return ""


def _in_brief(found: Recommendation) -> str:
    if found.rule:
        return f"{'keep' if found.action == 'keep' else 'switch to'} {quoted(found.rule)}"
    return "it depends" if found.action == "depends" else "undecided"


def _since_change(decision: Decision) -> str:
    recent = decision.since_change
    if not recent:
        return ""
    opening = f"The catch or false-alarm rate changed in or about {recent.first_period}."
    if not (again := recent.recommendation):
        return f"{opening} The periods since then have cases of one class only, so they cannot confirm this."
    verdict = f"would differ: {_in_brief(again)}" if recent.differs else "is the same"
    cheaper = [s for s in recent.savings if again.action == "switch" and s.rule == again.rule]
    size = f", with a saving of {_size(decision, cheaper)}" if min((s.saving for s in cheaper), default=0) > 0 else ""
    return f"{opening} On the periods since then, the recommendation {verdict}{size}."


def _threshold_move(decision: Decision) -> str:
    moves, cells = decision.threshold_moves, decision.cells
    if not moves:
        return ""
    by_name = {(cell.scenario, cell.cost_scheme): cell for cell in cells}
    pairs = [(move, by_name[move.scenario, move.cost_scheme]) for move in moves]
    comparable = [pair for pair in pairs if pair[1].unit.casefold() == pairs[0][1].unit.casefold()]
    move, cell = max(comparable, key=lambda pair: pair[0].saving / pair[1].population)
    gain = f"{amount(move.saving, cell)}" if move.saving > 0 else f"{amount(move.beyond_switching, cell)} more"
    place = f" in {cell_in_words(cell)}" if len(cells) > 1 else ""
    to = "" if move.threshold is None else f", with a threshold of {exact(move.threshold)}"
    low, high = next(cost.interval for cost in cell.costs if cost.rule == decision.champion) or (0, 0)
    doubt = "and could be noise" if 0 < move.saving < (high - low) / 2 else "so it is optimistic"
    return (
        f"Moving the threshold of the rule in use would save more than any switch{where(len(moves), cells)}: "
        f"{'up to ' if len(moves) > 1 else ''}{gain}{place}{to}. That was found with hindsight, {doubt}."
    )
