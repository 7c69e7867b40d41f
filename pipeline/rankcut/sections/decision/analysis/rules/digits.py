"""Chosen thresholds as they are printed: with the fewest digits that flag the same cases."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rankcut.config.schema import ModelConfig
from rankcut.sections.decision.analysis.rules.chosen import Thresholds
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.sections.study import AnalysisInputs
from rankcut.stats.rounding import rounded_down
from rankcut.tally.lines import ByScore
from rankcut.tally.neighbours import riskiest_passed, riskiest_passed_by_tier
from rankcut.tally.passes import Inquiry, Scope, answer, both, together

ByGroup = Mapping[str | None, Thresholds]


@dataclass(frozen=True)
class PrintedThresholds:
    """No figure moves, since each printed threshold flags the very rows that were counted."""

    of_models: Mapping[str, Mapping[float | None, float]]  # from the score that was found to its printed form
    of_grouped_rules: Mapping[str, ByGroup]

    def __or__(self, other: "PrintedThresholds") -> "PrintedThresholds":
        of_models = {name: {**own, **other.of_models[name]} for name, own in self.of_models.items()}
        return PrintedThresholds(of_models, {**self.of_grouped_rules, **other.of_grouped_rules})

    def of_score(self, model: str, found: float | None) -> float | None:
        return self.of_models.get(model, {}).get(found, found)

    def of_rule(self, rule: SettledRule) -> ByGroup:
        if not rule.choice:
            return rule.thresholds
        plain = tuple(self.of_score(rule.spec.model_name or "", found) for found in rule.thresholds[None])
        return self.of_grouped_rules.get(rule.name, {None: plain})


def print_thresholds(
    study: AnalysisInputs, rules: Collection[SettledRule], cheapest: Mapping[str, Collection[float]]
) -> Inquiry[PrintedThresholds]:
    """`cheapest` holds, by model, the further thresholds that the page shows. This takes a pass if there are any."""
    models = {model.name: model for model in study.config.scored_models}
    grouped = [rule for rule in rules if rule.choice and rule.spec.policy and rule.spec.policy.by]
    of_rules: dict[str, set[float]] = {name: set() for name in models}
    for rule in (rule for rule in rules if rule.choice and rule not in grouped):
        of_rules[rule.spec.model_name or ""] |= {found for found in rule.thresholds[None] if found is not None}
    plain, by_group = yield from both(
        together(_of_model(study, model, of_rules[name], cheapest.get(name, ())) for name, model in models.items()),
        together(_of_groups(study, rule) for rule in grouped),
    )
    names = [rule.name for rule in grouped]
    return PrintedThresholds(dict(zip(models, plain, strict=True)), dict(zip(names, by_group, strict=True)))


def _of_model(
    study: AnalysisInputs, model: ModelConfig, of_rules: Collection[float], cheapest: Collection[float]
) -> Inquiry[Mapping[float | None, float]]:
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


def _of_groups(study: AnalysisInputs, rule: SettledRule) -> Inquiry[ByGroup]:
    """Each group's thresholds need only keep that group's counts."""
    model, policy, groups = rule.spec.model, rule.spec.policy, list(rule.thresholds)
    assert model and policy and study.all_rows

    def passed_in(scope: Scope) -> Inquiry[np.ndarray]:
        tiers = [groups.index(value if value in groups else None) for value in scope.sample.slices[policy.group_key]]
        stored = [[scope.as_stored(model.name, each or 0.0) for each in own] for own in rule.thresholds.values()]
        order = ByScore(model.name, model.sign, policy.name, tuple(tiers))
        return riskiest_passed_by_tier(scope, order, model.sign * np.transpose(stored))

    passed = [(study.all_rows, (yield from passed_in(study.all_rows)))]
    if study.choosing:
        passed.append((study.choosing, answer(passed_in(study.choosing), study.choosing)))

    def printed(group: int, boundary: int, found: float | None) -> float | None:
        bounds = [(scope, float(risks[boundary, group])) for scope, risks in passed]
        return None if found is None else _shortest(model, found, bounds)

    by_group = {
        name: tuple(printed(group, boundary, found) for boundary, found in enumerate(own))
        for group, (name, own) in enumerate(rule.thresholds.items())
    }
    # Thresholds that were lent to groups yet to appear are printed as their lender's are.
    lender = next((name for name in groups if name and rule.thresholds[name] == rule.thresholds[None]), None)
    is_lent = rule.choice and not rule.choice.tuned_together and not study.choosing
    return by_group | {None: by_group[lender if is_lent else None]}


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
