"""A rule in words: what it does, and where it came from."""

from rankcut.config.schema import ModelConfig, RuleSpec
from rankcut.tally.flags import Cut
from rankcut.text.spelling import exact, quoted, stated_percent

SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}
IMPLIES = {
    "youden": "to maximise sensitivity plus specificity, which ignores the stated costs and prevalences",
    "closest_top_left": "to lie closest to the ROC plane's top-left corner, which ignores the stated costs and "
    "prevalences",
    "min_sensitivity": "to flag the fewest cases while catching at least {target} of events",
    "min_specificity": "to catch the most events while passing at least {target} of non-events",
    "min_precision": "to catch the most events with a precision of at least {target}, at that sample's prevalence only",
    "max_flagged": "to catch the most events while flagging at most {target} of cases, at that sample's "
    "prevalence only",
}


def description(model: ModelConfig, cut: Cut) -> str:
    if cut.comparison is None:
        return f"Flag when {model.flag} predicts the event"
    if cut.threshold is None:
        return "Flag no case"
    return f"Flag when {model.score} {SIGNS[cut.comparison]} {exact(cut.threshold)}"


def origin(rule: RuleSpec, chosen_elsewhere: bool) -> str:
    version = f"Version {rule.model.version}. " if rule.model.version else ""
    return version + _how_it_was_set(rule, chosen_elsewhere)


def _how_it_was_set(rule: RuleSpec, chosen_elsewhere: bool) -> str:
    threshold, source = rule.threshold, f" Source: {rule.model.source}" if rule.model.source else ""
    if not threshold:
        return ("Predicted classes, as recorded." if rule.model.flag else "Stated in the config.") + source
    if not rule.chosen:
        return f"Stated in the config.{source}"
    if cell := threshold.min_cost:
        aim = f"to cost the least in scenario {quoted(cell.scenario)} under {quoted(cell.cost_scheme)} costs"
    else:
        aim = IMPLIES[threshold.kind].format(target=stated_percent(threshold.target or 0))
    return f"Chosen on {'a separate' if chosen_elsewhere else 'this'} sample {aim}."
