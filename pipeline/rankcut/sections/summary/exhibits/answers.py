"""The committee's questions, answered in words. The first page, the terminal and the email all say these."""

from collections.abc import Iterator
from dataclasses import dataclass

from rankcut.exhibits.fitness import FitLine, shown_lines
from rankcut.exhibits.table import sentence
from rankcut.records.base import Interval
from rankcut.records.data import Data
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.wording import SHORT_NAME, basis, located, verdict
from rankcut.sections.results import Results
from rankcut.text.messages import how_many, say
from rankcut.text.money import money, money_range
from rankcut.text.spelling import counted, display_width, listed, percent, quoted, whole, with_version

UNTESTED_RATES = ("in_use", "rates", "not_tested")


@dataclass(frozen=True)
class Worth:
    """What the preferred rule gains in one cell: against the champion, or else against the runner-up."""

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


def worth(cell: Cell, decision: Decision) -> Worth | None:
    for saving in decision.savings:
        if (saving.scenario, saving.cost_scheme, saving.rule) == (cell.scenario, cell.cost_scheme, cell.preferred):
            return Worth(saving.saving, saving.interval, decision.champion or "", is_saving=True)
    rivals = (cost for cost in cell.costs if cost.rule == cell.runner_up)
    return next((Worth(cost.excess, cost.excess_interval, cost.rule, is_saving=False) for cost in rivals), None)


def worth_in_words(cell: Cell, decision: Decision) -> str:
    opening, found = located(quoted(cell.preferred), [cell], decision), worth(cell, decision)
    if found is None:
        return f"{opening} has no usable rival."
    span = f" (likely {found.span})" if found.span else ""
    doubt = f": {words}" if (words := doubt_in_words(cell, decision)) else ""
    return f"{opening} {found.verb} {found.size} {basis(cell)}{span} against {quoted(found.against)}{doubt}."


def doubt_in_words(cell: Cell, decision: Decision) -> str | None:
    """Beside a saving, it says so if the doubt is about some rule other than the champion."""
    if cell.verdict not in ("too_close", "tie"):
        return None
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
    """The lines on the topics that were tested, and then one for all that were not."""
    lines = fit_lines(results)
    untested = [line for line in lines if line.status == "not_tested"]
    if not untested:
        return lines
    topics = sentence(listed([line.label.lower() for line in untested], len(untested)))
    return [*(line for line in lines if line not in untested), FitLine(None, "not_tested", topics)]


def in_use(results: Results) -> str:
    rules = [rule for rule in results.decision.rules if rule.name == results.decision.champion]
    if not rules:
        return f"{results.summary.in_use or 'No rule is named as the one in use'}."
    (rule,) = rules
    # Rates that nothing could test are still worth knowing. Without costs, the decision panel has them.
    untested = (line for line in results.summary.fitness if (line.role, line.topic, line.status) == UNTESTED_RATES)
    rates = [line.text for line in untested if results.decision.cells]
    return " ".join([f"{with_version(rule.name, rule.version)}. {rule.description}.", *rates])


def data_in_words(results: Results) -> str:
    if results.data is None:
        return "No rows were read: every rate is stated."
    periods = list(dict.fromkeys(period.period for period in results.stability.periods))
    return " ".join([_size(results.data, periods), *_outcomes(results.data), *_left_out(results.data)])


def _size(data: Data, periods: list[str]) -> str:
    rows = data.rows_used + sum(group.rows for group in data.unlabelled)
    combined = sum(each.rows for each in data.excluded if each.is_part_of_a_case)
    weight = data.event_weight + data.non_event_weight + sum(group.weight for group in data.unlabelled)
    dates = f" from {periods[0]} to {periods[-1]}" if periods[1:] else f" in {periods[0]}" if periods else ""
    values = {"rows": counted(rows + combined, "row"), "total": how_many(weight, "case"), "dates": dates}
    if data.is_weighted:
        return say("{rows}{dates}, weighted to {total}.", **values)
    return say("{rows} make {total}{dates}." if combined else "{total}{dates}.", **values)


def _outcomes(data: Data) -> Iterator[str]:
    if data.prevalence is None:
        yield "No outcome is known."
        return
    for group in data.unlabelled:
        rows = counted(group.rows, "row") if data.is_weighted else whole(group.rows)
        if group.reason == "immature":
            since = f" (from {group.periods[0]})" if group.periods else ""
            yield f"{rows} {'is' if group.rows == 1 else 'are'} too recent to judge{since}."
        else:
            yield f"{rows} {'has' if group.rows == 1 else 'have'} no outcome."
    message = "{They} include {found} ({share})."
    if data.is_weighted:
        message = "{They} include {rows} of {events} ({share} by weight)."
    they, found, rows = (
        "The rest" if data.unlabelled else "They",
        how_many(data.events, "event"),
        counted(data.events, "row"),
    )
    yield say(message, They=they, found=found, rows=rows, share=percent(data.prevalence))


def _left_out(data: Data) -> Iterator[str]:
    if rows := sum(each.rows for each in data.excluded if not each.is_part_of_a_case):
        yield f"Another {counted(rows, 'row')} {'was' if rows == 1 else 'were'} left out."
    elif not data.unlabelled:
        yield "No row was left out."


def what_to_do(results: Results) -> list[str]:
    """The advice, then what qualifies it."""
    decision = results.decision
    qualifiers: list[str] = []
    if results.lacks_outcomes:
        advice = "Cannot tell whether to keep or switch until outcomes are known."
    elif decision.outcomes_unknown and decision.cost_schemes and not decision.champion:
        advice = results.summary.decision
    elif not decision.cells:
        advice = "Cannot tell whether to keep or switch: that needs the costs of a miss and of a false alarm."
    else:
        advice, *qualifiers = results.summary.advice or [_without_champion(decision.cells)]
    return [advice + _concerns(results), *_linked_findings(results), *qualifiers]


def _concerns(results: Results) -> str:
    """The advice comes from costs alone, so it must not be read as a pass."""
    found = [line.label.lower() for line in fit_lines(results) if line.status == "concern" and not line.is_of_successor]
    recommendation = results.summary.recommendation
    if not found:
        return ""
    if recommendation and recommendation.action == "keep":
        return f" But cheapest does not mean fit: there is concern over {listed(found)}."
    return f" There is{' also' if recommendation else ''} concern over {listed(found)}."


def _without_champion(cells: list[Cell]) -> str:
    preferred, close = {cell.preferred for cell in cells}, [cell.verdict in ("too_close", "tie") for cell in cells]
    if all(close):
        text = "Cannot tell yet which rule costs least."
    elif len(preferred) > 1:
        text = "Which rule costs least depends on the scenario and costs."
    else:
        text = f"{quoted(cells[0].preferred)} costs least{', though not clearly everywhere' if any(close) else ''}."
    return f"{text} With no rule in use named, there is no advice to keep or switch."


def _linked_findings(results: Results) -> Iterator[str]:
    decision, recommendation = results.decision, results.summary.recommendation
    preferred = {cell.preferred for cell in decision.cells}
    name = recommendation.rule if recommendation else preferred.pop() if len(preferred) == 1 else None
    for rule in (rule for rule in decision.rules if rule.name == name and not rule.baseline):
        own = [limit for limit in results.limits if limit.model == rule.model and limit.rule in (None, rule.name)]
        red = [limit for limit in own if limit.status == "red"]
        if breaches := red or [limit for limit in own if limit.status == "amber"]:
            measures = listed(list(dict.fromkeys(limit.title for limit in breaches)), 3)
            yield f"But {quoted(rule.name)} breaches {'a red' if red else 'an amber'} limit: {measures}."
    relied_on = {slug for cell in decision.cells for slug in cell.assumptions}
    failed = [entry.title for entry in results.assumptions if entry.status == "contradicted" and entry.id in relied_on]
    if failed:
        what = "a contradicted assumption" if len(failed) == 1 else "contradicted assumptions"
        yield f"The costs rest on {what}: {listed([quoted(title) for title in failed], 3)}."


def is_compared(results: Results) -> bool:
    """Whether there is a ranking of several models, and a decision, to set side by side."""
    return len(results.ranking.models) > 1 and bool(results.decision.cells)
