"""Every rule as it is priced: its shares, and its cases in the order of its queues."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rankcut.assumptions.declarations import cite
from rankcut.assumptions.settings import Citations
from rankcut.config.schema import Config, RuleSpec
from rankcut.sections.decision.analysis.queues import Queues
from rankcut.sections.decision.analysis.rules.folds import HeldOut
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario, measures_of
from rankcut.sections.decision.analysis.shares import Shares, per_case
from rankcut.tally.boundaries import Boundary, Constant, boundary_name
from rankcut.tally.flags import Flags, count_flags
from rankcut.tally.grid import Grids
from rankcut.tally.lines import Line, by_action, count_line
from rankcut.tally.measures import COUNTS, EVENTS, UNLABELLED, Measures
from rankcut.tally.passes import Inquiry, Scope, both, together
from rankcut.tally.sorting import Floats

Barred = Literal["constraint_not_met", "not_cross_validated"]


@dataclass(frozen=True)
class EvaluatedRule:
    name: str
    queues: Queues  # cross-validated, where its thresholds were chosen on these rows
    in_sample_queues: Queues
    assumptions: list[str]  # what its shares rest on
    spec: RuleSpec | None = None  # None for a baseline
    settled: SettledRule | None = None  # None for a baseline, and for stated rates
    line: Line | None = None  # not counted where nothing reads it
    held_out: HeldOut | None = None
    barred: Barred | None = None
    fitted_to: str | None = None  # the scenario within whose capacities its thresholds were chosen
    private_places: Floats | None = None  # in its line: those at which a count singles nobody out. None stands for all.

    @property
    def shares(self) -> Shares:
        return self.queues.shares

    @property
    def in_sample(self) -> Shares:
        return self.in_sample_queues.shares

    @property
    def baseline(self) -> bool:
        return self.spec is None

    @property
    def measured(self) -> bool:
        return self.settled is not None

    @property
    def competes(self) -> bool:
        """The retuned champion was made for these cells, so it is never a cell's preferred rule."""
        return not (self.settled and self.settled.is_retune)

    @property
    def uncertain(self) -> bool:
        """Whether its shares have sampling error. A rule left without a threshold flags nobody, so it has none."""
        return self.measured and any(self.queues.uses[1:])

    @property
    def boundary_names(self) -> list[str]:
        return [boundary_name(self.name, action) for action in range(1, len(self.queues.uses))]

    @property
    def boundaries(self) -> tuple[Boundary, ...] | None:
        """None for stated rates, which do not say which rows they flag."""
        if self.baseline:
            return tuple(
                Constant(action <= (self.shares.only_action or 0)) for action in range(1, len(self.queues.uses))
            )
        return self.settled.boundaries if self.settled else None

    def same_rows(self, other: "EvaluatedRule", flags: Flags | None, shares: Shares, other_shares: Shares) -> bool:
        """Whether two rules give every row the same action. The shares are their in-sample ones under these flags."""
        if self.measured and other.measured and flags:
            return not any(map(flags.differ, self.boundary_names, other.boundary_names))
        # Otherwise rules are known to agree only when both give one action to all.
        return self is other or (shares.only_action is not None and shares.only_action == other_shares.only_action)


@dataclass(frozen=True)
class Evaluation:
    """All the rules on some rows: the config's in order, then the baselines, then any retuned champion."""

    rules: Mapping[str, EvaluatedRule]
    flags: Flags | None  # None in a report of stated rates alone
    measures: Measures
    totals: Floats  # of the measures. Without rows, there is one case of each class.

    @property
    def mean_amounts(self) -> Floats:
        return per_case(self.totals, self.totals, self.measures)

    def as_scenario(self) -> ResolvedScenario:
        """The rows with an outcome, as they are, with no capacity."""
        cases, actions = float(self.totals[:UNLABELLED].sum()), len(next(iter(self.rules.values())).queues.uses)
        return ResolvedScenario(
            "", float(self.totals[EVENTS]) / cases, cases, (math.inf,) * actions, self.measures, True
        )

    def on_these_rows(self, scenario: ResolvedScenario) -> ResolvedScenario:
        """An observed prevalence becomes that of these rows. The population stays, so that savings can be compared."""
        if not scenario.observed:
            return scenario
        unlabelled = float(self.totals[UNLABELLED] / self.totals[:COUNTS].sum())
        return replace(scenario, prevalence=self.as_scenario().prevalence, unlabelled_share=unlabelled)

    def same_rows(self, name: str, other: str) -> bool:
        """Before any capacity."""
        first, second = self.rules[name], self.rules[other]
        return first.same_rows(second, self.flags, first.in_sample, second.in_sample)


def evaluate_rules(
    config: Config, scope: Scope | None, settled: Mapping[str, SettledRule], cites: Citations
) -> Inquiry[Evaluation]:
    """On part of the sample, a chosen threshold is not cross-validated again, but keeps its wider intervals."""
    measures, actions = measures_of(config), np.eye(len(config.actions))
    flags, totals, lines = None, np.array([1.0, 1.0, 0.0]), dict[str, Line]()
    if scope:
        named = {name: each for rule in settled.values() for name, each in rule.named_boundaries.items()}
        has_capacity = any(each.capacities(config.actions) for each in config.scenarios)
        # Without a capacity, only the workbook asks what a queue would do. For plain thresholds the curves answer that.
        queued = [r for r in settled.values() if has_capacity or (config.cost_schemes and not r.is_plain_threshold)]
        flags, counted = yield from both(
            count_flags(scope, named, measures),
            together(count_line(scope, r.order, by_action(r.boundaries, skip_mildest=True), measures) for r in queued),
        )
        totals, lines = flags.sums(), {rule.name: line for rule, line in zip(queued, counted, strict=True)}

    def at_rates(name: str, of_events: Floats, of_non_events: Floats, spec: RuleSpec | None = None) -> EvaluatedRule:
        uses = tuple(bool(spec or share) for share in of_events)
        queues = Queues.of(Shares.at_rates(of_events, of_non_events, totals, measures), uses, None, totals, measures)
        return EvaluatedRule(name, queues, queues, cites.of_rule(spec) if spec else [], spec)

    def measured(rule: SettledRule) -> EvaluatedRule:
        assert flags and scope
        shares = Shares.from_sums(np.array(list(map(flags.sums, rule.named_boundaries))), totals, measures)
        uses = (True, *(rule.uses or (bool(own.any()) for own in shares.by_action[1:])))
        line, held_out = lines.get(rule.name), rule.choice.held_out if rule.choice else None
        queues = in_sample = Queues.of(shares, uses, line, totals, measures)
        if held_out and not scope.where:
            expected = _with_unlabelled(held_out.shares, shares)
            in_folds = tuple(used or bool(own.any()) for used, own in zip(uses, expected.by_action, strict=True))
            queues = Queues.of(expected, in_folds, line, totals, measures)
        spec = config.retunable_champion if rule.is_retune else rule.spec
        assert spec
        ids = cite(cites.of_rule(spec), cites.folds + cites.variance if rule.is_retune else [])
        cell = spec.min_cost if held_out else None
        barred = _barred(rule, config)
        return EvaluatedRule(
            rule.name, queues, in_sample, ids, rule.spec, rule, line, held_out, barred, cell.scenario if cell else None
        )

    def stated(rule: RuleSpec) -> EvaluatedRule:
        assert rule.model and rule.model.sensitivity is not None and rule.model.specificity is not None
        caught, passed = rule.model.sensitivity, rule.model.specificity
        return at_rates(rule.name, np.array([1 - caught, caught]), np.array([passed, 1 - passed]), rule)

    rules = [
        *(measured(settled[rule.name]) if rule.name in settled else stated(rule) for rule in config.rules),
        *(at_rates(name, only, only) for name, only in zip(config.baselines, actions, strict=True)),
        *(measured(rule) for rule in settled.values() if rule.is_retune),
    ]
    return Evaluation({rule.name: rule for rule in rules}, flags, measures, totals)


def with_private_places(evaluation: Evaluation, grids: Grids) -> Evaluation:
    """Each queue gets the places of its model's grid."""
    steps = {model: grid.finest_steps() for model, grid in grids.items() if grid.settings.min_group > 1}

    def placed(rule: EvaluatedRule) -> EvaluatedRule:
        model = rule.settled.spec.model_name if rule.settled and rule.line else None
        if model not in steps:
            return rule
        return replace(rule, private_places=rule.queues.places_at(steps[model], evaluation.totals))

    return replace(evaluation, rules={name: placed(rule) for name, rule in evaluation.rules.items()})


def _with_unlabelled(held_out: Shares, in_sample: Shares) -> Shares:
    """Rows with no outcome take no part in the choosing, so the final thresholds count them fairly."""
    by_action = held_out.by_action.copy()
    by_action[:, UNLABELLED] = in_sample.by_action[:, UNLABELLED]
    return Shares(by_action)


def _barred(rule: SettledRule, config: Config) -> Barred | None:
    if rule.choice and not rule.choice.attainable:
        return "constraint_not_met"
    is_unchecked = rule.choice and not rule.choice.held_out and not (config.data and config.data.choose_on)
    return "not_cross_validated" if is_unchecked else None
