"""What a change of rule does to people and to workload, in words."""

from collections.abc import Iterator, Sequence

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, Saving
from rankcut.sections.decision.records.costs import Projection, RuleCost
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.decision.wording import located
from rankcut.sections.summary.analysis.phrases import cell_of, roughly
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import percent, quoted, significant


def _projection(decision: Decision, name: str, scenario: str) -> Projection:
    return next(each for each in decision.projections_with_retune if (each.rule, each.scenario) == (name, scenario))


def _more_or_fewer(change: float) -> str:
    if abs(change) < 0.5:
        return say("as many")
    size = significant(float(f"{round(abs(change)):.3g}"))
    return say("{number} more" if change > 0 else "{number} fewer", number=size)


def for_people(decision: Decision, name: str, saving: Saving) -> str:
    """What is done differently, full queues included, in the cell of this saving."""
    cell = cell_of(saving, decision)
    old, new = (_projection(decision, rule, cell.scenario).actions for rule in (decision.champion or "", name))
    values = {
        "per": how_many(cell.population, "case"),
        "alarms": _more_or_fewer(new[-1].non_events - old[-1].non_events),
    }
    if len(decision.actions) == 2:
        caught, events = _more_or_fewer(new[1].events - old[1].events), round(cell.population * cell.prevalence)
        message = "it would catch {caught} of the {total}, and flag {alarms} {non_events}."
        text = say(message, caught=caught, total=how_many(events, "event"), **values)
    else:
        message = "it would miss {missed} {events}, and {strongest} {alarms} {non_events}."
        missed = _more_or_fewer(new[0].events - old[0].events)
        text = say(message, strongest=decision.actions[-1], missed=missed, **values)
    message = "Per {per} in the {scenario} scenario, {sentence}" if decision.scenarios[1:] else "Per {per}, {sentence}"
    return say(message, scenario=quoted(cell.scenario), sentence=text, **values)


def for_groups(rule: Rule, decision: Decision) -> Iterator[str]:
    if not (rule.by and len({tuple(group.thresholds.items()) for group in rule.groups}) > 1):
        return
    differ = say("Its thresholds differ by {column}.", column=rule.by)
    yield " ".join([differ, *_range_of_flag_rates(rule, decision.actions)])


def _range_of_flag_rates(rule: Rule, actions: Sequence[str]) -> Iterator[str]:
    """With several actions no one verb covers the flagged cases, so it gives the share that gets the mildest."""
    rates = {group.group: group.flag_rate for group in rule.groups if group.group and group.flag_rate is not None}
    if actions[2:]:
        rates = {group: 1 - rate for group, rate in rates.items()}
    if len(set(map(percent, rates.values()))) > 1:
        least, most = (pick(rates, key=rates.__getitem__) for pick in (min, max))
        yield say(
            "It would {action} {high} of {most} {cases}, and {low} of {least} {cases}.",
            action=actions[0] if actions[2:] else actions[1],
            most=quoted(most),
            least=quoted(least),
            high=percent(rates[most]),
            low=percent(rates[least]),
        )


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
    load, price = max(zip(loads, cost.actions, strict=True), key=lambda pair: pair[0].overflow)
    room, milder = load.load - load.overflow, loads[loads.index(load) - 1]
    digits = next((n for n in range(3, 16) if significant(round(load.load), n) != significant(round(room), n)), 16)
    saves = price.next_place_saves or 0.0
    values = {"rule": quoted(cost.rule), "action": load.action, "milder": milder.action, "unit": cell.unit}
    sends = "{rule} would {action} {load} of the {population}, but there is room for only {room}."
    if milder.overflow:
        rest = "The figures assume that the excess gets a milder action."
    else:
        rest = "The figures assume that the excess goes to “{milder}”."
    counts = {"load": significant(round(load.load), digits), "room": significant(round(room), digits)}
    counts["population"] = how_many(cell.population, "case")
    if saves > 0:
        worth = "Being able to {action} one more {case} would save about {saving} {unit}."
    else:
        worth = "More room would save nothing."
    return located(say(f"{sends} {rest} {worth}", saving=roughly(saves), **values, **counts), [cell], decision)
