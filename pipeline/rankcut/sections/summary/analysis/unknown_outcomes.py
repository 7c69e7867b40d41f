"""The summary's words when some outcomes are unknown. They give bounds, and no figure from the labelled rows alone."""

from collections.abc import Iterator
from functools import partial

from rankcut.records.base import Interval
from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, UnknownOutcomes
from rankcut.sections.summary.analysis.consequences import for_groups, new_thresholds
from rankcut.sections.summary.phrases import COMMON_CASES, roughly
from rankcut.sections.summary.records import Extreme, Flip
from rankcut.text.messages import how_many, say
from rankcut.text.money import money
from rankcut.text.spelling import percent, quoted, stated_percent, whole


def advice(decision: Decision, found: Recommendation) -> Iterator[str]:
    champion, bounds = quoted(decision.champion or ""), leading_bounds(decision)
    if found.action == "switch":
        message = "Switch to {rule}. It costs less over the whole range assumed for the unknown outcomes."
        yield say(message, rule=quoted(found.rule or ""))
    elif found.action == "retune" and decision.retune:
        message = "Retune {rule}. That costs less over the whole range assumed for the unknown outcomes."
        yield say(message, rule=champion)
        yield new_thresholds(decision.retune.rule)
    elif found.action == "keep" and bounds and bounds.saving_bounds[1] > 0:  # those of a baseline
        has_rival = any(not rule.baseline and rule.name != decision.champion for rule in decision.rules)
        alone = "Keep {rule} for now, since no other model was put forward."
        yield say("Keep {rule}. No other rule is shown to cost less." if has_rival else alone, rule=champion)
    elif found.action == "keep":
        message = "Keep {rule}. No listed rival saves anything within the range assumed for the unknown outcomes."
        yield say(message, rule=champion)
    elif _shown_bounds(decision)[1:]:
        yield say("Undecided: the choice depends on the costs, and some outcomes are unknown.")
    elif bounds and bounds.saving_bounds[0] > 0:
        noisy = "Undecided: {rule} seems to save whatever the unknown outcomes, but that could be noise."
        full = "Undecided: {rule} would save, but not within capacity, and some outcomes are unknown."
        fits = all(each.within_capacity for each in decision.projections_with_retune if each.rule == bounds.rule)
        yield say(noisy if fits else full, rule=quoted(bounds.rule))
    else:
        yield say("Undecided: the choice hangs on {cases} whose outcome is unknown.")
    if bounds and found.action == "undecided":
        yield from _trial(_shown_bounds(decision)[-1])
    yield from (
        text
        for rule in decision.rules
        if found.action == "switch" and rule.name == found.rule
        for text in for_groups(rule, decision)
    )


def leading_bounds(decision: Decision) -> UnknownOutcomes | None:
    """Those of the rule that is advised or else of the rival that could save most, under the first scheme it could."""
    found, baselines = decision.recommendation, {rule.name for rule in decision.rules if rule.baseline}
    advised = (
        decision.retune.rule.name if found and found.action == "retune" and decision.retune else found and found.rule
    )
    if own := [each for each in decision.unknown_outcomes if each.rule == advised]:
        return own[0]
    rivals = [each for each in decision.unknown_outcomes if each.rule not in baselines] or decision.unknown_outcomes
    rivals = [each for each in rivals if each.saving_bounds[1] > 0] or rivals
    first = [each for each in rivals if each.cost_scheme == rivals[0].cost_scheme]
    return max(first, key=lambda each: each.saving_bounds[1], default=None)


def _shown_bounds(decision: Decision) -> list[UnknownOutcomes]:
    """The leading bounds and, if they show a saving but the advice is open, those under costs where it fails."""
    bounds, found = leading_bounds(decision), decision.recommendation
    if not (bounds and found and decision.outcomes_unknown) or found.cause == "outcomes_on_one_side":
        return []
    own = (each for each in decision.unknown_outcomes if each.rule == bounds.rule)
    doubtful = [each for each in own if each.saving_bounds[0] <= 0 < bounds.saving_bounds[0]]
    return [bounds, *doubtful[:1]] if found.action == "undecided" else [bounds]


def worth(decision: Decision, unknown_rates: Interval) -> list[str]:
    """What the leading rival would save or cost, at best and at worst."""
    return [_bounds_in_words(decision, bounds, unknown_rates) for bounds in _shown_bounds(decision)]


def extremes(decision: Decision, unknown_rates: Interval) -> list[Extreme]:
    """The cheaper rule when the missing outcomes hold the fewest events, and when they hold the most."""
    shown = _shown_bounds(decision)
    if len(shown) != 1 or decision.cost_schemes[1:] or not _is_one_way(decision, bounds := shown[0]):
        return []
    if not bounds.saving_bounds[0] < 0 < bounds.saving_bounds[1]:
        return []
    champion, (loss, gain) = decision.champion or "", _sizes(bounds)
    ends = [(champion, loss, bounds.rule), (bounds.rule, gain, champion)]
    lead = partial(say, "{size} {unit} cheaper than {rival}, per {per}", per=how_many(COMMON_CASES, "case"))
    return [
        Extreme(
            supposing=say("If {unknown_cases} had {an_event} risk of {rate}", rate=stated_percent(rate)),
            rule=rule,
            lead=lead(size=size, unit=decision.cost_schemes[0].unit, rival=quoted(rival)),
        )
        for rate, (rule, size, rival) in zip(unknown_rates, ends[::-1] if bounds.pays_below else ends, strict=True)
    ]


def reversals(decision: Decision) -> Iterator[Flip]:
    """The event rate among the unknown outcomes at which the choice changes."""
    for bounds in _shown_bounds(decision)[-1:]:
        if bounds.break_even_rate is None:
            continue
        text = _break_even_in_words(decision, bounds, bounds.break_even_rate)
        if inside := decision.rate_inside_cut_off:
            message = " Just inside today's cut-off, about {rate} of {cases} are {events}."
            text += say(message, rate=percent(inside.rate))
        yield Flip(assumption=bounds.assumptions[-1], statement=text)


def _break_even_in_words(decision: Decision, bounds: UnknownOutcomes, break_even: float) -> str:
    rule, rate = quoted(bounds.rule), percent(break_even)
    if _is_benchmark(decision, bounds):
        # Only the rate among those that it treats differently counts, so the sentence supposes one risk for all.
        under = "If {unknown_cases} had {an_event} risk below {rate}, it would be cheaper to {baseline}."
        over = "If {unknown_cases} had {an_event} risk above {rate}, it would be cheaper to {baseline}."
        return say(under if bounds.pays_below else over, baseline=bounds.rule, rate=rate)
    if bounds.cases is None:
        treats = "Of the {missing}, {rule} would treat a few differently."
    elif not _is_one_way(decision, bounds):
        treats = "Of the {missing}, {rule} would treat {number} differently."
    elif bounds.milder:
        treats = "Of the {missing}, {rule} would flag {number} fewer."
    else:
        treats = "Of the {missing}, {rule} would flag {number} more."
    if bounds.pays_below:
        pays = "If under {rate} of these {number} were {events}, {rule} would be cheaper."
    else:
        pays = "If over {rate} of these {number} were {events}, {rule} would be cheaper."
    return say(
        f"{treats} {pays}",
        rule=rule,
        rate=rate,
        missing=how_many(_missing(decision, bounds), "unknown_case"),
        number=say("few") if bounds.cases is None else whole(bounds.cases),
    )


def _is_one_way(decision: Decision, bounds: UnknownOutcomes) -> bool:
    """Whether, among the cases with a missing outcome, the rival only adds flags or only removes them."""
    return not decision.actions[2:] and bounds.cases is not None and bounds.milder in (0, bounds.cases)


def _is_benchmark(decision: Decision, bounds: UnknownOutcomes) -> bool:
    """Whether the rival is to flag everybody or nobody. It was not proposed, so it only measures the rule in use."""
    return not decision.actions[2:] and any(rule.baseline and rule.name == bounds.rule for rule in decision.rules)


def _trial(bounds: UnknownOutcomes) -> Iterator[str]:
    if bounds.trial_cases and bounds.trial_cases <= (bounds.cases or 0):
        message = "A random trial on about {number} such {cases} would probably settle it."
        yield say(message, number=roughly(bounds.trial_cases))
    elif bounds.trial_cases:
        message = "A random trial would need about {number} such {cases}, more than the sample has."
        yield say(message, number=roughly(bounds.trial_cases))


def _missing(decision: Decision, bounds: UnknownOutcomes) -> float:
    """The number of cases whose outcome will never be known."""
    (champion,) = (rule for rule in decision.rules if rule.name == decision.champion)
    return bounds.sample_cases - sum(count or 0 for count in (champion.tp, champion.fp, champion.fn, champion.tn))


def _share(rate: float) -> str:
    return say("none") if rate == 0 else say("all") if rate == 1 else stated_percent(rate)


def _sizes(bounds: UnknownOutcomes) -> list[str]:
    """The two bounds on the saving, without their signs, for `COMMON_CASES`."""
    scale = COMMON_CASES / bounds.sample_cases
    interval = (scale * bounds.interval[0], scale * bounds.interval[1])
    return [money(scale * abs(end), interval) for end in bounds.saving_bounds]


def _bounds_in_words(decision: Decision, bounds: UnknownOutcomes, unknown_rates: Interval) -> str:
    (low, high), (least, most) = bounds.saving_bounds, _sizes(bounds)
    at_best, at_worst = map(_share, unknown_rates[::-1] if bounds.pays_below else unknown_rates)
    if low < 0 < high and _is_benchmark(decision, bounds):
        message = (
            "The main alternative is to {baseline}. If {at_best} of the {missing} missing outcomes are {events}, "
            "{champion} is {low} {unit} cheaper per {per}{costs}. "
            "If {at_worst} of them are {events}, it is {high} {unit} dearer."
        )
    elif low < 0 < high:
        message = "Switching to {rule} could save up to {high} {unit} per {per}, or lose up to {low}{costs}."
    elif low == high == 0:
        message = "Switching to {rule} would make no difference{costs}."
    elif least == most and low >= 0:
        message = "Switching to {rule} would save {low} {unit} per {per}{costs}."
    elif least == most:
        message = "Switching to {rule} would lose {low} {unit} per {per}{costs}."
    elif low >= 0:
        message = "Switching to {rule} would save {low} {unit} per {per} at worst, and {high} at best{costs}."
    else:
        message = "Switching to {rule} would lose {high} {unit} per {per} at best, and {low} at worst{costs}."
    return say(
        message,
        per=how_many(COMMON_CASES, "case"),
        rule=quoted(bounds.rule),
        champion=quoted(decision.champion or ""),
        missing=whole(_missing(decision, bounds)),
        baseline=bounds.rule,
        at_best=at_best,
        at_worst=at_worst,
        low=least,
        high=most,
        unit=next(scheme.unit for scheme in decision.cost_schemes if scheme.name == bounds.cost_scheme),
        costs=say(", with {scheme} costs", scheme=quoted(bounds.cost_scheme)) if decision.cost_schemes[1:] else "",
    )
