"""Checks of the config's limits: that each has something to apply to, and levels that its metric can reach."""

import math
from collections.abc import Iterator

from rankcut.config.document import Location, Problem
from rankcut.config.limits import LimitConfig
from rankcut.config.schema import Config
from rankcut.sections.results import METRICS
from rankcut.text.hints import did_you_mean
from rankcut.text.spelling import listed


def problems(config: Config) -> Iterator[Problem]:
    for index, limit in enumerate(config.limits):
        if refused := list(_versus(limit, ("limits", index), config)):
            yield from refused
            continue
        yield from _subject(limit, ("limits", index), config)
        yield from _levels(limit, ("limits", index))


def _versus(limit: LimitConfig, at: Location, config: Config) -> Iterator[Problem]:
    (metric, section), versus = METRICS[limit.metric], limit.versus
    if versus is None:
        if metric.only_versus:
            yield (*at, "metric"), f"is {metric.key}, which needs `versus`: the rule to compare with."
        return
    subjects = section.subjects(config)
    names, rules = [s.name for s in subjects], [s.name for s in subjects if s.model == versus]
    kind = "rule" if section.measures_rules else "scored model"
    watched = [subject.name for subject in section.watched_by(limit, config)]
    stated = [r.name for r in config.rules if r.method == "stated" and r.name in (versus, *watched)]
    if not (metric.paired or metric.only_versus):
        paired = [key for key, (other, _) in METRICS.items() if other.paired or other.only_versus]
        yield (*at, "versus"), f"does not apply to {metric.key}. It applies to {listed(paired, len(paired))}."
    elif versus not in names and rules:
        yield (
            (*at, "versus"),
            f"is {versus!r}, which has several rules. Name one of them: {', '.join(map(repr, rules))}.",
        )
    elif versus not in names:
        yield (*at, "versus"), f"is {versus!r}, which is not a {kind}. {did_you_mean(versus, names)}"
    elif versus in (limit.model, limit.rule) or len(names) == 1:
        yield (*at, "versus"), f"is {versus!r}, which would be compared with itself. It needs another {kind}."
    elif limit.by and metric.only_versus:
        yield (*at, "by"), f"does not apply: {metric.key} is compared in each cell, and scenarios have no slices."
    elif limit.by and stated:
        yield (*at, "by"), f"does not apply: {stated[0]!r} has stated rates, which cannot be broken down."


def _subject(limit: LimitConfig, at: Location, config: Config) -> Iterator[Problem]:
    metric, section = METRICS[limit.metric]
    references = [
        ("model", limit.model, [model.name for model in config.models], "a model"),
        ("rule", limit.rule, [rule.name for rule in config.rules], "a rule"),
        ("action", limit.action, list(config.actions[1:]), "an action beyond the mildest"),
        ("by", limit.by, list(section.slice_columns(config)), f"a column that {limit.metric} is broken down by"),
    ]
    unknown = [(key, name, known, what) for key, name, known, what in references if name and name not in known]
    for key, name, known, what in unknown:
        yield (*at, key), f"is {name!r}, which is not {what}. {did_you_mean(name, known)}"
    if lacking := section.why_unavailable(metric, config):
        yield (*at, "metric"), f"is {limit.metric}, which needs {lacking}."
    elif limit.rule and not section.measures_rules:
        yield (*at, "rule"), f"does not apply: {limit.metric} belongs to a model. Name the model instead."
    elif limit.action and (metric.only_versus or not section.measures_rules):
        yield (*at, "action"), f"does not apply: {limit.metric} is no rate of a rule's actions. Remove it."
    elif not unknown and not section.watched_by(limit, config):
        yield at, f"has nothing to apply to: {limit.metric} needs {section.needs}."


def _levels(limit: LimitConfig, at: Location) -> Iterator[Problem]:
    metric, _ = METRICS[limit.metric]
    low, high = metric.span
    if limit.versus:
        low, high = low - high, high - low
    if limit.amber is None and limit.red is None:
        yield at, "needs amber, red or both."
    for key, level in [("amber", limit.amber), ("red", limit.red)]:
        if level is not None and metric.ideal and level > high:
            example = f"To allow {metric.ideal - 0.1:g} to {metric.ideal + 0.1:g}, write 0.1."
            yield (*at, key), f"is {level:g}, but must be a distance from {metric.ideal:g}, up to {high:g}. {example}"
        elif level is not None and metric.bad == "ratio" and level < 1:
            yield (*at, key), f"is {level:g}, but must be a factor of 1 or more. To allow 0.8 to 1.25, write 1.25."
        elif level is not None and not low <= level <= high:
            span = f"between {low:g} and {high:g}" if high < math.inf else f"at {low:g} or above"
            yield (*at, key), f"is {level:g}, but a limit on {limit.metric} lies {span}."
    if limit.amber is not None and limit.red is not None:
        side, ordered = (
            ("below", limit.red < limit.amber) if metric.bad == "low" else ("above", limit.red > limit.amber)
        )
        if not ordered:
            yield (*at, "red"), f"is {limit.red:g}, but for {limit.metric} it must lie {side} amber ({limit.amber:g})."
