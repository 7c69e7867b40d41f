"""Each rule's record: what it does, and what it did in the sample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.config import Config
from rankcut.records.base import Notice, as_count
from rankcut.sections.decision.analysis.rules.amounts import amounts_caught
from rankcut.sections.decision.analysis.rules.confusion import (
    CrossValidatedOutcomes,
    ExpectedOutcomes,
    MeasuredOutcomes,
    confusion_fields,
)
from rankcut.sections.decision.analysis.rules.descriptions import baseline_description, description, origin
from rankcut.sections.decision.analysis.rules.digits import PrintedThresholds
from rankcut.sections.decision.analysis.rules.evaluated import Barred, EvaluatedRule, Evaluation
from rankcut.sections.decision.analysis.rules.expressions import baseline_sql, rule_sql
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.sections.decision.metrics import OUTCOMES
from rankcut.sections.decision.metrics.rates import SENSITIVITY, SPECIFICITY
from rankcut.sections.decision.records.rules import Confusion, CrossValidated, GroupThresholds, Rule, RuleAction
from rankcut.sections.metric import methods_of, metrics_of
from rankcut.sections.study import AnalysisInputs
from rankcut.tally.lines import weigh_branches
from rankcut.tally.measures import COUNTS, EVENTS, NON_EVENTS
from rankcut.tally.passes import Inquiry, together
from rankcut.tally.sorting import Floats
from rankcut.text.messages import say
from rankcut.text.spelling import quoted

WHY_BARRED: dict[Barred, str] = {
    "constraint_not_met": "No threshold meets its constraint, so it flags nobody.",
    "not_cross_validated": "With a class in one {case}, or in too few clusters, it cannot be cross-validated.",
}
NEED_CASES = [*OUTCOMES, *(m.key for m in metrics_of(Confusion) if m not in (SENSITIVITY, SPECIFICITY))]


def count_group_flags(
    study: AnalysisInputs, rules: Mapping[str, SettledRule]
) -> Inquiry[dict[str, dict[str | None, Floats]]]:
    """For each rule with thresholds by group, and each of its sets of them: the cases, and those that it flags."""

    def count(rule: SettledRule) -> Inquiry[dict[str | None, Floats]]:
        assert study.all_rows and rule.spec.policy
        values = study.all_rows.sample.slices[rule.spec.policy.group_key]
        sums = yield from weigh_branches(study.all_rows, rule.name, len(values), rule.boundaries[0])
        groups = [value if value in rule.thresholds else None for value in values]
        return {group: sums[:, [each == group for each in groups]].sum(axis=1) for group in rule.thresholds}

    grouped = {name: rule for name, rule in rules.items() if rule.spec.policy and rule.spec.policy.by}
    return dict(zip(grouped, (yield from together(map(count, grouped.values()))), strict=True))


@dataclass(frozen=True)
class RuleRecords:
    study: AnalysisInputs
    evaluation: Evaluation
    printed: PrintedThresholds
    group_flags: Mapping[str, Mapping[str | None, Floats]]  # as `count_group_flags` gives them

    @property
    def config(self) -> Config:
        return self.study.config

    @property
    def cites(self) -> Citations:
        return self.study.cites

    def of(self, name: str) -> Rule:
        rule = self.evaluation.rules[name]
        return self._measured(rule) if rule.measured else self._baseline(rule) if rule.baseline else self._stated(rule)

    def _actions(self, rule: EvaluatedRule) -> list[RuleAction]:
        counts = (rule.in_sample.by_action * self.evaluation.totals)[:, :COUNTS]
        found: list[float | None] = [None] * len(counts)
        printed = found.copy()
        if (settled := rule.settled) and settled.thresholds and not (settled.spec.policy and settled.spec.policy.by):
            found[1:], printed[1:] = settled.thresholds[None], self.printed.of_rule(settled)[None]
        return [
            RuleAction(
                action=action,
                threshold=found[place],
                printed_threshold=printed[place],
                **dict(zip(("events", "non_events", "no_outcome"), map(as_count, counts[place]), strict=True)),
            )
            for place, action in enumerate(self.config.actions)
        ]

    def _groups(self, rule: SettledRule) -> Iterator[GroupThresholds]:
        sums = self.group_flags[rule.name]
        least = max(self.config.privacy.min_group, 1e-300)
        rates = {group: float(flagged / cases) for group, (cases, flagged) in sums.items() if cases >= least}
        base = rates.get(max(sums, key=lambda group: sums[group][0]))
        for group, own in self.printed.of_rule(rule).items():
            yield GroupThresholds(
                group=group,
                thresholds={a: cut for a, cut in zip(self.config.actions[1:], own, strict=True) if cut is not None},
                flag_rate=rates.get(group),
                flag_ratio=rates[group] / base if base and group in rates else None,
            )

    def _measured(self, rule: EvaluatedRule) -> Rule:
        config, flags, settled = self.config, self.evaluation.flags, rule.settled
        assert flags and settled
        spec, printed, actions = settled.spec, self.printed.of_rule(settled), self._actions(rule)
        mildest = next((action for action in actions if action.threshold is not None), actions[0])
        by = spec.policy.by if spec.policy else None
        outcomes, cross_validated = MeasuredOutcomes(flags, rule.name), None
        if rule.held_out:
            fields = confusion_fields(CrossValidatedOutcomes.at(rule.shares, outcomes))
            del fields["undefined"]
            caught = amounts_caught(flags, rule.name, config.miss_columns, rule.shares)
            cross_validated = CrossValidated(folds=rule.held_out.folds, amounts_caught=caught, **fields)
        return Rule(
            assumptions=cite(rule.assumptions, self.cites.variance, *(each.ids for each in methods_of(Confusion))),
            name=rule.name,
            model=spec.model_name,
            version=spec.model.version if spec.model else None,
            method="retune" if settled.is_retune else spec.method,
            threshold=mildest.threshold,
            printed_threshold=mildest.printed_threshold,
            comparison=settled.comparison,
            description=description(config, settled, printed),
            origin=origin(config, spec, is_retune=settled.is_retune),
            sql=rule_sql(self.study, settled, printed),
            actions=actions,
            by=by,
            groups=list(self._groups(settled)) if by else [],
            groups_tuned_together=list(settled.choice.tuned_together) if settled.choice else [],
            amounts_caught=amounts_caught(flags, rule.name, config.miss_columns),
            cross_validated=cross_validated,
            barred=say(WHY_BARRED[rule.barred]) if rule.barred else None,
            **confusion_fields(outcomes),
        )

    def _unmeasured(self, rule: EvaluatedRule, **fields: Any) -> Rule:
        rates: dict[str, Any] = {"sensitivity": rule.shares.sensitivity, "specificity": rule.shares.specificity}
        return Rule(name=rule.name, threshold=None, comparison=None, **fields | rates)

    def _stated(self, rule: EvaluatedRule) -> Rule:
        assert rule.spec and rule.spec.model
        undefined = dict.fromkeys(NEED_CASES, say("Stated rates come with no {cases} to count."))
        undefined |= dict.fromkeys(["sensitivity_interval", "specificity_interval"], "Stated rates have no interval.")
        return self._unmeasured(
            rule,
            assumptions=rule.assumptions,
            undefined=undefined,
            model=rule.spec.model.name,
            version=rule.spec.model.version,
            method="stated",
            description="Known only by its stated rates",
            origin=origin(self.config, rule.spec),
        )

    def _baseline(self, rule: EvaluatedRule) -> Rule:
        totals, action = self.evaluation.totals, rule.shares.only_action or 0
        counts: dict[str, Any] = {"undefined": dict.fromkeys(NEED_CASES, "There is no sample to count.")}
        if self.evaluation.flags:
            outcomes = ExpectedOutcomes.at(rule.shares, float(totals[EVENTS]), float(totals[NON_EVENTS]))
            counts = confusion_fields(outcomes) | {"actions": self._actions(rule)}
        return self._unmeasured(
            rule,
            assumptions=self.cites.sample,
            model=None,
            method="baseline",
            description=baseline_description(self.config, action),
            origin="A baseline that needs no model.",
            sql=baseline_sql(self.config.actions[action]),
            **counts,
        )


def rule_notices(evaluation: Evaluation) -> Iterator[Notice]:
    for rule in (rule for rule in evaluation.rules.values() if rule.competes):
        if not rule.settled:
            continue
        name, sample = quoted(rule.name), (rule.in_sample.by_action * evaluation.totals)[:, :COUNTS].sum(axis=1)
        if rule.barred:
            message = say("{rule} cannot be preferred. {reason}", rule=name, reason=say(WHY_BARRED[rule.barred]))
            yield Notice(code=rule.barred, section="decision", message=message, warning=True)
        elif rule.settled.choice and not rule.uncertain:
            message = say("{rule} flags nobody: by its method, no threshold does better.", rule=name)
            yield Notice(code="flags_nobody", section="decision", message=message)
        elif rule.settled.spec.method == "fixed" and np.count_nonzero(sample) == 1:
            none = "{rule} flags no {case}. Check its threshold against the scores."
            every = "{rule} flags every {case}. Check its threshold against the scores."
            message = say(none if sample[0] else every, rule=name)
            yield Notice(code="threshold_outside_scores", section="decision", message=message, warning=True)
