"""Every rule as it was evaluated: its record, and the operating point that it is costed at."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import EVERYBODY, NOBODY, Config, RuleSpec
from rankcut.records.base import Notice
from rankcut.sections.decision.analysis.rules.confusion import (
    CrossValidatedOutcomes,
    ExpectedOutcomes,
    MeasuredOutcomes,
    confusion_fields,
)
from rankcut.sections.decision.analysis.rules.cuts import ChosenThreshold, cut_of
from rankcut.sections.decision.analysis.rules.descriptions import description, origin
from rankcut.sections.decision.analysis.rules.folds import HeldOut
from rankcut.sections.decision.analysis.rules.points import OperatingPoint, measured_point, stated_point
from rankcut.sections.decision.metrics import OUTCOMES
from rankcut.sections.decision.metrics.rates import SENSITIVITY, SPECIFICITY
from rankcut.sections.decision.records.rules import Confusion, CrossValidated, Rule
from rankcut.sections.metric import methods_of, metrics_of
from rankcut.tally.flags import Flags
from rankcut.text.spelling import quoted

UNATTAINABLE = "No threshold meets its constraint, so it flags nobody."
UNCHECKED = "With a class in one case, or in too few clusters, its threshold cannot be cross-validated."
NEED_CASES = [*OUTCOMES, *(m.key for m in metrics_of(Confusion) if m not in (SENSITIVITY, SPECIFICITY))]


@dataclass(frozen=True)
class EvaluatedRule:
    record: Rule
    point: OperatingPoint  # cross-validated, where the threshold was chosen on these rows
    in_sample: OperatingPoint
    assumptions: list[str]  # what the point rests on
    held_out: HeldOut | None = None
    fitted_to: str | None = None  # the scenario within whose capacity its threshold was chosen

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def measured(self) -> bool:
        return self.record.method not in ("stated", "baseline")

    @property
    def uncertain(self) -> bool:
        """Whether its rates have sampling error. A rule left without a threshold flags nobody, so it has none."""
        return self.measured and not (self.record.comparison and self.record.threshold is None)


def evaluate_rules(
    config: Config, choices: Mapping[str, ChosenThreshold], flags: Flags | None, cites: Citations
) -> list[EvaluatedRule]:
    """The config's rules in order, then the two baselines."""
    found = []
    for rule in config.rules:
        if rule.model.sensitivity is not None and rule.model.specificity is not None:
            found.append(_stated(rule, stated_point(rule.model.sensitivity, rule.model.specificity, flags), cites))
        elif flags:
            found.append(_measured(rule, choices, flags, cites, bool(config.data and config.data.choose_on)))
    return [*found, _baseline(NOBODY, 0.0, flags, cites), _baseline(EVERYBODY, 1.0, flags, cites)]


def _measured(
    rule: RuleSpec, choices: Mapping[str, ChosenThreshold], flags: Flags, cites: Citations, chosen_elsewhere: bool
) -> EvaluatedRule:
    cut, choice = cut_of(rule, choices), choices.get(rule.name)
    assert cut
    held_out, barred = choice.held_out if choice else None, None
    if choice and not choice.attainable:
        barred = UNATTAINABLE
    elif choice and not held_out and not chosen_elsewhere:
        barred = UNCHECKED
    ids = cites.of_rule(rule)
    record = Rule(
        assumptions=cite(ids, cites.variance, *(method.ids for method in methods_of(Confusion))),
        name=rule.name,
        model=rule.model.name,
        version=rule.model.version,
        method=rule.threshold.kind if rule.threshold else "flag",
        threshold=cut.threshold,
        comparison=cut.comparison,
        description=description(rule.model, cut),
        origin=origin(rule, chosen_elsewhere),
        cross_validated=_cross_validated(held_out, flags, rule.name) if held_out else None,
        barred=barred,
        **confusion_fields(MeasuredOutcomes(flags, rule.name)),
    )
    in_sample = measured_point(flags, rule.name)
    cell = rule.threshold.min_cost if rule.threshold and not chosen_elsewhere else None
    point = held_out.point if held_out else in_sample
    return EvaluatedRule(record, point, in_sample, ids, held_out, cell.scenario if cell else None)


def _in_the_sample(point: OperatingPoint, flags: Flags) -> dict[str, Any]:
    """The fields of a Confusion for an operating point that is applied to the sample's events and non-events."""
    events, non_events = float(flags.side(True).sums[0]), float(flags.side(False).sums[0])
    return confusion_fields(ExpectedOutcomes.at(point, events, non_events))


def _cross_validated(held_out: HeldOut, flags: Flags, rule: str) -> CrossValidated:
    fields = confusion_fields(CrossValidatedOutcomes.at(held_out.point, MeasuredOutcomes(flags, rule)))
    del fields["undefined"]
    return CrossValidated(folds=held_out.folds, **fields)


def _unmeasured(point: OperatingPoint, ids: list[str], **fields: Any) -> EvaluatedRule:
    rates: dict[str, Any] = {"sensitivity": point.sensitivity, "specificity": point.specificity}
    record = Rule(threshold=None, comparison=None, **fields | rates)
    return EvaluatedRule(record, point, point, ids)


def _stated(rule: RuleSpec, point: OperatingPoint, cites: Citations) -> EvaluatedRule:
    ids = cites.rules[rule.model.name]
    undefined = dict.fromkeys(NEED_CASES, "Stated rates come with no cases to count.")
    undefined |= dict.fromkeys(["sensitivity_interval", "specificity_interval"], "Stated rates have no interval.")
    return _unmeasured(
        point,
        ids,
        assumptions=ids,
        undefined=undefined,
        name=rule.name,
        model=rule.model.name,
        version=rule.model.version,
        method="stated",
        description="Known only by its stated rates",
        origin=origin(rule, False),
    )


def _baseline(name: str, rate: float, flags: Flags | None, cites: Citations) -> EvaluatedRule:
    point = stated_point(rate, 1 - rate, flags)
    undefined = dict.fromkeys(NEED_CASES, "There is no sample to count.")
    return _unmeasured(
        point,
        [],
        assumptions=cites.sample,
        name=name,
        model=None,
        method="baseline",
        description="Flag every case" if rate else "Flag no case",
        origin="A baseline that needs no model.",
        **(_in_the_sample(point, flags) if flags else {"undefined": undefined}),
    )


def notices(rules: list[EvaluatedRule]) -> Iterator[Notice]:
    for rule in (evaluated.record for evaluated in rules if evaluated.measured):
        name = quoted(rule.name)
        if rule.barred:
            code = "constraint_not_met" if rule.barred == UNATTAINABLE else "not_cross_validated"
            yield Notice(
                code=code, section="decision", message=f"{name} cannot be preferred. {rule.barred}", warning=True
            )
        elif rule.comparison and rule.threshold is None:
            message = f"{name} flags nobody: by its method, no threshold does better."
            yield Notice(code="flags_nobody", section="decision", message=message)
        elif rule.method == "fixed" and rule.flag_rate in (0, 1):
            message = (
                f"{name} flags {'every' if rule.flag_rate else 'no'} case. Check its threshold against the scores."
            )
            yield Notice(code="threshold_outside_scores", section="decision", message=message, warning=True)
