"""Checks of the policies against the actions, the models and the data that they name."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rankcut.config.document import Location, Problem
from rankcut.config.policies import PolicyConfig
from rankcut.config.schema import Config, ModelConfig
from rankcut.text.hints import did_you_mean


def policy_problems(config: Config) -> Iterator[Problem]:
    yield from _actions(config)
    for index, policy in enumerate(config.policies):
        at = ("policies", index)
        if not config.data:
            yield at, "decides on rows, so the config needs a data section."
            continue
        model = next((model for model in config.models if model.name == policy.model), None)
        yield from _model(policy, model, at, config)
        if config.data.one_case_per and policy.kind in ("steps", "recorded"):
            key = "steps" if policy.steps else "column"
            advice = "Use thresholds, on a score that may be an expression, or give one row for each case."
            yield (*at, key), f"decides row by row, so it cannot be used with data.one_case_per. {advice}"
        for number, step in enumerate(policy.steps):
            yield from _unknown(step.action, config.actions, (*at, "steps", number, "action"), "an action")
        yield from _groups(policy, at, config)
        yield from _cells(policy, at, config)
        if policy.thresholds is not None:
            yield from _stated_thresholds(policy.thresholds, model, (*at, "thresholds"), config.actions)
        for group, thresholds in policy.group_thresholds.items():
            yield from _stated_thresholds(thresholds, model, (*at, "group_thresholds", group), config.actions)


def _unknown(name: str, known: Sequence[str], at: Location, what: str) -> Iterator[Problem]:
    if name not in known:
        yield at, f"is {name!r}, which is not {what}. {did_you_mean(name, known)}"


def _actions(config: Config) -> Iterator[Problem]:
    """Rules that can only flag or pass are refused beside more actions, with the policy to write in their place."""
    actions = config.actions
    if "min_cost" in actions:
        yield ("actions", actions.index("min_cost")), "is 'min_cost', which is a key of thresholds. Choose another."
    if len(actions) == 2:
        return
    two = f"chooses between two actions, but `actions` lists {len(actions)}."
    for index, model in enumerate(config.models):
        at = ("models", index)
        if model.threshold:
            form = f"{{name: ..., model: {model.name}, thresholds: {{{actions[1]}: ..., {actions[-1]}: ...}}}}"
            yield (*at, "threshold"), f"{two} Under `policies`, write {form}."
        if model.flag:
            form = f"{{name: {model.name}, column: ...}}"
            yield (*at, "flag"), f"{two} Under `policies`, name a column of actions, as in {form}."
        if model.sensitivity is not None:
            advice = "Under `policies`, give the rule by its steps, thresholds or recorded column."
            yield (*at, "sensitivity"), f"describes a rule that {two} {advice}"


def _model(policy: PolicyConfig, model: ModelConfig | None, at: Location, config: Config) -> Iterator[Problem]:
    if policy.model is None:
        if policy.kind not in ("steps", "recorded"):
            yield (*at, "model"), "is required. Name the model whose scores this policy uses."
    elif model is None:
        yield from _unknown(policy.model, [model.name for model in config.models], (*at, "model"), "a model")
    elif not model.score:
        yield (*at, "model"), f"is {model.name!r}, which has no scores. Name a model with a `score`."
    elif policy.expected_cost and not model.probability:
        yield (*at, "expected_cost"), f"needs probabilities, but {model.name!r} does not have `probability: true`."
    elif policy.expected_cost and config.data and config.data.one_case_per:
        why = "The highest of a case's probabilities is not the case's probability. Use thresholds."
        yield (*at, "expected_cost"), f"cannot be used with data.one_case_per. {why}"


def _groups(policy: PolicyConfig, at: Location, config: Config) -> Iterator[Problem]:
    assert config.data
    if policy.group_thresholds and policy.kind != "thresholds":
        yield (*at, "group_thresholds"), "needs stated thresholds for the other groups, as in `thresholds: {...}`."
    elif policy.group_thresholds and not policy.by:
        yield (*at, "group_thresholds"), "needs `by`, the column that holds the groups."
    elif policy.by and policy.kind != "min_cost" and not policy.group_thresholds:
        yield (*at, "by"), "has no effect without `thresholds: {min_cost: ...}` or group_thresholds. Remove it."
    if policy.thresholds == {} and not policy.group_thresholds:
        yield (*at, "thresholds"), f"is empty. Give an action its threshold, as in {{{config.actions[-1]}: 0.5}}."
    for key in ("id", "one_case_per", "label"):
        if policy.by and policy.by.casefold() == (getattr(config.data, key) or "").casefold():
            why = "is not known when a case is decided" if key == "label" else "would put single cases in the report"
            yield (*at, "by"), f"names data.{key}, {policy.by!r}, which {why}. Choose another column."


def _cells(policy: PolicyConfig, at: Location, config: Config) -> Iterator[Problem]:
    """The scenario and the cost scheme that a policy names must exist."""
    schemes = [scheme.name for scheme in config.cost_schemes]
    if cell := policy.min_cost:
        scenarios, at = [scenario.name for scenario in config.scenarios_or_default], (*at, "thresholds", "min_cost")
        yield from _unknown(cell.scenario, scenarios, (*at, "scenario"), "a scenario")
        yield from _unknown(cell.cost_scheme, schemes, (*at, "cost_scheme"), "a cost scheme")
    if priced := policy.expected_cost:
        yield from _unknown(priced.cost_scheme, schemes, (*at, "expected_cost", "cost_scheme"), "a cost scheme")


def _stated_thresholds(
    thresholds: Mapping[str, float], model: ModelConfig | None, at: Location, actions: Sequence[str]
) -> Iterator[Problem]:
    for action, value in thresholds.items():
        if action == actions[0]:
            yield (*at, action), "is the mildest action, which a case gets when it meets no threshold. Remove it."
        elif action not in actions:
            yield (*at, action), f"is not an action. {did_you_mean(action, actions[1:])}"
        elif model and model.probability and not 0 <= value <= 1:
            yield (*at, action), f"is {value:.15g}, but a probability lies between 0 and 1."
    if model is None:
        return
    for milder, stronger in pairwise(action for action in actions[1:] if action in thresholds):
        if model.sign * thresholds[stronger] <= model.sign * thresholds[milder]:
            side = "above" if model.direction == "higher" else "below"
            found = f"is {thresholds[stronger]:.15g}, but must be {side} {thresholds[milder]:.15g}"
            why = f"the threshold of {milder!r}, or no case would get that action"
            yield (*at, stronger), f"{found}, {why}. `actions` lists the mildest first."
