"""The advice in words when some outcomes are unknown. It gives bounds, and no figure from the labelled rows alone."""

from collections.abc import Iterator

from rankcut.sections.decision.records import Decision
from rankcut.sections.decision.records.champion import Recommendation, UnknownOutcomes
from rankcut.sections.summary.analysis.consequences import for_groups, new_thresholds
from rankcut.sections.summary.analysis.phrases import roughly
from rankcut.text.messages import how_many, say
from rankcut.text.money import money
from rankcut.text.spelling import percent, quoted


def advice(decision: Decision, found: Recommendation) -> Iterator[str]:
    champion, bounds = quoted(decision.champion or ""), leading_bounds(decision)
    if found.action == "switch":
        yield say(
            "Switch to {rule}. It saves even at the worst for the unknown outcomes.", rule=quoted(found.rule or "")
        )
    elif found.action == "retune" and decision.retune:
        yield say("Retune {rule}. That saves even at the worst for the unknown outcomes.", rule=champion)
        yield new_thresholds(decision.retune.rule)
    elif found.action == "keep" and bounds and bounds.saving_bounds[1] > 0:  # those of a baseline
        yield say("Keep {rule}. No other rule is shown to cost less.", rule=champion)
    elif found.action == "keep":
        yield say(
            "Keep {rule}. No listed rival saves anything, even at the best for the unknown outcomes.", rule=champion
        )
    elif bounds and bounds.saving_bounds[0] > 0 and (doubtful := _under_other_costs(decision, bounds)):
        yield say("Undecided: the choice depends on the costs, and some outcomes are unknown.")
        yield bounds_in_words(decision, bounds)
        bounds = doubtful
    elif bounds and bounds.saving_bounds[0] > 0:
        noisy = "Undecided: {rule} seems to save whatever the unknown outcomes, but that could be noise."
        full = "Undecided: {rule} would save, but not within capacity, and some outcomes are unknown."
        fits = all(each.within_capacity for each in decision.projections_with_retune if each.rule == bounds.rule)
        yield say(noisy if fits else full, rule=quoted(bounds.rule))
    else:
        yield say("Undecided: the choice hangs on {cases} whose outcome is unknown.")
    if bounds:
        yield from _evidence(decision, bounds, is_open=found.action == "undecided")
    yield from (
        text
        for rule in decision.rules
        if found.action == "switch" and rule.name == found.rule
        for text in for_groups(rule)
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


def _under_other_costs(decision: Decision, bounds: UnknownOutcomes) -> UnknownOutcomes | None:
    """The same rule's bounds under a cost scheme where it may save nothing."""
    own = (each for each in decision.unknown_outcomes if each.rule == bounds.rule)
    return next((each for each in own if each.saving_bounds[0] <= 0), None)


def _evidence(decision: Decision, bounds: UnknownOutcomes, is_open: bool) -> Iterator[str]:
    number = say("a few {cases}") if bounds.cases is None else how_many(round(bounds.cases), "case")
    values = {"rule": quoted(bounds.rule), "number": number}
    if bounds.break_even_rate is not None:
        if len(decision.actions) > 2 or bounds.milder not in (0, bounds.cases) or bounds.milder is None:
            treats = "{rule} treats {number} of unknown outcome differently."
        else:
            treats = (
                "{rule} passes {number} of unknown outcome."
                if bounds.milder
                else "{rule} flags a further {number} of unknown outcome."
            )
        pays = (
            "It pays if under {rate} of them are {events}."
            if bounds.pays_below
            else "It pays if over {rate} of them are {events}."
        )
        yield f"{say(treats, **values)} {say(pays, rate=percent(bounds.break_even_rate))}"
        if inside := decision.rate_inside_cut_off:
            yield say("Just inside today's cut-off, about {rate} of {cases} are {events}.", rate=percent(inside.rate))
    yield bounds_in_words(decision, bounds)
    if is_open and bounds.trial_cases and bounds.trial_cases <= (bounds.cases or 0):
        yield say(
            "A random trial of about {number} of them would probably settle it.", number=roughly(bounds.trial_cases)
        )
    elif is_open and bounds.trial_cases:
        message = "A random trial would need about {number} such {cases}, more than the sample has."
        yield say(message, number=roughly(bounds.trial_cases))


def bounds_in_words(decision: Decision, bounds: UnknownOutcomes) -> str:
    low, high = bounds.saving_bounds
    if low < 0 < high:
        message = "On {total}, {rule} costs {low} {unit} more at worst, and saves {high} at best{costs}."
    elif money(low, bounds.interval) == money(high, bounds.interval):
        message = (
            "On {total}, {rule} saves {low} {unit}{costs}."
            if low >= 0
            else "On {total}, {rule} costs {low} {unit} more{costs}."
        )
    elif low >= 0:
        message = "On {total}, {rule} saves {low} {unit} at worst and {high} at best{costs}."
    else:
        message = "On {total}, {rule} costs {low} {unit} more at worst and {high} more at best{costs}."
    return say(
        message,
        total=how_many(round(bounds.sample_cases), "case"),
        rule=quoted(bounds.rule),
        low=money(abs(low), bounds.interval),
        high=money(abs(high), bounds.interval),
        unit=next(scheme.unit for scheme in decision.cost_schemes if scheme.name == bounds.cost_scheme),
        costs=say(", with {scheme} costs", scheme=quoted(bounds.cost_scheme)) if decision.cost_schemes[1:] else "",
    )
