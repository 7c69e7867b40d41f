"""How the decision section withholds small counts, and every figure from which one could be worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import SectionResult
from rankcut.privacy.stretches import BandTable, RocPoint
from rankcut.privacy.withheld import Withheld, blanked, without
from rankcut.sections.decision.analysis.rules.carry_over import carry_over_evidence
from rankcut.sections.decision.analysis.scenarios import RATES_CARRY_OVER
from rankcut.sections.decision.metrics.ratios import RATIOS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import CutoffStep, CutoffTable, Swap
from rankcut.sections.decision.records.charts import QueueCurve
from rankcut.sections.decision.records.costs import Cell, RuleCost
from rankcut.sections.decision.records.rules import CarryOver, DecisionSlice, Rule

RATIO_FIELDS = [name + ending for name in RATIOS for ending in ("", "_interval")]


def bands(decision: Decision) -> Iterator[BandTable]:
    for rule in _rules(decision).values():
        if rule.model and (borders := _borders_of_actions(rule, decision)):
            yield BandTable(rule.model, borders, is_public=True)
    for table in decision.cutoffs:
        steps = [_roc_point(step, decision) for step in table.steps]
        yield BandTable(table.model, [RocPoint(0.0, 0.0), *steps, RocPoint(1.0, 1.0)])


def _rules(decision: Decision) -> dict[str, Rule]:
    return {rule.name: rule for rule in [*decision.rules, *([decision.retune.rule] if decision.retune else [])]}


def _flagged_from(rule: Rule, action: int) -> RocPoint:
    """The shares of the sample to which a rule gives this action or a stronger one."""
    events, non_events = ([getattr(each, name) or 0 for each in rule.actions] for name in ("events", "non_events"))
    return RocPoint(sum(events[action:]) / (sum(events) or 1), sum(non_events[action:]) / (sum(non_events) or 1))


def _borders_of_actions(rule: Rule, decision: Decision) -> list[RocPoint]:
    """Where in its model's order a rule's counts are published: at its thresholds, and at a full queue's end."""
    places = [place for place, action in enumerate(rule.actions) if action.threshold is not None]
    borders = [_flagged_from(rule, place) for place in places]
    for projection in decision.projections if places and not rule.cross_validated else ():
        if projection.rule == rule.name:
            done = np.array([(each.events, each.non_events) for each in projection.actions])
            full = [place for place, each in enumerate(projection.actions) if each.overflow]
            borders += [RocPoint(*(done[place:].sum(axis=0) / done.sum(axis=0)).tolist()) for place in full]
    return borders


def _prevalence(decision: Decision) -> float:
    """The sample's, which is the precision of flagging everybody."""
    return next(rule.precision for rule in decision.rules if rule.baseline and rule.precision)


def _roc_point(step: CutoffStep, decision: Decision) -> RocPoint:
    prevalence = _prevalence(decision)
    return RocPoint(step.sensitivity, (step.flag_rate - prevalence * step.sensitivity) / (1 - prevalence))


def withhold(result: SectionResult[Decision], withheld: Withheld) -> SectionResult[Decision]:
    decision = result.record
    tests = [_carry_over(test, withheld) for test in decision.carry_over]
    update = {"slices": _ratios(decision.slices), "carry_over": tests}
    if (recent := decision.since_change) and withheld.hides_periods(recent.first_period):
        decision = decision.model_copy(update={"since_change": without(recent, ["events"], savings=[])})
    if withheld.min_cell:
        decision = decision.model_copy(update=_by_threshold(decision, withheld))
        decision = decision.model_copy(update=_queues(decision, withheld) | _swaps(decision, withheld))
    tested = {RATES_CARRY_OVER.id: carry_over_evidence(tests)} if tests else {}
    return replace(result, record=decision.model_copy(update=update), tested={**result.tested, **tested})


def _ratios(slices: Sequence[DecisionSlice]) -> list[DecisionSlice]:
    """A group's rate over its ratio is the reference group's rate."""
    columns = {each.by for each in slices if each.is_reference and each.withheld}
    return [without(each, RATIO_FIELDS) if each.by in columns else each for each in slices]


def _carry_over(test: CarryOver, withheld: Withheld) -> CarryOver:
    hides = any(withheld.hides_periods(first, last, skips_tiny=True) for first, last in test.spans)
    return blanked(test, keep=["material_change", "material_ratio", "level"]) if hides else test


def _swaps(decision: Decision, withheld: Withheld) -> dict[str, Any]:
    retune = decision.retune
    if retune and retune.swap:
        retune = retune.model_copy(update={"swap": _swap(retune.swap, withheld)})
    return {"swaps": [_swap(swap, withheld) for swap in decision.swaps], "retune": retune}


def _swap(swap: Swap, withheld: Withheld) -> Swap:
    """If one move is small they all go, since the rules' own counts and the other moves would give it."""
    per_weight = withheld.cases_per_weight
    scales = {"events": per_weight[True], "non_events": per_weight[False], "unknown": per_weight[False]}
    cases = [(getattr(move, name) or 0) * scale for move in swap.moves for name, scale in scales.items()]
    if not any(0 < count < withheld.min_cell for count in cases):
        return swap
    amounts = [without(amount, ["added", "dropped"]) for amount in swap.amounts]
    return blanked(swap, keep=["amounts", "moves"]).model_copy(update={"amounts": amounts, "moves": []})


def _queues(decision: Decision, withheld: Withheld) -> dict[str, Any]:
    """A queue loses its points in a withheld stretch, and with them go the figures that were read off them."""
    rules = _rules(decision)
    queues = [_queue(queue, rules[queue.rule], withheld) for queue in decision.queues]
    thinned = {new.rule for new, old in zip(queues, decision.queues, strict=True) if new != old}

    def cost(found: RuleCost) -> RuleCost:
        actions = [action.model_copy(update={"next_place_saves": None}) for action in found.actions]
        return found.model_copy(update={"actions": actions}) if found.rule in thinned else found

    maps = [decision.preference_map, *decision.further_preference_maps]
    maps = [each for each in maps if each and not (thinned and each.capacity_share is not None)]
    return {
        "queues": queues,
        "preference_map": maps[0] if maps else None,
        "further_preference_maps": maps[1:],
        "capacity_curves": [curve for curve in decision.capacity_curves if curve.rule not in thinned],
        "cells": [cell.model_copy(update={"costs": list(map(cost, cell.costs))}) for cell in decision.cells],
    }


def _queue(queue: QueueCurve, rule: Rule, withheld: Withheld) -> QueueCurve:
    if not (rule.model and rule.actions):
        return queue
    ahead = _flagged_from(rule, 1 + [each.action for each in rule.actions].index(queue.action))
    points = (RocPoint(ahead[0] + a, ahead[1] + b) for a, b in zip(queue.events, queue.non_events, strict=True))
    shown = [not withheld.of_model(rule.model).hides(point) for point in points]
    shown[0] = shown[-1] = True

    def kept(values: list[float]) -> list[float]:
        return list(compress(values, shown))

    update = {
        "events": kept(queue.events),
        "non_events": kept(queue.non_events),
        "event_amounts": {name: kept(values) for name, values in queue.event_amounts.items()},
        "non_event_amounts": {name: kept(values) for name, values in queue.non_event_amounts.items()},
    }
    return queue.model_copy(update=update)


def _by_threshold(decision: Decision, withheld: Withheld) -> dict[str, Any]:
    """The fields that give a figure at some threshold, without the thresholds that lie in a withheld stretch."""
    of_model = withheld.of_model
    hidden_cells = {
        (cell.scenario, cell.cost_scheme)
        for cell in decision.cells
        if any(of_model(b.model).hides(RocPoint(b.sensitivity, 1 - b.specificity)) for b in cell.cheapest_thresholds)
    }

    def is_shown(record: Any) -> bool:
        return (record.scenario, record.cost_scheme) not in hidden_cells

    curves = [
        curve.model_copy(update={"points": [p for p in curve.points if not of_model(curve.model).hides_score(p[0])]})
        for curve in filter(is_shown, decision.cost_curves)
    ]
    # The decision curves are compared threshold by threshold, so they all skip the same ones.
    skipped = {point.threshold for point in decision.net_benefit if of_model(point.model).hides_score(point.threshold)}
    cutoffs = (_cutoffs(table, decision, withheld) for table in decision.cutoffs)
    return {
        "has_withheld_points": any(stretches.spans for stretches in withheld.models.values()),
        "cells": [cell if is_shown(cell) else _without_cheapest(cell) for cell in decision.cells],
        "cost_curves": [curve for curve in curves if curve.points],
        "reachable_rates": [
            c.model_copy(
                update={"points": [(x, y) for x, y in c.points if not of_model(c.model).hides(RocPoint(y, x))]}
            )
            for c in decision.reachable_rates
        ],
        "net_benefit": [point for point in decision.net_benefit if point.threshold not in skipped],
        "cutoffs": [table for table in cutoffs if table.steps],
    }


def _without_cheapest(cell: Cell) -> Cell:
    costs = [cost.model_copy(update={"above_cheapest_threshold": None}) for cost in cell.costs]
    return cell.model_copy(update={"cheapest_thresholds": [], "costs": costs})


def _cutoffs(table: CutoffTable, decision: Decision, withheld: Withheld) -> CutoffTable:
    """A step that follows a withheld one takes in its cases."""
    steps: list[CutoffStep] = []
    follows_hidden, caught, flagged = False, 0.0, 0.0
    for step in table.steps:
        if withheld.of_model(table.model).hides(_roc_point(step, decision)):
            follows_hidden = True
            continue
        if follows_hidden:
            rate = _prevalence(decision) * (step.sensitivity - caught) / (step.flag_rate - flagged)
            step = step.model_copy(update={"marginal_event_rate": min(rate, 1.0)})
        steps.append(step)
        follows_hidden, caught, flagged = False, step.sensitivity, step.flag_rate
    return table.model_copy(update={"steps": steps})
