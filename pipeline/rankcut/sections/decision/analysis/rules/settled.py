"""From each rule in the config to its boundaries, with any thresholds chosen. A new kind of policy is added here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from rankcut.config import Config
from rankcut.config.prices import price_table
from rankcut.config.schema import ModelConfig, RuleSpec
from rankcut.sections.decision.analysis.prices import price_schemes
from rankcut.sections.decision.analysis.rules.chosen import Choice, Thresholds, choose_for_model
from rankcut.sections.decision.analysis.rules.retune import retune
from rankcut.sections.decision.analysis.rules.search import TuningCell
from rankcut.sections.decision.analysis.rules.tuned import tune_policy
from rankcut.sections.decision.analysis.scenarios import ResolvedScenario, are_outcomes_unknown, resolve_scenarios
from rankcut.stats.tolerance import difference
from rankcut.tally.boundaries import (
    Boundary,
    Branches,
    CheapestAtLeast,
    Comparison,
    Cut,
    ExpectedCosts,
    GroupCuts,
    boundary_name,
)
from rankcut.tally.curves import trace_curves
from rankcut.tally.flags import weigh_flagged
from rankcut.tally.lines import ByExpectedGain, ByScore, Order
from rankcut.tally.passes import Inquiry, Scope, answer, both, together

if TYPE_CHECKING:
    from rankcut.sections.study import AnalysisInputs


@dataclass(frozen=True)
class SettledRule:
    """A rule that can give each row its action."""

    spec: RuleSpec
    boundaries: tuple[Boundary, ...]
    order: Order  # in which a full queue is worked
    uses: tuple[bool, ...] | None  # for each boundary, whether the rule has its action. None: as the rows show.
    comparison: Comparison | None = None
    thresholds: Mapping[str | None, Thresholds] = field(default_factory=dict)  # by group, with None for the others
    choice: Choice | None = None
    is_retune: bool = False

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def is_plain_threshold(self) -> bool:
        """Whether it only cuts one model's order, so that the model's curves describe it."""
        return all(isinstance(each, Cut) and each.comparison for each in self.boundaries)

    @property
    def named_boundaries(self) -> dict[str, Boundary]:
        return {boundary_name(self.name, action): each for action, each in enumerate(self.boundaries, 1)}


def comparison_of(model: ModelConfig, inclusive: bool) -> Comparison:
    if model.direction == "higher":
        return ">=" if inclusive else ">"
    return "<=" if inclusive else "<"


def settle_rules(study: "AnalysisInputs") -> Inquiry[dict[str, SettledRule]]:
    """Every rule but those of stated rates. This takes a pass only if thresholds must be found from the rows."""
    config, scope = study.config, study.all_rows
    assert scope

    rules = [rule for rule in config.rules if rule.method != "stated"]

    def choose() -> Inquiry[dict[str, Choice]]:
        if not any(rule.chosen for rule in rules):
            return {}
        scenarios, _ = yield from _scenarios_to_fit(study)
        if study.choosing:
            return answer(_choose(study, study.choosing, scenarios), study.choosing)
        return (yield from _choose(study, scope, scenarios))

    by_cost = [rule for rule in rules if rule.method == "expected_cost"]
    choices, found = yield from both(choose(), together(_least_expected_cost(config, scope, rule) for rule in by_cost))
    settled = {rule.name: rule for rule in found}
    return {
        rule.name: settled.get(rule.name) or _settled(config, scope, rule, choices.get(rule.name)) for rule in rules
    }


def _scenarios_to_fit(study: "AnalysisInputs") -> Inquiry[tuple[list[ResolvedScenario], bool]]:
    """The scenarios that thresholds are chosen in, and whether a queue must also hold cases of unknown outcome.

    Only the rules that need no choosing can tell that yet. The rule in use is usually among them.
    """
    config, scope, unknown = study.config, study.scope, False
    if scope and any(scenario.capacities(config.actions) for scenario in config.scenarios):
        given = (rule for rule in config.rules if not rule.chosen and rule.method not in ("stated", "expected_cost"))
        cuts = {rule.name: _settled(config, scope, rule, None).boundaries[0] for rule in given}
        unknown, _ = yield from are_outcomes_unknown(config, scope, cuts)
    return resolve_scenarios(config, study.data, outcomes_unknown=unknown), unknown


def _least_expected_cost(config: Config, scope: Scope, rule: RuleSpec) -> Inquiry[SettledRule]:
    """An action that is the cheapest for no row is not in use, so a full queue does not spill into it."""
    assert rule.model and rule.policy and rule.policy.expected_cost
    costs = expected_costs(config, rule.model, rule.policy.expected_cost.cost_scheme)
    boundaries = tuple(CheapestAtLeast(costs, action) for action in range(1, len(config.actions)))
    _, *at_least = yield from weigh_flagged(scope, boundaries)
    uses = tuple(bool(difference(own, stronger)) for own, stronger in pairwise([*at_least, 0.0]))
    in_use = (0, *(action for action, used in enumerate(uses, 1) if used))
    return SettledRule(rule, boundaries, ByExpectedGain(costs, in_use), uses)


def settle_retune(study: "AnalysisInputs") -> Inquiry[SettledRule | None]:
    """The champion at better thresholds, if it has stated ones."""
    config, scope, champion = study.config, study.scope, study.config.retunable_champion
    if not (scope and champion):
        return None
    scenarios, unknown = yield from _scenarios_to_fit(study)
    stated, schemes = _stated_thresholds(config, champion)[None], list(price_schemes(config).values())
    choice = yield from retune(config, scope, stated, schemes, scenarios, must_fit=unknown)
    name, taken = f"{champion.name}, retuned", {rule.name for rule in config.rules}
    while name in taken:
        name += " again"
    return replace(_settled(config, scope, replace(champion, name=name), choice), is_retune=True) if choice else None


def _choose(study: "AnalysisInputs", scope: Scope, resolved: Sequence[ResolvedScenario]) -> Inquiry[dict[str, Choice]]:
    config, judged_here = study.config, not study.choosing
    schemes, scenarios = price_schemes(config), {each.name: each for each in resolved}
    cells: dict[str, TuningCell] = {
        rule.name: (schemes[cell.cost_scheme], scenarios[cell.scenario])
        for rule in config.rules
        if (cell := rule.min_cost)
    }
    # A model's curve holds only the rows with an outcome, so it cannot tell the load of a queue that has others.
    off_curve = {name for name, (_, scenario) in cells.items() if scenario.has_capacity and scenario.unlabelled_share}
    policies = [rule for rule in config.rules if rule.chosen and (rule.policy or rule.name in off_curve)]
    on_curve = [rule for rule in config.rules if rule.chosen and rule not in policies]
    models = [model for model in config.scored_models if any(rule.model is model for rule in on_curve)]

    def of_models() -> Inquiry[list[dict[str, Choice]]]:
        if not models:
            return []
        signs = {model.name: model.sign for model in models}
        curves = yield from study.curves.result() if judged_here else trace_curves(scope, signs, costed=True)
        assert curves
        return (
            yield from together(
                choose_for_model(config, scope, model, curves.by_model[model.name], on_curve, cells, judged_here)
                for model in models
            )
        )

    by_model, tuned = yield from both(
        of_models(), together(tune_policy(config, scope, rule, cells[rule.name], judged_here) for rule in policies)
    )
    choices = {name: choice for of_model in by_model for name, choice in of_model.items()}
    return choices | {rule.name: choice for rule, choice in zip(policies, tuned, strict=True)}


def _stated_thresholds(config: Config, rule: RuleSpec) -> dict[str | None, Thresholds]:
    if not rule.policy:
        assert rule.threshold
        return {None: (rule.threshold.fixed,)}
    by_group = [*rule.policy.group_thresholds.items(), (None, rule.policy.thresholds or {})]
    return {group: tuple(map(stated.get, config.actions[1:])) for group, stated in by_group}


def _settled(config: Config, scope: Scope, rule: RuleSpec, choice: Choice | None) -> SettledRule:
    model, policy, actions = rule.model, rule.policy, range(1, len(config.actions))
    by_score = ByScore(model.name, model.sign) if model and model.score else ByScore(None)
    if policy and policy.steps:
        of_branch = [*(config.actions.index(step.action) for step in policy.steps), 0]
        order = replace(by_score, policy=policy.name, tier_of_branch=tuple(range(len(of_branch))))
        return SettledRule(
            rule, _branches(policy.name, of_branch, actions), order, tuple(a in of_branch for a in actions)
        )
    if policy and policy.column:
        return SettledRule(rule, _branches(policy.name, range(len(config.actions)), actions), by_score, None)
    assert model
    if model.flag:
        return SettledRule(rule, (Cut(model.name),), by_score, (True,))
    thresholds = choice.thresholds if choice else _stated_thresholds(config, rule)
    comparison = comparison_of(model, bool(choice) or model.inclusive)
    uses = tuple(any(each is not None for each in by_group) for by_group in zip(*thresholds.values(), strict=True))
    cuts = tuple(_cuts(scope, rule, comparison, thresholds, action) for action in actions)
    return SettledRule(rule, cuts, by_score, uses, comparison, thresholds, choice)


def _branches(policy: str, action_of_branch: Sequence[int], actions: range) -> tuple[Boundary, ...]:
    return tuple(Branches(policy, tuple(own >= action for own in action_of_branch)) for action in actions)


def expected_costs(config: Config, model: ModelConfig, scheme: str) -> ExpectedCosts:
    table = price_table(next(each for each in config.cost_schemes if each.name == scheme).inputs, config.actions)
    if_event, if_non_event = (
        tuple(tuple(term for term in table[event, action].items() if term[1]) for action in range(len(config.actions)))
        for event in (True, False)
    )
    return ExpectedCosts(model.name, if_event, if_non_event)


def _cuts(
    scope: Scope, rule: RuleSpec, comparison: Comparison, thresholds: Mapping[str | None, Thresholds], action: int
) -> Boundary:
    """An action that is left out has the boundary of the next stronger one, at the precision of the scores."""
    model = rule.model_name or ""

    def stored(group: str | None) -> float | None:
        own = thresholds.get(group, thresholds[None])
        return next((scope.as_stored(model, each) for each in own[action - 1 :] if each is not None), None)

    if not (rule.policy and rule.policy.by):
        return Cut(model, comparison, stored(None))
    groups = scope.sample.slices[rule.policy.group_key]
    return GroupCuts(model, comparison, rule.policy.name, tuple(map(stored, groups)))
