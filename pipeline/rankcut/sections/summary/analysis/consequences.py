"""What a change of rule does to people and to workload, in words."""

from collections.abc import Iterator

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, Saving
from rankcut.sections.decision.records.costs import Projection, RuleCost
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.decision.wording import located
from rankcut.sections.summary.analysis.phrases import cell_of, roughly
from rankcut.text.messages import how_many, say
from rankcut.text.spelling import fixed, quoted, significant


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
    alarms = _more_or_fewer(new[-1].non_events - old[-1].non_events)
    if len(decision.actions) == 2:
        caught, events = _more_or_fewer(new[1].events - old[1].events), round(cell.population * cell.prevalence)
        message = "it catches {caught} of the {total}, and flags {alarms} {non_events}."
        text = say(message, caught=caught, total=how_many(events, "event"), alarms=alarms)
    else:
        acted = _more_or_fewer(old[0].events - new[0].events)
        message = "it acts on {acted} {events}, and gives {action} to {alarms} {non_events}."
        text = say(message, acted=acted, action=quoted(decision.actions[-1]), alarms=alarms)
    if decision.scenarios[1:]:
        return say("In {scenario}, {sentence}", scenario=quoted(cell.scenario), sentence=text)
    return text[:1].upper() + text[1:]


def for_groups(rule: Rule) -> Iterator[str]:
    if not (rule.by and len({tuple(group.thresholds.items()) for group in rule.groups}) > 1):
        return
    yield say("It treats equal scores differently by {column}.", column=rule.by) + _flag_ratios(rule)


def _flag_ratios(rule: Rule) -> str:
    ratios = [group.flag_ratio for group in rule.groups if group.flag_ratio is not None]
    if len(ratios) < 2:
        return ""
    message = " Flag rates are {low} to {high} times that of the {column} with most {cases}."
    return say(message, column=rule.by, low=fixed(min(ratios), 1), high=fixed(max(ratios), 1))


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
    values = {"rule": quoted(cost.rule), "action": quoted(load.action), "unit": cell.unit}
    values["overflow"] = how_many(float(f"{max(round(load.overflow), 1):.3g}"), "case")
    if decision.actions[2:]:
        sends = "{rule} sends {overflow} too many to {action}. They are costed with a milder action."
    else:
        sends = "{rule} flags {overflow} too many. They are costed as passed."
    saves = price.next_place_saves or 0.0
    worth = "Each extra slot would save about {saving} {unit}." if saves > 0 else "Extra slots would save nothing."
    return located(f"{say(sends, **values)} {say(worth, saving=roughly(saves), **values)}", [cell], decision)
