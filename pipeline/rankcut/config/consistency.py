"""Checks that involve more than one value: names that clash, settings that conflict or can have no effect."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from rankcut.config import bounds
from rankcut.config.cost_checks import cost_problems
from rankcut.config.data import DataConfig
from rankcut.config.document import Location, Problem
from rankcut.config.email import Email
from rankcut.config.fields import ConfigModel
from rankcut.config.monitoring_checks import monitoring_problems
from rankcut.config.policy_checks import policy_problems
from rankcut.config.schema import Config, ModelConfig
from rankcut.text.hints import did_you_mean


def problems(config: Config) -> Iterator[Problem]:
    yield from _sizes(config)
    yield from _names(config)
    yield from _champion(config)
    yield from _analysis(config)
    if config.data:
        yield from _data(config.data, config)
        yield from monitoring_problems(config.data, config)
    for index, model in enumerate(config.models):
        yield from _model(model, ("models", index), config)
    yield from policy_problems(config)
    yield from cost_problems(config)
    if config.email:
        yield from _email(config.email, config)


def _without_effect(section: ConfigModel, at: Location, keys: Iterable[str], reason: str) -> Iterator[Problem]:
    """A problem for each of `keys` that the user set, although it can have no effect."""
    for key in keys:
        if key in section.model_fields_set and getattr(section, key) not in (None, ()):
            yield (*at, key), f"has no effect {reason}. Remove it."


def _repeats(values: Iterable[tuple[Location, str]]) -> Iterator[Problem]:
    seen = set()
    for location, value in values:
        if value.casefold() in seen:
            yield location, f"repeats {value!r}. Each must be different."
        seen.add(value.casefold())


def _sizes(config: Config) -> Iterator[Problem]:
    segments = config.data.segments if config.data else ()
    break_evens = math.comb(len(config.rules) + len(config.actions), 2) * (
        len(config.scenarios) + len(config.cost_schemes)
    )
    for location, size, limit, what in [
        (("models",), len(config.models), bounds.MODELS, "models"),
        (("models",), len(config.rules), bounds.RULES, "rules"),
        (("scenarios",), max(1, len(config.scenarios)) * max(1, len(config.cost_schemes)), bounds.CELLS, "cells"),
        (("scenarios",), break_evens, bounds.BREAK_EVENS, "break-even points"),
        (("data", "segments"), len(segments), bounds.SEGMENT_COLUMNS, "segment columns"),
    ]:
        if size > limit:
            yield location, f"makes {size:,} {what}, but the limit is {limit:,}. Split the report."


def _names(config: Config) -> Iterator[Problem]:
    yield from _repeats((("findings", index, "id"), finding.id) for index, finding in enumerate(config.findings))
    yield from _repeats((("actions", index), action) for index, action in enumerate(config.actions))
    baselines = {name.casefold() for name in config.baselines}
    rules_of_models = {model.name.casefold() for model in config.models if model.threshold or not model.score}
    for index, policy in enumerate(config.policies):
        other_models = {model.name.casefold() for model in config.models if model.name != policy.model}
        if policy.name.casefold() in baselines | rules_of_models | other_models:
            yield ("policies", index, "name"), f"is {policy.name!r}, which names another rule or model. Choose another."
    for key in ("models", "policies", "scenarios", "cost_schemes"):
        yield from _repeats(((key, index, "name"), item.name) for index, item in enumerate(getattr(config, key)))
    taken = baselines | {rule.name.casefold() for rule in config.rules if rule.name != rule.model_name}
    others = Counter(name.casefold() for name in (*config.baselines, *(rule.name for rule in config.rules)))
    for index, model in enumerate(config.models):
        for place, threshold in enumerate(model.threshold):
            if threshold.name and others[threshold.name.casefold()] > 1:
                yield ("models", index, "threshold", place, "name"), f"is {threshold.name!r}, which names another rule."
        if model.name.casefold() in taken:
            yield ("models", index, "name"), f"is {model.name!r}, which is the name of another rule. Choose another."


def _champion(config: Config) -> Iterator[Problem]:
    name = config.champion
    if name is None or config.champion_rule:
        return
    if rules := [repr(rule.name) for rule in config.rules if rule.model_name == name]:
        reason = f"which is a model. Name the rule in use: {', '.join(rules)}."
    elif any(model.name == name for model in config.models):
        reason = "which has no threshold, so it makes no decision. Give it the threshold in use."
    else:
        reason = f"which is not a rule. {did_you_mean(name, [*(r.name for r in config.rules), *config.baselines])}"
    yield ("champion",), f"is {name!r}, {reason}"


def _analysis(config: Config) -> Iterator[Problem]:
    data, at = config.data, ("analysis",)
    if not config.scored_models:
        yield from _without_effect(config.analysis, at, ["partial_auc_up_to"], "without a scored model")
    if not config.retunable_champion and (not any(rule.chosen for rule in config.rules) or (data and data.choose_on)):
        yield from _without_effect(config.analysis, at, ["folds", "seed"], "when no threshold is cross-validated")
    if not (data and (data.period or config.report.compare_with) and config.rules):
        lacking = "without a rule and either data.period or report.compare_with"
        yield from _without_effect(config.analysis, at, ["material_change"], lacking)
    if not data and config.engine != "local":
        yield from _without_effect(config, (), ["engine"], "without data")
    unlabelled = data and (data.keeps_unlabelled or data.outcome_window or not data.label)
    monitored = data and (data.period or data.reference or unlabelled)
    if not (data and (data.period or data.reference)):
        yield from _without_effect(config.analysis, at, ["material_psi"], "without data.period or data.reference")
    for part, exists in [("calibration", config.probability_models), ("stability", monitored), ("outlook", unlabelled)]:
        if part in config.report.commentary and not exists:
            yield ("report", "commentary", part), f"has no effect, since this report has no {part} section."


def _data(data: DataConfig, config: Config) -> Iterator[Problem]:
    at = ("data",)
    if sum(map(bool, (data.path, data.query, data.table))) != 1:
        yield at, "needs exactly one of path, query and table."
    if data.query and not data.connection_env:
        yield (*at, "query"), "needs data.connection_env, the environment variable that holds the connection string."
    if not data.query:
        yield from _without_effect(data, at, ["connection_env", "query_timeout"], "without data.query")
    if data.table and config.engine != "spark":
        yield (*at, "table"), "needs `engine: spark`. For a database, use data.query."
    if not data.path:
        yield from _without_effect(data, at, ["sheet"], "without data.path")
    if not (data.path or data.choose_on or data.reference or any(model.path for model in config.models)):
        yield from _without_effect(data, at, ["format", "encoding", "max_age"], "when no file is read")
    if not any(rule.chosen for rule in config.rules):
        yield from _without_effect(data, at, ["choose_on"], "when no threshold is chosen by a method")
    if data.id and data.id.casefold() in (name.casefold() for each in data.segments for name in each.columns):
        yield (*at, "segments"), f"names the id, {data.id!r}, which would put single rows in the report. Remove it."
    if (case := data.one_case_per) and case.casefold() == (data.id or "").casefold():
        yield (*at, "one_case_per"), "is the id, which is unique to each row, so it has no effect. Remove one of them."
    if data.timing and not case:
        yield (*at, "timing"), "needs data.one_case_per, the column that says which rows make one case."
    if data.timing and data.timing.at.casefold() == data.timing.onset.casefold():
        yield (*at, "timing", "onset"), "is the same column as `at`. Name the column that says when the event began."
    if data.timing and data.timing.format:
        yield from _without_effect(data.timing, (*at, "timing"), ["unit"], "on times that have a format")
    if case and case.casefold() in (name.casefold() for each in data.segments for name in each.columns):
        yield (*at, "segments"), f"names {case!r}, which would put single cases in the report. Remove it."
    other = data.choose_on
    filtered_apart = other and other.where and data.where and other.where != data.where
    if other and (other.path, other.sheet) == (data.path, data.sheet) and not filtered_apart:
        yield (*at, "choose_on"), "names the rows that judge the thresholds. Remove it to cross-validate instead."
    yield from _repeats(((*at, "segments", index), column) for index, column in enumerate(data.slice_columns))


def _model(model: ModelConfig, at: Location, config: Config) -> Iterator[Problem]:
    stated = model.sensitivity is not None or model.specificity is not None
    if sum(map(bool, (model.score, model.flag, stated))) != 1:
        yield at, "needs exactly one of: a score column, a flag column, or sensitivity with specificity."
        return
    if not model.score:
        keys = ["direction", "probability", "grade", "asset_correlation", "threshold", "inclusive", "baseline_auc"]
        yield from _without_effect(model, at, keys, "on a model without scores")
    if stated:
        if model.sensitivity is None or model.specificity is None:
            yield at, "needs both sensitivity and specificity."
        yield from _without_effect(model, at, ["path", "sheet", "where"], "on a model given by its rates")
        return
    if not config.data:
        yield at, "reads a column, so the config needs a data section."
    elif model.path and not config.data.id:
        yield (*at, "path"), "needs data.id, the column that matches this file's rows to the labels."
    elif model.where and not config.data.id:
        yield (*at, "where"), "needs data.id, the column that matches each model's rows to the others'."
    if not model.path:
        yield from _without_effect(model, at, ["sheet"], "without a path of the model's own")
    if model.score:
        yield from _thresholds(model, at, config)
    if model.score and model.grade and not model.probability:
        yield (*at, "grade"), "needs `probability: true`, since a grade is tested against its mean probability."
    if model.score and model.asset_correlation is not None and not model.probability:
        yield (*at, "asset_correlation"), "needs `probability: true`, since it bears on the test of predicted risk."
    if model.probability and config.data and config.data.one_case_per:
        yield from _without_effect(
            model, at, ["asset_correlation"], "with data.one_case_per, which gives no calibration"
        )
    if model.probability and model.direction == "lower":
        yield (*at, "probability"), "means the probability of the event, so direction cannot be lower."


def _thresholds(model: ModelConfig, at: Location, config: Config) -> Iterator[Problem]:
    in_policy = any(policy.model == model.name and policy.kind == "thresholds" for policy in config.policies)
    if all(threshold.fixed is None for threshold in model.threshold) and not in_policy and not model.inclusive:
        yield from _without_effect(model, at, ["inclusive"], "without a threshold given as a number")
    yield from _repeats(((*at, "threshold", index), item.label) for index, item in enumerate(model.threshold))
    known = {
        "scenario": [scenario.name for scenario in config.scenarios_or_default],
        "cost_scheme": [scheme.name for scheme in config.cost_schemes],
    }
    for index, threshold in enumerate(model.threshold):
        if model.probability and threshold.fixed is not None and not 0 <= threshold.fixed <= 1:
            yield (*at, "threshold", index), f"is {threshold.label}, but a probability lies between 0 and 1."
        for key, name in threshold.min_cost or ():
            if name not in known[key]:
                place = (*at, "threshold", index, "min_cost", key)
                yield place, f"is {name!r}, which is not a {key.replace('_', ' ')}. {did_you_mean(name, known[key])}"


def _email(email: Email, config: Config) -> Iterator[Problem]:
    yield from email.smtp.problems()
    if email.smtp.security == "none":
        yield from _without_effect(email.smtp, ("email", "smtp"), ["ca_file"], "with `security: none`")
    if all(limit.red is None for limit in config.limits):
        yield from _without_effect(email, ("email",), ["on_red"], "without a red limit")
