"""The committee's questions, answered in words. The first page, the terminal and the email all say these."""

from collections.abc import Iterator
from dataclasses import dataclass

from rankcut.exhibits.fitness import FitLine, shown_lines
from rankcut.records.base import Interval
from rankcut.records.data import Data
from rankcut.records.fitness import CARRY_OVER
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Saving
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.decision.wording import SHORT_NAME, basis, located, verdict
from rankcut.sections.results import Results
from rankcut.sections.summary.phrases import STATED_RATES, larger_recent_saving
from rankcut.text.messages import how_many, say
from rankcut.text.money import money, money_range
from rankcut.text.spelling import (
    capitalised,
    counted,
    display_width,
    exact,
    listed,
    percent,
    quoted,
    whole,
    with_version,
)

UNTESTED_RATES = ("in_use", "rates", "not_tested")
CUT_OFFS = {
    ">=": "{action} when the score reaches {cut}",
    ">": "{action} when the score exceeds {cut}",
    "<=": "{action} when the score is {cut} or less",
    "<": "{action} when the score is below {cut}",
}


@dataclass(frozen=True)
class Worth:
    """What the cheapest rule, or the retuned one, gains in one cell: against the champion, or else the runner-up."""

    rule: str
    amount: float
    interval: Interval | None
    against: str
    is_saving: bool

    @property
    def verb(self) -> str:
        return "costs an extra" if self.amount < 0 else "saves" if self.is_saving else "leads by"

    @property
    def size(self) -> str:
        return money(abs(self.amount), self.interval)

    @property
    def span(self) -> str | None:
        if self.interval is None:
            return None
        return money_range((-self.interval[1], -self.interval[0]) if self.amount < 0 else self.interval)


def is_retune(decision: Decision) -> bool:
    return bool(decision.recommendation and decision.recommendation.action == "retune")


def priced_cells(decision: Decision) -> list[Cell]:
    """None if the rows with an outcome give no true cost."""
    return decision.cells if decision.costs_hold else []


def _saving_in(cell: Cell, decision: Decision) -> Saving | None:
    if decision.retune and is_retune(decision):
        savings = decision.retune.savings
    else:
        savings = [saving for saving in decision.savings if saving.rule == cell.preferred]
    return next((s for s in savings if (s.scenario, s.cost_scheme) == (cell.scenario, cell.cost_scheme)), None)


def worth(cell: Cell, decision: Decision) -> Worth | None:
    if saving := _saving_in(cell, decision):
        return Worth(saving.rule, saving.saving, saving.interval, decision.champion or "", is_saving=True)
    for cost in (cost for cost in cell.costs if cost.rule == cell.runner_up):
        return Worth(cell.preferred, cost.excess, cost.excess_interval, cost.rule, is_saving=False)
    return None


def worth_in_words(cell: Cell, decision: Decision) -> str:
    if (found := worth(cell, decision)) is None:
        return located(say("{rule} has no usable rival.", rule=quoted(cell.preferred)), [cell], decision)
    doubt = doubt_in_words(cell, decision)
    text = say(
        "{rule} {gains} {size} {basis}{span} against {other}{doubt}.",
        rule=quoted(found.rule),
        gains=found.verb,
        size=found.size,
        basis=basis(cell),
        span=f" (likely {found.span})" if found.span else "",
        other=quoted(found.against),
        doubt=f": {doubt}" if doubt else "",
    )
    return located(text, [cell], decision)


def doubt_in_words(cell: Cell, decision: Decision) -> str | None:
    """Beside a saving, it says so if the doubt is about some rule other than the champion."""
    if decision.recommendation and decision.recommendation.cause:
        return "may no longer hold"
    if is_retune(decision) or cell.verdict not in ("too_close", "tie"):
        saving = _saving_in(cell, decision)  # its interval allows for the other rivals, so it is wider than a lead's
        return "could be noise" if saving and saving.interval and saving.interval[0] < 0 < saving.interval[1] else None
    rivals = cell.close_rivals if cell.verdict == "too_close" else [cell.runner_up]
    is_elsewhere = rivals and decision.champion not in (None, cell.preferred, *rivals)
    if not is_elsewhere:
        return verdict(cell)
    rival = rivals[0] or ""
    word = "close to" if cell.verdict == "too_close" else "ties with"
    return f"{word} {quoted(rival) if display_width(rival) <= SHORT_NAME else 'a third rule'}"


def model_in_use(results: Results) -> str | None:
    return next((line.model for line in results.summary.fitness if line.role == "in_use"), None)


def fit_lines(results: Results) -> list[FitLine]:
    return shown_lines(results.summary.fitness)


def fit_in_short(results: Results) -> list[FitLine]:
    """The lines on the topics that were tested, and then one for all that were not, if they are several."""
    lines = fit_lines(results)
    untested = [line for line in lines if line.status == "not_tested"]
    if len(untested) < 2:
        return lines
    topics = say("This report could not check {topics}.", topics=listed([line.label.lower() for line in untested], 5))
    return [*(line for line in lines if line not in untested), FitLine(None, "not_tested", topics)]


def in_use(results: Results) -> str:
    rules = [rule for rule in results.decision.rules if rule.name == results.decision.champion]
    if not rules:
        return f"{results.summary.in_use or 'No rule is named as the one in use'}."
    (rule,) = rules
    # Rates that nothing could test are still worth knowing. Without costs, the decision panel has them.
    untested = (line for line in results.summary.fitness if (line.role, line.topic, line.status) == UNTESTED_RATES)
    rates = [line.text for line in untested if priced_cells(results.decision)]
    return " ".join([*_how_it_decides(rule, bool(rates)), *rates])


def _how_it_decides(rule: Rule, has_rates: bool) -> Iterator[str]:
    """Steps are the author's SQL, which is left to the Decision section."""
    actions = [each.action for each in rule.actions if each.events or each.non_events or each.no_outcome]
    name = with_version(rule.name, rule.version)
    if rule.method == "steps" and actions[1:]:
        with_model = "The policy {name} combines {model} with business rules."
        alone = "The policy {name} is a set of business rules."
        yield say(with_model if rule.model else alone, name=name, model=quoted(rule.model or ""))
        if actions[2:] and actions[0] == rule.actions[0].action:  # so that later lines can say "flag" for them all
            message = "It can {first} {a_case}, or flag it for {others} or {last}."
            yield say(message, first=actions[0], others=", ".join(map(quoted, actions[1:-1])), last=quoted(actions[-1]))
        else:
            yield say("It can {others} or {last} {a_case}.", others=", ".join(actions[:-1]), last=actions[-1])
    else:
        yield f"{name}." if has_rates and rule.method == "stated" else f"{name}. {rule_in_words(rule)}."


def rule_in_words(rule: Rule) -> str:
    """A rule with one threshold, without the name of its score's column. Any other has its full description."""
    if rule.by or len(rule.actions) != 2 or not rule.comparison or rule.printed_threshold is None:
        return rule.description
    return capitalised(say(CUT_OFFS[rule.comparison], action=rule.actions[1].action, cut=exact(rule.printed_threshold)))


def data_in_words(results: Results) -> str:
    if results.data is None:
        return "There is no sample. Each rule's performance was supplied, not measured."
    periods = list(dict.fromkeys(period.period for period in results.stability.periods))
    outcomes = _outcomes(results.data, is_named="unknown_case" in results.report.terms)
    return " ".join([_size(results.data, periods), *outcomes, *_left_out(results.data)])


def _size(data: Data, periods: list[str]) -> str:
    rows = data.rows_used + sum(group.rows for group in data.unlabelled)
    combined = sum(each.rows for each in data.excluded if each.is_part_of_a_case)
    weight = data.event_weight + data.non_event_weight + sum(group.weight for group in data.unlabelled)
    dates = f" from {periods[0]} to {periods[-1]}" if periods[1:] else f" in {periods[0]}" if periods else ""
    values = {"rows": counted(rows + combined, "row"), "total": how_many(weight, "case"), "dates": dates}
    if data.is_weighted:
        return say("{rows}{dates}, weighted to {total}.", **values)
    return say("{rows} make {total}{dates}." if combined else "{total}{dates}.", **values)


def _outcomes(data: Data, is_named: bool) -> Iterator[str]:
    """`is_named` says that the config has its own noun for the cases with a missing outcome."""
    if data.prevalence is None:
        yield "No outcome is known."
        return
    values = {"share": percent(data.prevalence), "found": how_many(data.events, "event")}
    if data.is_weighted:
        values["found"] = say("{rows} of {events}", rows=counted(data.events, "row"))
        values["share"] = say("{share} by weight", share=values["share"])
    if not data.unlabelled:
        yield say("They include {found} ({share}).", **values)
        return

    def number(rows: int) -> str:
        return counted(rows, "row") if data.is_weighted else whole(rows)

    yield say("The outcome is known for {known}, including {found} ({share}).", known=number(data.rows_used), **values)
    for group in sorted(data.unlabelled, key=lambda group: group.reason == "immature"):
        if group.reason != "immature":
            message = "The outcome is missing for {number}."
        elif group.periods:
            message = "For another {number}, dated {period} or later, it is too early to know."
        else:
            message = "For another {number}, it is too early to know."
        count = number(group.rows)
        if is_named and not data.is_weighted:
            count = how_many(group.rows, "case" if group.reason == "immature" else "unknown_case")
        yield say(message, number=count, period=next(iter(group.periods), None))


def _left_out(data: Data) -> Iterator[str]:
    if rows := sum(each.rows for each in data.excluded if not each.is_part_of_a_case):
        yield f"Another {counted(rows, 'row')} {'was' if rows == 1 else 'were'} left out."
    elif not data.unlabelled:
        yield "No row was left out."


def what_to_do(results: Results) -> list[str]:
    """The advice, then what qualifies it, the most important first."""
    decision = results.decision
    qualifiers: list[str] = []
    if results.lacks_outcomes:
        advice = "Cannot tell whether to keep or switch until outcomes are known."
    elif decision.outcomes_unknown and decision.cost_schemes and not decision.champion:
        advice = say("Cannot tell whether to keep or switch. {reason}", reason=results.summary.decision)
    elif not decision.cells:
        advice = "Cannot tell whether to keep or switch: no costs are stated."
    else:
        advice, *qualifiers = results.summary.advice or [
            _without_champion(decision),
            *_doubts_without_champion(decision),
        ]
    leading = 2 if is_retune(decision) else 1  # the new thresholds, and what a change does to people
    return [
        " ".join([advice, *_concerns(results)]),
        *_breaches_of_advised(results),
        *qualifiers[:leading],
        *_contradicted_costs(results),
        *qualifiers[leading:],
    ]


def _concerns(results: Results) -> Iterator[str]:
    """The advice comes from costs alone, so it must not be read as a pass. A switch cannot be."""
    found = [line.label.lower() for line in fit_lines(results) if line.status == "concern" and not line.is_of_successor]
    recommendation = results.summary.recommendation
    if found and recommendation and recommendation.action == "keep":
        message = "This is not a pass: follow up the {concerns} over {topics}."
        yield say(message, concerns=say("concerns" if found[1:] else "concern"), topics=listed(found, len(found)))
    elif found and recommendation and recommendation.action != "switch":
        yield say("The rule in use raises concern over {topics}.", topics=listed(found, len(found)))
    elif found and not recommendation:
        yield say("There is concern over {topics}.", topics=listed(found, len(found)))


def _without_champion(decision: Decision) -> str:
    cells = decision.cells
    preferred, close = {cell.preferred for cell in cells}, [cell.verdict in ("too_close", "tie") for cell in cells]
    if all(close):
        message = "Cannot tell yet which rule costs least."
    elif len(preferred) > 1:
        varied = {"scenario": len(decision.scenarios), "costs": len(decision.cost_schemes)}
        what = " and ".join(name for name, count in varied.items() if count > 1)
        return say("Which rule costs least depends on the {what}.", what=what)
    else:
        message = "{rule} costs least, though not clearly everywhere." if any(close) else "{rule} costs least."
    return say(message, rule=quoted(cells[0].preferred))


def _doubts_without_champion(decision: Decision) -> Iterator[str]:
    if any(cell.holds_across_ranges is False for cell in decision.cells):
        yield "The cheapest rule changes within the stated ranges."
    if any(cell.verdict == "untested" for cell in decision.cells):
        yield say(STATED_RATES)


def _breaches_of_advised(results: Results) -> Iterator[str]:
    """Limits were checked at the stated thresholds, so a retuned rule answers only for those on its model."""
    decision, recommendation = results.decision, results.summary.recommendation
    preferred = {cell.preferred for cell in priced_cells(decision)}
    name = recommendation.rule if recommendation else preferred.pop() if len(preferred) == 1 else None
    for rule in (rule for rule in decision.rules if rule.name == name and not rule.baseline):
        own = [limit for limit in results.limits if rule.model and limit.model == rule.model and limit.rule is None]
        own += [limit for limit in results.limits if limit.rule == rule.name and not is_retune(decision)]
        red = [limit for limit in own if limit.status == "red"]
        if breaches := red or [limit for limit in own if limit.status == "amber"]:
            message = (
                "But {rule} breaches a red limit: {what}." if red else "But {rule} breaches an amber limit: {what}."
            )
            yield say(message, rule=quoted(rule.name), what=listed(list(dict.fromkeys(b.title for b in breaches)), 3))


def _out_of_date(decision: Decision) -> str:
    """Of the rates that changed, it names the champion's before a rival's, and a catch rate first."""
    changed = (test for test in decision.carry_over if test.status == "contradicted")
    test = min(changed, key=lambda test: (test.rule != decision.champion, test.rate != "sensitivity"))
    is_catch_rate, has_worsened = test.rate == "sensitivity", (test.change or 0) < 0
    if has_worsened and test.rule == decision.champion and larger_recent_saving(decision):
        message = "{rule} has got worse lately, which is a further reason to switch."
        return say(message, rule=quoted(test.rule))
    return say(
        "The {rate} of {rule} {moved} over time, so the costs shown may no longer hold.",
        rate=say("catch rate" if is_catch_rate else "false-alarm rate"),
        rule=quoted(test.rule),
        moved=say("changed" if not test.change else "fell" if has_worsened == is_catch_rate else "rose"),
    )


def _contradicted_costs(results: Results) -> Iterator[str]:
    relied_on = {name for cell in priced_cells(results.decision) for name in cell.assumptions}
    failed = {e.id: e.title for e in results.assumptions if e.status == "contradicted" and e.id in relied_on}
    if failed.pop(CARRY_OVER, None):
        yield _out_of_date(results.decision)
    if failed:
        message = "Treat these amounts with care, because the data contradict the assumption {what}."
        yield say(message, what=listed(list(map(quoted, failed.values())), 3))


def is_compared(results: Results) -> bool:
    """Whether there is a ranking of several models, and a decision, to set side by side."""
    return len(results.ranking.models) > 1 and bool(priced_cells(results.decision))
