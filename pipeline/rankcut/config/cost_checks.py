"""Checks of the scenarios and the cost schemes against the actions, the data and each other."""

import math
from collections.abc import Iterable, Iterator

from rankcut.config import bounds
from rankcut.config.costs import CostSchemeConfig, ScenarioConfig
from rankcut.config.document import Location, Problem
from rankcut.config.prices import FOUR_PRICES, PriceInput, Terms, price_table
from rankcut.config.schema import Config
from rankcut.text.hints import did_you_mean

SIGNS = "Write a loss as positive and a benefit as negative."


def cost_problems(config: Config) -> Iterator[Problem]:
    for index, scenario in enumerate(config.scenarios):
        yield from _scenario(scenario, ("scenarios", index), config)
    if config.cost_schemes and not config.scenarios_or_default:
        yield ("cost_schemes",), "has no effect without data or a scenario. Add a scenario."
    for index, scheme in enumerate(config.cost_schemes):
        at = ("cost_schemes", index)
        yield from list(_form(scheme, at, config)) or _prices(scheme, at, config)
    if any(scenario.capacities(config.actions) for scenario in config.scenarios):
        for index, policy in enumerate(config.policies):
            if not policy.model:
                yield ("policies", index), "needs a `model`, whose scores say which cases a full queue works first."


def _unknown_actions(names: Iterable[str], at: Location, config: Config) -> Iterator[Problem]:
    for name in names:
        if name not in config.actions:
            yield (*at, name), f"is not one of the actions. {did_you_mean(name, config.actions)}"


def _scenario(scenario: ScenarioConfig, at: Location, config: Config) -> Iterator[Problem]:
    if not config.data and scenario.prevalence is None:
        yield (*at, "prevalence"), "must be a number, since there is no data to observe it in."
    if not config.data and scenario.population is None:
        yield (*at, "population"), "is required, since there is no sample to take its size from."
    at, by_action = (*at, "capacity"), isinstance(scenario.capacity, dict)
    capacities = scenario.capacities(config.actions)
    if capacities and not by_action and len(config.actions) > 2:
        yield at, f"must name its action, as in {{{config.actions[1]}: {scenario.capacity:g}}}."
    yield from _unknown_actions(capacities, at, config)
    for action, capacity in capacities.items():
        place = (*at, action) if by_action else at
        if action == config.actions[0]:
            yield place, "is the mildest action, which takes every case that no other does. Remove its capacity."
        elif 0 < capacity < 1 < (scenario.population or math.inf):
            yield place, f"is {capacity:g}, but must be a number of cases, not a share."


def _form(scheme: CostSchemeConfig, at: Location, config: Config) -> Iterator[Problem]:
    """A scheme is written in one of its two spellings, whole."""
    example = f"loss: 1000, actions: {{{config.actions[1]}: {{cost: 5, stops: 80%}}}}"
    four = [name for name in FOUR_PRICES if getattr(scheme, name)]
    if four and len(config.actions) > 2:
        yield (*at, four[0]), f"cannot price {len(config.actions)} actions. Write {example}."
    elif four and (scheme.loss or scheme.actions):
        yield (*at, four[0]), "cannot stand beside `loss` and `actions`, which price the same cases. Keep one form."
    elif four:
        yield from (((*at, name), "is required.") for name in ("false_positive", "false_negative") if name not in four)
    elif not scheme.loss:
        other = " Or give false_positive and false_negative." if len(config.actions) == 2 else ""
        yield (*at, "loss"), f"is required. Write {example}.{other}"
    elif unknown := list(_unknown_actions(scheme.actions, (*at, "actions"), config)):
        yield from unknown
    else:
        for action in config.actions[1:]:
            if action not in scheme.actions or scheme.actions[action].stops is None:
                yield (*at, "actions", action, "stops"), "is required: the share of the loss that the action prevents."
    if len(scheme.ranges) > bounds.RANGES_PER_SCHEME:
        yield at, f"has {len(scheme.ranges)} ranges, but the limit is {bounds.RANGES_PER_SCHEME}."


def _prices(scheme: CostSchemeConfig, at: Location, config: Config) -> Iterator[Problem]:
    if scheme.per_case and not config.data:
        yield at, "takes a cost from a column, so the config needs a data section."
    where = " This is checked at both ends of each range." if scheme.ranges else ""
    corners = (scheme.inputs, *scheme.corners())
    for place, text in dict.fromkeys(found for inputs in corners for found in _margins(inputs, at, config)):
        yield place, text + where


def _less(first: Terms, second: Terms) -> list[float]:
    return [first.get(column, 0.0) - second.get(column, 0.0) for column in {None, *first, *second}]


def _margins(inputs: list[PriceInput], at: Location, config: Config) -> Iterator[Problem]:
    """Prices that must have been mistyped, or that the exact search for one threshold cannot take."""
    table, stronger = price_table(inputs, config.actions), range(1, len(config.actions))
    if not any(any(_less(table[event, 0], table[event, action])) for event in (True, False) for action in stronger):
        yield at, "gives right and wrong answers the same cost, so it cannot tell rules apart."
    miss, alarm = _less(table[True, 0], table[True, 1]), _less(table[False, 1], table[False, 0])
    if losses := [each.value for each in inputs if each.price == "loss"]:
        if min(losses) < 0 and max(losses) <= 0:
            yield (*at, "loss"), f"is negative. {SIGNS}"
        if len(config.actions) == 2 and min(alarm) < 0:
            yield (*at, "actions", config.actions[1]), f"makes a non-event cheaper to flag than to pass. {SIGNS}"
        return
    advice = f"A right answer cannot cost more than the wrong one. {SIGNS}"
    # One small claim may cost less to miss than to investigate. A false alarm that pays would break the exact search.
    if min(miss) < 0 and max(miss) <= 0:
        yield (*at, "true_positive"), f"is above false_negative. {advice}"
    if min(alarm) < 0:
        yield (*at, "true_negative"), f"{'can be' if max(alarm) > 0 else 'is'} above false_positive. {advice}"
