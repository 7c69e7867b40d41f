"""From the config's rules to definite thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from pipeline.config.costs import CostScheme
from pipeline.config.schema import Config, Model, RuleSpec
from pipeline.config.thresholds import Threshold
from pipeline.decision.cost import Conditions
from pipeline.decision.folds import HeldOut, cross_validate
from pipeline.decision.search import Ladder, choose
from pipeline.tally.curves import Curve
from pipeline.tally.flags import Comparison, Cut
from pipeline.tally.passes import Scope


@dataclass(frozen=True)
class Choice:
    threshold: float | None  # as a user would type it; None flags nobody
    attainable: bool
    held_out: HeldOut | None = None


def threshold_at(scope: Scope, model: str, curve: Curve, rung: int) -> float | None:
    return scope.as_typed(model, curve.knots[rung - 1]) if rung else None


def choose_thresholds(
    config: Config, scope: Scope, curves: Mapping[str, Curve], scenarios: list[Conditions], judged_here: bool
) -> dict[str, Choice]:
    """Each chosen rule's threshold. Where the same rows will judge it, it is also cross-validated."""

    def cell(threshold: Threshold) -> tuple[CostScheme, Conditions] | None:
        if not (names := threshold.min_cost):
            return None
        scheme = next(scheme for scheme in config.cost_schemes if scheme.name == names.cost_scheme)
        return scheme, next(scenario for scenario in scenarios if scenario.name == names.scenario)

    choices = {}
    for model, curve in curves.items():
        choosers = {
            rule.name: partial(choose, threshold=rule.threshold, cell=cell(rule.threshold))
            for rule in config.rules
            if rule.model.name == model and rule.chosen and rule.threshold
        }
        if not choosers:
            continue
        ladder = Ladder.of(curve)
        rungs = {name: chooser(ladder) for name, chooser in choosers.items()}
        for name, rung in rungs.items():
            choices[name] = Choice(threshold_at(scope, model, curve, rung or 0), attainable=rung is not None)
        if judged_here:
            final = [rung or 0 for rung in rungs.values()]
            held = cross_validate(curve, [*choosers.values()], final, config.analysis.folds, config.analysis.seed)
            for name, held_out in zip(choosers, held or (), strict=False):
                if choices[name].attainable:
                    choices[name] = replace(choices[name], held_out=held_out)
    return choices


def comparison_of(model: Model, inclusive: bool) -> Comparison:
    if model.direction == "higher":
        return ">=" if inclusive else ">"
    return "<=" if inclusive else "<"


def cut_of(rule: RuleSpec, choices: Mapping[str, Choice]) -> Cut | None:
    """With the threshold as typed. Stated rates have no cut."""
    model = rule.model
    if not rule.threshold:
        return Cut(model.name) if model.flag else None
    if rule.chosen:
        return Cut(model.name, comparison_of(model, True), choices[rule.name].threshold)
    return Cut(model.name, comparison_of(model, model.inclusive), rule.threshold.fixed)


def stored_cuts(config: Config, choices: Mapping[str, Choice], scope: Scope) -> dict[str, Cut]:
    """Every rule that reads rows, with its threshold at the precision of its scores."""
    return {
        rule.name: cut if cut.threshold is None else replace(cut, threshold=scope.as_stored(cut.model, cut.threshold))
        for rule in config.rules
        if (cut := cut_of(rule, choices))
    }
