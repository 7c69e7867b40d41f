"""A rule in words and in SQL: what it does, and where it came from."""

from collections.abc import Iterator, Mapping, Sequence

from rankcut.config import Config
from rankcut.config.policies import DEFAULT_ACTIONS
from rankcut.config.schema import RuleSpec
from rankcut.sections.decision.analysis.rules.chosen import Thresholds
from rankcut.sections.decision.analysis.rules.settled import SettledRule
from rankcut.text.messages import say, sentences
from rankcut.text.spelling import capitalised, exact, quoted, stated_percent

SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}
AIMS = {
    "youden": "Chosen on {sample} to maximise sensitivity plus specificity, whatever the costs.",
    "closest_top_left": "Chosen on {sample} to lie closest to the ROC plane's top-left corner, whatever the costs.",
    "min_sensitivity": "Chosen on {sample} to flag the fewest {cases} while catching at least {target} of {events}.",
    "min_specificity": "Chosen on {sample} to catch the most {events} while passing at least {target} of {non_events}.",
    "min_precision": "Chosen on {sample} to catch the most {events} with a precision of at least {target} there.",
    "max_flagged": "Chosen on {sample} to catch the most {events} while flagging at most {target} of its {cases}.",
}


def strongest_first(actions: Sequence[str], thresholds: Thresholds) -> Iterator[tuple[str, float]]:
    pairs = list(zip(actions[1:], thresholds, strict=True))
    return ((action, threshold) for action, threshold in reversed(pairs) if threshold is not None)


def description(config: Config, rule: SettledRule, printed: Mapping[str | None, Thresholds]) -> str:
    model, policy, actions = rule.spec.model, rule.spec.policy, config.actions
    if policy and policy.steps:
        return capitalised("; else ".join(say("{a} when {b}", a=step.action, b=step.when) for step in policy.steps))
    if policy and policy.column:
        return say("The action recorded in {column}", column=policy.column)
    assert model
    if policy and policy.expected_cost:
        return say("For each {case}, the action of least expected cost at its {score}", score=model.score)
    if not rule.comparison:
        text = say("{action} when {column} predicts {an_event}", action=actions[1], column=model.flag)
        return capitalised(text)
    if policy and policy.by:
        return say("Uses {model}, with thresholds for each {column}", model=quoted(model.name), column=policy.by)
    steps = [
        say(
            "{action} when {score} {sign} {cut}",
            action=action,
            score=model.score,
            sign=SIGNS[rule.comparison],
            cut=exact(cut),
        )
        for action, cut in strongest_first(actions, printed[None])
    ]
    return capitalised("; else ".join(steps)) or baseline_description(config, 0)


def baseline_description(config: Config, action: int) -> str:
    if config.actions == DEFAULT_ACTIONS:
        return say("Flag every {case}" if action else "Flag no {case}")
    return capitalised(say("{action} every {case}", action=config.actions[action]))


def origin(config: Config, rule: RuleSpec, *, is_retune: bool = False) -> str:
    version = say("Version {version}.", version=rule.model.version) if rule.model and rule.model.version else ""
    if not is_retune:
        return sentences(version, _how_it_was_set(config, rule))
    if _has_one_cell(config):
        return sentences(version, "Retuned on this sample to cost the least.")
    return sentences(version, "Retuned on this sample, as a compromise across all the scenarios and costs.")


def _has_one_cell(config: Config) -> bool:
    return len(config.scenarios) < 2 and len(config.cost_schemes) < 2


def _how_it_was_set(config: Config, rule: RuleSpec) -> str:
    sample = "a separate sample" if config.data and config.data.choose_on else "this sample"
    if cell := rule.min_cost:
        if _has_one_cell(config):
            return say("Chosen on {sample} to cost the least.", sample=sample)
        message = "Chosen on {sample} to cost the least in {scenario} with {scheme} costs."
        return say(message, sample=sample, scenario=quoted(cell.scenario), scheme=quoted(cell.cost_scheme))
    if rule.threshold and rule.chosen:
        return say(AIMS[rule.method], sample=sample, target=stated_percent(rule.threshold.target or 0))
    source = rule.policy.source if rule.policy else rule.model.source if rule.model else None
    text = "As recorded." if rule.method in ("flag", "recorded") else "Stated in the config."
    return sentences(text, source and say("Source: {source}", source=source))
