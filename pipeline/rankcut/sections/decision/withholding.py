"""How the decision section withholds small counts, and every figure from which one could be worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rankcut.assumptions.declarations import SectionResult
from rankcut.privacy.stretches import BandTable, RocPoint
from rankcut.privacy.withheld import Withheld, blanked, without
from rankcut.sections.decision.analysis.rules.carry_over import carry_over_evidence
from rankcut.sections.decision.analysis.scenarios import RATES_CARRY_OVER
from rankcut.sections.decision.metrics.ratios import RATIOS
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import CutoffStep, CutoffTable, Swap
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.records.rules import CarryOver, DecisionSlice

RATIO_FIELDS = [name + ending for name in RATIOS for ending in ("", "_interval")]


def bands(decision: Decision) -> Iterator[BandTable]:
    for rule in decision.rules:
        if rule.model and rule.threshold is not None:
            assert rule.sensitivity is not None and rule.specificity is not None
            yield BandTable(rule.model, [RocPoint(rule.sensitivity, 1 - rule.specificity)], is_public=True)
    for table in decision.cutoffs:
        steps = [_roc_point(step, decision) for step in table.steps]
        yield BandTable(table.model, [RocPoint(0.0, 0.0), *steps, RocPoint(1.0, 1.0)])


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
        decision = decision.model_copy(update={"swaps": [_swap(swap, withheld) for swap in decision.swaps]})
    tested = {RATES_CARRY_OVER.id: carry_over_evidence(tests)} if tests else {}
    return replace(result, record=decision.model_copy(update=update), tested={**result.tested, **tested})


def _ratios(slices: Sequence[DecisionSlice]) -> list[DecisionSlice]:
    """A group's rate over its ratio is the reference group's rate."""
    columns = {each.by for each in slices if each.is_reference and each.withheld}
    return [without(each, RATIO_FIELDS) if each.by in columns else each for each in slices]


def _carry_over(test: CarryOver, withheld: Withheld) -> CarryOver:
    runs = [run.split(" to ") for run in (test.earlier, test.later) if run]
    hides = any(withheld.hides_periods(run[0], run[-1], skips_tiny=True) for run in runs)
    return blanked(test, keep=["material_change", "material_ratio", "level"]) if hides else test


def _swap(swap: Swap, withheld: Withheld) -> Swap:
    """All four counts go, since the rules' own counts give what is added less what is dropped."""
    counts = {True: (swap.added_events, swap.dropped_events), False: (swap.added_non_events, swap.dropped_non_events)}
    cases = [(count or 0) * withheld.cases_per_weight[event] for event, pair in counts.items() for count in pair]
    if not any(0 < count < withheld.min_cell for count in cases):
        return swap
    amounts = [without(amount, ["added", "dropped"]) for amount in swap.amounts]
    return blanked(swap, keep=["amounts"]).model_copy(update={"amounts": amounts})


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
