"""Chosen thresholds as they are printed: with the fewest digits that flag the same cases."""

import math
from collections.abc import Collection, Mapping, Sequence

from rankcut.config.schema import ModelConfig
from rankcut.sections.decision.analysis.rules.descriptions import description
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.alternatives import CutoffStep, CutoffTable
from rankcut.sections.decision.records.costs import Cell
from rankcut.sections.decision.records.rules import Rule
from rankcut.sections.study import Study
from rankcut.stats.rounding import rounded_down
from rankcut.tally.flags import Cut
from rankcut.tally.neighbours import riskiest_passed
from rankcut.tally.passes import Inquiry, Scope, answer, together

Printed = Mapping[float | None, float]  # one model's thresholds, from the score that was found to its printed form


def with_printed_thresholds(study: Study, decision: Decision) -> Inquiry[Decision]:
    """No figure moves, since each printed threshold flags the very rows that were counted.

    It takes a pass over the rows, so a cheapest threshold that only the workbook shows is left as it was found.
    """
    champion = next((rule.model for rule in decision.rules if rule.name == decision.champion), None)
    models = {model.name: model for model in study.config.scored_models}
    chosen = {rule.name: rule.model for rule in study.config.rules if rule.chosen}
    of_rules: dict[str, set[float]] = {name: set() for name in models}
    cheapest: dict[str, set[float]] = {name: set() for name in models}
    for rule in decision.rules:
        if rule.name in chosen and rule.threshold is not None:
            of_rules[chosen[rule.name].name].add(rule.threshold)
    shows_all = decision.has_model_without_rule
    for best in (best for cell in decision.cells for best in cell.cheapest_thresholds):
        if best.threshold is not None and (best.model == champion or shows_all):
            cheapest[best.model].add(best.threshold)
    found = yield from together(
        _printed(study, model, of_rules[name], cheapest[name]) for name, model in models.items()
    )
    printed = dict(zip(models, found, strict=True))
    rules = [_rule(r, chosen[r.name], printed[chosen[r.name].name]) if r.name in chosen else r for r in decision.rules]
    by_name = {rule.name: rule for rule in rules}
    of_champion = printed.get(champion or "", {})
    return decision.model_copy(
        update={
            "rules": rules,
            "cells": [_cell(cell, printed) for cell in decision.cells],
            "cutoffs": [_cutoffs(table, by_name) for table in decision.cutoffs],
            "threshold_moves": [
                move.model_copy(update={"threshold": of_champion.get(move.threshold)})
                for move in decision.threshold_moves
            ],
        }
    )


def _printed(
    study: Study, model: ModelConfig, of_rules: Collection[float], cheapest: Collection[float]
) -> Inquiry[Printed]:
    """A rule's threshold must also flag the same cases in the rows that it was chosen on, and in the reference."""
    thresholds = sorted({*of_rules, *cheapest})
    if not (thresholds and study.all_rows):
        return {}
    passed = yield from riskiest_passed(study.all_rows, model.name, model.sign, thresholds)
    bounds = {threshold: [(study.all_rows, risk)] for threshold, risk in zip(thresholds, passed, strict=True)}
    for other in (study.choosing, study.reference):
        if other and of_rules and model.name in other.sample.score_ranges:
            passed = answer(riskiest_passed(other, model.name, model.sign, list(of_rules)), other)
            for threshold, risk in zip(of_rules, passed, strict=True):
                bounds[threshold].append((other, risk))
    return {threshold: _shortest(model, threshold, bounds[threshold]) for threshold in thresholds}


def _shortest(model: ModelConfig, threshold: float, bounds: Sequence[tuple[Scope, float]]) -> float:
    """Round towards the safe side, but never as far as any sample's riskiest unflagged score, at its own precision."""
    risk = model.sign * threshold
    straddles_zero = -math.inf < max(passed for _, passed in bounds) < 0 <= risk
    shorter = (
        number
        for number in [*([0.0] if straddles_zero else []), *rounded_down(risk)]
        if all(scope.as_stored(model.name, number) > passed for scope, passed in bounds)
    )
    return model.sign * next(shorter, risk) + 0.0


def _rule(rule: Rule, model: ModelConfig, printed: Printed) -> Rule:
    cut = Cut(model.name, rule.comparison, printed.get(rule.threshold))
    return rule.model_copy(update={"printed_threshold": cut.threshold, "description": description(model, cut)})


def _cell(cell: Cell, printed: Mapping[str, Printed]) -> Cell:
    cheapest = [
        best.model_copy(update={"printed_threshold": printed[best.model].get(best.threshold, best.threshold)})
        for best in cell.cheapest_thresholds
    ]
    return cell.model_copy(update={"cheapest_thresholds": cheapest})


def _cutoffs(table: CutoffTable, rules: Mapping[str, Rule]) -> CutoffTable:
    def as_printed(step: CutoffStep) -> CutoffStep:
        return step.model_copy(update={"threshold": rules[step.rules[0]].printed_threshold}) if step.rules else step

    return table.model_copy(update={"steps": list(map(as_printed, table.steps))})
