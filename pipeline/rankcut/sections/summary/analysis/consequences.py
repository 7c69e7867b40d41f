"""What a change of rule does to people and to workload, in words."""

import math
from collections.abc import Iterator
from itertools import pairwise

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation
from rankcut.sections.decision.records.costs import ActionLoad, Cell, Projection, RuleCost
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.decision.wording import located
from rankcut.sections.summary.phrases import cell_of
from rankcut.sections.summary.records import Impact
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import percent, quoted, significant, whole


def _projection(decision: Decision, name: str, scenario: str) -> Projection:
    return next(each for each in decision.projections_with_retune if (each.rule, each.scenario) == (name, scenario))


def _rounded(count: float) -> str:
    return significant(float(f"{round(count):.3g}"))


def _more_or_fewer(change: float, one: str, many: str) -> str:
    """Such as "1 more fraud" or "as many frauds"."""
    size = round(abs(change))
    message = "as many {noun}" if not size else "{number} more {noun}" if change > 0 else "{number} fewer {noun}"
    return say(message, number=_rounded(size), noun=one if size == 1 else many)


def _before_and_after(decision: Decision) -> tuple[Cell, list[ActionLoad], list[ActionLoad]]:
    """The first cell in which the advised change saves, and the loads there of the rule in use and the new one."""
    rule, found = decision.advised_rule, decision.recommendation
    assert rule and found
    if found.action == "retune" and decision.retune:
        saving = next(each for each in decision.retune.savings if each.clear)
    else:
        saving = next(each for each in decision.savings if each.rule == rule.name and each.beats_champion)
    cell = cell_of(saving, decision)
    old, new = (_projection(decision, name, cell.scenario).actions for name in (decision.champion or "", rule.name))
    return cell, old, new


def for_people(decision: Decision) -> str:
    """What an advised change does differently, full queues included."""
    cell, old, new = _before_and_after(decision)
    if decision.scenarios[1:]:
        setting = "The {scenario} scenario has {total} in {per}."
    else:
        setting = "There would be {total} in {per}."
    if decision.actions[2:]:
        effect = "The change would flag {caught} and {troubled}. It would {strongest} {hit}."
    else:
        effect = "The change would catch {caught}, and {strongest} {hit}."
    others = say("{non_event}"), say("{non_events}")
    return say(
        f"{setting} {effect}",
        scenario=quoted(cell.scenario),
        total=how_many(round(cell.population * cell.prevalence), "event"),
        per=how_many(cell.population, "case"),
        caught=_more_or_fewer(old[0].events - new[0].events, say("{event}"), say("{events}")),
        troubled=_more_or_fewer(old[0].non_events - new[0].non_events, *others),
        hit=_more_or_fewer(new[-1].non_events - old[-1].non_events, *others),
        strongest=decision.actions[-1],
    )


def impact(decision: Decision) -> Impact | None:
    """With several actions, `for_people` has too many numbers to take in at once, so the page shows a table."""
    found = decision.recommendation
    if not (found and found.action in ("switch", "retune") and decision.actions[2:]) or decision.outcomes_unknown:
        return None
    cell, *loads = _before_and_after(decision)
    counts = {
        "{Events} flagged, out of {total}": [sum(load.events for load in own[1:]) for own in loads],
        "{Non_events} flagged": [sum(load.non_events for load in own[1:]) for own in loads],
        "{Non_events} sent to {strongest}": [own[-1].non_events for own in loads],
    }
    names = {"total": whole(round(cell.population * cell.prevalence)), "strongest": quoted(decision.actions[-1])}
    heading = "Per {per}, in the {scenario} scenario" if decision.scenarios[1:] else "Per {per}"
    return Impact(
        in_words=for_people(decision),
        heading=say(heading, per=how_many(cell.population, "case"), scenario=quoted(cell.scenario)),
        rows=[(say(label, **names), _rounded(old), _rounded(new)) for label, (old, new) in counts.items()],
    )


def for_groups(rule: Rule, decision: Decision) -> Iterator[str]:
    if not (rule.by and len({tuple(group.thresholds.items()) for group in rule.groups}) > 1):
        return
    if rule.model in (None, rule.name, next(each.model for each in decision.rules if each.name == decision.champion)):
        message = "{rule} uses different thresholds for each {column}."
    else:
        message = "The policy {rule} uses {model}, with different thresholds for each {column}."
    differ = say(message, rule=quoted(rule.name), model=quoted(rule.model or ""), column=rule.by)
    yield " ".join([differ, *_range_of_flag_rates(rule, decision)])


def _range_of_flag_rates(rule: Rule, decision: Decision) -> Iterator[str]:
    """Beside the champion's, if the groups are a segment whose slices count the same cases."""
    rates = {group.group: group.flag_rate for group in rule.groups if group.group and group.flag_rate is not None}
    if len(set(map(percent, rates.values()))) < 2:
        return
    sliced = {(s.rule, s.value): s.flag_rate for s in decision.slices if s.by == rule.by}

    def share(group: str) -> str:
        own, today = sliced.get((rule.name, group)), sliced.get((decision.champion or "", group))
        if own is None or today is None or not math.isclose(own, rates[group]):
            return say("{rate} of {group} {cases}", rate=percent(rates[group]), group=quoted(group))
        message = "{rate} of {group} {cases} ({today} today)"
        return say(message, rate=percent(own), group=quoted(group), today=percent(today))

    most, least = (share(pick(rates, key=rates.__getitem__)) for pick in (max, min))
    action = say("flag") if decision.actions[2:] else decision.actions[1]
    yield say("It would {action} {most} and {least}.", action=action, most=most, least=least)


def new_thresholds(rule: Rule) -> str:
    return say("The new rule: {description}.", description=rule.description[:1].lower() + rule.description[1:])


def for_queues(decision: Decision, found: Recommendation) -> str:
    """The fullest queue of the rule that is advised or, without one, of the rule in use."""
    name = found.rule or decision.champion
    costs: list[RuleCost] = [next(cost for cost in cell.costs if cost.rule == name) for cell in decision.cells]
    if found.action == "retune" and decision.retune:
        costs = [cell.cost for cell in decision.retune.cells]
    cell, cost = max(
        zip(decision.cells, costs, strict=True), key=lambda pair: (pair[1].overflow or 0) / pair[0].population
    )
    if (cost.overflow or 0) < 1:
        return ""
    loads = _projection(decision, cost.rule, cell.scenario).actions
    milder, load = max(pairwise(loads), key=lambda pair: pair[1].overflow)
    room = load.load - load.overflow
    digits = next((n for n in range(3, 16) if significant(round(load.load), n) != significant(round(room), n)), 16)
    if decision.actions[2:]:
        sends = "{rule} would send {load} of the {population} to {queue}, which can handle only {room}."
    else:
        sends = "{rule} would {action} {load} of the {population}, but there is room for only {room}."
    if milder.overflow:
        rest = "The figures assume that the excess gets a milder action."
    else:
        rest = "The figures assume that the excess goes to {milder}."
    text = say(
        f"{sends} {rest}",
        rule=quoted(cost.rule),
        action=load.action,
        queue=quoted(load.action),
        milder=quoted(milder.action),
        load=significant(round(load.load), digits),
        room=significant(round(room), digits),
        population=how_many(cell.population, "case"),
    )
    return located(text, [cell], decision)
